language = 日本語
decimal-mark = .
simulation = シミュレーション

## Buttons

start = はじめる
next = つぎへ
back = もどる
cancel = やめる
finish = おわる
delete = 1字消す
skip = とばす
change-language = 言語を変える

## Welcome

welcome-title = あなたの歩き方は
    何歳？
welcome-lead = 通路を歩くだけで、年齢を当ててみます。
notice = カメラが通路を撮影し、コンピューターがシルエットから年齢を推定します。同意がなければ、何も保存しません。
my-record = 記録を見る・消す

## Walking

walk-title = さあ、どうぞ！
walk-hint = どちらかのはしから、いつもの速さで反対のはしまで。
walk-again-title = もう一度お願いします
walk-again-hint = いつもの歩き方で。今回の歩きを提供します。
pass-with = 1回目：荷物を持ったまま。
pass-without = { $pass }回目：荷物を置いて。
go-to-screen = ありがとう！
    画面へどうぞ
again = もう一度
not-me = わたしではない
portrait-title = これがあなたの動きです
several-people = ふたり以上が映りました
several-people-hint = 年齢を見るには、ひとりずつ進んでください。
cut-off = 全身が映りませんでした
cut-off-hint = カメラから少しはなれて、通路の真ん中を進んでください。
not-walking = 光でえがいたあなた
not-walking-hint = 年齢は同じ調子の歩みからしか当てられませんが、どんな動きでもえがけます。
too-short = もう少し見せてください
too-short-hint = はしから始めて、反対のはしまで進んでください。
poor-silhouette = 輪かくがよく見えませんでした
poor-silhouette-hint = 高いぼうし、足もとの物、背景と同じ色の服で、体の一部がかくれることがあります。
camera-moved = カメラが動きました
camera-moved-hint = カメラが動くと測れません。もう一度ためして、また起きたらスタッフに知らせてください。
implausible = うまく計算できませんでした
implausible-hint = 機械がうまく測れなかったようです。もう一度ためしてください。

## A class

parade-about = 4秒ずつあけて、ひとりずつ歩いてください。画面にさわる必要はありません。
parade-notice = カメラが通路を撮影し、シルエットから年齢を推定します。フィナーレのあとは何も残しません。
walker = { $number }人目
finale = みんないっしょに！
finale-title = { $count }人、みんないっしょに
average-walk = みんなの平均の歩き方
more-walkers = まだ歩く人がいる

## The visitor's own age

claim-title = あなたですか？ 予想ができました！
claim-about = 試すなら年齢をどうぞ。封をして、のぞきません。
reveal = 結果を見る
seal = 封をして結果を見る
age-sealed = 封をした年齢
age-told-before = 封の中は{ $age }歳
age-told-after = 予想のあとで{ $age }歳と回答
was-i-right = 当たりましたか？
age-title = 何歳ですか？
age-about-verdict = 答え合わせに使うだけで、保存しません。
age-about = 本当の年齢が学習に役立ちます。同意したときだけ保存します。

## The reveal

strip-caption = あなたの歩みを、ひとコマずつ…
gei-caption = あなたの歩容エネルギー画像
clue-number = 手がかり { $number }
clue-visitors = まだ何もわかりません
clue-visitors-about = ここに来る人たちの年齢です。
clue-height = 身長
clue-rhythm = リズム
clue-build = 体のつくり
clue-build-about = 体のバランスは成長とともに変わります。
clue-posture = 姿勢
clue-donors = 歩き方が似ている人たち
clue-donors-about = 歩き方を提供してくれた人たちです。
chart-caption = 山が高いほど、ありそうな年齢です。
few-adults = 大人のことはまだよく知らないので、大まかな予想です。
few-adults-donate = 大人のことはまだよく知らないので、大まかな予想です。歩き方の提供が増えるほど上手になります。
age-guess = わたしの予想は
age-range = おそらく{ $low }歳から{ $high }歳
age-ranges = おそらく{ $low }〜{ $high }歳か{ $older-low }〜{ $older-high }歳
age-either = { $younger }か{ $older }
age-or-adult = { $age }歳か、大人
verdict-exact = 大当たり！ わたしもびっくりです。
verdict-close = おしい！ たった{ $years }歳ちがいです。
verdict-in-range = { $years }歳ちがい。「おそらく」の範囲には入りました。
verdict-miss = まいりました！ { $years }歳もはずれました。
verdict-adult = 大人でしたね。両方言っておいてよかった！
no-guess = 今回は年齢がわかりません
no-guess-about = 子どもにも大人にもあるリズムです。いまは身長を測ることができません。

## Measures

look-closer = くわしく見る
belongings-title = 荷物でどう変わる？
belongings-about = 荷物があると形が変わります。年齢は、荷物なしの2回から推定しました。
with-belongings = 荷物あり
without-belongings = 荷物なし
difference = ちがい
measures-title = あなたの歩き方の特徴
measures-about = 動き方は人それぞれです。
portrait-about = つまみを動かすと、ひとコマずつ見られます。
scrubber = 動きをコマ送りする
bus-steps = バスの長さは、あなたの{ $steps }歩ぶん。試してみて！
minute-steps = 1分間に{ $steps }歩です。手拍子できますか？
height = 身長
speed = 速さ
step = 歩幅
rhythm = リズム
arm-swing = 腕のふり
lean = 体のかたむき
hip = 股関節
knee = ひざ
knee-bend = ひざの曲がり
cm = { $value } cm
about-cm = 約{ $value } cm
of-height = 身長の{ $value }%
km-per-hour = { $value } km/h
degrees = { $value }°
steps-per-minute = 1分間に{ $value }歩

## Fool the machine

challenge = 機械をだます
compare = 友だちとくらべる
challenge-about = もう一度進んで、ふたつを重ねます。今回のぶんは保存しません。
challenge-older = 年上のふりをする
challenge-older-hint = 100歳になったら、どう歩く？
challenge-younger = 年下のふりをする
challenge-younger-hint = 小さいころは、どう歩いた？ 走らないでね。
challenge-friend = 友だちの番
challenge-friend-hint = はしからはしまで進んでもらいましょう。
legend-you = あなた
legend-acted = 演技
legend-friend = 友だち
two-walks = ふたつの動き
fooled-completely = すっかりだまされました。見当もつきません！
fooled-into-doubt = まよってしまいました！
not-fooled = 予想は変わりません。もっと大げさに！
moved-older = 予想が{ $years }歳上がりました！
moved-younger = 予想が{ $years }歳下がりました！
no-change = 計測値はほとんど同じでした。

## The poster

my-poster = ポスター
poster-portrait = これがわたしの動き
poster-date = { $year }年{ $month }月{ $day }日
card-title = 写真をどうぞ
card-guess = わたしの歩行年齢
card-played = おわると、あなたの歩き方と年齢は消えます。
card-donated = ご提供ありがとうございます。このポスターは共有できます。
card-failed = すみません、保存できませんでした。あなたの情報は何も残りません。
not-saving = 現在、保存は行っていません。
print = 印刷する
printed = 印刷に送りました
wall = パレードに加わる
on-wall = 最長30分間表示します

## Donating

donate = 歩き方を提供する
kept-title = 保存されるもの
kept-about = この{ $count }枚のシルエットと平均画像、計測値、予想、日時。
kept-age = { $age }歳（変更する）
kept-gender = 性別（答えなくてもかまいません）
female = 女性
male = 男性
other-gender = その他
consent-title = 提供する前に
consent-title-guardian = 保護者の方がお読みください
consent-keeper = { $museum }が記録を{ $days }日間保管します。連絡先：{ $contact }
example-wording = シルエット、体の計測値、年齢、（回答した場合は）性別を保存します。写真と名前は保存しません。選んだ目的に限り、研究者と共有することがあります。控えのコードがあれば、いつでも消去できます。
consent-walk-again = 本人の歩きであることを確かめるため、もう一度歩いてもらい、そちらを保存します。
purposes-title = 使ってよい目的を選んでください
purpose-age = 年齢推定の研究と、この展示の学習
purpose-recognition = 歩き方で個人を見分ける研究
agree = 同意します
agree-guardian = 保護者として同意します
decline = 同意しない
guardian-title = スタッフを呼んでください
guardian-confirms = この人（{ $age }歳）の保護者の同意を、スタッフが暗証番号で確認します。
confirm-pin = 確認する
pin-wrong = 暗証番号がちがいます。
pin-wait = まちがいが続きました。{ $seconds }秒お待ちください。
pin-not-set = 本日は確認ができません。あそぶことはできます。
confirm-title = これはあなたですか？
confirm-consent = { $age }歳と答えて、歩き方の提供に同意しました。
confirm-about = 「わたしです」を押したときだけ保存します。
thats-me = わたしです
do-not-save = 保存しない
card-saving = 保存しています…
card-saved = ご提供ありがとうございます。コードが表示されるのは今だけです。
receipt-about = このコードで、記録の確認・コピー・消去ができます。{ $contact }
receipt-private = パスワードと同じように、人に見せないでください。

## A donor comes back

code-title = 控えのコード
code-about = 控えのコードを入力してください。なくした場合は、スタッフにご相談ください。
code-mistyped = どこかの文字がちがうようです。確かめてください。
code-unknown = このコードの記録はありません。すでに消去された可能性があります。
code-unreadable = 今は記録を表示できませんが、消去はできます。
record-title = あなたの記録
record-about = { $made }に{ $age }歳で提供。{ $expires }まで、次の目的で保管します。
record-copy = コピーは、スタッフがUSBメモリーでお渡しします。
erase = 記録を消去する
erase-title = 完全に消去しますか？
erase-about = 元にはもどせません。
erase-for-good = はい、消去します
keep = いいえ、残します
erased = 記録を消去しました
erased-about = この展示は、あなたの歩き方を忘れました。研究者が削除すべき記録の一覧にものせました。
erasure-queued = 消去の依頼を受け付けました
erasure-queued-about = この展示にはあなたの記録がありません。記録のある展示が、次の同期のときに消去します。
not-erased = 消去できませんでした
not-erased-about = 記録が残っている可能性があります。スタッフにお声がけください。

## Pauses

still-there = まだ使っていますか？
still-there-about = 操作がなければ、最初の画面にもどります。
start-again = はじめにもどる
more-time = 時間をのばす
back-soon = まもなく再開します
bad-settings = 技術担当の方へ：
