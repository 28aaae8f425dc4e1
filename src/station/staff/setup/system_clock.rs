//! Sets the machine's time and time zone. That needs root, so it is delegated to `gaitbooth-clock.socket`, which takes
//! one request line and answers `ok` or an error message.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use crate::io::files::{FileError, PathContext};

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

pub fn set_time_zone(socket_path: &Path, iana_name: &str) -> Result<(), FileError> {
    send_request(socket_path, &format!("zone {iana_name}")).with_path(socket_path)?;
    jiff::tz::db().reset_system_time_zone_cache();
    Ok(())
}

pub fn set_time(socket_path: &Path, time: Timestamp) -> Result<(), FileError> {
    send_request(socket_path, &format!("time {}", time.as_second())).with_path(socket_path)
}

fn send_request(socket_path: &Path, request: &str) -> io::Result<()> {
    let mut connection = UnixStream::connect(socket_path)?;
    connection.set_read_timeout(Some(REPLY_TIMEOUT))?;
    writeln!(connection, "{request}")?;
    let mut reply = String::new();
    BufReader::new(connection).read_line(&mut reply)?;
    match reply.trim() {
        "ok" => Ok(()),
        "" => Err(io::ErrorKind::UnexpectedEof.into()),
        message => Err(io::Error::other(message)),
    }
}
