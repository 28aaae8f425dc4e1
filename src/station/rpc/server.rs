//! Accepts connections, and answers each on a thread of its own.

use std::fs::Permissions;
use std::io::{self, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::net::UnixListener;
use tokio::sync::{Semaphore, watch};

use super::protocol::{Call, PROTOCOL_VERSION, StoreCall};
use super::{IDLE_TIMEOUT, SOCKET_FILE, with_socket_path};
use crate::io::framing;
use crate::station::health::HealthReport;
use crate::station::record_service::RecordService;
use crate::station::statistics::compute_group_accuracies;
use crate::store::{MergeId, StoreApi, StoreError};

/// Further clients wait in the socket's backlog.
const MAX_CLIENT_COUNT: usize = 4;
const BIND_RETRY_INTERVAL: Duration = Duration::from_secs(30);

pub async fn serve_clients(records: Arc<RecordService>, health: watch::Receiver<HealthReport>) {
    let listener = loop {
        match with_socket_path(&records.data_directory, bind_socket) {
            Ok(listener) => break listener,
            Err(error) => {
                let socket_path = records.data_directory.join(SOCKET_FILE);
                tracing::warn!("{}: commands cannot reach the booth: {error}", socket_path.display());
            }
        }
        tokio::time::sleep(BIND_RETRY_INTERVAL).await;
    };
    let permits = Arc::new(Semaphore::new(MAX_CLIENT_COUNT));
    while let Ok(permit) = permits.clone().acquire_owned().await {
        let Ok(stream) = listener.accept().await.and_then(|(stream, _)| stream.into_std()) else {
            continue;
        };
        let mut connection = Connection {
            records: records.clone(),
            health: health.clone(),
            merge_ids: Vec::new(),
        };
        crate::station::spawn_thread("rpc", move || {
            _ = connection.answer_calls(&stream);
            drop(permit);
        });
    }
}

fn bind_socket(path: PathBuf) -> io::Result<UnixListener> {
    _ = std::fs::remove_file(&path);
    let listener = UnixListener::bind(&path)?;
    std::fs::set_permissions(&path, Permissions::from_mode(0o660))?;
    Ok(listener)
}

struct Connection {
    records: Arc<RecordService>,
    health: watch::Receiver<HealthReport>,
    /// The merges that this client began. Any that is still open when it disconnects is aborted.
    merge_ids: Vec<MergeId>,
}

impl Connection {
    /// Returns when the client disconnects, or sends a frame of another protocol version.
    fn answer_calls(&mut self, mut stream: &UnixStream) -> io::Result<()> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(IDLE_TIMEOUT))?;
        stream.set_write_timeout(Some(IDLE_TIMEOUT))?;
        let mut reader = BufReader::new(stream);
        while let (PROTOCOL_VERSION, call) = framing::read_message(&mut reader)? {
            self.answer_call(call, &mut stream)?;
        }
        Ok(())
    }

    fn answer_call(&mut self, call: Call, stream: &mut impl Write) -> io::Result<()> {
        let mut records = &*self.records;
        match call {
            Call::Store(StoreCall::BeginMerge { source }) => {
                let result = records.begin_merge(source);
                self.merge_ids.extend(&result);
                framing::write_message(stream, &result)
            }
            Call::Store(call) => call.execute_and_reply(&mut records, stream),
            Call::ComputeAccuracies => framing::write_message(stream, &records.with_store(compute_group_accuracies)),
            Call::GetHealth => {
                let health = self.health.borrow().clone();
                send_reply(stream, health)
            }
            Call::EstimateFromWalk(observation) => {
                records.wait_until_loaded();
                let estimate = records.model.read().estimate_age(&observation);
                send_reply(stream, estimate.map(|(estimate, _)| estimate))
            }
            Call::EstimateFromMeasures(rows) => {
                records.wait_until_loaded();
                let estimates = rows.iter().map(|row| records.model.read().estimate_from_measures(row));
                send_reply(stream, estimates.collect::<Vec<_>>())
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut records = &*self.records;
        for &merge_id in &self.merge_ids {
            _ = records.abort_merge(merge_id);
        }
    }
}

fn send_reply(stream: &mut impl Write, value: impl Serialize) -> io::Result<()> {
    framing::write_message(stream, &Ok::<_, StoreError>(value))
}
