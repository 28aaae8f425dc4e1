//! The sled database of encrypted records.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::TempDir;

use super::{DiskAccess, EncryptedRecord};
use crate::io::files::{self, PathContext};
use crate::store::error::Result;

const CACHE_BYTES: u64 = 1 << 20;
/// Large enough that sled never moves a page of records to a file of its own.
const SEGMENT_BYTES: usize = 4 << 20;
/// The file in which sled keeps every page.
const LOG_FILE_NAME: &str = "db";
/// Summaries sort together, so loading them reads no bodies.
const SUMMARY_PREFIX: u8 = b's';
const BODY_PREFIX: u8 = b'b';

pub struct BlobDatabase {
    directory: PathBuf,
    /// `None` if it is corrupt or cannot be written.
    database: Option<sled::Db>,
    /// A temporary copy, made only when a replica is unreadable and the database cannot be opened in place.
    snapshot: OnceLock<Option<(sled::Db, TempDir)>>,
}

impl BlobDatabase {
    pub fn open(directory: PathBuf, access: DiskAccess) -> Self {
        let database = (access == DiskAccess::ReadWrite)
            .then(|| open_sled(&directory).ok())
            .flatten();
        Self {
            directory,
            database,
            snapshot: OnceLock::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.database.is_some()
    }

    pub fn prepare_for_writing(&mut self) -> Result<()> {
        self.run_write(|_| Ok(()))
    }

    /// Runs `operation`, recreating the database first if it is corrupt. After any other failure sled refuses all
    /// writes, so the database is closed, and the next write opens it again.
    fn run_write(&mut self, operation: impl Fn(&sled::Db) -> sled::Result<()>) -> Result<()> {
        let attempt = |database: sled::Result<sled::Db>| database.and_then(|open| operation(&open).map(|()| open));
        let database = match attempt(self.database.take().map_or_else(|| open_sled(&self.directory), Ok)) {
            Err(sled::Error::Corruption { .. } | sled::Error::ReportableBug(_) | sled::Error::Unsupported(_)) => {
                let directory = self.directory.display();
                tracing::warn!("{directory}: the database is damaged, and is being refilled from the replicas");
                std::fs::remove_dir_all(&self.directory).with_path(&self.directory)?;
                attempt(open_sled(&self.directory))
            }
            result => result,
        };
        self.database = Some(database.with_path(&self.directory)?);
        Ok(())
    }

    pub fn read_summary(&self, index: u32) -> Option<sled::IVec> {
        self.database.as_ref()?.get(create_key(SUMMARY_PREFIX, index)).ok()?
    }

    pub fn read_blob(&self, index: u32) -> Option<EncryptedRecord> {
        get_blob(self.database.as_ref()?, index)
    }

    pub fn read_from_snapshot(&self, index: u32) -> Option<EncryptedRecord> {
        if self.is_open() {
            return None;
        }
        let (snapshot, _) = self
            .snapshot
            .get_or_init(|| create_snapshot(&self.directory).ok())
            .as_ref()?;
        get_blob(snapshot, index)
    }

    pub fn write_blob(&mut self, index: u32, record: &EncryptedRecord) -> Result<()> {
        self.run_write(|database| insert_blob(database, index, record))
    }

    /// Best effort: the replica remains.
    pub fn reinsert_blob(&self, index: u32, record: &EncryptedRecord) {
        if let Some(database) = &self.database {
            _ = insert_blob(database, index, record);
        }
    }

    /// On Linux, sled's `flush` calls only `sync_file_range`, which writes neither metadata nor the disk's cache.
    pub fn sync_writes(&mut self) -> Result<()> {
        self.run_write(|database| database.flush().map(drop))?;
        Ok(files::sync_path(&self.directory.join(LOG_FILE_NAME))?)
    }

    /// Returns whether it succeeded.
    pub fn remove_blob(&self, index: u32) -> bool {
        let keys = [BODY_PREFIX, SUMMARY_PREFIX].map(|prefix| create_key(prefix, index));
        self.database
            .as_ref()
            .is_some_and(|database| keys.iter().all(|key| database.remove(key).is_ok()))
    }
}

fn open_sled(directory: &Path) -> sled::Result<sled::Db> {
    files::create_private_directory(directory).map_err(|error| error.cause)?;
    for entry in directory.read_dir()? {
        let path = entry?.path();
        // sled refuses to open beside such a file, although it can rebuild the snapshot from its log.
        if path.extension().is_some_and(|extension| extension == "generating") {
            tracing::warn!(
                "{}: removed a snapshot that was cut short; no record is lost",
                path.display()
            );
            std::fs::remove_file(&path)?;
        }
    }
    sled::Config::new()
        .path(directory)
        .cache_capacity(CACHE_BYTES)
        .segment_size(SEGMENT_BYTES)
        .open()
}

fn create_snapshot(directory: &Path) -> sled::Result<(sled::Db, TempDir)> {
    let copy = TempDir::with_prefix("gaitbooth-")?;
    for entry in directory.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            let mut target = std::fs::File::create(copy.path().join(entry.file_name()))?;
            std::io::copy(&mut std::fs::File::open(entry.path())?, &mut target)?;
        }
    }
    Ok((open_sled(copy.path())?, copy))
}

fn get_blob(database: &sled::Db, index: u32) -> Option<EncryptedRecord> {
    let get_part = |prefix| Some(database.get(create_key(prefix, index)).ok()??.to_vec());
    Some(EncryptedRecord {
        summary: get_part(SUMMARY_PREFIX)?,
        body: get_part(BODY_PREFIX)?,
    })
}

fn insert_blob(database: &sled::Db, index: u32, record: &EncryptedRecord) -> sled::Result<()> {
    database.insert(create_key(SUMMARY_PREFIX, index), &record.summary[..])?;
    database
        .insert(create_key(BODY_PREFIX, index), &record.body[..])
        .map(drop)
}

fn create_key(prefix: u8, index: u32) -> [u8; 5] {
    let mut key = [prefix; 5];
    key[1..].copy_from_slice(&index.to_be_bytes());
    key
}
