//! The consent terms, and the value that proves that a donor agreed to them.

use serde::{Deserialize, Serialize};

use crate::age::{Gender, StatedAge};
use crate::io::clock::MonotonicTime;

// The types that derive `Serialize` are stored in records: a change needs a new record version.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Age,
    Recognition,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Purposes {
    pub age: bool,
    pub recognition: bool,
}

impl Purposes {
    pub fn has_purpose(self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Age => self.age,
            Purpose::Recognition => self.recognition,
        }
    }

    pub fn has_any(self) -> bool {
        self.age || self.recognition
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signer {
    Visitor,
    /// Self-declared, with no confirmation by staff.
    Guardian,
    GuardianConfirmedByStaff,
}

/// The exact text of the consent screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConsentWording {
    pub language: String,
    pub version: String,
    /// The museum's own text.
    pub text: String,
    /// States the data controller, the retention period and the contact.
    #[serde(rename = "keeper")]
    pub controller_notice: String,
    pub age_purpose: String,
    pub recognition_purpose: String,
    pub agree: String,
    pub guardian_agrees: String,
}

/// The terms that are presented to a donor, in one language.
#[derive(Clone, Debug, PartialEq)]
pub struct ConsentTerms {
    pub wording: ConsentWording,
    pub retention_days: u32,
    pub guardian_age_limit: u8,
    pub guardian_needs_pin: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgeStatement {
    pub age: StatedAge,
    /// Whether the visitor had seen an estimate when they entered `age`.
    pub is_after_reveal: bool,
}

/// Permission to store the walks of one visit. Only the consent step of a visit can construct it.
#[derive(Debug)]
pub struct Consent {
    pub(super) terms: ConsentTerms,
    pub(super) purposes: Purposes,
    pub(super) signer: Signer,
    pub(super) grant_time: MonotonicTime,
    pub(super) age_statement: AgeStatement,
    pub(super) gender: Option<Gender>,
}

impl Consent {
    pub fn get_terms(&self) -> &ConsentTerms {
        &self.terms
    }

    pub fn get_purposes(&self) -> Purposes {
        self.purposes
    }

    pub fn get_signer(&self) -> Signer {
        self.signer
    }

    pub fn get_grant_time(&self) -> MonotonicTime {
        self.grant_time
    }

    pub fn get_demographics(&self) -> (AgeStatement, Option<Gender>) {
        (self.age_statement, self.gender)
    }
}
