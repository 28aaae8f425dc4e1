# The health findings, and the console's Status and Figures tabs.

## The Status tab

status-warning = Aviso
status-fault = Avería
status-finding = { $state }. { $remedy }
status-more = Más comprobaciones
status-pause = Pausar la cabina
status-resume = Reanudar la cabina
status-start-walk-through = Iniciar modo de grupo
status-end-walk-through = Terminar modo de grupo
status-clear-wall = Vaciar el desfile
status-check-date = Comprobar la fecha
status-date-title = ¿Hoy es { $date }?
status-date-about = Si es así, se reanudan las donaciones. Si no, llama al personal técnico.
status-date-expiry = Los registros caducados en esa fecha se borran para siempre: { $count }.
status-date-confirm = La fecha es correcta
status-date-cancel = No, volver

## The parts of the booth

health-part-camera = Cámara
health-part-beams = Barreras
health-part-calibration = Calibración
health-part-walks = Pasadas
health-part-donations = Donaciones
health-part-pin = PIN
health-part-recovery = Clave de recuperación
health-part-records = Registros
health-part-backup = Copia
health-part-exchange = Otras cabinas
health-part-visits = Visitas
health-part-settings = Ajustes
health-part-texts = Textos
health-part-printer = Impresora
health-part-software = Programa

## Findings. Each states a condition without a full stop, and may have a remedy. An error is quoted in English.

health-camera-live = { $size } a { $fps } imágenes por segundo
health-camera-off = apagada fuera del horario
health-camera-file-error = no se puede leer el vídeo ({ $error })
health-camera-file-error-remedy = Revisa [camera] file en los ajustes.
health-camera-error = la cámara no responde ({ $error })
health-camera-error-remedy = Desconecta la cámara y vuelve a conectarla. Revisa [camera] en los ajustes.
health-camera-stalled = aún no hay imagen
health-camera-stalled-remedy = Espera diez segundos; luego desconecta la cámara y vuelve a conectarla.
health-camera-learning = aprendiendo la pista vacía
health-camera-learning-remedy = Deja la pista libre dos segundos.
health-camera-unlocked = no ha conservado un ajuste ({ $controls })
health-camera-unlocked-remedy = Vuelve a calibrar.
health-camera-slow-mode = solo { $size } a { $fps } imágenes por segundo
health-camera-slow-mode-remedy = A este tamaño no va más rápido. Revisa [camera] en los ajustes.
health-camera-slow = solo { $size } a { $fps } imágenes por segundo
health-camera-slow-remedy = Añade luz o vuelve a calibrar para fijar la exposición.
health-beams-working = cortes: { $left } a la izquierda y { $right } a la derecha
health-beams-virtual = virtuales: la cámara inicia las tomas
health-beams-error = no responden; mientras tanto, la cámara inicia las tomas ({ $error })
health-beams-error-remedy = Revisa [beams] en los ajustes.
health-beams-stuck = la barrera { $side ->
        [left] izquierda
       *[right] derecha
    } está siempre cortada; mientras tanto, la cámara inicia las tomas
health-beams-stuck-remedy = Despéjala, límpiala y oriéntala. Revisa su alimentación y broken_when.
health-beams-unresponsive = la barrera { $side ->
        [left] izquierda
       *[right] derecha
    } no detecta a la gente; mientras tanto, la cámara inicia las tomas
health-beams-unresponsive-remedy = Revisa el cableado y que esté lo bastante baja.
health-calibration-done = hecha
health-calibration-none = falta, así que no hay estaturas y las edades son muy aproximadas
health-calibration-none-remedy = Calibra.
health-calibration-partial = a [scene] le falta { $keys }, así que no hay estaturas y las edades son muy aproximadas
health-calibration-partial-remedy = Calibra.
health-calibration-damaged = landmarks.json está dañado; no se notaría si la cámara se mueve, así que no se usan estaturas
health-calibration-damaged-remedy = Vuelve a calibrar.
health-calibration-moved = la cámara se ha movido, así que no se usan estaturas
health-calibration-moved-remedy = Devuélvela a su sitio o vuelve a calibrar.
health-walks-few = aún son pocas para valorarlas
health-walks-usual = { $rejected } de las últimas { $count } no se pudieron medir
health-walks-rejected = { $rejected } de las últimas { $count } no se pudieron medir; lo habitual es el { $usual } %
health-walks-rejected-remedy = { $reason ->
        [several_people] Casi siempre había varias personas a la vista. Que pasen de una en una y que nadie se ponga detrás de la pista.
        [cut_off] Casi siempre la cabeza o los pies quedaban fuera. Revisa el encuadre y que la gente vaya por la pista.
        [not_walking] Casi siempre corrían, paraban o giraban. Pide que caminen con normalidad y mira si algo se mueve en la imagen.
        [too_short] Casi siempre el recorrido era muy corto. Comprueba que la pista esté libre y que se empiece en un extremo.
        [camera_moved] Casi siempre temblaba la cámara. Aprieta su soporte y evita que se apoyen en él.
        [implausible] Casi siempre el tamaño o la velocidad eran imposibles. Vuelve a calibrar y revisa las imágenes por segundo.
       *[poor_silhouette] Casi siempre la silueta era confusa. Revisa las luces, la tela y la lente, y vuelve a aprender la pista vacía.
    }
health-donations-complete = los ajustes están completos
health-donations-incomplete = no se aceptan, porque en los ajustes falta { $keys }
health-donations-incomplete-remedy = Complétalos.
health-pin-set = definido
health-pin-missing = no hay PIN del personal, así que no hay consola ni confirmación de tutores
health-pin-missing-remedy = Ejecuta `gaitbooth setup`.
health-pin-damaged = no se puede leer pin.json, así que no hay consola ni confirmación de tutores
health-pin-damaged-remedy = Define un PIN nuevo con `gaitbooth setup`.
health-recovery-unconfirmed = sin confirmar; si falla este ordenador, quizá no se pueda abrir ninguna copia
health-recovery-unconfirmed-remedy = Abre «Clave de recuperación» en los ajustes o ejecuta `gaitbooth setup`.
health-records-loading = cargando; los visitantes ya pueden jugar
health-records-stored = { $count } guardados{ $held ->
        [0] {""}
       *[other] ; { $held } pendientes de revisión
    }
health-records-damaged = { $count } dañados y apartados{ $held ->
        [0] {""}
       *[other] ; { $held } pendientes de revisión
    }
health-records-damaged-remedy = Ejecuta `gaitbooth records restore` con una copia de seguridad.
health-records-error = no se aceptan donaciones; llama al personal técnico ({ $error })
health-records-clock = no se aceptan donaciones, porque el reloj es dudoso ({ $error })
health-records-clock-remedy = Toca «Comprobar la fecha».
health-backup-recent = la última se hizo { $days ->
        [0] hace menos de un día
        [1] hace un día
       *[other] hace { $days } días
    }
health-backup-unreached = la última se hizo { $days ->
        [0] hace menos de un día
        [1] hace un día
       *[other] hace { $days } días
    }; copias a las que no llegan los borrados: { $count }
health-backup-unreached-remedy = `gaitbooth records scrub` indica cuáles son.
health-backup-unneeded = no hace falta, porque no hay donaciones
health-backup-scheduled = aún no hay; se hace una cada día
health-backup-none = no hay ninguna; si el disco falla, se pierden todas las donaciones
health-backup-none-remedy = Conecta un disco y elígelo en Ajustes, o define [records] backup_dir.
health-backup-overdue = aún no se ha hecho ninguna; si el disco falla, se pierden todas las donaciones
health-backup-overdue-remedy = Revisa el disco de [records] backup_dir.
health-backup-old = la última tiene { $days } días
health-backup-old-remedy = Conecta el disco de copias y revisa [records] backup_dir.
health-backup-error = ha fallado ({ $error })
health-backup-error-remedy = Revisa el disco de [records] backup_dir.
health-exchange-recent = el último intercambio fue { $days ->
        [0] hace menos de un día
        [1] hace un día
       *[other] hace { $days } días
    }
health-exchange-running = intercambio en curso; no saques la memoria USB
health-exchange-sending = intercambio en curso; no saques la memoria USB. Borrados por enviar: { $count }
health-exchange-timeout = el intercambio no ha terminado tras { $minutes } minutos; puede que los borrados no lleguen
health-exchange-timeout-remedy = Revisa el disco o la carpeta de red de [records] exchange_dir.
health-exchange-damaged = archivos ilegibles en el último intercambio: { $damaged }
health-exchange-damaged-remedy = Las otras cabinas los envían de nuevo. Si persiste, cambia la memoria USB de intercambio.
health-exchange-unjoined = esta cabina no se ha unido, así que no comparte donaciones ni borrados
health-exchange-unjoined-remedy = Ejecuta una vez `gaitbooth records exchange DIR --key-file FILE`.
health-exchange-unsent = borrados que no han llegado a las otras cabinas: { $count }
health-exchange-unsent-remedy = Conecta la memoria USB de intercambio o revisa [records] exchange_dir.
health-exchange-old = el último intercambio fue hace { $days } días; pueden faltar borrados de otras cabinas
health-exchange-old-remedy = Conecta la memoria USB de intercambio o revisa [records] exchange_dir.
health-exchange-error = el último intercambio falló ({ $error })
health-exchange-error-remedy = Revisa el disco de [records] exchange_dir.
health-visits-paused = en pausa por el personal
health-visits-paused-remedy = Toca «Reanudar la cabina» en la consola.
health-settings-error = el archivo tiene un error ({ $error })
health-settings-error-remedy = Corrige el archivo. La cabina lo aplicará sola.
health-settings-ignored = { $error }
health-settings-ignored-remedy = Los ajustes tienen un error. La cabina sigue con los últimos correctos.
health-settings-in-doubt = { $error }
health-settings-in-doubt-remedy = Un error en los ajustes puede afectar al consentimiento. Hasta corregirlo se puede jugar, pero no donar.
health-texts-unknown = { $file }, línea { $line }: no existe «{ $id }»; lo más parecido es «{ $nearest }»
health-texts-unknown-remedy = Corrígelo o bórralo. Textos que esta versión ignora: { $count }.
health-printer-error = no imprime ({ $error })
health-software-restarted = una parte del programa falló y se reinició; veces: { $count }
health-software-restarted-remedy = Comunícalo con el archivo de `gaitbooth doctor --bundle`.

## The likely cause of a failed check walk

culprit-lens-height = Lo más probable es que falle la altura de la lente: encajarían { $length } cm.
culprit-lane-distance = Lo más probable es que falle la distancia a la pista: encajarían { $length } cm.
culprit-mark-spacing = Lo más probable es que falle la distancia entre las marcas: encajarían { $length } cm.
culprit-stick-length = Lo más probable es que fallen la longitud del palo o los puntos de su extremo: encajarían { $length } cm.
culprit-walker-height = Lo más probable es que falle la estatura de la persona: encajarían { $length } cm. Mídela con zapatos y sin sombrero.

## The Figures tab

figures-hours = Visitas por hora
figures-rejections = Rechazos por motivo
figures-donors = Donantes: mujer, otro, hombre
figures-accuracy = Estimación y edad declarada
figures-several-people = varias personas
figures-cut-off = fuera de imagen
figures-not-walking = no caminaba
figures-too-short = demasiado corta
figures-poor-silhouette = silueta confusa
figures-camera-moved = cámara movida
figures-implausible = inverosímil
figures-minors = Menores
figures-adults = Adultos
figures-no-donors = { $group }: aún no hay donantes.
figures-error = { $group } ({ $count }): { $years } años de error medio y un { $percent } % dentro del intervalo.
figures-simulated = Son personas simuladas: esto no dice nada de la gente real.
figures-real = Cada estimación se hizo antes de aprender la respuesta.
figures-period =
    Visitas: { $visits }
    Medidas: { $measured }
    Repeticiones: { $repeats }
    Donaciones: { $donations }
    Inactividad: { $hours } h
figures-earlier = Antes
figures-later = Después
figures-whole-year = Todo el año
figures-copy = Informe a memoria USB

## The set-up of a laptop, which has no settings file

laptop-header = No hay archivo de ajustes, así que no se guarda nada.
laptop-no-camera = Buscando una cámara
laptop-no-camera-about = Conecta una o cierra el programa que la está usando.
laptop-aim = Orienta la cámara
laptop-aim-about = Pon el portátil en una mesa, a 3 o 4 metros de donde cruzará la gente. Un adulto debe verse de la cabeza a los pies.
laptop-moved = La cámara se ha movido
laptop-no-cloth = No hay tela verde ni azul. No importa si el fondo no se mueve.
laptop-cloth = Se ve una tela, y se usará.
laptop-hands-free = Sin tocar
laptop-next-camera = Otra cámara
laptop-skip = No calibrar
laptop-calibrate = Calibrar
laptop-height = ¿Cuánto mide la primera persona?
laptop-height-about = En centímetros, con zapatos. Su pasada fija la escala. Sin ella, las edades son muy aproximadas.
laptop-clear = Sal de la imagen: { $seconds }
laptop-clear-about = A partir de ahora, no muevas la tapa.
laptop-learning = Sigue fuera de la imagen
laptop-learning-about = La cámara está aprendiendo la sala vacía.
laptop-walk = Cruza ahora caminando
laptop-walk-about = Solo la persona cuya estatura has escrito, a paso normal y de un lado a otro.
laptop-ready = Listo
laptop-ready-about = Todos deben caminar por esa misma línea.
laptop-restart = Empezar de nuevo
