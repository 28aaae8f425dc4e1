//! The `[display]` settings: the monitors' rotation, the touch screen's output, and their power.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DisplaySettings {
    pub rotation_deg: DisplayRotation,
    pub lane_rotation_deg: DisplayRotation,
    /// A connector name, such as `HDMI-A-1`.
    pub touch_output: Option<String>,
    pub off_when_closed: bool,
    pub off_after_s: f64,
}

impl Default for DisplaySettings {
    fn default() -> Self {
        Self {
            rotation_deg: DisplayRotation::None,
            lane_rotation_deg: DisplayRotation::None,
            touch_output: None,
            off_when_closed: true,
            off_after_s: 60.0,
        }
    }
}

/// The rotation of the image on its monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "i64")]
pub enum DisplayRotation {
    None,
    Clockwise,
    UpsideDown,
    Anticlockwise,
}

impl TryFrom<i64> for DisplayRotation {
    type Error = String;

    fn try_from(clockwise_deg: i64) -> Result<Self, String> {
        match clockwise_deg {
            0 => Ok(Self::None),
            90 => Ok(Self::Clockwise),
            180 => Ok(Self::UpsideDown),
            270 | -90 => Ok(Self::Anticlockwise),
            _ => Err(format!(
                "the rotation is {clockwise_deg}, but must be 0, 90, 180 or 270"
            )),
        }
    }
}
