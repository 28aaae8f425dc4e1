//! Labels for the position of a carried object.

use serde::{Deserialize, Serialize};

/// The position of a carried object, as labelled by Uddin et al. (2018).
///
/// This is stored in records: a change of variants needs a new record version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CarryingLabel {
    Nothing,
    Front,
    Back,
    SideMiddle,
    SideBottom,
    Several,
    Changing,
}

impl CarryingLabel {
    pub const ALL: [Self; 7] = [
        Self::Nothing,
        Self::Front,
        Self::Back,
        Self::SideMiddle,
        Self::SideBottom,
        Self::Several,
        Self::Changing,
    ];

    /// The label's code in the OULP-Bag data set.
    pub fn get_code(self) -> &'static str {
        match self {
            Self::Nothing => "NoCO",
            Self::Front => "FrCO",
            Self::Back => "BaCO",
            Self::SideMiddle => "SmCO",
            Self::SideBottom => "SbCO",
            Self::Several => "MuCO",
            Self::Changing => "CpCO",
        }
    }

    pub fn get_description(self) -> &'static str {
        match self {
            Self::Nothing => "Nothing",
            Self::Front => "In front",
            Self::Back => "On the back",
            Self::SideMiddle => "At the side",
            Self::SideBottom => "Low at the side",
            Self::Several => "Several places",
            Self::Changing => "Changes place",
        }
    }
}
