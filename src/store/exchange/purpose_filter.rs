//! Restricts `evaluate` to walks that were donated for its purpose, and are neither withdrawn nor expired.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use jiff::Timestamp;
use rayon::prelude::*;

use super::manifest::{MANIFEST_FILE, is_export};
use super::tables::get_split_subset;
use super::{DETAILS_FILE, ExchangeError, ExportLayout, Manifest, Result, WITHDRAWALS_FILE};
use crate::dataset::{
    AgeLabels, Dataset, DatasetError, DatasetSubject, GeiSource, SubjectBlocklist, SubjectExclusion, normalise_id,
};
use crate::gait::CarryingLabel;
use crate::io::files::PathContext;
use crate::io::table::{CsvError, CsvRow, CsvTable};
use crate::io::text::parse_date;
use crate::store::query::Eligibility;
use crate::store::{EncodedRecord, Record, ResearchFilter, StoreApi, StoreError, StoreKind};
use crate::visit::Purpose;

const DAMAGED_REASON: &str = "the record is damaged";

/// The restrictions on the walks in a directory.
#[derive(Default)]
pub struct UsageRestrictions {
    /// `None` unless the directory is a booth's export.
    pub kind: Option<StoreKind>,
    pub excluded_ids: SubjectBlocklist,
}

/// The export that `directory` is or lies in: a part of an export has the restrictions of the whole.
pub fn find_enclosing_export(directory: &Path) -> Option<PathBuf> {
    if is_export(directory) {
        return Some(directory.into());
    }
    directory
        .canonicalize()
        .ok()?
        .parent()
        .filter(|parent| parent.join(MANIFEST_FILE).exists())
        .map(Into::into)
}

/// Fails if `directory` is an export for another `purpose`, or in none of `accepted_layouts`.
pub fn read_restrictions(
    directory: &Path,
    purpose: Purpose,
    accepted_layouts: &[ExportLayout],
) -> Result<UsageRestrictions> {
    if !is_export(directory) {
        return Ok(UsageRestrictions::default());
    }
    let path = directory.join(MANIFEST_FILE);
    let manifest: Manifest =
        serde_json::from_str(&crate::io::text::read_text_file(&path).with_path(&path)?).with_path(&path)?;
    if manifest.purpose != purpose {
        return Err(ExchangeError::WrongPurpose {
            directory: directory.into(),
            actual: manifest.purpose,
            required: purpose,
        });
    }
    if !accepted_layouts.contains(&manifest.layout) {
        return Err(ExchangeError::WrongLayout {
            directory: directory.into(),
            required: accepted_layouts[0],
        });
    }
    Ok(UsageRestrictions {
        kind: Some(manifest.kind),
        excluded_ids: read_excluded_ids(directory)?,
    })
}

fn read_excluded_ids(directory: &Path) -> Result<SubjectBlocklist, DatasetError> {
    let mut excluded_ids = SubjectBlocklist::new();
    let today = jiff::tz::Offset::UTC.to_datetime(Timestamp::now()).date();
    let details = CsvTable::read_file(&directory.join(DETAILS_FILE), &["ID", "Keep_until"])?;
    for row in details.iter_rows() {
        let row = row?;
        let text = row.get_text(details.require_column("Keep_until")?);
        let expiry_day = (!text.is_empty()).then(|| parse_date(text)).transpose();
        let expiry_day = expiry_day.map_err(|cause| row.create_error(format!("Keep_until is {text:?}: {cause}")))?;
        if expiry_day.is_some_and(|day| day < today) {
            excluded_ids.insert(parse_record_number(&details, &row)?, "the consent has expired");
        }
    }
    let withdrawals = CsvTable::read_file(&directory.join(WITHDRAWALS_FILE), &["ID"])?;
    for row in withdrawals.iter_rows() {
        excluded_ids.insert(parse_record_number(&withdrawals, &row?)?, "the donor has withdrawn");
    }
    Ok(excluded_ids)
}

/// Rejects an id that a spreadsheet has reformatted, as it would exclude nobody.
fn parse_record_number(table: &CsvTable, row: &CsvRow) -> Result<String, CsvError> {
    let id = row.get_text(table.require_column("ID")?);
    let is_number = !id.is_empty() && normalise_id(id).bytes().all(|byte| byte.is_ascii_digit());
    if is_number {
        Ok(normalise_id(id))
    } else {
        Err(row.create_error(format!("{id:?} is not a record's number")))
    }
}

/// The store's records that were donated for age research, split as an export splits them.
pub fn load_age_set(store: &mut dyn StoreApi, progress: &ProgressBar) -> Result<Dataset<AgeLabels>, StoreError> {
    load_set(store, Purpose::Age, progress, |record| {
        let pass = record.get_main_pass();
        let labels = AgeLabels {
            age: record.summary.age,
            gender: record.summary.gender,
            measures: pass.measures,
        };
        (labels, vec![GeiSource::InMemory(pass.gei.clone())])
    })
}

/// The store's records that were donated for recognition research, with every pass.
pub fn load_recognition_set(
    store: &mut dyn StoreApi,
    progress: &ProgressBar,
) -> Result<Dataset<Option<CarryingLabel>>, StoreError> {
    load_set(store, Purpose::Recognition, progress, |record| {
        (
            record.summary.review.carrying,
            record
                .body
                .passes
                .into_iter()
                .map(|pass| GeiSource::InMemory(pass.gei))
                .collect(),
        )
    })
}

fn load_set<L: Send>(
    store: &mut dyn StoreApi,
    purpose: Purpose,
    progress: &ProgressBar,
    extract: impl Fn(Record) -> (L, Vec<GeiSource>) + Sync,
) -> Result<Dataset<L>, StoreError> {
    let filter = ResearchFilter {
        purpose,
        time: Timestamp::now(),
        excludes_licensed: false,
    };
    let to_subject = |encoded: &EncodedRecord| {
        let record = match filter.classify_summary(&encoded.summary) {
            Eligibility::Eligible => encoded.decode().ok_or(DAMAGED_REASON),
            Eligibility::HeldForReview => Err("it is held back for review"),
            Eligibility::Excluded | Eligibility::Expired => return None,
        };
        let id = format!("{:08}", encoded.summary.number);
        Some((
            id.clone(),
            record.map(&extract).map(|(labels, gei_sources)| DatasetSubject {
                id,
                labels,
                gei_sources,
            }),
        ))
    };
    let mut set = Dataset::default();
    let damaged_numbers = store.for_each_page(progress, |records| {
        let subjects: Vec<_> = records.par_iter().filter_map(to_subject).collect();
        for (id, subject) in subjects {
            set.add_subject(&id, subject);
        }
        Ok::<_, StoreError>(())
    })?;
    set.exclusions.extend(
        damaged_numbers
            .into_iter()
            .map(|number| SubjectExclusion::new(format!("{number:08}"), DAMAGED_REASON)),
    );
    if let damaged_key_count @ 1.. = store.get_info()?.damaged_key_count {
        tracing::warn!("{damaged_key_count} records are left out, as their keys are damaged");
    }
    set.subjects.sort_by(|first, second| first.id.cmp(&second.id));
    set.assign_split(|subject| get_split_subset(subject.id.parse().unwrap_or_default()));
    Ok(set)
}
