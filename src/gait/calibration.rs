//! Solves for the camera geometry from tape measurements and four image points.

use std::ops::Range;

use faer::linalg::solvers::SolveLstsq;
use faer::{Col, Mat};

use super::{CameraGeometry, CameraProjection, WALKING_HEIGHT_RATIO};

/// The standard deviation of a tape measurement of `camera_height_m`.
const CAMERA_HEIGHT_DEVIATION_M: f64 = 0.005;
/// The standard deviation of a tape measurement of `lane_distance_m`.
const LANE_DISTANCE_DEVIATION_M: f64 = 0.015;
/// The standard deviation of a point that is selected by touch.
const POINT_DEVIATION_PX: f64 = 1.0;
/// The maximum residual of a valid solution, relative to the image height.
const MAX_RESIDUAL_RATIO: f64 = 0.012;
const VALID_FOV_RANGE_DEG: Range<f64> = 5.0..150.0;
const VALID_TILT_RANGE_DEG: Range<f64> = -30.0..60.0;
const ITERATION_COUNT: usize = 20;
const FINITE_DIFFERENCE_STEP: f64 = 1e-6;
/// The tolerance of a height check, relative to standing height. The difference between standing and walking height
/// varies by 1 to 2 cm between people.
const HEIGHT_TOLERANCE_RATIO: f64 = 0.018;

/// The standard deviation of a check walk's height, when every length is right.
const CHECK_HEIGHT_DEVIATION_M: f64 = 0.012;
/// The standard deviation of the logarithm of a mistaken length's ratio to the true one.
const MISTAKE_DEVIATION_RATIO: f64 = 0.1;

/// For each image point, its lateral offset from the marks' midpoint in mark spacings, and its height in stick lengths.
const POINT_POSITIONS: [(f64, f64); 4] = [(-0.5, 0.0), (0.5, 0.0), (-0.5, 1.0), (0.5, 1.0)];

/// The four fields of [`CameraGeometry`] in order, then the offset in metres of the marks' midpoint to the right of the
/// optical axis.
type ParameterVector = [f64; 5];

/// Measurements of two marks on the lane's centre line, and of a vertical stick on each mark in turn.
#[derive(Clone, Copy, Debug)]
pub struct CalibrationInput {
    pub camera_height_m: f64,
    pub lane_distance_m: f64,
    pub mark_spacing_m: f64,
    pub stick_length_m: f64,
    /// The column and row of the left mark, the right mark, the stick's top on the left, and its top on the right.
    pub image_points: [[f64; 2]; 4],
    pub image_size: (u32, u32),
}

/// The message is shown on the staff screen.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("The points do not fit the lengths. Check both, and that the camera is level and square to the lane.")]
pub struct CalibrationError;

/// The lengths that staff enter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CalibrationLength {
    WalkerHeight,
    CameraHeight,
    LaneDistance,
    MarkSpacing,
    StickLength,
}

impl CalibrationLength {
    const ALL: [Self; 5] = [
        Self::WalkerHeight,
        Self::CameraHeight,
        Self::LaneDistance,
        Self::MarkSpacing,
        Self::StickLength,
    ];
}

#[derive(Clone, Copy, Debug)]
pub struct LikelyCulprit {
    pub length: CalibrationLength,
    /// The value with which the check would succeed.
    pub corrected_m: f64,
}

impl CalibrationInput {
    /// Fits `image_points`, `camera_height_m` and `lane_distance_m` by Gauss–Newton least squares.
    pub fn solve_geometry(&self) -> Result<CameraGeometry, CalibrationError> {
        let parameters = self.fit_parameters();
        let max_residual_px = MAX_RESIDUAL_RATIO * f64::from(self.image_size.1);
        let has_small_residuals = self
            .compute_residuals(parameters)
            .iter()
            .all(|residual| residual.abs() * POINT_DEVIATION_PX < max_residual_px);
        let geometry = build_geometry(parameters);
        let is_valid = has_small_residuals
            && VALID_FOV_RANGE_DEG.contains(&geometry.horizontal_fov_deg)
            && VALID_TILT_RANGE_DEG.contains(&geometry.tilt_deg);
        is_valid.then_some(geometry).ok_or(CalibrationError)
    }

    /// Finds the one length whose correction best reconciles the points with a check walk that disagrees.
    ///
    /// The points show whether the stick and the marks are in proportion. If they are, the walker's height is left.
    pub fn find_likely_culprit(&self, check: &HeightCheck) -> LikelyCulprit {
        let fitted_parameters = self.fit_parameters();
        let geometry = build_geometry(fitted_parameters);
        let projection = CameraProjection::new(geometry, self.image_size);
        // The walker is taken to have followed the line through the marks.
        let [[_, left_row], [_, right_row], ..] = self.image_points;
        let foot_row = f64::midpoint(left_row, right_row);
        let walker_distance_m = projection
            .compute_floor_distance_m(foot_row)
            .unwrap_or(geometry.lane_distance_m);
        let head_row = projection
            .project_point(0.0, check.standing_height_m, walker_distance_m)
            .row;
        let fit_correction = |length: CalibrationLength| {
            let compute_residuals = |[parameters @ .., log_ratio]: [f64; 6]| {
                let mut input = *self;
                let mut known_height_m = check.known_height_m;
                *input.select_length(length, &mut known_height_m) *= log_ratio.exp();
                let projection = CameraProjection::new(build_geometry(parameters), self.image_size);
                let distance_m = projection.compute_floor_distance_m(foot_row).unwrap_or(f64::NAN);
                let height_error_m = projection.unproject_row(head_row, distance_m).height_m - known_height_m;
                let mut residuals = input.compute_residuals(parameters);
                residuals.extend([
                    height_error_m / CHECK_HEIGHT_DEVIATION_M,
                    log_ratio / MISTAKE_DEVIATION_RATIO,
                ]);
                residuals
            };
            let initial_parameters = std::array::from_fn(|index| fitted_parameters.get(index).copied().unwrap_or(0.0));
            let solution = minimise_residuals(initial_parameters, compute_residuals);
            let cost: f64 = compute_residuals(solution)
                .iter()
                .map(|residual| residual * residual)
                .sum();
            let [.., log_ratio] = solution;
            let entered_m = *{ *self }.select_length(length, &mut { check.known_height_m });
            let culprit = LikelyCulprit {
                length,
                corrected_m: entered_m * log_ratio.exp(),
            };
            (if cost.is_finite() { cost } else { f64::MAX }, culprit)
        };
        let [first, others @ ..] = CalibrationLength::ALL.map(fit_correction);
        others
            .into_iter()
            .fold(first, |best, other| if other.0 < best.0 { other } else { best })
            .1
    }

    fn select_length<'a>(&'a mut self, length: CalibrationLength, walker_height_m: &'a mut f64) -> &'a mut f64 {
        match length {
            CalibrationLength::WalkerHeight => walker_height_m,
            CalibrationLength::CameraHeight => &mut self.camera_height_m,
            CalibrationLength::LaneDistance => &mut self.lane_distance_m,
            CalibrationLength::MarkSpacing => &mut self.mark_spacing_m,
            CalibrationLength::StickLength => &mut self.stick_length_m,
        }
    }

    fn fit_parameters(&self) -> ParameterVector {
        minimise_residuals(self.estimate_initial_parameters(), |parameters| {
            self.compute_residuals(parameters)
        })
    }

    /// Approximates the field of view and the tilt from the two marks.
    fn estimate_initial_parameters(&self) -> ParameterVector {
        let [[left_column, left_row], [right_column, _], ..] = self.image_points;
        let (image_width, image_height) = self.image_size;
        let mark_distance_m = self.lane_distance_m.hypot(self.camera_height_m);
        let focal_length_px = (right_column - left_column).abs() * mark_distance_m / self.mark_spacing_m;
        let below_axis_rad = (left_row - f64::from(image_height) / 2.0).atan2(focal_length_px);
        let tilt_rad = self.camera_height_m.atan2(self.lane_distance_m) - below_axis_rad;
        let fov_rad = 2.0 * (f64::from(image_width) / 2.0).atan2(focal_length_px);
        [
            self.camera_height_m,
            self.lane_distance_m,
            fov_rad.to_degrees(),
            tilt_rad.to_degrees(),
            0.0,
        ]
    }

    /// Returns the residuals in standard deviations.
    fn compute_residuals(&self, parameters: ParameterVector) -> Vec<f64> {
        let [.., midpoint_offset_m] = parameters;
        let geometry = build_geometry(parameters);
        let projection = CameraProjection::new(geometry, self.image_size);
        let mut residuals = vec![
            (geometry.camera_height_m - self.camera_height_m) / CAMERA_HEIGHT_DEVIATION_M,
            (geometry.lane_distance_m - self.lane_distance_m) / LANE_DISTANCE_DEVIATION_M,
        ];
        for ([observed_column, observed_row], (offset_ratio, height_ratio)) in
            self.image_points.into_iter().zip(POINT_POSITIONS)
        {
            let lateral_offset_m = midpoint_offset_m + self.mark_spacing_m * offset_ratio;
            let height_m = self.stick_length_m * height_ratio;
            let point = projection.project_point(lateral_offset_m, height_m, geometry.lane_distance_m);
            residuals.push((point.column - observed_column) / POINT_DEVIATION_PX);
            residuals.push((point.row - observed_row) / POINT_DEVIATION_PX);
        }
        residuals
    }
}

/// Gauss–Newton least squares, with a forward-difference Jacobian.
pub(super) fn minimise_residuals<const N: usize>(
    mut parameters: [f64; N],
    compute_residuals: impl Fn([f64; N]) -> Vec<f64>,
) -> [f64; N] {
    for _ in 0..ITERATION_COUNT {
        let residuals = Col::from_iter(compute_residuals(parameters));
        let perturbed_residuals: [Vec<f64>; N] = std::array::from_fn(|index| {
            let mut perturbed_parameters = parameters;
            perturbed_parameters[index] += FINITE_DIFFERENCE_STEP;
            compute_residuals(perturbed_parameters)
        });
        let jacobian = Mat::from_fn(residuals.nrows(), N, |row, index| {
            (perturbed_residuals[index][row] - residuals[row]) / FINITE_DIFFERENCE_STEP
        });
        let step = jacobian.qr().solve_lstsq(&residuals);
        parameters = std::array::from_fn(|index| parameters[index] - step[index]);
    }
    parameters
}

fn build_geometry(parameters: ParameterVector) -> CameraGeometry {
    let [camera_height_m, lane_distance_m, horizontal_fov_deg, tilt_deg, _] = parameters;
    CameraGeometry {
        camera_height_m,
        lane_distance_m,
        horizontal_fov_deg,
        tilt_deg,
    }
}

/// Compares a measured height with the person's known height in shoes.
pub struct HeightCheck {
    pub standing_height_m: f64,
    pub error_m: f64,
    known_height_m: f64,
}

impl HeightCheck {
    pub fn new(walking_height_m: f64, known_height_m: f64) -> Self {
        let standing_height_m = walking_height_m / WALKING_HEIGHT_RATIO;
        Self {
            standing_height_m,
            error_m: (standing_height_m - known_height_m).abs(),
            known_height_m,
        }
    }

    pub fn is_within_tolerance(&self) -> bool {
        self.error_m <= HEIGHT_TOLERANCE_RATIO * self.standing_height_m
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use proptest::prelude::*;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const IMAGE_SIZE: (u32, u32) = (640, 480);

    /// `errors` holds the eight pixel errors of the points, then the two tape errors in standard deviations.
    fn build_calibration_input(geometry: CameraGeometry, errors: [f64; 10]) -> CalibrationInput {
        let projection = CameraProjection::new(geometry, IMAGE_SIZE);
        let positions_m = [(-0.8, 0.0), (1.2, 0.0), (-0.8, 1.5), (1.2, 1.5)];
        let image_points = std::array::from_fn(|index| {
            let (lateral_offset_m, height_m) = positions_m[index];
            let point = projection.project_point(lateral_offset_m, height_m, geometry.lane_distance_m);
            [point.column + errors[2 * index], point.row + errors[2 * index + 1]]
        });
        CalibrationInput {
            camera_height_m: geometry.camera_height_m + 0.005 * errors[8],
            lane_distance_m: geometry.lane_distance_m + 0.015 * errors[9],
            mark_spacing_m: 2.0,
            stick_length_m: 1.5,
            image_points,
            image_size: IMAGE_SIZE,
        }
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(300))]
        #[test]
        fn one_pixel_errors_keep_height_error_below_15_mm(
            camera_height_m in 0.8..2.5,
            lane_distance_m in 3.0..4.5,
            horizontal_fov_deg in 50.0..70.0,
            height_m in 0.85..1.9,
            errors in prop::array::uniform10(-1.0..1.0),
            lane_offset_m in -0.3..0.3,
        ) {
            let tilt_deg = f64::atan2(camera_height_m - 1.0, lane_distance_m).to_degrees();
            let true_geometry = CameraGeometry { camera_height_m, lane_distance_m, horizontal_fov_deg, tilt_deg };
            let true_projection = CameraProjection::new(true_geometry, IMAGE_SIZE);
            let foot_row = true_projection.project_point(0.0, 0.0, lane_distance_m + lane_offset_m).row;
            let head_row = true_projection.project_point(0.0, height_m, lane_distance_m + lane_offset_m).row;

            let solved_geometry = build_calibration_input(true_geometry, errors).solve_geometry().unwrap();
            let solved_projection = CameraProjection::new(solved_geometry, IMAGE_SIZE);
            let distance_m = solved_projection.compute_floor_distance_m(foot_row).unwrap();
            let measured_m = solved_projection.unproject_row(head_row, distance_m).height_m;
            prop_assert!((measured_m - height_m).abs() < 0.015, "measured {measured_m} m, expected {height_m} m");
        }
    }

    /// Enters `length` wrongly by `ratio`. Returns whether it is named and corrected, or `None` if no check walk fails.
    fn is_mistake_named(
        geometry: CameraGeometry,
        length: CalibrationLength,
        ratio: f64,
        errors: [f64; 10],
    ) -> Option<bool> {
        let mut known_height_m = 1.75;
        let true_projection = CameraProjection::new(geometry, IMAGE_SIZE);
        let [foot_row, head_row] = [0.0, WALKING_HEIGHT_RATIO * known_height_m].map(|height_m| {
            true_projection
                .project_point(0.0, height_m, geometry.lane_distance_m)
                .row
        });
        let mut input = build_calibration_input(geometry, errors);
        let entered_m = input.select_length(length, &mut known_height_m);
        let true_m = std::mem::replace(entered_m, *entered_m * ratio);
        let projection = CameraProjection::new(input.solve_geometry().ok()?, IMAGE_SIZE);
        let measured_m = projection
            .unproject_row(head_row, projection.compute_floor_distance_m(foot_row)?)
            .height_m;
        let check = HeightCheck::new(measured_m, known_height_m);
        let culprit = (!check.is_within_tolerance()).then(|| input.find_likely_culprit(&check))?;
        Some(culprit.length == length && (culprit.corrected_m / true_m - 1.0).abs() < 0.02)
    }

    #[test]
    fn mistaken_length_is_named_in_most_failed_checks() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut verdicts = Vec::new();
        for length in CalibrationLength::ALL {
            for _ in 0..200 {
                let camera_height_m = rng.random_range(0.8..2.5);
                let geometry = CameraGeometry {
                    camera_height_m,
                    lane_distance_m: 4.0,
                    horizontal_fov_deg: 60.0,
                    tilt_deg: f64::atan2(camera_height_m - 1.0, 4.0).to_degrees(),
                };
                let ratio = 1.0 + rng.random_range(0.03..0.15) * if rng.random_bool(0.5) { 1.0 } else { -1.0 };
                let errors = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
                verdicts.extend(is_mistake_named(geometry, length, ratio, errors));
            }
        }
        let named_fraction = crate::math::stats::compute_fraction(&verdicts, |&is_named| is_named);
        assert!(
            verdicts.len() > 250 && named_fraction > 0.9,
            "{named_fraction} of {}",
            verdicts.len()
        );
    }

    #[test]
    fn solver_rejects_wrong_stick_length_and_swapped_marks() {
        let geometry = CameraGeometry {
            camera_height_m: 1.0,
            lane_distance_m: 4.0,
            horizontal_fov_deg: 60.0,
            tilt_deg: 0.0,
        };
        let valid_input = build_calibration_input(geometry, [0.0; 10]);
        assert!((valid_input.solve_geometry().unwrap().horizontal_fov_deg - 60.0).abs() < 0.01);

        let wrong_length_input = CalibrationInput {
            stick_length_m: 1.2,
            ..valid_input
        };
        assert_matches!(wrong_length_input.solve_geometry(), Err(CalibrationError));

        let mut swapped_input = valid_input;
        swapped_input.image_points.swap(0, 1);
        assert_matches!(swapped_input.solve_geometry(), Err(CalibrationError));
    }
}
