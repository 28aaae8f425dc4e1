//! The `[records]` settings.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordSettings {
    pub key_file: Option<PathBuf>,
    pub backup_dir: Option<PathBuf>,
    pub backups_kept: u32,
    pub review_checks: u8,
    pub exchange_dir: Option<PathBuf>,
}

impl Default for RecordSettings {
    fn default() -> Self {
        Self {
            key_file: None,
            backup_dir: None,
            backups_kept: 7,
            review_checks: 1,
            exchange_dir: None,
        }
    }
}
