//! A backup's encrypted records: a sequence of frames, each a length, a record id and the ciphertext. They are divided
//! into segment files that fit on FAT32: `sealed`, `sealed.1` and so on. No frame spans two segments.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::segment_reader::SegmentReader;
use crate::io::files::{FileError, PathContext};
use crate::io::framing;
use crate::store::keys::KeyTable;
use crate::store::layout::BACKUP_RECORD_FILE;
use crate::store::{EncryptedRecord, fat};
use crate::visit::receipt::RecordId;

pub struct RecordFileWriter {
    backup_path: PathBuf,
    max_segment_bytes: u64,
    segment_index: u32,
    segment_bytes: u64,
    writer: BufWriter<File>,
}

impl RecordFileWriter {
    pub fn create(backup_path: &Path) -> Result<Self, FileError> {
        Ok(Self {
            backup_path: backup_path.into(),
            max_segment_bytes: fat::MAX_FILE_BYTES,
            segment_index: 0,
            segment_bytes: 0,
            writer: create_segment(backup_path, 0)?,
        })
    }

    pub fn append_record(&mut self, frame: &(RecordId, EncryptedRecord)) -> Result<(), FileError> {
        let mut bytes = Vec::new();
        framing::write_message(&mut bytes, frame).with_path(&self.backup_path)?;
        if self.segment_bytes + bytes.len() as u64 > self.max_segment_bytes {
            self.sync_segment()?;
            self.segment_index += 1;
            self.segment_bytes = 0;
            self.writer = create_segment(&self.backup_path, self.segment_index)?;
        }
        self.segment_bytes += bytes.len() as u64;
        self.writer
            .write_all(&bytes)
            .with_path(&get_segment_path(&self.backup_path, self.segment_index))
    }

    pub fn sync_and_close(mut self) -> Result<(), FileError> {
        self.sync_segment()
    }

    fn sync_segment(&mut self) -> Result<(), FileError> {
        self.writer
            .flush()
            .and_then(|()| self.writer.get_ref().sync_all())
            .with_path(&get_segment_path(&self.backup_path, self.segment_index))
    }
}

fn get_segment_path(backup_path: &Path, segment_index: u32) -> PathBuf {
    match segment_index {
        0 => backup_path.join(BACKUP_RECORD_FILE),
        _ => backup_path.join(format!("{BACKUP_RECORD_FILE}.{segment_index}")),
    }
}

fn create_segment(backup_path: &Path, segment_index: u32) -> Result<BufWriter<File>, FileError> {
    let path = get_segment_path(backup_path, segment_index);
    File::create(&path).map(BufWriter::new).with_path(&path)
}

/// In ascending order. Always includes 0, so that a missing first segment is reported.
fn list_segment_indices(backup_path: &Path) -> BTreeSet<u32> {
    let entries = backup_path.read_dir().into_iter().flatten().flatten();
    let parse_index = |name: &str| name.strip_prefix(BACKUP_RECORD_FILE)?.strip_prefix('.')?.parse().ok();
    entries
        .filter_map(|entry| parse_index(entry.file_name().to_str()?))
        .chain([0])
        .collect()
}

/// Iterates over the frames. It skips damage, up to the next id that has a slot in `keys`. Fails only if no segment can
/// be opened.
pub fn read_records(
    backup_path: &Path,
    keys: &KeyTable,
) -> Result<impl Iterator<Item = (RecordId, EncryptedRecord)>, FileError> {
    read_frames(backup_path, |id| keys.find_by_id(id).is_some())
}

fn read_frames(
    backup_path: &Path,
    is_known_id: impl Fn(RecordId) -> bool + Copy,
) -> Result<impl Iterator<Item = (RecordId, EncryptedRecord)>, FileError> {
    let mut readers = Vec::new();
    let mut errors = Vec::new();
    for segment_index in list_segment_indices(backup_path) {
        let path = get_segment_path(backup_path, segment_index);
        match File::open(&path).with_path(&path) {
            Ok(file) => readers.push(file),
            Err(error) => errors.push(error),
        }
    }
    if readers.is_empty() {
        return Err(errors.remove(0));
    }
    errors.iter().for_each(|error| tracing::warn!("{error}"));
    Ok(readers
        .into_iter()
        .flat_map(move |file| SegmentReader::new(file, is_known_id)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAX_SEGMENT_BYTES: u64 = 1000;

    #[test]
    fn records_are_divided_into_segments_and_missing_segment_loses_only_its_own() {
        let directory = tempfile::tempdir().unwrap();
        let backup_path = directory.path();
        let ciphertexts = (vec![0_u8; 100], vec![0_u8; 200]);
        let record: EncryptedRecord = postcard::from_bytes(&framing::encode_message(&ciphertexts)).unwrap();
        let ids: Vec<RecordId> = (1..=35).map(|byte| RecordId([byte; _])).collect();
        let mut writer = RecordFileWriter {
            max_segment_bytes: MAX_SEGMENT_BYTES,
            ..RecordFileWriter::create(backup_path).unwrap()
        };
        for &id in &ids {
            writer.append_record(&(id, record.clone())).unwrap();
        }
        writer.sync_and_close().unwrap();

        let segment_paths: Vec<_> = (0..12).map(|index| get_segment_path(backup_path, index)).collect();
        assert!(
            segment_paths
                .iter()
                .all(|path| path.metadata().unwrap().len() <= MAX_SEGMENT_BYTES)
        );
        let read_ids = || {
            read_frames(backup_path, |id| ids.contains(&id)).map(|frames| frames.map(|(id, _)| id).collect::<Vec<_>>())
        };
        assert!(read_ids().unwrap() == ids);
        std::fs::remove_file(&segment_paths[0]).unwrap();
        std::fs::remove_file(&segment_paths[2]).unwrap();
        assert!(read_ids().unwrap() == [&ids[3..6], &ids[9..]].concat());
        segment_paths.iter().for_each(|path| _ = std::fs::remove_file(path));
        assert!(read_ids().is_err());
    }
}
