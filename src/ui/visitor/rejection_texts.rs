//! The localised explanation of a rejected walk.

use crate::gait::RejectionReason;
use crate::settings::language::Language;

pub struct RejectionTexts {
    pub title: String,
    pub hint: String,
}

impl RejectionTexts {
    pub fn new(language: &Language, reason: RejectionReason) -> Self {
        let message_id = reason.get_name().replace('_', "-");
        Self {
            title: language.get_text(&message_id),
            hint: language.get_text(&format!("{message_id}-hint")),
        }
    }
}
