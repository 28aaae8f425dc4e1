//! The screen flow and consent of one visitor, as a state machine. It takes events and the current time, and returns
//! effects. It performs no I/O, reads no clock and does not depend on egui.

mod class;
mod consent;
mod donation_handling;
mod machine;
mod ownership;
pub mod receipt;
mod response_handling;
mod result;
mod reveal;
mod screen;
mod settings;
#[cfg(test)]
mod tests;
mod touch_handling;
mod walk_handling;
mod walk_through_handling;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use class::{AverageWalk, ClassFinale, WalkThroughEntry};
pub use consent::{AgeStatement, Consent, ConsentTerms, ConsentWording, Purpose, Purposes, Signer};
pub use machine::{TIMEOUT_WARNING_S, Visit};
pub use ownership::WalkOwnership;
pub use result::{CapturedWalk, Donation, DonorRecord, VisitResult, WalkAttempt};
pub use reveal::RevealTimeline;
pub use screen::{
    AgeEntryPurpose, Challenge, DonorForm, ErasureResult, LookupError, PinResult, ReceiptScreen, ResultPage,
    ResultScreen, SaveStatus, Screen, Touch, UnavailableReason, WalkComparison, WalkGoal, WalkPrompt,
};
pub use settings::ConsentSettings;

use crate::gait::RejectionReason;
use receipt::{Receipt, RecordId};

/// Touches are ignored for this long after the buttons change, so that a double tap cannot press a new button.
pub const DOUBLE_TAP_WINDOW_S: f64 = 0.5;
pub const PIN_LENGTH_RANGE: RangeInclusive<usize> = 4..=12;

/// The parameters of a visit, derived from the settings and the current health of the booth.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VisitConfig {
    /// Indexed by language. `None` disables donation in that language.
    pub terms: Vec<Option<ConsentTerms>>,
    pub pass_count: usize,
    pub timeout_s: f64,
    pub is_walk_through: bool,
    pub unavailable_reason: Option<UnavailableReason>,
    pub has_printer: bool,
}

#[derive(Clone)]
pub enum VisitEvent {
    Touch(Touch),
    Attempt(WalkAttempt),
    ConfigChanged(VisitConfig),
    Tick,
    /// Ignored unless the `RequestId` is that of the pending request.
    Response(RequestId, VisitResponse),
}

/// Correlates a response with its request, so that a late response never reaches the next visitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestId(u64);

/// Distinguishes one visit from the next, so that a print job can be tied to its visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VisitId(u64);

pub enum VisitEffect {
    SendRequest(RequestId, VisitRequest),
    RecordOutcome(VisitOutcome),
    RecordVisit(VisitSummary),
    /// The `RecordId` is set for a donation: erasing that record removes the result from the wall display.
    ShowOnWall(Arc<VisitResult>, Option<RecordId>),
    PlaySound(SoundEffect),
}

pub enum VisitRequest {
    /// Takes the passes of one walk. It has no age, so no age can influence the estimate.
    ComputeResult(Vec<Arc<CapturedWalk>>),
    VerifyPin(String),
    SaveDonation(Box<Donation>),
    FindRecord(Receipt),
    EraseRecord(Receipt),
}

#[derive(Clone)]
pub enum VisitResponse {
    ResultComputed(Arc<VisitResult>),
    PinVerified(PinResult),
    /// `None` if the save failed.
    Saved(Option<Receipt>),
    Found(Result<Arc<DonorRecord>, LookupError>),
    ErasureCompleted(ErasureResult),
}

/// What the statistics count of a visit that has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VisitSummary {
    pub language_index: usize,
    pub duration_s: f64,
    /// The walks that the visitor made after their first result.
    pub repeat_walk_count: u32,
    pub has_donation: bool,
}

/// What the statistics count of each walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VisitOutcome {
    Measured,
    Rejected(RejectionReason),
    Silhouette,
    Abandoned,
}

impl VisitOutcome {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Rejected(reason) => reason.get_name(),
            Self::Silhouette => "silhouette",
            Self::Abandoned => "abandoned",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundEffect {
    Start,
    Success,
    EvidenceStep,
    Reveal,
    Retry,
    TimeoutWarning,
}
