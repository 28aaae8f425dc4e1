//! The figures that the staff console displays, and the report that it copies to a USB drive.

use std::path::Path;

use super::accuracy::{AgeAccuracy, EstimateScore, compute_group_accuracies};
use super::counters::VisitCounts;
use super::period::PeriodCounts;
use super::report::render_visitor_report;
use crate::age::{Gender, StatedAge};
use crate::io::files::{self, PathContext};
use crate::settings::MuseumSettings;
use crate::station::record_service::RecordService;
use crate::store::{RecordMetadata, ReviewStatus, StoreError};

/// The last row of the age pyramid also counts all older donors.
const DECADE_COUNT: usize = 10;

#[derive(Clone, Default)]
pub struct BoothStatistics {
    pub visit_counts: VisitCounts,
    /// Donor counts, with a row for each decade of age.
    pub age_pyramid: [GenderCounts; DECADE_COUNT],
    pub minor_accuracy: AgeAccuracy,
    pub adult_accuracy: AgeAccuracy,
}

#[derive(Clone, Copy, Default)]
pub struct GenderCounts {
    pub female_count: u32,
    pub male_count: u32,
    /// Includes donors who gave no gender.
    pub other_count: u32,
}

impl BoothStatistics {
    pub(in crate::station) fn compute_from_records(
        visit_counts: VisitCounts,
        records: &RecordService,
    ) -> Result<Self, StoreError> {
        let mut age_pyramid = [GenderCounts::default(); DECADE_COUNT];
        let mut scores = Vec::new();
        let add_summary = |summary: &RecordMetadata| {
            if !summary.is_donated() || summary.review.get_status() == ReviewStatus::Rejected {
                return;
            }
            let row = usize::from(summary.age.0 / 10).min(DECADE_COUNT - 1);
            let counts = &mut age_pyramid[row];
            match summary.gender {
                Some(Gender::Female) => counts.female_count += 1,
                Some(Gender::Male) => counts.male_count += 1,
                Some(Gender::Other) | None => counts.other_count += 1,
            }
            scores.extend(EstimateScore::from_summary(summary));
        };
        records.with_store(|store| store.for_each_metadata(add_summary))?;
        let (minor_scores, adult_scores): (Vec<_>, Vec<_>) = scores
            .into_iter()
            .partition(|score| StatedAge(score.stated_age_y).is_minor());
        Ok(Self {
            visit_counts,
            age_pyramid,
            minor_accuracy: AgeAccuracy::from_scores(&minor_scores),
            adult_accuracy: AgeAccuracy::from_scores(&adult_scores),
        })
    }
}

/// Returns once the page is on the disk of `directory`.
pub fn write_visitor_report(
    period: &PeriodCounts,
    museum: &MuseumSettings,
    records: &RecordService,
    directory: &Path,
) -> Result<(), StoreError> {
    let accuracies = records.with_store(compute_group_accuracies)?;
    let page = render_visitor_report(period, museum, records.get_kind(), &accuracies);
    let dates: String = [period.range.from, period.range.until]
        .into_iter()
        .flatten()
        .map(|date| format!("_{date}"))
        .collect();
    let path = directory.join(format!("gaitbooth-visitors{dates}.html"));
    std::fs::write(&path, page).with_path(&path)?;
    Ok(files::sync_file_system(&path).with_path(&path)?)
}
