//! Suggests a carrying label for staff to confirm, from the labels that they have set before. The classifier predicts
//! where an object is carried, never who carries it, and is discarded after one prediction.

use std::cmp::Reverse;

use crate::gait::CarryingLabel;
use crate::gait::svm::SvmClassifier;
use crate::station::record_service::RecordService;
use crate::store::{Record, RecordMetadata, ReviewStatus};
use crate::visit::receipt::RecordId;

/// A label with fewer examples is left out of the training set.
const MIN_EXAMPLES_PER_LABEL: usize = 10;
/// Only the newest examples of each label are used.
const MAX_EXAMPLES_PER_LABEL: usize = 40;
/// No label is suggested unless this many labels have enough examples.
const MIN_LABEL_COUNT: usize = 2;

struct LabelledRecord {
    id: RecordId,
    /// An index into [`CarryingLabel::ALL`].
    label_index: usize,
}

pub fn suggest_carrying_label(records: &RecordService, record: &Record) -> Option<CarryingLabel> {
    if !is_eligible(&record.summary.to_metadata()) {
        return None;
    }
    let mut geis = Vec::new();
    let mut label_indices = Vec::new();
    for example in select_examples(records, record.summary.id)? {
        if let Ok(mut labelled_record) = records.with_store(|store| store.load_record(example.id)) {
            geis.push(labelled_record.body.passes.swap_remove(0).gei);
            label_indices.push(example.label_index);
        }
    }
    if geis.is_empty() {
        return None;
    }
    let classifier = SvmClassifier::fit_cubic(geis.iter().collect(), &label_indices);
    let predicted_index = classifier.predict(&[&record.body.passes[0].gei])[0];
    Some(CarryingLabel::ALL[predicted_index])
}

/// Classifying carried objects is recognition research, so it uses only records that were donated for that purpose.
fn is_eligible(summary: &RecordMetadata) -> bool {
    summary.purposes.recognition && summary.review.get_status() != ReviewStatus::Rejected
}

/// Returns `None` if the store is unreadable, or if fewer than [`MIN_LABEL_COUNT`] labels have enough examples.
fn select_examples(records: &RecordService, excluded_id: RecordId) -> Option<Vec<LabelledRecord>> {
    let mut candidates_by_label: [Vec<_>; CarryingLabel::ALL.len()] = Default::default();
    let add_candidate = |summary: &RecordMetadata| {
        if let Some(label) = summary.review.carrying
            && is_eligible(summary)
            && summary.id != excluded_id
        {
            candidates_by_label[label as usize].push((summary.creation_time, summary.id));
        }
    };
    records
        .with_store(|store| store.for_each_metadata(add_candidate))
        .ok()?;

    let mut examples = Vec::new();
    let mut label_count = 0;
    for (label_index, mut candidates) in candidates_by_label.into_iter().enumerate() {
        if candidates.len() < MIN_EXAMPLES_PER_LABEL {
            continue;
        }
        label_count += 1;
        candidates.sort_unstable_by_key(|&candidate| Reverse(candidate));
        candidates.truncate(MAX_EXAMPLES_PER_LABEL);
        examples.extend(candidates.into_iter().map(|(_, id)| LabelledRecord { id, label_index }));
    }
    (label_count >= MIN_LABEL_COUNT).then_some(examples)
}
