//! The files of an exchange, and the records inside them.

use std::cell::RefCell;

use gaitbooth::store::exchange::shared::{ExchangeConnection, RoundReport, SecretFile, run_round};
use gaitbooth::store::{EncodedRecord, Store};
use indicatif::ProgressBar;
use proptest::prelude::*;
use proptest::sample::Index;

use super::create_config;
use super::mutator::{Sample, generate_mutations};
use super::sample_store::{
    create_record, create_sample_store, encode_sample_records, list_expected_ids, list_live_ids, merge_records,
    open_store,
};
use crate::harness::{TestDirectory, list_files_recursively};

const NONCE_LENGTH: usize = 24;

fn exchange_records(store: &mut Store, directory: &TestDirectory) -> RoundReport {
    let secret_path = directory.resolve_path("exchange.key");
    let exchange_path = directory.resolve_path("exchange");
    std::fs::create_dir_all(&exchange_path).unwrap();
    let connection = ExchangeConnection::open_or_create(store, &exchange_path, SecretFile::Named(&secret_path));
    run_round(store, &connection.unwrap(), &ProgressBar::hidden()).unwrap()
}

#[test]
fn damaged_files_erase_only_withdrawn_record_and_are_rewritten() {
    let directory = TestDirectory::new();
    let sender = RefCell::new(create_sample_store(&directory));
    exchange_records(&mut sender.borrow_mut(), &directory);
    let mut paths = list_files_recursively(&directory.resolve_path("exchange"));
    paths.sort();
    proptest!(create_config(6), |(damage in prop::collection::vec((any::<Index>(), generate_mutations()), 1..4))| {
        for (file_index, mutations) in damage {
            let path = file_index.get(&paths);
            let bytes = std::fs::read(path).unwrap();
            if !bytes.is_empty() {
                std::fs::write(path, Sample::from_binary(bytes, [NONCE_LENGTH]).apply_mutations(&mutations)).unwrap();
            }
        }
        let sender = &mut *sender.borrow_mut();
        // The receiver has the withdrawn record, and lacks the last two.
        let target = TestDirectory::new();
        let mut receiver = open_store(&target.resolve_path("data"));
        merge_records(&mut receiver, encode_sample_records()[..3].into());
        prop_assert_eq!(exchange_records(&mut receiver, &directory).erased_count, 1);
        prop_assert_eq!(exchange_records(sender, &directory).erased_count, 0);
        prop_assert_eq!(exchange_records(&mut receiver, &directory).damaged_count, 0);
        prop_assert_eq!(list_live_ids(&mut receiver), list_expected_ids());
        prop_assert_eq!(list_live_ids(sender), list_expected_ids());
    });
}

#[test]
fn authentic_file_with_undecodable_body_is_not_merged() {
    let directory = TestDirectory::new();
    let mut sender = open_store(&directory.resolve_path("sender"));
    let bytes = postcard::to_vec(&(create_record(0).summary, b"not deflated".as_slice())).unwrap();
    let undecodable_record: EncodedRecord = postcard::from_bytes(&bytes).unwrap();
    merge_records(&mut sender, vec![undecodable_record, create_record(1).encode()]);
    exchange_records(&mut sender, &directory);
    let report = exchange_records(&mut open_store(&directory.resolve_path("receiver")), &directory);
    assert_eq!([report.added_count, report.damaged_count], [1, 1]);
}
