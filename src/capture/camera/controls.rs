//! Locks the controls that would otherwise change the image as people pass, and reads them back.

use v4l::v4l_sys as sys;

use super::settings::CameraSettings;

/// V4L2 exposure times are in units of 100 µs.
const EXPOSURE_UNITS_PER_MS: f64 = 10.0;
/// Cameras round some values more coarsely than the step that they declare.
const MAX_READ_BACK_ERROR_RATIO: f64 = 0.05;

/// Access to a device's integer, boolean and menu controls, by V4L2 id.
pub trait ControlAccess {
    /// Returns the distance between the control's values, or `None` if the device lacks the control.
    fn query_step(&self, id: u32) -> Option<i32>;
    fn read_value(&self, id: u32) -> Option<i32>;
    /// Returns whether the driver accepted the request. The device may still ignore it.
    fn write_value(&self, id: u32, value: i32) -> bool;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LockStatus {
    /// The settings ask for no lock.
    #[default]
    Automatic,
    /// Constant at a value that is not in the settings, and so may differ after the camera is reconnected.
    Held,
    Locked,
    /// The camera has the control, but reads back another value.
    Rejected,
    Unsupported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ControlReading {
    pub status: LockStatus,
    /// In the units of the V4L2 control.
    pub value: Option<i32>,
}

/// What the camera reports of each control.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraControls {
    pub exposure: ControlReading,
    pub white_balance: ControlReading,
    pub gain: ControlReading,
    pub focus: ControlReading,
    /// Locked if automatic exposure may not lower the frame rate.
    pub frame_rate: ControlReading,
}

impl CameraControls {
    pub fn get_exposure_ms(&self) -> Option<f64> {
        self.exposure
            .value
            .map(|units| f64::from(units) / EXPOSURE_UNITS_PER_MS)
    }

    pub fn get_white_balance_k(&self) -> Option<u32> {
        self.white_balance.value?.try_into().ok()
    }

    /// The names of the configured values that the camera did not keep.
    pub fn list_rejected_names(&self) -> Vec<&'static str> {
        [
            ("exposure", self.exposure),
            ("white balance", self.white_balance),
            ("gain", self.gain),
            ("focus", self.focus),
        ]
        .into_iter()
        .filter(|(_, reading)| reading.status == LockStatus::Rejected)
        .map(|(name, _)| name)
        .collect()
    }
}

/// The V4L2 controls of one property: a switch between automatic and manual operation, and a manual value.
struct ControlPair {
    switch_id: u32,
    manual_setting: i32,
    /// A camera accepts at least one of these.
    automatic_settings: &'static [i32],
    value_id: Option<u32>,
    /// Whether manual operation is of no use without the value control.
    requires_value: bool,
}

const EXPOSURE: ControlPair = ControlPair {
    switch_id: sys::V4L2_CID_EXPOSURE_AUTO,
    manual_setting: sys::v4l2_exposure_auto_type_V4L2_EXPOSURE_MANUAL as i32,
    automatic_settings: &[
        sys::v4l2_exposure_auto_type_V4L2_EXPOSURE_APERTURE_PRIORITY as i32,
        sys::v4l2_exposure_auto_type_V4L2_EXPOSURE_AUTO as i32,
    ],
    value_id: Some(sys::V4L2_CID_EXPOSURE_ABSOLUTE),
    requires_value: true,
};
const WHITE_BALANCE: ControlPair = ControlPair {
    requires_value: true,
    ..ControlPair::with_boolean_switch(
        sys::V4L2_CID_AUTO_WHITE_BALANCE,
        Some(sys::V4L2_CID_WHITE_BALANCE_TEMPERATURE),
    )
};
/// UVC has no switch for gain: it is automatic while exposure is.
const GAIN: ControlPair = ControlPair::with_boolean_switch(sys::V4L2_CID_AUTOGAIN, Some(sys::V4L2_CID_GAIN));
const FOCUS: ControlPair =
    ControlPair::with_boolean_switch(sys::V4L2_CID_FOCUS_AUTO, Some(sys::V4L2_CID_FOCUS_ABSOLUTE));
/// `v4l2-ctl` calls it `exposure_dynamic_framerate`.
const DYNAMIC_FRAME_RATE: ControlPair = ControlPair::with_boolean_switch(sys::V4L2_CID_EXPOSURE_AUTO_PRIORITY, None);

impl ControlPair {
    const fn with_boolean_switch(switch_id: u32, value_id: Option<u32>) -> Self {
        Self {
            switch_id,
            manual_setting: 0,
            automatic_settings: &[1],
            value_id,
            requires_value: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum LockRequest {
    Automatic,
    /// Manual operation, at the current value.
    Hold,
    Value(i32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum WritePolicy {
    /// For a new stream: the driver's cached values may be ones that the camera has since reset.
    Always,
    IfDifferent,
}

/// Sets each control as `settings` require, and reads it back. A locked exposure also holds gain and focus.
pub fn apply_controls(device: &dyn ControlAccess, settings: &CameraSettings, policy: WritePolicy) -> CameraControls {
    let writer = ControlWriter { device, policy };
    let exposure_units = settings
        .exposure_ms
        .map(|exposure_ms| (EXPOSURE_UNITS_PER_MS * exposure_ms).round() as i32);
    let white_balance_k = settings.white_balance_k.map(u32::cast_signed);
    let default_request = exposure_units.map_or(LockRequest::Automatic, |_| LockRequest::Hold);
    // In this order: cameras may accept the frame rate's switch only before, and the gain only after, exposure is manual.
    CameraControls {
        frame_rate: writer.apply_request(&DYNAMIC_FRAME_RATE, LockRequest::Hold),
        exposure: writer.apply_request(
            &EXPOSURE,
            exposure_units.map_or(LockRequest::Automatic, LockRequest::Value),
        ),
        white_balance: writer.apply_request(
            &WHITE_BALANCE,
            white_balance_k.map_or(LockRequest::Automatic, LockRequest::Value),
        ),
        gain: writer.apply_request(&GAIN, settings.gain.map_or(default_request, LockRequest::Value)),
        focus: writer.apply_request(&FOCUS, settings.focus.map_or(default_request, LockRequest::Value)),
    }
}

struct ControlWriter<'a> {
    device: &'a dyn ControlAccess,
    policy: WritePolicy,
}

impl ControlWriter<'_> {
    fn apply_request(&self, pair: &ControlPair, request: LockRequest) -> ControlReading {
        let has_switch = self.device.query_step(pair.switch_id).is_some();
        let value_id = pair.value_id.filter(|&id| self.device.query_step(id).is_some());
        let is_supported = value_id.is_some() || (has_switch && !pair.requires_value);
        let read_value = || self.device.read_value(value_id?);
        if request == LockRequest::Automatic || !is_supported {
            if has_switch {
                self.enable_automatic_operation(pair);
            }
            return ControlReading {
                status: if is_supported {
                    LockStatus::Automatic
                } else {
                    LockStatus::Unsupported
                },
                value: read_value(),
            };
        }

        // A camera in automatic operation rejects the value, so the switch is first.
        let is_manual = !has_switch || self.set_value(pair.switch_id, pair.manual_setting) == Some(pair.manual_setting);
        let mut status = LockStatus::Locked;
        let value = match (request, value_id) {
            (LockRequest::Value(expected), Some(id)) => {
                let actual = self.set_value(id, expected);
                if !self.is_within_tolerance(id, actual, expected) {
                    status = LockStatus::Rejected;
                }
                actual
            }
            (_, Some(_)) => {
                status = LockStatus::Held;
                read_value()
            }
            (_, None) => None,
        };
        ControlReading {
            status: if is_manual { status } else { LockStatus::Rejected },
            value,
        }
    }

    fn enable_automatic_operation(&self, pair: &ControlPair) {
        let is_automatic = |setting| pair.automatic_settings.contains(&setting);
        if self.policy == WritePolicy::IfDifferent && self.device.read_value(pair.switch_id).is_some_and(is_automatic) {
            return;
        }
        for &setting in pair.automatic_settings {
            if self.device.write_value(pair.switch_id, setting) {
                break;
            }
        }
    }

    /// Returns the value that is read back.
    fn set_value(&self, id: u32, expected: i32) -> Option<i32> {
        if self.policy == WritePolicy::IfDifferent {
            let actual = self.device.read_value(id);
            if self.is_within_tolerance(id, actual, expected) {
                return actual;
            }
        }
        self.device.write_value(id, expected);
        self.device.read_value(id)
    }

    fn is_within_tolerance(&self, id: u32, actual: Option<i32>, expected: i32) -> bool {
        actual.map(|actual| actual.abs_diff(expected)).is_some_and(|error| {
            f64::from(error) <= MAX_READ_BACK_ERROR_RATIO * f64::from(expected).abs()
                || self
                    .device
                    .query_step(id)
                    .is_some_and(|step| error < step.unsigned_abs())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};
    use std::collections::BTreeMap;

    use super::*;

    const MAX_EXPOSURE_UNITS: i32 = 500;
    const FOCUS_STEP: i32 = 5;

    /// Like a UVC camera, it clamps and rounds values, and rejects a value while its switch is automatic.
    struct FakeCamera {
        values: RefCell<BTreeMap<u32, i32>>,
        /// A write to this control succeeds, and has no effect.
        ignored_id: Option<u32>,
        automatic_exposure_setting: i32,
        write_count: Cell<usize>,
    }

    impl FakeCamera {
        fn without_controls(missing_ids: &[u32]) -> Self {
            let mut values = BTreeMap::from([
                (sys::V4L2_CID_EXPOSURE_AUTO, 3),
                (sys::V4L2_CID_EXPOSURE_ABSOLUTE, 250),
                (sys::V4L2_CID_EXPOSURE_AUTO_PRIORITY, 1),
                (sys::V4L2_CID_AUTO_WHITE_BALANCE, 1),
                (sys::V4L2_CID_WHITE_BALANCE_TEMPERATURE, 4000),
                (sys::V4L2_CID_GAIN, 64),
                (sys::V4L2_CID_FOCUS_AUTO, 1),
                (sys::V4L2_CID_FOCUS_ABSOLUTE, 30),
            ]);
            values.retain(|id, _| !missing_ids.contains(id));
            Self {
                values: values.into(),
                ignored_id: None,
                automatic_exposure_setting: 3,
                write_count: Cell::new(0),
            }
        }
    }

    impl ControlAccess for FakeCamera {
        fn query_step(&self, id: u32) -> Option<i32> {
            self.read_value(id)?;
            Some(if id == sys::V4L2_CID_FOCUS_ABSOLUTE {
                FOCUS_STEP
            } else {
                1
            })
        }

        fn read_value(&self, id: u32) -> Option<i32> {
            self.values.borrow().get(&id).copied()
        }

        fn write_value(&self, id: u32, value: i32) -> bool {
            self.write_count.update(|count| count + 1);
            let is_inactive = [EXPOSURE, WHITE_BALANCE, FOCUS].iter().any(|pair| {
                pair.value_id == Some(id)
                    && self
                        .read_value(pair.switch_id)
                        .is_some_and(|setting| setting != pair.manual_setting)
            });
            let is_invalid_setting = id == EXPOSURE.switch_id
                && ![EXPOSURE.manual_setting, self.automatic_exposure_setting].contains(&value);
            let Some(step) = self.query_step(id).filter(|_| !is_inactive && !is_invalid_setting) else {
                return false;
            };
            let max_value = if Some(id) == EXPOSURE.value_id {
                MAX_EXPOSURE_UNITS
            } else {
                i32::MAX
            };
            if self.ignored_id != Some(id) {
                self.values.borrow_mut().insert(id, value.min(max_value) / step * step);
            }
            true
        }
    }

    fn create_locked_settings() -> CameraSettings {
        CameraSettings {
            exposure_ms: Some(8.3),
            white_balance_k: Some(4500),
            gain: Some(20),
            focus: Some(12),
            ..CameraSettings::default()
        }
    }

    fn list_statuses(controls: CameraControls) -> [LockStatus; 5] {
        [
            controls.exposure,
            controls.white_balance,
            controls.gain,
            controls.focus,
            controls.frame_rate,
        ]
        .map(|reading| reading.status)
    }

    #[test]
    fn configured_controls_are_locked_and_restored_after_reset() {
        let camera = FakeCamera::without_controls(&[]);
        let settings = create_locked_settings();
        let controls = apply_controls(&camera, &settings, WritePolicy::Always);
        assert_eq!(list_statuses(controls), [LockStatus::Locked; 5]);
        assert_eq!(controls.get_exposure_ms(), Some(8.3));
        assert_eq!(controls.focus.value, Some(10));
        assert_eq!(camera.read_value(DYNAMIC_FRAME_RATE.switch_id), Some(0));

        camera.write_count.set(0);
        assert_eq!(apply_controls(&camera, &settings, WritePolicy::IfDifferent), controls);
        assert_eq!(camera.write_count.get(), 0);
        let reset_camera = FakeCamera::without_controls(&[]);
        assert_eq!(
            apply_controls(&reset_camera, &settings, WritePolicy::IfDifferent),
            controls
        );
    }

    #[test]
    fn locked_exposure_holds_gain_and_focus() {
        use LockStatus::{Automatic, Held, Locked};
        let camera = FakeCamera::without_controls(&[]);
        let settings = CameraSettings {
            exposure_ms: Some(8.0),
            ..CameraSettings::default()
        };
        let controls = apply_controls(&camera, &settings, WritePolicy::Always);
        assert_eq!(list_statuses(controls), [Locked, Automatic, Held, Held, Locked]);
        assert_eq!(camera.read_value(FOCUS.switch_id), Some(0));
    }

    #[test]
    fn default_settings_restore_automatic_operation_in_either_exposure_mode() {
        for &automatic_exposure_setting in EXPOSURE.automatic_settings {
            let camera = FakeCamera {
                automatic_exposure_setting,
                ..FakeCamera::without_controls(&[])
            };
            apply_controls(&camera, &create_locked_settings(), WritePolicy::Always);
            apply_controls(&camera, &CameraSettings::default(), WritePolicy::Always);
            let switch_settings = [EXPOSURE, WHITE_BALANCE, FOCUS, DYNAMIC_FRAME_RATE]
                .map(|pair| camera.read_value(pair.switch_id).unwrap());
            assert_eq!(switch_settings, [automatic_exposure_setting, 1, 1, 0]);
        }
    }

    #[test]
    fn ignored_or_clamped_value_is_rejected() {
        let list_rejected = |ignored_id, settings: &CameraSettings| {
            let camera = FakeCamera {
                ignored_id,
                ..FakeCamera::without_controls(&[])
            };
            apply_controls(&camera, settings, WritePolicy::Always).list_rejected_names()
        };
        let settings = create_locked_settings();
        assert_eq!(list_rejected(GAIN.value_id, &settings), ["gain"]);
        assert_eq!(
            list_rejected(Some(WHITE_BALANCE.switch_id), &settings),
            ["white balance"]
        );
        let overlong_exposure = CameraSettings {
            exposure_ms: Some(90.0),
            ..settings
        };
        assert_eq!(list_rejected(None, &overlong_exposure), ["exposure"]);
    }

    #[test]
    fn missing_controls_are_unsupported_and_leave_other_controls_locked() {
        use LockStatus::{Locked, Unsupported};
        let camera = FakeCamera::without_controls(&[
            sys::V4L2_CID_EXPOSURE_ABSOLUTE,
            sys::V4L2_CID_FOCUS_ABSOLUTE,
            sys::V4L2_CID_GAIN,
            sys::V4L2_CID_EXPOSURE_AUTO_PRIORITY,
        ]);
        let controls = apply_controls(&camera, &create_locked_settings(), WritePolicy::Always);
        assert_eq!(
            list_statuses(controls),
            [Unsupported, Locked, Unsupported, Locked, Unsupported]
        );
        assert!(controls.list_rejected_names().is_empty());
        assert_eq!(camera.read_value(EXPOSURE.switch_id), Some(3));
    }
}
