//! A model-based test of the store, through the real binary. After each random step, every receipt that is neither
//! withdrawn nor expired must open, and no withdrawn one may.
//!
//! `STORE_MODEL_CASES=500` runs more sequences.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::process::Output;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::harness::{TestDirectory, list_files_recursively, parse_receipts};
use crate::interruption::{FILE_OPERATIONS, KillPoint, was_killed};

const DEFAULT_CASE_COUNT: u32 = 12;
const STEP_COUNT: usize = 28;
/// Within the forward jump that the store trusts.
const DAYS_PER_ADVANCE: i64 = 5;
const SECTOR_SIZE: usize = 512;

#[derive(Clone, Copy, Debug)]
enum FileCorruption {
    Delete,
    Empty,
    Truncate,
    FlipBit,
    ZeroSector,
}

#[derive(Clone, Debug)]
enum ModelOperation {
    Donate {
        seed: u8,
        retention_days: i64,
    },
    Erase {
        receipt: Index,
    },
    Backup,
    Prune,
    Scrub,
    Restore,
    ReplaceDisk,
    ExportToOtherBooth,
    ImportFromOtherBooth,
    AdvanceTime,
    SetClockError {
        days: i64,
    },
    ConfirmDate,
    DamageFile {
        file: Index,
        offset: Index,
        damage: FileCorruption,
    },
}

fn generate_step() -> impl Strategy<Value = (ModelOperation, Option<KillPoint>)> {
    let damages = vec![
        FileCorruption::Delete,
        FileCorruption::Empty,
        FileCorruption::Truncate,
        FileCorruption::FlipBit,
        FileCorruption::ZeroSector,
    ];
    let operation = prop_oneof![
        3 => (any::<u8>(), select(vec![8, 730, 730])).prop_map(|(seed, retention_days)| ModelOperation::Donate { seed, retention_days }),
        3 => any::<Index>().prop_map(|receipt| ModelOperation::Erase { receipt }),
        4 => Just(ModelOperation::Backup),
        3 => Just(ModelOperation::Prune),
        2 => Just(ModelOperation::Scrub),
        2 => Just(ModelOperation::Restore),
        1 => Just(ModelOperation::ReplaceDisk),
        2 => Just(ModelOperation::ExportToOtherBooth),
        2 => Just(ModelOperation::ImportFromOtherBooth),
        2 => Just(ModelOperation::AdvanceTime),
        2 => select(vec![0, 0, 3650, 400, -30, -15_000]).prop_map(|days| ModelOperation::SetClockError { days }),
        1 => Just(ModelOperation::ConfirmDate),
        4 => (any::<Index>(), any::<Index>(), select(damages))
            .prop_map(|(file, offset, damage)| ModelOperation::DamageFile { file, offset, damage }),
    ];
    let kill_point = (select(&FILE_OPERATIONS[..]), prop_oneof![3 => 1..4_u32, 1 => 4..12_u32])
        .prop_map(|(operation, call_number)| KillPoint { operation, call_number });
    (operation, proptest::option::weighted(0.5, kill_point))
}

struct ExpectedDonation {
    receipt: String,
    expiry_day: i64,
}

/// The files of two real stores, and their expected state.
struct StoreModel {
    directory: TestDirectory,
    recovery_key: String,
    true_day: i64,
    clock_error_days: i64,
    donations: Vec<ExpectedDonation>,
    withdrawn_receipts: BTreeSet<String>,
    /// Receipts that must also open from a restore.
    backed_up_receipts: BTreeSet<String>,
    export_count: u32,
    kill_count: u32,
}

impl StoreModel {
    fn new() -> Self {
        let directory = TestDirectory::new();
        directory.simulate_visits("--visits 0");
        let mut model = Self {
            recovery_key: directory.read_recovery_key(),
            directory,
            true_day: 0,
            clock_error_days: 0,
            donations: Vec::new(),
            withdrawn_receipts: BTreeSet::new(),
            backed_up_receipts: BTreeSet::new(),
            export_count: 0,
            kill_count: 0,
        };
        model.apply_operation(
            &ModelOperation::Donate {
                seed: 1,
                retention_days: 730,
            },
            None,
        );
        model
    }

    fn run_command(&mut self, arguments: &str, kill_point: Option<KillPoint>) -> Output {
        let offset = format!("{:+}d", self.true_day + self.clock_error_days);
        let strace = kill_point.map(KillPoint::to_strace_command).unwrap_or_default();
        let wrapper: Vec<&str> = ["faketime", "-f", &offset]
            .into_iter()
            .chain(strace.iter().map(String::as_str))
            .collect();
        let output = self.directory.run_with_wrapper(&wrapper, arguments);
        let log = String::from_utf8_lossy(&output.stderr);
        println!("{offset} {arguments} {kill_point:?}: {} {log}", output.status);
        assert!(!log.contains("panicked"), "{log}");
        self.kill_count += u32::from(was_killed(&output));
        output
    }

    fn list_live_receipts(&self) -> Vec<String> {
        let is_live = |donation: &&ExpectedDonation| {
            donation.expiry_day > self.true_day && !self.withdrawn_receipts.contains(&donation.receipt)
        };
        self.donations
            .iter()
            .filter(is_live)
            .map(|donation| donation.receipt.clone())
            .collect()
    }

    fn apply_operation(&mut self, operation: &ModelOperation, kill_point: Option<KillPoint>) {
        match *operation {
            ModelOperation::Donate { seed, retention_days } => self.donate_walks(seed, retention_days, kill_point),
            ModelOperation::Erase { receipt } => {
                let receipt = receipt.get(&self.donations).receipt.clone();
                let arguments = format!("records erase {receipt}");
                // An interrupted erasure guarantees nothing, so staff repeat it.
                if was_killed(&self.run_command(&arguments, kill_point)) {
                    self.run_command(&arguments, None);
                }
                self.withdrawn_receipts.insert(receipt);
            }
            ModelOperation::Backup => _ = self.create_backup(kill_point),
            ModelOperation::Prune => _ = self.run_command("records prune backups --keep 1", kill_point),
            ModelOperation::Scrub => _ = self.run_command("records scrub", kill_point),
            ModelOperation::Restore => _ = self.run_command("records restore backups", kill_point),
            ModelOperation::ReplaceDisk => self.replace_disk(kill_point),
            ModelOperation::ExportToOtherBooth => {
                if self.transfer_records("data", "other", kill_point) {
                    assert_eq!(
                        self.directory
                            .list_readable_receipts("other", &Vec::from_iter(self.withdrawn_receipts.clone())),
                        [""; 0]
                    );
                }
            }
            ModelOperation::ImportFromOtherBooth => _ = self.transfer_records("other", "data", kill_point),
            ModelOperation::AdvanceTime => self.true_day += DAYS_PER_ADVANCE,
            ModelOperation::SetClockError { days } => self.clock_error_days = days,
            ModelOperation::ConfirmDate => {
                // At the other booth, someone confirms even a wrong date.
                self.run_command("setup --date-is-right --data-dir other", None);
                self.clock_error_days = 0;
                self.run_command("setup --date-is-right", kill_point);
            }
            ModelOperation::DamageFile { file, offset, damage } => self.damage_file(file, offset, damage),
        }
    }

    fn donate_walks(&mut self, seed: u8, retention_days: i64, kill_point: Option<KillPoint>) {
        let terms = format!("retention_days = {retention_days}\nwording.en = 'We keep it.'");
        self.directory.write_file(
            "terms.toml",
            format!("[museum]\nname = 'Museum'\ncontact = 'desk'\n[consent]\n{terms}"),
        );
        let output = self.run_command(
            &format!("rehearse --visits 3 --seed {seed} --json --config terms.toml"),
            kill_point,
        );
        let expiry_day = self.true_day + self.clock_error_days + retention_days;
        let receipts = parse_receipts(&String::from_utf8(output.stdout).unwrap());
        self.donations.extend(
            receipts
                .into_iter()
                .map(|receipt| ExpectedDonation { receipt, expiry_day }),
        );
    }

    fn create_backup(&mut self, kill_point: Option<KillPoint>) -> bool {
        let has_succeeded = self.run_command("records backup backups", kill_point).status.success();
        if has_succeeded {
            self.backed_up_receipts.extend(self.list_live_receipts());
        }
        has_succeeded
    }

    fn replace_disk(&mut self, kill_point: Option<KillPoint>) {
        self.clock_error_days = 0;
        if self.create_backup(None) {
            self.directory.remove_directory("data");
            let arguments = format!(
                "records restore backups --date-is-right --recovery-key {}",
                self.recovery_key
            );
            if was_killed(&self.run_command(&arguments, kill_point)) {
                self.run_command(&arguments, None);
            }
        }
    }

    /// Returns whether the import completed.
    fn transfer_records(&mut self, source: &str, target: &str, kill_point: Option<KillPoint>) -> bool {
        self.export_count += 1;
        let export_directory = format!("export-{}", self.export_count);
        let kills_export = self.export_count.is_multiple_of(3);
        self.run_command(
            &format!("records export {export_directory} --data-dir {source}"),
            kill_point.filter(|_| kills_export),
        );
        let arguments = format!("records import {export_directory} --data-dir {target}");
        let output = self.run_command(&arguments, kill_point);
        if was_killed(&output) && target == "data" {
            self.run_command("records scrub", None);
        }
        output.status.success()
    }

    /// Repairs earlier damage first, so that one file is damaged at a time.
    fn damage_file(&mut self, file: Index, offset: Index, damage: FileCorruption) {
        self.run_command(&format!("setup --recovery-key {}", self.recovery_key), None);
        assert!(self.run_command("records verify", None).status.success());
        assert!(self.run_command("records scrub", None).status.success());

        let directories = ["data", "backups"].map(|name| self.directory.resolve_path(name));
        let mut paths: Vec<_> = directories
            .iter()
            .filter(|path| path.exists())
            .flat_map(|path| list_files_recursively(path))
            .collect();
        paths.sort();
        let path = file.get(&paths);
        println!("{damage:?} {}", path.display());
        if path.ends_with("sealed") {
            self.backed_up_receipts.clear();
        }
        let mut bytes = std::fs::read(path).unwrap();
        // sled's file is mostly preallocated zeros.
        let used_length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |index| index + 1);
        let offset = offset.index(used_length.max(1));
        match damage {
            FileCorruption::Delete => return std::fs::remove_file(path).unwrap(),
            FileCorruption::Empty => bytes.clear(),
            FileCorruption::Truncate => bytes.truncate(offset),
            FileCorruption::FlipBit => {
                if let Some(byte) = bytes.get_mut(offset) {
                    *byte ^= 1 << (offset % 8);
                }
            }
            FileCorruption::ZeroSector => {
                if let Some(sector) = bytes.chunks_mut(SECTOR_SIZE).nth(offset / SECTOR_SIZE) {
                    sector.fill(0);
                }
            }
        }
        std::fs::write(path, bytes).unwrap();
    }

    /// Works on a copy of the store, so that checking repairs nothing.
    fn check_invariants(&self) {
        let copy = TestDirectory::new();
        copy.copy_path(self.directory.resolve_path("data"), "data");
        copy.write_file("data/master.key", &self.recovery_key);
        let all_receipts: Vec<String> = self.donations.iter().map(|donation| donation.receipt.clone()).collect();
        let readable = copy.list_readable_receipts("data", &all_receipts);
        let restorable = self
            .directory
            .list_restorable_receipts("backups", &self.recovery_key, &all_receipts);
        for receipt in self.list_live_receipts() {
            assert!(readable.contains(&receipt), "{receipt} is lost from the store");
            assert!(
                restorable.contains(&receipt) || !self.backed_up_receipts.contains(&receipt),
                "{receipt} is lost from the backups"
            );
        }
        for receipt in &self.withdrawn_receipts {
            assert!(
                !readable.contains(receipt),
                "{receipt} is withdrawn, and opens in the store"
            );
            assert!(
                !restorable.contains(receipt),
                "{receipt} is withdrawn, and opens from a restore"
            );
        }
    }
}

#[test]
fn random_operations_lose_no_record_and_restore_no_withdrawn_record() {
    let case_count = std::env::var("STORE_MODEL_CASES").map_or(DEFAULT_CASE_COUNT, |text| text.parse().unwrap());
    // Receipts are random, so a failing sequence is printed, and not shrunk.
    let config = Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let kill_count = Cell::new(0);
    let withdrawal_count = Cell::new(0);
    proptest!(config, |(steps in proptest::collection::vec(generate_step(), STEP_COUNT))| {
        let mut model = StoreModel::new();
        for (operation, kill_point) in &steps {
            model.apply_operation(operation, *kill_point);
            model.check_invariants();
        }
        kill_count.update(|count| count + model.kill_count);
        withdrawal_count.update(|count| count + model.withdrawn_receipts.len() as u32);
    });
    println!("{} kills, {} withdrawals", kill_count.get(), withdrawal_count.get());
    assert!(
        kill_count.get() >= 2 * case_count && withdrawal_count.get() >= case_count,
        "the sequences contain too few kills or withdrawals"
    );
}
