//! Prints through CUPS, and cancels each job that outlives its visit: a paused or jammed queue would otherwise print
//! it for a later visitor.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, Sender};
use parking_lot::Mutex;

use super::subprocess::run_program;
use crate::visit::VisitId;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const QUEUE_CHECK_INTERVAL: Duration = Duration::from_secs(60);
const CANCEL_RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// A job that the printer has already started may finish for this long after its visit, for a visitor who has gone to
/// fetch it. A photo printer takes about 20 s for a postcard.
const ACTIVE_JOB_GRACE_PERIOD: Duration = Duration::from_secs(30);
/// A visit prints at most a receipt and a card. When the channel is full, a request is dropped.
const REQUEST_CAPACITY: usize = 4;

pub struct PrintRequest {
    pub visit_id: VisitId,
    pub png: Vec<u8>,
}

#[derive(Default)]
struct SharedState {
    queue_name: Option<String>,
    current_visit: Option<VisitId>,
    /// `None` until the queue has been checked.
    queue_status: Option<Result<(), String>>,
}

/// Dropping it cancels the remaining jobs.
pub struct Printer {
    state: Arc<Mutex<SharedState>>,
    worker: Option<(Sender<PrintRequest>, JoinHandle<()>)>,
}

impl Printer {
    pub fn start() -> Self {
        let state = Arc::<Mutex<SharedState>>::default();
        let (sender, requests) = crossbeam_channel::bounded(REQUEST_CAPACITY);
        let mut worker = PrintWorker {
            state: state.clone(),
            jobs: Vec::new(),
            swept_queue: None,
            last_check_time: None,
        };
        let thread = super::spawn_thread("printer", move || {
            loop {
                match requests.recv_timeout(POLL_INTERVAL) {
                    Ok(request) => worker.submit_job(&request),
                    Err(RecvTimeoutError::Timeout) => worker.check_queue_if_due(),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                worker.cancel_orphaned_jobs();
            }
            for job in &worker.jobs {
                job.cancel();
            }
        });
        Self {
            state,
            worker: Some((sender, thread)),
        }
    }

    pub fn update_context(&self, queue_name: Option<&str>, current_visit: VisitId) {
        let mut state = self.state.lock();
        state.current_visit = Some(current_visit);
        if state.queue_name.as_deref() != queue_name {
            state.queue_name = queue_name.map(Into::into);
            state.queue_status = None;
        }
    }

    pub fn get_queue_status(&self) -> Option<Result<(), String>> {
        self.state.lock().queue_status.clone()
    }

    pub fn submit_request(&self, request: PrintRequest) {
        if let Some((sender, _)) = &self.worker {
            _ = sender.try_send(request);
        }
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.worker.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

struct PrintJob {
    queue_name: String,
    /// As CUPS names it, such as `cards-12`.
    id: String,
    /// `None` for a job of an earlier run.
    visit_id: Option<VisitId>,
    visit_end_time: Option<Instant>,
    last_cancel_time: Option<Instant>,
}

impl PrintJob {
    fn new(queue_name: &str, id: &str, visit_id: Option<VisitId>) -> Self {
        Self {
            queue_name: queue_name.into(),
            id: id.into(),
            visit_id,
            visit_end_time: None,
            last_cancel_time: None,
        }
    }

    fn is_printing(&self) -> bool {
        let status = run_program(&["lpstat", "-p", &self.queue_name], &[]);
        status.is_ok_and(|text| text.contains(&format!("now printing {}.", self.id)))
    }

    /// Returns whether the job is gone. `cancel` fails for a job that has completed, and also while CUPS is down.
    fn cancel(&self) -> bool {
        run_program(&["cancel", &self.id], &[]).is_ok()
            || list_jobs(&self.queue_name).is_ok_and(|jobs| jobs.iter().all(|job| job.id != self.id))
    }
}

struct PrintWorker {
    state: Arc<Mutex<SharedState>>,
    jobs: Vec<PrintJob>,
    /// The queue from which the jobs of earlier runs have been collected.
    swept_queue: Option<String>,
    last_check_time: Option<Instant>,
}

impl PrintWorker {
    fn check_queue_if_due(&mut self) {
        let state = self.state.lock();
        let is_due = state.queue_status.is_none()
            || self
                .last_check_time
                .is_none_or(|time| time.elapsed() > QUEUE_CHECK_INTERVAL);
        let Some(queue_name) = state.queue_name.clone().filter(|_| is_due) else {
            return;
        };
        drop(state);
        self.last_check_time = Some(Instant::now());
        if self.swept_queue.as_ref() != Some(&queue_name) && self.find_orphaned_jobs(&queue_name).is_ok() {
            self.swept_queue = Some(queue_name.clone());
        }
        let status = check_queue(&queue_name);
        self.state.lock().queue_status = Some(status);
    }

    /// Finds this user's jobs from before a crash or a power cut.
    fn find_orphaned_jobs(&mut self, queue_name: &str) -> Result<(), String> {
        let user_name = run_program(&["id", "-un"], &[])?;
        for job in list_jobs(queue_name)? {
            if job.owner == user_name.trim() && self.jobs.iter().all(|known| known.id != job.id) {
                self.jobs.push(PrintJob::new(queue_name, &job.id, None));
            }
        }
        Ok(())
    }

    fn submit_job(&mut self, request: &PrintRequest) {
        let state = self.state.lock();
        let is_current = state.current_visit == Some(request.visit_id);
        let Some(queue_name) = state.queue_name.clone().filter(|_| is_current) else {
            return;
        };
        drop(state);
        // CUPS applies `job-cancel-after` only to a job that has started printing.
        let command = [
            "lp",
            "-d",
            &queue_name,
            "-t",
            "card",
            "-o",
            "fit-to-page",
            "-o",
            "job-cancel-after=120",
        ];
        let result = check_queue(&queue_name).and_then(|()| run_program(&command, &request.png));
        // The output is "request id is cards-12 (0 file(s))".
        match result.as_ref().ok().and_then(|output| output.split_whitespace().nth(3)) {
            Some(id) => self.jobs.push(PrintJob::new(&queue_name, id, Some(request.visit_id))),
            // `lp` may have queued the job before it failed.
            None => self.swept_queue = None,
        }
        self.state.lock().queue_status = Some(result.map(drop));
    }

    fn cancel_orphaned_jobs(&mut self) {
        let current_visit = self.state.lock().current_visit;
        self.jobs.retain_mut(|job| {
            let is_current = job.visit_id.is_some() && job.visit_id == current_visit;
            if is_current
                || job
                    .last_cancel_time
                    .is_some_and(|time| time.elapsed() < CANCEL_RETRY_INTERVAL)
            {
                return true;
            }
            job.last_cancel_time = Some(Instant::now());
            let is_in_grace_period = job.visit_id.is_some()
                && job.visit_end_time.get_or_insert_with(Instant::now).elapsed() < ACTIVE_JOB_GRACE_PERIOD;
            is_in_grace_period && job.is_printing() || !job.cancel()
        });
    }
}

struct QueuedJob {
    id: String,
    owner: String,
}

fn list_jobs(queue_name: &str) -> Result<Vec<QueuedJob>, String> {
    let parse_line = |line: &str| {
        let mut columns = line.split_whitespace().map(String::from);
        Some(QueuedJob {
            id: columns.next()?,
            owner: columns.next()?,
        })
    };
    Ok(run_program(&["lpstat", "-o", queue_name], &[])?
        .lines()
        .filter_map(parse_line)
        .collect())
}

/// Fails if the queue is paused, or if CUPS keeps finished jobs, which by default it does for a day.
pub fn check_queue(queue_name: &str) -> Result<(), String> {
    if run_program(&["lpstat", "-p", queue_name], &[])?.contains(" disabled since ") {
        return Err(format!(
            "the queue is paused; check the printer, then run `sudo cupsenable {queue_name}`"
        ));
    }
    let settings = run_program(&["cupsctl"], &[])?.to_lowercase();
    let is_off = |key: &str| {
        ["no", "off", "false", "0"]
            .iter()
            .any(|value| settings.lines().any(|line| line == format!("{key}={value}")))
    };
    if is_off("preservejobfiles") && is_off("preservejobhistory") {
        return Ok(());
    }
    Err("CUPS would keep the cards; run `sudo cupsctl PreserveJobFiles=No PreserveJobHistory=No`".into())
}
