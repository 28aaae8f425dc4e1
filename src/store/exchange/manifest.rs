//! An export's manifest, and the names of its fixed files.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::WITHDRAWALS_FILE;
use crate::store::StoreKind;
use crate::visit::Purpose;
use crate::visit::receipt::compute_digest;

pub(super) const MANIFEST_FILE: &str = "export.json";
pub(super) const CHECKSUM_FILE: &str = "SHA256SUMS";
pub(super) const RECORD_DIRECTORY: &str = "booth";
pub(super) const EXPORT_VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ExportLayout {
    /// A GEI and an age for each person
    OulpAge,
    /// A GEI for each pass, and carrying labels
    OulpBag,
    /// Each pass's silhouettes
    Opengait,
}

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub kind: StoreKind,
    pub layout: ExportLayout,
    pub purpose: Purpose,
    #[serde(rename = "made")]
    pub creation_time: Timestamp,
    #[serde(rename = "records")]
    pub record_count: usize,
    /// Those of `record_count` that came from a licensed set.
    #[serde(rename = "licensed")]
    pub licensed_count: usize,
    /// Records that are omitted because they, or their keys, are unreadable.
    #[serde(rename = "damaged")]
    pub damaged_count: usize,
    /// Records that are omitted until a review accepts them.
    #[serde(default, rename = "held_for_review")]
    pub held_for_review_count: usize,
}

/// Also true of a partial export, which must not be read as a licensed set: those need no consent and never expire.
pub(super) fn is_export(directory: &Path) -> bool {
    [MANIFEST_FILE, RECORD_DIRECTORY, WITHDRAWALS_FILE]
        .iter()
        .any(|name| directory.join(name).exists())
}

pub(super) fn compute_checksum(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(&compute_digest::<32>(&[bytes]))
}
