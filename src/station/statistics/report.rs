//! The visitor report: one page for a manager or a funder.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use super::accuracy::GroupAccuracy;
use super::availability::DowntimeCause;
use super::daily::{DURATION_LIMITS_S, MIN_GROUP_SIZE};
use super::period::PeriodCounts;
use crate::gait::RejectionReason;
use crate::report::{BarList, ChartBar, ColumnChart, render_page};
use crate::settings::MuseumSettings;
use crate::settings::language::Language;
use crate::store::StoreKind;
use crate::visit::VisitOutcome;

/// A longer period has a column for each month.
const MAX_DAILY_COLUMN_COUNT: usize = 92;
const LONG_DATE_FORMAT: &str = "%-d %B %Y";
const SECONDS_PER_HOUR: f64 = 3600.0;

struct VisitorReport<'a> {
    museum: &'a MuseumSettings,
    kind: StoreKind,
    period: &'a PeriodCounts,
    accuracies: &'a [GroupAccuracy],
    today: Date,
}

/// Returns the HTML page. `accuracies` is empty if the records are unreadable.
pub fn render_visitor_report(
    period: &PeriodCounts,
    museum: &MuseumSettings,
    kind: StoreKind,
    accuracies: &[GroupAccuracy],
) -> String {
    let report = VisitorReport {
        museum,
        kind,
        period,
        accuracies,
        today: jiff::ZonedDateTime::now().date(),
    };
    report.render_html()
}

impl VisitorReport<'_> {
    fn render_html(&self) -> String {
        let details = &self.period.details;
        let body = html! {
            div.summary {
                p.subtitle { "The walking-age exhibit, " (self.format_period()) }
                @if self.kind == StoreKind::Simulated {
                    p.caution { "These visitors are simulated. The figures say nothing about people." }
                }
                div.figures {
                    @for (value, label) in self.list_key_figures() { div { b { (value) } (label) } }
                }
                (self.build_visits_chart().render_html())
                div.panels {
                    (build_count_list("How walks ended", self.list_outcomes()).render_html())
                    (self.build_accuracy_list().render_html())
                    (build_count_list("Visits by language", self.list_languages()).render_html())
                    (build_count_list("Visits by length", list_lengths(&details.visits_by_length)).render_html())
                    (self.build_downtime_list().render_html())
                    (self.render_notes())
                }
            }
        };
        match self.museum.name.trim() {
            "" => render_page("Visitor report", &body),
            name => render_page(&format!("{name}: visitor report"), &body),
        }
    }

    /// The first and the last date, without the parts of the range that lie in the future.
    fn get_date_limits(&self) -> Option<(Date, Date)> {
        let PeriodCounts { range, days, .. } = self.period;
        let last_counted_date = days.keys().next_back().copied();
        let first_date = range.from.or(days.keys().next().copied())?;
        let last_date = range
            .until
            .map(|until| until.min(self.today))
            .max(last_counted_date)
            .unwrap_or(self.today);
        Some((first_date, last_date.max(first_date)))
    }

    fn format_period(&self) -> String {
        let format_date = |date: Date| date.strftime(LONG_DATE_FORMAT).to_string();
        match self.get_date_limits() {
            Some((first, last)) if self.period.undated_visit_count == 0 => {
                format!("{} to {}", format_date(first), format_date(last))
            }
            _ => format!("up to {}", format_date(self.period.range.until.unwrap_or(self.today))),
        }
    }

    fn list_key_figures(&self) -> Vec<(String, &'static str)> {
        let details = &self.period.details;
        let format_detail = |count: u64| (details.pooled_visits > 0).then(|| format_rounded_count(count));
        let figures = [
            (Some(format_or_suppress_count(self.period.visit_count)), "visits"),
            (format_detail(details.measured), "with a measured walk"),
            (format_detail(details.repeat_walks), "repeat walks"),
            (format_detail(details.donations), "walks donated"),
            (
                details
                    .compute_mean_length_s()
                    .filter(|_| details.pooled_visits >= MIN_GROUP_SIZE)
                    .map(|length_s| format_duration(length_s.round() as u64)),
                "average visit",
            ),
            (
                self.period
                    .compute_availability()
                    .map(|fraction| format!("{:.1}%", 100.0 * fraction)),
                "of opening hours available",
            ),
        ];
        figures
            .into_iter()
            .map(|(value, label)| (value.unwrap_or("–".into()), label))
            .collect()
    }

    fn build_visits_chart(&self) -> ColumnChart {
        let Some((first_date, last_date)) = self.get_date_limits() else {
            return ColumnChart {
                title: "Visits by day",
                bars: Vec::new(),
            };
        };
        let list_dates = |first: Date, step| {
            first
                .series(step)
                .take_while(|&date| date <= last_date)
                .collect::<Vec<_>>()
        };
        let dates = list_dates(first_date, 1.day());
        let (title, start_dates, label_format) = if dates.len() <= MAX_DAILY_COLUMN_COUNT {
            ("Visits by day", dates, "%-d %b")
        } else {
            (
                "Visits by month",
                list_dates(first_date.first_of_month(), 1.month()),
                "%b %Y",
            )
        };
        let mut counts: BTreeMap<Date, u64> = start_dates.into_iter().map(|date| (date, 0)).collect();
        for (date, day) in &self.period.days {
            if let Some((_, count)) = counts.range_mut(..=date).next_back() {
                *count += day.visits;
            }
        }
        let bars = counts
            .into_iter()
            .map(|(date, count)| create_count_bar(date.strftime(label_format).to_string(), count));
        ColumnChart {
            title,
            bars: bars.collect(),
        }
    }

    fn list_outcomes(&self) -> Vec<(String, u64)> {
        let outcomes = [
            VisitOutcome::Measured,
            VisitOutcome::Silhouette,
            VisitOutcome::Abandoned,
        ]
        .into_iter()
        .chain(RejectionReason::ALL.map(VisitOutcome::Rejected));
        let counts = &self.period.details.outcomes;
        sort_by_count(
            outcomes.filter_map(|outcome| Some((describe_outcome(outcome).into(), *counts.get(outcome.get_name())?))),
        )
    }

    fn list_languages(&self) -> Vec<(String, u64)> {
        let get_name = |code: &String| {
            Language::load_bundle(code, self.museum).map_or(code.clone(), |language| {
                format!("{} ({code})", language.get_text("language"))
            })
        };
        sort_by_count(
            self.period
                .details
                .languages
                .iter()
                .map(|(code, &count)| (get_name(code), count)),
        )
    }

    fn build_accuracy_list(&self) -> BarList {
        let create_bar = |group: &GroupAccuracy| {
            let label = if group.ages == "all" {
                "All of these".into()
            } else {
                format!("Age {}", group.ages)
            };
            let Some(accuracy) = group.accuracy else {
                return ChartBar {
                    label,
                    value: 0.0,
                    text: format!("suppressed: under {MIN_GROUP_SIZE} donors"),
                };
            };
            let text = format!(
                "{:.1} years; {:.0}% in range; {} donors",
                accuracy.mean_absolute_error_y,
                100.0 * accuracy.interval_coverage,
                format_count(accuracy.donor_count as u64)
            );
            ChartBar {
                label,
                value: accuracy.mean_absolute_error_y,
                text,
            }
        };
        BarList {
            title: "Average error of the age guess, to date",
            bars: self.accuracies.iter().map(create_bar).collect(),
        }
    }

    fn build_downtime_list(&self) -> BarList {
        let create_bar = |cause: DowntimeCause| {
            let hours = *self.period.downtime_s.get(cause.get_name())? as f64 / SECONDS_PER_HOUR;
            Some(ChartBar {
                label: describe_downtime(cause).into(),
                value: hours,
                text: format!("{hours:.1} h"),
            })
        };
        BarList {
            title: "Downtime in opening hours",
            bars: DowntimeCause::ALL.into_iter().filter_map(create_bar).collect(),
        }
    }

    fn render_notes(&self) -> Markup {
        html! {
            p.notes {
                "The report identifies nobody. Groups of fewer than " (MIN_GROUP_SIZE) " are merged or suppressed. \
                 Apart from numbers of visits, counts are rounded down to fives, and a day's last few visits may be \
                 counted with a later day. Accuracy compares \
                 each guess with the age that a donor stated; the range is meant to hold 80% of them. Donors choose \
                 to take part, so they may differ from other visitors. "
                @if self.period.undated_visit_count > 0 {
                    "Visits from before the booth kept dates (" (format_or_suppress_count(self.period.undated_visit_count))
                    ") count only as visits and walks. "
                }
                "Made on " (self.today.strftime(LONG_DATE_FORMAT)) "."
            }
        }
    }
}

fn describe_outcome(outcome: VisitOutcome) -> &'static str {
    match outcome {
        VisitOutcome::Measured => "Measured",
        VisitOutcome::Silhouette => "Picture only, by choice",
        VisitOutcome::Abandoned => "Left before walking",
        VisitOutcome::Rejected(RejectionReason::SeveralPeople) => "Several people at once",
        VisitOutcome::Rejected(RejectionReason::CutOff) => "Partly out of view",
        VisitOutcome::Rejected(RejectionReason::NotWalking) => "Not a steady walk",
        VisitOutcome::Rejected(RejectionReason::TooShort) => "Too short",
        VisitOutcome::Rejected(RejectionReason::PoorSilhouette) => "Unclear outline",
        VisitOutcome::Rejected(RejectionReason::CameraMoved) => "Camera moved",
        VisitOutcome::Rejected(RejectionReason::Implausible) => "Implausible measures",
    }
}

fn describe_downtime(cause: DowntimeCause) -> &'static str {
    match cause {
        DowntimeCause::Camera => "Camera not ready",
        DowntimeCause::Staff => "Paused by staff",
        DowntimeCause::Settings => "Settings incomplete",
        DowntimeCause::NotRunning => "Switched off",
    }
}

fn list_lengths(visits_by_length: &[u64]) -> Vec<(String, u64)> {
    let format_bin = |bin_index: usize| match (bin_index.checked_sub(1), DURATION_LIMITS_S.get(bin_index)) {
        (Some(previous), Some(&limit_s)) => format!(
            "{} to {}",
            format_duration(DURATION_LIMITS_S[previous]),
            format_duration(limit_s)
        ),
        (Some(previous), None) => format!("{} or more", format_duration(DURATION_LIMITS_S[previous])),
        (None, _) => format!("Under {}", format_duration(DURATION_LIMITS_S[0])),
    };
    visits_by_length
        .iter()
        .enumerate()
        .map(|(bin_index, &count)| (format_bin(bin_index), count))
        .collect()
}

fn sort_by_count(groups: impl Iterator<Item = (String, u64)>) -> Vec<(String, u64)> {
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    groups
}

/// Merges the smallest groups until none is under [`MIN_GROUP_SIZE`], the merged one included. Omitting a small
/// group instead would let a reader subtract the others from the total.
fn merge_small_groups(mut groups: Vec<(String, u64)>) -> Vec<(String, u64)> {
    let mut merged_count: u64 = groups
        .extract_if(.., |(_, count)| *count < MIN_GROUP_SIZE)
        .map(|(_, count)| count)
        .sum();
    if is_suppressed(merged_count) {
        let Some(smallest_index) = (0..groups.len()).min_by_key(|&index| groups[index].1) else {
            return groups;
        };
        merged_count += groups.remove(smallest_index).1;
    }
    let label = if groups.is_empty() {
        "All together"
    } else {
        "Others together"
    };
    groups.extend((merged_count > 0).then(|| (label.into(), merged_count)));
    groups
}

fn build_count_list(title: &'static str, groups: Vec<(String, u64)>) -> BarList {
    let bars = merge_small_groups(groups)
        .into_iter()
        .map(|(label, count)| create_count_bar(label, round_count_down(count)));
    BarList {
        title,
        bars: bars.collect(),
    }
}

fn create_count_bar(label: String, count: u64) -> ChartBar {
    ChartBar {
        label,
        // The length of a suppressed bar does not depend on `count`.
        value: if is_suppressed(count) {
            MIN_GROUP_SIZE / 2
        } else {
            count
        } as f64,
        text: format_or_suppress_count(count),
    }
}

fn is_suppressed(count: u64) -> bool {
    (1..MIN_GROUP_SIZE).contains(&count)
}

/// To a multiple of [`MIN_GROUP_SIZE`], so that the difference between two reports is never an exact small count.
fn round_count_down(count: u64) -> u64 {
    count - count % MIN_GROUP_SIZE
}

fn format_rounded_count(count: u64) -> String {
    format_or_suppress_count(if is_suppressed(count) {
        count
    } else {
        round_count_down(count)
    })
}

fn format_or_suppress_count(count: u64) -> String {
    if is_suppressed(count) {
        format!("under {MIN_GROUP_SIZE}")
    } else {
        format_count(count)
    }
}

/// With a comma between thousands.
fn format_count(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", format_count(thousands), count % 1000),
    }
}

fn format_duration(duration_s: u64) -> String {
    match (duration_s / 60, duration_s % 60) {
        (0, seconds) => format!("{seconds} s"),
        (minutes, 0) => format!("{minutes} min"),
        (minutes, seconds) => format!("{minutes} min {seconds} s"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::create_proptest_config(200))]
        #[test]
        fn merging_leaves_no_small_group_and_no_remainder(counts in prop::collection::vec(0_u64..12, 0..6)) {
            let total: u64 = counts.iter().sum();
            let merged = merge_small_groups(counts.into_iter().map(|count| (String::new(), count)).collect());
            prop_assert!(merged.iter().all(|&(_, count)| count >= MIN_GROUP_SIZE));
            let shown_total: u64 = merged.iter().map(|&(_, count)| count).sum();
            prop_assert_eq!(shown_total, if total < MIN_GROUP_SIZE { 0 } else { total });
        }
    }
}
