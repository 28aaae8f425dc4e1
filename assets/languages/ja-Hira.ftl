# Japanese in kana, for children. Lines break at the spaces between phrases.

language = にほんご
decimal-mark = .
simulation = シミュレーション

## Buttons

start = はじめる
next = つぎへ
back = もどる
cancel = やめる
finish = おわる
delete = けす
skip = とばす
change-language = ことばを かえる

## Welcome

welcome-title = きみの あるきかたは なんさい？
welcome-lead = みちを あるくだけ。なんさいか あててみるよ。
notice = カメラが みちを うつして、コンピューターが かげの かたちから としを あてます。「いいよ」と いわなければ、なにも のこしません。
my-record = きろくを みる・けす

## Walking

walk-title = さあ、どうぞ！
walk-hint = はしから はしまで、いつもの はやさで すすんでね。
walk-again-title = もういちど おねがい
walk-again-hint = いつもの あるきかたで。こんどの ぶんを のこすよ。
pass-with = 3かいの うち 1かいめ。にもつを もったまま あるいてね。
pass-without = 3かいの うち { $pass }かいめ。にもつを おいて あるいてね。
go-to-screen = ありがとう！ がめんを みにいこう。
again = もういちど
not-me = わたしじゃない
portrait-title = これが きみの うごき
several-people = ふたり いじょう うつったよ
several-people-hint = としを あてるには、ひとりずつ すすんでね。
cut-off = からだが ぜんぶ みえなかったよ
cut-off-hint = カメラから すこし はなれて、みちの まんなかを すすんでね。
not-walking = ひかりで かいた きみ
not-walking-hint = としは おなじ ちょうしの あしどりからしか あてられないけれど、どんな うごきでも かけるよ。
too-short = もうすこし みせてね
too-short-hint = はしから はじめて、はんたいの はしまで すすんでね。
poor-silhouette = かたちが みえにくかったよ
poor-silhouette-hint = たかい ぼうしや、あしの まえの もの、かべと おなじ いろの ふくで、かくれることが あるよ。
camera-moved = カメラが うごいたよ
camera-moved-hint = もういちど ためしてね。また うごいたら、スタッフに おしえてね。
implausible = けいさんが あわなかったよ
implausible-hint = うまく はかれなかったよ。もういちど ためしてね。

## A class

parade-about = 4びょうずつ あけて、ひとりずつ すすんでね。がめんには さわらなくて いいよ。
parade-notice = カメラが みちを うつして、かげの かたちから としを あてます。フィナーレの あとは なにも のこしません。
walker = { $number }ばんめ
finale = みんな いっしょに！
finale-title = { $count }にん、みんな いっしょに
average-walk = みんなを まぜた あるきかた
more-walkers = まだ あるく ひとが いる

## The visitor's own age

claim-title = これは きみ？ よそうが できたよ！
claim-about = なんさいか いれてみて。ふうとうに しまって、のぞかないよ。
reveal = けっかを みる
seal = しまって けっかを みる
age-sealed = きみの としは この なか
age-told-before = なかみは { $age }さい
age-told-after = あとから { $age }さいと きいたよ
was-i-right = あたった？
age-title = きみは なんさい？
age-about-verdict = こたえあわせに つかうだけ。のこさないよ。
age-about = ほんとうの としが べんきょうに なるよ。「いいよ」と いった ときだけ のこすよ。

## The reveal

strip-caption = きみの うごきを、ひとコマずつ…
gei-caption = うごきを 1まいに かさねた え
clue-number = ヒント { $number }
clue-visitors = まだ なにも わからない
clue-visitors-about = ここに くる ひとたちの としだよ。
clue-height = せの たかさ
clue-rhythm = リズム
clue-build = からだの つくり
clue-build-about = おおきく なると、バランスが かわるよ。
clue-posture = しせい
clue-donors = あるきかたが にている ひと
clue-donors-about = あるきかたを おしえてくれた ひとたちだよ。
chart-caption = やまが たかいほど、ありそうな としだよ。
few-adults = おとなの ことは まだ よく しらないから、だいたいの よそうだよ。
few-adults-donate = おとなの ことは まだ よく しらないから、だいたいの よそうだよ。あるきかたを おしえてもらうほど じょうずに なるよ。
age-guess = よそうは
age-range = たぶん { $low }さいから { $high }さい
age-ranges = たぶん { $low }〜{ $high }さいか { $older-low }〜{ $older-high }さい
age-either = { $younger }か { $older }
age-or-adult = { $age }さいか、おとな
verdict-exact = おおあたり！ じぶんでも びっくり。
verdict-close = おしい！ たった { $years }さい ちがい。
verdict-in-range = { $years }さい ちがい。「たぶん」の なかには はいったよ。
verdict-miss = まいった！ { $years }さいも はずれたよ。
verdict-adult = おとなだったね。りょうほう いって よかった！
no-guess = こんかいは わからない
no-guess-about = こどもにも おとなにも ある リズムだよ。いまは せの たかさが はかれないんだ。

## Measures

look-closer = くわしく みる
belongings-title = もっていた もの
belongings-about = かばんで かたちが かわるよ。だから、にもつの ない ときの あるきかたで あてたよ。
with-belongings = にもつ あり
without-belongings = にもつ なし
difference = ちがい
measures-title = きみの あるきかたの ひみつ
measures-about = うごきかたは、みんな ちがうよ。
portrait-about = つまみを うごかすと、ひとコマずつ みられるよ。
scrubber = うごきを コマおくり する
bus-steps = バスの ながさは、きみの { $steps }ほぶん。ためしてみて！
minute-steps = 1ぷんかんに { $steps }ほ。てびょうし できるかな？
height = せの たかさ
speed = はやさ
step = ほはば
rhythm = リズム
arm-swing = うでの ふり
lean = かたむき
hip = あしの つけね
knee = ひざ
knee-bend = ひざの まがり
cm = { $value } cm
about-cm = { $value } cm くらい
of-height = せの たかさの { $value }%
km-per-hour = { $value } km/h
degrees = { $value }°
steps-per-minute = 1ぷんかんに { $value }ほ

## Fool the machine

challenge = きかいを だます
compare = ともだちと くらべる
challenge-about = もういちど すすんで、ふたつを かさねよう。こんどの ぶんは のこさないよ。
challenge-older = としうえの ふり
challenge-older-hint = 100さいに なったら、どう あるく？
challenge-younger = とししたの ふり
challenge-younger-hint = ちいさい ころは、どう あるいた？ はしらないでね。
challenge-friend = ともだちの ばん
challenge-friend-hint = はしから はしまで すすんでもらおう。
legend-you = きみ
legend-acted = ふり
legend-friend = ともだち
two-walks = ふたつの うごき
fooled-completely = すっかり だまされた。ぜんぜん わからないよ！
fooled-into-doubt = まよっちゃったよ！
not-fooled = よそうは かわらないよ。もっと おおげさに！
moved-older = よそうが { $years }さい あがったよ！
moved-younger = よそうが { $years }さい さがったよ！
no-change = どちらも ほとんど おなじだったよ。

## The poster

my-poster = ポスター
poster-portrait = これが わたしの うごき
poster-date = { $year }ねん { $month }がつ { $day }にち
card-title = しゃしんを どうぞ
card-guess = わたしの あるきかたの とし
card-played = おわると、きみの あるきかたも としも わすれるよ。
card-donated = ありがとう！ この ポスターは みんなに みせて いいよ。
card-failed = ごめんね、のこせなかったよ。きみの ことは なにも のこっていないよ。
not-saving = いまは なにも のこしていません。
print = いんさつする
printed = プリンターに おくったよ
wall = パレードに はいる
on-wall = 30ぷんまで パレードに でるよ

## Donating

donate = あるきかたを あげる
kept-title = のこす もの
kept-about = この { $count }まいの かげと、かさねた え、はかった すうじ、よそう、にちじ。
kept-age = { $age }さい（なおす）
kept-gender = せいべつ（こたえなくて いいよ）
female = おんな
male = おとこ
other-gender = そのほか
consent-title = あげる まえに
consent-title-guardian = おうちの ひとに よんでもらってね
# The terms of consent are those of standard Japanese, as an adult reads them.
consent-keeper = { $museum }が記録を{ $days }日間保管します。連絡先：{ $contact }
example-wording = シルエット、体の計測値、年齢、（回答した場合は）性別を保存します。写真と名前は保存しません。選んだ目的に限り、研究者と共有することがあります。控えのコードがあれば、いつでも消去できます。
consent-walk-again = きみの あるきかただと たしかめるために、もういちど あるいてもらって、そちらを のこすよ。
purposes-title = 使ってよい目的を選んでください
purpose-age = 年齢推定の研究と、この展示の学習
purpose-recognition = 歩き方で個人を見分ける研究
agree = 同意します
agree-guardian = 保護者として同意します
decline = やめておく
guardian-title = スタッフを よんでね
guardian-confirms = この ひと（{ $age }さい）の おうちの ひとが「いいよ」と いったことを、スタッフが たしかめます。
confirm-pin = たしかめる
pin-wrong = ばんごうが ちがいます。
pin-wait = なんども まちがえました。{ $seconds }びょう まってね。
pin-not-set = きょうは スタッフが たしかめられません。あそぶことは できるよ。
confirm-title = これは きみ？
confirm-consent = あるきかたを あげることに して、{ $age }さいと こたえたよ。
confirm-about = 「わたしです」を おした ときだけ のこすよ。
thats-me = わたしです
do-not-save = のこさない
card-saving = のこしています…
card-saved = ありがとう！ コードが みられるのは いまだけ。とっておいてね。
receipt-about = この コードで、きろくを みたり、もらったり、けしたり できます。{ $contact }
receipt-private = パスワードと おなじ。ひとには みせないでね。

## A donor comes back

code-title = きみの コード
code-about = コードを いれてね。なくした ときは スタッフに きいてね。
code-mistyped = どこか 1もじ ちがうよ。たしかめてね。
code-unknown = この コードの きろくは ないよ。もう けしたのかも。
code-unreadable = いまは きろくを みせられないけれど、けすことは できるよ。
record-title = きみの きろく
record-about = { $made }に { $age }さいで あげた きろくです。{ $expires }まで、つぎの ことに つかいます。
record-copy = スタッフに いえば、USBメモリで もらえるよ。
erase = きろくを けす
erase-title = ほんとうに けす？
erase-about = もとには もどせないよ。
erase-for-good = うん、けす
keep = ううん、のこす
erased = きろくを けしたよ
erased-about = きみの あるきかたは わすれたよ。けんきゅうしゃにも けしてもらう リストに のせたよ。
erasure-queued = けす おねがいを うけつけたよ
erasure-queued-about = ここには きみの きろくが ないよ。きろくの ある きかいに つたえて、けしてもらうね。
not-erased = うまく いかなかったよ
not-erased-about = きろくが のこっているかも。スタッフに きいてね。

## Pauses

still-there = まだ いるかな？
still-there-about = いなければ、はじめに もどるよ。
start-again = はじめに もどる
more-time = もうすこし まって
back-soon = すこし まってね
bad-settings = 技術担当の方へ：
