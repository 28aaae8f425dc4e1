//! Message framing for a byte stream: a little-endian `u32` length, then the postcard encoding.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Large enough for the key slots of two million records.
const MAX_MESSAGE_BYTES: usize = 256 << 20;

pub fn encode_message(message: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(message).expect("every message type is serialisable by postcard")
}

fn check_length(byte_count: usize) -> io::Result<()> {
    if byte_count > MAX_MESSAGE_BYTES {
        let message = format!("a message of {byte_count} bytes exceeds the limit of {MAX_MESSAGE_BYTES}");
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(())
}

pub fn write_message(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_vec(message).map_err(io::Error::other)?;
    check_length(bytes.len())?;
    stream.write_all(&(bytes.len() as u32).to_le_bytes())?;
    stream.write_all(&bytes)
}

/// Fails unless the message has exactly the length that its frame states.
pub fn read_message<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut length_prefix = [0; 4];
    stream.read_exact(&mut length_prefix)?;
    let byte_count = u32::from_le_bytes(length_prefix) as usize;
    check_length(byte_count)?;
    let mut bytes = Vec::new();
    if stream.take(byte_count as u64).read_to_end(&mut bytes)? < byte_count {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    postcard::from_bytes_exact(&bytes).map_err(io::Error::other)
}
