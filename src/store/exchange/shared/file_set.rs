//! A set of encrypted files that several booths read and write at once. The files are divided among 256
//! subdirectories by their first two characters, which keeps each within FAT32's limit.
//!
//! Anyone may have written to the directory, so no symbolic link is followed, and only regular files are opened.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;
use rustix::fs::{Mode, OFlags};

use crate::io::files::{self, FileError, PathContext};
use crate::store::keys::CipherKey;
use crate::visit::receipt::{RecordId, compute_digest};

const TEMPORARY_EXTENSION: &str = "tmp";
/// Twice the limit of a record's inflated body.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// A keyed hash of a record's id. Without the secret, it can be neither computed nor linked to a receipt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExchangeFileName([u8; 16]);

impl ExchangeFileName {
    pub fn from_record_id(id: RecordId, secret: &CipherKey) -> Self {
        Self(secret.compute_keyed_hash(&id.0))
    }

    /// The name of the withdrawal of the record that has this name. Deriving it takes `secret`.
    pub fn to_withdrawal_name(self, secret: &CipherKey) -> Self {
        Self(secret.compute_keyed_hash(&[&b"withdrawal"[..], &self.0].concat()))
    }

    fn parse_hex(text: &str) -> Option<Self> {
        Some(Self(HEXLOWER.decode(text.as_bytes()).ok()?.try_into().ok()?))
    }
}

#[derive(Default)]
pub struct FileListing {
    pub names: BTreeSet<ExchangeFileName>,
    /// Files that a booth is writing, or was writing when it was interrupted.
    pub temporary_paths: BTreeMap<ExchangeFileName, Vec<PathBuf>>,
}

pub enum FileContent {
    Plaintext(Vec<u8>),
    /// The file fails authentication, exceeds [`MAX_FILE_BYTES`], or is not a regular file.
    Damaged,
    /// Another booth has removed the file since it was listed.
    Missing,
    /// The I/O error may be temporary, so it says nothing about the file.
    Unreadable(FileError),
}

/// A file that is written, and not yet visible under its name.
pub struct PendingFile {
    temporary_path: PathBuf,
    path: PathBuf,
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.temporary_path);
    }
}

pub struct EncryptedFileSet {
    directory: PathBuf,
    set_name: &'static str,
    secret: CipherKey,
}

/// Never creates an ancestor: after a disk is pulled out, that would be on the disk of its mount point.
pub fn create_subdirectory(path: &Path) -> Result<(), FileError> {
    if path.symlink_metadata().is_err() {
        match std::fs::create_dir(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            result => return result.with_path(path),
        }
    }
    check_subdirectory(path)
}

/// Fails unless `path` itself is a directory.
pub fn check_subdirectory(path: &Path) -> Result<(), FileError> {
    if path.symlink_metadata().with_path(path)?.is_dir() {
        return Ok(());
    }
    let message = "this is a symbolic link or a file, where the exchange needs a directory; remove it";
    Err(io::Error::new(ErrorKind::NotADirectory, message)).with_path(path)
}

impl EncryptedFileSet {
    /// Opens or creates the subdirectory `set_name` of `parent_directory`.
    pub fn open(parent_directory: &Path, set_name: &'static str, secret: &CipherKey) -> Result<Self, FileError> {
        let directory = parent_directory.join(set_name);
        create_subdirectory(&directory)?;
        Ok(Self {
            directory,
            set_name,
            secret: secret.clone(),
        })
    }

    /// Binds a file's content to its name and to this set.
    fn compute_associated_data(&self, name: ExchangeFileName) -> RecordId {
        RecordId(compute_digest(&[self.set_name.as_bytes(), &name.0]))
    }

    fn get_path(&self, name: ExchangeFileName) -> PathBuf {
        let hex_name = HEXLOWER.encode(&name.0);
        self.directory.join(&hex_name[..2]).join(hex_name)
    }

    /// Ignores files that no booth wrote, such as a file manager's, and symbolic links to subdirectories.
    pub fn list_files(&self) -> Result<FileListing, FileError> {
        let mut listing = FileListing::default();
        for subdirectory in self.directory.read_dir().with_path(&self.directory)? {
            let subdirectory = subdirectory.with_path(&self.directory)?;
            if !subdirectory.file_type().with_path(&self.directory)?.is_dir() {
                continue;
            }
            let subdirectory = subdirectory.path();
            for entry in subdirectory.read_dir().with_path(&subdirectory)? {
                let entry = entry.with_path(&subdirectory)?;
                if entry.file_type().is_ok_and(|file_type| file_type.is_dir()) {
                    continue;
                }
                let file_name = entry.file_name();
                let file_name = file_name.to_string_lossy();
                let (stem, suffix) = file_name.split_once('.').unwrap_or((&file_name, ""));
                let Some(name) = ExchangeFileName::parse_hex(stem) else {
                    continue;
                };
                // A file in another subdirectory does not count: its own subdirectory may be a symbolic link.
                if suffix.is_empty() && subdirectory.ends_with(&stem[..2]) {
                    listing.names.insert(name);
                } else if suffix.ends_with(TEMPORARY_EXTENSION) {
                    listing
                        .temporary_paths
                        .entry(name)
                        .or_default()
                        .push(subdirectory.join(&*file_name));
                }
            }
        }
        Ok(listing)
    }

    pub fn read_file(&self, name: ExchangeFileName) -> FileContent {
        let path = self.get_path(name);
        match read_regular_file(&path).with_path(&path) {
            Ok(bytes) => bytes
                .and_then(|bytes| self.secret.decrypt(&bytes, self.compute_associated_data(name)))
                .map_or(FileContent::Damaged, FileContent::Plaintext),
            Err(error) if error.cause.kind() == ErrorKind::NotFound => FileContent::Missing,
            Err(error) => FileContent::Unreadable(error),
        }
    }

    pub fn write_pending_file(&self, name: ExchangeFileName, plaintext: &[u8]) -> Result<PendingFile, FileError> {
        let path = self.get_path(name);
        create_subdirectory(files::get_parent_directory(&path))?;
        let temporary_path = path.with_added_extension(format!("{:08x}.{TEMPORARY_EXTENSION}", rand::random::<u32>()));
        let file = PendingFile { temporary_path, path };
        let ciphertext = self.secret.encrypt(plaintext, self.compute_associated_data(name));
        File::create_new(&file.temporary_path)
            .and_then(|mut output| output.write_all(&ciphertext))
            .with_path(&file.path)?;
        Ok(file)
    }

    /// Syncs `pending_files` before it renames them, so that a file under its name is complete.
    pub fn publish_files(&self, pending_files: Vec<PendingFile>) -> Result<(), FileError> {
        if pending_files.is_empty() {
            return Ok(());
        }
        self.sync_writes()?;
        for file in pending_files {
            match std::fs::rename(&file.temporary_path, &file.path) {
                // Another booth has published or withdrawn the same record, and removed this copy.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                result => result.with_path(&file.path)?,
            }
        }
        self.sync_writes()
    }

    /// Overwrites and removes the files of `names`, temporary ones included.
    pub fn wipe_files(&self, listing: &FileListing, names: &BTreeSet<ExchangeFileName>) -> Result<(), FileError> {
        let temporary_paths = names
            .iter()
            .filter_map(|name| listing.temporary_paths.get(name))
            .flatten()
            .cloned();
        let paths: Vec<PathBuf> = names
            .intersection(&listing.names)
            .map(|&name| self.get_path(name))
            .chain(temporary_paths)
            .collect();
        if paths.is_empty() {
            return Ok(());
        }
        // Best effort: a file of another user may be removable and not writable.
        paths.iter().for_each(|path| _ = overwrite_with_zeros(path));
        self.sync_writes()?;
        paths.iter().try_for_each(|path| files::remove_if_exists(path))?;
        self.sync_writes()
    }

    pub fn remove_file(&self, name: ExchangeFileName) -> Result<(), FileError> {
        files::remove_if_exists(&self.get_path(name))
    }

    /// Removes each temporary file whose record is published. Best effort: the next round tries again.
    pub fn remove_superseded_files(&self, listing: &FileListing) {
        for (&name, paths) in &listing.temporary_paths {
            if self.get_path(name).exists() {
                paths.iter().for_each(|path| _ = std::fs::remove_file(path));
            }
        }
    }

    /// Also fails if the disk has been pulled out.
    pub fn sync_writes(&self) -> Result<(), FileError> {
        files::sync_file_system(&self.directory).with_path(&self.directory)
    }
}

/// Returns `None` unless `path` itself is a regular file of at most [`MAX_FILE_BYTES`].
fn open_regular_file(path: &Path, access_mode: OFlags) -> io::Result<Option<File>> {
    if !path.symlink_metadata()?.is_file() {
        return Ok(None);
    }
    // The flags and the second check cover a file that is replaced after the first check.
    let flags = access_mode | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    Ok((metadata.is_file() && metadata.len() <= MAX_FILE_BYTES).then_some(file))
}

fn read_regular_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let Some(file) = open_regular_file(path, OFlags::RDONLY)? else {
        return Ok(None);
    };
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_FILE_BYTES) as usize);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// Skips a file with another hard link, whose content may belong outside the exchange.
fn overwrite_with_zeros(path: &Path) -> io::Result<()> {
    let Some(mut file) = open_regular_file(path, OFlags::WRONLY)? else {
        return Ok(());
    };
    let metadata = file.metadata()?;
    if metadata.nlink() <= 1 {
        io::copy(&mut io::repeat(0).take(metadata.len().min(MAX_FILE_BYTES)), &mut file)?;
    }
    Ok(())
}
