# The health findings, and the console's Status and Figures tabs.

## The Status tab

status-warning = 注意
status-fault = 故障
status-finding = { $state }。{ $remedy }
status-more = ほかの項目
status-pause = 一時停止する
status-resume = 再開する
status-start-walk-through = 団体モードを開始
status-end-walk-through = 団体モードを終了
status-clear-wall = パレードを消去
status-check-date = 日付を確認
status-date-title = 今日は{ $date }ですか？
status-date-about = 正しければ提供の受付を再開します。違う場合は技術担当者を呼んでください。
status-date-expiry = この日付で保存期限を過ぎた記録は完全に消去されます：{ $count }件。
status-date-confirm = この日付で正しい
status-date-cancel = いいえ、戻る

## The parts of the booth

health-part-camera = カメラ
health-part-beams = センサー
health-part-calibration = 校正
health-part-walks = 歩行
health-part-donations = 提供
health-part-pin = PIN
health-part-recovery = 復旧キー
health-part-records = 記録
health-part-backup = バックアップ
health-part-exchange = 他のブース
health-part-visits = 来場者
health-part-settings = 設定
health-part-texts = 言語ファイル
health-part-printer = プリンター
health-part-software = ソフトウェア

## Findings. Each states a condition without a full stop, and may have a remedy. An error is quoted in English.

health-camera-live = { $size }、毎秒{ $fps }フレーム
health-camera-off = 開館時間外のため停止中
health-camera-file-error = 動画を読み込めません（{ $error }）
health-camera-file-error-remedy = 設定の [camera] file を確認してください。
health-camera-error = カメラが使えません（{ $error }）
health-camera-error-remedy = カメラを抜き差しし、設定の [camera] を確認してください。
health-camera-stalled = まだ映像がありません
health-camera-stalled-remedy = 10秒待ってから、カメラを抜き差ししてください。
health-camera-learning = 無人のレーンを学習中
health-camera-learning-remedy = 2秒間レーンに入らないでください。
health-camera-unlocked = 設定が保持されていません（{ $controls }）
health-camera-unlocked-remedy = もう一度校正してください。
health-camera-slow-mode = { $size }で毎秒{ $fps }フレームしかありません
health-camera-slow-mode-remedy = このサイズではこれが上限です。設定の [camera] を確認してください。
health-camera-slow = { $size }で毎秒{ $fps }フレームしかありません
health-camera-slow-remedy = 照明を足すか、校正し直して露出を固定してください。
health-beams-working = 左で{ $left }回、右で{ $right }回反応
health-beams-virtual = 仮想：カメラが撮影を開始します
health-beams-error = センサーが使えないため、カメラが撮影を開始します（{ $error }）
health-beams-error-remedy = 設定の [beams] を確認してください。
health-beams-stuck = { $side ->
        [left] 左
       *[right] 右
    }のセンサーが常に遮られているため、カメラが撮影を開始します
health-beams-stuck-remedy = 物をどけて拭き、向きを合わせてください。電源と broken_when も確認してください。
health-beams-unresponsive = { $side ->
        [left] 左
       *[right] 右
    }のセンサーが人を見逃すため、カメラが撮影を開始します
health-beams-unresponsive-remedy = 配線と、位置が高すぎないかを確認してください。
health-calibration-done = 済み
health-calibration-none = 未実施のため身長を測れず、年齢は大まかです
health-calibration-none-remedy = 校正してください。
health-calibration-partial = [scene] に { $keys } がないため身長を測れず、年齢は大まかです
health-calibration-partial-remedy = 校正してください。
health-calibration-damaged = landmarks.json が壊れていてカメラのずれに気づけないため、身長は使いません
health-calibration-damaged-remedy = もう一度校正してください。
health-calibration-moved = カメラが動いたため、身長は使いません
health-calibration-moved-remedy = 元に戻すか、もう一度校正してください。
health-walks-few = まだ少なく、判断できません
health-walks-usual = 直近{ $count }回のうち{ $rejected }回を測定できませんでした
health-walks-rejected = 直近{ $count }回のうち{ $rejected }回を測定できませんでした（通常は{ $usual }%）
health-walks-rejected-remedy = { $reason ->
        [several_people] 主な原因は複数の人の映り込みです。1人ずつ歩いてもらい、レーンの後ろに人が入らないようにしてください。
        [cut_off] 主な原因は頭や足のはみ出しです。カメラの向きと、レーンの上を歩いているかを確認してください。
        [not_walking] 主な原因は走る、止まる、曲がるなどです。普通に歩いてもらい、動く物が映っていないか確認してください。
        [too_short] 主な原因は歩行の短さです。レーンに障害物がないか、端から歩き始めているかを確認してください。
        [camera_moved] 主な原因はカメラの揺れです。固定を締め直し、人が寄りかからないようにしてください。
        [implausible] 主な原因はありえない大きさや速さです。校正し直し、フレームレートを確認してください。
       *[poor_silhouette] 主な原因は輪郭の不鮮明さです。照明、背景布、レンズを確認し、無人のレーンを学習し直してください。
    }
health-donations-complete = 設定はそろっています
health-donations-incomplete = 設定に { $keys } がないため、受け付けていません
health-donations-incomplete-remedy = 入力してください。
health-pin-set = 設定済み
health-pin-missing = スタッフPINがないため、管理画面も保護者の確認も使えません
health-pin-missing-remedy = `gaitbooth setup` を実行してください。
health-pin-damaged = pin.json を読めないため、管理画面も保護者の確認も使えません
health-pin-damaged-remedy = `gaitbooth setup` で新しいPINを設定してください。
health-recovery-unconfirmed = 未確認のため、このコンピューターが故障するとバックアップを開けないおそれがあります
health-recovery-unconfirmed-remedy = 設定の「復旧キー」を開くか、`gaitbooth setup` を実行してください。
health-records-loading = 読み込み中です。来館者はすでに体験できます
health-records-stored = { $count }件を保存{ $held ->
        [0] {""}
       *[other] 、点検待ち{ $held }件
    }
health-records-damaged = { $count }件が破損のため除外{ $held ->
        [0] {""}
       *[other] 、点検待ち{ $held }件
    }
health-records-damaged-remedy = バックアップから `gaitbooth records restore` で復元してください。
health-records-error = 提供を受け付けていません。技術担当者を呼んでください（{ $error }）
health-records-clock = 時計が疑わしいため、提供を受け付けていません（{ $error }）
health-records-clock-remedy = 「日付を確認」を押してください。
health-backup-recent = 最新は{ $days ->
        [0] 24時間以内
        [1] 1日前
       *[other] { $days }日前
    }
health-backup-unreached = 最新は{ $days ->
        [0] 24時間以内
        [1] 1日前
       *[other] { $days }日前
    }。消去が届かないバックアップ：{ $count }件
health-backup-unreached-remedy = `gaitbooth records scrub` で一覧できます。
health-backup-unneeded = 提供がないため不要です
health-backup-scheduled = まだありません。毎日作成します
health-backup-none = ありません。ディスクが故障すると提供された記録がすべて失われます
health-backup-none-remedy = ディスクをつなぎ、「設定」で選ぶか、[records] backup_dir を指定してください。
health-backup-overdue = まだ作成されていません。ディスクが故障すると提供された記録がすべて失われます
health-backup-overdue-remedy = [records] backup_dir のディスクを確認してください。
health-backup-old = 最新のものは{ $days }日前です
health-backup-old-remedy = バックアップ用ディスクをつなぎ、[records] backup_dir を確認してください。
health-backup-error = 失敗しました（{ $error }）
health-backup-error-remedy = [records] backup_dir のディスクを確認してください。
health-exchange-recent = 最後の共有は{ $days ->
        [0] 24時間以内
        [1] 1日前
       *[other] { $days }日前
    }
health-exchange-running = 共有中です。USBメモリを抜かないでください
health-exchange-sending = 共有中です。USBメモリを抜かないでください。未送信の消去：{ $count }件
health-exchange-timeout = 共有が{ $minutes }分たっても終わらず、消去が届いていない可能性があります
health-exchange-timeout-remedy = [records] exchange_dir のディスクまたはネットワーク共有を確認してください。
health-exchange-damaged = 最後の共有で読めなかったファイル：{ $damaged }件
health-exchange-damaged-remedy = 他のブースが再送します。続く場合は共有用のUSBメモリを交換してください。
health-exchange-unjoined = 未参加のため、提供も消去も共有されません
health-exchange-unjoined-remedy = `gaitbooth records exchange DIR --key-file FILE` を一度実行してください。
health-exchange-unsent = 他のブースに届いていない消去：{ $count }件
health-exchange-unsent-remedy = 共有用のUSBメモリをつなぐか、[records] exchange_dir を確認してください。
health-exchange-old = 最後の共有は{ $days }日前で、他のブースでの消去が届いていない可能性があります
health-exchange-old-remedy = 共有用のUSBメモリをつなぐか、[records] exchange_dir を確認してください。
health-exchange-error = 最後の共有に失敗しました（{ $error }）
health-exchange-error-remedy = [records] exchange_dir のディスクを確認してください。
health-visits-paused = スタッフが一時停止中
health-visits-paused-remedy = 「再開する」を押してください。
health-settings-error = 設定ファイルに誤りがあります（{ $error }）
health-settings-error-remedy = ファイルを直すと、自動的に反映されます。
health-settings-ignored = { $error }
health-settings-ignored-remedy = 設定に誤りがあります。直前の正しい設定で運転を続けています。
health-settings-in-doubt = { $error }
health-settings-in-doubt-remedy = 同意に関わるかもしれない誤りが設定にあります。直すまで、体験はできますが提供はできません。
health-texts-unknown = { $file }の{ $line }行目：「{ $id }」はありません。近いのは「{ $nearest }」です
health-texts-unknown-remedy = 直すか削除してください。この版で使われない文は{ $count }件です。
health-printer-error = 印刷できません（{ $error }）
health-software-restarted = プログラムの一部が停止し、{ $count }回再起動しました
health-software-restarted-remedy = `gaitbooth doctor --bundle` のファイルを添えて報告してください。

## The likely cause of a failed check walk

culprit-lens-height = レンズの高さが原因のようです。{ $length } cmなら合います。
culprit-lane-distance = レーンまでの距離が原因のようです。{ $length } cmなら合います。
culprit-mark-spacing = 2つの印の間隔が原因のようです。{ $length } cmなら合います。
culprit-stick-length = 棒の長さか、その上端の点が原因のようです。{ $length } cmなら合います。
culprit-walker-height = 歩く人の身長が原因のようです。{ $length } cmなら合います。靴をはき、帽子なしで測ってください。

## The Figures tab

figures-hours = 時間帯別の来場
figures-rejections = 測定できなかった理由
figures-donors = 提供者：女性、その他・無回答、男性
figures-accuracy = 推定と申告年齢の比較
figures-several-people = 複数の人
figures-cut-off = 画面の外
figures-not-walking = 歩行でない
figures-too-short = 短すぎる
figures-poor-silhouette = 輪郭が不鮮明
figures-camera-moved = カメラの揺れ
figures-implausible = 不自然な値
figures-minors = 未成年
figures-adults = 成人
figures-no-donors = { $group }：まだ提供がありません。
figures-error = { $group }（{ $count }人）：平均誤差{ $years }歳、{ $percent }%が範囲内。
figures-simulated = シミュレーションのため、実際の人の精度ではありません。
figures-real = どの推定も、答えを学習する前のものです。
figures-period =
    来場：{ $visits }
    測定：{ $measured }
    再挑戦：{ $repeats }
    提供：{ $donations }
    停止時間：{ $hours }時間
figures-earlier = 前へ
figures-later = 次へ
figures-whole-year = 1年分
figures-copy = 報告書をUSBへ

## The set-up of a laptop, which has no settings file

laptop-header = 設定ファイルがないため、何も保存しません。
laptop-no-camera = カメラを探しています
laptop-no-camera-about = カメラをつなぐか、カメラを使用中のアプリを閉じてください。
laptop-aim = カメラの向きを合わせる
laptop-aim-about = 人が横切る場所から3〜4 m離れた机にパソコンを置きます。大人の頭から足まで映るようにしてください。
laptop-moved = カメラが動きました
laptop-no-cloth = 緑や青の布はありません。背景が動かなければ問題ありません。
laptop-cloth = 背景布が映っています。これを使います。
laptop-hands-free = 操作なしで表示
laptop-next-camera = 別のカメラ
laptop-skip = 校正しない
laptop-calibrate = 校正する
laptop-height = 最初に歩く人の身長は？
laptop-height-about = 靴をはいた身長をcmで入力します。この人の歩行で縮尺を決めます。校正しないと年齢は大まかになります。
laptop-clear = 画面の外へ出てください：{ $seconds }
laptop-clear-about = これ以降、画面の角度は変えないでください。
laptop-learning = そのままお待ちください
laptop-learning-about = 無人の背景を学習しています。
laptop-walk = 横切って歩いてください
laptop-walk-about = 身長を入力した人だけが、普通の速さで端から端まで歩きます。
laptop-ready = 準備完了
laptop-ready-about = ほかの人も同じ線の上を歩いてください。
laptop-restart = やり直す
