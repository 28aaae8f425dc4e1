//! Several booths that share donations and withdrawals through a directory, and the accidents that can befall it.

mod console;
mod foreign_files;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::LazyLock;

use gaitbooth::store::Store;
use serde_json::Value;

use crate::harness::{TestBooth, TestDirectory, list_files_recursively, parse_record_id, wait_until};

const ROUND_ARGUMENTS: &str = "records exchange stick --key-file secret";
/// Later than the retention period of a rehearsal's records.
const AFTER_EXPIRY: &str = "+800 days";

/// The files of a rehearsed store, in memory, so that each test can have a copy without a rehearsal of its own.
struct StoreTemplate {
    files: Vec<(PathBuf, Vec<u8>)>,
    receipts: Vec<String>,
}

static TEMPLATES: LazyLock<[StoreTemplate; 2]> = LazyLock::new(|| [1, 2].map(StoreTemplate::from_rehearsal));

impl StoreTemplate {
    fn from_rehearsal(seed: u32) -> Self {
        let directory = TestDirectory::new();
        let receipts = directory.simulate_visits(&format!("--visits 8 --seed {seed}"));
        assert!(receipts.len() >= 2, "seed {seed} gives {} receipts", receipts.len());
        let root = directory.resolve_path("data");
        let read_file = |path: PathBuf| (path.strip_prefix(&root).unwrap().into(), std::fs::read(&path).unwrap());
        Self {
            files: list_files_recursively(&root).into_iter().map(read_file).collect(),
            receipts,
        }
    }

    fn write_store(&self, directory: &TestDirectory, name: &str) -> &[String] {
        for (relative_path, bytes) in &self.files {
            let path = directory.resolve_path(name).join(relative_path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        &self.receipts
    }
}

/// The booths `a` and `b`, each with its own donors. Any other name is a new booth.
struct BoothGroup {
    directory: TestDirectory,
    a_receipts: &'static [String],
    b_receipts: &'static [String],
}

impl BoothGroup {
    fn new() -> Self {
        let directory = TestDirectory::new();
        Self {
            a_receipts: TEMPLATES[0].write_store(&directory, "a"),
            b_receipts: TEMPLATES[1].write_store(&directory, "b"),
            directory,
        }
    }

    fn list_receipts(&self) -> Vec<String> {
        [self.a_receipts, self.b_receipts].concat()
    }

    /// Runs a round at each of the space-separated `booths`, and returns the last report.
    #[track_caller]
    fn run_rounds(&self, booths: &str) -> Value {
        let mut report = Value::Null;
        for booth in booths.split(' ') {
            report = self
                .directory
                .run_for_json(&format!("{ROUND_ARGUMENTS} --data-dir {booth}"));
        }
        report
    }

    fn run_round_at_time(&self, time: &str, booth: &str) -> String {
        self.directory
            .run_at_time(time, &format!("{ROUND_ARGUMENTS} --data-dir {booth}"))
    }

    fn list_readable(&self, booth: &str) -> Vec<String> {
        self.directory.list_readable_receipts(booth, &self.list_receipts())
    }

    /// `set_name` is `records` or `withdrawals`.
    fn list_files(&self, set_name: &str) -> Vec<PathBuf> {
        let mut paths = list_files_recursively(&self.directory.resolve_path("stick"));
        paths.retain(|path| path.ancestors().nth(2).unwrap().ends_with(set_name));
        paths
    }

    fn erase_record(&self, booth: &str, receipt: &str) -> String {
        self.directory
            .run_for_stdout(&format!("records erase {receipt} --data-dir {booth}"))
    }
}

#[test]
fn rounds_share_records_and_withdrawals_and_leave_nothing_readable() {
    let group = BoothGroup::new();
    let receipts = group.list_receipts();
    assert_eq!(group.run_rounds("a")["sent"], group.a_receipts.len());
    assert_eq!(group.run_rounds("b")["added"], group.a_receipts.len());
    group.run_rounds("a c");
    for booth in ["a", "b", "c"] {
        assert_eq!(group.list_readable(booth), receipts);
    }
    let idle_report = group.directory.run_for_json("records exchange stick --data-dir b");
    assert!(
        idle_report.as_object().unwrap().values().all(|count| count == 0),
        "{idle_report}"
    );
    let secret_mode = group
        .directory
        .resolve_path("secret")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(secret_mode & 0o777, 0o600);

    group.directory.run_for_stdout("records backup backup --data-dir a");
    assert!(group.erase_record("b", &receipts[0]).contains("It has left"));
    assert_eq!(group.list_files("records").len(), receipts.len() - 1);
    assert_eq!(group.run_rounds("a")["erased"], 1);
    assert_eq!(group.list_readable("a"), receipts[1..]);
    let recovery_key = group.directory.read_file("a/master.key");
    assert_eq!(
        group
            .directory
            .list_restorable_receipts("backup", &recovery_key, &receipts),
        receipts[1..]
    );

    group.run_round_at_time("+31 days", "c");
    assert_eq!(group.list_readable("c"), receipts[1..]);
    assert_eq!(group.list_files("records").len(), receipts.len() - 1);

    for path in list_files_recursively(&group.directory.resolve_path("stick")) {
        let bytes = std::fs::read(&path).unwrap();
        for id in receipts.iter().map(|receipt| parse_record_id(receipt)) {
            assert!(!path.to_string_lossy().contains(&id.to_string()));
            assert_eq!(memchr::memmem::find(&bytes, &id.0), None);
        }
    }
}

#[test]
fn withdrawal_at_booth_without_the_record_reaches_its_holder() {
    let group = BoothGroup::new();
    let [first, second, ..] = group.a_receipts else {
        unreachable!()
    };
    let erase_first = format!("records erase {first} --data-dir b");
    group
        .directory
        .assert_command_fails(&erase_first, "no record has this code");
    group.run_rounds("b");
    group
        .directory
        .assert_command_fails(&erase_first, "the withdrawal is kept");
    assert_eq!(group.run_rounds("a")["erased"], 1);
    assert!(group.erase_record("b", second).contains("The record is erased"));
    group.run_rounds("a b");
    for booth in ["a", "b"] {
        assert_eq!(group.list_readable(booth), group.list_receipts()[2..]);
    }
    assert_eq!(group.list_files("records").len(), group.list_receipts().len() - 2);
}

#[test]
fn repeated_erasure_delivers_postponed_withdrawal() {
    let group = BoothGroup::new();
    let receipt = &group.a_receipts[0];
    let erase_arguments = format!("records erase {receipt} --data-dir a");
    group.run_rounds("a b");
    group.directory.rename_path("stick", "unmounted");
    assert!(group.erase_record("a", receipt).contains("only after the next round"));
    group
        .directory
        .assert_command_fails(&erase_arguments, "was not reached");
    group.directory.rename_path("unmounted", "stick");
    assert!(group.erase_record("a", receipt).contains("It has left"));
    assert_eq!(group.run_rounds("b")["erased"], 1);
    group
        .directory
        .assert_command_fails(&erase_arguments, "no record has this code");
}

#[test]
fn old_copy_of_directory_revives_no_erased_record() {
    let group = BoothGroup::new();
    group.run_rounds("a b a");
    group.directory.rename_path("stick", "old-stick");
    assert!(
        group
            .erase_record("a", &group.a_receipts[0])
            .contains("only after the next round")
    );
    assert!(!group.directory.resolve_path("stick").exists());
    group.run_rounds("a b");
    group.directory.remove_directory("stick");
    group.directory.rename_path("old-stick", "stick");
    assert_eq!(group.run_rounds("b")["removed"], 1);
    group.run_rounds("c");
    assert_eq!(group.list_readable("c"), group.list_receipts()[1..]);
}

#[test]
fn damaged_and_unfinished_files_lose_nothing_and_are_replaced() {
    let group = BoothGroup::new();
    group.run_rounds("a b");
    let paths = group.list_files("records");
    let bytes = std::fs::read(&paths[0]).unwrap();
    std::fs::write(&paths[0], &bytes[..bytes.len() / 2]).unwrap();
    std::fs::write(&paths[1], "").unwrap();
    std::fs::write(&paths[2], &bytes).unwrap();
    std::fs::rename(&paths[3], paths[3].with_added_extension("0.tmp")).unwrap();
    group.directory.write_file("stick/.DS_Store", "x");
    let report = group.run_rounds("c");
    assert_eq!(report["damaged"], 3);
    assert_eq!(report["added"], paths.len() - 4);
    group.run_rounds("a b c a");
    for booth in ["a", "b", "c"] {
        assert_eq!(group.list_readable(booth), group.list_receipts());
    }
    assert_eq!(group.list_files("records").len(), paths.len());

    for path in &paths {
        std::fs::copy(path, path.with_added_extension("1.tmp")).unwrap();
    }
    group.erase_record("a", &group.a_receipts[0]);
    assert_eq!(group.list_files("records").len(), 2 * (paths.len() - 1));
    std::fs::write(&group.list_files("withdrawals")[0], "").unwrap();
    assert_eq!(group.run_rounds("d")["damaged"], 1);
    assert_eq!(group.run_rounds("b")["erased"], 1);
    assert_eq!(group.run_rounds("d")["damaged"], 0);
}

#[test]
fn wrong_secret_and_wrong_kind_are_refused_without_changes() {
    let group = BoothGroup::new();
    let directory = &group.directory;
    group.run_rounds("a");
    directory.run_for_stdout("records exchange other --key-file other-secret --data-dir c");
    directory.write_file("truncated", &directory.read_file("secret")[..30]);
    let files_before = list_files_recursively(&directory.resolve_path("stick"));
    for (secret_file, expected_message) in [
        ("other-secret", "has another secret"),
        ("missing", "the file is missing"),
        ("truncated", "not an exchange secret"),
        ("b/master.key", "master key"),
        ("stick/secret", "must not lie in"),
    ] {
        directory.assert_command_fails(
            &format!("records exchange stick --key-file {secret_file} --data-dir b"),
            expected_message,
        );
    }
    assert!(!directory.resolve_path("missing").exists());
    let mut real_store = Store::open_or_create(&directory.resolve_path("real"), None).unwrap();
    real_store
        .assign_or_check_kind(gaitbooth::store::StoreKind::Real)
        .unwrap();
    drop(real_store);
    directory.assert_command_fails(
        &format!("{ROUND_ARGUMENTS} --data-dir real"),
        "these are simulated walks",
    );
    assert_eq!(list_files_recursively(&directory.resolve_path("stick")), files_before);
    assert_eq!(group.list_readable("b"), group.b_receipts);
}

#[test]
fn only_trusted_expiry_removes_files_and_it_destroys_nothing_elsewhere() {
    let group = BoothGroup::new();
    let record_count = group.list_receipts().len();
    group.run_rounds("a b a");
    for booth in ["b", "new"] {
        assert!(group.run_round_at_time(AFTER_EXPIRY, booth).contains("Sent 0 records"));
        assert_eq!(group.list_files("records").len(), record_count);
    }
    group
        .directory
        .run_at_time(AFTER_EXPIRY, "setup --date-is-right --data-dir b");
    group.run_round_at_time(AFTER_EXPIRY, "b");
    assert_eq!(group.list_files("records").len(), 0);
    // A booth that was off, and has not confirmed the date, does not send them again.
    assert!(
        group
            .run_round_at_time(AFTER_EXPIRY, "a")
            .contains("have expired by today")
    );
    assert_eq!(group.list_files("records").len(), 0);

    // If the date at `b` was wrong, the others restore what it removed.
    assert_eq!(group.run_rounds("a")["sent"], record_count);
    assert_eq!(group.run_rounds("b")["added"], record_count);
}

#[test]
fn simultaneous_rounds_start_one_exchange() {
    let group = BoothGroup::new();
    let start_round = |booth| {
        let mut command = group
            .directory
            .build_command(&format!("{ROUND_ARGUMENTS} --data-dir {booth}"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    for _ in 0..2 {
        for mut process in ["a", "b", "c"].map(start_round) {
            assert!(process.wait().unwrap().success());
        }
    }
    for booth in ["a", "b", "c"] {
        assert_eq!(group.list_readable(booth), group.list_receipts());
    }
    assert_eq!(group.list_files("records").len(), group.list_receipts().len());
}

#[test]
fn held_record_and_trial_erasure_in_a_copy_stay_local() {
    let group = BoothGroup::new();
    let mut store = Store::open(&group.directory.resolve_path("a"), None).unwrap();
    store
        .update_review(parse_record_id(&group.a_receipts[0]), |review| review.is_flagged = true)
        .unwrap();
    drop(store);
    assert_eq!(group.run_rounds("a")["held_for_review"], 1);
    group.directory.copy_path("a", "copy");
    group.erase_record("copy", &group.a_receipts[1]);
    group.run_rounds("b");
    assert_eq!(group.list_readable("b"), group.list_receipts()[1..]);
}

#[test]
fn running_booth_exchanges_when_directory_returns_and_after_erasure() {
    let group = BoothGroup::new();
    let stick = group.directory.resolve_path("stick");
    let directory = TestDirectory::new();
    TEMPLATES[1].write_store(&directory, "data");
    group.run_rounds("a");
    directory.copy_path(group.directory.resolve_path("secret"), "secret");
    directory.run_for_stdout("records exchange first --key-file secret");
    group.directory.rename_path("stick", "pocket");
    let booth = TestBooth::start_in_directory(
        directory,
        |settings| settings.records.exchange_dir = Some(stick),
        |_| {},
    );
    group.directory.rename_path("pocket", "stick");
    let record_count = group.list_receipts().len();
    wait_until("the booth has every record", || {
        booth.directory.count_records() == record_count
    });
    // The command does not know the booth's directory, so only the booth can pass this withdrawal on.
    booth
        .directory
        .run_for_stdout(&format!("records erase {}", group.a_receipts[0]));
    wait_until("the withdrawal is in the exchange", || {
        group.run_rounds("a");
        group.list_readable("a") == group.list_receipts()[1..]
    });
}
