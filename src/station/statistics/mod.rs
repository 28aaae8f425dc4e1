//! Anonymous visit counts, and the aggregate figures of the staff console, `stats` and the visitor report.

mod accuracy;
mod availability;
mod counters;
mod daily;
mod figures;
mod period;
mod rejections;
mod report;

pub use accuracy::{AgeAccuracy, GroupAccuracy, compute_group_accuracies};
pub use availability::DowntimeCause;
pub use counters::{VisitCounters, VisitCounts};
pub use daily::{DateRange, DayCounts, MIN_GROUP_SIZE, VisitDetails};
pub use figures::{BoothStatistics, GenderCounts, write_visitor_report};
pub use period::PeriodCounts;
pub use rejections::RejectionTrend;
pub use report::render_visitor_report;
