//! The store operations that staff commands start. They run on the blocking pool.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::command::ReviewDecision;
use super::notice::StaffNotice;
use super::review::{ReviewQueue, ReviewStep};
use super::setup::{SetupJob, SetupJobOutput};
use super::usb_drive::{UsbDriveError, find_usb_drive, list_usb_drives};
use crate::settings::Settings;
use crate::station::record_service::RecordService;
use crate::station::statistics::{BoothStatistics, PeriodCounts, VisitCounts, write_visitor_report};
use crate::store::exchange::donor_copy;
use crate::store::exchange::shared::contains_exchange;
use crate::store::{Record, RecordQuery, RecordSummary, StoreApi, StoreError};
use crate::visit::receipt::RecordId;

pub enum ConsoleJob {
    ConfirmDate,
    ComputeStatistics(Box<VisitCounts>),
    LoadRecord(RecordId),
    FindRecords(RecordQuery),
    EraseRecord(RecordId),
    CopyToUsb(RecordId, Box<Settings>),
    CopyReportToUsb(Box<PeriodCounts>, Box<Settings>),
    Review(ReviewStep),
    Setup(Box<SetupJob>),
}

pub enum ConsoleJobOutput {
    DateConfirmed,
    StatisticsComputed(Arc<BoothStatistics>),
    RecordLoaded(Arc<Record>),
    RecordsFound {
        query: RecordQuery,
        summaries: Vec<RecordSummary>,
    },
    RecordErased(RecordId),
    CopiedToUsb,
    Setup(Box<SetupJobOutput>),
    Reviewed {
        decision: ReviewDecision,
        queue: ReviewQueue,
    },
}

/// Displayed on the console.
#[derive(Debug, thiserror::Error)]
pub enum ConsoleJobError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("this store has no record {0}, and another booth of the exchange may have it")]
    RecordAbsent(RecordId),
    #[error("{usb_directory}: {cause}")]
    UsbDrive {
        usb_directory: PathBuf,
        cause: UsbDriveError,
    },
}

impl StaffNotice {
    /// The Records tab offers to erase `id` while this notice is displayed.
    pub fn from_absent_record(id: RecordId) -> Self {
        Self::with_detail("staff-record-absent", id)
    }
}

impl ConsoleJobError {
    pub fn to_notice(&self) -> StaffNotice {
        match self {
            Self::RecordAbsent(id) => StaffNotice::from_absent_record(*id),
            Self::Store(StoreError::WithdrawalQueued { .. }) => StaffNotice::new("staff-withdrawal-queued"),
            Self::UsbDrive {
                cause: UsbDriveError::NotFound,
                ..
            } => StaffNotice::new("staff-no-stick"),
            Self::UsbDrive {
                cause: UsbDriveError::Ambiguous,
                ..
            } => StaffNotice::new("staff-several-sticks"),
            _ => StaffNotice::with_detail("staff-not-done", self),
        }
    }
}

impl ConsoleJob {
    pub fn run_blocking(self, mut records: &RecordService) -> Result<ConsoleJobOutput, ConsoleJobError> {
        Ok(match self {
            Self::ConfirmDate => {
                records.confirm_date(Timestamp::now())?;
                ConsoleJobOutput::DateConfirmed
            }
            Self::ComputeStatistics(visit_counts) => {
                let statistics = BoothStatistics::compute_from_records(*visit_counts, records)?;
                ConsoleJobOutput::StatisticsComputed(Arc::new(statistics))
            }
            Self::LoadRecord(id) => match records.with_store(|store| store.load_record(id)) {
                Err(StoreError::UnknownRecord { .. }) if records.can_withdraw_through_exchange(id) => {
                    return Err(ConsoleJobError::RecordAbsent(id));
                }
                record => ConsoleJobOutput::RecordLoaded(Arc::new(record?)),
            },
            Self::FindRecords(query) => ConsoleJobOutput::RecordsFound {
                query,
                summaries: records.find_records(query)?,
            },
            Self::EraseRecord(id) => {
                records.erase_record(id)?;
                ConsoleJobOutput::RecordErased(id)
            }
            Self::CopyToUsb(id, settings) => {
                copy_record_to_usb(records, id, &settings)?;
                ConsoleJobOutput::CopiedToUsb
            }
            Self::CopyReportToUsb(period, settings) => {
                write_visitor_report(
                    &period,
                    &settings.museum,
                    records,
                    &find_unused_drive(records, &settings)?,
                )?;
                ConsoleJobOutput::CopiedToUsb
            }
            Self::Setup(job) => ConsoleJobOutput::Setup(Box::new(job.run_blocking(records))),
            Self::Review(step) => {
                step.apply_decision(records)?;
                ConsoleJobOutput::Reviewed {
                    decision: step.decision,
                    queue: ReviewQueue::load_from_records(records, &step.reviewed_ids)?,
                }
            }
        })
    }
}

/// Returns the mount point of the USB drive that the booth does not use itself.
fn find_unused_drive(mut records: &RecordService, settings: &Settings) -> Result<PathBuf, ConsoleJobError> {
    let mut booth_paths = records.load_backup_registry()?.list_markers();
    booth_paths.extend(settings.records.backup_dir.clone());
    booth_paths.extend(settings.records.key_file.clone());
    booth_paths.extend(settings.records.exchange_dir.clone());
    booth_paths.push(records.data_directory.clone());
    let usb_directory = &settings.exhibit.usb_dir;
    booth_paths.extend(list_exchange_directories(records, usb_directory));
    find_usb_drive(usb_directory, &booth_paths).map_err(|cause| ConsoleJobError::UsbDrive {
        usb_directory: usb_directory.clone(),
        cause,
    })
}

/// The directories that hold an exchange now, among the last round's and the top two levels of each USB drive. The
/// content decides, as different drives are mounted at the same path, and the same drive at different paths.
fn list_exchange_directories(mut records: &RecordService, usb_directory: &Path) -> Vec<PathBuf> {
    let membership = records.load_membership().ok().flatten();
    let mut directories = Vec::from_iter(membership.map(|membership| membership.last_round.directory));
    for mount_point in list_usb_drives(usb_directory, &[]) {
        let entries = mount_point.read_dir().into_iter().flatten().flatten();
        directories.extend(entries.map(|entry| entry.path()));
        directories.push(mount_point);
    }
    directories.retain(|directory| contains_exchange(directory));
    directories
}

fn copy_record_to_usb(mut records: &RecordService, id: RecordId, settings: &Settings) -> Result<(), ConsoleJobError> {
    let mount_point = find_unused_drive(records, settings)?;
    let record = records.with_store(|store| store.load_record(id))?;
    donor_copy::write_copy(&mut records, &record, &mount_point)?;
    Ok(())
}
