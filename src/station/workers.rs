//! The threads and shared services to which the actor delegates everything that can block.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::background_jobs::BackgroundJobs;
use super::config::StationConfig;
use super::devices::DeviceSupervisor;
use super::jobs::Job;
use super::message::StationMessage;
use super::printer::Printer;
use super::record_service::RecordService;
use super::rpc::is_booth_running;
use super::sound_player::SoundPlayer;
use super::staff::pin::PinVerifier;
use super::statistics::VisitCounters;
use super::vision_worker::{VisionConfig, VisionWorker};
use crate::store::{StoreError, StoreKind, peek_record_count, retry_while_busy};
use crate::vision::pose::load_optional_model;

/// A larger store is loaded by the background threads, while visitors play.
const MAX_FOREGROUND_RECORD_COUNT: usize = 100;

/// Dropping it saves the visit counts and stops the threads.
pub struct Workers {
    pub records: Arc<RecordService>,
    pub visit_counters: Arc<VisitCounters>,
    pub vision: VisionWorker,
    pub devices: Option<DeviceSupervisor>,
    pub speaker: Option<SoundPlayer>,
    pub printer: Printer,
    /// `None` on a laptop, which has no store.
    pub background_jobs: Option<BackgroundJobs>,
    pin_verifier: Arc<Mutex<PinVerifier>>,
    inbox: mpsc::Sender<StationMessage>,
}

impl Workers {
    pub fn spawn_threads(config: &StationConfig, inbox: mpsc::Sender<StationMessage>) -> Result<Self, StoreError> {
        let settings = &config.appearance.settings;
        let pin_verifier = PinVerifier::new(&config.data_directory, config.clock.now());
        let records = Arc::new(open_records(config)?);
        let vision_inbox = inbox.clone();
        let vision = VisionWorker::spawn_threads(
            VisionConfig::from_settings(settings),
            load_optional_model(&settings.vision),
            move |event| {
                _ = vision_inbox.blocking_send(StationMessage::Vision(event));
            },
        );
        let (visit_counters, background_jobs) = if config.is_laptop {
            (Arc::default(), None)
        } else {
            let counters = Arc::new(VisitCounters::load_from_directory(
                &config.data_directory,
                config.store_kind,
            ));
            let background_jobs = BackgroundJobs::spawn_threads(&records, &counters, settings);
            (counters, Some(background_jobs))
        };
        Ok(Self {
            background_jobs,
            devices: config.uses_devices.then(|| DeviceSupervisor::spawn_threads(&vision)),
            speaker: config.uses_speaker.then(SoundPlayer::spawn_thread),
            printer: Printer::start(),
            pin_verifier: Arc::new(Mutex::new(pin_verifier)),
            records,
            visit_counters,
            vision,
            inbox,
        })
    }

    /// Runs `job` on the blocking pool, and sends its result to the inbox. No job is dropped while the station runs:
    /// it waits for a free thread, and its result waits for space in the inbox.
    pub fn spawn_job(&self, job: Job) {
        let records = self.records.clone();
        let pin_verifier = self.pin_verifier.clone();
        let inbox = self.inbox.clone();
        tokio::task::spawn_blocking(move || {
            let result = job.run_blocking(&records, &pin_verifier);
            _ = inbox.blocking_send(StationMessage::JobCompleted(result));
        });
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.visit_counters.save_counts();
    }
}

/// A real booth starts without its store, and retries, unless the store is simulated or another booth's. A simulation
/// starts only if the store is known to be simulated: it would replace a real booth's PIN and counts.
fn open_records(config: &StationConfig) -> Result<RecordService, StoreError> {
    let settings = &config.appearance.settings;
    let records = RecordService::new(&config.data_directory, config.store_kind, settings);
    let is_large = || {
        let record_count = peek_record_count(&config.data_directory, config.store_kind);
        record_count.is_some_and(|record_count| record_count > MAX_FOREGROUND_RECORD_COUNT)
    };
    if config.is_laptop || (is_large() && !is_booth_running(&config.data_directory)) {
        return Ok(records);
    }
    let open_store = || records.with_store(|_| Ok(()));
    match open_store() {
        Err(error @ StoreError::WrongKind { .. }) => return Err(error),
        Err(error @ StoreError::Busy { .. }) if is_booth_running(&config.data_directory) => return Err(error),
        Err(_) if config.store_kind == StoreKind::Simulated => retry_while_busy(open_store)?,
        _ => {}
    }
    records.load_once(settings);
    Ok(records)
}
