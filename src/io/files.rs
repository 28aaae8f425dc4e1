//! File system helpers: errors that include the path, and writes that survive a power loss.

use std::fs::{DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use image::GrayImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::text::read_text_file;

/// An I/O error and the path that it occurred on.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    #[serde(with = "io_error_serde")]
    pub cause: io::Error,
}

/// Serialises an I/O error as its OS error code, which preserves its kind, or else as its message.
mod io_error_serde {
    use std::io;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(error: &io::Error, serializer: S) -> Result<S::Ok, S::Error> {
        error
            .raw_os_error()
            .ok_or_else(|| error.to_string())
            .serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<io::Error, D::Error> {
        let code = Result::<i32, String>::deserialize(deserializer)?;
        Ok(code.map_or_else(io::Error::other, io::Error::from_raw_os_error))
    }
}

pub trait PathContext<T> {
    fn with_path(self, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Into<io::Error>> PathContext<T> for Result<T, E> {
    fn with_path(self, path: &Path) -> Result<T, FileError> {
        self.map_err(|cause| FileError {
            path: path.into(),
            cause: cause.into(),
        })
    }
}

/// Leaves `path` with either all of `bytes` or its previous content, even if the disk is full.
pub fn write_atomically(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let directory = get_parent_directory(path);
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.as_file().set_permissions(Permissions::from_mode(mode))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    File::open(directory)?.sync_all()
}

/// Fails if `path` exists. Missing ancestors are created with `directory_mode`. Nothing is synced.
pub fn write_new_file(path: &Path, bytes: &[u8], directory_mode: u32) -> io::Result<()> {
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let directory = get_parent_directory(path);
            DirBuilder::new()
                .recursive(true)
                .mode(directory_mode)
                .create(directory)?;
            File::create_new(path)
        }
        result => result,
    }?;
    file.write_all(bytes)
}

/// Returns `None` only if the file does not exist.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, FileError> {
    match read_text_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => serde_json::from_str(&text.with_path(path)?).map(Some).with_path(path),
    }
}

pub fn write_json(path: &Path, value: &impl Serialize, mode: u32) -> io::Result<()> {
    write_atomically(path, &serde_json::to_vec(value)?, mode)
}

/// Returns the path of the entry that matches `name` in any ASCII letter case, or else `directory` joined with `name`.
pub fn find_ignoring_case(directory: &Path, name: &str) -> PathBuf {
    let mut entries = directory.read_dir().into_iter().flatten().flatten();
    entries
        .find(|entry| entry.file_name().eq_ignore_ascii_case(name))
        .map_or_else(|| directory.join(name), |entry| entry.path())
}

/// The sorted paths of the files in `directory` that are not hidden and have one of `extensions`, in any ASCII letter
/// case. An unreadable `directory` counts as empty.
pub fn list_files_with_extension(directory: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let has_extension = |path: &PathBuf| {
        let actual = path.extension().unwrap_or_default();
        extensions.iter().any(|expected| actual.eq_ignore_ascii_case(expected))
    };
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .filter(|path| has_extension(path) && path.is_file())
        .collect();
    paths.sort();
    paths
}

pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Flushes a file or a directory to disk. Succeeds if `path` no longer exists.
pub fn sync_path(path: &Path) -> Result<(), FileError> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        file => file.and_then(|file| file.sync_all()).with_path(path),
    }
}

/// Flushes the whole file system that contains `path` to disk.
pub fn sync_file_system(path: &Path) -> io::Result<()> {
    sync_file_system_of(&File::open(path)?)
}

/// Fails if any write to the file system has failed since `file` was opened, or last passed to this function.
pub(super) fn sync_file_system_of(file: &File) -> io::Result<()> {
    rustix::fs::syncfs(file)?;
    // `syncfs` does not reach a FUSE driver. ntfs-3g flushes its whole device on any `fsync`.
    file.sync_all()
}

pub fn get_free_bytes(path: &Path) -> io::Result<u64> {
    let statistics = rustix::fs::statvfs(path)?;
    Ok(statistics.f_bavail.saturating_mul(statistics.f_frsize))
}

pub fn is_read_only(path: &Path) -> io::Result<bool> {
    Ok(rustix::fs::statvfs(path)?
        .f_flag
        .contains(rustix::fs::StatVfsMountFlags::RDONLY))
}

pub fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

pub fn is_missing_or_empty(path: &Path) -> bool {
    path.metadata().map_or_else(
        |error| error.kind() == io::ErrorKind::NotFound,
        |metadata| metadata.len() == 0,
    )
}

pub fn remove_if_exists(path: &Path) -> Result<(), FileError> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.with_path(path),
    }
}

/// Creates `path` and its missing ancestors, accessible only to their owner.
pub fn create_private_directory(path: &Path) -> Result<(), FileError> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .with_path(path)
}

/// The value of the environment variable `variable_name`, or else `default_subdirectory` of the home directory.
pub fn resolve_xdg_directory(variable_name: &str, default_subdirectory: &str) -> PathBuf {
    match std::env::var_os(variable_name) {
        Some(directory) => directory.into(),
        None => std::env::home_dir().unwrap_or_default().join(default_subdirectory),
    }
}

pub fn encode_png(image: &GrayImage) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image
        .write_with_encoder(PngEncoder::new_with_quality(
            &mut bytes,
            CompressionType::Fast,
            FilterType::Up,
        ))
        .map_err(io::Error::other)?;
    Ok(bytes)
}

pub fn save_png(image: &GrayImage, path: &Path) -> Result<(), FileError> {
    encode_png(image)
        .and_then(|bytes| std::fs::write(path, bytes))
        .with_path(path)
}
