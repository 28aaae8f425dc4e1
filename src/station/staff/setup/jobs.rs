//! Executes a [`SetupCommand`] on the blocking pool.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::command::SetupCommand;
use super::first_start::{self, SetupStage};
use super::inventory::BoothInventory;
use super::key_challenge::KeyChallenge;
use super::system_clock;
use crate::io::files::{self, FileError, PathContext};
use crate::io::text::read_text_file;
use crate::settings::{self, SettingEdit, Settings, SettingsError};
use crate::station::appearance::{AppearanceError, load_logo};
use crate::station::record_service::RecordService;
use crate::station::staff::notice::StaffNotice;
use crate::station::staff::pin::{self, PinError, PinKind};
use crate::store::{Store, StoreApi, StoreError};
use crate::visit::receipt::normalise_code;

/// Relative to the settings file's directory.
const LOGO_FILE_NAME: &str = "logo-from-stick.png";
/// Relative to the backup drive's mount point. Other drives lack it, so they never receive a backup by mistake.
const BACKUP_DIRECTORY_NAME: &str = "gaitbooth-backups";
const INVALID_FILE_EXTENSION: &str = "invalid";
const COPIED_FILE_MODE: u32 = 0o664;
/// Far above the longest text that a setting takes.
const MAX_TEXT_FILE_BYTES: u64 = 16 << 10;

#[derive(Debug, thiserror::Error)]
enum SetupError {
    #[error("this booth has no settings file")]
    NoSettingsFile,
    #[error("there is no copy of the last valid settings")]
    NoValidText,
    #[error("this booth has no clock service")]
    NoClockService,
    #[error("this booth has been set up by another route")]
    AlreadySetUp,
    #[error("the recovery key has already been confirmed")]
    RecoveryKeyConfirmed,
    #[error("the typed groups differ from the recovery key")]
    RecoveryKeyMistyped,
    #[error("{0}: the file exceeds {MAX_TEXT_FILE_BYTES} bytes")]
    TextFileTooLarge(PathBuf),
    #[error(transparent)]
    Pin(#[from] PinError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Appearance(#[from] AppearanceError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Time(#[from] jiff::Error),
}

impl SetupError {
    fn to_notice(&self) -> StaffNotice {
        match self {
            Self::NoSettingsFile => StaffNotice::new("staff-no-settings-file"),
            Self::Pin(PinError::SameAsOtherPin) => StaffNotice::new("setup-pins-must-differ"),
            Self::Settings(_) => StaffNotice::with_detail("staff-not-saved", self),
            _ => StaffNotice::with_detail("staff-not-done", self),
        }
    }
}

pub struct SetupJob {
    pub(super) command: SetupCommand,
    pub(super) settings: Settings,
    pub(super) settings_file: Option<PathBuf>,
    /// The last valid content of `settings_file`.
    pub(super) valid_text: Option<String>,
    pub(super) clock_socket: Option<PathBuf>,
    /// Whether the command comes from a session that was opened without a PIN.
    pub(super) is_first_start: bool,
    /// Increases with each job, so that a late result cannot replace a newer inventory.
    pub(super) sequence_number: u64,
}

pub(super) enum SetupOutcome {
    InventoryRefreshed,
    Saved,
    FirstPinSet,
    RecoveryKeyLoaded(String),
    TextLoaded(String),
}

pub struct SetupJobOutput {
    pub(super) result: Result<SetupOutcome, StaffNotice>,
    /// Scanned after the command has run.
    pub(super) inventory: BoothInventory,
    pub(super) sequence_number: u64,
}

impl SetupJob {
    pub fn run_blocking(self, records: &RecordService) -> SetupJobOutput {
        SetupJobOutput {
            result: self.execute_command(records).map_err(|error| error.to_notice()),
            inventory: BoothInventory::scan_booth(&self.settings, &records.data_directory),
            sequence_number: self.sequence_number,
        }
    }

    fn execute_command(&self, records: &RecordService) -> Result<SetupOutcome, SetupError> {
        let data_directory = &records.data_directory;
        match &self.command {
            SetupCommand::OpenWizard | SetupCommand::RefreshInventory => return Ok(SetupOutcome::InventoryRefreshed),
            SetupCommand::SetPin(PinKind::Staff, pin) if self.is_first_start => return set_first_pin(records, pin),
            SetupCommand::ShowRecoveryKey => return load_recovery_key(records).map(SetupOutcome::RecoveryKeyLoaded),
            SetupCommand::LoadTextFile(path) => return load_text_file(path).map(SetupOutcome::TextLoaded),
            SetupCommand::SaveSettings(edits) => self.save_edits(edits)?,
            SetupCommand::RevertSettings => self.revert_settings()?,
            SetupCommand::SetPin(kind, pin) => pin::write_pin(*kind, data_directory, pin)?,
            SetupCommand::RemoveApprovalPin => pin::remove_approval_pin(data_directory)?,
            SetupCommand::ConfirmRecoveryKey(typed_groups) => confirm_recovery_key(records, typed_groups)?,
            SetupCommand::SetTimeZone(name) => system_clock::set_time_zone(self.get_clock_socket()?, name)?,
            SetupCommand::SetLocalTime(local_time) => self.set_local_time(records, *local_time)?,
            SetupCommand::InstallLogo(path) => self.install_logo(path)?,
            SetupCommand::UseBackupDrive(mount_point) => self.use_backup_drive(data_directory, mount_point)?,
        }
        Ok(SetupOutcome::Saved)
    }

    fn get_settings_file(&self) -> Result<&Path, SetupError> {
        self.settings_file.as_deref().ok_or(SetupError::NoSettingsFile)
    }

    fn get_clock_socket(&self) -> Result<&Path, SetupError> {
        self.clock_socket.as_deref().ok_or(SetupError::NoClockService)
    }

    fn save_edits(&self, edits: &[SettingEdit]) -> Result<(), SetupError> {
        Ok(settings::save_edits(
            self.get_settings_file()?,
            self.valid_text.as_deref(),
            edits,
        )?)
    }

    /// Keeps the invalid file beside the settings file.
    fn revert_settings(&self) -> Result<(), SetupError> {
        let settings_file = self.get_settings_file()?;
        let valid_text = self.valid_text.as_deref().ok_or(SetupError::NoValidText)?;
        if let Ok(invalid_bytes) = std::fs::read(settings_file) {
            let copy_path = settings_file.with_added_extension(INVALID_FILE_EXTENSION);
            files::write_atomically(&copy_path, &invalid_bytes, COPIED_FILE_MODE).with_path(&copy_path)?;
        }
        Ok(settings::write_settings_file(settings_file, valid_text)?)
    }

    /// With records, a large change still needs the confirmation on the Status tab, which says how many would expire.
    fn set_local_time(&self, mut records: &RecordService, local_time: DateTime) -> Result<(), SetupError> {
        let time = TimeZone::system().to_timestamp(local_time)?;
        system_clock::set_time(self.get_clock_socket()?, time)?;
        if first_start::has_empty_store(records) {
            records.confirm_date(Timestamp::now())?;
        }
        Ok(())
    }

    fn install_logo(&self, source: &Path) -> Result<(), SetupError> {
        let mut png = std::io::Cursor::new(Vec::new());
        load_logo(source)?
            .write_to(&mut png, image::ImageFormat::Png)
            .map_err(std::io::Error::other)
            .with_path(source)?;
        let destination = self.get_settings_file()?.with_file_name(LOGO_FILE_NAME);
        files::write_atomically(&destination, png.get_ref(), COPIED_FILE_MODE).with_path(&destination)?;
        self.save_edits(&[SettingEdit::set_key("museum", "logo", LOGO_FILE_NAME)])
    }

    fn use_backup_drive(&self, data_directory: &Path, mount_point: &Path) -> Result<(), SetupError> {
        let directory = mount_point.join(BACKUP_DIRECTORY_NAME);
        if !directory.is_dir() {
            std::fs::create_dir(&directory).with_path(&directory)?;
        }
        // Fails now on a write-protected drive, instead of at the first backup.
        tempfile::NamedTempFile::new_in(&directory).with_path(&directory)?;
        let directory = std::path::absolute(&directory).with_path(&directory)?;
        if self.is_first_start {
            first_start::record_backup_directory(data_directory, &directory)?;
        }
        self.save_edits(&[SettingEdit::set_key(
            "records",
            "backup_dir",
            directory.display().to_string(),
        )])
    }
}

fn set_first_pin(records: &RecordService, pin: &str) -> Result<SetupOutcome, SetupError> {
    let data_directory = &records.data_directory;
    let is_awaiting_pin = first_start::read_stage(data_directory) == Some(SetupStage::AwaitingPin);
    if !is_awaiting_pin || first_start::has_pin_or_records(records) || !first_start::has_empty_store(records) {
        return Err(SetupError::AlreadySetUp);
    }
    pin::set_pin(data_directory, pin)?;
    first_start::write_stage(data_directory, SetupStage::AwaitingRecoveryKey)?;
    Ok(SetupOutcome::FirstPinSet)
}

fn load_recovery_key(records: &RecordService) -> Result<String, SetupError> {
    if first_start::read_stage(&records.data_directory) != Some(SetupStage::AwaitingRecoveryKey) {
        return Err(SetupError::RecoveryKeyConfirmed);
    }
    Ok(records.with_store(Store::get_recovery_key)?)
}

fn confirm_recovery_key(records: &RecordService, typed_groups: &str) -> Result<(), SetupError> {
    if normalise_code(typed_groups) != KeyChallenge::from_key(&load_recovery_key(records)?).expected_input {
        return Err(SetupError::RecoveryKeyMistyped);
    }
    Ok(first_start::finish_setup(&records.data_directory)?)
}

fn load_text_file(path: &Path) -> Result<String, SetupError> {
    if path.metadata().with_path(path)?.len() > MAX_TEXT_FILE_BYTES {
        return Err(SetupError::TextFileTooLarge(path.into()));
    }
    Ok(read_text_file(path).with_path(path)?.trim().into())
}
