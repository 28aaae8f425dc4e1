//! The master key's file, and the recovery key, which is the same key as text.

use std::path::{Path, PathBuf};

use super::Store;
use crate::io::files::{self, PathContext};
use crate::store::error::{Result, StoreError};
use crate::store::keys::CipherKey;

const MASTER_KEY_FILE: &str = "master.key";

/// The `configured` path, or else systemd's credential, or else the file in `data_directory`.
pub fn resolve_key_file(data_directory: &Path, configured: Option<&Path>) -> PathBuf {
    let credential =
        std::env::var_os("CREDENTIALS_DIRECTORY").map(|directory| Path::new(&directory).join(MASTER_KEY_FILE));
    configured
        .map(Into::into)
        .or(credential.filter(|path| path.exists()))
        .unwrap_or_else(|| data_directory.join(MASTER_KEY_FILE))
}

/// Reads the key file directly, for a store that a running booth has open.
pub fn read_recovery_key(data_directory: &Path, configured: Option<&Path>) -> Result<String> {
    Ok(read_key_file(&resolve_key_file(data_directory, configured))?.to_text())
}

fn read_key_file(path: &Path) -> Result<CipherKey> {
    CipherKey::from_text(&crate::io::text::read_text_file(path).with_path(path)?)
        .ok_or_else(|| StoreError::WrongMasterKey { path: path.into() })
}

impl Store {
    pub fn set_key_file(&mut self, configured: Option<&Path>) {
        self.key_file = resolve_key_file(&self.directory, configured);
    }

    /// Reads the master key. Only a store that has never had one gets a new one.
    pub(super) fn load_master_key(&mut self) -> Result<CipherKey> {
        let has_check = self.keyring.header.master_key_check.is_some();
        if !self.key_file.try_exists().with_path(&self.key_file)? {
            if has_check || self.keyring.get_live_count() > 0 {
                return Err(StoreError::MasterKeyMissing {
                    path: self.key_file.clone(),
                });
            }
            self.write_key_file(&CipherKey::generate())?;
        }
        let key = read_key_file(&self.key_file)?;
        if !self.keyring.accepts_master_key(&key) {
            return Err(StoreError::WrongMasterKey {
                path: self.key_file.clone(),
            });
        }
        if !has_check && self.keyring.is_writable() {
            self.keyring
                .update_header(|header| header.master_key_check = Some(key.compute_check_value()))?;
        }
        Ok(key)
    }

    fn write_key_file(&self, key: &CipherKey) -> Result<()> {
        Ok(
            files::write_atomically(&self.key_file, format!("{}\n", key.to_text()).as_bytes(), 0o600)
                .with_path(&self.key_file)?,
        )
    }

    pub fn get_recovery_key(&mut self) -> Result<String> {
        Ok(self.load_master_key()?.to_text())
    }

    pub(super) fn install_recovery_key(&mut self, recovery_key: &str) -> Result<bool> {
        let key = CipherKey::from_text(recovery_key).ok_or(StoreError::MistypedRecoveryKey)?;
        let has_used_key = self.keyring.header.master_key_check.is_some() || self.keyring.get_live_count() > 0;
        let needs_key = if has_used_key {
            self.load_master_key().is_err()
        } else {
            !self.key_file.exists()
        };
        if needs_key && self.keyring.accepts_master_key(&key) {
            self.write_key_file(&key)?;
        }
        Ok(self.load_master_key()?.compute_check_value() == key.compute_check_value())
    }
}
