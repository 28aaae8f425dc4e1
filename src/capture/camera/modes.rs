//! Selects a pixel encoding, a frame size and a frame interval from those that a camera offers.

use std::collections::BTreeSet;
use std::fmt;

use super::settings::{CameraPixelFormat, CameraSettings};
use crate::capture::{MAX_IMAGE_DIMENSION, MIN_IMAGE_DIMENSION};

/// A frame rate below this fraction of the configured one is too slow.
pub const MIN_FRAME_RATE_RATIO: f64 = 0.8;
/// Frame rates and aspect ratios are compared in steps of this relative size, so that 29.97 fps equals 30.
const RATIO_RESOLUTION: f64 = 0.02;
/// UVC frame intervals are in units of 100 ns.
const INTERVAL_UNITS_PER_S: u32 = 10_000_000;
/// The limit on the items that an error message lists.
const MAX_LISTED_ITEM_COUNT: usize = 16;

/// The encodings that can be decoded, in order of preference: full chroma height first, and block artefacts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PixelEncoding {
    Yuyv,
    Uyvy,
    Nv12,
    Mjpeg,
}

impl PixelEncoding {
    pub const ALL: [Self; 4] = [Self::Yuyv, Self::Uyvy, Self::Nv12, Self::Mjpeg];

    pub fn get_fourcc(self) -> [u8; 4] {
        match self {
            Self::Yuyv => *b"YUYV",
            Self::Uyvy => *b"UYVY",
            Self::Nv12 => *b"NV12",
            Self::Mjpeg => *b"MJPG",
        }
    }

    pub fn from_fourcc(fourcc: [u8; 4]) -> Option<Self> {
        Self::ALL.into_iter().find(|encoding| encoding.get_fourcc() == fourcc)
    }

    fn matches_setting(self, format: CameraPixelFormat) -> bool {
        match format {
            CameraPixelFormat::Auto => true,
            CameraPixelFormat::Yuyv => self == Self::Yuyv,
            CameraPixelFormat::Mjpeg => self == Self::Mjpeg,
            CameraPixelFormat::Nv12 => self == Self::Nv12,
        }
    }
}

impl fmt::Display for PixelEncoding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_uppercase())
    }
}

/// The time between frames, in seconds. It stays a fraction, because some drivers match it exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameInterval {
    pub numerator: u32,
    pub denominator: u32,
}

impl FrameInterval {
    /// Returns `None` if either term is zero, which drivers report for an unknown interval.
    pub fn from_fraction(numerator: u32, denominator: u32) -> Option<Self> {
        (numerator > 0 && denominator > 0).then_some(Self { numerator, denominator })
    }

    pub fn from_fps(fps: u32) -> Self {
        Self {
            numerator: 1,
            denominator: fps,
        }
    }

    fn to_seconds(self) -> f64 {
        f64::from(self.numerator) / f64::from(self.denominator)
    }
}

/// The frame intervals from `min` to `max`. They are continuous if `step` is `None`.
#[derive(Clone, Copy, Debug)]
pub struct IntervalRange {
    pub min: FrameInterval,
    pub max: FrameInterval,
    pub step: Option<FrameInterval>,
}

impl IntervalRange {
    pub fn find_nearest(self, target: FrameInterval) -> FrameInterval {
        let min_s = self.min.to_seconds();
        let nearest_s = match self.step.map(FrameInterval::to_seconds) {
            Some(step_s) => min_s + step_s * ((target.to_seconds() - min_s) / step_s).round(),
            None => target.to_seconds(),
        };
        if nearest_s <= min_s {
            self.min
        } else if nearest_s >= self.max.to_seconds() {
            self.max
        } else if (nearest_s - target.to_seconds()).abs() * f64::from(INTERVAL_UNITS_PER_S) < 1.0 {
            target
        } else {
            let unit_count = (nearest_s * f64::from(INTERVAL_UNITS_PER_S)).round() as u32;
            FrameInterval::from_fraction(unit_count, INTERVAL_UNITS_PER_S).unwrap_or(self.min)
        }
    }
}

/// The widths or the heights from `min` to `max`, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct DimensionRange {
    pub min: u32,
    pub max: u32,
    pub step: u32,
}

impl DimensionRange {
    pub fn find_nearest(self, target: u32) -> u32 {
        let step = self.step.max(1);
        let max_step_count = self.max.saturating_sub(self.min) / step;
        let step_count = target.saturating_sub(self.min).saturating_add(step / 2) / step;
        self.min + step * step_count.min(max_step_count)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CameraMode {
    pub encoding: PixelEncoding,
    pub width: u32,
    pub height: u32,
    pub interval: FrameInterval,
}

impl CameraMode {
    pub fn get_fps(&self) -> f64 {
        self.interval.to_seconds().recip()
    }

    pub fn has_configured_size(&self, settings: &CameraSettings) -> bool {
        self.width == settings.width && self.height == settings.height
    }

    pub fn is_too_slow(&self, settings: &CameraSettings) -> bool {
        self.get_fps() < MIN_FRAME_RATE_RATIO * f64::from(settings.fps)
    }
}

impl fmt::Display for CameraMode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            encoding,
            width,
            height,
            ..
        } = self;
        let rounded_fps = (100.0 * self.get_fps()).round() / 100.0;
        write!(
            formatter,
            "{encoding} {width}×{height} at {rounded_fps} frames a second"
        )
    }
}

/// How far a mode is from the settings. The fields are in order of priority, and lower is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ModeCost {
    /// Cameras crop some sizes, so another size can invalidate the calibrated field of view.
    has_other_size: bool,
    /// Zero unless the mode is too slow.
    slowness: u32,
    aspect_ratio_distance: u32,
    area_distance: u32,
    frame_rate_distance: u32,
    encoding: PixelEncoding,
}

impl ModeCost {
    fn new(mode: &CameraMode, settings: &CameraSettings) -> Self {
        let compute_distance = |ratio: f64| (ratio.ln().abs() / RATIO_RESOLUTION).round() as u32;
        let width_ratio = f64::from(mode.width) / f64::from(settings.width);
        let height_ratio = f64::from(mode.height) / f64::from(settings.height);
        let frame_rate_distance = compute_distance(mode.get_fps() / f64::from(settings.fps));
        Self {
            has_other_size: !mode.has_configured_size(settings),
            slowness: if mode.is_too_slow(settings) {
                frame_rate_distance
            } else {
                0
            },
            aspect_ratio_distance: compute_distance(width_ratio / height_ratio),
            area_distance: compute_distance(width_ratio * height_ratio),
            frame_rate_distance,
            encoding: mode.encoding,
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ModeError {
    #[error("it offers no video in YUYV, UYVY, NV12 or MJPEG")]
    NoDecodableEncoding,
    #[error("it does not offer the format in [camera] format; it offers {offered_encodings}")]
    EncodingNotOffered { offered_encodings: String },
    #[error("it offers no usable frame size, only {offered_sizes}")]
    NoUsableSize { offered_sizes: String },
}

/// Returns the best of `modes`, whatever their order.
pub fn select_mode(modes: &[CameraMode], settings: &CameraSettings) -> Result<CameraMode, ModeError> {
    if modes.is_empty() {
        return Err(ModeError::NoDecodableEncoding);
    }
    let mut candidates = modes.to_vec();
    candidates.retain(|mode| mode.encoding.matches_setting(settings.format));
    if candidates.is_empty() {
        let offered_encodings = join_distinct(modes.iter().map(|mode| mode.encoding), PixelEncoding::to_string);
        return Err(ModeError::EncodingNotOffered { offered_encodings });
    }
    let dimension_range = MIN_IMAGE_DIMENSION..=MAX_IMAGE_DIMENSION;
    candidates.sort_by(|first, second| {
        (second.width.cmp(&first.width))
            .then(second.height.cmp(&first.height))
            .then(second.get_fps().total_cmp(&first.get_fps()))
    });
    // Of equal costs, the first is returned: the largest and fastest.
    candidates
        .iter()
        .filter(|mode| dimension_range.contains(&mode.width) && dimension_range.contains(&mode.height))
        .min_by_key(|mode| ModeCost::new(mode, settings))
        .copied()
        .ok_or_else(|| ModeError::NoUsableSize {
            offered_sizes: join_distinct(
                candidates.iter().map(|mode| (mode.width, mode.height)),
                |(width, height)| format!("{width}×{height}"),
            ),
        })
}

fn join_distinct<T: Ord>(items: impl Iterator<Item = T>, format_item: fn(&T) -> String) -> String {
    let distinct_items: BTreeSet<T> = items.collect();
    let labels: Vec<String> = distinct_items
        .iter()
        .take(MAX_LISTED_ITEM_COUNT)
        .map(format_item)
        .collect();
    labels.join(", ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// `text` is such as `YUYV 640x480 1/30`.
    fn parse_mode(text: &str) -> CameraMode {
        let numbers: Vec<u32> = text[5..]
            .split([' ', 'x', '/'])
            .map(|term| term.parse().unwrap())
            .collect();
        CameraMode {
            encoding: PixelEncoding::from_fourcc(text.as_bytes()[..4].try_into().unwrap()).unwrap(),
            width: numbers[0],
            height: numbers[1],
            interval: FrameInterval::from_fraction(numbers[2], numbers[3]).unwrap(),
        }
    }

    #[test]
    fn mode_selection_follows_priorities() {
        for (expected, alternative) in [
            ("YUYV 640x480 1/30", "MJPG 640x480 1/30"),
            ("YUYV 640x480 1/30", "NV12 640x480 1/30"),
            ("NV12 640x480 1/30", "MJPG 640x480 1/30"),
            ("YUYV 640x480 1001/30000", "MJPG 640x480 1/30"),
            ("YUYV 640x480 1001/30000", "YUYV 640x480 1/15"),
            ("YUYV 640x480 1/30", "YUYV 640x480 1001/30000"),
            ("MJPG 640x480 1/30", "YUYV 640x480 1/25"),
            ("MJPG 640x480 1/30", "NV12 640x480 1/60"),
            ("YUYV 640x480 1/25", "YUYV 640x480 1/60"),
            ("YUYV 640x480 1/60", "YUYV 640x480 1/20"),
            ("YUYV 640x480 1/15", "YUYV 640x480 2/15"),
            ("YUYV 640x480 1/15", "YUYV 800x600 1/30"),
            ("MJPG 1280x720 1/30", "YUYV 800x600 1/10"),
            ("YUYV 800x600 1/30", "YUYV 640x360 1/30"),
            ("YUYV 800x600 1/30", "YUYV 320x240 1/30"),
            ("YUYV 1280x960 1/30", "YUYV 320x240 1/30"),
            ("MJPG 1920x1080 1/5", "MJPG 8000x6000 1/30"),
        ] {
            let modes = [alternative, expected].map(parse_mode);
            assert_eq!(select_mode(&modes, &CameraSettings::default()), Ok(modes[1]));
        }
    }

    #[test]
    fn mode_errors_name_what_camera_offers() {
        let settings = CameraSettings {
            format: CameraPixelFormat::Yuyv,
            ..CameraSettings::default()
        };
        let get_message = |modes: &[CameraMode]| select_mode(modes, &settings).unwrap_err().to_string();
        assert!(get_message(&[]).contains("no video"));
        let other_encodings = ["MJPG 640x480 1/30", "NV12 640x480 1/30", "MJPG 640x480 1/15"].map(parse_mode);
        assert!(get_message(&other_encodings).ends_with("it offers NV12, MJPEG"));
        assert!(get_message(&[parse_mode("YUYV 16x16 1/30")]).ends_with("only 16×16"));
    }

    #[test]
    fn mode_description_keeps_fractional_frame_rate() {
        let mode = parse_mode("MJPG 640x480 1001/30000");
        assert_eq!(mode.to_string(), "MJPEG 640×480 at 29.97 frames a second");
    }

    #[test]
    fn interval_range_is_clamped_and_stepped() {
        let continuous = IntervalRange {
            min: FrameInterval::from_fps(60),
            max: FrameInterval::from_fps(10),
            step: None,
        };
        let stepwise = IntervalRange {
            step: Some(FrameInterval::from_fps(60)),
            ..continuous
        };
        for (target_fps, expected_fps) in [(120, 60), (25, 25), (5, 10)] {
            let nearest = continuous.find_nearest(FrameInterval::from_fps(target_fps));
            assert_eq!(nearest, FrameInterval::from_fps(expected_fps));
        }
        assert_eq!(
            stepwise.find_nearest(FrameInterval::from_fps(30)),
            FrameInterval::from_fps(30)
        );
        assert!((stepwise.find_nearest(FrameInterval::from_fps(25)).to_seconds() - 1.0 / 30.0).abs() < 1e-6);
    }

    fn generate_mode() -> impl Strategy<Value = CameraMode> {
        let sizes = select(&[(320, 240), (640, 360), (640, 480), (800, 600), (1280, 720), (1280, 960)][..]);
        let intervals = select(&[(1, 60), (1, 30), (1001, 30000), (1, 25), (1, 15), (2, 15)][..]);
        (select(&PixelEncoding::ALL[..]), sizes).prop_flat_map(move |(encoding, (width, height))| {
            intervals.clone().prop_map(move |(numerator, denominator)| CameraMode {
                encoding,
                width,
                height,
                interval: FrameInterval { numerator, denominator },
            })
        })
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(512))]
        #[test]
        fn selected_mode_is_offered_adequate_and_independent_of_order(
            mut modes in prop::collection::vec(generate_mode(), 1..20),
            fps in 5..=120_u32,
        ) {
            let settings = CameraSettings { fps, ..CameraSettings::default() };
            let selected = select_mode(&modes, &settings).unwrap();
            prop_assert!(modes.contains(&selected));
            modes.reverse();
            prop_assert_eq!(select_mode(&modes, &settings), Ok(selected));
            if modes.iter().any(|mode| mode.has_configured_size(&settings)) {
                prop_assert!(selected.has_configured_size(&settings));
                modes.retain(|mode| mode.has_configured_size(&settings));
            }
            prop_assert_eq!(selected.is_too_slow(&settings), modes.iter().all(|mode| mode.is_too_slow(&settings)));
        }

        #[test]
        fn nearest_dimension_matches_exhaustive_search(
            min in 1..700_u32,
            span in 0..2000_u32,
            step in 0..40_u32,
            target in 32..4096_u32,
        ) {
            let nearest = DimensionRange { min, max: min + span, step }.find_nearest(target);
            let mut dimensions = (min..=min + span).step_by(step.max(1) as usize);
            prop_assert!(dimensions.clone().any(|dimension| dimension == nearest));
            prop_assert!(dimensions.all(|dimension| dimension.abs_diff(target) >= nearest.abs_diff(target)));
        }
    }
}
