//! The errors of a round.

use std::path::PathBuf;

use crate::io::files::FileError;
use crate::store::StoreError;

pub type Result<T, E = SharingError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum SharingError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{directory}: there is no exchange in this directory; check that its disk is mounted")]
    NoExchange { directory: PathBuf },
    #[error(
        "{directory}: this booth has not joined the exchange; run `gaitbooth records exchange DIR --key-file FILE` once"
    )]
    NotJoined { directory: PathBuf },
    #[error("{path}: the file is missing, and {directory} holds an exchange; name its secret with --key-file")]
    SecretMissing { path: PathBuf, directory: PathBuf },
    #[error("{path}: this is not an exchange secret, or it is damaged; copy the file again from another booth")]
    InvalidSecret { path: PathBuf },
    #[error("{path}: this is the booth's master key, which must not be shared; name another file with --key-file")]
    SecretIsMasterKey { path: PathBuf },
    #[error("{path}: the secret must not lie in the exchange directory, where it would open every record")]
    SecretInsideDirectory { path: PathBuf },
    #[error("{directory}: this exchange has another secret; name the file that holds it with --key-file")]
    WrongSecret { directory: PathBuf },
    #[error("{directory}: a newer gaitbooth wrote this exchange, in version {version}; upgrade this one")]
    UnsupportedVersion { directory: PathBuf, version: u32 },
}
