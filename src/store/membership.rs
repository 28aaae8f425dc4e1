//! What a store remembers of the exchange that it has joined. The secret is stored encrypted with the master key.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::StoreError;
use super::keys::{CipherKey, WrappedKey};
use super::layout::contains_store;
use crate::io::files::{self, PathContext};
use crate::visit::receipt::RecordId;

const MEMBERSHIP_FILE: &str = "exchange.json";
/// The associated data of the wrapped secret.
const SECRET_ID: RecordId = RecordId(*b"exchange secret\0");

#[derive(Clone, Serialize, Deserialize)]
pub struct ExchangeMembership {
    /// In the text form of a recovery key.
    pub secret: String,
    pub last_round: CompletedRound,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CompletedRound {
    pub directory: PathBuf,
    pub time: Timestamp,
    /// The store's withdrawals at the time. Any beyond this number have not reached the exchange.
    pub withdrawal_count: usize,
    /// Files in the directory, and records of the store, that the round could not read.
    pub damaged_count: usize,
}

#[derive(Serialize, Deserialize)]
struct MembershipFile {
    /// The data directory that wrote the file. If it differs and still exists, this one is a copy of it.
    data_directory: PathBuf,
    secret: WrappedKey,
    last_round: CompletedRound,
}

/// Also true if the file is damaged, as withdrawals must still be kept for the other booths.
pub(super) fn has_joined_exchange(data_directory: &Path) -> bool {
    data_directory.join(MEMBERSHIP_FILE).exists()
}

/// Returns `None` for a damaged file, which the next round rewrites, and in a copy of a data directory, whose trial
/// erasures must not reach other booths.
pub(super) fn read_membership(data_directory: &Path, master_key: &CipherKey) -> Option<ExchangeMembership> {
    let file: MembershipFile = files::read_json(&data_directory.join(MEMBERSHIP_FILE)).ok()??;
    if file.data_directory != data_directory.canonicalize().ok()? && contains_store(&file.data_directory) {
        return None;
    }
    Some(ExchangeMembership {
        secret: master_key.unwrap_key(&file.secret, SECRET_ID)?.to_text(),
        last_round: file.last_round,
    })
}

pub(super) fn write_membership(
    data_directory: &Path,
    master_key: &CipherKey,
    membership: ExchangeMembership,
) -> Result<(), StoreError> {
    let secret = CipherKey::from_text(&membership.secret).ok_or(StoreError::MistypedRecoveryKey)?;
    let file = MembershipFile {
        data_directory: data_directory.canonicalize().with_path(data_directory)?,
        secret: master_key.wrap_key(&secret, SECRET_ID),
        last_round: membership.last_round,
    };
    let path = data_directory.join(MEMBERSHIP_FILE);
    Ok(files::write_json(&path, &file, 0o600).with_path(&path)?)
}
