//! Writes records in a research layout, with what another booth needs to merge them.

use std::fs::{DirBuilder, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use indicatif::ProgressBar;
use jiff::Timestamp;
use rayon::prelude::*;

use super::manifest::{CHECKSUM_FILE, EXPORT_VERSION, MANIFEST_FILE, RECORD_DIRECTORY, compute_checksum};
use super::tables::{ExportEntry, format_tables};
use super::{
    ExchangeError, ExportLayout, Manifest, Result, WITHDRAWALS_FILE, data_sheet, format_withdrawal_table,
    list_withdrawals, opengait,
};
use crate::dataset;
use crate::io::files::{self, FileError, PathContext};
use crate::io::writeback::WritebackThread;
use crate::store::query::Eligibility;
use crate::store::record::serialize_versioned;
use crate::store::{AuditAction, EncodedRecord, Record, RecordedPass, ResearchFilter, StoreApi, fat};
use crate::visit::Purpose;

/// Of an export's directories, [`RECORD_DIRECTORY`] has the longest names, and so is the first to be full.
const MAX_FAT_RECORD_COUNT: usize = fat::compute_max_file_count("00000000.record".len());

/// The export's own directory restricts access.
const SUBDIRECTORY_MODE: u32 = 0o777;

#[derive(Clone, Copy)]
pub struct ExportOptions {
    pub layout: ExportLayout,
    pub purpose: Purpose,
    pub excludes_licensed: bool,
}

/// On failure, `directory` is removed.
pub fn export_records(
    store: &mut dyn StoreApi,
    directory: &Path,
    options: ExportOptions,
    progress: &ProgressBar,
) -> Result<Manifest> {
    if directory.exists() && directory.read_dir().with_path(directory)?.next().is_some() {
        return Err(ExchangeError::DirectoryNotEmpty {
            directory: directory.into(),
        });
    }
    DirBuilder::new()
        .recursive(true)
        .mode(0o750)
        .create(directory)
        .with_path(directory)?;
    write_export(store, directory, options, progress).inspect_err(|_| _ = std::fs::remove_dir_all(directory))
}

fn write_export(
    store: &mut dyn StoreApi,
    directory: &Path,
    options: ExportOptions,
    progress: &ProgressBar,
) -> Result<Manifest> {
    let filter = ResearchFilter {
        purpose: options.purpose,
        time: Timestamp::now(),
        // Licensed sets have no silhouette sequences.
        excludes_licensed: options.excludes_licensed || options.layout == ExportLayout::Opengait,
    };
    let selection = store.count_selection(filter)?;
    // The file system would report a full disk, and only after most of the export.
    if selection.eligible_count > MAX_FAT_RECORD_COUNT && fat::is_on_fat(directory) {
        return Err(ExchangeError::TooManyRecordsForFat {
            directory: directory.into(),
            record_count: selection.eligible_count,
            max_record_count: MAX_FAT_RECORD_COUNT,
        });
    }
    if selection.expired_count > 0 {
        let day = filter.time.strftime("%F");
        tracing::warn!(
            "{} records are left out, as they have expired if it really is {day}",
            selection.expired_count
        );
    }
    // Logged before any record leaves the store, so that an interrupted export is in the log too.
    store.append_audit_entry(AuditAction::Export, selection.eligible_count)?;

    let writeback = WritebackThread::spawn_thread(directory).with_path(directory)?;
    let checksum_path = directory.join(CHECKSUM_FILE);
    let mut checksums = BufWriter::new(File::create(&checksum_path).with_path(&checksum_path)?);
    let mut entries = Vec::new();
    let mut undecodable_count = 0;
    let damaged_numbers = store.for_each_page(progress, |records| {
        let eligible = records
            .par_iter()
            .filter(|record| filter.classify_summary(&record.summary) == Eligibility::Eligible);
        let outputs = eligible.map(|record| write_record(directory, record, options.layout));
        for output in outputs.collect::<Result<Vec<_>, FileError>>()? {
            match output {
                Some((entry, checksum_lines)) => {
                    checksums
                        .write_all(checksum_lines.as_bytes())
                        .with_path(&checksum_path)?;
                    entries.push(entry);
                }
                None => undecodable_count += 1,
            }
        }
        Ok::<_, ExchangeError>(())
    })?;
    // The store's order would reveal the order of the visits.
    entries.sort_by_key(|entry| entry.number);

    let info = store.get_info()?;
    let manifest = Manifest {
        version: EXPORT_VERSION,
        kind: info.get_kind(),
        layout: options.layout,
        purpose: options.purpose,
        creation_time: filter.time,
        record_count: entries.len(),
        licensed_count: entries.iter().filter(|entry| entry.is_licensed).count(),
        damaged_count: damaged_numbers.len() + undecodable_count + info.damaged_key_count,
        held_for_review_count: selection.held_for_review_count,
    };
    let mut text_files = format_tables(&entries, options.layout);
    text_files.extend([
        (WITHDRAWALS_FILE, format_withdrawal_table(&list_withdrawals(store)?)),
        ("DATASHEET.md", data_sheet::format_data_sheet(&manifest, &entries)),
        (
            MANIFEST_FILE,
            serde_json::to_string_pretty(&manifest).with_path(directory)? + "\n",
        ),
    ]);
    if options.layout == ExportLayout::Opengait {
        text_files.push((dataset::PARTITION_FILE_NAME, opengait::format_partition(&entries)));
    }
    for (name, text) in text_files {
        checksums
            .write_all(write_file(directory, name, text.as_bytes())?.as_bytes())
            .with_path(&checksum_path)?;
    }
    if options.layout == ExportLayout::OulpAge {
        std::fs::create_dir_all(directory.join(dataset::GEI_DIRECTORY)).with_path(directory)?;
    }
    checksums
        .flush()
        .and_then(|()| writeback.finish_writes())
        .with_path(&checksum_path)?;
    Ok(manifest)
}

/// Returns the file's line in [`CHECKSUM_FILE`].
fn write_file(directory: &Path, name: &str, bytes: &[u8]) -> Result<String, FileError> {
    let path = directory.join(name);
    files::write_new_file(&path, bytes, SUBDIRECTORY_MODE).with_path(&path)?;
    Ok(format!("{}  {name}\n", compute_checksum(bytes)))
}

/// Returns the record's table entry and checksum lines, or `None` if its body is corrupt.
fn write_record(
    directory: &Path,
    encoded: &EncodedRecord,
    layout: ExportLayout,
) -> Result<Option<(ExportEntry, String)>, FileError> {
    let Some(record) = encoded.decode() else {
        return Ok(None);
    };
    let record_name = format!("{RECORD_DIRECTORY}/{:08}.record", record.summary.number);
    let mut checksum_lines = write_file(directory, &record_name, &serialize_versioned(encoded))?;
    for (name, bytes) in encode_images(&record, layout).with_path(directory)? {
        checksum_lines += &write_file(directory, &name, &bytes)?;
    }
    Ok(Some((ExportEntry::from_record(&record), checksum_lines)))
}

/// The relative path and the content of each image file. A single pass is `A1`, the pass whose belongings are labelled.
fn encode_images(record: &Record, layout: ExportLayout) -> io::Result<Vec<(String, Vec<u8>)>> {
    let number = record.summary.number;
    let encode_gei =
        |name: String, pass: &RecordedPass| io::Result::Ok((name, files::encode_png(&pass.gei.to_image())?));
    let passes = (1..).zip(&record.body.passes);
    match layout {
        ExportLayout::OulpAge => {
            let name = format!("{}/{number:08}.png", dataset::GEI_DIRECTORY);
            Ok(vec![encode_gei(name, record.get_main_pass())?])
        }
        ExportLayout::OulpBag => passes
            .map(|(pass_number, pass)| encode_gei(format!("GEI/{number:08}/A{pass_number}.png"), pass))
            .collect(),
        ExportLayout::Opengait => {
            let mut sequence_files = Vec::new();
            for (pass_number, pass) in passes {
                sequence_files.extend(opengait::encode_sequence(
                    &format!("{number:08}/A{pass_number}"),
                    &pass.silhouettes,
                )?);
            }
            Ok(sequence_files)
        }
    }
}
