//! Turns the monitors off while the booth is closed and idle.
//!
//! That needs root, so it is delegated to `gaitbooth-display.socket`. The monitors are off for as long as a connection
//! to it is open, and its service closes the connection on any touch or key press.

use std::io::{self, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub struct DisplayPower {
    socket_path: PathBuf,
    connection: Option<UnixStream>,
    last_activity_time: Instant,
    has_logged_error: bool,
}

impl DisplayPower {
    pub fn new(socket_path: PathBuf) -> Self {
        Self {
            socket_path,
            connection: None,
            last_activity_time: Instant::now(),
            has_logged_error: false,
        }
    }

    /// Turns the monitors on, and restarts the idle timer.
    pub fn keep_on(&mut self) {
        self.connection = None;
        self.last_activity_time = Instant::now();
    }

    /// Turns the monitors off once there has been no input for `idle_timeout`. Does not block.
    pub fn turn_off_if_idle(&mut self, idle_timeout: Duration, last_input_time: Option<Instant>) {
        let has_new_input = last_input_time.is_some_and(|time| time > self.last_activity_time);
        if has_new_input || self.connection.as_ref().is_some_and(is_disconnected) {
            self.keep_on();
        }
        if self.connection.is_some() || self.last_activity_time.elapsed() < idle_timeout {
            return;
        }
        match self.open_connection() {
            Ok(connection) => self.connection = Some(connection),
            Err(error) => {
                if !std::mem::replace(&mut self.has_logged_error, true) {
                    tracing::warn!("the display stays on: {}: {error}", self.socket_path.display());
                }
                self.keep_on();
            }
        }
    }

    fn open_connection(&self) -> io::Result<UnixStream> {
        let connection = UnixStream::connect(&self.socket_path)?;
        connection.set_nonblocking(true)?;
        Ok(connection)
    }
}

/// The service sends no data, so any result but `WouldBlock` means that it has exited.
fn is_disconnected(mut connection: &UnixStream) -> bool {
    !connection
        .read(&mut [0])
        .is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    const LONG_TIMEOUT: Duration = Duration::from_hours(1);

    #[test]
    fn connection_is_open_only_while_idle() {
        let directory = tempfile::tempdir().unwrap();
        let socket_path = directory.path().join("display");
        let mut power = DisplayPower::new(socket_path.clone());
        power.turn_off_if_idle(Duration::ZERO, None);
        assert!(power.has_logged_error);

        let listener = UnixListener::bind(socket_path).unwrap();
        power.turn_off_if_idle(LONG_TIMEOUT, None);
        assert!(power.connection.is_none());
        power.turn_off_if_idle(Duration::ZERO, None);
        power.turn_off_if_idle(LONG_TIMEOUT, None);
        assert!(power.connection.is_some());

        drop(listener.accept().unwrap());
        // A process that another test forks can briefly hold a copy of the descriptor.
        while power.connection.is_some() {
            power.turn_off_if_idle(LONG_TIMEOUT, None);
        }

        power.turn_off_if_idle(Duration::ZERO, None);
        power.turn_off_if_idle(LONG_TIMEOUT, Some(Instant::now()));
        assert_eq!(listener.accept().unwrap().0.read(&mut [0]).unwrap(), 0);
    }
}
