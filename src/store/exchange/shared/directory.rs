//! The layout of an exchange: `gaitbooth-exchange-VERSION-CHECK/KIND/{records,withdrawals}`. `CHECK` identifies the
//! secret. These facts are in directory names, so that no single damaged file can make the exchange unusable.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;

use super::error::{Result, SharingError};
use super::file_set::{EncryptedFileSet, check_subdirectory, create_subdirectory};
use crate::io::files::{FileError, PathContext};
use crate::store::keys::CipherKey;
use crate::store::{StoreError, StoreKind};

const ROOT_PREFIX: &str = "gaitbooth-exchange-";
const EXCHANGE_VERSION: u32 = 1;

/// The names of the exchanges in a directory.
pub(super) struct ExchangeRoots {
    directory: PathBuf,
    names: Vec<String>,
}

/// The files of one exchange, for one kind of store.
pub(super) struct ExchangeFiles {
    pub kind: StoreKind,
    pub secret: CipherKey,
    pub records: EncryptedFileSet,
    pub withdrawals: EncryptedFileSet,
}

pub fn contains_exchange(directory: &Path) -> bool {
    ExchangeRoots::list_directory(directory).is_ok_and(|roots| roots.count_exchanges() > 0)
}

fn format_root_name(secret: &CipherKey) -> String {
    let check = HEXLOWER.encode(&secret.compute_keyed_hash(b"exchange check")[..8]);
    format!("{ROOT_PREFIX}{EXCHANGE_VERSION}-{check}")
}

impl ExchangeRoots {
    /// A missing `directory` holds none.
    pub fn list_directory(directory: &Path) -> Result<Self, FileError> {
        let mut names = Vec::new();
        match directory.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            entries => {
                for entry in entries.with_path(directory)? {
                    let name = entry.with_path(directory)?.file_name().to_string_lossy().into_owned();
                    names.extend(name.starts_with(ROOT_PREFIX).then_some(name));
                }
            }
        }
        Ok(Self {
            directory: directory.into(),
            names,
        })
    }

    pub fn count_exchanges(&self) -> usize {
        self.names.len()
    }

    pub fn accepts_secret(&self, secret: &CipherKey) -> bool {
        self.names.contains(&format_root_name(secret))
    }

    /// Why no known secret is accepted.
    pub fn create_mismatch_error(&self) -> SharingError {
        let parse_version = |name: &String| name.strip_prefix(ROOT_PREFIX)?.split('-').next()?.parse::<u32>().ok();
        let directory = self.directory.clone();
        match self.names.iter().filter_map(parse_version).max() {
            Some(version) if version > EXCHANGE_VERSION => SharingError::UnsupportedVersion { directory, version },
            _ => SharingError::WrongSecret { directory },
        }
    }

    pub fn create_root(&self, secret: &CipherKey) -> Result<(), FileError> {
        std::fs::create_dir_all(&self.directory).with_path(&self.directory)?;
        create_subdirectory(&self.directory.join(format_root_name(secret)))
    }
}

impl ExchangeFiles {
    /// An unused store has no `store_kind`, and takes that of the exchange. Returns `None` if neither has one.
    pub fn open(directory: &Path, secret: &CipherKey, store_kind: Option<StoreKind>) -> Result<Option<Self>> {
        let root = directory.join(format_root_name(secret));
        check_subdirectory(&root)?;
        let get_path = |kind: StoreKind| root.join(kind.to_string());
        let exchange_kind = [StoreKind::Real, StoreKind::Simulated]
            .into_iter()
            .find(|&kind| get_path(kind).is_dir());
        let Some(kind) = exchange_kind.or(store_kind) else {
            return Ok(None);
        };
        if let Some(store_kind) = store_kind.filter(|&store_kind| store_kind != kind) {
            return Err(StoreError::WrongSourceKind {
                path: directory.into(),
                source_kind: kind,
                store_kind,
            }
            .into());
        }
        create_subdirectory(&get_path(kind))?;
        Ok(Some(Self {
            kind,
            secret: secret.clone(),
            records: EncryptedFileSet::open(&get_path(kind), "records", secret)?,
            withdrawals: EncryptedFileSet::open(&get_path(kind), "withdrawals", secret)?,
        }))
    }
}
