//! The `[consent]` settings.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConsentSettings {
    pub retention_days: Option<u32>,
    pub version: String,
    pub guardian_under: u8,
    pub guardian_needs_pin: bool,
    /// The museum's consent text, keyed by language code.
    pub wording: BTreeMap<String, String>,
}

impl ConsentSettings {
    /// Matches `language_code` case-insensitively. Returns `None` if the text is absent or blank.
    pub fn get_wording(&self, language_code: &str) -> Option<&str> {
        let (_, wording) = self
            .wording
            .iter()
            .find(|(code, _)| code.eq_ignore_ascii_case(language_code))?;
        Some(wording.trim()).filter(|wording| !wording.is_empty())
    }
}

impl Default for ConsentSettings {
    fn default() -> Self {
        Self {
            retention_days: None,
            version: "1".into(),
            guardian_under: 18,
            guardian_needs_pin: true,
            wording: BTreeMap::new(),
        }
    }
}
