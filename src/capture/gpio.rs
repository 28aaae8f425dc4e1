//! Beam sensors on GPIO lines. Both drivers report kernel timestamps. Kernel debouncing is disabled, because it delays
//! the timestamps.

use std::path::PathBuf;
use std::time::Duration;

use gpiocdev::line::{Bias, EdgeDetection, EdgeKind, Value};
use rppal::gpio::{Gpio, InputPin, Trigger};

use super::beams::{BeamDriver, BeamEdge, BeamError, BeamSettings, BeamSource, LaneSide, SignalLevel};
use crate::io::clock::MonotonicTime;

/// Large enough for a long burst of bounces.
const EDGE_QUEUE_CAPACITY: usize = 256;

/// Returns `None` for [`BeamDriver::Virtual`].
pub fn open_beams(settings: &BeamSettings) -> Result<Option<Box<dyn BeamSource>>, BeamError> {
    Ok(match settings.driver {
        BeamDriver::Virtual => None,
        BeamDriver::Rppal => Some(Box::new(RppalBeamSource::open_lines(settings)?)),
        BeamDriver::Gpiocdev => Some(Box::new(GpiocdevBeamSource::open_lines(settings)?)),
    })
}

impl BeamSettings {
    fn build_edge(&self, line: u32, level: SignalLevel, time: MonotonicTime) -> BeamEdge {
        let side = if line == u32::from(self.left_line) {
            LaneSide::Left
        } else {
            LaneSide::Right
        };
        BeamEdge {
            side,
            is_broken: level == self.broken_when,
            time,
        }
    }
}

struct RppalBeamSource {
    edge_receiver: crossbeam_channel::Receiver<BeamEdge>,
    /// Dropping a pin stops its interrupts.
    _pins: Vec<InputPin>,
}

impl RppalBeamSource {
    fn open_lines(settings: &BeamSettings) -> Result<Self, BeamError> {
        let gpio = Gpio::new()?;
        let (edge_sender, edge_receiver) = crossbeam_channel::bounded(EDGE_QUEUE_CAPACITY);
        let open_pin = |line: u8| -> Result<InputPin, BeamError> {
            let mut pin = gpio.get(line)?.into_input_pullup();
            let initial_level = if pin.is_high() {
                SignalLevel::High
            } else {
                SignalLevel::Low
            };
            let _ = edge_sender.send(settings.build_edge(line.into(), initial_level, MonotonicTime::now()));
            let edge_sender = edge_sender.clone();
            let settings = settings.clone();
            pin.set_async_interrupt(Trigger::Both, None, move |event| {
                let level = match event.trigger {
                    Trigger::RisingEdge => SignalLevel::High,
                    _ => SignalLevel::Low,
                };
                // A full queue blocks rppal's thread. The kernel then drops its oldest edges, never the latest.
                let _ = edge_sender.send(settings.build_edge(line.into(), level, event.timestamp.into()));
            })?;
            Ok(pin)
        };
        Ok(Self {
            _pins: vec![open_pin(settings.left_line)?, open_pin(settings.right_line)?],
            edge_receiver,
        })
    }
}

impl BeamSource for RppalBeamSource {
    fn read_edges(&mut self, timeout: Duration) -> Result<Vec<BeamEdge>, BeamError> {
        let first_edge = self.edge_receiver.recv_timeout(timeout).ok();
        let queued_edges = self.edge_receiver.try_iter().take(EDGE_QUEUE_CAPACITY);
        Ok(first_edge.into_iter().chain(queued_edges).collect())
    }
}

struct GpiocdevBeamSource {
    settings: BeamSettings,
    request: gpiocdev::Request,
    initial_edges: Vec<BeamEdge>,
}

impl GpiocdevBeamSource {
    fn open_lines(settings: &BeamSettings) -> Result<Self, BeamError> {
        let chip_path = find_chip_path(settings.chip.as_deref().unwrap_or_default())?;
        let lines = [settings.left_line, settings.right_line].map(u32::from);
        let request = gpiocdev::Request::builder()
            .on_chip(chip_path)
            .with_consumer("gaitbooth")
            .with_kernel_event_buffer_size(EDGE_QUEUE_CAPACITY as u32)
            .with_lines(&lines)
            .with_bias(Bias::PullUp)
            .with_edge_detection(EdgeDetection::BothEdges)
            .request()?;
        let mut initial_edges = Vec::new();
        for line in lines {
            let level = match request.value(line)? {
                Value::Active => SignalLevel::High,
                Value::Inactive => SignalLevel::Low,
            };
            initial_edges.push(settings.build_edge(line, level, MonotonicTime::now()));
        }
        Ok(Self {
            settings: settings.clone(),
            request,
            initial_edges,
        })
    }
}

/// Looks a chip up by `label`, because kernel updates renumber the chips but keep their labels.
fn find_chip_path(label: &str) -> Result<PathBuf, BeamError> {
    let mut available_labels = Vec::new();
    for (path, chip_label) in list_chips()? {
        if chip_label == label {
            return Ok(path);
        }
        available_labels.push(chip_label);
    }
    Err(BeamError::ChipNotFound {
        label: label.into(),
        available_labels,
    })
}

/// The path and label of each GPIO chip that this user can open.
pub fn list_chips() -> Result<Vec<(PathBuf, String)>, BeamError> {
    let read_label = |path: PathBuf| {
        let info = gpiocdev::Chip::from_path(&path).and_then(|chip| chip.info()).ok()?;
        Some((path, info.label))
    };
    Ok(gpiocdev::chip::chips()?.into_iter().filter_map(read_label).collect())
}

impl BeamSource for GpiocdevBeamSource {
    fn read_edges(&mut self, timeout: Duration) -> Result<Vec<BeamEdge>, BeamError> {
        let mut edges = std::mem::take(&mut self.initial_edges);
        if edges.is_empty() && self.request.wait_edge_event(timeout)? {
            // One read moves many events from the kernel into `buffer`, so drain it before it is dropped.
            let mut buffer = self.request.edge_events();
            while edges.is_empty() || !buffer.is_empty() {
                let event = buffer.read_event()?;
                let time = Duration::from_nanos(event.timestamp_ns).into();
                let level = match event.kind {
                    EdgeKind::Rising => SignalLevel::High,
                    EdgeKind::Falling => SignalLevel::Low,
                };
                edges.push(self.settings.build_edge(event.offset, level, time));
            }
        }
        Ok(edges)
    }
}
