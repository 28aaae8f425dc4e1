//! `gaitbooth stats`: visits by day, as a table, JSON or a one-page report.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::civil::Date;
use serde_json::{Value, json};

use super::store_connection::StoreConnection;
use super::{AppPaths, parse_day, print_line};
use crate::io::files::PathContext;
use crate::report::{ReportCell, ReportTable};
use crate::station::statistics::{
    DateRange, DayCounts, GroupAccuracy, MIN_GROUP_SIZE, PeriodCounts, VisitCounts, VisitDetails,
    compute_group_accuracies, render_visitor_report,
};
use crate::store::{RecordSettings, StoreApi, StoreError, StoreKind};

#[derive(clap::Args)]
pub struct StatsArgs {
    /// The first day, such as 2027-03-01, yesterday or today
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    from: Option<Date>,
    /// The last day, which is included
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    until: Option<Date>,
    /// Print JSON
    #[arg(long = "json")]
    is_json_output: bool,
    /// Also write a one-page report with charts, which identifies nobody
    #[arg(long = "report", value_name = "FILE.html")]
    report_path: Option<PathBuf>,
}

impl StatsArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        if let Some((from, until)) = self.from.zip(self.until) {
            ensure!(from <= until, "--from {from} is after --until {until}");
        }
        let settings = paths.load_settings()?;
        let data_directory = paths.resolve_data_directory();
        let counts = VisitCounts::read_from_directory(&data_directory)?;
        let period = PeriodCounts::from_daily_counts(
            &counts.daily,
            DateRange {
                from: self.from,
                until: self.until,
            },
        );
        let mut kind = StoreKind::Real;
        let accuracies = match load_accuracies(&data_directory, &settings.records, &mut kind) {
            Ok(accuracies) => accuracies,
            // A booth that has not been started yet has no records, which is no error.
            Err(StoreError::NoStore { .. }) if paths.data_directory.is_none() => Vec::new(),
            Err(error) => {
                tracing::warn!("the accuracy is left out: {error}");
                Vec::new()
            }
        };
        if let Some(path) = &self.report_path {
            let page = render_visitor_report(&period, &settings.museum, kind, &accuracies);
            std::fs::write(path, page).with_path(path)?;
        }
        if self.is_json_output {
            print_line(convert_to_json(&period, &accuracies, kind))?;
        } else {
            print_line(format_as_text(&period, &accuracies))?;
        }
        Ok(())
    }
}

/// Sets `kind` even if the records cannot be decrypted.
fn load_accuracies(
    data_directory: &Path,
    settings: &RecordSettings,
    kind: &mut StoreKind,
) -> Result<Vec<GroupAccuracy>, StoreError> {
    match StoreConnection::open(data_directory, settings)? {
        StoreConnection::Remote(mut client) => {
            *kind = client.get_info()?.get_kind();
            client.compute_accuracies()
        }
        StoreConnection::Local(mut store) => {
            *kind = store.get_info()?.get_kind();
            compute_group_accuracies(&mut store)
        }
    }
}

/// Adds the fields of `details` to `object`. They are `null` if there are no `details`.
fn add_detail_fields(mut object: Value, details: Option<&VisitDetails>) -> Value {
    let mut fields = json!(details.cloned().unwrap_or_default());
    fields["mean_length_s"] = json!(details.and_then(VisitDetails::compute_mean_length_s));
    for (name, value) in fields.as_object().into_iter().flatten() {
        object[name] = details.map_or(Value::Null, |_| value.clone());
    }
    object
}

fn convert_to_json(period: &PeriodCounts, accuracies: &[GroupAccuracy], kind: StoreKind) -> Value {
    let convert_day = |(date, day): (&Date, &DayCounts)| {
        let object =
            json!({ "day": date, "visits": day.visits, "available_s": day.available_s, "downtime_s": day.downtime_s });
        add_detail_fields(object, get_displayed_details(day).as_ref())
    };
    let object = json!({
        "from": period.range.from,
        "until": period.range.until,
        "kind": kind,
        "visits": period.visit_count,
        "undated_visits": period.undated_visit_count,
        "available_s": period.available_s,
        "downtime_s": period.downtime_s,
        "days": period.days.iter().map(convert_day).collect::<Value>(),
        "age_groups": accuracies,
    });
    add_detail_fields(object, Some(&period.details))
}

/// A day without visits has nothing to withhold.
fn get_displayed_details(day: &DayCounts) -> Option<VisitDetails> {
    day.details.clone().or((day.visits == 0).then(VisitDetails::default))
}

fn format_as_text(period: &PeriodCounts, accuracies: &[GroupAccuracy]) -> String {
    let create_row = |label: String, visit_count: u64, details: Option<&VisitDetails>, downtime_s: u64| {
        let create_cell =
            |count: Option<u64>| count.map_or(ReportCell::Empty, |count| ReportCell::Count(count as usize));
        vec![
            ReportCell::Text(label),
            create_cell(Some(visit_count)),
            create_cell(details.map(|details| details.measured)),
            create_cell(details.map(|details| details.repeat_walks)),
            create_cell(details.map(|details| details.donations)),
            create_cell(
                details
                    .and_then(VisitDetails::compute_mean_length_s)
                    .map(|length_s| length_s.round() as u64),
            ),
            create_cell(Some(downtime_s / 60)),
        ]
    };
    let mut rows = Vec::new();
    if period.undated_visit_count > 0 {
        rows.push(create_row("undated".into(), period.undated_visit_count, None, 0));
    }
    for (date, day) in &period.days {
        rows.push(create_row(
            date.to_string(),
            day.visits,
            get_displayed_details(day).as_ref(),
            day.downtime_s.values().sum(),
        ));
    }
    rows.push(create_row(
        "total".into(),
        period.visit_count,
        Some(&period.details),
        period.downtime_s.values().sum(),
    ));
    let header = [
        "day",
        "visits",
        "measured",
        "repeat walks",
        "donations",
        "mean length (s)",
        "downtime (min)",
    ];
    let mut text = ReportTable::new(header, rows).to_string().trim_start().to_owned();
    if period
        .days
        .values()
        .any(|day| day.visits != day.details.as_ref().map_or(0, |details| details.pooled_visits))
    {
        text += &format!(
            "\nDetails are dated {MIN_GROUP_SIZE} visits at a time, so those of a day's last visits may be counted with a later day."
        );
    }
    let create_accuracy_row = |group: &GroupAccuracy| {
        let accuracy = group.accuracy?;
        Some(vec![
            ReportCell::from_text(&group.ages),
            ReportCell::Count(accuracy.donor_count),
            ReportCell::Number(accuracy.mean_absolute_error_y),
            ReportCell::Fraction(accuracy.interval_coverage),
        ])
    };
    let accuracy_table = ReportTable::new(
        ["ages", "donors", "mean error (years)", "within range"],
        accuracies.iter().filter_map(create_accuracy_row),
    );
    if !accuracy_table.rows.is_empty() {
        text += &format!("\n\nAccuracy to date, without groups of under {MIN_GROUP_SIZE} donors:{accuracy_table}");
    }
    text
}
