# Model-written. Have a native speaker review it before staff rely on it.
# The staff console and the set-up wizard. Every id starts with "staff-" or "setup-".

## The console

staff-button = Personal
staff-header = Consola del personal. El público espera hasta que se cierre.
staff-header-approver = PIN de aprobación. Los registros y ajustes piden el PIN del personal.
staff-tab-status = Estado
staff-tab-camera = Cámara
staff-tab-records = Registros
staff-tab-review = Revisar
staff-tab-figures = Cifras
staff-tab-calibrate = Calibrar
staff-tab-settings = Ajustes
staff-close = Cerrar
staff-back = Atrás
staff-next = Siguiente
staff-save = Guardar
staff-cancel = Cancelar
staff-delete = Borrar
staff-not-done = No se ha hecho: { $detail }
staff-not-saved = No se ha guardado: { $detail }
staff-no-settings-file = No se ha guardado: esta cabina no tiene archivo de ajustes.
staff-needs-staff-pin = Para eso hace falta el PIN del personal.
staff-no-stick = No se ha hecho: no hay ninguna memoria USB conectada.
staff-several-sticks = No se ha hecho: hay varias memorias USB. Deja solo una.
staff-monday = lun
staff-tuesday = mar
staff-wednesday = mié
staff-thursday = jue
staff-friday = vie
staff-saturday = sáb
staff-sunday = dom
staff-date = { $weekday } { $day }/{ $month }/{ $year }
staff-unit-years = años
staff-unit-days = días

## The PIN pad

staff-pin-title = Solo personal
staff-pin-about = Escribe tu PIN.
staff-pin-unlock = Desbloquear
staff-pin-wrong = Ese PIN no es correcto.
staff-pin-wait = Demasiados intentos fallidos. Espera { $seconds } s.
staff-pin-not-set = No hay ningún PIN. Una cabina nueva ofrece la puesta en marcha al reiniciarla. Si no, el personal técnico ejecuta: gaitbooth setup

## The Camera tab

staff-frame-rate = { $fps } imágenes por segundo
staff-left-beam = Barrera izquierda: { $state }, cortes: { $count }
staff-right-beam = Barrera derecha: { $state }, cortes: { $count }
staff-beam-broken = cortada
staff-beam-clear = libre
staff-camera-help = Solo debe colorearse quien camina, de la cabeza a los pies. Se mide entre las dos líneas.
staff-learn-lane = Aprender de nuevo la pista vacía

## The Records tab

staff-find-title = Buscar un registro
staff-find-about = Escribe el código del recibo.
staff-find-mistyped = Hay un carácter equivocado.
staff-find = Buscar
staff-receipt-lost = Recibo perdido
staff-kept-until = Se guarda hasta { $time }.
staff-kept-until-erased = Se guarda hasta que se borre.
staff-copy = Copiar a una memoria USB
staff-copied = La copia está en la memoria. Ya se puede retirar.
staff-erase = Borrar
staff-erase-title = ¿Borrar este registro para siempre?
staff-erase-confirm = Sí, borrarlo
staff-erase-cancel = No, conservarlo
staff-erased = El registro se ha borrado.
staff-record-absent = Aquí no hay ningún registro con este código.
staff-record-absent-about = Puede que lo tenga otra cabina. El borrado llega a todas las cabinas con el intercambio.
staff-withdrawal-queued = Aceptado. Se borrará en el próximo intercambio.
staff-visitor-agreed = La persona aceptó { $purposes } (texto { $version }, { $language }).
staff-guardian-agreed = Su tutor aceptó { $purposes } (texto { $version }, { $language }).
staff-purpose-age = la investigación sobre la edad
staff-purpose-recognition = la investigación sobre reconocimiento
staff-purpose-both = la investigación sobre edad y reconocimiento
staff-licensed = Del conjunto con licencia { $source }.
staff-stated-age = Edad declarada: { $age }
staff-female = mujer
staff-male = hombre
staff-other-gender = otro género
staff-no-gender = sin indicar género
staff-guessed = estimada { $age }
staff-search-about = Pregunta qué día vino, qué edad dijo y qué edad estimó la cabina.
staff-search-empty = Sin resultados
staff-search-empty-about = Nadie declaró esa edad ese día.
staff-search-count = Resultados: { $count }
staff-search-earlier = Antes
staff-search-later = Después

## The Review tab

staff-review-done = Todo revisado
staff-review-done-about = En esta sesión no queda ningún registro por revisar.
staff-review-left = Por revisar: { $count }.
staff-review-range = El intervalo fue de { $low } a { $high }.
staff-review-question = ¿Puede ser cierta la edad? ¿Dónde lleva algo?
staff-review-suggestion = Sugerencia: { $label }.
staff-review-flagged = Marcado: esta edad es poco creíble.
staff-review-skip = Saltar
staff-review-reject = Rechazar
staff-review-accept = Aceptar
staff-carrying-nothing = Nada
staff-carrying-front = Delante
staff-carrying-back = A la espalda
staff-carrying-side = Al costado
staff-carrying-low = Al costado, abajo
staff-carrying-several = Varios sitios
staff-carrying-changing = Cambia de sitio

## The Calibrate tab

staff-choose-camera = La cámara
staff-choose-camera-about = Elige la cámara. Ponla nivelada y de frente a la pista, de modo que un adulto alto quepa entero.
staff-empty-lane = La pista vacía
staff-empty-lane-about = Enciende las luces y despeja la pista. «Siguiente» fija la exposición y aprende la pista.
staff-length-title = { $name } ({ $number } de { $count })
staff-length-range = De { $low } a { $high } cm.
staff-lens-height = Altura del objetivo
staff-lens-height-about = Del suelo al centro del objetivo.
staff-lane-distance = Distancia a la pista
staff-lane-distance-about = Por el suelo, desde debajo del objetivo hasta la línea central de la pista.
staff-marks = Dos marcas
staff-marks-about = Pega dos marcas en la línea central, a unos 200 cm y ambas a la vista. ¿A qué distancia están?
staff-stick = Un palo
staff-stick-about = Toma un palo de unos 150 cm, como una escoba. ¿Cuánto mide?
staff-walker = Una persona
staff-walker-about = Alguien recorrerá la pista como prueba. ¿Cuánto mide con zapatos?
staff-point-title = Punto { $number } de { $count }
staff-point-left-mark = Toca la marca izquierda.
staff-point-right-mark = Toca la marca derecha.
staff-point-left-top = Que sostengan el palo vertical en la marca izquierda. Toca su punta.
staff-point-right-top = Ahora en la marca derecha. Toca su punta.
staff-left = Izquierda
staff-right = Derecha
staff-up = Arriba
staff-down = Abajo
staff-camera-picture = Imagen de la cámara
staff-not-calibrated = Sin calibrar
staff-not-calibrated-about = Los puntos no cuadran con las medidas. Revisa ambos, y que la cámara esté nivelada y de frente a la pista.
staff-check = La prueba
staff-check-about = Retira el palo. Que la persona recorra la pista una vez.
staff-check-again = Otra vez
staff-check-good = Bien
staff-check-failed = Demasiado error
staff-check-report = La cabina mide { $height } cm, con un error de { $error } cm.
staff-check-advice = Repite el paseo, o vuelve atrás y revisa las medidas.
staff-calibration-saved = La calibración se ha guardado.
staff-walk-several-people = Había más de una persona en el mismo sitio.
staff-walk-cut-off = Parte del cuerpo quedó fuera de la imagen.
staff-walk-not-walking = No fue un paso constante hacia delante.
staff-walk-too-short = Se vieron menos de dos pasos completos.
staff-walk-poor-silhouette = La silueta estaba rota, no se veían la cabeza o los pies, o pisó fuera de la pista.
staff-walk-camera-moved = La cámara se movió durante el paseo.
staff-walk-implausible = El ritmo o el tamaño medidos no eran de una persona.

## Problems with the settings

setup-revert = Deshacer el cambio

## The wizard

setup-open-wizard = Puesta en marcha guiada
setup-step-title = Paso { $number } de { $count }: { $title }
setup-previous-step = Paso anterior
setup-next-step = Paso siguiente
setup-later = Dejar para luego
setup-skip-all = Saltar al final
setup-finish = Abrir la cabina
setup-saved = Guardado.
setup-not-set = sin definir

## Editing a value

setup-key-shift = Mayús
setup-key-space = Espacio
setup-key-left = <
setup-key-right = >
setup-key-clear = Vaciar
setup-character-count = { $count } de un máximo de { $limit } caracteres
setup-number-range = De { $low } a { $high }.
setup-current-value = Ahora es { $value }. Escribe el número nuevo.
setup-from-stick = Desde USB
setup-use-example = Usar el ejemplo
setup-more-files = Más archivos
setup-pick-text = Conecta una memoria USB con un archivo .txt en UTF-8, fuera de toda carpeta. Luego toca su nombre.

## Languages

setup-languages = Idiomas
setup-first-language = Idioma principal de la cabina
setup-offered-languages = Idiomas que puede elegir el público
setup-rotate = Girar la pantalla

## Date and time

setup-clock = Fecha y hora
setup-clock-loss = Con la fecha o la zona mal, la cabina abre a deshora y las donaciones se fechan mal o se rechazan.
setup-clock-about = ¿Es correcto? Elige primero la zona horaria y luego corrige la fecha y la hora.
setup-clock-unavailable = ¿Es correcto? Si no, corrígelo en los ajustes del propio ordenador.
setup-change-zone = Cambiar la zona horaria
setup-change-time = Cambiar fecha y hora
setup-zone-hint = Escribe en inglés una gran ciudad de tu zona, como Madrid o Mexico City.
setup-year = Año
setup-month = Mes
setup-day = Día
setup-hour = Hora
setup-minute = Minuto

## PINs

setup-pins = PIN
setup-pins-loss = Sin PIN del personal no hay consola ni donaciones, y cualquiera puede usar esta guía al arrancar. Tras la primera visita, solo lo crea `gaitbooth setup`.
setup-staff-pin = PIN del personal
setup-staff-pin-about = Abre toda la consola: todos los registros y estos ajustes. Dáselo a pocas personas y nunca lo escribas ante el público.
setup-staff-pin-set = Crear el PIN del personal
setup-staff-pin-change = Cambiar el PIN del personal
setup-approval-pin = PIN de aprobación
setup-approval-pin-about = Para el personal de sala. Confirma a un tutor, pausa la cabina e inicia el modo de grupo, pero no abre registros. Sin él, hay que escribir el PIN del personal ante los niños.
setup-approval-pin-set = Crear el PIN de aprobación
setup-approval-pin-change = Cambiarlo
setup-approval-pin-remove = Quitarlo
setup-pin-enter = Escribe el PIN nuevo: de { $low } a { $high } cifras.
setup-pin-repeat = Escríbelo otra vez.
setup-pin-mismatch = No coinciden. Empieza de nuevo.
setup-pins-must-differ = Los dos PIN deben ser distintos.

## The recovery key

setup-recovery-key = Clave de recuperación
setup-recovery-key-loss = Sin la clave de recuperación no se podrá abrir ninguna copia si falla este ordenador.
setup-recovery-key-about = La clave de recuperación abre todos los registros y copias. Anótala en papel sin que nadie mire y guárdala bajo llave, lejos del disco de copias. Luego teclearás dos de sus grupos. Después, esta pantalla no volverá a mostrarla.
setup-key-needs-pin = Crea antes el PIN del personal.
setup-key-confirmed = La clave está confirmada.
setup-show-key = Mostrar la clave
setup-show-key-again = Volver a verla
setup-key-write = Anótala. No contiene las letras I, L, O ni U.
setup-key-written = Ya la anoté
setup-key-type = Teclea los grupos { $first } y { $second } de la clave desde tu papel.
setup-key-group-wrong = Los cuatro últimos caracteres no son correctos. Bórralos y revisa el papel.

## The camera, the beams and the calibration

setup-camera = Cámara y tela
setup-camera-loss = Sin cámara, el público solo ve el aviso de pausa.
setup-no-picture = No hay imagen. Conecta la cámara y elígela.
setup-cloth = La tela tras la pista
setup-cloth-green = Verde
setup-cloth-blue = Azul
setup-cloth-none = Sin tela
setup-beams = Barreras de luz
setup-beams-loss = Sin barreras probadas, solo la cámara detecta a quien camina, y la gente del fondo puede activarla.
setup-beam-connection = Conectadas a
setup-no-beams = Sin barreras
setup-beams-about = Las barreras son opcionales. Si las hay, elige su conexión. Si no aparece ninguna, este ordenador no tiene pines GPIO.
setup-left-line = GPIO izquierdo
setup-right-line = GPIO derecho
setup-swap-beams = Cambiar lados
setup-invert-beams = Invertir
setup-beams-test = Cruza cada barrera: la línea de ese lado se pone roja. Si es la otra, cambia los lados. Si ambas están rojas con la pista libre, invierte.
setup-calibration = Calibración
setup-calibration-loss = Sin ella no hay estaturas: las edades son mucho más vagas y muchos niños no reciben ninguna. Hacen falta cinta métrica, escoba y ayudante.

## The museum and its consent wording

setup-museum = El museo
setup-museum-loss = Hasta completar los tres, se puede jugar, pero no donar.
setup-museum-about = Quien dona lee quién guarda su registro, a quién preguntar y cuánto tiempo se conserva. Un plazo nuevo solo vale para las donaciones nuevas.
setup-museum-name = Nombre
setup-museum-contact = Contacto
setup-retention = Días de conservación
setup-wording = Consentimiento
setup-wording-loss = En un idioma sin texto se puede jugar, pero no donar.
setup-wording-about = Usa el texto aprobado por protección de datos. Esta es la versión { $version }; cambiar un texto inicia una versión nueva.

## Opening hours

setup-hours = Horario
setup-hours-loss = Sin horario, la cámara y la pantalla siguen encendidas día y noche.
setup-hours-about = Fuera de horario, la cámara se apaga y la pantalla queda a oscuras. Los tres puntos de arriba a la derecha siguen funcionando.
setup-hours-caption = La cabina abre
setup-all-day = Todo el día
setup-fixed-hours = Con horario
setup-open-time = Abre a las { $time }
setup-close-time = Cierra a las { $time }
setup-unit-minutes = minutos
setup-closed-on = Días de cierre

## The backup disk

setup-backup = Disco de copias
setup-backup-loss = Sin disco de copias, todas las donaciones se pierden si falla el disco de este ordenador.
setup-backup-about = Conecta un disco USB en exFAT, FAT o NTFS y tócalo abajo. Déjalo conectado: recibe una copia cifrada ahora y cada día. No se borra nada de él.
setup-drive = Disco { $name }, { $free } GB libres
setup-no-drive = No hay ningún disco. Desconéctalo y vuelve a conectarlo.
setup-backup-directory = Las copias van a { $path }

## The test walk

setup-test-walk = Paseo de prueba
setup-test-walk-loss = Sin paseo de prueba, será el primer visitante quien descubra si funciona.
setup-walk-now = Recorre la pista
setup-walk-now-about = De un extremo al otro, a tu ritmo. No se guarda nada.
setup-walk-measured = Funciona
setup-walk-cadence = { $cadence } pasos por minuto.
setup-walk-height = { $height } cm de estatura al caminar.
setup-walk-no-height = Sin estatura: hace falta la calibración.
setup-skipped-steps = Queda para luego: { $steps }
setup-closed-now = Ahora es fuera de horario, así que la pantalla se oscurecerá.

## Mode and sound

setup-visit = Modo y sonido
setup-mode = Modo, todos los días
setup-mode-visit = Una persona en la pantalla
setup-mode-walk-through = Grupos, sin guardar nada
setup-passes = Paseos por visitante
setup-one-pass = Uno
setup-three-passes = Tres, con y sin bolso
setup-sound = Sonido
setup-sound-on = Activado
setup-sound-off = Desactivado
setup-motion = Animaciones
setup-motion-full = En movimiento
setup-motion-reduced = Imágenes fijas

## Colours and logo

setup-look = Colores y logo
setup-colours = Colores
setup-colours-about = Se rechaza un color con poco contraste. Parte de la paleta más parecida.
setup-palette-standard = Estándar
setup-palette-light = Clara
setup-palette-green = Verde
setup-palette-black = Negra
setup-colour-background = Fondo
setup-colour-text = Texto
setup-colour-accent = Realce
setup-colour-format = Seis cifras hexadecimales, como #0b1530.
setup-logo = Logo
setup-remove-logo = Quitar el logo
setup-pick-logo = Conecta una memoria USB con una imagen PNG o JPEG, fuera de toda carpeta. Luego toca su nombre.
