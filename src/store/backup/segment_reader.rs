//! Finds the frames in one segment of a backup's record file, which may be damaged or partly unreadable.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};

use crate::store::EncryptedRecord;
use crate::visit::receipt::RecordId;

const LENGTH_SIZE: usize = size_of::<u32>();
const FRAME_HEADER_SIZE: usize = LENGTH_SIZE + size_of::<RecordId>();
/// Twice the limit of a record's inflated body.
const MAX_FRAME_BYTES: u32 = 64 << 20;
/// The unit in which the kernel reads, and so the least that a bad sector makes unreadable.
const DISK_PAGE_BYTES: u64 = 4096;
/// A failing disk can take seconds for each error.
const MAX_READ_ERROR_COUNT: usize = 1000;

pub struct SegmentReader<R, F> {
    reader: BufReader<R>,
    is_known_id: F,
    /// Where the search for the next frame continues.
    search_offset: u64,
    /// Where `reader` is, unless the last read failed.
    reader_offset: Option<u64>,
    read_error_count: usize,
}

impl<R: Read + Seek, F: Fn(RecordId) -> bool> SegmentReader<R, F> {
    pub fn new(reader: R, is_known_id: F) -> Self {
        Self {
            reader: BufReader::new(reader),
            is_known_id,
            search_offset: 0,
            reader_offset: None,
            read_error_count: 0,
        }
    }

    /// Appends up to `byte_count` bytes to `bytes`. After an error, they end where the unreadable part starts.
    fn read_at(&mut self, offset: u64, byte_count: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        match self.reader_offset.take() {
            Some(current) => self.reader.seek_relative(offset.wrapping_sub(current).cast_signed())?,
            None => _ = self.reader.seek(SeekFrom::Start(offset))?,
        }
        let read_count = self.reader.by_ref().take(byte_count).read_to_end(bytes)?;
        self.reader_offset = Some(offset + read_count as u64);
        Ok(())
    }

    /// Returns the stated length of the frame at `offset`, or `None` if no known id is there.
    fn read_frame_length(&mut self, offset: u64) -> io::Result<Option<u32>> {
        let mut header = Vec::with_capacity(FRAME_HEADER_SIZE);
        self.read_at(offset, FRAME_HEADER_SIZE as u64, &mut header)?;
        let fields = header
            .split_first_chunk()
            .and_then(|(length, id)| Some((*length, *id.first_chunk()?)));
        let (length, id) = fields.ok_or(ErrorKind::UnexpectedEof)?;
        Ok((self.is_known_id)(RecordId(id)).then_some(u32::from_le_bytes(length)))
    }

    /// Returns the frame at `search_offset`, if there is one, and advances that.
    fn read_frame(&mut self) -> io::Result<Option<(RecordId, EncryptedRecord)>> {
        let frame_start = self.search_offset;
        self.search_offset += 1;
        let Some(length) = self.read_frame_length(frame_start)? else {
            return Ok(None);
        };
        let content_start = frame_start + LENGTH_SIZE as u64;
        let mut bytes = Vec::new();
        // If `length` is what is damaged, the content may end before an unreadable part.
        _ = self.read_at(content_start, length.min(MAX_FRAME_BYTES).into(), &mut bytes);
        let Ok((frame, remainder)) = postcard::take_from_bytes(&bytes) else {
            return Ok(None);
        };
        let frame_end = content_start + (bytes.len() - remainder.len()) as u64;
        // Unless a frame follows, this one may be damaged and overlap the next, so the search continues inside it.
        if matches!(self.read_frame_length(frame_end), Ok(Some(_))) {
            self.search_offset = frame_end;
        }
        Ok(Some(frame))
    }
}

impl<R: Read + Seek, F: Fn(RecordId) -> bool> Iterator for SegmentReader<R, F> {
    type Item = (RecordId, EncryptedRecord);

    fn next(&mut self) -> Option<Self::Item> {
        while self.read_error_count < MAX_READ_ERROR_COUNT {
            match self.read_frame() {
                Ok(None) => {}
                Ok(frame) => return frame,
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => break,
                Err(_) => {
                    self.read_error_count += 1;
                    self.search_offset = self.search_offset.next_multiple_of(DISK_PAGE_BYTES);
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;
    use std::ops::Range;

    use super::*;
    use crate::io::framing;

    const FRAME_COUNT: u8 = 20;
    const FRAME_SIZE: usize = 3000;

    /// Like a file, it returns the bytes before `bad_range`, and then an error.
    struct FaultyDisk {
        cursor: Cursor<Vec<u8>>,
        bad_range: Range<u64>,
    }

    impl Read for FaultyDisk {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let offset = self.cursor.position();
            if self.bad_range.contains(&offset) {
                return Err(rustix::io::Errno::IO.into());
            }
            let readable_count = self.bad_range.start.checked_sub(offset).unwrap_or(u64::MAX);
            self.cursor.by_ref().take(readable_count).read(buffer)
        }
    }

    impl Seek for FaultyDisk {
        fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
            self.cursor.seek(position)
        }
    }

    fn encode_frames() -> Vec<u8> {
        let mut bytes = Vec::new();
        for number in 1..=FRAME_COUNT {
            let ciphertexts = (vec![0_u8; 100], vec![0_u8; FRAME_SIZE - FRAME_HEADER_SIZE - 103]);
            framing::write_message(&mut bytes, &(RecordId([number; _]), ciphertexts)).unwrap();
        }
        assert_eq!(bytes.len(), usize::from(FRAME_COUNT) * FRAME_SIZE);
        bytes
    }

    fn list_missing_frames(reader: impl Read + Seek) -> Vec<u8> {
        let is_known_id = |id: RecordId| id.0[0] > 0 && id.0 == [id.0[0]; _];
        let numbers: Vec<u8> = SegmentReader::new(reader, is_known_id).map(|(id, _)| id.0[0]).collect();
        (1..=FRAME_COUNT).filter(|number| !numbers.contains(number)).collect()
    }

    #[test]
    fn unreadable_page_loses_only_its_frames() {
        let list_lost_frames = |bad_range| {
            let cursor = Cursor::new(encode_frames());
            list_missing_frames(FaultyDisk { cursor, bad_range })
        };
        assert_eq!(list_lost_frames(DISK_PAGE_BYTES..2 * DISK_PAGE_BYTES), [2, 3]);
        assert_eq!(list_lost_frames(0..u64::MAX).len(), usize::from(FRAME_COUNT));
    }

    #[test]
    fn shortened_frame_or_excessive_length_hides_no_frame() {
        let mut bytes = encode_frames();
        bytes[5 * FRAME_SIZE..][..LENGTH_SIZE].fill(0xff);
        bytes.drain(1000..1500);
        assert_eq!(list_missing_frames(Cursor::new(bytes)), [0_u8; 0]);
    }
}
