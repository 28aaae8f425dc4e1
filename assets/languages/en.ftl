language = English
decimal-mark = .
simulation = Simulation

## Buttons

start = Start
next = Next
back = Back
cancel = Cancel
finish = Finish
delete = Delete
skip = Skip
change-language = Change language

## Welcome

welcome-title = How old is your walk?
welcome-lead = Just walk along the lane, and I will guess your age.
notice = A camera films the lane, and a computer estimates age from your silhouette. Nothing is kept unless you agree.
my-record = See or erase my record

## Walking

walk-title = Off you go!
walk-hint = Start at either end, and go all the way at your own pace.
walk-again-title = Once more, please
walk-again-hint = Your usual walk. This is the one that you donate.
pass-with = 1 of 3: with whatever you are carrying.
pass-without = { $pass } of 3: without your belongings.
go-to-screen = Thank you! Now see the screen.
again = Go again
not-me = Not me
portrait-title = This is how you move
several-people = More than one of you!
several-people-hint = For a guess at your age, go one at a time.
cut-off = I could not see all of you
cut-off-hint = Keep to the middle of the lane, a little further from the camera.
not-walking = Your portrait in light
not-walking-hint = I only know how to guess ages from steady steps, but I can draw any way of moving.
too-short = I need to see a little more
too-short-hint = Start right at one end, and keep going to the other.
poor-silhouette = Your outline was hard to see
poor-silhouette-hint = A tall hat, something in front of your feet, or clothes in the background's colour can hide part of you.
camera-moved = The camera moved
camera-moved-hint = It needs to keep still to measure. Please have another go, and tell our staff if it happens again.
implausible = My numbers did not add up
implausible-hint = I got muddled while measuring. Please have another go.

## A class

parade-about = One at a time, four seconds apart. No need to touch anything.
parade-notice = A camera films the lane, and a computer estimates age from your silhouette. Nothing is kept after the finale.
walker = Walker { $number }
finale = All together!
finale-title = All { $count } of you, together
average-walk = Your average walk
more-walkers = More are coming

## The visitor's own age

claim-title = Is this you? I have a guess!
claim-about = Want to test me? Type your age. I will seal it, and not peek.
reveal = Show me
seal = Seal it and show me
age-sealed = Your age, sealed
age-told-before = You sealed { $age }
age-told-after = { $age }, told after my guess
was-i-right = Was I right?
age-title = How old are you?
age-about-verdict = Only to see how close I got. It is not kept.
age-about = Your real age helps me to learn. It is kept only if you agree.

## The reveal

strip-caption = Your walk, moment by moment…
gei-caption = Your Gait Energy Image
clue-number = Clue { $number }
clue-visitors = You could be anyone
clue-visitors-about = These are the ages of people who visit.
clue-height = Your height
clue-rhythm = Your rhythm
clue-build = Your build
clue-build-about = Proportions change as we grow.
clue-posture = Your posture
clue-donors = People who walk like you
clue-donors-about = They donated their walks.
chart-caption = The higher the hill, the likelier the age.
few-adults = I know little about grown-ups yet, so this is a rough guess.
few-adults-donate = I know little about grown-ups yet, so this is a rough guess. Each donated walk teaches me more.
age-guess = My guess is
age-range = probably between { $low } and { $high }
age-ranges = probably { $low } to { $high }, or { $older-low } to { $older-high }
age-either = { $younger } or { $older }
age-or-adult = { $age }, or a grown-up
verdict-exact = Spot on! I am as surprised as you.
verdict-close = { $years ->
        [1] So close! Just one year out.
       *[other] So close! Just { $years } years out.
    }
verdict-in-range = { $years } years out. At least I said “probably”.
verdict-miss = You win! I was { $years } years out.
verdict-adult = A grown-up it is. I am glad I said both!
no-guess = No guess this time
no-guess-about = Both children and grown-ups walk to this rhythm, and I cannot measure height just now.

## Measures

look-closer = Look closer
belongings-title = What you carried
belongings-about = A bag changes your shape. So your age was guessed from the walks without it.
with-belongings = With your belongings
without-belongings = Without them
difference = The difference
measures-title = What makes it your walk
measures-about = Everyone moves in their own way.
portrait-about = Slide the knob to move through it, moment by moment.
scrubber = Move through your stride
bus-steps = A bus is { $steps } of your steps long. Try it!
minute-steps = You take { $steps } steps a minute. Can you clap along?
height = Height
speed = Speed
step = Step length
rhythm = Rhythm
arm-swing = Arm swing
lean = Lean
hip = Hip
knee = Knee
knee-bend = Knee bend
cm = { $value } cm
about-cm = about { $value } cm
of-height = { $value }% of your height
km-per-hour = { $value } km/h
degrees = { $value }°
steps-per-minute = { $value } steps a minute

## Fool the machine

challenge = Fool the machine
compare = Compare with a friend
challenge-about = Go again, and see both together. This one is never kept.
challenge-older = Act older
challenge-older-hint = How would you walk at a hundred?
challenge-younger = Act younger
challenge-younger-hint = How did you walk when you were little? No running!
challenge-friend = Send a friend
challenge-friend-hint = Their turn, from one end to the other.
legend-you = You
legend-acted = Acting
legend-friend = Your friend
two-walks = Two ways of moving
fooled-completely = You fooled me completely. I have no idea!
fooled-into-doubt = You made me think twice!
not-fooled = My guess did not budge. Try something bigger!
moved-older = { $years ->
        [1] You made me guess a year older!
       *[other] You made me guess { $years } years older!
    }
moved-younger = { $years ->
        [1] You made me guess a year younger!
       *[other] You made me guess { $years } years younger!
    }
no-change = I measured much the same both times.

## The poster

my-poster = My poster
poster-portrait = This is how I move
poster-date = { $day } { $month ->
        [1] January
        [2] February
        [3] March
        [4] April
        [5] May
        [6] June
        [7] July
        [8] August
        [9] September
        [10] October
        [11] November
       *[12] December
    } { $year }
card-title = Take a photo
card-guess = The age of my walk
card-played = When you finish, I forget your walk and your age.
card-donated = Thank you for your walk! You can share this poster.
card-failed = Sorry, your walk could not be saved. Nothing about you is kept.
not-saving = Nothing is being saved at the moment.
print = Print it
printed = Sent to the printer
wall = Join the parade
on-wall = In the parade for up to 30 minutes

## Donating

donate = Donate my walk
kept-title = What would be kept
kept-about = These { $count } silhouettes, their average, your measures, my guess and the time.
kept-age = Age { $age }: change
kept-gender = Gender, only if you like:
female = Female
male = Male
other-gender = Other
consent-title = Before you donate
consent-title-guardian = For a parent or guardian to read
# A translation selects by its own plural categories, such as [one] and [few]. English selects by [1], because other
# languages fall back to it, and their categories differ.
consent-keeper = { $museum } keeps the record for { $days ->
        [1] 1 day
       *[other] { $days } days
    }. Contact: { $contact }
example-wording = We keep your silhouettes, body measures, age and, if you give it, gender. We keep no photo and no name. We may share the record with researchers, only for the purposes that you choose. You can have it erased at any time with your receipt.
consent-walk-again = To be sure that the walk is your own, I will ask you to walk once more, and keep that walk instead.
purposes-title = Choose what it may be used for:
purpose-age = Research on estimating age, and teaching this booth
purpose-recognition = Research on recognising people by their walk
agree = I agree
agree-guardian = As parent or guardian, I agree
decline = No thanks
guardian-title = Please ask a member of staff
guardian-confirms = With their PIN, they confirm that a parent or guardian has agreed for this walker, aged { $age }.
confirm-pin = Confirm
pin-wrong = That PIN is not right.
pin-wait = Too many tries. Please wait { $seconds ->
        [1] 1 second
       *[other] { $seconds } seconds
    }.
pin-not-set = Staff cannot confirm this today. You can still play.
confirm-title = Is that you?
confirm-consent = You agreed to donate your walk, and gave your age as { $age }.
confirm-about = It is saved only if you say so.
thats-me = That's me
do-not-save = Do not save it
card-saving = Saving your walk…
card-saved = Thank you for your walk! Keep the code: it is shown only now.
receipt-about = With this code you can see, copy or erase your record. { $contact }
receipt-private = Keep it to yourself, like a password.

## A donor comes back

code-title = Your receipt
code-about = Type the code on your receipt. If you have lost it, staff can help.
code-mistyped = One of the characters is not right. Please check them.
code-unknown = No record has this code. It may be erased already.
code-unreadable = Your record cannot be shown just now, but you can erase it.
record-title = Your record
record-about = Donated on { $made } at age { $age }, and kept until { $expires } for:
record-copy = Staff can give you a copy on a USB stick.
erase = Erase my record
erase-title = Erase it for good?
erase-about = This cannot be undone.
erase-for-good = Yes, erase it
keep = No, keep it
erased = Your record is erased
erased-about = The booth has forgotten your walk. It is also on the list of records that researchers must delete.
erasure-queued = Your request is on its way
erasure-queued-about = This booth does not hold your record. The booth that does will erase it when they next share their records.
not-erased = That did not work
not-erased-about = Your record may still be there. Please ask a member of staff.

## Pauses

still-there = Are you still there?
still-there-about = If not, the booth will start again.
start-again = Start again
more-time = I need more time
back-soon = Back soon
bad-settings = For the technician:
