//! Silhouettes projected from the image on to the vertical plane in which the person walks.
//!
//! In that plane, x points in the walking direction from the centre of the view, and y points up. With camera geometry
//! the unit is the metre, and the projection corrects the foreshortening of a tilted camera. Without, it is the pixel.

use std::ops::Range;
use std::sync::Arc;

use super::WalkDirection;
use super::geometry::CameraProjection;
use crate::math::stats::{self, LinearFit};
use crate::vision::{Detection, Silhouette};

/// The lowest point of a silhouette is the edge of a shoe, which is nearer to the camera than the body's midline by
/// this fraction of body height.
const SHOE_OFFSET_RATIO: f64 = 0.045;
/// The standard deviation of visitors' distance from the lane's centre line.
const LANE_OFFSET_DEVIATION_M: f64 = 0.3;
/// The plausible ratios of a person's distance from the camera to `lane_distance_m`.
const DISTANCE_RATIO_RANGE: Range<f64> = 0.4..2.0;
/// The height of the knees, relative to body height.
const KNEE_HEIGHT_RATIO: f64 = 0.25;

/// The rectangle that a run of pixels covers in the walking plane.
#[derive(Clone, Copy, Debug)]
pub struct ProjectedRun {
    pub top: f32,
    pub bottom: f32,
    pub back: f32,
    pub front: f32,
}

impl ProjectedRun {
    pub fn get_width(self) -> f32 {
        self.front - self.back
    }

    pub fn get_centre_x(self) -> f32 {
        (self.front + self.back) / 2.0
    }
}

#[derive(Clone, Debug)]
pub struct SilhouettePose {
    /// Seconds since the first pose.
    pub time_s: f64,
    /// Ordered from top to bottom.
    pub runs: Vec<ProjectedRun>,
    pub top: f64,
    pub bottom: f64,
    /// The x coordinate that bisects the area.
    pub median_x: f64,
    /// The silhouette that was projected.
    pub silhouette: Arc<Silhouette>,
}

impl SilhouettePose {
    pub fn get_height(&self) -> f64 {
        self.top - self.bottom
    }

    /// Returns the runs within `height_ratios`, where 0 is the bottom of the pose and 1 is the top.
    pub fn get_band(&self, height_ratios: Range<f64>) -> &[ProjectedRun] {
        &self.runs[self.count_runs_above(height_ratios.end)..self.count_runs_above(height_ratios.start)]
    }

    /// Returns the runs of the row at `height_ratio`.
    pub fn get_row(&self, height_ratio: f64) -> &[ProjectedRun] {
        let lower_runs = &self.runs[self.count_runs_above(height_ratio)..];
        lower_runs.chunk_by(|a, b| a.top == b.top).next().unwrap_or_default()
    }

    fn count_runs_above(&self, height_ratio: f64) -> usize {
        let y = self.bottom + height_ratio * self.get_height();
        self.runs.partition_point(|run| f64::from(run.bottom) > y)
    }

    /// Measures the separation of the legs as the standard deviation of x below the knees.
    pub fn compute_leg_spread(&self) -> f64 {
        let mut area = 0.0;
        let mut first_moment = 0.0;
        let mut second_moment = 0.0;
        for run in self.get_band(0.0..KNEE_HEIGHT_RATIO) {
            let width = f64::from(run.get_width());
            let x = f64::from(run.get_centre_x()) - self.median_x;
            area += width;
            first_moment += width * x;
            second_moment += width * (x * x + width * width / 12.0);
        }
        (second_moment / area - (first_moment / area).powi(2)).max(0.0).sqrt()
    }
}

/// `poses` must not be empty.
pub fn get_duration_s(poses: &[SilhouettePose]) -> f64 {
    poses[poses.len() - 1].time_s
}

pub fn compute_mean_height(poses: &[SilhouettePose]) -> f64 {
    stats::compute_mean(poses.iter().map(SilhouettePose::get_height))
}

/// Fits `median_x` against `time_s`. The slope is the forward speed.
pub fn fit_forward_position(poses: &[SilhouettePose]) -> LinearFit {
    LinearFit::fit(poses.iter().map(|pose| (pose.time_s, pose.median_x)))
}

/// The vertical plane in which a person walks.
pub struct WalkingPlane {
    pub projection: CameraProjection,
    /// The distance from the camera in metres, against seconds since the first detection.
    pub distance_fit: LinearFit,
}

impl WalkingPlane {
    /// Estimates the distance from the image row of the feet. Returns `None` if that row is not on the floor near the
    /// lane, which means that the feet were not segmented.
    pub fn estimate_from_feet(detections: &[&Detection], projection: CameraProjection) -> Option<Self> {
        let start_time = detections[0].time;
        let foot_samples = detections.iter().map(|detection| {
            let time_s = detection.time.get_seconds_since(start_time);
            (time_s, f64::from(detection.silhouette.get_bounds().bottom))
        });
        let foot_row = stats::compute_mean(foot_samples.clone().map(|(_, row)| row));
        let shoe_distance_m = projection.compute_floor_distance_m(foot_row)?;
        let metres_per_row = projection.compute_floor_distance_m(foot_row + 1.0)? - shoe_distance_m;

        let head_rows = (detections.iter()).map(|detection| f64::from(detection.silhouette.get_bounds().top));
        let height_m = projection
            .unproject_row(stats::compute_mean(head_rows), shoe_distance_m)
            .height_m;
        let observed_distance_m = shoe_distance_m + SHOE_OFFSET_RATIO * height_m;

        // Inverse-variance weighting: for a camera near the floor one row spans a long distance, and
        // `lane_distance_m` is the better estimate.
        let prior_variance = LANE_OFFSET_DEVIATION_M.powi(2);
        let observation_weight = prior_variance / (prior_variance + metres_per_row.powi(2));
        let lane_distance_m = projection.geometry.lane_distance_m;
        let distance_m = lane_distance_m + observation_weight * (observed_distance_m - lane_distance_m);
        if !DISTANCE_RATIO_RANGE.contains(&(distance_m / lane_distance_m)) {
            return None;
        }

        let mean_time_s = stats::compute_mean(foot_samples.clone().map(|(time_s, _)| time_s));
        let slope = observation_weight * metres_per_row * LinearFit::fit(foot_samples).slope;
        Some(Self {
            projection,
            distance_fit: LinearFit {
                slope,
                intercept: distance_m - slope * mean_time_s,
            },
        })
    }
}

/// Projects each detection on to `plane`. Without a plane, the poses are in pixels.
pub fn project_silhouettes(
    detections: &[&Detection],
    frame_width: u32,
    direction: WalkDirection,
    plane: Option<&WalkingPlane>,
) -> Vec<SilhouettePose> {
    let forward_sign = direction.get_sign() as f32;
    let centre_column = frame_width as f32 / 2.0;
    let project_detection = |detection: &&Detection| {
        let silhouette = &detection.silhouette;
        let time_s = detection.time.get_seconds_since(detections[0].time);
        // Returns the y coordinate of the row's top edge, and the width of a pixel there.
        let project_row = |row: i32| match plane {
            Some(plane) => {
                let distance_m = plane.distance_fit.predict(time_s);
                let unprojected = plane.projection.unproject_row(f64::from(row), distance_m);
                (unprojected.height_m as f32, unprojected.metres_per_pixel as f32)
            }
            None => (-f64::from(row) as f32, 1.0),
        };

        let mut runs = Vec::with_capacity(silhouette.get_runs().len());
        // Adjacent rows have a common edge, which is projected once.
        let mut next_row = i32::MIN;
        let mut previous_bottom = 0.0;
        for pixel_runs in silhouette.iter_rows() {
            let row = pixel_runs[0].y;
            let top = if row == next_row {
                previous_bottom
            } else {
                project_row(row).0
            };
            let (bottom, pixel_width) = project_row(row + 1);
            next_row = row + 1;
            previous_bottom = bottom;
            let project_column = |column: i32| forward_sign * pixel_width * (column as f32 - centre_column);
            runs.extend(pixel_runs.iter().map(|run| {
                let left_x = project_column(run.left);
                let right_x = project_column(run.right);
                ProjectedRun {
                    top,
                    bottom,
                    back: left_x.min(right_x),
                    front: left_x.max(right_x),
                }
            }));
        }

        let bounds = silhouette.get_bounds();
        let (_, trunk_pixel_width) = project_row(bounds.top + bounds.get_height() * 2 / 5);
        let median_offset_px = silhouette.compute_median_column() - f64::from(centre_column);
        SilhouettePose {
            time_s,
            top: f64::from(runs[0].top),
            bottom: f64::from(previous_bottom),
            median_x: f64::from(forward_sign * trunk_pixel_width) * median_offset_px,
            runs,
            silhouette: silhouette.clone(),
        }
    };
    detections.iter().map(project_detection).collect()
}
