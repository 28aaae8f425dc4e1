//! Fits two legs, half a cycle apart, to the contour points of a walk by iteratively reweighted Gauss-Newton.
//!
//! Each [`LegParameter`] is a sum of terms, whose coefficients are the unknowns. Units are those of `leg_model`.

use std::f64::consts::TAU;

use super::joint_curves::{FourierSeries, HARMONIC_COUNT, JointCurves};
use super::leg_model::{
    LEG_PARAMETER_COUNT, LegOutline, LegParameter, LegSegment, LegVector, OutlineProjection, PlaneVector,
};
use crate::math::{linalg, stats};

/// Finds the angles from few contours, with the leg's shape held near its prior so that it cannot absorb their errors.
/// The contour count is prime, so that the phases do not repeat in each step.
const COARSE_STAGE: FitStage = FitStage {
    max_contour_count: 13,
    shape_prior_gain: 30.0,
    loss_scales: &[0.1, 0.06, 0.04, 0.03, 0.02, 0.015, 0.01, 0.01],
};
const FINE_STAGE: FitStage = FitStage {
    max_contour_count: usize::MAX,
    shape_prior_gain: 1.0,
    loss_scales: &[0.02, 0.012, 0.008, 0.007, 0.007],
};
/// The coarse stage starts from the normative knee curve scaled by each of these, as one start can end in a local
/// minimum where a swinging shank is unexplained.
const INITIAL_KNEE_GAINS: [f64; 2] = [0.6, 1.1];
/// The scale of the Cauchy loss by which the results of the coarse stage are compared.
const SELECTION_LOSS_SCALE: f64 = 0.01;
/// The scale of the loss of a point outside a thigh, in every iteration.
const THIGH_OUTLIER_SCALE: f64 = 0.012;
/// The standard error of the mean contour distance, which weights the data against the priors. It is independent of the
/// number of points, because their errors come from body shape and clothing, and are correlated.
const MEAN_DISTANCE_DEVIATION: f64 = 0.00025;
/// The prior standard deviation of a joint angle's coefficients, by harmonic.
const JOINT_DEVIATIONS_DEG: [f64; HARMONIC_COUNT + 1] = [15.0, 15.0, 10.0, 4.0, 2.0];
const FOOT_DEVIATIONS_DEG: [f64; HARMONIC_COUNT + 1] = [8.0, 8.0, 8.0, 4.0, 2.0];
/// The step length, relative to body height, of the normative thigh curve.
const NORMATIVE_STEP_LENGTH_RATIO: f64 = 0.43;
/// Segment lengths, relative to the height of the hip.
const THIGH_LENGTH_RATIO: f64 = 0.485;
const SHANK_LENGTH_RATIO: f64 = 0.47;
/// The value of [`Basis::Side`] for each leg. The negative leg is half a cycle ahead.
const LEG_SIGNS: [f64; 2] = [1.0, -1.0];

struct FitStage {
    max_contour_count: usize,
    /// Multiplies the prior weight of every term that is not an angle.
    shape_prior_gain: f64,
    /// The scale of the Cauchy loss in each iteration. It starts wide, so that a distant limb attracts the model.
    loss_scales: &'static [f64],
}

/// The contour of the legs in one silhouette, relative to the expected position of the hip.
pub struct LegContour {
    /// In gait cycles, from a heel strike.
    pub phase: f64,
    /// The distance walked since the middle of the fitted time range.
    pub travel: f64,
    pub points: Vec<PlaneVector>,
}

/// The function that a coefficient multiplies.
#[derive(Clone, Copy, PartialEq)]
enum Basis {
    /// Of this harmonic of the leg's own phase.
    Cosine(usize),
    Sine(usize),
    Travel,
    /// Opposite for the two legs, which are at different distances from the camera.
    Side,
    /// [`Self::Side`] times [`Self::Travel`].
    Parallax,
    /// [`Self::Side`] times a harmonic: the difference between the legs in a limp.
    SideCosine(usize),
    SideSine(usize),
}

impl Basis {
    const CONSTANT: Self = Self::Cosine(0);

    fn evaluate_for_leg(self, contour: &LegContour, leg_sign: f64) -> f64 {
        let phase = contour.phase + if leg_sign > 0.0 { 0.0 } else { 0.5 };
        match self {
            Self::Cosine(harmonic) => (TAU * harmonic as f64 * phase).cos(),
            Self::Sine(harmonic) => (TAU * harmonic as f64 * phase).sin(),
            Self::Travel => contour.travel,
            Self::Side => leg_sign,
            Self::SideCosine(harmonic) => leg_sign * Self::Cosine(harmonic).evaluate_for_leg(contour, leg_sign),
            Self::SideSine(harmonic) => leg_sign * Self::Sine(harmonic).evaluate_for_leg(contour, leg_sign),
            Self::Parallax => leg_sign * contour.travel,
        }
    }
}

/// One unknown, with its Gaussian prior.
#[derive(Clone)]
struct FitTerm {
    parameter: LegParameter,
    basis: Basis,
    coefficient: f64,
    prior_mean: f64,
    prior_deviation: f64,
}

impl FitTerm {
    fn new(parameter: LegParameter, basis: Basis, prior_mean: f64, prior_deviation: f64) -> Self {
        Self {
            parameter,
            basis,
            coefficient: prior_mean,
            prior_mean,
            prior_deviation,
        }
    }
}

/// The terms of the hip's position, the leg's shape and the asymmetry, each with its prior mean and deviation.
fn create_shape_terms(hip_height_ratio: f64) -> Vec<FitTerm> {
    use LegParameter::*;
    vec![
        FitTerm::new(HipX, Basis::CONSTANT, 0.0, 0.03),
        FitTerm::new(HipX, Basis::Travel, 0.0, 0.03),
        FitTerm::new(HipX, Basis::Side, 0.0, 0.01),
        FitTerm::new(HipX, Basis::Parallax, 0.0, 0.02),
        // The pelvis rotates once in a cycle, and surges and drops once in a step.
        FitTerm::new(HipX, Basis::Cosine(1), 0.0, 0.005),
        FitTerm::new(HipX, Basis::Cosine(2), 0.0, 0.005),
        FitTerm::new(HipX, Basis::Sine(2), 0.0, 0.005),
        FitTerm::new(HipY, Basis::CONSTANT, 0.0, 0.02),
        FitTerm::new(HipY, Basis::Side, 0.0, 0.01),
        FitTerm::new(HipY, Basis::Cosine(2), 0.0, 0.005),
        FitTerm::new(HipY, Basis::Sine(2), 0.0, 0.005),
        FitTerm::new(
            ThighLength,
            Basis::CONSTANT,
            THIGH_LENGTH_RATIO * hip_height_ratio,
            0.02,
        ),
        FitTerm::new(
            ShankLength,
            Basis::CONSTANT,
            SHANK_LENGTH_RATIO * hip_height_ratio,
            0.02,
        ),
        // These cancel in the mean of the two legs, which is the reported curve.
        FitTerm::new(ThighAngle, Basis::SideCosine(1), 0.0, 0.05),
        FitTerm::new(ThighAngle, Basis::SideSine(1), 0.0, 0.05),
        FitTerm::new(ThighAngle, Basis::SideCosine(2), 0.0, 0.02),
        FitTerm::new(FootLength, Basis::CONSTANT, 0.095, 0.004),
        FitTerm::new(HipRadius, Basis::CONSTANT, 0.055, 0.015),
        FitTerm::new(KneeRadius, Basis::CONSTANT, 0.036, 0.015),
        FitTerm::new(CalfDepth, Basis::CONSTANT, 0.005, 0.01),
        FitTerm::new(AnkleRadius, Basis::CONSTANT, 0.024, 0.015),
        FitTerm::new(FootRadius, Basis::CONSTANT, 0.02, 0.002),
    ]
}

/// The terms of one angle, whose prior mean is `curve` with its deviation from the mean scaled by `gain`.
fn create_angle_terms(
    parameter: LegParameter,
    curve: &FourierSeries,
    gain: f64,
    deviations_deg: [f64; HARMONIC_COUNT + 1],
) -> Vec<FitTerm> {
    let mut terms = Vec::new();
    for (harmonic, (&[cosine_deg, sine_deg], deviation_deg)) in curve.0.iter().zip(deviations_deg).enumerate() {
        let create_term =
            |basis, mean_deg: f64| FitTerm::new(parameter, basis, mean_deg.to_radians(), deviation_deg.to_radians());
        if harmonic == 0 {
            terms.push(create_term(Basis::CONSTANT, cosine_deg));
        } else {
            terms.push(create_term(Basis::Cosine(harmonic), gain * cosine_deg));
            terms.push(create_term(Basis::Sine(harmonic), gain * sine_deg));
        }
    }
    terms
}

/// The normal equations of one leg in one silhouette, in its [`LegParameter`]s.
#[derive(Default)]
struct LegEquations {
    matrix: [LegVector; LEG_PARAMETER_COUNT],
    right_side: LegVector,
}

impl LegEquations {
    fn add_point(&mut self, gradient: &LegVector, distance: f64, weight: f64) {
        for (row_index, row) in self.matrix.iter_mut().enumerate() {
            let weighted_derivative = weight * gradient.0[row_index];
            self.right_side.0[row_index] += weighted_derivative * distance;
            for (element, derivative) in row.0.iter_mut().zip(gradient.0) {
                *element += weighted_derivative * derivative;
            }
        }
    }
}

#[derive(Clone)]
pub struct LegFit<'a> {
    contours: &'a [LegContour],
    terms: Vec<FitTerm>,
    /// Indexed by contour, leg and term.
    basis_values: Vec<[Vec<f64>; 2]>,
}

impl<'a> LegFit<'a> {
    /// Both ratios are relative to body height. Returns `None` if the normal equations cannot be solved.
    pub fn fit_contours(contours: &'a [LegContour], hip_height_ratio: f64, step_length_ratio: f64) -> Option<Self> {
        use LegParameter::*;
        let curves = JointCurves::get_builtin();
        let step_gain = step_length_ratio / NORMATIVE_STEP_LENGTH_RATIO;
        let mut terms = create_shape_terms(hip_height_ratio);
        terms.extend(create_angle_terms(
            ThighAngle,
            &curves.thigh,
            step_gain,
            JOINT_DEVIATIONS_DEG,
        ));
        terms.extend(create_angle_terms(KneeAngle, &curves.knee, 1.0, JOINT_DEVIATIONS_DEG));
        terms.extend(create_angle_terms(FootAngle, &curves.foot, 1.0, FOOT_DEVIATIONS_DEG));
        let evaluate_bases = |contour| {
            LEG_SIGNS.map(|leg_sign| {
                let values = terms.iter().map(|term| term.basis.evaluate_for_leg(contour, leg_sign));
                values.collect()
            })
        };
        let initial_fit = Self {
            contours,
            basis_values: contours.iter().map(evaluate_bases).collect(),
            terms,
        };
        let coarse_fits = INITIAL_KNEE_GAINS.into_iter().filter_map(|knee_gain| {
            let mut fit = initial_fit.clone();
            for term in fit.terms.iter_mut().filter(|term| term.parameter == KneeAngle) {
                term.coefficient *= knee_gain;
            }
            fit.run_stage(&COARSE_STAGE)?;
            Some((fit.compute_loss(), fit))
        });
        let (_, mut fit) = coarse_fits.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        fit.run_stage(&FINE_STAGE)?;
        Some(fit)
    }

    fn run_stage(&mut self, stage: &FitStage) -> Option<()> {
        (stage.loss_scales.iter()).try_for_each(|&loss_scale| self.update_coefficients(stage, loss_scale))
    }

    fn build_outlines(&self, contour_index: usize) -> [LegOutline; 2] {
        self.basis_values[contour_index].each_ref().map(|basis_values| {
            let mut parameters = LegVector::default();
            for (term, basis_value) in self.terms.iter().zip(basis_values) {
                parameters[term.parameter] += term.coefficient * basis_value;
            }
            LegOutline::from_parameters(&parameters)
        })
    }

    /// Assigns each point of a contour to the nearer leg, and linearises its distance.
    fn build_leg_equations(&self, contour_index: usize, loss_scale: f64) -> [LegEquations; 2] {
        let outlines = self.build_outlines(contour_index);
        let mut equations = <[LegEquations; 2]>::default();
        for &point in &self.contours[contour_index].points {
            let (leg_index, projection) = project_on_nearer_leg(&outlines, point);
            let weight = compute_weight(&projection, loss_scale);
            equations[leg_index].add_point(
                &outlines[leg_index].compute_gradient(&projection),
                projection.distance,
                weight,
            );
        }
        equations
    }

    /// Takes one Gauss-Newton step.
    fn update_coefficients(&mut self, stage: &FitStage, loss_scale: f64) -> Option<()> {
        let term_count = self.terms.len();
        let mut matrix = vec![0.0; term_count * term_count];
        let mut right_side = vec![0.0; term_count];
        // A row for each leg parameter, and a column for each term.
        let mut mixed_matrix = vec![0.0; LEG_PARAMETER_COUNT * term_count];
        let mut point_count = 0;
        for contour_index in stats::sample_indices_evenly(self.contours.len(), stage.max_contour_count) {
            point_count += self.contours[contour_index].points.len();
            let leg_equations = self.build_leg_equations(contour_index, loss_scale);
            for (equations, basis_values) in leg_equations.iter().zip(&self.basis_values[contour_index]) {
                // The chain rule, first for the columns and then for the rows of the lower triangle.
                for (mixed_row, leg_row) in mixed_matrix.chunks_exact_mut(term_count).zip(&equations.matrix) {
                    for ((element, term), basis_value) in mixed_row.iter_mut().zip(&self.terms).zip(basis_values) {
                        *element = basis_value * leg_row[term.parameter];
                    }
                }
                for (row_index, row) in matrix.chunks_exact_mut(term_count).enumerate() {
                    let parameter = self.terms[row_index].parameter;
                    let basis_value = basis_values[row_index];
                    right_side[row_index] += basis_value * equations.right_side[parameter];
                    let mixed_row = &mixed_matrix[parameter as usize * term_count..];
                    for (element, mixed_element) in row[..=row_index].iter_mut().zip(mixed_row) {
                        *element += basis_value * mixed_element;
                    }
                }
            }
        }

        let point_variance = point_count as f64 * MEAN_DISTANCE_DEVIATION.powi(2);
        for (index, term) in self.terms.iter().enumerate() {
            let prior_gain = if term.parameter.is_angle() {
                1.0
            } else {
                stage.shape_prior_gain
            };
            let prior_weight = prior_gain * point_variance / term.prior_deviation.powi(2);
            matrix[index * term_count + index] += prior_weight;
            right_side[index] += prior_weight * (term.prior_mean - term.coefficient);
        }
        let increments = linalg::solve_positive_definite(&matrix, &right_side)?;
        for (term, increment) in self.terms.iter_mut().zip(increments) {
            term.coefficient += increment;
        }
        Some(())
    }

    /// Projects each contour point on to the outline of the nearer leg.
    pub fn project_points(&self) -> impl Iterator<Item = OutlineProjection> {
        self.contours.iter().enumerate().flat_map(|(contour_index, contour)| {
            let outlines = self.build_outlines(contour_index);
            (contour.points.iter()).map(move |&point| project_on_nearer_leg(&outlines, point).1)
        })
    }

    fn compute_loss(&self) -> f64 {
        self.project_points()
            .map(|projection| (projection.distance / SELECTION_LOSS_SCALE).powi(2).ln_1p())
            .sum()
    }

    fn get_coefficient(&self, parameter: LegParameter, basis: Basis) -> f64 {
        let term = (self.terms.iter()).find(|term| term.parameter == parameter && term.basis == basis);
        term.map_or(0.0, |term| term.coefficient)
    }

    /// The mean of `parameter` over a cycle.
    pub fn get_mean(&self, parameter: LegParameter) -> f64 {
        self.get_coefficient(parameter, Basis::CONSTANT)
    }

    /// `parameter` must be an angle.
    pub fn get_angle_curve(&self, parameter: LegParameter) -> FourierSeries {
        let get_harmonic_deg = |harmonic| {
            [Basis::Cosine(harmonic), Basis::Sine(harmonic)]
                .map(|basis| self.get_coefficient(parameter, basis).to_degrees())
        };
        FourierSeries((0..=HARMONIC_COUNT).map(get_harmonic_deg).collect())
    }
}

/// The weight of the Cauchy loss. Hands, bags and hems lie outside the thighs, so there the loss is the narrower and
/// redescending Geman-McClure.
fn compute_weight(projection: &OutlineProjection, loss_scale: f64) -> f64 {
    let compute_cauchy_weight = |scale: f64| 1.0 / (1.0 + (projection.distance / scale).powi(2));
    if projection.segment == LegSegment::Thigh && projection.distance > 0.0 {
        compute_cauchy_weight(THIGH_OUTLIER_SCALE).powi(2)
    } else {
        compute_cauchy_weight(loss_scale)
    }
}

/// Returns the index of the leg that `point` is nearer to or deeper in, and the projection on to its outline.
fn project_on_nearer_leg(outlines: &[LegOutline; 2], point: PlaneVector) -> (usize, OutlineProjection) {
    let projections = [outlines[0].project_point(point), outlines[1].project_point(point)];
    let leg_index = usize::from(projections[1].distance < projections[0].distance);
    (leg_index, projections[leg_index])
}
