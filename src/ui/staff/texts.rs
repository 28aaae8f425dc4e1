//! Formats values in the console's language.

use jiff::civil::Date;

use crate::gait::calibration::{CalibrationLength, LikelyCulprit};
use crate::gait::{CarryingLabel, RejectionReason};
use crate::settings::language::Language;
use crate::station::staff::StaffNotice;

/// Monday is first.
pub const WEEKDAY_MESSAGE_IDS: [&str; 7] = [
    "staff-monday",
    "staff-tuesday",
    "staff-wednesday",
    "staff-thursday",
    "staff-friday",
    "staff-saturday",
    "staff-sunday",
];

pub fn format_date(language: &Language, date: Date) -> String {
    let weekday = language.get_text(WEEKDAY_MESSAGE_IDS[date.weekday().to_monday_zero_offset() as usize]);
    let format_field = |format| date.strftime(format).to_string().into();
    let arguments = [
        ("weekday", weekday.into()),
        ("year", format_field("%Y")),
        ("month", format_field("%m")),
        ("day", format_field("%d")),
    ];
    language.format_message("staff-date", arguments)
}

pub fn format_notice(language: &Language, notice: &StaffNotice) -> String {
    language.format_message(notice.message_id, [("detail", (&notice.detail).into())])
}

/// Returns the message `title_id`, and the message that has the same id with the suffix `-about`.
pub fn get_titled_text(language: &Language, title_id: &str) -> (String, String) {
    (
        language.get_text(title_id),
        language.get_text(&format!("{title_id}-about")),
    )
}

pub fn format_carrying_label(language: &Language, label: CarryingLabel) -> String {
    language.get_text(match label {
        CarryingLabel::Nothing => "staff-carrying-nothing",
        CarryingLabel::Front => "staff-carrying-front",
        CarryingLabel::Back => "staff-carrying-back",
        CarryingLabel::SideMiddle => "staff-carrying-side",
        CarryingLabel::SideBottom => "staff-carrying-low",
        CarryingLabel::Several => "staff-carrying-several",
        CarryingLabel::Changing => "staff-carrying-changing",
    })
}

pub fn format_rejection_cause(language: &Language, reason: RejectionReason) -> String {
    language.get_text(match reason {
        RejectionReason::SeveralPeople => "staff-walk-several-people",
        RejectionReason::CutOff => "staff-walk-cut-off",
        RejectionReason::NotWalking => "staff-walk-not-walking",
        RejectionReason::TooShort => "staff-walk-too-short",
        RejectionReason::PoorSilhouette => "staff-walk-poor-silhouette",
        RejectionReason::CameraMoved => "staff-walk-camera-moved",
        RejectionReason::Implausible => "staff-walk-implausible",
    })
}

pub fn format_suspect_input(language: &Language, culprit: LikelyCulprit) -> String {
    let message_id = match culprit.length {
        CalibrationLength::WalkerHeight => "culprit-walker-height",
        CalibrationLength::CameraHeight => "culprit-lens-height",
        CalibrationLength::LaneDistance => "culprit-lane-distance",
        CalibrationLength::MarkSpacing => "culprit-mark-spacing",
        CalibrationLength::StickLength => "culprit-stick-length",
    };
    language.format_message(
        message_id,
        [("length", language.format_decimal(100.0 * culprit.corrected_m, 0).into())],
    )
}
