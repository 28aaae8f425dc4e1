//! A backup's record file and key files.

use std::collections::BTreeSet;
use std::ops::Range;

use gaitbooth::store::backup::{DateCheck, RestoreMode, RestoreOptions, create_backup, restore_backups};
use gaitbooth::visit::receipt::RecordId;
use indicatif::ProgressBar;
use proptest::prelude::*;
use proptest::sample::select;

use super::create_config;
use super::key_files::{BLOCK_SIZE, create_key_sample};
use super::mutator::{Sample, generate_mutations};
use super::sample_store::{create_sample_store, list_expected_ids, list_live_ids, open_store};
use crate::harness::TestDirectory;

const LENGTH_SIZE: usize = size_of::<u32>();
const KEY_FILES: &[&str] = &["keys", "keys.replica"];

fn list_frames(bytes: &[u8]) -> Vec<(RecordId, Range<usize>)> {
    let mut frames = Vec::new();
    let mut start = 0;
    while let Some((length, content)) = bytes[start..].split_first_chunk() {
        let end = start + LENGTH_SIZE + u32::from_le_bytes(*length) as usize;
        frames.push((RecordId(*content.first_chunk().unwrap()), start..end));
        start = end;
    }
    frames
}

#[test]
fn every_intact_frame_is_restored_and_the_others_are_counted() {
    let directory = TestDirectory::new();
    let progress = ProgressBar::hidden();
    let backup_directory = directory.resolve_path("backups");
    let backup = create_backup(&mut create_sample_store(&directory), &backup_directory, &progress).unwrap();
    let write_file = |name, bytes: &[u8]| std::fs::write(backup.path.join(name), bytes).unwrap();
    let bytes = std::fs::read(backup.path.join("sealed")).unwrap();
    let frames = list_frames(&bytes);
    // The frame's length, its id, and the summary's length.
    let field_offsets = [0, LENGTH_SIZE, LENGTH_SIZE + size_of::<RecordId>()];
    let offsets = frames
        .iter()
        .flat_map(|(_, range)| field_offsets.map(|offset| range.start + offset));
    let sample = Sample::from_binary(bytes, offsets);
    let key_sample = create_key_sample(std::fs::read(backup.path.join(KEY_FILES[0])).unwrap());
    let recovery_key = directory.read_recovery_key();
    let options = RestoreOptions {
        recovery_key: Some(&recovery_key),
        mode: RestoreMode::Drill,
        date_check: DateCheck::Required,
    };
    let strategy = (generate_mutations(), generate_mutations(), select(KEY_FILES));
    proptest!(create_config(16), |((mutations, key_mutations, key_file) in strategy)| {
        let bytes = sample.apply_mutations(&mutations);
        write_file("sealed", &bytes);
        KEY_FILES.iter().for_each(|name| write_file(name, &key_sample.bytes));
        let key_bytes = key_sample.apply_mutations(&key_mutations);
        write_file(key_file, &key_bytes);

        let target = TestDirectory::new();
        let mut store = open_store(&target.resolve_path("data"));
        let report = restore_backups(&mut store, &backup_directory, options, &progress).unwrap();
        let is_intact = |range: &Range<usize>| memchr::memmem::find(&bytes, &sample.bytes[range.clone()]).is_some();
        let intact_ids: BTreeSet<_> = frames.iter().filter(|(_, range)| is_intact(range)).map(|(id, _)| *id).collect();
        let live_ids = list_live_ids(&mut store);
        prop_assert!(live_ids.is_superset(&intact_ids) && live_ids.is_subset(&list_expected_ids()));
        prop_assert!(live_ids.iter().all(|&id| store.load_record(id).is_ok()));
        // Extra blocks in a key file that has lost its header may be slots, and so count as damaged.
        let extra_block_count = key_bytes.len().saturating_sub(key_sample.bytes.len()) / BLOCK_SIZE;
        let lost_count = frames.len() - live_ids.len();
        prop_assert!((lost_count..=lost_count + extra_block_count).contains(&report.damaged_count));
    });
}
