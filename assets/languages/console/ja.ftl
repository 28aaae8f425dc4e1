# Model-written. Have a native speaker review it before staff rely on it.
# The staff console and the set-up wizard. Every id starts with "staff-" or "setup-".

## The console

staff-button = スタッフ
staff-header = スタッフ画面です。閉じるまで、来館者は使えません。
staff-header-approver = 承認用PINです。記録と設定には管理用PINが必要です。
staff-tab-status = 状態
staff-tab-camera = カメラ
staff-tab-records = 記録
staff-tab-review = 点検
staff-tab-figures = 統計
staff-tab-calibrate = 校正
staff-tab-settings = 設定
staff-close = 閉じる
staff-back = 戻る
staff-next = 次へ
staff-save = 保存
staff-cancel = やめる
staff-delete = 1字消す
staff-not-done = 実行できませんでした：{ $detail }
staff-not-saved = 保存できませんでした：{ $detail }
staff-no-settings-file = 設定ファイルがないため、保存できません。
staff-needs-staff-pin = この操作には管理用PINが必要です。
staff-no-stick = USBメモリーがささっていません。
staff-several-sticks = USBメモリーが複数あります。1つだけにしてください。
staff-monday = 月
staff-tuesday = 火
staff-wednesday = 水
staff-thursday = 木
staff-friday = 金
staff-saturday = 土
staff-sunday = 日
staff-date = { $year }年{ $month }月{ $day }日（{ $weekday }）
staff-unit-years = 年
staff-unit-days = 日

## The PIN pad

staff-pin-title = スタッフ専用
staff-pin-about = PINを入力してください。
staff-pin-unlock = 開く
staff-pin-wrong = PINが違います。
staff-pin-wait = 間違いが続きました。{ $seconds }秒お待ちください。
staff-pin-not-set = PINが未設定です。新しいブースは、再起動すると初期設定が開きます。それ以外は技術担当者が次を実行します：gaitbooth setup

## The Camera tab

staff-frame-rate = 毎秒{ $fps }フレーム
staff-left-beam = 左のセンサー：{ $state }、{ $count }回
staff-right-beam = 右のセンサー：{ $state }、{ $count }回
staff-beam-broken = 遮断中
staff-beam-clear = 遮断なし
staff-camera-help = 歩く人だけに、頭から足まで色がつけば正常です。2本の線の間で計測します。
staff-learn-lane = 無人の通路を覚え直す

## The Records tab

staff-find-title = 記録を探す
staff-find-about = 提供者の控えのコードを入力してください。
staff-find-mistyped = 間違っている文字があります。
staff-find = 探す
staff-receipt-lost = 控えをなくした
staff-kept-until = 保存期限：{ $time }
staff-kept-until-erased = 消去するまで保存します。
staff-copy = USBメモリーにコピー
staff-copied = コピーしました。USBメモリーを抜いてかまいません。
staff-erase = 消去
staff-erase-title = この記録を完全に消去しますか？
staff-erase-confirm = はい、消去する
staff-erase-cancel = いいえ、残す
staff-erased = 記録を消去しました。
staff-record-absent = このブースにはこのコードの記録がありません。
staff-record-absent-about = 他のブースにある可能性があります。消去は共有を通じてすべてのブースに届きます。
staff-withdrawal-queued = 受け付けました。次の共有で消去されます。
staff-visitor-agreed = 本人が{ $purposes }に同意しました（同意文 { $version }、{ $language }）。
staff-guardian-agreed = 保護者が{ $purposes }に同意しました（同意文 { $version }、{ $language }）。
staff-purpose-age = 年齢の研究
staff-purpose-recognition = 個人識別の研究
staff-purpose-both = 年齢と個人識別の研究
staff-licensed = ライセンスを受けたデータ（{ $source }）の記録です。
staff-stated-age = 申告年齢 { $age }歳
staff-female = 女性
staff-male = 男性
staff-other-gender = その他の性別
staff-no-gender = 性別の回答なし
staff-guessed = 推定 { $age }歳
staff-search-about = 来館した日、申告した年齢、推定された年齢をたずねてください。
staff-search-empty = 見つかりません
staff-search-empty-about = その日にその年齢を申告した人はいません。
staff-search-count = { $count }件
staff-search-earlier = 前へ
staff-search-later = 後へ

## The Review tab

staff-review-done = すべて点検しました
staff-review-done-about = 今回点検する記録は、もうありません。
staff-review-left = 残り{ $count }件。
staff-review-range = 推定の幅は{ $low }〜{ $high }歳でした。
staff-review-question = 年齢は本当らしいですか？荷物はどこにありますか？
staff-review-suggestion = 候補：{ $label }
staff-review-flagged = 要注意：この年齢は信じにくい値です。
staff-review-skip = とばす
staff-review-reject = 不採用
staff-review-accept = 採用
staff-carrying-nothing = なし
staff-carrying-front = 体の前
staff-carrying-back = 背中
staff-carrying-side = 体の横
staff-carrying-low = 横の低い位置
staff-carrying-several = 複数の位置
staff-carrying-changing = 持ちかえる

## The Calibrate tab

staff-choose-camera = カメラ
staff-choose-camera-about = カメラを選びます。通路に正対させて水平にし、背の高い大人の全身が入るようにします。
staff-empty-lane = 無人の通路
staff-empty-lane-about = 展示の照明をつけ、通路を空けてください。「次へ」で露出を固定し、通路を覚えます。
staff-length-title = { $name }（{ $number }/{ $count }）
staff-length-range = { $low }〜{ $high } cm
staff-lens-height = レンズの高さ
staff-lens-height-about = 床からレンズの中心までの高さです。
staff-lane-distance = 通路までの距離
staff-lane-distance-about = レンズの真下から通路の中心線まで、床にそって測ります。
staff-marks = 2つの印
staff-marks-about = 中心線の上に、約200 cm離して印を2つ貼ります。両方が映るようにします。間隔は何cmですか？
staff-stick = 棒
staff-stick-about = ほうきなど、約150 cmの棒を用意します。長さは何cmですか？
staff-walker = 歩く人
staff-walker-about = 確認のため、1人に通路を歩いてもらいます。靴をはいた身長は何cmですか？
staff-point-title = 点 { $number }/{ $count }
staff-point-left-mark = 左の印にタッチしてください。
staff-point-right-mark = 右の印にタッチしてください。
staff-point-left-top = 左の印に棒をまっすぐ立て、上の端にタッチしてください。
staff-point-right-top = 次は右の印です。上の端にタッチしてください。
staff-left = 左
staff-right = 右
staff-up = 上
staff-down = 下
staff-camera-picture = カメラの映像
staff-not-calibrated = 校正できません
staff-not-calibrated-about = 点と長さが合いません。両方を見直し、カメラが水平で通路に正対しているか確かめてください。
staff-check = 確認
staff-check-about = 棒を片づけ、通路を1回歩いてもらってください。
staff-check-again = もう一度
staff-check-good = 良好です
staff-check-failed = 誤差が大きすぎます
staff-check-report = 計測した身長は{ $height } cmで、誤差は{ $error } cmです。
staff-check-advice = もう一度歩くか、戻って長さを確かめてください。
staff-calibration-saved = 校正を保存しました。
staff-walk-several-people = 同じ場所に2人以上いました。
staff-walk-cut-off = 体の一部が映っていませんでした。
staff-walk-not-walking = 一定の速さで前に歩いていませんでした。
staff-walk-too-short = 映っていたのは2歩未満でした。
staff-walk-poor-silhouette = 輪郭が欠けたか、頭や足が隠れたか、足が通路から外れていました。
staff-walk-camera-moved = 歩いている間にカメラが動きました。
staff-walk-implausible = 計測した速さや大きさが、人の範囲を外れていました。

## Problems with the settings

setup-revert = 変更を取り消す

## The wizard

setup-open-wizard = 初期設定を順に行う
setup-step-title = 初期設定 { $number }/{ $count }：{ $title }
setup-previous-step = 前の手順
setup-next-step = 次の手順
setup-later = あとで行う
setup-skip-all = 最後までとばす
setup-finish = 運転を始める
setup-saved = 保存しました。
setup-not-set = 未設定

## Editing a value

setup-key-shift = シフト
setup-key-space = 空白
setup-key-left = <
setup-key-right = >
setup-key-clear = 全消去
setup-character-count = { $count }文字（最大{ $limit }文字）
setup-number-range = { $low }〜{ $high }
setup-current-value = 現在は{ $value }です。新しい数を入力してください。
setup-from-stick = USBから読む
setup-use-example = 例文を使う
setup-more-files = ほかのファイル
setup-pick-text = UTF-8で保存した .txt ファイルを、フォルダーに入れずにUSBメモリーに置き、さしてください。表示された名前にタッチします。

## Languages

setup-languages = 言語
setup-first-language = 最初に表示する言語
setup-offered-languages = 来館者が選べる言語
setup-rotate = 画面を回転する

## Date and time

setup-clock = 日付と時刻
setup-clock-loss = 日付や時間帯が違うと、運転時間がずれ、提供の日付が誤ったり、受け付けられなかったりします。
setup-clock-about = 正しいですか？先に時間帯を選び、それから日付と時刻を直してください。
setup-clock-unavailable = 正しいですか？違う場合は、このコンピューター自体の設定で直してください。
setup-change-zone = 時間帯を変える
setup-change-time = 日付と時刻を変える
setup-zone-hint = 同じ時間帯の大都市を、Tokyo のように英字で入力してください。
setup-year = 年
setup-month = 月
setup-day = 日
setup-hour = 時
setup-minute = 分

## PINs

setup-pins = PIN
setup-pins-loss = 管理用PINがないと、スタッフ画面も提供も使えず、起動時に誰でも初期設定を操作できます。来館者があったあとは `gaitbooth setup` が必要です。
setup-staff-pin = 管理用PIN
setup-staff-pin-about = すべての記録とこの設定を含め、スタッフ画面の全体を開きます。少人数だけに伝え、来館者の前では入力しないでください。
setup-staff-pin-set = 管理用PINを決める
setup-staff-pin-change = 管理用PINを変える
setup-approval-pin = 承認用PIN
setup-approval-pin-about = 案内スタッフ用です。保護者の確認、一時停止、団体モードに使え、記録は開けません。これがないと、子どもの前で管理用PINを入力することになります。
setup-approval-pin-set = 承認用PINを決める
setup-approval-pin-change = 変える
setup-approval-pin-remove = 削除する
setup-pin-enter = 新しいPINを{ $low }〜{ $high }桁で入力してください。
setup-pin-repeat = もう一度入力してください。
setup-pin-mismatch = 2回の入力が違いました。最初から入力してください。
setup-pins-must-differ = 2つのPINは別の番号にしてください。

## The recovery key

setup-recovery-key = 復旧キー
setup-recovery-key-loss = 復旧キーがないと、このコンピューターが故障したとき、バックアップを開けません。
setup-recovery-key-about = 復旧キーは、すべての記録とバックアップを開きます。誰も見ていないところで紙に書き、バックアップ用ディスクとは別の場所に施錠して保管してください。書いた紙を見て2か所を入力すると、この画面には二度と表示されません。
setup-key-needs-pin = 先に管理用PINを決めてください。
setup-key-confirmed = 復旧キーは確認済みです。
setup-show-key = キーを表示する
setup-show-key-again = もう一度表示
setup-key-write = 書き写してください。英字の I、L、O、U は含まれません。
setup-key-written = 書きました
setup-key-type = 書いた紙を見て、キーの{ $first }番目と{ $second }番目の4文字を入力してください。
setup-key-group-wrong = 最後の4文字が違います。消してから、紙を確かめてください。

## The camera, the beams and the calibration

setup-camera = カメラと背景布
setup-camera-loss = カメラがないと、休止中の画面しか表示されません。
setup-no-picture = 映像がありません。カメラをつないで選んでください。
setup-cloth = 通路の後ろの布
setup-cloth-green = 緑
setup-cloth-blue = 青
setup-cloth-none = 布なし
setup-beams = 光電センサー
setup-beams-loss = 動作を確かめたセンサーがないと、カメラだけで歩く人を検知するため、後ろを通る人にも反応することがあります。
setup-beam-connection = センサーの接続先
setup-no-beams = センサーなし
setup-beams-about = センサーはなくても使えます。ある場合は接続先を選んでください。表示されない場合、このコンピューターにはGPIOがありません。
setup-left-line = 左のGPIO
setup-right-line = 右のGPIO
setup-swap-beams = 左右を入れかえる
setup-invert-beams = 反転する
setup-beams-test = 各センサーを横切ると、映像の同じ側の線が赤くなります。逆の線なら左右を入れかえ、無人なのに両方赤なら反転してください。
setup-calibration = 校正
setup-calibration-loss = 校正しないと身長を測れず、推定が粗くなり、多くの子どもには結果が出ません。巻き尺、ほうき、手伝う人が必要です。

## The museum and its consent wording

setup-museum = 館の情報
setup-museum-loss = 3つとも入力するまで、体験はできますが提供はできません。
setup-museum-about = 提供者には、記録の管理者、問い合わせ先、保存期間が表示されます。期間の変更は、その後の提供にだけ適用されます。
setup-museum-name = 名称
setup-museum-contact = 問い合わせ先
setup-retention = 保存する日数
setup-wording = 同意文
setup-wording-loss = 同意文のない言語では、体験はできますが提供はできません。
setup-wording-about = 個人情報保護の責任者が承認した文を使ってください。現在は第{ $version }版です。文を変えると、版が自動で新しくなります。

## Opening hours

setup-hours = 運転時間
setup-hours-loss = 運転時間を決めないと、カメラと画面は昼も夜もついたままです。
setup-hours-about = 時間外はカメラが止まり、画面が暗くなります。右上の3つの点は使えます。
setup-hours-caption = 運転する時間
setup-all-day = 終日
setup-fixed-hours = 時間を決める
setup-open-time = 開始 { $time }
setup-close-time = 終了 { $time }
setup-unit-minutes = 分
setup-closed-on = 休みの曜日

## The backup disk

setup-backup = バックアップ
setup-backup-loss = バックアップ用ディスクがないと、このコンピューターのディスクが故障したとき、すべての提供が失われます。
setup-backup-about = exFAT、FAT、NTFSのUSBディスクをつなぎ、下の一覧でタッチしてください。つないだままにすると、今と毎日、暗号化したバックアップを保存します。中のファイルは消しません。
setup-drive = ディスク { $name }（空き { $free } GB）
setup-no-drive = ディスクが見つかりません。さし直してください。
setup-backup-directory = 保存先：{ $path }

## The test walk

setup-test-walk = 試しに歩く
setup-test-walk-loss = 試さないと、動くかどうかは最初の来館者まで分かりません。
setup-walk-now = 通路を歩いてください
setup-walk-now-about = 端から端まで、ふだんの速さで歩きます。何も保存しません。
setup-walk-measured = 計測できました
setup-walk-cadence = 毎分{ $cadence }歩です。
setup-walk-height = 歩行中の身長は{ $height } cmです。
setup-walk-no-height = 身長を測るには校正が必要です。
setup-skipped-steps = あとで行う手順：{ $steps }
setup-closed-now = 今は運転時間外のため、画面は暗くなります。

## Mode and sound

setup-visit = モードと音
setup-mode = ふだんのモード
setup-mode-visit = 1人ずつ画面を操作
setup-mode-walk-through = 団体モード（保存なし）
setup-passes = 1人が歩く回数
setup-one-pass = 1回
setup-three-passes = 3回（荷物あり・なし）
setup-sound = 音
setup-sound-on = 鳴らす
setup-sound-off = 鳴らさない
setup-motion = アニメーション
setup-motion-full = 動かす
setup-motion-reduced = 静止画

## Colours and logo

setup-look = 色とロゴ
setup-colours = 色
setup-colours-about = コントラストが足りない色は使えません。近い配色を選んでから変えてください。
setup-palette-standard = 標準
setup-palette-light = 明るい
setup-palette-green = 緑
setup-palette-black = 黒
setup-colour-background = 背景
setup-colour-text = 文字
setup-colour-accent = 強調
setup-colour-format = #0b1530 のような16進数6桁です。
setup-logo = ロゴ
setup-remove-logo = ロゴを外す
setup-pick-logo = PNGかJPEGの画像を、フォルダーに入れずにUSBメモリーに置き、さしてください。表示された名前にタッチします。
