//! Detects the header row and the separator of a table.

use std::cmp::Reverse;
use std::collections::HashSet;

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use super::{count_used_cells, parse_records};

pub const SEPARATORS: [u8; 4] = *b",;\t|";
/// The number of leading rows that are searched for the header.
const MAX_PREAMBLE_ROW_COUNT: usize = 50;

/// A row, as parsed with `separator`.
pub struct HeaderCandidate {
    pub cells: StringRecord,
    pub separator: u8,
    known_name_count: usize,
}

/// Returns the first row that contains the most `known_names`. In a tie, a row with several cells is preferred, because
/// a single cell may be a title.
pub fn find_header(text: &str, known_names: &[&str]) -> Option<HeaderCandidate> {
    let known_keys: Vec<String> = known_names.iter().map(|name| normalise_column_name(name)).collect();
    let count_known_names = |cells: &StringRecord| {
        let keys: HashSet<String> = cells.iter().map(normalise_column_name).collect();
        known_keys.iter().filter(|key| keys.contains(*key)).count()
    };
    SEPARATORS
        .into_iter()
        .flat_map(|separator| {
            parse_records(text.as_bytes(), separator)
                .take(MAX_PREAMBLE_ROW_COUNT)
                .flatten()
                .map(move |cells| HeaderCandidate {
                    known_name_count: count_known_names(&cells),
                    cells,
                    separator,
                })
        })
        .filter(|candidate| candidate.known_name_count > 0)
        // `max_by_key` would return the last of equal candidates.
        .min_by_key(|candidate| Reverse((candidate.known_name_count, count_used_cells(&candidate.cells) > 1)))
}

/// Returns a comparison key, which is the same for `Height (m)` and `height_m`.
pub fn normalise_column_name(name: &str) -> String {
    name.nfkc()
        .collect::<String>()
        .trim()
        .replace([' ', '_', '-', '/', '(', ')', '[', ']'], "")
        .to_lowercase()
}
