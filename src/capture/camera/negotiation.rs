//! Lists a device's modes and sets one, through the `v4l` crate. nokhwa's list omits fractional frame rates, and it
//! cannot open a device whose current mode it does not know.

use std::io;

use v4l::frameinterval::FrameIntervalEnum;
use v4l::framesize::FrameSizeEnum;
use v4l::video::Capture;
use v4l::video::capture::Parameters;
use v4l::{Device, Format, FourCC, Fraction, v4l_sys as sys};

use super::modes::{CameraMode, DimensionRange, FrameInterval, IntervalRange, PixelEncoding};
use super::settings::CameraSettings;

/// A device's decodable modes. A range of sizes or intervals is represented by its member nearest to the settings.
#[derive(Default)]
pub struct ModeList {
    pub modes: Vec<CameraMode>,
    pub has_ranges: bool,
}

impl ModeList {
    pub fn query_device(device: &Device, settings: &CameraSettings) -> io::Result<Self> {
        let mut list = Self::default();
        let descriptions = device.enum_formats()?;
        let encodings = descriptions
            .iter()
            .filter_map(|description| PixelEncoding::from_fourcc(description.fourcc.repr));
        for encoding in encodings {
            for (width, height) in list.query_sizes(device, encoding, settings) {
                let requested_mode = CameraMode {
                    encoding,
                    width,
                    height,
                    interval: FrameInterval::from_fps(settings.fps),
                };
                list.add_intervals(device, requested_mode);
            }
        }
        Ok(list)
    }

    /// A driver that lists no size is assumed to accept any.
    fn query_sizes(&mut self, device: &Device, encoding: PixelEncoding, settings: &CameraSettings) -> Vec<(u32, u32)> {
        let Ok(entries) = device.enum_framesizes(FourCC::new(&encoding.get_fourcc())) else {
            self.has_ranges = true;
            return vec![(settings.width, settings.height)];
        };
        let sizes = entries.into_iter().map(|entry| match entry.size {
            FrameSizeEnum::Discrete(size) => (size.width, size.height),
            FrameSizeEnum::Stepwise(range) => {
                self.has_ranges = true;
                let widths = DimensionRange {
                    min: range.min_width,
                    max: range.max_width,
                    step: range.step_width,
                };
                let heights = DimensionRange {
                    min: range.min_height,
                    max: range.max_height,
                    step: range.step_height,
                };
                (
                    widths.find_nearest(settings.width),
                    heights.find_nearest(settings.height),
                )
            }
        });
        sizes.collect()
    }

    /// Adds `requested_mode` at each interval of its encoding and size, or unchanged if the driver lists none.
    fn add_intervals(&mut self, device: &Device, requested_mode: CameraMode) {
        let fourcc = FourCC::new(&requested_mode.encoding.get_fourcc());
        let entries = device.enum_frameintervals(fourcc, requested_mode.width, requested_mode.height);
        let mut intervals = Vec::new();
        for entry in entries.unwrap_or_default() {
            self.has_ranges |= entry.typ != sys::v4l2_frmivaltypes_V4L2_FRMIVAL_TYPE_DISCRETE;
            intervals.extend(find_nearest_interval(&entry, requested_mode.interval));
        }
        if intervals.is_empty() {
            self.has_ranges = true;
            intervals.push(requested_mode.interval);
        }
        self.modes.extend(intervals.into_iter().map(|interval| CameraMode {
            interval,
            ..requested_mode
        }));
    }
}

fn convert_fraction(fraction: Fraction) -> Option<FrameInterval> {
    FrameInterval::from_fraction(fraction.numerator, fraction.denominator)
}

fn find_nearest_interval(entry: &v4l::FrameInterval, target: FrameInterval) -> Option<FrameInterval> {
    match &entry.interval {
        FrameIntervalEnum::Discrete(fraction) => convert_fraction(*fraction),
        FrameIntervalEnum::Stepwise(range) => {
            // A continuous range has a nominal step of one second.
            let is_stepwise = entry.typ == sys::v4l2_frmivaltypes_V4L2_FRMIVAL_TYPE_STEPWISE;
            let range = IntervalRange {
                min: convert_fraction(range.min)?,
                max: convert_fraction(range.max)?,
                step: convert_fraction(range.step).filter(|_| is_stepwise),
            };
            Some(range.find_nearest(target))
        }
    }
}

/// Returns the mode that the driver chose, which may differ from `mode`, or `None` if that one cannot be decoded.
pub fn set_mode(device: &Device, mode: CameraMode) -> io::Result<Option<CameraMode>> {
    let fourcc = FourCC::new(&mode.encoding.get_fourcc());
    let format = device.set_format(&Format::new(mode.width, mode.height, fourcc))?;
    // Setting the format resets the interval. A driver with a fixed interval rejects the request to set it.
    let requested_parameters = Parameters::new(Fraction::new(mode.interval.numerator, mode.interval.denominator));
    let parameters = device.set_params(&requested_parameters).or_else(|_| device.params());
    let interval = parameters
        .ok()
        .and_then(|parameters| convert_fraction(parameters.interval));
    Ok(
        PixelEncoding::from_fourcc(format.fourcc.repr).map(|encoding| CameraMode {
            encoding,
            width: format.width,
            height: format.height,
            interval: interval.unwrap_or(mode.interval),
        }),
    )
}

#[cfg(test)]
mod tests {
    use v4l::frameinterval::Stepwise;

    use super::*;

    #[test]
    fn nominal_step_of_continuous_range_is_ignored() {
        let entry = v4l::FrameInterval {
            index: 0,
            fourcc: FourCC::new(b"YUYV"),
            width: 640,
            height: 480,
            typ: sys::v4l2_frmivaltypes_V4L2_FRMIVAL_TYPE_CONTINUOUS,
            interval: FrameIntervalEnum::Stepwise(Stepwise {
                min: Fraction::new(1, 1000),
                max: Fraction::new(u32::MAX, 1),
                step: Fraction::new(1, 1),
            }),
        };
        let target = FrameInterval::from_fps(30);
        assert_eq!(find_nearest_interval(&entry, target), Some(target));
    }
}
