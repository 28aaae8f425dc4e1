//! Reads the camera and the beams, each on its own thread, and reconnects them after any failure.

use std::os::unix::thread::JoinHandleExt;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use parking_lot::{Mutex, MutexGuard};

use super::vision_worker::{DeviceEvent, VisionWorker};
use super::{catch_panic, spawn_thread};
use crate::capture::{BeamError, BeamSettings, CameraError, CameraSettings, open_beams, open_camera};

/// Some cameras take several seconds to deliver their first frame.
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(12);
/// Later frames arrive promptly or not at all.
pub const FRAME_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
const CAMERA_CLOSE_TIMEOUT: Duration = Duration::from_millis(500);
const CAMERA_CLOSE_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// nokhwa waits for a frame with no timeout. This signal, which nothing else uses, interrupts the wait.
const INTERRUPT_SIGNAL: Signal = Signal::SIGURG;
/// Short, because calibration locks the exposure at the latest value that was read.
const AUTO_EXPOSURE_POLL_INTERVAL_FRAMES: u64 = 60;
const LOCKED_EXPOSURE_POLL_INTERVAL_FRAMES: u64 = 300;
/// The controls are first read after this many frames, once automatic exposure has converged.
const FIRST_POLL_DELAY_FRAMES: u64 = 30;

/// Dropping it stops the threads.
pub struct DeviceSupervisor {
    state: Arc<Mutex<SupervisorState>>,
}

#[derive(Default)]
struct SupervisorState {
    /// `None` switches the camera off.
    camera: Option<CameraSettings>,
    beams: BeamSettings,
    /// When the camera's next frame is due at the latest. `None` while the camera is not open.
    frame_deadline: Option<Instant>,
    is_stopped: bool,
}

impl SupervisorState {
    fn is_frame_overdue(&self) -> bool {
        self.frame_deadline.is_some_and(|deadline| deadline < Instant::now())
    }

    fn uses_beams(&self, settings: &BeamSettings) -> bool {
        !self.is_stopped && self.beams == *settings
    }
}

impl DeviceSupervisor {
    /// The threads send their frames, edges and errors to `vision`.
    pub fn spawn_threads(vision: &VisionWorker) -> Self {
        let supervisor = Self { state: Arc::default() };
        let camera_thread = supervisor.spawn_device_thread("camera", vision, run_camera);
        supervisor.spawn_device_thread("beams", vision, run_beams);
        supervisor.spawn_camera_watchdog(camera_thread);
        supervisor
    }

    /// A device whose settings have changed is reopened. `None` for `camera` switches the camera off.
    pub fn set_config(&self, camera: Option<&CameraSettings>, beams: &BeamSettings) {
        let mut state = self.state.lock();
        state.camera = camera.cloned();
        state.beams = beams.clone();
    }

    /// The thread calls `run_device` again whenever it returns or panics.
    fn spawn_device_thread(
        &self,
        name: &str,
        vision: &VisionWorker,
        run_device: fn(&Mutex<SupervisorState>, &VisionWorker),
    ) -> JoinHandle<()> {
        let state = self.state.clone();
        let vision = vision.clone();
        spawn_thread(name, move || {
            while !state.lock().is_stopped {
                if catch_panic(|| run_device(&state, &vision)).is_none() {
                    vision.record_device_event(DeviceEvent::ThreadRestarted);
                }
                std::thread::sleep(RETRY_INTERVAL);
            }
        })
    }

    fn spawn_camera_watchdog(&self, camera_thread: JoinHandle<()>) {
        // The signal is ignored by default. It interrupts a system call only if it has a handler.
        _ = signal_hook::flag::register(INTERRUPT_SIGNAL as i32, Arc::default());
        let state = self.state.clone();
        spawn_thread("camera-watchdog", move || {
            while !camera_thread.is_finished() {
                if state.lock().is_frame_overdue() {
                    _ = nix::sys::pthread::pthread_kill(camera_thread.as_pthread_t(), INTERRUPT_SIGNAL);
                }
                std::thread::sleep(RETRY_INTERVAL);
            }
        });
    }
}

impl Drop for DeviceSupervisor {
    fn drop(&mut self) {
        let mut state = self.state.lock();
        state.is_stopped = true;
        state.camera = None;
        // Lets the camera thread stop the stream, which the end of the process would otherwise interrupt.
        let deadline = Instant::now() + CAMERA_CLOSE_TIMEOUT;
        while state.frame_deadline.is_some() && Instant::now() < deadline {
            MutexGuard::unlocked(&mut state, || std::thread::sleep(CAMERA_CLOSE_POLL_INTERVAL));
        }
    }
}

fn run_camera(state: &Mutex<SupervisorState>, vision: &VisionWorker) {
    let Some(settings) = state.lock().camera.clone() else {
        return;
    };
    let result = stream_frames(&settings, state, vision);
    state.lock().frame_deadline = None;
    if let Err(error) = result {
        vision.record_device_event(DeviceEvent::CameraFailed(error.to_string()));
    }
}

/// Returns `Ok` when `state.camera` no longer equals `settings`.
fn stream_frames(
    settings: &CameraSettings,
    state: &Mutex<SupervisorState>,
    vision: &VisionWorker,
) -> Result<(), CameraError> {
    let mut camera = open_camera(settings)?;
    vision.record_device_event(DeviceEvent::CameraOpened(camera.get_mode()));
    state.lock().frame_deadline = Some(Instant::now() + FIRST_FRAME_TIMEOUT);
    let poll_interval_frames = match settings.exposure_ms {
        Some(_) => LOCKED_EXPOSURE_POLL_INTERVAL_FRAMES,
        None => AUTO_EXPOSURE_POLL_INTERVAL_FRAMES,
    };
    for frame_index in 0.. {
        match camera.read_frame() {
            Ok(Some(frame)) => {
                state.lock().frame_deadline = Some(Instant::now() + FRAME_TIMEOUT);
                vision.record_device_event(DeviceEvent::FrameCaptured);
                vision.try_send_frame(frame);
            }
            _ if state.lock().is_frame_overdue() => {
                return Err(CameraError::Device {
                    device_path: settings.device.clone(),
                    cause: "its picture has stopped or frozen".into(),
                });
            }
            Ok(None) if settings.file.is_none() => vision.record_device_event(DeviceEvent::FrameDamaged),
            Ok(None) => {}
            Err(error) => return Err(error),
        }
        if frame_index % poll_interval_frames == FIRST_POLL_DELAY_FRAMES {
            vision.record_device_event(DeviceEvent::ControlsRead(camera.refresh_controls()));
        }
        if state.lock().camera.as_ref() != Some(settings) {
            break;
        }
    }
    Ok(())
}

fn run_beams(state: &Mutex<SupervisorState>, vision: &VisionWorker) {
    let settings = state.lock().beams.clone();
    if let Err(error) = stream_edges(&settings, state, vision) {
        vision.record_device_event(DeviceEvent::BeamsFailed(error.to_string()));
    }
}

/// Returns `Ok` when `settings` are no longer in use, and immediately for virtual beams.
fn stream_edges(
    settings: &BeamSettings,
    state: &Mutex<SupervisorState>,
    vision: &VisionWorker,
) -> Result<(), BeamError> {
    let beams = open_beams(settings)?;
    vision.record_device_event(DeviceEvent::BeamsOpened);
    let Some(mut beams) = beams else { return Ok(()) };
    while state.lock().uses_beams(settings) {
        vision.send_edges(beams.read_edges(RETRY_INTERVAL)?);
    }
    Ok(())
}
