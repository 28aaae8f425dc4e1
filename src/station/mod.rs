//! Connects the devices, vision, the visit, the records and the age model. It contains none of their rules.
//!
//! - **A frame** goes from `devices` to `vision_worker`, whose thread publishes a `VisionSnapshot` and sends each walk
//!   attempt to the actor.
//! - **A touch** goes from [`StationHandle`] through `event_loop` to `actor`, which passes it to the visit and builds
//!   the next [`StationView`].
//! - **An erasure** is a `Job` that runs against `record_service` on the blocking pool. Its `JobResult` returns to the
//!   actor as a message.

mod actor;
mod appearance;
mod background_jobs;
mod camera_shift;
mod config;
mod daily_backup;
mod devices;
mod display_power;
mod event_loop;
mod exchange_schedule;
mod finding;
mod handle;
pub mod health;
mod jobs;
mod laptop;
mod message;
mod printer;
mod recent_results;
mod record_service;
pub mod rpc;
pub mod self_test;
mod settings_problem;
mod settings_snapshot;
pub mod simulation;
mod sound_device;
mod sound_player;
pub mod staff;
pub mod statistics;
mod subprocess;
mod view;
pub mod vision_worker;
mod workers;

use std::panic::AssertUnwindSafe;
use std::thread::JoinHandle;

use tokio::sync::mpsc;

pub use appearance::{Appearance, AppearanceError};
pub use config::StationConfig;
pub use handle::StationHandle;
pub use laptop::{LaptopCommand, LaptopStep, LaptopView};
pub use recent_results::LatestCrossing;
pub use settings_problem::check_language_files;
pub use settings_snapshot::SettingsSnapshot;
pub use staff::{ConsoleRole, ReviewDecision, StaffCommand, StaffView};
pub use statistics::{AgeAccuracy, BoothStatistics, GenderCounts};
pub use view::StationView;

use crate::io::files::PathContext;
use crate::store::StoreError;
use actor::StationActor;
use event_loop::EventLoop;
use message::{INBOX_CAPACITY, StationMessage};

/// The number of jobs that can run at once. Further jobs wait for a thread.
const MAX_JOB_THREAD_COUNT: usize = 8;

/// A running booth. Dropping it stops the booth, and waits for running jobs such as saving a donation.
pub struct Station {
    pub handle: StationHandle,
    thread: Option<JoinHandle<()>>,
}

impl Station {
    /// Fails if the data directory is in use, or if `config.store_kind` is simulated and the directory is not known to
    /// be. After any other store error, visitors can still play.
    pub fn start(config: StationConfig) -> Result<Self, StoreError> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(MAX_JOB_THREAD_COUNT)
            .build()
            .with_path(&config.data_directory)?;
        let (inbox, messages) = mpsc::channel(INBOX_CAPACITY);
        let clock = config.clock.clone();
        let actor = StationActor::start_workers(config, inbox.clone())?;
        let vision = actor.get_workers().vision.clone();
        let event_loop = EventLoop::new(actor, messages);
        let handle = StationHandle {
            inbox,
            view_receiver: event_loop.subscribe_to_views(),
            window: event_loop.get_window_state(),
            vision,
            clock,
        };
        let thread = spawn_thread("station", move || runtime.block_on(event_loop.run_until_stopped()));
        Ok(Self {
            handle,
            thread: Some(thread),
        })
    }
}

impl Drop for Station {
    fn drop(&mut self) {
        _ = self.handle.inbox.blocking_send(StationMessage::Stop);
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

fn spawn_thread(name: &str, body: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    std::thread::Builder::new()
        .name(name.into())
        .spawn(body)
        .expect("the system can create a thread")
}

/// Returns `None` if `operation` panics, so that the caller can reset only the affected state. The panic hook has
/// already logged the panic.
fn catch_panic<T>(operation: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(AssertUnwindSafe(operation)).ok()
}
