//! The staff PIN and the approval PIN. Neither has a default, and each is stored as an Argon2 hash in its own file. The
//! backoff after failures survives a restart.

use std::path::{Path, PathBuf};

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use serde::{Deserialize, Serialize};

use super::role::ConsoleRole;
use crate::io::clock::MonotonicTime;
use crate::io::files::{self, FileError, PathContext};
use crate::visit::{PIN_LENGTH_RANGE, PinResult};

const PIN_FILE_MODE: u32 = 0o600;
const MAX_FAILURES_WITHOUT_BACKOFF: u32 = 2;
/// Doubles with each further failure.
const INITIAL_BACKOFF_S: f64 = 5.0;
/// Short enough that a child at the keypad cannot lock staff out for long.
const MAX_BACKOFF_S: f64 = 300.0;
/// Long enough that waiting for the reset does not allow faster guessing.
const BACKOFF_RESET_S: f64 = 3600.0;

/// The role that a PIN grants, or why it grants none. The error is never [`PinResult::Correct`].
pub type PinVerdict = Result<ConsoleRole, PinResult>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PinKind {
    Staff,
    Approval,
}

impl PinKind {
    fn resolve_path(self, data_directory: &Path) -> PathBuf {
        data_directory.join(match self {
            Self::Staff => "pin.json",
            Self::Approval => "approval-pin.json",
        })
    }

    fn get_other(self) -> Self {
        match self {
            Self::Staff => Self::Approval,
            Self::Approval => Self::Staff,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PinError {
    #[error("a PIN has {} to {} digits", PIN_LENGTH_RANGE.start(), PIN_LENGTH_RANGE.end())]
    InvalidFormat,
    #[error("the staff PIN and the approval PIN must differ")]
    SameAsOtherPin,
    #[error(transparent)]
    File(#[from] FileError),
}

#[derive(Serialize, Deserialize)]
struct PinFile {
    hash: String,
    #[serde(rename = "wrong_tries")]
    failure_count: u32,
}

impl PinFile {
    fn compute_backoff_s(&self) -> f64 {
        match self.failure_count.checked_sub(MAX_FAILURES_WITHOUT_BACKOFF + 1) {
            Some(exponent) => (INITIAL_BACKOFF_S * f64::from(exponent).exp2()).min(MAX_BACKOFF_S),
            None => 0.0,
        }
    }

    fn matches_pin(&self, pin: &str) -> bool {
        PasswordHash::new(&self.hash).is_ok_and(|hash| Argon2::default().verify_password(pin.as_bytes(), &hash).is_ok())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PinState {
    Missing,
    Set,
    /// No PIN is accepted until a new one is set from a shell.
    Damaged,
}

/// The state of the staff PIN.
pub fn read_state(data_directory: &Path) -> PinState {
    read_pin_state(PinKind::Staff, data_directory)
}

pub fn read_pin_state(kind: PinKind, data_directory: &Path) -> PinState {
    match files::read_json::<PinFile>(&kind.resolve_path(data_directory)) {
        Ok(None) => PinState::Missing,
        Ok(Some(file)) if PasswordHash::new(&file.hash).is_ok() => PinState::Set,
        _ => PinState::Damaged,
    }
}

/// Sets the staff PIN.
pub fn set_pin(data_directory: &Path, pin: &str) -> Result<(), PinError> {
    write_pin(PinKind::Staff, data_directory, pin)
}

pub fn remove_approval_pin(data_directory: &Path) -> Result<(), FileError> {
    files::remove_if_exists(&PinKind::Approval.resolve_path(data_directory))
}

/// Also resets that PIN's backoff.
pub fn write_pin(kind: PinKind, data_directory: &Path, pin: &str) -> Result<(), PinError> {
    if !PIN_LENGTH_RANGE.contains(&pin.len()) || !pin.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(PinError::InvalidFormat);
    }
    if let Ok(Some(other_file)) = files::read_json::<PinFile>(&kind.get_other().resolve_path(data_directory))
        && other_file.matches_pin(pin)
    {
        return Err(PinError::SameAsOtherPin);
    }
    let path = kind.resolve_path(data_directory);
    let hash = Argon2::default()
        .hash_password(pin.as_bytes())
        .map_err(|error| std::io::Error::other(error.to_string()))
        .with_path(&path)?;
    let file = PinFile {
        hash: hash.to_string(),
        failure_count: 0,
    };
    Ok(files::write_json(&path, &file, PIN_FILE_MODE).with_path(&path)?)
}

/// Each PIN has its own backoff. A shared one would let a holder of the approval PIN reset it between guesses at the
/// staff PIN.
pub struct PinVerifier {
    staff_pin: ThrottledPin,
    approval_pin: ThrottledPin,
}

impl PinVerifier {
    /// A backoff from before a restart starts again at `now`.
    pub fn new(data_directory: &Path, now: MonotonicTime) -> Self {
        let create_pin = |kind: PinKind| ThrottledPin {
            path: kind.resolve_path(data_directory),
            cached_file: None,
            last_failure_time: now,
        };
        Self {
            staff_pin: create_pin(PinKind::Staff),
            approval_pin: create_pin(PinKind::Approval),
        }
    }

    /// Without a readable staff PIN, the approval PIN is not accepted either.
    pub fn verify_pin(&mut self, pin: &str, now: MonotonicTime) -> PinVerdict {
        let staff_result = self.staff_pin.check_pin(pin, now);
        if staff_result == PinResult::NotSet {
            return Err(staff_result);
        }
        let approval_result = self.approval_pin.check_pin(pin, now);
        if staff_result == PinResult::Correct {
            self.staff_pin.reset_failures();
            self.approval_pin.reset_failures();
            return Ok(ConsoleRole::Staff);
        }
        if approval_result == PinResult::Correct {
            self.approval_pin.reset_failures();
            return Ok(ConsoleRole::Approver);
        }
        for (throttled_pin, result) in [
            (&mut self.staff_pin, staff_result),
            (&mut self.approval_pin, approval_result),
        ] {
            if result == PinResult::Incorrect {
                throttled_pin.record_failure(now);
            }
        }
        Err(match (staff_result, approval_result) {
            (PinResult::Incorrect, PinResult::Throttled { .. }) => approval_result,
            _ => staff_result,
        })
    }
}

struct ThrottledPin {
    path: PathBuf,
    /// Keeps `failure_count` if the file cannot be written, as on a full disk.
    cached_file: Option<PinFile>,
    last_failure_time: MonotonicTime,
}

impl ThrottledPin {
    /// Does not count a failure.
    fn check_pin(&mut self, pin: &str, now: MonotonicTime) -> PinResult {
        let Ok(Some(stored_file)) = files::read_json::<PinFile>(&self.path) else {
            self.cached_file = None;
            return PinResult::NotSet;
        };
        self.cached_file.take_if(|file| file.hash != stored_file.hash);
        let file = self.cached_file.get_or_insert(stored_file);

        let elapsed_s = now.get_seconds_since(self.last_failure_time);
        if elapsed_s > BACKOFF_RESET_S {
            file.failure_count = file.failure_count.min(1);
        }
        let remaining_backoff_s = file.compute_backoff_s() - elapsed_s;
        if remaining_backoff_s > 0.0 {
            PinResult::Throttled {
                seconds: remaining_backoff_s.ceil() as u32,
            }
        } else if file.matches_pin(pin) {
            PinResult::Correct
        } else {
            PinResult::Incorrect
        }
    }

    fn record_failure(&mut self, now: MonotonicTime) {
        self.last_failure_time = now;
        self.update_failure_count(|failure_count| failure_count + 1);
    }

    fn reset_failures(&mut self) {
        self.update_failure_count(|_| 0);
    }

    fn update_failure_count(&mut self, update: fn(u32) -> u32) {
        let Some(file) = &mut self.cached_file else { return };
        let failure_count = update(file.failure_count);
        if failure_count != file.failure_count {
            file.failure_count = failure_count;
            _ = files::write_json(&self.path, file, PIN_FILE_MODE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_survives_restart_and_ends_when_pin_is_reset() {
        let directory = tempfile::tempdir().unwrap();
        let to_time = MonotonicTime::from_seconds;
        let mut verifier = PinVerifier::new(directory.path(), to_time(0.0));
        assert_eq!(verifier.verify_pin("0000", to_time(0.0)), Err(PinResult::NotSet));
        set_pin(directory.path(), "4711").unwrap();
        for seconds in [1.0, 2.0, 3.0] {
            assert_eq!(verifier.verify_pin("0000", to_time(seconds)), Err(PinResult::Incorrect));
        }
        assert_eq!(
            verifier.verify_pin("4711", to_time(4.0)),
            Err(PinResult::Throttled { seconds: 4 })
        );
        assert_eq!(verifier.verify_pin("0000", to_time(9.0)), Err(PinResult::Incorrect));

        let mut verifier = PinVerifier::new(directory.path(), to_time(0.0));
        assert_eq!(
            verifier.verify_pin("4711", to_time(1.0)),
            Err(PinResult::Throttled { seconds: 9 })
        );
        assert_eq!(verifier.verify_pin("0000", to_time(4000.0)), Err(PinResult::Incorrect));
        assert_eq!(
            verifier.verify_pin("0000", to_time(4001.0)),
            Err(PinResult::Incorrect),
            "failures older than BACKOFF_RESET_S must not cause a backoff"
        );
        set_pin(directory.path(), "2580").unwrap();
        assert_eq!(verifier.verify_pin("2580", to_time(4002.0)), Ok(ConsoleRole::Staff));
    }

    #[test]
    fn approval_pin_does_not_reset_backoff_of_staff_pin() {
        let directory = tempfile::tempdir().unwrap();
        let now = MonotonicTime::default();
        let mut verifier = PinVerifier::new(directory.path(), now);
        write_pin(PinKind::Approval, directory.path(), "1111").unwrap();
        assert_eq!(verifier.verify_pin("1111", now), Err(PinResult::NotSet));
        assert!(matches!(
            set_pin(directory.path(), "1111"),
            Err(PinError::SameAsOtherPin)
        ));
        set_pin(directory.path(), "4711").unwrap();
        for _ in 0..3 {
            assert_eq!(verifier.verify_pin("0000", now), Err(PinResult::Incorrect));
            assert_eq!(verifier.verify_pin("1111", now), Ok(ConsoleRole::Approver));
        }
        assert_eq!(
            verifier.verify_pin("4711", now),
            Err(PinResult::Throttled { seconds: 5 })
        );
        assert_eq!(
            verifier.verify_pin("4711", now.add_seconds(6.0)),
            Ok(ConsoleRole::Staff)
        );
    }
}
