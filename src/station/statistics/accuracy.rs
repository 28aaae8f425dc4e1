//! The running accuracy by age group, in a form that may leave the museum.
//!
//! Each group uses its earliest donors, in whole multiples of [`MIN_GROUP_SIZE`], and the overall figure uses only
//! those. So subtraction isolates no smaller group within a report, or between reports while donors are only appended.
//! An erasure, expiry, rejection or import can replace one member of a group, and two reports then differ by the
//! errors of those two donors.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::daily::MIN_GROUP_SIZE;
use crate::math::stats;
use crate::store::{RecordMetadata, ReviewStatus, Store, StoreError};

/// The lowest age of each group.
const GROUP_START_AGES_Y: [u8; 7] = [0, 7, 13, 18, 30, 45, 60];

/// Compares stated ages with the estimates that were made before the model was trained on them. Its field names are
/// those of `stats --json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgeAccuracy {
    #[serde(rename = "donors")]
    pub donor_count: usize,
    #[serde(rename = "mae")]
    pub mean_absolute_error_y: f64,
    #[serde(rename = "coverage")]
    pub interval_coverage: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupAccuracy {
    /// Such as `7–12`, `60+` or `all`.
    pub ages: String,
    /// `None` if the group is suppressed.
    pub accuracy: Option<AgeAccuracy>,
}

#[derive(Clone, Copy)]
pub(super) struct EstimateScore {
    pub stated_age_y: u8,
    creation_time: Timestamp,
    absolute_error_y: f64,
    is_within_interval: bool,
}

impl EstimateScore {
    /// Returns `None` unless the record has an estimate, was donated for age research, and has an age that was stated
    /// before the reveal. Includes records that are held for review: excluding them would overstate the accuracy.
    pub fn from_summary(summary: &RecordMetadata) -> Option<Self> {
        let is_scored =
            summary.is_donated() && summary.purposes.age && summary.review.get_status() != ReviewStatus::Rejected;
        let estimate = summary.estimate.filter(|_| is_scored && !summary.is_age_after_reveal)?;
        let stated_age_y = summary.age.to_years();
        Some(Self {
            stated_age_y: summary.age.0,
            creation_time: summary.creation_time,
            absolute_error_y: (estimate.estimate - stated_age_y).abs(),
            is_within_interval: estimate.contains_age(stated_age_y),
        })
    }
}

impl AgeAccuracy {
    pub(super) fn from_scores(scores: &[EstimateScore]) -> Self {
        Self {
            donor_count: scores.len(),
            mean_absolute_error_y: stats::compute_mean(scores.iter().map(|score| score.absolute_error_y)),
            interval_coverage: stats::compute_fraction(scores, |score| score.is_within_interval),
        }
    }
}

/// Returns each age group, then all of them together.
pub fn compute_group_accuracies(store: &mut Store) -> Result<Vec<GroupAccuracy>, StoreError> {
    let mut scores = Vec::new();
    store.for_each_metadata(|summary| scores.extend(EstimateScore::from_summary(summary)))?;
    Ok(group_scores(scores))
}

fn group_scores(mut scores: Vec<EstimateScore>) -> Vec<GroupAccuracy> {
    scores.sort_by_key(|score| score.creation_time);
    let create_group = |ages: String, scores: &[EstimateScore]| GroupAccuracy {
        ages,
        accuracy: (!scores.is_empty()).then(|| AgeAccuracy::from_scores(scores)),
    };
    let mut groups = Vec::new();
    let mut used_scores = Vec::new();
    for (group_index, &start_age_y) in GROUP_START_AGES_Y.iter().enumerate() {
        let last_age_y = GROUP_START_AGES_Y.get(group_index + 1).map(|next_age_y| next_age_y - 1);
        let ages_y = start_age_y..=last_age_y.unwrap_or(u8::MAX);
        let mut members: Vec<_> = scores
            .iter()
            .filter(|score| ages_y.contains(&score.stated_age_y))
            .copied()
            .collect();
        members.truncate(members.len() - members.len() % MIN_GROUP_SIZE as usize);
        let label = last_age_y.map_or(format!("{start_age_y}+"), |last_age_y| {
            format!("{start_age_y}–{last_age_y}")
        });
        groups.push(create_group(label, &members));
        used_scores.extend(members);
    }
    groups.push(create_group("all".into(), &used_scores));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group_donors(ages_y: &[u8]) -> Vec<GroupAccuracy> {
        let create_score = |(index, &stated_age_y)| EstimateScore {
            stated_age_y,
            creation_time: Timestamp::from_second(index).unwrap(),
            absolute_error_y: index as f64,
            is_within_interval: true,
        };
        group_scores((0..).zip(ages_y).map(create_score).collect())
    }

    #[test]
    fn fewer_than_five_further_donors_change_no_figure() {
        let five_children = [7, 8, 9, 10, 12];
        let groups = group_donors(&five_children);
        let expected = AgeAccuracy {
            donor_count: 5,
            mean_absolute_error_y: 2.0,
            interval_coverage: 1.0,
        };
        let shown: Vec<_> = groups
            .iter()
            .filter_map(|group| Some((&*group.ages, group.accuracy?)))
            .collect();
        assert_eq!(shown, [("7–12", expected), ("all", expected)]);
        assert_eq!(
            group_donors(&[&five_children[..], &[9; 4], &[70; 4], &[13]].concat()),
            groups
        );
        assert_ne!(group_donors(&[&five_children[..], &[9; 5]].concat()), groups);
    }
}
