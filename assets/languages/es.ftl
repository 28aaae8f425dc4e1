language = Español
decimal-mark = ,
simulation = Simulación

## Buttons

start = Empezar
next = Siguiente
back = Atrás
cancel = Cancelar
finish = Terminar
delete = Borrar
skip = Saltar
change-language = Cambiar de idioma

## Welcome

welcome-title = ¿Qué edad tiene tu forma de andar?
welcome-lead = Recorre el pasillo y adivinaré tu edad.
notice = Una cámara graba el pasillo y un ordenador estima la edad a partir de tu silueta. No se guarda nada sin tu permiso.
my-record = Ver o borrar mis datos

## Walking

walk-title = ¡Adelante!
walk-hint = Empieza en un extremo y ve hasta el otro, a tu ritmo.
walk-again-title = Una vez más, por favor
walk-again-hint = Camina como siempre. Este es el paseo que donas.
pass-with = 1 de 3: con lo que lleves encima.
pass-without = { $pass } de 3: sin tus cosas.
go-to-screen = ¡Gracias! Ve a la pantalla.
again = Otra vez
not-me = No soy yo
portrait-title = Así te mueves
several-people = ¡Sois más de uno!
several-people-hint = Para adivinar la edad, pasad de uno en uno.
cut-off = No he podido verte de cuerpo entero
cut-off-hint = Ve por el centro del pasillo, un poco más lejos de la cámara.
not-walking = Tu retrato de luz
not-walking-hint = Solo sé adivinar la edad con pasos regulares, pero puedo dibujar cualquier movimiento.
too-short = Necesito ver un poco más
too-short-hint = Empieza justo en un extremo y sigue hasta el otro.
poor-silhouette = Tu contorno no se veía bien
poor-silhouette-hint = Un sombrero alto, algo delante de los pies o la ropa del color del fondo pueden ocultar una parte de ti.
camera-moved = La cámara se ha movido
camera-moved-hint = Tiene que estar quieta para medir. Prueba otra vez y, si vuelve a pasar, avisa al personal.
implausible = No me salen las cuentas
implausible-hint = La cabina se ha hecho un lío al medir. Prueba otra vez, por favor.

## A class

parade-about = De uno en uno, con cuatro segundos entre medias. No hay que tocar nada.
parade-notice = Una cámara graba el pasillo y un ordenador estima la edad por la silueta. Tras el final no se guarda nada.
walker = Persona { $number }
finale = ¡Todos juntos!
finale-title = { $count } personas a la vez
average-walk = Vuestro paso medio
more-walkers = Faltan más

## The visitor's own age

claim-title = ¿Eres tú? ¡Ya tengo una idea!
claim-about = ¿Me pones a prueba? Escribe tu edad. La sellaré sin mirar.
reveal = Enséñamelo
seal = Séllala y enséñamelo
age-sealed = Tu edad, sellada
age-told-before = Sellaste { $age }
age-told-after = { $age }, dicho después
was-i-right = ¿He acertado?
age-title = ¿Cuántos años tienes?
age-about-verdict = Solo para ver cuánto me he acercado. No se guarda.
age-about = Tu edad real me ayuda a aprender. Solo se guarda si aceptas.

## The reveal

strip-caption = Tu paseo, instante a instante…
gei-caption = Tu imagen de energía de la marcha
clue-number = Pista { $number }
clue-visitors = Podrías ser cualquiera
clue-visitors-about = Estas son las edades de quienes vienen.
clue-height = Tu altura
clue-rhythm = Tu ritmo
clue-build = Tus proporciones
clue-build-about = Cambian a medida que crecemos.
clue-posture = Tu postura
clue-donors = Gente que camina como tú
clue-donors-about = Donaron su forma de andar.
chart-caption = Cuanto más alta la colina, más probable la edad.
few-adults = Aún sé poco de los adultos, así que es un cálculo aproximado.
few-adults-donate = Aún sé poco de los adultos, así que es un cálculo aproximado. Aprendo con cada paseo donado.
age-guess = Yo diría que
age-range = probablemente entre { $low } y { $high }
age-ranges = quizá de { $low } a { $high }, o de { $older-low } a { $older-high }
age-either = { $younger } o { $older }
age-or-adult = { $age }, o una persona adulta
verdict-exact = ¡Exacto! Ni yo me lo creo.
verdict-close = { $years ->
        [one] ¡Casi! Solo por un año.
       *[other] ¡Casi! Solo por { $years } años.
    }
verdict-in-range = He fallado por { $years } años. Por algo dije «probablemente».
verdict-miss = ¡Tú ganas! He fallado por { $years } años.
verdict-adult = Así que eres una persona adulta. ¡Menos mal que dije las dos!
no-guess = Esta vez no sabemos tu edad
no-guess-about = A este ritmo caminan niños y adultos, y ahora no puedo medir la altura.

## Measures

look-closer = Ver de cerca
belongings-title = Lo que llevabas
belongings-about = Un bolso cambia tu forma. Por eso tu edad se calculó con los paseos sin él.
with-belongings = Con tus cosas
without-belongings = Sin ellas
difference = La diferencia
measures-title = Lo que hace único tu paso
measures-about = Cada persona se mueve a su manera.
portrait-about = Mueve el botón para verlo instante a instante.
scrubber = Recorrer tu zancada
bus-steps = Un autobús mide { $steps } pasos tuyos. ¡Pruébalo!
minute-steps = Das { $steps } pasos por minuto. ¿Puedes seguirlos con palmas?
height = Altura
speed = Velocidad
step = Largo del paso
rhythm = Ritmo
arm-swing = Braceo
lean = Inclinación
hip = Cadera
knee = Rodilla
knee-bend = Flexión de rodilla
cm = { $value } cm
about-cm = unos { $value } cm
of-height = { $value } % de tu altura
km-per-hour = { $value } km/h
degrees = { $value }°
steps-per-minute = { $value } pasos por minuto

## Fool the machine

challenge = Engaña a la máquina
compare = Comparar con alguien
challenge-about = Pasa otra vez y verás las dos juntas. Esta nunca se guarda.
challenge-older = Hazte mayor
challenge-older-hint = ¿Cómo andarías con cien años?
challenge-younger = Hazte más joven
challenge-younger-hint = ¿Cómo andabas de peque? ¡Sin correr!
challenge-friend = Que pase otra persona
challenge-friend-hint = Le toca, de un extremo al otro.
legend-you = Tú
legend-acted = Actuando
legend-friend = La otra persona
two-walks = Dos formas de moverse
fooled-completely = Me has engañado del todo. ¡Ni idea!
fooled-into-doubt = ¡Ahora me haces dudar!
not-fooled = No he cambiado de idea. ¡Exagera más!
moved-older = { $years ->
        [one] ¡Ahora te echo un año más!
       *[other] ¡Ahora te echo { $years } años más!
    }
moved-younger = { $years ->
        [one] ¡Ahora te echo un año menos!
       *[other] ¡Ahora te echo { $years } años menos!
    }
no-change = He medido casi lo mismo las dos veces.

## The poster

my-poster = Mi póster
poster-portrait = Así me muevo
poster-date = { $day }/{ $month }/{ $year }
card-title = Haz una foto
card-guess = La edad de mi paso
card-played = Cuando termines, olvidaré tu forma de andar y tu edad.
card-donated = ¡Gracias por tu donación! Puedes compartir este póster.
card-failed = Lo sentimos, no se ha podido guardar. No queda nada sobre ti.
not-saving = Ahora mismo no se guarda nada.
print = Imprimir
printed = Enviado a imprimir
wall = Unirme al desfile
on-wall = En el desfile hasta 30 minutos

## Donating

donate = Donar mi forma de andar
kept-title = Lo que se guardaría
kept-about = Estas { $count } siluetas, su media, tus medidas, mi cálculo y la hora.
kept-age = Edad { $age }: cambiar
kept-gender = Género, solo si quieres:
female = Femenino
male = Masculino
other-gender = Otro
consent-title = Antes de donar
consent-title-guardian = Para el padre, la madre o el tutor
consent-keeper = { $museum } conserva los datos durante { $days ->
        [one] un día
       *[other] { $days } días
    }. Contacto: { $contact }
example-wording = Guardamos tus siluetas, medidas corporales, edad y, si lo indicas, género. No guardamos fotos ni nombres. Podemos compartir el registro con investigadores, solo para los fines que elijas. Con tu resguardo puedes borrarlo cuando quieras.
consent-walk-again = Para asegurarme de que el paseo es tuyo, te pediré que pases otra vez y guardaré ese.
purposes-title = Elige para qué se pueden usar:
purpose-age = Investigar la estimación de la edad y enseñar a esta cabina
purpose-recognition = Investigar cómo reconocer a las personas por su forma de andar
agree = Acepto
agree-guardian = Como tutor legal, acepto
decline = No, gracias
guardian-title = Avisa a alguien del personal
guardian-confirms = Con su PIN confirmará que el padre, la madre o el tutor de esta persona ({ $age }) ha aceptado.
confirm-pin = Confirmar
pin-wrong = Ese PIN no es correcto.
pin-wait = Demasiados intentos. Espera { $seconds ->
        [one] un segundo
       *[other] { $seconds } segundos
    }.
pin-not-set = Hoy no se puede confirmar. Aun así puedes jugar.
confirm-title = ¿Eres tú?
confirm-consent = Has aceptado donar tu forma de andar y has indicado { $age } como edad.
confirm-about = Solo se guarda si lo confirmas.
thats-me = Soy yo
do-not-save = No guardar
card-saving = Guardando…
card-saved = ¡Gracias por tu donación! Guarda el código: solo se muestra ahora.
receipt-about = Con este código puedes ver, copiar o borrar tus datos. { $contact }
receipt-private = No lo compartas: es como una contraseña.

## A donor comes back

code-title = Tu resguardo
code-about = Escribe el código de tu resguardo. Si lo has perdido, el personal te ayudará.
code-mistyped = Algún carácter no es correcto. Revísalos, por favor.
code-unknown = No hay datos con este código. Puede que ya se hayan borrado.
code-unreadable = Ahora no podemos mostrar tus datos, pero puedes borrarlos.
record-title = Tus datos
record-about = Donados el { $made } con { $age ->
        [one] un año
       *[other] { $age } años
    }. Se conservan hasta el { $expires } para:
record-copy = El personal puede darte una copia en una memoria USB.
erase = Borrar mis datos
erase-title = ¿Borrarlos para siempre?
erase-about = No se puede deshacer.
erase-for-good = Sí, borrarlos
keep = No, conservarlos
erased = Tus datos se han borrado
erased-about = La cabina ha olvidado tu forma de andar. También figura en la lista de datos que los investigadores deben borrar.
erasure-queued = Tu petición está en camino
erasure-queued-about = Esta cabina no tiene tu registro. La que lo tiene lo borrará en el próximo intercambio.
not-erased = No ha funcionado
not-erased-about = Puede que tus datos sigan ahí. Avisa a alguien del personal.

## Pauses

still-there = ¿Sigues ahí?
still-there-about = Si no, la cabina volverá a empezar.
start-again = Empezar de nuevo
more-time = Necesito más tiempo
back-soon = Volvemos enseguida
bad-settings = Para el servicio técnico:
