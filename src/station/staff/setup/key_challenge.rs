//! The two groups of the recovery key that staff type to show that they have copied it.

use crate::visit::receipt::normalise_code;

/// The number of characters between two hyphens.
pub const KEY_GROUP_LENGTH: usize = 4;

pub struct KeyChallenge {
    /// One-based: a group from each half of the key.
    pub group_numbers: [usize; 2],
    /// The characters of both groups.
    pub expected_input: String,
}

impl KeyChallenge {
    /// The random `key` seeds the selection, so the page and the job agree without shared state.
    pub fn from_key(key: &str) -> Self {
        let symbols: Vec<char> = normalise_code(key).chars().collect();
        let groups: Vec<&[char]> = symbols.chunks(KEY_GROUP_LENGTH).collect();
        let half_count = (groups.len() / 2).max(1);
        let seed: usize = symbols.iter().map(|&symbol| symbol as usize).sum();
        let indices = [seed % half_count, half_count + seed / half_count % half_count];
        Self {
            group_numbers: indices.map(|index| index + 1),
            expected_input: indices
                .iter()
                .filter_map(|&index| groups.get(index).copied())
                .flatten()
                .collect(),
        }
    }
}
