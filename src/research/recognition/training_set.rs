//! The input of every recognition method's training.

use std::collections::BTreeMap;
use std::iter;

use rand::RngExt;

use crate::gait::Gei;
use crate::research::ExperimentRng;

/// As in the paper.
pub const IMPOSTORS_PER_GENUINE_PAIR: usize = 9;

#[derive(Clone, Copy)]
pub struct RecognitionOptions {
    /// `None` selects the network's default.
    pub epoch_count: Option<usize>,
    pub seed: u64,
}

/// `genuine` has the same class as `anchor`, and `impostor` has a different class.
#[derive(Clone, Copy)]
pub struct Triplet<T> {
    pub anchor: T,
    pub genuine: T,
    pub impostor: T,
}

/// Training GEIs, each with a class: a subject or a carrying label. There are at least two classes.
pub struct LabelledGeis<'a> {
    pub geis: Vec<&'a Gei>,
    /// The class of each GEI, numbered consecutively from 0.
    pub class_indices: Vec<usize>,
    /// The indices into `geis` of each class.
    pub class_members: Vec<Vec<usize>>,
}

impl<'a> LabelledGeis<'a> {
    /// Each example is a GEI and its label. Classes are numbered in ascending order of label.
    pub fn new(examples: impl Iterator<Item = (&'a Gei, usize)>) -> Self {
        let mut geis = Vec::new();
        let mut members_by_label: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (gei_index, (gei, label)) in examples.enumerate() {
            geis.push(gei);
            members_by_label.entry(label).or_default().push(gei_index);
        }
        let class_members: Vec<Vec<usize>> = members_by_label.into_values().collect();
        let mut class_indices = vec![0; geis.len()];
        for (class_index, members) in class_members.iter().enumerate() {
            for &gei_index in members {
                class_indices[gei_index] = class_index;
            }
        }
        Self {
            geis,
            class_indices,
            class_members,
        }
    }

    /// Pairs each GEI with the next of its class, and draws `impostors_per_pair` impostors for each pair. Returns
    /// indices into `geis`.
    pub fn sample_triplets(&self, impostors_per_pair: usize, rng: &mut ExperimentRng) -> Vec<Triplet<usize>> {
        let mut triplets = Vec::new();
        for (class_index, members) in self.class_members.iter().enumerate() {
            if members.len() < 2 {
                continue;
            }
            for (member_index, &anchor) in members.iter().enumerate() {
                let genuine = members[(member_index + 1) % members.len()];
                let impostors = iter::repeat_with(|| rng.random_range(0..self.geis.len()))
                    .filter(|&gei_index| self.class_indices[gei_index] != class_index)
                    .take(impostors_per_pair);
                triplets.extend(impostors.map(|impostor| Triplet {
                    anchor,
                    genuine,
                    impostor,
                }));
            }
        }
        triplets
    }

    pub fn get_triplet_geis(&self, indices: Triplet<usize>) -> Triplet<&'a Gei> {
        Triplet {
            anchor: self.geis[indices.anchor],
            genuine: self.geis[indices.genuine],
            impostor: self.geis[indices.impostor],
        }
    }
}
