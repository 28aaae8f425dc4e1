//! A store's key file and its replica.

use std::collections::BTreeSet;

use gaitbooth::store::{Store, StoreApi};
use proptest::prelude::*;

use super::create_config;
use super::mutator::{Sample, generate_mutations};
use super::sample_store::{RECORD_COUNT, create_id, create_sample_store, list_expected_ids, list_live_ids};
use crate::harness::TestDirectory;

pub const BLOCK_SIZE: usize = 128;
const KEY_FILES: [&str; 2] = ["data/keys", "data/spare/keys"];

pub fn create_key_sample(bytes: Vec<u8>) -> Sample {
    let block_offsets = (0..bytes.len()).step_by(BLOCK_SIZE);
    Sample::from_binary(bytes, block_offsets)
}

#[test]
fn slot_that_is_intact_in_either_file_is_kept_and_no_key_is_revived() {
    let directory = TestDirectory::new();
    drop(create_sample_store(&directory));
    let sample = create_key_sample(directory.read_bytes(KEY_FILES[0]));
    let open_store = || Store::open(&directory.resolve_path("data"), None);
    proptest!(create_config(32), |(mutations in [generate_mutations(), generate_mutations()])| {
        let contents = mutations.map(|mutations| sample.apply_mutations(&mutations));
        for (name, bytes) in KEY_FILES.into_iter().zip(&contents) {
            directory.write_file(name, bytes);
        }
        let is_intact = |&slot_index: &u8| {
            let range = BLOCK_SIZE * usize::from(slot_index + 1)..BLOCK_SIZE * usize::from(slot_index + 2);
            contents.iter().any(|bytes| bytes.get(range.clone()) == sample.bytes.get(range.clone()))
        };
        let intact_ids: BTreeSet<_> = (0..RECORD_COUNT).filter(is_intact).map(create_id).collect();
        let Ok(mut store) = open_store() else {
            prop_assert!(intact_ids.is_empty());
            return Ok(());
        };
        let slots = store.list_slots().unwrap();
        prop_assert!(intact_ids.iter().all(|&id| slots.iter().any(|slot| slot.id == id)));
        let live_ids = list_live_ids(&mut store);
        prop_assert!(live_ids.is_subset(&list_expected_ids()));
        prop_assert!(live_ids.is_superset(&(&intact_ids & &list_expected_ids())));
        prop_assert!(KEY_FILES.map(|name| directory.read_bytes(name)) == contents, "reading modified a key file");

        store.repair_metadata().unwrap();
        drop(store);
        let repaired_slots = open_store().unwrap().list_slots().unwrap();
        prop_assert!(repaired_slots.len() == slots.len() && slots.iter().all(|slot| repaired_slots.contains(slot)));
    });
}

#[test]
fn displaced_slots_in_one_file_are_repaired_from_the_other() {
    let directory = TestDirectory::new();
    drop(create_sample_store(&directory));
    let expected_bytes = directory.read_bytes(KEY_FILES[0]);
    let shift_blocks: fn(&mut Vec<u8>) = |bytes| _ = bytes.drain(BLOCK_SIZE..2 * BLOCK_SIZE);
    let misdirect_block: fn(&mut Vec<u8>) = |bytes| bytes.copy_within(4 * BLOCK_SIZE..5 * BLOCK_SIZE, BLOCK_SIZE);
    for name in KEY_FILES {
        for displace_slots in [shift_blocks, misdirect_block] {
            directory.modify_file(name, displace_slots);
            let mut store = Store::open(&directory.resolve_path("data"), None).unwrap();
            store.repair_metadata().unwrap();
            assert!(
                KEY_FILES
                    .iter()
                    .all(|name| directory.read_bytes(name) == expected_bytes)
            );
        }
    }
}
