//! Merges another booth's export, or a licensed set in the OULP-Age layout.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path};
use std::sync::Arc;

use indicatif::ProgressBar;
use jiff::Timestamp;
use rayon::prelude::*;

use super::manifest::{CHECKSUM_FILE, EXPORT_VERSION, MANIFEST_FILE, RECORD_DIRECTORY, compute_checksum, is_export};
use super::withdrawals::read_withdrawal_table;
use super::{ExchangeError, Manifest, Result, WITHDRAWALS_FILE};
use crate::age::GaitObservation;
use crate::dataset::{self, AgeLabels, Dataset, DatasetError, DatasetSubject, SubjectBlocklist};
use crate::io::files::{PathContext, list_files_with_extension};
use crate::store::record::{compute_fingerprint, deserialize_versioned};
use crate::store::{
    EncodedRecord, LegalBasis, MergeId, MergeReport, MergeSource, PAGE_SIZE, PREFETCHED_PAGE_COUNT, Record, RecordBody,
    RecordSummary, RecordedPass, Review, SourceFormat, StoreApi,
};
use crate::visit::Purposes;
use crate::visit::receipt::{RecordId, compute_digest};

pub fn import_records(store: &mut dyn StoreApi, directory: &Path, progress: &ProgressBar) -> Result<MergeReport> {
    if is_export(directory) {
        import_export(store, directory, progress)
    } else {
        import_licensed_set(store, directory, progress)
    }
}

/// Reads an export's files, and verifies each against its checksum.
struct ExportReader<'a> {
    directory: &'a Path,
    checksums_by_name: BTreeMap<&'a str, &'a str>,
}

impl ExportReader<'_> {
    fn read_file(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.directory.join(name);
        let bytes = std::fs::read(&path).with_path(&path)?;
        if self.checksums_by_name.get(name) != Some(&&*compute_checksum(&bytes)) {
            return Err(ExchangeError::ChecksumMismatch { path });
        }
        Ok(bytes)
    }

    /// Returns `None` for a file that is intact but no record, such as an image.
    fn read_record(&self, name: &str) -> Result<Option<EncodedRecord>> {
        let bytes = self.read_file(name)?;
        if !name.starts_with(RECORD_DIRECTORY) {
            return Ok(None);
        }
        let record = deserialize_versioned::<EncodedRecord>(&bytes).filter(|record| record.decode().is_some());
        record.map(Some).ok_or_else(|| ExchangeError::InvalidRecord {
            path: self.directory.join(name),
        })
    }

    fn read_manifest(&self) -> Result<Manifest> {
        let path = self.directory.join(MANIFEST_FILE);
        let manifest: Manifest = serde_json::from_slice(&self.read_file(MANIFEST_FILE)?).with_path(&path)?;
        if manifest.version > EXPORT_VERSION {
            return Err(ExchangeError::UnsupportedVersion {
                path,
                version: manifest.version,
            });
        }
        Ok(manifest)
    }
}

fn import_export(store: &mut dyn StoreApi, directory: &Path, progress: &ProgressBar) -> Result<MergeReport> {
    let checksum_path = directory.join(CHECKSUM_FILE);
    let checksum_text = crate::io::text::read_text_file(&checksum_path).with_path(&checksum_path)?;
    let checksums = checksum_text.lines().filter_map(|line| line.trim().split_once("  "));
    let reader = ExportReader {
        directory,
        checksums_by_name: checksums.map(|(sum, name)| (name, sum)).collect(),
    };
    let manifest = reader.read_manifest()?;
    let source = MergeSource {
        name: directory.display().to_string(),
        format: SourceFormat::Export,
        kind: manifest.kind,
        record_count: manifest.record_count,
    };
    store.run_merge(source, |store, merge_id| {
        // The list has no checksum to match: a holder replaces it with a newer one, and deletes the files on it.
        let withdrawals = read_withdrawal_table(&directory.join(WITHDRAWALS_FILE))?;
        let withdrawn_numbers: HashSet<String> = withdrawals.iter().map(|slot| format!("{:08}", slot.number)).collect();
        let is_required = |name: &&str| {
            name.contains('/')
                && Path::new(name)
                    .components()
                    .all(|part| matches!(part, Component::Normal(_)))
                && !name.split(['/', '.']).any(|part| withdrawn_numbers.contains(part))
        };
        // A record file that has lost its checksum line must fail the import, and not be omitted.
        let unlisted_names: Vec<String> = list_files_with_extension(&directory.join(RECORD_DIRECTORY), &["record"])
            .iter()
            .filter_map(|path| Some(format!("{RECORD_DIRECTORY}/{}", path.file_name()?.display())))
            .filter(|name| !reader.checksums_by_name.contains_key(name.as_str()))
            .collect();
        let names = (unlisted_names.iter().map(String::as_str)).chain(reader.checksums_by_name.keys().copied());
        let names: Vec<&str> = names.filter(is_required).collect();
        stage_in_pages(store, merge_id, names, progress, |name| reader.read_record(name))?;
        // Records carry their own labels, so an edit of the label table would otherwise be ignored silently.
        if withdrawals.is_empty() {
            reader.read_file(dataset::LABELS_FILE_NAME)?;
        }
        Ok(withdrawals)
    })
}

fn import_licensed_set(store: &mut dyn StoreApi, directory: &Path, progress: &ProgressBar) -> Result<MergeReport> {
    let set = Dataset::read_age_dataset(directory, &SubjectBlocklist::new())?;
    let canonical_directory = directory.canonicalize().with_path(directory)?;
    let set_name = canonical_directory.file_name().unwrap_or_default().to_string_lossy();
    let import_time = Timestamp::now();
    let source = MergeSource {
        name: directory.display().to_string(),
        format: SourceFormat::LicensedSet,
        kind: store.get_info()?.get_kind(),
        record_count: set.subjects.len(),
    };
    store.run_merge(source, |store, merge_id| {
        dataset::format_exclusions(&set.exclusions)
            .iter()
            .for_each(|line| tracing::warn!("{line}"));
        stage_in_pages(store, merge_id, set.subjects, progress, |subject| {
            Ok(encode_subject(subject, &set_name, import_time)?)
        })?;
        Ok(Vec::new())
    })
}

/// Stages the record that `read_record` returns for each of `sources`. The next pages are read while one is staged.
fn stage_in_pages<T: Send>(
    store: &mut dyn StoreApi,
    merge_id: MergeId,
    sources: Vec<T>,
    progress: &ProgressBar,
    read_record: impl Fn(T) -> Result<Option<EncodedRecord>> + Send + Sync,
) -> Result<()> {
    progress.set_length(sources.len() as u64);
    std::thread::scope(|scope| {
        let (page_sender, page_receiver) = crossbeam_channel::bounded(PREFETCHED_PAGE_COUNT);
        scope.spawn(move || {
            let mut sources = sources.into_iter();
            while sources.len() > 0 {
                let page: Vec<T> = sources.by_ref().take(PAGE_SIZE).collect();
                progress.inc(page.len() as u64);
                let records = page
                    .into_par_iter()
                    .filter_map(|source| read_record(source).transpose());
                if page_sender.send(records.collect::<Result<Vec<_>>>()).is_err() {
                    return;
                }
            }
        });
        (page_receiver.into_iter()).try_for_each(|records| Ok(store.stage_records(merge_id, records?)?))
    })
}

/// Returns `None` for a subject that has no GEI.
fn encode_subject(
    mut subject: DatasetSubject<AgeLabels>,
    set_name: &str,
    import_time: Timestamp,
) -> Result<Option<EncodedRecord>, DatasetError> {
    let AgeLabels { age, gender, measures } = subject.labels;
    let Some(gei) = subject.gei_sources.remove(0).load_gei()? else {
        tracing::warn!("{} is left out: its sequence has too few silhouettes", subject.id);
        return Ok(None);
    };
    let summary = RecordSummary {
        id: RecordId(compute_digest(&[subject.id.as_bytes(), gei.as_pixels()])),
        number: 0,
        creation_time: import_time,
        expiry_time: None,
        purposes: Purposes {
            age: true,
            recognition: false,
        },
        age,
        is_age_after_reveal: false,
        gender,
        estimate: None,
        review: Review::default(),
        fingerprint: compute_fingerprint(&gei),
        observation: Arc::new(GaitObservation {
            downsampled_gei: gei.to_downsampled(),
            measures,
        }),
    };
    let body = RecordBody {
        legal_basis: LegalBasis::Licence {
            source: set_name.into(),
        },
        software_version: env!("CARGO_PKG_VERSION").into(),
        geometry: None,
        passes: vec![RecordedPass {
            gei,
            measures,
            silhouettes: Vec::new(),
        }],
    };
    Ok(Some(Record { summary, body }.encode()))
}
