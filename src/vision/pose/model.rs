//! Infers the skeleton and the mask of the person in a square of a frame.
//!
//! The network also outputs landmarks of the face and the fingers. They are never read.

use image::RgbImage;
use opencv::core::{self, Mat};
use opencv::imgproc;
use opencv::prelude::*;

use super::model_file::{PoseModelError, VisionSettings};
use super::skeleton::{ImagePoint, LegJoints, Skeleton};
use super::tflite::NetworkGraph;
use super::xnnpack::NetworkRuntime;
use crate::vision::silhouette::{PixelRect, Silhouette};

/// The width and height of the network's input and of its mask, in pixels.
const INPUT_SIZE: usize = 256;
// The order of the network's outputs. Later ones are not computed.
const LANDMARK_OUTPUT: usize = 0;
const PRESENCE_OUTPUT: usize = 1;
const MASK_OUTPUT: usize = 2;
/// Each landmark has x, y, z, visibility and presence.
const LANDMARK_VALUE_COUNT: usize = 5;
const VISIBILITY_VALUE_INDEX: usize = 3;
// The index of each left landmark. The right one follows it.
const SHOULDER_LANDMARK: usize = 11;
const HIP_LANDMARK: usize = 23;
const KNEE_LANDMARK: usize = 25;
const ANKLE_LANDMARK: usize = 27;
const HEEL_LANDMARK: usize = 29;
const TOE_LANDMARK: usize = 31;
/// An auxiliary point that gives the body's extent above the hips.
const CROWN_LANDMARK: usize = 34;
/// The log odds of a probability of 0.8.
const MIN_PRESENCE_LOG_ODDS: f32 = 1.4;
/// The network was trained on squares of this size, relative to the person's height.
const CROP_SIZE_RATIO: f64 = 1.3;
/// A shorter mask, relative to the square, is a fragment.
const MIN_MASK_HEIGHT_RATIO: f64 = 0.25;
/// A mask's component is noise if its area is under that of the mask divided by this.
const NOISE_AREA_DIVISOR: usize = 40;

/// The part of a frame that the network sees. It may extend beyond the frame.
#[derive(Clone, Copy, Debug)]
pub struct CropSquare {
    pub centre: ImagePoint,
    pub size: f64,
}

impl CropSquare {
    /// The square for a person whose hips are at `centre_x`, and who spans the rows from `top` to `bottom`.
    pub fn from_body_extent(centre_x: f64, top: f64, bottom: f64) -> Self {
        Self {
            centre: ImagePoint {
                x: centre_x,
                y: (top + bottom) / 2.0,
            },
            size: CROP_SIZE_RATIO * (bottom - top),
        }
    }

    fn get_frame_pixels_per_input_pixel(self) -> f64 {
        self.size / INPUT_SIZE as f64
    }

    fn convert_to_frame(self, input_x: f64, input_y: f64) -> ImagePoint {
        let scale = self.get_frame_pixels_per_input_pixel();
        ImagePoint {
            x: self.centre.x - self.size / 2.0 + scale * input_x,
            y: self.centre.y - self.size / 2.0 + scale * input_y,
        }
    }
}

#[derive(Clone)]
pub struct InferredPose {
    pub skeleton: Skeleton,
    /// The pixels of the body, without bags. Never empty.
    pub mask: Silhouette,
}

/// The pose model, or a wrapper of it.
pub trait PoseEstimator: Send {
    /// Returns `None` if there is no person in `square`.
    fn infer_pose(&mut self, image: &RgbImage, square: CropSquare) -> Option<InferredPose>;
}

/// Logs the cause and returns `None` if the model cannot be loaded.
pub fn load_optional_model(settings: &VisionSettings) -> Option<Box<dyn PoseEstimator>> {
    let model =
        PoseModel::load_model(settings).inspect_err(|error| tracing::warn!("fewer walks can be measured: {error}"));
    Some(Box::new(model.ok()?))
}

pub struct PoseModel {
    runtime: NetworkRuntime,
}

impl PoseEstimator for PoseModel {
    fn infer_pose(&mut self, image: &RgbImage, square: CropSquare) -> Option<InferredPose> {
        self.write_input(image, square).expect("OpenCV can warp an RGB image");
        (self.runtime.run_inference()).expect("the runtime's buffers match its graph");
        if self.runtime.get_output(PRESENCE_OUTPUT)[0] < MIN_PRESENCE_LOG_ODDS {
            return None;
        }
        let frame_bounds = PixelRect::from_size(image.dimensions());
        let mask = (self.read_mask(square, frame_bounds)).expect("OpenCV can warp and threshold a plane of floats");
        (f64::from(mask.get_bounds().get_height()) >= MIN_MASK_HEIGHT_RATIO * square.size).then(|| InferredPose {
            skeleton: self.read_skeleton(square),
            mask,
        })
    }
}

impl PoseModel {
    /// Loads the model from the first directory of `settings` that has it.
    pub fn load_model(settings: &VisionSettings) -> Result<Self, PoseModelError> {
        let graph = NetworkGraph::parse_file(&settings.read_model_file()?).expect("the checksum is of a valid model");
        let runtime = NetworkRuntime::new(graph, MASK_OUTPUT + 1)?;
        Ok(Self { runtime })
    }

    fn write_input(&mut self, image: &RgbImage, square: CropSquare) -> opencv::Result<()> {
        let source = Mat::new_rows_cols_with_bytes::<core::Vec3b>(image.height() as i32, image.width() as i32, image)?;
        let crop = resample_region(
            &source,
            square.convert_to_frame(0.0, 0.0),
            square.get_frame_pixels_per_input_pixel(),
            core::Size::new(INPUT_SIZE as i32, INPUT_SIZE as i32),
        )?;
        for (value, &level) in self.runtime.get_input_mut().iter_mut().zip(crop.data_bytes()?) {
            *value = f32::from(level) * (1.0 / 255.0);
        }
        Ok(())
    }

    fn read_mask(&self, square: CropSquare, frame_bounds: PixelRect) -> opencv::Result<Silhouette> {
        let logits = self.runtime.get_output(MASK_OUTPUT);
        let logits = Mat::new_rows_cols_with_data(INPUT_SIZE as i32, INPUT_SIZE as i32, logits)?;
        let extent = imgproc::bounding_rect(&threshold_logits(&logits)?)?;
        let top_left = square.convert_to_frame(f64::from(extent.x), f64::from(extent.y));
        let bottom_right = square.convert_to_frame(f64::from(extent.br().x), f64::from(extent.br().y));
        let region = frame_bounds.compute_intersection(PixelRect {
            left: top_left.x.floor() as i32,
            top: top_left.y.floor() as i32,
            right: bottom_right.x.ceil() as i32,
            bottom: bottom_right.y.ceil() as i32,
        });
        if region.get_area() == 0 {
            return Ok(Silhouette::default());
        }
        let scale = square.get_frame_pixels_per_input_pixel();
        let square_origin = square.convert_to_frame(0.0, 0.0);
        let region_origin = ImagePoint {
            x: (f64::from(region.left) - square_origin.x) / scale,
            y: (f64::from(region.top) - square_origin.y) / scale,
        };
        let size = core::Size::new(region.get_width(), region.get_height());
        let pixels = threshold_logits(&resample_region(&logits, region_origin, 1.0 / scale, size)?)?;
        let mask = Silhouette::from_rows(pixels.data_bytes()?.chunks(size.width as usize), region);
        Ok(mask.select_components(|component| NOISE_AREA_DIVISOR * component.get_area() >= mask.get_area()))
    }

    fn read_skeleton(&self, square: CropSquare) -> Skeleton {
        let landmarks = (self.runtime.get_output(LANDMARK_OUTPUT))
            .as_chunks::<LANDMARK_VALUE_COUNT>()
            .0;
        let get_point =
            |index: usize| square.convert_to_frame(f64::from(landmarks[index][0]), f64::from(landmarks[index][1]));
        let get_midpoint = |left_index: usize| get_point(left_index).interpolate_to(get_point(left_index + 1), 0.5);
        Skeleton {
            crown: get_point(CROWN_LANDMARK),
            shoulder: get_midpoint(SHOULDER_LANDMARK),
            hip: get_midpoint(HIP_LANDMARK),
            legs: [0, 1].map(|side| LegJoints {
                knee: get_point(KNEE_LANDMARK + side),
                ankle: get_point(ANKLE_LANDMARK + side),
                heel: get_point(HEEL_LANDMARK + side),
                toe: get_point(TOE_LANDMARK + side),
                foot_visibility: f64::from(landmarks[TOE_LANDMARK + side][VISIBILITY_VALUE_INDEX]),
            }),
        }
    }
}

/// Samples an image of `size` whose top left corner is at `origin` in `source`, and whose pixels span `scale` pixels of
/// `source`.
fn resample_region(
    source: &impl core::ToInputArray,
    origin: ImagePoint,
    scale: f64,
    size: core::Size,
) -> opencv::Result<Mat> {
    // OpenCV's coordinates refer to the centres of pixels, not their corners.
    let centre_offset = (scale - 1.0) / 2.0;
    let transform = Mat::from_slice_2d(&[
        [scale, 0.0, origin.x + centre_offset],
        [0.0, scale, origin.y + centre_offset],
    ])?;
    let mut target = Mat::default();
    let flags = imgproc::INTER_LINEAR | imgproc::WARP_INVERSE_MAP;
    let border_value = core::Scalar::default();
    imgproc::warp_affine(
        source,
        &mut target,
        &transform,
        size,
        flags,
        core::BORDER_REPLICATE,
        border_value,
    )?;
    Ok(target)
}

/// 255 where `logits` are positive, and 0 elsewhere.
fn threshold_logits(logits: &impl core::ToInputArray) -> opencv::Result<Mat> {
    let mut mask = Mat::default();
    core::compare(logits, &0.0, &mut mask, core::CMP_GT)?;
    Ok(mask)
}
