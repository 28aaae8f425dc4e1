# The health findings, and the console's Status and Figures tabs.

## The Status tab

status-warning = Warnung
status-fault = Störung
status-finding = { $state }. { $remedy }
status-more = Weitere Prüfungen
status-pause = Station pausieren
status-resume = Station fortsetzen
status-start-walk-through = Gruppenmodus starten
status-end-walk-through = Gruppenmodus beenden
status-clear-wall = Parade leeren
status-check-date = Datum prüfen
status-date-title = Ist heute { $date }?
status-date-about = Wenn ja, sind Spenden wieder möglich. Wenn nicht, bitte die Technik rufen.
status-date-expiry = Datensätze, die bis dahin abgelaufen sind, werden endgültig gelöscht: { $count }.
status-date-confirm = Das Datum stimmt
status-date-cancel = Nein, zurück

## The parts of the booth

health-part-camera = Kamera
health-part-beams = Schranken
health-part-calibration = Kalibrierung
health-part-walks = Durchgänge
health-part-donations = Spenden
health-part-pin = PIN
health-part-recovery = Notfallschlüssel
health-part-records = Daten
health-part-backup = Sicherung
health-part-exchange = Austausch
health-part-visits = Besuche
health-part-settings = Optionen
health-part-texts = Texte
health-part-printer = Drucker
health-part-software = Software

## Findings. Each states a condition without a full stop, and may have a remedy. An error is quoted in English.

health-camera-live = { $size } mit { $fps } Bildern pro Sekunde
health-camera-off = außerhalb der Öffnungszeiten aus
health-camera-file-error = das Video ist nicht lesbar ({ $error })
health-camera-file-error-remedy = [camera] file in den Einstellungen prüfen.
health-camera-error = die Kamera antwortet nicht ({ $error })
health-camera-error-remedy = Kamera aus- und wieder einstecken. [camera] in den Einstellungen prüfen.
health-camera-stalled = noch kein Bild
health-camera-stalled-remedy = Zehn Sekunden warten, dann die Kamera aus- und wieder einstecken.
health-camera-learning = lernt die leere Bahn
health-camera-learning-remedy = Die Bahn zwei Sekunden frei halten.
health-camera-unlocked = sie hat eine Einstellung nicht behalten ({ $controls })
health-camera-unlocked-remedy = Neu kalibrieren.
health-camera-slow-mode = nur { $size } mit { $fps } Bildern pro Sekunde
health-camera-slow-mode-remedy = In dieser Größe geht es nicht schneller. [camera] in den Einstellungen prüfen.
health-camera-slow = nur { $size } mit { $fps } Bildern pro Sekunde
health-camera-slow-remedy = Mehr Licht geben oder neu kalibrieren, um die Belichtung festzulegen.
health-beams-working = links { $left }-mal und rechts { $right }-mal unterbrochen
health-beams-virtual = virtuell: die Kamera startet die Aufnahmen
health-beams-error = nicht erreichbar; solange startet die Kamera die Aufnahmen ({ $error })
health-beams-error-remedy = [beams] in den Einstellungen prüfen.
health-beams-stuck = die { $side ->
        [left] linke
       *[right] rechte
    } Lichtschranke ist dauernd unterbrochen; solange startet die Kamera die Aufnahmen
health-beams-stuck-remedy = Freiräumen, abwischen und ausrichten. Strom und broken_when prüfen.
health-beams-unresponsive = die { $side ->
        [left] linke
       *[right] rechte
    } Lichtschranke übersieht Personen; solange startet die Kamera die Aufnahmen
health-beams-unresponsive-remedy = Kabel prüfen, und ob sie tief genug sitzt.
health-calibration-done = erledigt
health-calibration-none = fehlt, daher keine Körpergrößen und nur grobe Alter
health-calibration-none-remedy = Kalibrieren.
health-calibration-partial = in [scene] fehlt { $keys }, daher keine Körpergrößen und nur grobe Alter
health-calibration-partial-remedy = Kalibrieren.
health-calibration-damaged = landmarks.json ist beschädigt; eine verrückte Kamera fiele nicht auf, daher keine Körpergrößen
health-calibration-damaged-remedy = Neu kalibrieren.
health-calibration-moved = die Kamera wurde bewegt, daher keine Körpergrößen
health-calibration-moved-remedy = Zurückstellen oder neu kalibrieren.
health-walks-few = noch zu wenige für ein Urteil
health-walks-usual = { $rejected } der letzten { $count } waren nicht messbar
health-walks-rejected = { $rejected } der letzten { $count } waren nicht messbar; üblich sind { $usual } %
health-walks-rejected-remedy = { $reason ->
        [several_people] Meist waren mehrere Personen im Bild. Einzeln gehen lassen und den Raum hinter der Bahn frei halten.
        [cut_off] Meist waren Kopf oder Füße nicht im Bild. Die Ausrichtung der Kamera prüfen, und ob alle auf der Bahn bleiben.
        [not_walking] Meist wurde gerannt, angehalten oder gewendet. Um normales Gehen bitten und nach Bewegtem im Bild suchen.
        [too_short] Meist war der Weg zu kurz. Prüfen, ob die Bahn frei ist und alle an ihrem Ende starten.
        [camera_moved] Meist hat die Kamera gewackelt. Die Halterung festziehen und niemanden anlehnen lassen.
        [implausible] Meist waren Größe oder Tempo unmöglich. Neu kalibrieren und die Bildrate prüfen.
       *[poor_silhouette] Meist war der Umriss unklar. Licht, Tuch und Objektiv prüfen, dann die leere Bahn neu lernen.
    }
health-donations-complete = die Einstellungen sind vollständig
health-donations-incomplete = nicht möglich, denn in den Einstellungen fehlt { $keys }
health-donations-incomplete-remedy = Bitte eintragen.
health-pin-set = festgelegt
health-pin-missing = keine Personal-PIN, daher keine Konsole und keine Bestätigung von Erziehungsberechtigten
health-pin-missing-remedy = `gaitbooth setup` ausführen.
health-pin-damaged = pin.json ist nicht lesbar, daher keine Konsole und keine Bestätigung von Erziehungsberechtigten
health-pin-damaged-remedy = Mit `gaitbooth setup` eine neue PIN festlegen.
health-recovery-unconfirmed = nicht bestätigt; fällt dieser Computer aus, lässt sich womöglich keine Sicherung öffnen
health-recovery-unconfirmed-remedy = In den Einstellungen „Notfallschlüssel“ öffnen oder `gaitbooth setup` ausführen.
health-records-loading = werden geladen; Besucher können schon spielen
health-records-stored = { $count } gespeichert{ $held ->
        [0] {""}
       *[other] ; { $held } warten auf Prüfung
    }
health-records-damaged = { $count } beschädigt und ausgesondert{ $held ->
        [0] {""}
       *[other] ; { $held } warten auf Prüfung
    }
health-records-damaged-remedy = `gaitbooth records restore` mit einer Sicherung ausführen.
health-records-error = keine Spenden möglich; bitte die Technik rufen ({ $error })
health-records-clock = keine Spenden möglich, weil die Uhr zweifelhaft ist ({ $error })
health-records-clock-remedy = „Datum prüfen“ antippen.
health-backup-recent = zuletzt { $days ->
        [0] vor weniger als einem Tag
        [1] vor einem Tag
       *[other] vor { $days } Tagen
    }
health-backup-unreached = zuletzt { $days ->
        [0] vor weniger als einem Tag
        [1] vor einem Tag
       *[other] vor { $days } Tagen
    }; für Löschungen nicht erreichbar: { $count }
health-backup-unreached-remedy = `gaitbooth records scrub` nennt sie.
health-backup-unneeded = nicht nötig, da es keine Spenden gibt
health-backup-scheduled = noch keine; jeden Tag wird eine angelegt
health-backup-none = es gibt keine; bei einem Plattendefekt wären alle Spenden verloren
health-backup-none-remedy = Eine Platte anschließen und unter Optionen wählen, oder [records] backup_dir setzen.
health-backup-overdue = noch keine angelegt; bei einem Plattendefekt wären alle Spenden verloren
health-backup-overdue-remedy = Die Platte unter [records] backup_dir prüfen.
health-backup-old = die letzte ist { $days } Tage alt
health-backup-old-remedy = Die Sicherungsplatte anschließen und [records] backup_dir prüfen.
health-backup-error = fehlgeschlagen ({ $error })
health-backup-error-remedy = Die Platte unter [records] backup_dir prüfen.
health-exchange-recent = zuletzt { $days ->
        [0] vor weniger als einem Tag
        [1] vor einem Tag
       *[other] vor { $days } Tagen
    }
health-exchange-running = läuft gerade; den Stick bitte stecken lassen
health-exchange-sending = läuft gerade; den Stick bitte stecken lassen. Noch zu sendende Löschungen: { $count }
health-exchange-timeout = nach { $minutes } Minuten nicht beendet; Löschungen kommen vielleicht nicht an
health-exchange-timeout-remedy = Den Datenträger oder die Netzwerkfreigabe unter [records] exchange_dir prüfen.
health-exchange-damaged = beim letzten Austausch unlesbare Dateien: { $damaged }
health-exchange-damaged-remedy = Die anderen Stationen senden sie erneut. Bleibt es dabei, den Austausch-Stick ersetzen.
health-exchange-unjoined = diese Station ist nicht beigetreten und teilt weder Spenden noch Löschungen
health-exchange-unjoined-remedy = Einmal `gaitbooth records exchange DIR --key-file FILE` ausführen.
health-exchange-unsent = Löschungen, die die anderen Stationen nicht erreicht haben: { $count }
health-exchange-unsent-remedy = Den Austausch-Stick einstecken oder [records] exchange_dir prüfen.
health-exchange-old = zuletzt vor { $days } Tagen; Löschungen anderer Stationen fehlen vielleicht
health-exchange-old-remedy = Den Austausch-Stick einstecken oder [records] exchange_dir prüfen.
health-exchange-error = der letzte Austausch ist fehlgeschlagen ({ $error })
health-exchange-error-remedy = Den Datenträger unter [records] exchange_dir prüfen.
health-visits-paused = vom Personal pausiert
health-visits-paused-remedy = In der Konsole „Station fortsetzen“ antippen.
health-settings-error = die Datei enthält einen Fehler ({ $error })
health-settings-error-remedy = Die Datei korrigieren. Die Station übernimmt sie dann von selbst.
health-settings-ignored = { $error }
health-settings-ignored-remedy = Die Einstellungen haben einen Fehler. Die Station läuft mit den letzten gültigen weiter.
health-settings-in-doubt = { $error }
health-settings-in-doubt-remedy = Ein Fehler in den Einstellungen kann die Einwilligung betreffen. Bis zur Korrektur kann man spielen, aber nicht spenden.
health-texts-unknown = { $file }, Zeile { $line }: „{ $id }“ gibt es nicht; am nächsten liegt „{ $nearest }“
health-texts-unknown-remedy = Korrigieren oder löschen. Texte, die diese Version nicht nutzt: { $count }.
health-printer-error = druckt nicht ({ $error })
health-software-restarted = ein Programmteil ist ausgefallen und wurde { $count }-mal neu gestartet
health-software-restarted-remedy = Bitte mit der Datei von `gaitbooth doctor --bundle` melden.

## The likely cause of a failed check walk

culprit-lens-height = Vermutlich stimmt die Objektivhöhe nicht: { $length } cm würden passen.
culprit-lane-distance = Vermutlich stimmt der Abstand zur Bahn nicht: { $length } cm würden passen.
culprit-mark-spacing = Vermutlich stimmt der Abstand der Marken nicht: { $length } cm würden passen.
culprit-stick-length = Vermutlich stimmen die Stablänge oder die Punkte an der Spitze nicht: { $length } cm würden passen.
culprit-walker-height = Vermutlich stimmt die Größe der Person nicht: { $length } cm würden passen. Mit Schuhen und ohne Hut messen.

## The Figures tab

figures-hours = Besuche nach Uhrzeit
figures-rejections = Nicht messbar, nach Grund
figures-donors = Spenden: weiblich, andere, männlich
figures-accuracy = Schätzung und genanntes Alter
figures-several-people = mehrere Personen
figures-cut-off = angeschnitten
figures-not-walking = kein Gehen
figures-too-short = zu kurz
figures-poor-silhouette = Umriss unklar
figures-camera-moved = Kamera bewegt
figures-implausible = unplausibel
figures-minors = Minderjährige
figures-adults = Erwachsene
figures-no-donors = { $group }: noch keine Spenden.
figures-error = { $group } ({ $count }): im Mittel { $years } Jahre daneben, { $percent } % im Bereich.
figures-simulated = Diese Personen sind simuliert; über Menschen sagt das nichts.
figures-real = Jede Schätzung entstand, bevor die Station die Antwort lernte.
figures-period =
    Besuche: { $visits }
    Gemessen: { $measured }
    Wiederholungen: { $repeats }
    Spenden: { $donations }
    Ausfall: { $hours } h
figures-earlier = Früher
figures-later = Später
figures-whole-year = Ganzes Jahr
figures-copy = Bericht auf USB-Stick

## The set-up of a laptop, which has no settings file

laptop-header = Es gibt keine Einstellungsdatei, daher wird nichts gespeichert.
laptop-no-camera = Suche eine Kamera
laptop-no-camera-about = Eine anschließen oder das Programm beenden, das sie benutzt.
laptop-aim = Kamera ausrichten
laptop-aim-about = Den Laptop auf einen Tisch stellen, 3 bis 4 Meter vom Laufweg entfernt. Erwachsene müssen dort von Kopf bis Fuß ins Bild passen.
laptop-moved = Die Kamera wurde bewegt
laptop-no-cloth = Es gibt kein grünes oder blaues Tuch. Das macht nichts, wenn der Hintergrund ruhig bleibt.
laptop-cloth = Ein Tuch ist im Bild und wird benutzt.
laptop-hands-free = Ohne Tippen
laptop-next-camera = Andere Kamera
laptop-skip = Nicht kalibrieren
laptop-calibrate = Kalibrieren
laptop-height = Wie groß ist die erste Person?
laptop-height-about = In Zentimetern, mit Schuhen. Ihr Gang legt den Maßstab fest. Ohne ihn ist das Alter nur sehr grob.
laptop-clear = Bitte aus dem Bild gehen: { $seconds }
laptop-clear-about = Den Deckel ab jetzt nicht mehr bewegen.
laptop-learning = Bitte draußen bleiben
laptop-learning-about = Die Kamera lernt den leeren Raum.
laptop-walk = Jetzt quer durchs Bild gehen
laptop-walk-about = Nur die Person mit der eingegebenen Größe, in normalem Tempo von einer Seite zur anderen.
laptop-ready = Fertig
laptop-ready-about = Alle gehen auf derselben Linie.
laptop-restart = Von vorn
