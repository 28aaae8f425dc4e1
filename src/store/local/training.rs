//! Fits the age model to a store, with only a sample of the training examples in memory.

use std::sync::Arc;

use super::Store;
use super::reading::SUMMARY_BATCH_SIZE;
use crate::age::{AgeModel, FitMode, TrainingExample};
use crate::math::stats;
use crate::store::RecordSummary;
use crate::store::error::Result;
use crate::visit::receipt::RecordId;

/// The records that a store had at one time. Each list is in the keyring's order.
pub struct TrainingPlan {
    mode: FitMode,
    /// The model's parameters are fitted to these.
    sample_ids: Vec<RecordId>,
    /// These are then added to its GPR.
    remaining_ids: Vec<RecordId>,
}

impl Store {
    pub fn plan_training(&self, mode: FitMode) -> TrainingPlan {
        let (ids, are_donated): (Vec<RecordId>, Vec<bool>) = self
            .iter_unexpired_slots()
            .map(|slot| (slot.id, slot.expiry_time_s.is_some()))
            .unzip();
        // A large licensed set must not crowd out the booth's own donors.
        let mut is_sampled = vec![false; ids.len()];
        for index in stats::sample_two_strata(ids.len(), |index| are_donated[index], mode.get_max_sample_count()) {
            is_sampled[index] = true;
        }
        let mut plan = TrainingPlan::new_empty(mode);
        for (id, is_sampled) in ids.into_iter().zip(is_sampled) {
            if is_sampled {
                plan.sample_ids.push(id);
            } else if mode != FitMode::PriorOnly {
                plan.remaining_ids.push(id);
            }
        }
        plan
    }

    /// Omits the records that are no training examples now.
    pub fn load_training_examples(&mut self, ids: &[RecordId]) -> Result<Vec<Arc<TrainingExample>>> {
        let summaries = self.read_summaries(ids)?;
        Ok(summaries
            .iter()
            .filter_map(RecordSummary::to_training_example)
            .collect())
    }
}

impl TrainingPlan {
    pub fn new_empty(mode: FitMode) -> Self {
        Self {
            mode,
            sample_ids: Vec::new(),
            remaining_ids: Vec::new(),
        }
    }

    /// `load_examples` calls [`Store::load_training_examples`]. Each call is short, so that a booth can use the store
    /// between two of them.
    pub fn fit_model(
        &self,
        minor_fraction: f64,
        mut load_examples: impl FnMut(&[RecordId]) -> Result<Vec<Arc<TrainingExample>>>,
    ) -> Result<AgeModel> {
        let mut sample = Vec::new();
        for ids in self.sample_ids.chunks(SUMMARY_BATCH_SIZE) {
            sample.extend(load_examples(ids)?);
        }
        let mut model = AgeModel::fit(sample, minor_fraction, self.mode);
        for ids in self.remaining_ids.chunks(SUMMARY_BATCH_SIZE) {
            model.add_examples(load_examples(ids)?);
        }
        Ok(model)
    }
}
