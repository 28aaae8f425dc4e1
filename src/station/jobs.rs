//! Slow operations, as data. The actor creates a [`Job`], the blocking pool runs it, and a [`JobResult`] returns.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use super::camera_shift::CalibrationReference;
use super::record_service::RecordService;
use super::settings_snapshot::SettingsSnapshot;
use super::staff::pin::{PinVerdict, PinVerifier};
use super::staff::{CalibrationUpdate, ConsoleJob, ConsoleJobError, ConsoleJobOutput};
use crate::io::clock::MonotonicTime;
use crate::settings::{self, SettingsError};
use crate::store::{Review, StoreApi, StoreError};
use crate::visit::receipt::{Receipt, RecordId};
use crate::visit::{Donation, DonorRecord, ErasureResult, LookupError, PinResult, RequestId, VisitResponse};

/// A variant with a `request_id` serves a `VisitRequest`. `time` is when the job was created.
pub enum Job {
    VerifyVisitPin {
        request_id: RequestId,
        pin: String,
        time: MonotonicTime,
    },
    SaveDonation {
        request_id: RequestId,
        donation: Box<Donation>,
        time: MonotonicTime,
    },
    FindRecord {
        request_id: RequestId,
        receipt: Receipt,
    },
    EraseRecord {
        request_id: RequestId,
        receipt: Receipt,
    },
    VerifyConsolePin {
        pin: String,
        time: MonotonicTime,
    },
    Console(ConsoleJob),
    SaveCalibration(Box<CalibrationUpdate>),
    SaveCameraReference(Box<CalibrationReference>),
    SaveSettingsSnapshot {
        settings_file: PathBuf,
        text: String,
    },
}

pub enum JobResult {
    VisitResponse(RequestId, VisitResponse),
    ConsolePinVerified(PinVerdict),
    Console(Result<ConsoleJobOutput, ConsoleJobError>),
    CalibrationSaved(Result<(), SettingsError>),
    /// Also after a failed write, as the detector keeps the reference in memory.
    CameraReferenceSaved,
    /// Also after a failed write, which is logged.
    SettingsSnapshotSaved,
}

impl Job {
    /// Blocks on the disk or on Argon2, so it must not be called on the station's thread.
    pub fn run_blocking(self, records: &RecordService, pin_verifier: &Mutex<PinVerifier>) -> JobResult {
        match self {
            Self::VerifyVisitPin { request_id, pin, time } => {
                let verdict = pin_verifier.lock().verify_pin(&pin, time);
                let pin_result = verdict.err().unwrap_or(PinResult::Correct);
                JobResult::VisitResponse(request_id, VisitResponse::PinVerified(pin_result))
            }
            Self::SaveDonation {
                request_id,
                donation,
                time,
            } => {
                let (age_statement, _) = donation.consent.get_demographics();
                let assessment = (records.model.read())
                    .estimate_and_check_age(&donation.result.observation, Some(age_statement.age));
                let review = Review {
                    is_flagged: assessment.is_stated_age_implausible,
                    ..Review::default()
                };
                let result = records
                    .with_store(|store| store.save_donation(&donation, review, time))
                    .inspect_err(|error| tracing::warn!("a donation was not saved: {error}"));
                JobResult::VisitResponse(request_id, VisitResponse::Saved(result.ok()))
            }
            Self::FindRecord { request_id, receipt } => {
                let result = load_donor_record(records, receipt.to_record_id());
                JobResult::VisitResponse(request_id, VisitResponse::Found(result))
            }
            Self::EraseRecord { request_id, receipt } => {
                let erasure_result = match records.with_store(|store| store.erase_record(receipt.to_record_id())) {
                    Ok(()) => ErasureResult::Erased,
                    Err(StoreError::WithdrawalQueued { .. }) => ErasureResult::Queued,
                    Err(error) => {
                        tracing::warn!("a record was not erased: {error}");
                        ErasureResult::Failed
                    }
                };
                JobResult::VisitResponse(request_id, VisitResponse::ErasureCompleted(erasure_result))
            }
            Self::VerifyConsolePin { pin, time } => {
                JobResult::ConsolePinVerified(pin_verifier.lock().verify_pin(&pin, time))
            }
            Self::Console(job) => JobResult::Console(job.run_blocking(records)),
            Self::SaveCalibration(update) => {
                let result = settings::save_calibration(
                    &update.settings_file,
                    update.valid_text.as_deref(),
                    update.scene,
                    &update.camera,
                );
                JobResult::CalibrationSaved(result)
            }
            Self::SaveCameraReference(reference) => {
                _ = reference.save_to_directory(&records.data_directory);
                JobResult::CameraReferenceSaved
            }
            Self::SaveSettingsSnapshot { settings_file, text } => {
                if let Err(error) = SettingsSnapshot::save_copy(&settings_file, &text, &records.data_directory) {
                    tracing::warn!("the last good settings were not saved: {error}");
                }
                JobResult::SettingsSnapshotSaved
            }
        }
    }
}

fn load_donor_record(records: &RecordService, id: RecordId) -> Result<Arc<DonorRecord>, LookupError> {
    let record = match records.with_store(|store| store.load_record(id)) {
        Ok(record) => record,
        Err(StoreError::UnknownRecord { .. }) if !records.can_withdraw_through_exchange(id) => {
            return Err(LookupError::Unknown);
        }
        // The screen offers erasure for this error.
        Err(_) => return Err(LookupError::Unreadable),
    };
    let summary = &record.summary;
    Ok(Arc::new(DonorRecord {
        gei: record.get_main_pass().gei.clone(),
        age: summary.age,
        creation_date: format_local_date(summary.creation_time),
        expiry_date: summary.expiry_time.map(format_local_date).unwrap_or_default(),
        purposes: summary.purposes,
    }))
}

fn format_local_date(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).date().to_string()
}
