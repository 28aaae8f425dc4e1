# The staff console and the set-up wizard. Every id starts with "staff-" or "setup-".

## The console

staff-button = Staff
staff-header = Staff console. Visitors wait until it is closed.
staff-header-approver = Approval PIN. Records and settings need the staff PIN.
staff-tab-status = Status
staff-tab-camera = Camera
staff-tab-records = Records
staff-tab-review = Review
staff-tab-figures = Figures
staff-tab-calibrate = Calibrate
staff-tab-settings = Settings
staff-close = Close
staff-back = Back
staff-next = Next
staff-save = Save
staff-cancel = Cancel
staff-delete = Delete
staff-not-done = Not done: { $detail }
staff-not-saved = Not saved: { $detail }
staff-no-settings-file = Not saved: this booth has no settings file.
staff-needs-staff-pin = That needs the staff PIN.
staff-no-stick = Not done: no USB stick is plugged in.
staff-several-sticks = Not done: more than one USB stick is plugged in. Leave only one.
staff-monday = Mon
staff-tuesday = Tue
staff-wednesday = Wed
staff-thursday = Thu
staff-friday = Fri
staff-saturday = Sat
staff-sunday = Sun
staff-date = { $weekday } { $year }-{ $month }-{ $day }
staff-unit-years = years
staff-unit-days = days

## The PIN pad

staff-pin-title = Staff only
staff-pin-about = Type your PIN.
staff-pin-unlock = Unlock
staff-pin-wrong = That PIN is not right.
staff-pin-wait = Too many wrong tries. Wait { $seconds } s.
staff-pin-not-set = No PIN is set. A new booth offers its set-up when it is restarted. On any other, the technician runs: gaitbooth setup

## The Camera tab

staff-frame-rate = { $fps } frames a second
staff-left-beam = Left beam: { $state }, { $count } breaks
staff-right-beam = Right beam: { $state }, { $count } breaks
staff-beam-broken = broken
staff-beam-clear = clear
staff-camera-help = A walker should be coloured in from head to foot, and nothing else. Walks count between the two lines.
staff-learn-lane = Learn the empty lane again

## The Records tab

staff-find-title = Find a record
staff-find-about = Type the code on the donor's card.
staff-find-mistyped = A character is mistyped.
staff-find = Find
staff-receipt-lost = Receipt lost
staff-kept-until = Kept until { $time }.
staff-kept-until-erased = Kept until erased.
staff-copy = Copy to a USB stick
staff-copied = The copy is on the stick, which can be pulled out.
staff-erase = Erase
staff-erase-title = Erase this record for good?
staff-erase-confirm = Yes, erase it
staff-erase-cancel = No, keep it
staff-erased = The record is erased.
staff-record-absent = This booth has no record with this code.
staff-record-absent-about = Another booth may have it. The erasure reaches every booth through the exchange.
staff-withdrawal-queued = Accepted. Each booth erases it in its next round.
staff-visitor-agreed = The visitor agreed to { $purposes } (wording { $version }, { $language }).
staff-guardian-agreed = A guardian agreed to { $purposes } (wording { $version }, { $language }).
staff-purpose-age = age research
staff-purpose-recognition = recognition research
staff-purpose-both = age and recognition research
staff-licensed = From the licensed set { $source }.
staff-stated-age = Stated age { $age }
staff-female = female
staff-male = male
staff-other-gender = other gender
staff-no-gender = no gender given
staff-guessed = guessed { $age }
staff-search-about = Ask on which day they came, what age they gave, and what the booth guessed.
staff-search-empty = Nothing found
staff-search-empty-about = No donor gave that age on that day.
staff-search-count = { $count } found
staff-search-earlier = Earlier
staff-search-later = Later

## The Review tab

staff-review-done = All done
staff-review-done-about = No donated walk is waiting for a check in this sitting.
staff-review-left = { $count } left to check.
staff-review-range = The range was { $low } to { $high }.
staff-review-question = Could the age be true? Where is anything carried?
staff-review-suggestion = Suggestion: { $label }.
staff-review-flagged = Flagged: this age is hard to believe.
staff-review-skip = Skip
staff-review-reject = Reject
staff-review-accept = Accept
staff-carrying-nothing = Nothing
staff-carrying-front = In front
staff-carrying-back = On the back
staff-carrying-side = At the side
staff-carrying-low = Low at the side
staff-carrying-several = Several places
staff-carrying-changing = Changes place

## The Calibrate tab

staff-choose-camera = The camera
staff-choose-camera-about = Choose the camera. Aim it square to the lane and level, so that a tall adult fits from head to foot.
staff-empty-lane = The empty lane
staff-empty-lane-about = Switch on the exhibit's lights and clear the lane. Next locks the exposure and learns the lane.
staff-length-title = { $name } ({ $number } of { $count })
staff-length-range = From { $low } to { $high } cm.
staff-lens-height = Lens height
staff-lens-height-about = From the floor to the middle of the lens.
staff-lane-distance = Lane distance
staff-lane-distance-about = Along the floor, from under the lens to the lane's centre line.
staff-marks = Two marks
staff-marks-about = Stick two marks on the centre line, about 200 cm apart and both in view. How far apart are they?
staff-stick = A stick
staff-stick-about = Take a stick about 150 cm long, such as a broom. How long is it?
staff-walker = A walker
staff-walker-about = Someone will walk the lane as a check. How tall are they with their shoes on?
staff-point-title = Point { $number } of { $count }
staff-point-left-mark = Touch the left mark.
staff-point-right-mark = Touch the right mark.
staff-point-left-top = Have the stick held upright on the left mark. Touch its top.
staff-point-right-top = Now on the right mark. Touch its top.
staff-left = Left
staff-right = Right
staff-up = Up
staff-down = Down
staff-camera-picture = Camera picture
staff-not-calibrated = Not calibrated
staff-not-calibrated-about = The points do not fit the lengths. Check both, and that the camera is level and square to the lane.
staff-check = The check
staff-check-about = Take the stick away. Have the walker go along the lane once.
staff-check-again = Once more
staff-check-good = Good
staff-check-failed = Too far out
staff-check-report = The booth makes the walker { $height } cm tall, which is { $error } cm out.
staff-check-advice = Walk again, or go back and check the lengths.
staff-calibration-saved = The calibration is saved.
staff-walk-several-people = More than one person was in the same place.
staff-walk-cut-off = Part of the body was out of the picture.
staff-walk-not-walking = That was not a steady walk forwards.
staff-walk-too-short = Fewer than two whole steps were in view.
staff-walk-poor-silhouette = The outline was broken, the head or feet were hidden, or the feet were off the lane.
staff-walk-camera-moved = The camera moved during the walk.
staff-walk-implausible = The measured pace or size was not that of a person.

## Problems with the settings

setup-revert = Undo the edit

## The wizard

setup-open-wizard = Set-up, step by step
setup-step-title = Set-up { $number } of { $count }: { $title }
setup-previous-step = Previous step
setup-next-step = Next step
setup-later = Leave for later
setup-skip-all = Skip to the end
setup-finish = Open the booth
setup-saved = Saved.
setup-not-set = not set

## Editing a value

setup-key-shift = Shift
setup-key-space = Space
setup-key-left = <
setup-key-right = >
setup-key-clear = Clear all
setup-character-count = { $count } of at most { $limit } characters
setup-number-range = From { $low } to { $high }.
setup-current-value = It is now { $value }. Type the new number.
setup-from-stick = From a stick
setup-use-example = Use the example
setup-more-files = More files
setup-pick-text = Plug in a USB stick with a .txt file, saved as UTF-8 and not inside a folder. Then touch its name.

## Languages

setup-languages = Languages
setup-first-language = The booth's own language
setup-offered-languages = Languages that visitors can choose
setup-rotate = Turn the screen

## Date and time

setup-clock = Date and time
setup-clock-loss = With a wrong date or time zone, the booth opens at the wrong hours, and donations get the wrong date or are refused.
setup-clock-about = Is this right? Choose the time zone first, then correct the date and time.
setup-clock-unavailable = Is this right? If not, correct it in this computer's own settings.
setup-change-zone = Change the time zone
setup-change-time = Change the date and time
setup-zone-hint = Type a large city in your time zone, in English, such as London or New York.
setup-year = Year
setup-month = Month
setup-day = Day
setup-hour = Hour
setup-minute = Minute

## PINs

setup-pins = PINs
setup-pins-loss = Without a staff PIN: no console, no donations, and anyone can use this set-up at a start. After the first visit, only `gaitbooth setup` sets one.
setup-staff-pin = Staff PIN
setup-staff-pin-about = Opens the whole console: every record, and these settings. Give it to few people, and never type it in front of visitors.
setup-staff-pin-set = Set the staff PIN
setup-staff-pin-change = Change the staff PIN
setup-approval-pin = Approval PIN
setup-approval-pin-about = For floor staff. It confirms a guardian, pauses the booth and starts a walk-through, and opens no record. Without it, they type the staff PIN in front of children.
setup-approval-pin-set = Set the approval PIN
setup-approval-pin-change = Change it
setup-approval-pin-remove = Remove it
setup-pin-enter = Type the new PIN: { $low } to { $high } digits.
setup-pin-repeat = Type it once more.
setup-pin-mismatch = The two were different. Start again.
setup-pins-must-differ = The two PINs must be different.

## The recovery key

setup-recovery-key = Recovery key
setup-recovery-key-loss = Without the recovery key, no backup can be opened if this computer fails.
setup-recovery-key-about = The recovery key opens every record and backup. Write it on paper while nobody is watching, and lock it away from the backup disk. You then type two of its groups from your paper. After that, this screen never shows it again.
setup-key-needs-pin = Set the staff PIN first.
setup-key-confirmed = The key is confirmed.
setup-show-key = Show the key
setup-show-key-again = Show it again
setup-key-write = Write it down. It has no letters I, L, O or U.
setup-key-written = I have written it
setup-key-type = Type groups { $first } and { $second } of the key from your paper.
setup-key-group-wrong = The last four characters are not right. Delete them, and check your paper.

## The camera, the beams and the calibration

setup-camera = Camera and cloth
setup-camera-loss = Without a camera, visitors only see "Back soon".
setup-no-picture = No picture. Plug in the camera, and choose it.
setup-cloth = The cloth behind the lane
setup-cloth-green = Green
setup-cloth-blue = Blue
setup-cloth-none = No cloth
setup-beams = Beams
setup-beams-loss = Without tested beams, the camera alone notices a walker, so people in the background can set it off.
setup-beam-connection = The beams are wired to
setup-no-beams = No beams
setup-beams-about = Beams are optional. If the lane has them, choose their connection. If none is listed, this computer has no GPIO pins.
setup-left-line = Left GPIO
setup-right-line = Right GPIO
setup-swap-beams = Swap sides
setup-invert-beams = Invert
setup-beams-test = Walk through each beam: the line on that side of the picture turns red. If it is the other line, swap sides. If both are red while the lane is clear, invert.
setup-calibration = Calibration
setup-calibration-loss = Without it there are no heights: guesses are much rougher, and many children get none. It takes a tape measure, a broom and a helper.

## The museum and its consent wording

setup-museum = Your museum
setup-museum-loss = Until all three are filled in, visitors can play but not donate.
setup-museum-about = Donors read who keeps their record, whom to ask about it, and for how long it is kept. A new period applies to new donations only.
setup-museum-name = Name
setup-museum-contact = Contact
setup-retention = Days to keep a record
setup-wording = Consent wording
setup-wording-loss = In a language with no wording, visitors can play but not donate.
setup-wording-about = Use the wording that your data-protection officer has approved. This is version { $version }; changing a text starts a new version.

## Opening hours

setup-hours = Opening hours
setup-hours-loss = Without hours, the camera and the screen stay on day and night.
setup-hours-about = While the booth is closed, the camera is off and the screen is dark. The three dots at the top right still work.
setup-hours-caption = The booth is open
setup-all-day = All day
setup-fixed-hours = At set hours
setup-open-time = Opens at { $time }
setup-close-time = Closes at { $time }
setup-unit-minutes = minutes
setup-closed-on = Closed on

## The backup disk

setup-backup = Backup disk
setup-backup-loss = Without a backup disk, every donation is lost if this computer's disk fails.
setup-backup-about = Plug in a USB disk, formatted as exFAT, FAT or NTFS, and touch it below. Leave it plugged in: it gets an encrypted backup now and every day. Nothing on it is erased.
setup-drive = Disk { $name }, { $free } GB free
setup-no-drive = No disk found. Unplug it and plug it in again.
setup-backup-directory = Backups go to { $path }

## The test walk

setup-test-walk = Test walk
setup-test-walk-loss = Without a test walk, the first visitor finds out whether it works.
setup-walk-now = Walk the lane
setup-walk-now-about = From one end to the other, at your own pace. Nothing is stored.
setup-walk-measured = It works
setup-walk-cadence = { $cadence } steps a minute.
setup-walk-height = { $height } cm tall while walking.
setup-walk-no-height = No height: that needs the calibration.
setup-skipped-steps = Left for later: { $steps }
setup-closed-now = It is outside opening hours now, so the screen will go dark.

## Mode and sound

setup-visit = Mode and sound
setup-mode = Mode, every day
setup-mode-visit = One visitor at the screen
setup-mode-walk-through = Walk-through, nothing stored
setup-passes = Walks for each visitor
setup-one-pass = One
setup-three-passes = Three, with and without bags
setup-sound = Sound
setup-sound-on = On
setup-sound-off = Off
setup-motion = Animations
setup-motion-full = Moving
setup-motion-reduced = Still pictures

## Colours and logo

setup-look = Colours and logo
setup-colours = Colours
setup-colours-about = A colour with too little contrast is refused. Start from the set nearest to yours.
setup-palette-standard = Standard
setup-palette-light = Light
setup-palette-green = Green
setup-palette-black = Black
setup-colour-background = Background
setup-colour-text = Text
setup-colour-accent = Accent
setup-colour-format = Six hexadecimal digits, such as #0b1530.
setup-logo = Logo
setup-remove-logo = Remove the logo
setup-pick-logo = Plug in a USB stick with a PNG or JPEG picture that is not inside a folder. Then touch its name.
