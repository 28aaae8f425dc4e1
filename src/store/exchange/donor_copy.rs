//! A record as text, JSON and images, for its donor and for staff.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::age::Gender;
use crate::gait::{CarryingLabel, GaitMeasures};
use crate::io::files::{self, PathContext};
use crate::store::{AuditAction, LegalBasis, Record, RecordSummary, RecordedPass, StoreApi, StoreError};
use crate::visit::Signer;

/// Each measure's label and unit, in the order of [`GaitMeasures::COLUMN_NAMES`].
const MEASURE_LABELS: [(&str, &str); GaitMeasures::COLUMN_NAMES.len()] = [
    ("Height", "m"),
    ("Cadence", "steps a minute"),
    ("Speed", "m/s"),
    ("Step length", "m"),
    ("Time for two steps", "s"),
    ("Step length", "of height"),
    ("Arm swing, forward", "of height"),
    ("Arm swing, back", "of height"),
    ("Arm symmetry", "of 1"),
    ("Leg symmetry", "of 1"),
    ("Angle of the back", "degrees"),
    ("Head", "of height"),
    ("Depth of the trunk", "of height"),
    ("Hip, range of motion", "degrees"),
    ("Knee, range of motion", "degrees"),
];

/// Writes a new directory inside `parent`, and returns its path once a USB stick can be removed.
pub fn write_copy(store: &mut dyn StoreApi, record: &Record, parent: &Path) -> Result<PathBuf, StoreError> {
    let directory = parent.join(format!("walk-{:08}", record.summary.number));
    DirBuilder::new()
        .recursive(true)
        .mode(0o750)
        .create(&directory)
        .with_path(&directory)?;
    // Logged first, so that an interrupted copy is in the log too.
    store.append_audit_entry(AuditAction::Copy, 1)?;
    for (pass_number, pass) in (1..).zip(&record.body.passes) {
        let silhouette_directory = directory.join(format!("silhouettes-{pass_number}"));
        std::fs::create_dir_all(&silhouette_directory).with_path(&silhouette_directory)?;
        files::save_png(&pass.gei.to_image(), &directory.join(format!("gei-{pass_number}.png")))?;
        for (frame_index, silhouette) in pass.silhouettes.iter().enumerate() {
            files::save_png(
                &silhouette.to_image(),
                &silhouette_directory.join(format!("{frame_index:04}.png")),
            )?;
        }
    }
    for (name, text) in [
        ("record.txt", format_as_text(record)),
        ("record.json", format!("{:#}", convert_to_json(record))),
    ] {
        let path = directory.join(name);
        std::fs::write(&path, text + "\n").with_path(&path)?;
    }
    files::sync_file_system(&directory).with_path(&directory)?;
    Ok(directory)
}

/// Everything but the images.
pub fn convert_to_json(record: &Record) -> Value {
    let Record { summary, body } = record;
    let convert_pass = |pass: &RecordedPass| {
        let times_s: Vec<_> = pass.silhouettes.iter().map(|silhouette| silhouette.time_s).collect();
        json!({ "measures": pass.measures, "silhouette_times_s": times_s })
    };
    json!({
        "number": format!("{:08}", summary.number),
        "made": summary.creation_time,
        "expires": summary.expiry_time,
        "stated_age": summary.age,
        "age_stated_after_reveal": summary.is_age_after_reveal,
        "gender": summary.gender,
        "estimate": summary.estimate,
        "purposes": summary.purposes,
        "grounds": body.legal_basis,
        "review": summary.review.get_status(),
        "carrying": summary.review.carrying.map(CarryingLabel::get_code),
        "software": body.software_version,
        "calibration": body.geometry,
        "passes": body.passes.iter().map(convert_pass).collect::<Vec<_>>(),
    })
}

pub fn format_local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%F %R %Z")
        .to_string()
}

/// Gender, height and estimate, which distinguish a donor from others of the same day and age.
pub fn format_distinguishing_features(summary: &RecordSummary) -> String {
    let gender = match summary.gender {
        Some(Gender::Female) => "female",
        Some(Gender::Male) => "male",
        Some(Gender::Other) => "other gender",
        None => "no gender given",
    };
    let height = summary
        .observation
        .measures
        .height_m
        .map(|height_m| format!(", {:.0} cm", 100.0 * height_m));
    let estimate = summary.estimate.map(|age| format!(", guessed {}", age.estimate as u32));
    format!("{gender}{}{}", height.unwrap_or_default(), estimate.unwrap_or_default())
}

/// Includes the consent screen's text verbatim.
pub fn format_as_text(record: &Record) -> String {
    let Record { summary, body } = record;
    let estimate = summary
        .estimate
        .map(|age| format!("{:.1} ({:.1} to {:.1})", age.estimate, age.low, age.high));
    let silhouette_counts: Vec<_> = body
        .passes
        .iter()
        .map(|pass| pass.silhouettes.len().to_string())
        .collect();
    let mut fields = vec![
        ("Record", format!("{:08}", summary.number)),
        ("Made", format_local_time(summary.creation_time)),
        (
            "Kept until",
            summary.expiry_time.map_or("it is erased".into(), format_local_time),
        ),
        ("Stated age", summary.age.0.to_string()),
        (
            "Gender",
            summary
                .gender
                .map_or("not given".into(), |gender| format!("{gender:?}")),
        ),
        ("Estimate", estimate.unwrap_or("none".into())),
        ("Review", format!("{:?}", summary.review.get_status())),
        ("Silhouettes", silhouette_counts.join(" + ")),
        ("Software", body.software_version.clone()),
    ];
    fields.extend(list_legal_basis_fields(&body.legal_basis));
    let measures = MEASURE_LABELS
        .into_iter()
        .zip(record.get_main_pass().measures.to_values());
    fields.extend(measures.filter_map(|((label, unit), value)| Some((label, format!("{:.2} {unit}", value?)))));
    // An imported record's text must not send control sequences to a terminal.
    let format_line = |(label, value): &(&str, String)| format!("{label:26}{}", value.replace(char::is_control, " "));
    fields.iter().map(format_line).collect::<Vec<_>>().join("\n")
}

fn list_legal_basis_fields(legal_basis: &LegalBasis) -> Vec<(&'static str, String)> {
    match legal_basis {
        LegalBasis::Licence { source } => vec![("Licensed set", source.clone())],
        LegalBasis::Consent {
            wording,
            purposes,
            signer,
            consent_time,
        } => {
            let (signer_description, button_label) = match signer {
                Signer::Visitor => ("the visitor", &wording.agree),
                Signer::Guardian => ("a guardian, on their own word", &wording.guardian_agrees),
                Signer::GuardianConfirmedByStaff => {
                    ("a guardian, confirmed with the staff PIN", &wording.guardian_agrees)
                }
            };
            let format_checkbox = |is_checked| if is_checked { "[x]" } else { "[ ]" };
            let age_checkbox = format_checkbox(purposes.age);
            let recognition_checkbox = format_checkbox(purposes.recognition);
            vec![
                (
                    "Consent given",
                    format!("{} by {signer_description}", format_local_time(*consent_time)),
                ),
                (
                    "Wording",
                    format!("version {}, language {}", wording.version, wording.language),
                ),
                ("", wording.text.clone()),
                ("", wording.controller_notice.clone()),
                ("", format!("{age_checkbox} {}", wording.age_purpose)),
                ("", format!("{recognition_checkbox} {}", wording.recognition_purpose)),
                ("Button pressed", button_label.clone()),
            ]
        }
    }
}
