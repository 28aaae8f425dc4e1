//! A visitor's walks and the results computed from them, held in memory for the duration of the visit.

use std::ops::Range;
use std::sync::Arc;

use super::{Consent, Purposes};
use crate::age::{AgeAnswer, AgeModel, EstimateBasis, EvidenceKind, EvidenceStep, GaitObservation, StatedAge};
use crate::gait::{CameraGeometry, GaitMeasures, Gei, MeasuredWalk, NormalisedSilhouette, RejectionReason, WalkReplay};
use crate::io::clock::MonotonicTime;
use crate::math::stats;

/// A smaller change of the posterior cannot be seen on the chart.
const MIN_STEP_TOTAL_VARIATION: f64 = 0.02;

pub struct CapturedWalk {
    pub gei: Gei,
    pub measures: GaitMeasures,
    /// Never empty.
    pub silhouettes: Vec<NormalisedSilhouette>,
    /// The time range of the silhouettes that are averaged into `gei`.
    pub cycle_range_s: Range<f64>,
    pub geometry: Option<CameraGeometry>,
    pub replay: WalkReplay,
}

impl CapturedWalk {
    pub fn new(walk: MeasuredWalk, geometry: Option<CameraGeometry>) -> Self {
        Self {
            silhouettes: walk.normalise_silhouettes(),
            replay: walk.to_replay(geometry),
            gei: walk.gei,
            measures: walk.measures,
            cycle_range_s: walk.cycle,
            geometry,
        }
    }
}

/// One crossing of the lane. If `rejection` is set, `walk` has images but no measures.
#[derive(Clone)]
pub struct WalkAttempt {
    pub start_time: MonotonicTime,
    pub walk: Arc<CapturedWalk>,
    pub rejection: Option<RejectionReason>,
}

impl WalkAttempt {
    pub(super) fn with_walk(&self, walk: Arc<CapturedWalk>, rejection: Option<RejectionReason>) -> Self {
        Self {
            walk,
            rejection,
            ..*self
        }
    }

    /// Whether the person crossed only a part of the view, as on the way to the lane's end or to the screen.
    pub fn is_partial(&self) -> bool {
        matches!(
            self.rejection,
            Some(RejectionReason::TooShort | RejectionReason::CutOff)
        )
    }
}

pub struct VisitResult {
    pub walks: Vec<Arc<CapturedWalk>>,
    /// The mean of the passes without belongings.
    pub observation: Arc<GaitObservation>,
    pub age: Option<(AgeAnswer, EstimateBasis)>,
    /// The steps that lead to `age`. Empty if there is no `age`.
    pub evidence: Vec<EvidenceStep>,
    /// False for a result that has only images. A measured result may still have no `age`.
    pub is_measured: bool,
}

impl VisitResult {
    pub fn from_walks(walks: Vec<Arc<CapturedWalk>>, model: &AgeModel) -> Self {
        let result = Self::from_walks_without_estimate(walks);
        let age = model.estimate_age(&result.observation);
        Self {
            age,
            evidence: age.map_or_default(|_| remove_ineffective_steps(model.trace_evidence(&result.observation))),
            is_measured: true,
            ..result
        }
    }

    pub fn from_walks_without_estimate(walks: Vec<Arc<CapturedWalk>>) -> Self {
        let walks_without_belongings = select_walks_without_belongings(&walks);
        let observation = GaitObservation {
            downsampled_gei: Gei::compute_mean(walks_without_belongings.iter().map(|walk| &walk.gei)).to_downsampled(),
            measures: compute_mean_measures(walks_without_belongings),
        };
        Self {
            observation: Arc::new(observation),
            walks,
            age: None,
            evidence: Vec::new(),
            is_measured: false,
        }
    }

    pub fn get_main_walk(&self) -> &Arc<CapturedWalk> {
        &select_walks_without_belongings(&self.walks)[0]
    }
}

/// Removes each step that only donors can teach, unless they have taught enough for it to change the posterior.
fn remove_ineffective_steps(mut steps: Vec<EvidenceStep>) -> Vec<EvidenceStep> {
    steps.dedup_by(|step, previous| {
        let bin_pairs = step.posterior.iter_bins().zip(previous.posterior.iter_bins());
        let total_variation = bin_pairs
            .map(|(a, b)| (a.probability - b.probability).abs())
            .sum::<f64>()
            / 2.0;
        step.kind >= EvidenceKind::Posture && total_variation < MIN_STEP_TOTAL_VARIATION
    });
    steps
}

/// Omits the first of several walks, which is the pass with belongings.
fn select_walks_without_belongings(walks: &[Arc<CapturedWalk>]) -> &[Arc<CapturedWalk>] {
    if walks.len() > 1 { &walks[1..] } else { walks }
}

/// Averages each measure over the walks that have it.
fn compute_mean_measures(walks: &[Arc<CapturedWalk>]) -> GaitMeasures {
    let mut mean_measures = GaitMeasures::default();
    for (measure_index, mean) in mean_measures.get_values_mut().into_iter().enumerate() {
        let values: Vec<f64> = walks
            .iter()
            .filter_map(|walk| walk.measures.to_values()[measure_index])
            .collect();
        *mean = (!values.is_empty()).then(|| stats::compute_mean(values));
    }
    mean_measures
}

pub struct Donation {
    pub consent: Consent,
    pub result: Arc<VisitResult>,
}

/// The fields of a record that the booth shows to its donor.
pub struct DonorRecord {
    pub gei: Gei,
    pub age: StatedAge,
    pub creation_date: String,
    pub expiry_date: String,
    pub purposes: Purposes,
}
