# Model-written. Have a native speaker review it before staff rely on it.
# The staff console and the set-up wizard. Every id starts with "staff-" or "setup-".

## The console

staff-button = Personal
staff-header = Personalkonsole. Gäste warten, bis sie geschlossen ist.
staff-header-approver = Freigabe-PIN. Daten und Einstellungen brauchen die Personal-PIN.
staff-tab-status = Status
staff-tab-camera = Kamera
staff-tab-records = Daten
staff-tab-review = Prüfen
staff-tab-figures = Zahlen
staff-tab-calibrate = Kalibrieren
staff-tab-settings = Optionen
staff-close = Schließen
staff-back = Zurück
staff-next = Weiter
staff-save = Speichern
staff-cancel = Abbrechen
staff-delete = Löschen
staff-not-done = Nicht ausgeführt: { $detail }
staff-not-saved = Nicht gespeichert: { $detail }
staff-no-settings-file = Nicht gespeichert: Die Station hat keine Einstellungsdatei.
staff-needs-staff-pin = Dafür ist die Personal-PIN nötig.
staff-no-stick = Nicht ausgeführt: Es steckt kein USB-Stick.
staff-several-sticks = Nicht ausgeführt: Es stecken mehrere USB-Sticks. Nur einen stecken lassen.
staff-monday = Mo
staff-tuesday = Di
staff-wednesday = Mi
staff-thursday = Do
staff-friday = Fr
staff-saturday = Sa
staff-sunday = So
staff-date = { $weekday }, { $day }.{ $month }.{ $year }
staff-unit-years = Jahre
staff-unit-days = Tage

## The PIN pad

staff-pin-title = Nur für Personal
staff-pin-about = Bitte die PIN eingeben.
staff-pin-unlock = Entsperren
staff-pin-wrong = Die PIN stimmt nicht.
staff-pin-wait = Zu viele Fehlversuche. Bitte { $seconds } s warten.
staff-pin-not-set = Es gibt keine PIN. Eine neue Station bietet nach einem Neustart die Einrichtung an. Sonst hilft die Technik mit: gaitbooth setup

## The Camera tab

staff-frame-rate = { $fps } Bilder pro Sekunde
staff-left-beam = Linke Lichtschranke: { $state }, { $count }-mal ausgelöst
staff-right-beam = Rechte Lichtschranke: { $state }, { $count }-mal ausgelöst
staff-beam-broken = unterbrochen
staff-beam-clear = frei
staff-camera-help = Nur die gehende Person soll eingefärbt sein, von Kopf bis Fuß. Gemessen wird zwischen den Linien.
staff-learn-lane = Leere Bahn neu lernen

## The Records tab

staff-find-title = Datensatz suchen
staff-find-about = Den Code vom Beleg eingeben.
staff-find-mistyped = Ein Zeichen ist falsch.
staff-find = Suchen
staff-receipt-lost = Beleg verloren
staff-kept-until = Aufbewahrt bis { $time }.
staff-kept-until-erased = Aufbewahrt bis zur Löschung.
staff-copy = Auf USB-Stick kopieren
staff-copied = Die Kopie ist auf dem Stick. Er kann abgezogen werden.
staff-erase = Löschen
staff-erase-title = Diesen Datensatz endgültig löschen?
staff-erase-confirm = Ja, löschen
staff-erase-cancel = Nein, behalten
staff-erased = Der Datensatz ist gelöscht.
staff-record-absent = Hier gibt es keinen Datensatz mit diesem Code.
staff-record-absent-about = Eine andere Station hat ihn vielleicht. Die Löschung erreicht über den Austausch jede Station.
staff-withdrawal-queued = Angenommen. Gelöscht wird beim nächsten Austausch.
staff-visitor-agreed = Der Gast hat zugestimmt: { $purposes } (Text { $version }, { $language }).
staff-guardian-agreed = Sorgeberechtigte haben zugestimmt: { $purposes } (Text { $version }, { $language }).
staff-purpose-age = Forschung zum Alter
staff-purpose-recognition = Forschung zur Wiedererkennung
staff-purpose-both = Forschung zu Alter und Wiedererkennung
staff-licensed = Aus dem lizenzierten Bestand { $source }.
staff-stated-age = Angegebenes Alter { $age }
staff-female = weiblich
staff-male = männlich
staff-other-gender = divers
staff-no-gender = ohne Geschlechtsangabe
staff-guessed = geschätzt { $age }
staff-search-about = Nach dem Besuchstag, dem angegebenen und dem geschätzten Alter fragen.
staff-search-empty = Nichts gefunden
staff-search-empty-about = An dem Tag hat niemand dieses Alter angegeben.
staff-search-count = { $count } gefunden
staff-search-earlier = Früher
staff-search-later = Später

## The Review tab

staff-review-done = Alles geprüft
staff-review-done-about = In dieser Sitzung wartet kein Gang mehr auf Prüfung.
staff-review-left = Noch zu prüfen: { $count }.
staff-review-range = Die Spanne war { $low } bis { $high }.
staff-review-question = Kann das Alter stimmen? Wo wird etwas getragen?
staff-review-suggestion = Vorschlag: { $label }.
staff-review-flagged = Markiert: Dieses Alter ist kaum glaubhaft.
staff-review-skip = Später
staff-review-reject = Ablehnen
staff-review-accept = Annehmen
staff-carrying-nothing = Nichts
staff-carrying-front = Vorn
staff-carrying-back = Am Rücken
staff-carrying-side = Seitlich
staff-carrying-low = Seitlich unten
staff-carrying-several = Mehrere Stellen
staff-carrying-changing = Wechselnd

## The Calibrate tab

staff-choose-camera = Die Kamera
staff-choose-camera-about = Kamera wählen. Waagerecht und im rechten Winkel zur Bahn ausrichten, sodass große Erwachsene ganz im Bild sind.
staff-empty-lane = Die leere Bahn
staff-empty-lane-about = Das Licht einschalten und die Bahn räumen. „Weiter“ fixiert die Belichtung und lernt die Bahn.
staff-length-title = { $name } ({ $number } von { $count })
staff-length-range = Von { $low } bis { $high } cm.
staff-lens-height = Objektivhöhe
staff-lens-height-about = Vom Boden bis zur Mitte des Objektivs.
staff-lane-distance = Abstand zur Bahn
staff-lane-distance-about = Am Boden entlang, von unter dem Objektiv bis zur Mittellinie der Bahn.
staff-marks = Zwei Marken
staff-marks-about = Zwei Marken auf die Mittellinie kleben, etwa 200 cm auseinander und beide im Bild. Wie groß ist ihr Abstand?
staff-stick = Ein Stab
staff-stick-about = Einen etwa 150 cm langen Stab nehmen, etwa einen Besen. Wie lang ist er?
staff-walker = Eine Testperson
staff-walker-about = Jemand geht zur Probe die Bahn entlang. Wie groß ist die Person mit Schuhen?
staff-point-title = Punkt { $number } von { $count }
staff-point-left-mark = Die linke Marke antippen.
staff-point-right-mark = Die rechte Marke antippen.
staff-point-left-top = Den Stab senkrecht auf die linke Marke stellen lassen. Seine Spitze antippen.
staff-point-right-top = Jetzt auf der rechten Marke. Die Spitze antippen.
staff-left = Links
staff-right = Rechts
staff-up = Hoch
staff-down = Runter
staff-camera-picture = Kamerabild
staff-not-calibrated = Nicht kalibriert
staff-not-calibrated-about = Die Punkte passen nicht zu den Längen. Beides prüfen, und ob die Kamera waagerecht und im rechten Winkel zur Bahn steht.
staff-check = Die Probe
staff-check-about = Den Stab wegnehmen. Die Testperson einmal die Bahn entlanggehen lassen.
staff-check-again = Noch einmal
staff-check-good = Gut
staff-check-failed = Zu ungenau
staff-check-report = Die Station misst { $height } cm, das sind { $error } cm Abweichung.
staff-check-advice = Noch einmal gehen, oder zurück und die Längen prüfen.
staff-calibration-saved = Die Kalibrierung ist gespeichert.
staff-walk-several-people = Mehrere Personen waren an derselben Stelle.
staff-walk-cut-off = Ein Teil des Körpers war nicht im Bild.
staff-walk-not-walking = Das war kein gleichmäßiges Gehen nach vorn.
staff-walk-too-short = Es waren keine zwei ganzen Schritte im Bild.
staff-walk-poor-silhouette = Der Umriss war lückenhaft, Kopf oder Füße verdeckt, oder die Füße neben der Bahn.
staff-walk-camera-moved = Die Kamera hat sich dabei bewegt.
staff-walk-implausible = Tempo oder Größe passten nicht zu einem Menschen.

## Problems with the settings

setup-revert = Änderung verwerfen

## The wizard

setup-open-wizard = Schrittweise einrichten
setup-step-title = Einrichtung { $number } von { $count }: { $title }
setup-previous-step = Schritt zurück
setup-next-step = Nächster Schritt
setup-later = Später erledigen
setup-skip-all = Zum Ende springen
setup-finish = Station öffnen
setup-saved = Gespeichert.
setup-not-set = fehlt

## Editing a value

setup-key-shift = Groß
setup-key-space = Leer
setup-key-left = <
setup-key-right = >
setup-key-clear = Alles leeren
setup-character-count = { $count } von höchstens { $limit } Zeichen
setup-number-range = Von { $low } bis { $high }.
setup-current-value = Bisher { $value }. Die neue Zahl eingeben.
setup-from-stick = Vom Stick
setup-use-example = Beispiel nehmen
setup-more-files = Weitere Dateien
setup-pick-text = Einen USB-Stick mit einer .txt-Datei einstecken, als UTF-8 gespeichert und nicht in einem Ordner. Dann den Namen antippen.

## Languages

setup-languages = Sprachen
setup-first-language = Hauptsprache der Station
setup-offered-languages = Sprachen, die Gäste wählen können
setup-rotate = Bildschirm drehen

## Date and time

setup-clock = Datum und Uhrzeit
setup-clock-loss = Mit falschem Datum oder falscher Zeitzone öffnet die Station zur falschen Zeit, und Spenden werden falsch datiert oder abgelehnt.
setup-clock-about = Stimmt das? Zuerst die Zeitzone wählen, dann Datum und Uhrzeit korrigieren.
setup-clock-unavailable = Stimmt das? Falls nicht, in den Einstellungen dieses Computers korrigieren.
setup-change-zone = Zeitzone ändern
setup-change-time = Datum und Uhrzeit ändern
setup-zone-hint = Eine Großstadt der Zeitzone auf Englisch eingeben, etwa Berlin oder Vienna.
setup-year = Jahr
setup-month = Monat
setup-day = Tag
setup-hour = Stunde
setup-minute = Minute

## PINs

setup-pins = PINs
setup-pins-loss = Ohne Personal-PIN: keine Konsole, keine Spenden, und die Einrichtung steht beim Start allen offen. Nach dem ersten Gast hilft nur `gaitbooth setup`.
setup-staff-pin = Personal-PIN
setup-staff-pin-about = Öffnet die ganze Konsole: alle Datensätze und diese Einstellungen. Nur wenigen nennen und nie vor Gästen eingeben.
setup-staff-pin-set = Personal-PIN festlegen
setup-staff-pin-change = Personal-PIN ändern
setup-approval-pin = Freigabe-PIN
setup-approval-pin-about = Für die Aufsicht. Sie bestätigt Sorgeberechtigte, pausiert die Station und startet den Gruppenmodus, öffnet aber keine Datensätze. Ohne sie wird die Personal-PIN vor Kindern eingegeben.
setup-approval-pin-set = Freigabe-PIN festlegen
setup-approval-pin-change = Ändern
setup-approval-pin-remove = Entfernen
setup-pin-enter = Die neue PIN eingeben: { $low } bis { $high } Ziffern.
setup-pin-repeat = Bitte wiederholen.
setup-pin-mismatch = Die Eingaben waren verschieden. Bitte von vorn.
setup-pins-must-differ = Die beiden PINs müssen verschieden sein.

## The recovery key

setup-recovery-key = Notfallschlüssel
setup-recovery-key-loss = Ohne den Notfallschlüssel lässt sich keine Sicherung öffnen, wenn dieser Computer ausfällt.
setup-recovery-key-about = Der Notfallschlüssel öffnet alle Datensätze und Sicherungen. Unbeobachtet auf Papier schreiben und getrennt von der Sicherungsplatte wegschließen. Danach werden zwei Gruppen vom Papier abgetippt. Dann zeigt ihn dieser Bildschirm nie wieder.
setup-key-needs-pin = Zuerst die Personal-PIN festlegen.
setup-key-confirmed = Der Schlüssel ist bestätigt.
setup-show-key = Schlüssel anzeigen
setup-show-key-again = Erneut anzeigen
setup-key-write = Bitte abschreiben. Die Buchstaben I, L, O und U kommen nicht vor.
setup-key-written = Ist notiert
setup-key-type = Die Gruppen { $first } und { $second } des Schlüssels vom Papier abtippen.
setup-key-group-wrong = Die letzten vier Zeichen stimmen nicht. Löschen und das Papier prüfen.

## The camera, the beams and the calibration

setup-camera = Kamera und Tuch
setup-camera-loss = Ohne Kamera sehen Gäste nur den Pausenhinweis.
setup-no-picture = Kein Bild. Die Kamera anschließen und auswählen.
setup-cloth = Das Tuch hinter der Bahn
setup-cloth-green = Grün
setup-cloth-blue = Blau
setup-cloth-none = Kein Tuch
setup-beams = Lichtschranken
setup-beams-loss = Ohne geprüfte Lichtschranken erkennt nur die Kamera Gehende, und Leute im Hintergrund können sie auslösen.
setup-beam-connection = Angeschlossen an
setup-no-beams = Keine
setup-beams-about = Lichtschranken sind optional. Falls vorhanden, den Anschluss wählen. Wird keiner angeboten, hat dieser Computer keine GPIO-Pins.
setup-left-line = GPIO links
setup-right-line = GPIO rechts
setup-swap-beams = Seiten tauschen
setup-invert-beams = Umkehren
setup-beams-test = Durch jede Schranke gehen: Die Linie auf dieser Bildseite wird rot. Ist es die andere, Seiten tauschen. Sind beide bei freier Bahn rot, umkehren.
setup-calibration = Kalibrierung
setup-calibration-loss = Ohne sie fehlt die Größe: Schätzungen sind viel gröber, und viele Kinder bekommen keine. Nötig sind Maßband, Besen und eine zweite Person.

## The museum and its consent wording

setup-museum = Das Museum
setup-museum-loss = Bis alle drei ausgefüllt sind, können Gäste spielen, aber nicht spenden.
setup-museum-about = Wer spendet, liest, wer den Datensatz aufbewahrt, wen man dazu fragt und wie lange er bleibt. Eine neue Frist gilt nur für neue Spenden.
setup-museum-name = Name
setup-museum-contact = Kontakt
setup-retention = Aufbewahrung in Tagen
setup-wording = Einwilligungstext
setup-wording-loss = In einer Sprache ohne Text können Gäste spielen, aber nicht spenden.
setup-wording-about = Den Text verwenden, den der Datenschutz freigegeben hat. Dies ist Version { $version }; eine Änderung beginnt eine neue Version.

## Opening hours

setup-hours = Öffnungszeiten
setup-hours-loss = Ohne Öffnungszeiten bleiben Kamera und Bildschirm Tag und Nacht an.
setup-hours-about = Außerhalb der Zeiten ist die Kamera aus und der Bildschirm dunkel. Die drei Punkte oben rechts funktionieren weiter.
setup-hours-caption = Die Station ist offen
setup-all-day = Ganztägig
setup-fixed-hours = Zu festen Zeiten
setup-open-time = Öffnet um { $time }
setup-close-time = Schließt um { $time }
setup-unit-minutes = Minuten
setup-closed-on = Geschlossen am

## The backup disk

setup-backup = Sicherung
setup-backup-loss = Ohne Sicherungsplatte gehen alle Spenden verloren, wenn die Platte dieses Computers ausfällt.
setup-backup-about = Eine USB-Platte mit exFAT, FAT oder NTFS anschließen und unten antippen. Angeschlossen lassen: Sie erhält jetzt und täglich eine verschlüsselte Sicherung. Nichts darauf wird gelöscht.
setup-drive = Platte { $name }, { $free } GB frei
setup-no-drive = Keine Platte gefunden. Abziehen und neu anschließen.
setup-backup-directory = Gesichert wird nach { $path }

## The test walk

setup-test-walk = Probegang
setup-test-walk-loss = Ohne Probegang zeigt sich erst beim ersten Gast, ob alles geht.
setup-walk-now = Die Bahn entlanggehen
setup-walk-now-about = Von einem Ende zum anderen, im eigenen Tempo. Nichts wird gespeichert.
setup-walk-measured = Es funktioniert
setup-walk-cadence = { $cadence } Schritte pro Minute.
setup-walk-height = { $height } cm groß beim Gehen.
setup-walk-no-height = Keine Größe: Dafür ist die Kalibrierung nötig.
setup-skipped-steps = Für später: { $steps }
setup-closed-now = Gerade ist geschlossen, daher wird der Bildschirm dunkel.

## Mode and sound

setup-visit = Modus und Ton
setup-mode = Modus, an jedem Tag
setup-mode-visit = Einzeln am Bildschirm
setup-mode-walk-through = Gruppenmodus, ohne Speichern
setup-passes = Gänge pro Gast
setup-one-pass = Einer
setup-three-passes = Drei, mit und ohne Tasche
setup-sound = Ton
setup-sound-on = An
setup-sound-off = Aus
setup-motion = Animationen
setup-motion-full = Bewegt
setup-motion-reduced = Standbilder

## Colours and logo

setup-look = Farben und Logo
setup-colours = Farben
setup-colours-about = Eine Farbe mit zu wenig Kontrast wird abgelehnt. Mit der ähnlichsten Vorlage beginnen.
setup-palette-standard = Standard
setup-palette-light = Hell
setup-palette-green = Grün
setup-palette-black = Schwarz
setup-colour-background = Hintergrund
setup-colour-text = Text
setup-colour-accent = Akzent
setup-colour-format = Sechs Hexadezimalziffern, etwa #0b1530.
setup-logo = Logo
setup-remove-logo = Logo entfernen
setup-pick-logo = Einen USB-Stick mit einem PNG- oder JPEG-Bild einstecken, das nicht in einem Ordner liegt. Dann den Namen antippen.
