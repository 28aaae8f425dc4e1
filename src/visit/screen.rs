//! The visitor's screens and touch inputs.

use std::sync::Arc;

use super::receipt::{Receipt, RecordId};
use super::{
    AgeStatement, CapturedWalk, ClassFinale, ConsentTerms, DonorRecord, Purpose, Purposes, VisitResult,
    WalkThroughEntry,
};
use crate::age::{Gender, StatedAge};
use crate::gait::{RejectionReason, WalkDirection};

#[derive(Clone)]
pub enum Screen {
    Unavailable(UnavailableReason),
    Welcome,
    Walk(WalkPrompt),
    /// The images of a crossing that has no measures.
    Rejected {
        reason: RejectionReason,
        walk: Arc<CapturedWalk>,
        goal: WalkGoal,
    },
    /// Holds back the estimate until the walker is at the screen, and takes their age if they give it.
    Claim {
        result: Arc<VisitResult>,
        digits: String,
    },
    Result(ResultScreen),
    AgeEntry {
        digits: String,
        purpose: AgeEntryPurpose,
    },
    Consent(DonorForm),
    Guardian {
        form: DonorForm,
        digit_count: usize,
        pin_result: Option<PinResult>,
    },
    /// Follows a [`WalkGoal::Donation`]. Shows the stated age, so that the walker can check that the consent is theirs.
    Confirm(Arc<VisitResult>, StatedAge),
    Receipt(ReceiptScreen),
    CodeEntry {
        input: String,
        error: Option<LookupError>,
    },
    Record {
        receipt: Receipt,
        record: Arc<DonorRecord>,
        is_confirming_erasure: bool,
    },
    ErasureCompleted(ErasureResult),
    /// The results of the current class in walk-through mode, newest first.
    WalkThrough(Vec<WalkThroughEntry>),
    Finale(Arc<ClassFinale>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkPrompt {
    pub goal: WalkGoal,
    pub pass_index: usize,
    pub pass_count: usize,
    /// Set if the walker is at the end of the lane, after a previous pass.
    pub expected_direction: Option<WalkDirection>,
}

/// What the next walk is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WalkGoal {
    #[default]
    Estimate,
    /// Such a walk is only compared with the first. It cannot be donated.
    Challenge(Challenge),
    /// Replaces a walk that may be another person's, after consent.
    Donation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Challenge {
    Older,
    Younger,
    Friend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgeEntryPurpose {
    Verdict,
    Donation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErasureResult {
    Erased,
    /// This booth does not hold the record, and will pass the withdrawal on to the other booths.
    Queued,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnavailableReason {
    CameraNotReady,
    Paused,
    Closed,
    /// The settings file is unusable. Contains the error message for the technician.
    InvalidSettings(String),
}

/// A donor's input so far. `terms` is a snapshot from the time at which they chose to donate.
#[derive(Clone)]
pub struct DonorForm {
    pub terms: ConsentTerms,
    /// What would be stored.
    pub result: Arc<VisitResult>,
    pub age_statement: AgeStatement,
    pub gender: Option<Gender>,
    pub purposes: Purposes,
}

impl DonorForm {
    pub fn needs_guardian(&self) -> bool {
        self.age_statement.age.0 < self.terms.guardian_age_limit
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinResult {
    Correct,
    Incorrect,
    Throttled { seconds: u32 },
    NotSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookupError {
    Mistyped,
    Unknown,
    /// The record exists and can be erased, but cannot be read.
    Unreadable,
}

/// The only screen that shows a new receipt. No touch leads back to it.
#[derive(Clone)]
pub struct ReceiptScreen {
    /// `None` until the record is on disk.
    pub receipt: Option<Receipt>,
    pub is_printed: bool,
}

impl ReceiptScreen {
    /// How long the code is shown before the visit advances to the result: enough to photograph it.
    /// [`Touch::ExtendTimeout`] restarts the timer.
    pub const DURATION_S: f64 = 30.0;
}

#[derive(Clone)]
pub struct ResultScreen {
    pub page: ResultPage,
    pub result: Arc<VisitResult>,
    pub age_statement: Option<AgeStatement>,
    pub comparison: Option<WalkComparison>,
    pub save_status: SaveStatus,
    pub is_on_wall: bool,
    pub is_printed: bool,
}

impl ResultScreen {
    pub fn new(page: ResultPage, result: Arc<VisitResult>) -> Self {
        Self {
            page,
            result,
            age_statement: None,
            comparison: None,
            save_status: SaveStatus::NotRequested,
            is_on_wall: false,
            is_printed: false,
        }
    }

    pub fn is_donatable(&self) -> bool {
        self.result.is_measured && self.save_status.get_record_id().is_none()
    }
}

/// A further walk, shown over the visit's own.
#[derive(Clone)]
pub struct WalkComparison {
    pub challenge: Challenge,
    pub result: Arc<VisitResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultPage {
    /// The animation that [`RevealTimeline`](super::RevealTimeline) times. It advances to `Verdict` by itself.
    Reveal,
    Verdict,
    /// Shown after three passes: the walk with belongings, the walks without, and their difference.
    Belongings,
    Measures,
    ChallengeSelection,
    Comparison,
    Poster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveStatus {
    NotRequested,
    Saved(RecordId),
    Failed,
}

impl SaveStatus {
    pub fn get_record_id(self) -> Option<RecordId> {
        match self {
            Self::Saved(record_id) => Some(record_id),
            Self::NotRequested | Self::Failed => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Language(usize),
    Start,
    OpenRecord,
    Key(char),
    Delete,
    EnterAge,
    OpenChallenges,
    Challenge(Challenge),
    Donate,
    /// Selects the gender, or deselects it if it is selected.
    Gender(Gender),
    Toggle(Purpose),
    Agree,
    Decline,
    ConfirmWalk,
    RejectWalk,
    Retry,
    ShowOnWall,
    ShowFinale,
    Print,
    Erase,
    Next,
    Back,
    Finish,
    ExtendTimeout,
}
