//! Finds the secret that opens an exchange, or creates both for a new one.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::directory::{ExchangeFiles, ExchangeRoots};
use super::error::{Result, SharingError};
use crate::io::files::{self, FileError, PathContext};
use crate::store::StoreApi;
use crate::store::keys::CipherKey;
use crate::store::mount_point::check_mounted;

/// In the data directory.
pub const DEFAULT_SECRET_FILE: &str = "exchange.key";

#[derive(Clone, Copy)]
pub enum SecretFile<'a> {
    /// Only this file's secret is used.
    Named(&'a Path),
    /// Used unless the secret that the store remembers fits.
    Default(&'a Path),
}

/// An exchange directory, and the secret that opens it.
pub struct ExchangeConnection {
    pub(super) directory: PathBuf,
    pub(super) secret: CipherKey,
    pub is_new_exchange: bool,
    pub created_secret_file: Option<PathBuf>,
    /// Exchanges in the directory that have another secret, and whose booths this one does not reach.
    pub foreign_exchange_count: usize,
}

impl ExchangeConnection {
    /// For a round that a person has asked for. Starts an exchange if `directory` has none.
    pub fn open_or_create(store: &mut dyn StoreApi, directory: &Path, secret_file: SecretFile) -> Result<Self> {
        check_mounted(directory)?;
        // Listed before the secret is read: a booth that starts an exchange at the same time writes its secret first.
        let roots = ExchangeRoots::list_directory(directory)?;
        let is_new_exchange = roots.count_exchanges() == 0;
        let is_usable = |secret: &CipherKey| is_new_exchange || roots.accepts_secret(secret);
        let (path, remembered_secret) = match secret_file {
            SecretFile::Named(path) => (path, None),
            SecretFile::Default(path) => (path, load_remembered_secret(store)?),
        };
        let mut created_secret_file = None;
        let secret = match remembered_secret {
            Some(secret) if is_usable(&secret) => secret,
            _ => {
                check_secret_location(path, directory)?;
                if !path.try_exists().with_path(path)? {
                    if !is_new_exchange {
                        return Err(SharingError::SecretMissing {
                            path: path.into(),
                            directory: directory.into(),
                        });
                    }
                    created_secret_file = create_secret_file(path)?.then(|| path.into());
                }
                read_secret_file(store, path)?
            }
        };
        if !is_usable(&secret) {
            return Err(roots.create_mismatch_error());
        }
        roots.create_root(&secret)?;
        Ok(Self {
            is_new_exchange,
            created_secret_file,
            ..Self::new(directory, secret, &roots)?
        })
    }

    /// For an automatic round. Never starts an exchange, as an empty `directory` may be a mount point.
    pub fn open_joined(store: &mut dyn StoreApi, directory: &Path) -> Result<Self> {
        let secret = load_remembered_secret(store)?.ok_or_else(|| SharingError::NotJoined {
            directory: directory.into(),
        })?;
        let roots = ExchangeRoots::list_directory(directory)?;
        if roots.count_exchanges() == 0 {
            return Err(SharingError::NoExchange {
                directory: directory.into(),
            });
        }
        if !roots.accepts_secret(&secret) {
            return Err(roots.create_mismatch_error());
        }
        Self::new(directory, secret, &roots)
    }

    fn new(directory: &Path, secret: CipherKey, roots: &ExchangeRoots) -> Result<Self> {
        Ok(Self {
            directory: directory.canonicalize().with_path(directory)?,
            secret,
            is_new_exchange: false,
            created_secret_file: None,
            foreign_exchange_count: roots.count_exchanges().saturating_sub(1),
        })
    }

    /// Returns `None` if neither the store nor the exchange has been used.
    pub(super) fn open_files(&self, store: &mut dyn StoreApi) -> Result<Option<ExchangeFiles>> {
        let info = store.get_info()?;
        let store_kind = info.header.kind.or((info.record_count > 0).then(|| info.get_kind()));
        ExchangeFiles::open(&self.directory, &self.secret, store_kind)
    }
}

fn load_remembered_secret(store: &mut dyn StoreApi) -> Result<Option<CipherKey>> {
    Ok(store
        .load_membership()?
        .and_then(|membership| CipherKey::from_text(&membership.secret)))
}

fn check_secret_location(path: &Path, directory: &Path) -> Result<()> {
    let resolve_path = |path: &Path| {
        path.canonicalize()
            .or_else(|_| std::path::absolute(path))
            .with_path(path)
    };
    if resolve_path(files::get_parent_directory(path))?.starts_with(resolve_path(directory)?) {
        return Err(SharingError::SecretInsideDirectory { path: path.into() });
    }
    Ok(())
}

fn read_secret_file(store: &mut dyn StoreApi, path: &Path) -> Result<CipherKey> {
    let text = crate::io::text::read_text_file(path).with_path(path)?;
    let secret = CipherKey::from_text(&text).ok_or_else(|| SharingError::InvalidSecret { path: path.into() })?;
    if store.get_info()?.header.master_key_check == Some(secret.compute_check_value()) {
        return Err(SharingError::SecretIsMasterKey { path: path.into() });
    }
    Ok(secret)
}

/// Returns false if another booth has created `path` first.
fn create_secret_file(path: &Path) -> Result<bool, FileError> {
    let directory = files::get_parent_directory(path);
    let mut file = tempfile::NamedTempFile::new_in(directory).with_path(path)?;
    writeln!(file, "{}", CipherKey::generate().to_text())
        .and_then(|()| file.as_file().sync_all())
        .with_path(path)?;
    match file.persist_noclobber(path) {
        Ok(_) => files::sync_path(directory).map(|()| true),
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(failure.error).with_path(path),
    }
}
