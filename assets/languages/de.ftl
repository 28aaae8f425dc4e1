language = Deutsch
decimal-mark = ,
simulation = Simulation

## Buttons

start = Start
next = Weiter
back = Zurück
cancel = Abbrechen
finish = Fertig
delete = Löschen
skip = Überspringen
change-language = Sprache wechseln

## Welcome

welcome-title = Wie alt ist dein Gang?
welcome-lead = Geh einfach den Weg entlang, und ich rate dein Alter.
notice = Eine Kamera filmt den Weg, und ein Computer schätzt das Alter aus deiner Silhouette. Ohne deine Zustimmung wird nichts gespeichert.
my-record = Meine Daten ansehen oder löschen

## Walking

walk-title = Los geht’s!
walk-hint = Fang an einem Ende an und geh in deinem Tempo bis zum anderen.
walk-again-title = Bitte noch einmal
walk-again-hint = Geh wie immer. Diesen Gang spendest du.
pass-with = 1 von 3: mit allem, was du trägst.
pass-without = { $pass } von 3: ohne deine Sachen.
go-to-screen = Danke! Jetzt zum Bildschirm.
again = Noch einmal
not-me = Nicht ich
portrait-title = So bewegst du dich
several-people = Ihr seid mehrere!
several-people-hint = Für eine Schätzung geht bitte einzeln.
cut-off = Ich konnte dich nicht ganz sehen
cut-off-hint = Bleib in der Mitte des Weges, etwas weiter weg von der Kamera.
not-walking = Dein Porträt aus Licht
not-walking-hint = Das Alter kann ich nur an gleichmäßigen Schritten raten, aber zeichnen kann ich jede Bewegung.
too-short = Ich muss etwas mehr sehen
too-short-hint = Fang ganz an einem Ende an und geh bis zum anderen.
poor-silhouette = Dein Umriss war schwer zu erkennen
poor-silhouette-hint = Ein hoher Hut, etwas vor deinen Füßen oder Kleidung in der Farbe des Hintergrunds kann dich teilweise verstecken.
camera-moved = Die Kamera hat sich bewegt
camera-moved-hint = Zum Messen muss sie stillstehen. Versuch es noch einmal, und sag unserem Team Bescheid, wenn es wieder passiert.
implausible = Meine Zahlen gehen nicht auf
implausible-hint = Die Station ist beim Messen durcheinandergekommen. Versuch es bitte noch einmal.

## A class

parade-about = Einzeln, mit vier Sekunden Abstand. Ihr müsst nichts berühren.
parade-notice = Eine Kamera filmt den Weg, und ein Computer schätzt das Alter aus der Silhouette. Nach dem Finale bleibt nichts gespeichert.
walker = Person { $number }
finale = Alle zusammen!
finale-title = Alle { $count } zusammen
average-walk = Euer mittlerer Gang
more-walkers = Es kommen noch mehr

## The visitor's own age

claim-title = Bist du das? Ich habe einen Tipp!
claim-about = Teste mich! Tipp dein Alter ein. Ich versiegle es ungesehen.
reveal = Zeig es mir
seal = Versiegeln und zeigen
age-sealed = Dein Alter, versiegelt
age-told-before = Versiegelt: { $age }
age-told-after = { $age }, erst danach verraten
was-i-right = Lag ich richtig?
age-title = Wie alt bist du?
age-about-verdict = Nur um zu sehen, wie nah ich dran war. Es wird nicht gespeichert.
age-about = Dein echtes Alter hilft mir beim Lernen. Es wird nur gespeichert, wenn du zustimmst.

## The reveal

strip-caption = Dein Gang, Bild für Bild …
gei-caption = Dein Gang-Energiebild
clue-number = Hinweis { $number }
clue-visitors = Du könntest jedes Alter haben
clue-visitors-about = So alt sind die Menschen, die herkommen.
clue-height = Deine Größe
clue-rhythm = Dein Rhythmus
clue-build = Dein Körperbau
clue-build-about = Proportionen ändern sich, wenn wir wachsen.
clue-posture = Deine Haltung
clue-donors = Menschen, die gehen wie du
clue-donors-about = Sie haben ihren Gang gespendet.
chart-caption = Je höher der Berg, desto wahrscheinlicher das Alter.
few-adults = Über Erwachsene weiß ich noch wenig, darum ist das nur grob geraten.
few-adults-donate = Über Erwachsene weiß ich noch wenig, darum ist das nur grob geraten. Mit jedem gespendeten Gang lerne ich dazu.
age-guess = Mein Tipp:
age-range = wahrscheinlich zwischen { $low } und { $high }
age-ranges = wohl { $low } bis { $high } oder { $older-low } bis { $older-high }
age-either = { $younger } oder { $older }
age-or-adult = { $age } oder erwachsen
verdict-exact = Volltreffer! Ich staune selbst.
verdict-close = { $years ->
        [one] Knapp! Nur ein Jahr daneben.
       *[other] Knapp! Nur { $years } Jahre daneben.
    }
verdict-in-range = { $years } Jahre daneben. Ich sagte ja „wahrscheinlich“.
verdict-miss = Du gewinnst! Ich lag { $years } Jahre daneben.
verdict-adult = Also erwachsen. Gut, dass ich beides gesagt habe!
no-guess = Diesmal keine Schätzung
no-guess-about = In diesem Rhythmus gehen Kinder und Erwachsene, und ich kann die Größe gerade nicht messen.

## Measures

look-closer = Genauer ansehen
belongings-title = Was du getragen hast
belongings-about = Eine Tasche verändert deine Form. Dein Alter wurde deshalb ohne sie geschätzt.
with-belongings = Mit deinen Sachen
without-belongings = Ohne sie
difference = Der Unterschied
measures-title = Das macht deinen Gang aus
measures-about = Jeder Mensch bewegt sich auf seine Art.
portrait-about = Schieb den Regler und sieh sie dir Bild für Bild an.
scrubber = Durch die Bewegung blättern
bus-steps = Ein Bus ist { $steps } deiner Schritte lang. Probier es aus!
minute-steps = Du machst { $steps } Schritte pro Minute. Kannst du mitklatschen?
height = Größe
speed = Tempo
step = Schrittlänge
rhythm = Rhythmus
arm-swing = Armschwung
lean = Neigung
hip = Hüfte
knee = Knie
knee-bend = Kniebeugung
cm = { $value } cm
about-cm = etwa { $value } cm
of-height = { $value } % deiner Größe
km-per-hour = { $value } km/h
degrees = { $value }°
steps-per-minute = { $value } Schritte pro Minute

## Fool the machine

challenge = Leg mich rein
compare = Mit jemandem vergleichen
challenge-about = Noch einmal, und du siehst beides übereinander. Dieser Durchgang wird nie gespeichert.
challenge-older = Spiel älter
challenge-older-hint = Wie würdest du mit hundert gehen?
challenge-younger = Spiel jünger
challenge-younger-hint = Wie bist du gegangen, als du klein warst? Nicht rennen!
challenge-friend = Schick jemand anderen
challenge-friend-hint = Von einem Ende zum anderen.
legend-you = Du
legend-acted = Gespielt
legend-friend = Die andere Person
two-walks = Zwei Arten, sich zu bewegen
fooled-completely = Ganz reingelegt. Ich habe keine Ahnung!
fooled-into-doubt = Jetzt bin ich hin- und hergerissen!
not-fooled = Mein Tipp bleibt. Übertreib mehr!
moved-older = { $years ->
        [one] Jetzt tippe ich ein Jahr älter!
       *[other] Jetzt tippe ich { $years } Jahre älter!
    }
moved-younger = { $years ->
        [one] Jetzt tippe ich ein Jahr jünger!
       *[other] Jetzt tippe ich { $years } Jahre jünger!
    }
no-change = Ich habe beide Male fast dasselbe gemessen.

## The poster

my-poster = Mein Poster
poster-portrait = So bewege ich mich
poster-date = { $day }.{ $month }.{ $year }
card-title = Mach ein Foto
card-guess = Mein Gang-Alter
card-played = Wenn du fertig bist, vergesse ich deinen Gang und dein Alter.
card-donated = Danke für deine Spende! Dieses Poster darfst du teilen.
card-failed = Dein Gang konnte leider nicht gespeichert werden. Nichts über dich bleibt hier.
not-saving = Im Moment wird nichts gespeichert.
print = Drucken
printed = Wird gedruckt
wall = Bei der Parade mitmachen
on-wall = Bis zu 30 Minuten in der Parade

## Donating

donate = Meinen Gang spenden
kept-title = Das würde gespeichert
kept-about = Diese { $count } Silhouetten, ihr Mittel, deine Maße, mein Tipp und die Uhrzeit.
kept-age = Alter { $age }: ändern
kept-gender = Geschlecht, nur wenn du magst:
female = Weiblich
male = Männlich
other-gender = Divers
consent-title = Bevor du spendest
consent-title-guardian = Für Eltern oder Sorgeberechtigte
consent-keeper = { $museum } speichert die Daten { $days ->
        [one] einen Tag
       *[other] { $days } Tage
    } lang. Kontakt: { $contact }
example-wording = Wir speichern deine Silhouetten, Körpermaße, dein Alter und, falls angegeben, dein Geschlecht. Wir speichern kein Foto und keinen Namen. Wir geben die Daten nur für die gewählten Zwecke an Forschende weiter. Mit deinem Beleg kannst du sie jederzeit löschen lassen.
consent-walk-again = Damit es sicher dein Gang ist, gehst du danach noch einmal. Gespeichert wird der neue Gang.
purposes-title = Wofür dürfen wir die Daten nutzen?
purpose-age = Forschung zur Altersschätzung und das Lernen dieser Station
purpose-recognition = Forschung zum Erkennen von Personen am Gang
agree = Ich stimme zu
agree-guardian = Ich bin sorgeberechtigt und stimme zu
decline = Nein danke
guardian-title = Bitte hol jemanden vom Team
guardian-confirms = Das Team bestätigt mit seiner PIN, dass Sorgeberechtigte für diese Person ({ $age }) zugestimmt haben.
confirm-pin = Bestätigen
pin-wrong = Die PIN stimmt nicht.
pin-wait = Zu viele Versuche. Bitte { $seconds ->
        [one] eine Sekunde
       *[other] { $seconds } Sekunden
    } warten.
pin-not-set = Das geht heute leider nicht. Spielen kannst du trotzdem.
confirm-title = Bist du das?
confirm-consent = Du möchtest deinen Gang spenden und hast als Alter { $age } angegeben.
confirm-about = Gespeichert wird erst, wenn du es bestätigst.
thats-me = Das bin ich
do-not-save = Nicht speichern
card-saving = Dein Gang wird gespeichert …
card-saved = Danke für deine Spende! Bewahre den Code auf: Du siehst ihn nur jetzt.
receipt-about = Mit diesem Code kannst du deine Daten ansehen, kopieren oder löschen. { $contact }
receipt-private = Halte ihn geheim wie ein Passwort.

## A donor comes back

code-title = Dein Beleg
code-about = Gib den Code von deinem Beleg ein. Wenn du ihn verloren hast, hilft das Team.
code-mistyped = Ein Zeichen stimmt nicht. Bitte prüf den Code.
code-unknown = Zu diesem Code gibt es keine Daten. Vielleicht sind sie schon gelöscht.
code-unreadable = Deine Daten lassen sich gerade nicht anzeigen, aber du kannst sie löschen.
record-title = Deine Daten
record-about = Am { $made } mit { $age ->
        [one] einem Jahr
       *[other] { $age } Jahren
    } gespendet und bis { $expires } gespeichert für:
record-copy = Das Team gibt dir gern eine Kopie auf einem USB-Stick.
erase = Meine Daten löschen
erase-title = Endgültig löschen?
erase-about = Das lässt sich nicht rückgängig machen.
erase-for-good = Ja, löschen
keep = Nein, behalten
erased = Deine Daten sind gelöscht
erased-about = Die Station hat deinen Gang vergessen. Er steht auch auf der Liste der Daten, die Forschende löschen müssen.
erasure-queued = Dein Auftrag ist unterwegs
erasure-queued-about = Diese Station hat deine Daten nicht. Die Station, die sie hat, löscht sie beim nächsten Abgleich.
not-erased = Das hat nicht geklappt
not-erased-about = Deine Daten sind vielleicht noch da. Bitte wende dich an das Team.

## Pauses

still-there = Bist du noch da?
still-there-about = Sonst fängt die Station von vorn an.
start-again = Von vorn beginnen
more-time = Ich brauche mehr Zeit
back-soon = Gleich wieder da
bad-settings = Für die Technik:
