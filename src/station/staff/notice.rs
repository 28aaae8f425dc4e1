//! The line of text that tells staff what a command did.

/// The outcome of the latest command.
#[derive(Clone, Debug, PartialEq)]
pub struct StaffNotice {
    pub message_id: &'static str,
    /// The message's variable `$detail`, such as an error message.
    pub detail: String,
}

impl StaffNotice {
    pub fn new(message_id: &'static str) -> Self {
        Self::with_detail(message_id, "")
    }

    pub fn with_detail(message_id: &'static str, detail: impl ToString) -> Self {
        Self {
            message_id,
            detail: detail.to_string(),
        }
    }
}
