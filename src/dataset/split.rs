//! Splits a data set into disjoint training and test subjects, and loads their GEIs.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::split_lists::{SplitList, read_lists};
use super::subject_ids::normalise_id;
use super::{Dataset, DatasetError, DatasetSubject, GeiSource, SubjectBlocklist, SubjectExclusion};
use crate::gait::Gei;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SplitSubset {
    Training,
    Test,
}

impl SplitSubset {
    pub const BOTH: [Self; 2] = [Self::Training, Self::Test];
}

/// Items divided into a training set and a test set.
#[derive(Default)]
pub struct SplitPartition<T> {
    pub training: Vec<T>,
    pub test: Vec<T>,
}

/// Upper bounds on what is loaded of one subset.
#[derive(Clone, Copy)]
pub struct SubsetLimits {
    pub subject_count: usize,
    /// The number of GEIs per subject.
    pub pass_count: usize,
}

/// A subject whose GEIs are in memory.
pub struct LoadedSubject<L> {
    pub id: String,
    pub labels: L,
    pub geis: Vec<Gei>,
}

pub struct TrainTestSplit<L> {
    pub training: Vec<LoadedSubject<L>>,
    pub test: Vec<LoadedSubject<L>>,
    pub exclusions: Vec<SubjectExclusion>,
}

/// Splits `items` randomly into a training set and a test set. The training set gets half of each stratum, rounded
/// down.
pub fn split_stratified<T: Copy>(mut items: Vec<T>, get_stratum: impl Fn(T) -> usize, seed: u64) -> SplitPartition<T> {
    items.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let mut unpaired_counts: HashMap<usize, isize> = HashMap::new();
    for &item in &items {
        *unpaired_counts.entry(get_stratum(item)).or_default() += 1;
    }
    // Each training item reserves a second item of its stratum for the test set.
    let (training, test) = items.into_iter().partition(|&item| {
        let unpaired_count = unpaired_counts.entry(get_stratum(item)).or_default();
        *unpaired_count -= 2;
        *unpaired_count >= 0
    });
    SplitPartition { training, test }
}

impl<L: Send> Dataset<L> {
    pub fn assign_split(&mut self, get_subset: impl Fn(&DatasetSubject<L>) -> SplitSubset) {
        let (training, test) =
            (0..self.subjects.len()).partition(|&index| get_subset(&self.subjects[index]) == SplitSubset::Training);
        self.split_indices = Some(SplitPartition { training, test });
    }

    /// Reads the split from the lists in `directory`, and excludes the subjects that are in neither list. Does nothing if
    /// there are no lists.
    pub fn read_split_lists(mut self, directory: &Path, blocklist: &SubjectBlocklist) -> Result<Self, DatasetError> {
        let indices_by_id = self.index_known_ids(blocklist);
        let lists = read_lists(directory, |id| indices_by_id.contains_key(&normalise_id(id)))?;
        if lists.is_empty() {
            return Ok(self);
        }
        let mut split_indices = SplitPartition::default();
        let mut listed_ids = HashSet::new();
        for (SplitList { path, ids }, subset) in lists.into_iter().zip(SplitSubset::BOTH) {
            let subject_indices = match subset {
                SplitSubset::Training => &mut split_indices.training,
                SplitSubset::Test => &mut split_indices.test,
            };
            for id in ids {
                let Some(subject_index) = indices_by_id.get(&normalise_id(&id)) else {
                    return Err(DatasetError::UnknownSplitId { path, id });
                };
                if !listed_ids.insert(normalise_id(&id)) {
                    return Err(DatasetError::DuplicateSplitId { path, id });
                }
                subject_indices.extend(subject_index);
            }
        }
        self.split_indices = Some(split_indices);
        self.exclude_subjects(|subject| {
            (!listed_ids.contains(&normalise_id(&subject.id))).then_some("neither list has the id")
        });
        Ok(self)
    }

    /// Maps each normalised id to its index in `subjects`, or to `None` if it is excluded or in `blocklist`.
    fn index_known_ids(&self, blocklist: &SubjectBlocklist) -> HashMap<String, Option<usize>> {
        let excluded_ids = self.exclusions.iter().map(|exclusion| normalise_id(&exclusion.id));
        let unusable_entries = excluded_ids.chain(blocklist.keys().cloned()).map(|id| (id, None));
        let usable_entries =
            (self.subjects.iter().enumerate()).map(|(index, subject)| (normalise_id(&subject.id), Some(index)));
        unusable_entries.chain(usable_entries).collect()
    }

    /// Loads the first subjects of the training set and of the test set, within each set's limits. If the data set
    /// defines no split, a stratified one is drawn from `seed`.
    pub fn load_split(
        self,
        get_stratum: impl Fn(&L) -> usize,
        seed: u64,
        training_limits: SubsetLimits,
        test_limits: SubsetLimits,
        progress: &ProgressBar,
    ) -> Result<TrainTestSplit<L>, DatasetError> {
        let Self {
            subjects,
            mut exclusions,
            split_indices,
        } = self;
        let mut split_indices = split_indices.unwrap_or_else(|| {
            let indices = (0..subjects.len()).collect();
            split_stratified(indices, |index| get_stratum(&subjects[index].labels), seed)
        });
        split_indices.training.truncate(training_limits.subject_count);
        split_indices.test.truncate(test_limits.subject_count);
        progress.set_length((split_indices.training.len() + split_indices.test.len()) as u64);

        let mut remaining_subjects: Vec<_> = subjects.into_iter().map(Some).collect();
        let mut load_subset = |indices: &[usize], pass_count: usize| {
            let subset = indices.iter().filter_map(|&index| remaining_subjects[index].take());
            load_subjects(subset.collect(), pass_count, progress, &mut exclusions)
        };
        let training = load_subset(&split_indices.training, training_limits.pass_count)?;
        let test = load_subset(&split_indices.test, test_limits.pass_count)?;

        let mut split = TrainTestSplit {
            training,
            test,
            exclusions,
        };
        split.exclude_leaked_test_subjects();
        Ok(split)
    }
}

impl<L> TrainTestSplit<L> {
    /// Excludes each test subject with a GEI that is identical to a training GEI.
    fn exclude_leaked_test_subjects(&mut self) {
        let training_geis: HashSet<&Gei> = self.training.iter().flat_map(|subject| &subject.geis).collect();
        let is_leaked = |subject: &mut LoadedSubject<L>| subject.geis.iter().any(|gei| training_geis.contains(gei));
        for subject in self.test.extract_if(.., is_leaked) {
            self.exclusions.push(SubjectExclusion::new(
                subject.id,
                "a training subject has the very same GEI",
            ));
        }
    }
}

/// Loads the first `pass_count` GEIs of each subject in parallel. A subject with a sequence that is too short is
/// appended to `exclusions` instead.
fn load_subjects<L: Send>(
    subjects: Vec<DatasetSubject<L>>,
    pass_count: usize,
    progress: &ProgressBar,
    exclusions: &mut Vec<SubjectExclusion>,
) -> Result<Vec<LoadedSubject<L>>, DatasetError> {
    let load_geis = |mut subject: DatasetSubject<L>| {
        progress.inc(1);
        let gei_sources = std::mem::take(&mut subject.gei_sources).into_iter().take(pass_count);
        let geis: Option<Vec<Gei>> = gei_sources.map(GeiSource::load_gei).collect::<Result<_, _>>()?;
        Ok((subject, geis))
    };
    let results: Result<Vec<_>, DatasetError> = subjects.into_par_iter().map(load_geis).collect();
    let mut loaded_subjects = Vec::new();
    for (DatasetSubject { id, labels, .. }, geis) in results? {
        match geis {
            Some(geis) => loaded_subjects.push(LoadedSubject { id, labels, geis }),
            None => exclusions.push(SubjectExclusion::new(id, "a sequence has too few silhouettes")),
        }
    }
    Ok(loaded_subjects)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{SplitPartition, split_stratified};

    proptest! {
        #![proptest_config(crate::create_proptest_config(64))]
        #[test]
        fn stratified_split_is_disjoint_and_halves_each_stratum(
            strata in prop::collection::vec(0..4_usize, 0..60),
            seed: u64,
        ) {
            let SplitPartition { training, test } = split_stratified((0..strata.len()).collect(), |index| strata[index], seed);
            prop_assert_eq!(training.len() + test.len(), strata.len());
            prop_assert!(training.iter().all(|index| !test.contains(index)));
            for stratum in 0..4 {
                let total_count = strata.iter().filter(|&&item_stratum| item_stratum == stratum).count();
                let training_count = training.iter().filter(|&&index| strata[index] == stratum).count();
                prop_assert_eq!(training_count, total_count / 2);
            }
        }
    }
}
