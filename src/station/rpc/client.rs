//! A command's connection to a running booth.

use std::io::{self, ErrorKind};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::sys::socket::{getsockopt, sockopt::PeerCredentials};
use serde::de::DeserializeOwned;

use super::protocol::{Call, CallTransport, PROTOCOL_VERSION};
use super::{IDLE_TIMEOUT, SOCKET_FILE, with_socket_path};
use crate::age::{AgeAnswer, AgeMeasures, GaitObservation};
use crate::io::files::PathContext;
use crate::io::framing;
use crate::station::health::HealthReport;
use crate::station::statistics::GroupAccuracy;
use crate::store::StoreError;

/// For the calls that do not wait for the disk.
const QUERY_TIMEOUT: Duration = Duration::from_secs(20);

pub struct RpcClient {
    socket_path: PathBuf,
    stream: UnixStream,
}

impl RpcClient {
    /// Returns `None` if no booth is running on `data_directory`.
    pub fn connect(data_directory: &Path) -> Result<Option<Self>, StoreError> {
        let socket_path = data_directory.join(SOCKET_FILE);
        match with_socket_path(data_directory, UnixStream::connect) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
            result => Ok(Some(Self {
                stream: result.with_path(&socket_path)?,
                socket_path,
            })),
        }
    }

    /// Returns 0 if the booth is in a PID namespace that the caller cannot see.
    pub fn get_server_process_id(&self) -> io::Result<u32> {
        Ok(getsockopt(&self.stream, PeerCredentials)?.pid().cast_unsigned())
    }

    pub fn get_health(&mut self) -> Result<HealthReport, StoreError> {
        self.send_call(Call::GetHealth)
    }

    pub fn compute_accuracies(&mut self) -> Result<Vec<GroupAccuracy>, StoreError> {
        self.send_call(Call::ComputeAccuracies)
    }

    pub fn estimate_from_walk(&mut self, observation: GaitObservation) -> Result<Option<AgeAnswer>, StoreError> {
        self.send_call(Call::EstimateFromWalk(observation.into()))
    }

    pub fn estimate_from_measures(&mut self, rows: &[AgeMeasures]) -> Result<Vec<Option<AgeAnswer>>, StoreError> {
        self.send_call(Call::EstimateFromMeasures(rows.into()))
    }
}

impl CallTransport for RpcClient {
    fn send_call<T: DeserializeOwned>(&mut self, call: Call) -> Result<T, StoreError> {
        let timeout = if matches!(call, Call::Store(_) | Call::ComputeAccuracies) {
            IDLE_TIMEOUT
        } else {
            QUERY_TIMEOUT
        };
        let exchange_frames = || -> io::Result<Result<T, StoreError>> {
            self.stream.set_read_timeout(Some(timeout))?;
            framing::write_message(&mut &self.stream, &(PROTOCOL_VERSION, call))?;
            framing::read_message(&mut &self.stream)
        };
        exchange_frames().map_err(|error| StoreError::Disconnected {
            socket: self.socket_path.clone(),
            cause: error.to_string(),
        })?
    }
}
