//! Flushes a file system while many files are written to it, so that the disk and the processor work at the same time.

use std::fs::File;
use std::io;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};

use super::files::sync_file_system_of;

const SYNC_INTERVAL: Duration = Duration::from_millis(300);

/// Dropping it stops the thread.
pub struct WritebackThread {
    stop_sender: Sender<()>,
    thread: JoinHandle<io::Result<()>>,
}

impl WritebackThread {
    pub fn spawn_thread(directory: &Path) -> io::Result<Self> {
        let directory = File::open(directory)?;
        let (stop_sender, stop_receiver) = crossbeam_channel::bounded(0);
        let thread = std::thread::Builder::new().name("writeback".into()).spawn(move || {
            while stop_receiver.recv_timeout(SYNC_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                sync_file_system_of(&directory)?;
            }
            sync_file_system_of(&directory)
        })?;
        Ok(Self { stop_sender, thread })
    }

    /// Returns once every earlier write is on the disk. The kernel reports a failed write only once, so a later sync
    /// cannot replace this call.
    pub fn finish_writes(self) -> io::Result<()> {
        drop(self.stop_sender);
        self.thread.join().expect("syncing does not panic")
    }
}
