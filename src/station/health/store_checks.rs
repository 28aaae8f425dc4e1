//! The findings about the records, their backups and the exchange.

use std::time::Duration;

use jiff::Timestamp;

use crate::settings::Settings;
use crate::station::finding::{FindingMessage, HealthFinding, Severity};
use crate::station::record_service::{ExchangeStatus, StoreStatus};

/// A backup that is older than this many whole days is a warning.
const MAX_BACKUP_AGE_DAYS: u64 = 2;
/// Allows for a stick that is carried once a week.
const MAX_EXCHANGE_AGE_DAYS: u64 = 7;
/// Allows for a first round that writes a large store to a slow stick.
const ROUND_TIMEOUT: Duration = Duration::from_mins(10);

/// The findings that a running booth and `doctor` both report. A booth without an exchange has none about it.
pub fn check_store(status: &StoreStatus, settings: &Settings, now: Timestamp) -> Vec<HealthFinding> {
    if status.is_loading {
        return vec![FindingMessage::new("records-loading").into_finding(Severity::Ok, "records")];
    }
    let mut findings = vec![check_records(status), check_backup(status, settings, now)];
    if settings.records.exchange_dir.is_some() || status.exchange.last_round_time.is_some() {
        findings.push(check_exchange(&status.exchange, now));
    }
    findings
}

fn count_days_since(time: Timestamp, now: Timestamp) -> u64 {
    (now.duration_since(time).as_hours() / 24).max(0) as u64
}

fn check_records(status: &StoreStatus) -> HealthFinding {
    let (level, message) = match &status.donation_error {
        Some(error) if status.unconfirmed_expiry_count.is_some() => (
            Severity::Fault,
            FindingMessage::new("records-clock").with_text("error", error),
        ),
        Some(error) => (
            Severity::Fault,
            FindingMessage::new("records-error").with_text("error", error),
        ),
        None if status.damaged_count > 0 => (
            Severity::Warning,
            FindingMessage::new("records-damaged").with_count("count", status.damaged_count as u64),
        ),
        None => (
            Severity::Ok,
            FindingMessage::new("records-stored").with_count("count", status.record_count as u64),
        ),
    };
    message
        .with_count("held", status.held_for_review_count as u64)
        .into_finding(level, "records")
}

fn check_backup(status: &StoreStatus, settings: &Settings, now: Timestamp) -> HealthFinding {
    let has_records = status.record_count > 0;
    let is_scheduled = settings.records.backup_dir.is_some();
    let takes_donations = settings.list_missing_donation_keys().is_empty();
    let age_days = status.latest_backup_time.map(|time| count_days_since(time, now));
    let (level, name) = match age_days {
        _ if status.backup_error.is_some() => (Severity::Warning, "backup-error"),
        None if has_records && is_scheduled => (Severity::Warning, "backup-overdue"),
        None if is_scheduled => (Severity::Ok, "backup-scheduled"),
        None if has_records || takes_donations => (Severity::Warning, "backup-none"),
        None => (Severity::Ok, "backup-unneeded"),
        Some(days) if days > MAX_BACKUP_AGE_DAYS && (has_records || takes_donations) => {
            (Severity::Warning, "backup-old")
        }
        // An unmounted backup disk is normal.
        Some(_) if status.unreached_backup_count > 0 => (Severity::Ok, "backup-unreached"),
        Some(_) => (Severity::Ok, "backup-recent"),
    };
    FindingMessage::new(name)
        .with_text("error", status.backup_error.as_deref().unwrap_or_default())
        .with_count("days", age_days.unwrap_or_default())
        .with_count("count", status.unreached_backup_count as u64)
        .into_finding(level, "backup")
}

fn check_exchange(status: &ExchangeStatus, now: Timestamp) -> HealthFinding {
    let age_days = status.last_round_time.map(|time| count_days_since(time, now));
    let access_duration = status.access_start_time.map_or_default(|time| time.elapsed());
    let (level, name) = match age_days {
        _ if access_duration > ROUND_TIMEOUT => (Severity::Warning, "exchange-timeout"),
        _ if status.is_running && status.unsent_withdrawal_count > 0 => (Severity::Warning, "exchange-sending"),
        _ if status.is_running => (Severity::Ok, "exchange-running"),
        _ if status.error.is_some() => (Severity::Warning, "exchange-error"),
        None => (Severity::Warning, "exchange-unjoined"),
        Some(_) if status.unsent_withdrawal_count > 0 => (Severity::Warning, "exchange-unsent"),
        Some(days) if days > MAX_EXCHANGE_AGE_DAYS => (Severity::Warning, "exchange-old"),
        Some(_) if status.damaged_count > 0 => (Severity::Warning, "exchange-damaged"),
        Some(_) => (Severity::Ok, "exchange-recent"),
    };
    FindingMessage::new(name)
        .with_text("error", status.error.as_deref().unwrap_or_default())
        .with_count("days", age_days.unwrap_or_default())
        .with_count("count", status.unsent_withdrawal_count as u64)
        .with_count("damaged", status.damaged_count as u64)
        .with_count("minutes", access_duration.as_secs() / 60)
        .into_finding(level, "exchange")
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn blocked_round_warns_of_unsent_withdrawals_and_of_timeout() {
        let get_level = |access_duration: Duration, unsent_withdrawal_count| {
            let status = ExchangeStatus {
                last_round_time: Some(Timestamp::now()),
                unsent_withdrawal_count,
                access_start_time: Some(Instant::now() - access_duration),
                is_running: true,
                ..ExchangeStatus::default()
            };
            check_exchange(&status, Timestamp::now()).level
        };
        assert_eq!(get_level(Duration::ZERO, 0), Severity::Ok);
        assert_eq!(get_level(Duration::ZERO, 1), Severity::Warning);
        assert_eq!(get_level(2 * ROUND_TIMEOUT, 0), Severity::Warning);
    }
}
