//! Periodic work, each kind on its own thread: refitting the model, maintaining the store, backups and the exchange.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use tokio::sync::watch;

use super::daily_backup::BackupSchedule;
use super::exchange_schedule::ExchangeSchedule;
use super::record_service::RecordService;
use super::statistics::VisitCounters;
use super::{catch_panic, spawn_thread};
use crate::settings::Settings;
use crate::store::{Store, StoreApi};

const RUN_INTERVAL: Duration = Duration::from_secs(1);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(600);
/// Refits and backups run at a lower priority than the camera and the screen.
const BACKGROUND_NICENESS: i32 = 15;

/// Dropping it stops each thread after its current run.
pub struct BackgroundJobs {
    runner: PeriodicRunner,
    settings_sender: watch::Sender<Arc<Settings>>,
    /// Never sends. The threads stop when the channel disconnects.
    _stop_sender: Sender<()>,
}

impl BackgroundJobs {
    pub fn spawn_threads(
        records: &Arc<RecordService>,
        visit_counters: &Arc<VisitCounters>,
        settings: &Settings,
    ) -> Self {
        let (settings_sender, settings_receiver) = watch::channel(Arc::new(settings.clone()));
        let (stop_sender, stop_receiver) = crossbeam_channel::bounded(0);
        let jobs = Self {
            runner: PeriodicRunner {
                records: Arc::downgrade(records),
                settings_receiver,
                stop_receiver,
            },
            settings_sender,
            _stop_sender: stop_sender,
        };
        let visit_counters = visit_counters.clone();
        jobs.spawn_runner("refit", run_refits);
        jobs.spawn_runner("maintenance", move |runner| run_maintenance(runner, &visit_counters));
        jobs.spawn_runner("backup", run_backups);
        jobs.spawn_runner("exchange", run_exchanges);
        jobs
    }

    fn spawn_runner(&self, name: &str, body: impl FnOnce(&PeriodicRunner) + Send + 'static) {
        let runner = self.runner.clone();
        spawn_thread(name, move || body(&runner));
    }

    pub fn set_settings(&self, settings: &Settings) {
        self.settings_sender.send_replace(Arc::new(settings.clone()));
    }
}

#[derive(Clone)]
struct PeriodicRunner {
    /// Weak, so that an idle thread does not keep the store open after the station has stopped.
    records: Weak<RecordService>,
    settings_receiver: watch::Receiver<Arc<Settings>>,
    stop_receiver: Receiver<()>,
}

impl PeriodicRunner {
    /// Calls `operation` every [`RUN_INTERVAL`], also after it has panicked.
    fn repeat_until_stopped(&self, mut operation: impl FnMut(&RecordService, &Settings)) {
        while let Some(records) = self.records.upgrade() {
            let settings = self.settings_receiver.borrow().clone();
            catch_panic(|| operation(&records, &settings));
            drop(records);
            if self.stop_receiver.recv_timeout(RUN_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    }
}

fn run_refits(runner: &PeriodicRunner) {
    lower_thread_priority();
    runner.repeat_until_stopped(|records, settings| {
        records.load_once(settings);
        records.refit_model_if_due(settings.age.minors_share);
    });
}

fn run_maintenance(runner: &PeriodicRunner, visit_counters: &VisitCounters) {
    let mut last_expiry_time = Instant::now();
    runner.repeat_until_stopped(|records, settings| {
        records.update_status(settings);
        visit_counters.save_if_changed();
        if last_expiry_time.elapsed() > EXPIRY_INTERVAL {
            last_expiry_time = Instant::now();
            if let Err(error) = records.with_store(Store::expire_records) {
                tracing::warn!("expired records could not be erased: {error}");
            }
        }
    });
}

fn run_backups(runner: &PeriodicRunner) {
    lower_thread_priority();
    let mut schedule = BackupSchedule::default();
    runner.repeat_until_stopped(|records, settings| schedule.run_if_due(records, &settings.records));
}

fn run_exchanges(runner: &PeriodicRunner) {
    lower_thread_priority();
    let mut schedule = ExchangeSchedule::default();
    runner.repeat_until_stopped(|records, settings| schedule.run_if_due(records, &settings.records));
}

fn lower_thread_priority() {
    _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), BACKGROUND_NICENESS);
}
