//! Staff's review of a record's labels. It is stored in records, so a change needs a new record version.

use serde::{Deserialize, Serialize};

use crate::gait::CarryingLabel;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// Whether the age model found the stated age implausible.
    pub is_flagged: bool,
    /// Whether each check accepted the labels.
    pub checks: Vec<bool>,
    /// The number of checks that must agree. It is 0 before the first check.
    pub required_check_count: u8,
    pub carrying: Option<CarryingLabel>,
}

/// Exports contain the variant names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewStatus {
    /// Neither learnt from nor exported until it is accepted.
    HeldBack,
    Unchecked,
    Accepted,
    Rejected,
}

impl Review {
    /// Checks that disagree hold a record back until a further check decides.
    pub fn get_status(&self) -> ReviewStatus {
        let accepted_count = self.checks.iter().filter(|&&is_accepted| is_accepted).count();
        let rejected_count = self.checks.len() - accepted_count;
        let required_count = usize::from(self.required_check_count.max(1));
        if accepted_count >= required_count {
            ReviewStatus::Accepted
        } else if rejected_count >= required_count {
            ReviewStatus::Rejected
        } else if rejected_count > 0 || self.is_flagged {
            ReviewStatus::HeldBack
        } else {
            ReviewStatus::Unchecked
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn status_requires_two_agreeing_checks() {
        let get_status = |checks: &[bool]| {
            Review {
                checks: checks.into(),
                required_check_count: 2,
                ..Review::default()
            }
            .get_status()
        };
        assert_eq!(get_status(&[true]), ReviewStatus::Unchecked);
        assert_eq!(get_status(&[true, false]), ReviewStatus::HeldBack);
        assert_eq!(get_status(&[true, false, true]), ReviewStatus::Accepted);
        assert_eq!(get_status(&[false, false]), ReviewStatus::Rejected);
    }
}
