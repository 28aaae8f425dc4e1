//! The `[age]` settings.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgeSettings {
    /// The fraction of visitors, not of donors, who are minors.
    pub minors_share: f64,
}

impl Default for AgeSettings {
    fn default() -> Self {
        Self { minors_share: 0.4 }
    }
}
