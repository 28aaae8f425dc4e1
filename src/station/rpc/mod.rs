//! The Unix socket through which commands reach a running booth. Only the booth's user and group can connect.

mod client;
mod protocol;
mod server;

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use client::RpcClient;
pub(super) use server::serve_clients;

const SOCKET_FILE: &str = "control.sock";
/// The longest silence from a peer. It allows for committing the largest import.
const IDLE_TIMEOUT: Duration = Duration::from_secs(600);

/// A socket's path is limited to 107 bytes, so `operation` gets a path through the directory's file descriptor.
fn with_socket_path<T>(data_directory: &Path, operation: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    let directory = File::open(data_directory)?;
    operation(format!("/proc/self/fd/{}/{SOCKET_FILE}", directory.as_raw_fd()).into())
}

pub fn is_booth_running(data_directory: &Path) -> bool {
    RpcClient::connect(data_directory).is_ok_and(|client| client.is_some())
}
