//! An export's label tables. No cell holds free text, so none needs quoting.

use jiff::Timestamp;

use super::ExportLayout;
use crate::age::{Gender, StatedAge};
use crate::dataset::{self, SplitSubset};
use crate::gait::{CarryingLabel, GaitMeasures};
use crate::store::{Record, ReviewStatus};

pub const DETAILS_FILE: &str = "details.csv";
const PASS_COLUMN_COUNT: usize = 3;

/// What the tables hold of one record.
pub(super) struct ExportEntry {
    pub number: u32,
    pub age: StatedAge,
    is_age_after_reveal: bool,
    pub gender: Option<Gender>,
    pub is_licensed: bool,
    review_status: ReviewStatus,
    carrying: Option<CarryingLabel>,
    expiry_time: Option<Timestamp>,
    measures: GaitMeasures,
    pass_count: usize,
}

impl ExportEntry {
    pub fn from_record(record: &Record) -> Self {
        let summary = &record.summary;
        Self {
            number: summary.number,
            age: summary.age,
            is_age_after_reveal: summary.is_age_after_reveal,
            gender: summary.gender,
            is_licensed: !summary.is_donated(),
            review_status: summary.review.get_status(),
            carrying: summary.review.carrying,
            expiry_time: summary.expiry_time,
            measures: record.get_main_pass().measures,
            pass_count: record.body.passes.len(),
        }
    }

    fn format_labels(&self) -> String {
        let gender_code = match self.gender {
            Some(Gender::Female) => "F",
            Some(Gender::Male) => "M",
            Some(Gender::Other) => "X",
            None => "-",
        };
        format!("{},{gender_code}", self.age.0)
    }

    fn format_measures(&self) -> String {
        self.measures
            .to_values()
            .map(|value| value.map(|value| format!("{value:.4}")).unwrap_or_default())
            .join(",")
    }

    fn format_details(&self) -> String {
        let expiry_day = self
            .expiry_time
            .map(|time| time.strftime("%F").to_string())
            .unwrap_or_default();
        let legal_basis = if self.is_licensed { "licence" } else { "consent" };
        let age_flag = u8::from(self.is_age_after_reveal);
        format!("{expiry_day},{:?},{legal_basis},{age_flag}", self.review_status)
    }

    fn format_bag_flags(&self) -> String {
        let pass_flags = (0..PASS_COLUMN_COUNT).map(|pass_index| pass_index < self.pass_count);
        let flags = pass_flags.chain(CarryingLabel::ALL.map(|label| self.carrying == Some(label)));
        flags
            .map(|is_set| if is_set { "1" } else { "0" })
            .collect::<Vec<_>>()
            .join(",")
    }
}

/// Each table's file name and text.
pub(super) fn format_tables(entries: &[ExportEntry], layout: ExportLayout) -> Vec<(&'static str, String)> {
    let format_table = |header: &str, format_cells: fn(&ExportEntry) -> String| -> String {
        let rows = entries
            .iter()
            .map(|entry| format!("{:08},{}\n", entry.number, format_cells(entry)));
        [format!("{header}\n")].into_iter().chain(rows).collect()
    };
    let mut tables = vec![
        (
            dataset::LABELS_FILE_NAME,
            format_table("ID,Age,Gender", ExportEntry::format_labels),
        ),
        (
            dataset::MEASURES_FILE_NAME,
            format_table(
                &format!("ID,{}", GaitMeasures::COLUMN_NAMES.join(",")),
                ExportEntry::format_measures,
            ),
        ),
        (
            DETAILS_FILE,
            format_table(
                "ID,Keep_until,Review,Grounds,Age_after_reveal",
                ExportEntry::format_details,
            ),
        ),
    ];
    for (subset, file_name) in SplitSubset::BOTH.into_iter().zip(dataset::SPLIT_LIST_FILE_NAMES) {
        let members = entries.iter().filter(|entry| get_split_subset(entry.number) == subset);
        tables.push((
            file_name,
            members.map(|entry| format!("{:08}\n", entry.number)).collect(),
        ));
    }
    if layout == ExportLayout::OulpBag {
        let header = format!(
            "A1 to A3: 1 where the pass exists\n\
             NoCO to CpCO: 1 for the carrying label of A1; all 0 where it is not labelled\n\
             Subject_id,A1,A2,A3,{}",
            CarryingLabel::ALL.map(CarryingLabel::get_code).join(",")
        );
        tables.push((
            dataset::ID_LIST_FILE_NAME,
            format_table(&header, ExportEntry::format_bag_flags).replace('\n', "\r\n"),
        ));
    }
    tables
}

/// Depends only on `number`, so that no record changes its subset as the store grows.
pub(super) fn get_split_subset(number: u32) -> SplitSubset {
    if number.is_multiple_of(2) {
        SplitSubset::Training
    } else {
        SplitSubset::Test
    }
}
