# The health findings, and the console's Status and Figures tabs.

## The Status tab

status-warning = Warning
status-fault = Fault
status-finding = { $state }. { $remedy }
status-more = More checks
status-pause = Pause the booth
status-resume = Resume the booth
status-start-walk-through = Start walk-through
status-end-walk-through = End walk-through
status-clear-wall = Clear the parade
status-check-date = Check the date
status-date-title = Is today { $date }?
status-date-about = If so, donations start again. If not, call the technician.
status-date-expiry = Records that have expired by that date are erased for good: { $count }.
status-date-confirm = That date is right
status-date-cancel = No, go back

## The parts of the booth

health-part-camera = Camera
health-part-beams = Beams
health-part-calibration = Calibration
health-part-walks = Walks
health-part-donations = Donations
health-part-pin = PIN
health-part-recovery = Recovery key
health-part-records = Records
health-part-backup = Backup
health-part-exchange = Other booths
health-part-visits = Visits
health-part-settings = Settings
health-part-texts = Texts
health-part-printer = Printer
health-part-software = Software

## Findings. Each states a condition without a full stop, and may have a remedy. An error is quoted in English.

health-camera-live = { $size } at { $fps } frames a second
health-camera-off = off outside opening hours
health-camera-file-error = { $error }
health-camera-file-error-remedy = Check [camera] file in the settings.
health-camera-error = { $error }
health-camera-error-remedy = Unplug the camera and plug it in again. Check [camera] in the settings.
health-camera-stalled = no picture yet
health-camera-stalled-remedy = Wait ten seconds, then unplug the camera and plug it in again.
health-camera-learning = learning the empty lane
health-camera-learning-remedy = Keep the lane clear for two seconds.
health-camera-unlocked = it did not keep its { $controls }
health-camera-unlocked-remedy = Calibrate again.
health-camera-slow-mode = only { $size } at { $fps } frames a second
health-camera-slow-mode-remedy = It is no faster at this size. Check [camera] in the settings.
health-camera-slow = only { $size } at { $fps } frames a second
health-camera-slow-remedy = Add light, or calibrate again to lock the exposure.
health-beams-working = broken { $left } times on the left and { $right } on the right
health-beams-virtual = virtual: the camera starts the clips
health-beams-error = { $error }; the camera starts the clips meanwhile
health-beams-error-remedy = Check [beams] in the settings.
health-beams-stuck = the { $side } beam is always broken; the camera starts the clips meanwhile
health-beams-stuck-remedy = Clear it, wipe it and aim it. Check its power and broken_when.
health-beams-unresponsive = the { $side } beam misses people; the camera starts the clips meanwhile
health-beams-unresponsive-remedy = Check its wiring, and that it is low enough.
health-calibration-done = done
health-calibration-none = none, so there are no heights and ages are very rough
health-calibration-none-remedy = Calibrate.
health-calibration-partial = [scene] lacks { $keys }, so there are no heights and ages are very rough
health-calibration-partial-remedy = Calibrate.
health-calibration-damaged = landmarks.json is damaged, so a moved camera would go unnoticed, and heights are not used
health-calibration-damaged-remedy = Calibrate again.
health-calibration-moved = the camera has moved, so heights are not used
health-calibration-moved-remedy = Put it back, or calibrate again.
health-walks-few = too few so far to judge
health-walks-usual = { $rejected } of the last { $count } were rejected
health-walks-rejected = { $rejected } of the last { $count } were rejected, where { $usual }% is usual
health-walks-rejected-remedy = { $reason ->
        [several_people] Mostly, several people were in view. Send walkers one at a time, and keep others out from behind the lane.
        [cut_off] Mostly, heads or feet were out of the picture. Check the camera's aim, and that people keep to the lane.
        [not_walking] Mostly, people ran, stopped or turned. Ask them to walk normally, and look for anything that moves in view.
        [too_short] Mostly, the walk was too short. Check that nothing blocks the lane, and that people start at its end.
        [camera_moved] Mostly, the camera shook. Tighten its mount, and keep people from leaning on it.
        [implausible] Mostly, sizes or speeds were impossible. Calibrate again, and check the frame rate.
       *[poor_silhouette] Mostly, the outline was unclear. Check the lights, the cloth and the lens, then learn the empty lane again.
    }
health-donations-complete = the settings are complete
health-donations-incomplete = none are taken, as the settings lack { $keys }
health-donations-incomplete-remedy = Fill them in.
health-pin-set = set
health-pin-missing = there is no staff PIN, so no console and no check of guardians
health-pin-missing-remedy = Run `gaitbooth setup`.
health-pin-damaged = pin.json cannot be read, so there is no console and no check of guardians
health-pin-damaged-remedy = Run `gaitbooth setup` to set a new PIN.
health-recovery-unconfirmed = not confirmed, so no backup may open if this computer fails
health-recovery-unconfirmed-remedy = Open Settings, then Recovery key, or run `gaitbooth setup`.
health-records-loading = loading; visitors can already play
health-records-stored = { $count } stored{ $held ->
        [0] {""}
       *[other] ; { $held } held for review
    }
health-records-damaged = { $count } damaged and set aside{ $held ->
        [0] {""}
       *[other] ; { $held } held for review
    }
health-records-damaged-remedy = Run `gaitbooth records restore` on a backup.
health-records-error = no donations are taken: { $error }
health-records-clock = no donations are taken: { $error }
health-records-clock-remedy = Or touch "Check the date" in the console.
health-backup-recent = the latest was made { $days ->
        [0] under a day ago
        [1] a day ago
       *[other] { $days } days ago
    }
health-backup-unreached = the latest was made { $days ->
        [0] under a day ago
        [1] a day ago
       *[other] { $days } days ago
    }; backups that erasures cannot reach: { $count }
health-backup-unreached-remedy = `gaitbooth records scrub` names them.
health-backup-unneeded = none is needed, as there are no donations
health-backup-scheduled = none yet; one is made each day
health-backup-none = there is none, so a failed disk would lose every donation
health-backup-none-remedy = Plug in a disk, and choose it under Settings, or set [records] backup_dir.
health-backup-overdue = none has been made, so a failed disk would lose every donation
health-backup-overdue-remedy = Check the disk under [records] backup_dir.
health-backup-old = the latest is { $days } days old
health-backup-old-remedy = Plug in the backup disk, and check [records] backup_dir.
health-backup-error = it failed: { $error }
health-backup-error-remedy = Check the disk under [records] backup_dir.
health-exchange-recent = the last round was { $days ->
        [0] under a day ago
        [1] a day ago
       *[other] { $days } days ago
    }
health-exchange-running = a round is running, so leave the stick in
health-exchange-sending = a round is running, so leave the stick in; erasures still to send: { $count }
health-exchange-timeout = a round has not finished after { $minutes } minutes, so erasures may not get through
health-exchange-timeout-remedy = Check the disk or the network share under [records] exchange_dir.
health-exchange-damaged = files that the last round could not read: { $damaged }
health-exchange-damaged-remedy = The other booths send them again. If this persists, replace the exchange stick.
health-exchange-unjoined = this booth has not joined, so it shares no donation or erasure
health-exchange-unjoined-remedy = Run `gaitbooth records exchange DIR --key-file FILE` once.
health-exchange-unsent = erasures that have not reached the other booths: { $count }
health-exchange-unsent-remedy = Plug in the exchange stick, or check [records] exchange_dir.
health-exchange-old = the last round was { $days } days ago, so erasures at other booths may not have arrived
health-exchange-old-remedy = Plug in the exchange stick, or check [records] exchange_dir.
health-exchange-error = the last round failed: { $error }
health-exchange-error-remedy = Check the disk under [records] exchange_dir.
health-visits-paused = paused by staff
health-visits-paused-remedy = Touch "Resume the booth" in the console.
health-settings-error = { $error }
health-settings-error-remedy = Correct the file. The booth then carries on by itself.
health-settings-ignored = { $error }
health-settings-ignored-remedy = The settings have an error. The booth carries on with the last good ones.
health-settings-in-doubt = { $error }
health-settings-in-doubt-remedy = The settings have an error that may concern consent. Visitors can play, but not donate, until it is corrected.
health-texts-unknown = { $file }, line { $line }: there is no text "{ $id }"; the nearest is "{ $nearest }"
health-texts-unknown-remedy = Correct or delete it. Texts that this version ignores: { $count }.
health-printer-error = { $error }
health-software-restarted = part of the program failed and was restarted, { $count } times
health-software-restarted-remedy = Report it, with the file from `gaitbooth doctor --bundle`.

## The likely cause of a failed check walk

culprit-lens-height = The lens height is the likely cause: { $length } cm would fit.
culprit-lane-distance = The lane distance is the likely cause: { $length } cm would fit.
culprit-mark-spacing = The distance between the marks is the likely cause: { $length } cm would fit.
culprit-stick-length = The stick's length, or the points at its top, is the likely cause: { $length } cm would fit.
culprit-walker-height = The walker's height is the likely cause: { $length } cm would fit. Measure it with shoes on and no hat.

## The Figures tab

figures-hours = Visits by hour
figures-rejections = Refusals by reason
figures-donors = Donors: female, other or not given, male
figures-accuracy = Guesses against stated ages
figures-several-people = several people
figures-cut-off = cut off
figures-not-walking = not walking
figures-too-short = too short
figures-poor-silhouette = poor silhouette
figures-camera-moved = camera moved
figures-implausible = implausible
figures-minors = Minors
figures-adults = Adults
figures-no-donors = { $group }: no donors yet.
figures-error = { $group } ({ $count }): { $years } years out on average, and { $percent }% within the range.
figures-simulated = These walkers are simulated, so this says nothing about people.
figures-real = Each guess was made before the booth learnt the answer.
figures-period =
    Visits: { $visits }
    Measured: { $measured }
    Repeat walks: { $repeats }
    Donations: { $donations }
    Downtime: { $hours } h
figures-earlier = Earlier
figures-later = Later
figures-whole-year = Whole year
figures-copy = Report to a USB stick

## The set-up of a laptop, which has no settings file

laptop-header = There is no settings file, so nothing is stored.
laptop-no-camera = Looking for a camera
laptop-no-camera-about = Plug one in, or close the program that is using it.
laptop-aim = Aim the camera
laptop-aim-about = Put the laptop on a table, 3 to 4 metres from where people will walk across. An adult there must fit from head to foot.
laptop-moved = The camera has moved
laptop-no-cloth = There is no green or blue cloth. That is fine if the background keeps still.
laptop-cloth = A cloth is in view, and will be used.
laptop-hands-free = Hands-free
laptop-next-camera = Other camera
laptop-skip = Skip calibration
laptop-calibrate = Calibrate
laptop-height = How tall is the first walker?
laptop-height-about = In centimetres, with shoes on. Their walk sets the scale. Without it, ages are very rough.
laptop-clear = Step out of the picture: { $seconds }
laptop-clear-about = Leave the lid as it is from now on.
laptop-learning = Stay out of the picture
laptop-learning-about = The camera is learning the empty room.
laptop-walk = Walk across now
laptop-walk-about = Only the person whose height you typed, at a normal pace, from one side to the other.
laptop-ready = Ready
laptop-ready-about = Everyone walks along that same line.
laptop-restart = Start again
