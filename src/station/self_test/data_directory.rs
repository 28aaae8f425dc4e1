//! Checks the calibration, the PIN, the store and the printer of a booth that is not running.

use std::path::Path;

use crate::settings::Settings;
use crate::station::camera_shift::CameraShiftDetector;
use crate::station::health::{self, HealthFinding, Severity};
use crate::station::printer;
use crate::station::record_service::{ExchangeStatus, StoreStatus};
use crate::station::staff::pin;
use crate::station::staff::setup::first_start::is_recovery_key_unconfirmed;
use crate::station::statistics::VisitCounts;
use crate::store::{Store, StoreApi, StoreError, StoreKind, contains_store};

/// Returns the findings that a running booth would report itself.
pub fn check_data_directory(data_directory: &Path, settings: &Settings) -> Vec<HealthFinding> {
    let mut status = StoreStatus::default();
    let mut store_kind = None;
    if contains_store(data_directory) {
        let result = Store::open(data_directory, settings.records.key_file.as_deref()).and_then(|mut store| {
            store_kind = store.get_kind();
            inspect_store(&mut store, &mut status)
        });
        status.donation_error = result.err().map(|error| error.to_string());
    }
    let camera_state = CameraShiftDetector::load_from_directory(data_directory).get_state();
    let rejection_trend = VisitCounts::read_from_directory(data_directory)
        .ok()
        .and_then(|counts| counts.compute_rejection_trend());
    let mut findings = vec![
        health::check_calibration(settings, camera_state),
        health::check_walks(rejection_trend),
        health::check_donations(settings),
        health::check_pin(pin::read_state(data_directory)),
    ];
    findings.extend(health::check_recovery_key(is_recovery_key_unconfirmed(data_directory)));
    findings.extend(health::check_store(&status, settings, jiff::Timestamp::now()));
    if store_kind == Some(StoreKind::Simulated) {
        findings.push(Severity::Warning.create_finding(
            "data folder",
            "it was used for a rehearsal, so `run` will refuse it",
            "Move it away, and run `gaitbooth setup` again.",
        ));
    }
    if let Some(queue_name) = &settings.exhibit.printer {
        findings.push(match printer::check_queue(queue_name) {
            Ok(()) => Severity::Ok.create_finding("printer", "ready", ""),
            Err(error) => Severity::Warning.create_finding("printer", error, ""),
        });
    }
    findings
}

/// Fills in the counts of `status`, and fails if `store` could not save a donation.
fn inspect_store(store: &mut Store, status: &mut StoreStatus) -> Result<(), StoreError> {
    status.record_count = store.get_live_count();
    status.latest_backup_time = store
        .load_backup_registry()
        .ok()
        .and_then(|registry| registry.find_latest_backup_time());
    status.exchange = ExchangeStatus::load_from_store(store);
    store.cache_metadata()?;
    status.damaged_count = store.get_damaged_count();
    store.for_each_metadata(|summary| {
        status.held_for_review_count += usize::from(summary.is_held_for_review());
    })?;
    store.check_readiness()
}
