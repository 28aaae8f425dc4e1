//! The audit log: which action was applied to how many records, and when. It identifies no record.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuditAction {
    Donation,
    Erasure,
    Expiry,
    Copy,
    Export,
    Import,
    Backup,
    Restore,
    Evaluation,
    Exchange,
}

/// A full or read-only disk must not block an erasure or a backup, so on failure the entry goes to the process log.
pub fn append_entry(data_directory: &Path, action: AuditAction, record_count: usize) {
    // Truncated to the hour, so that an entry does not identify a visitor.
    let hour = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:00Z").to_string();
    let entry = serde_json::json!({ "hour": hour, "action": action, "records": record_count });
    let path = data_directory.join("audit.log");
    let result = File::options()
        .append(true)
        .create(true)
        .mode(0o640)
        .open(&path)
        .and_then(|mut file| {
            file.write_all(format!("{entry}\n").as_bytes())?;
            file.sync_data()
        });
    if let Err(error) = result {
        tracing::warn!("{}: {error}; it lacks {entry}", path.display());
    }
}
