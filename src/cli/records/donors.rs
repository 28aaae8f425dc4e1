//! `show`, `erase` and `find`: one donor's record.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use jiff::civil::Date;
use serde_json::json;

use super::CommandOutput;
use super::sharing::WithdrawalDelivery;
use crate::age::StatedAge;
use crate::cli::parse_day;
use crate::store::exchange::donor_copy;
use crate::store::{RecordQuery, RecordSettings, RecordSummary, StoreApi, StoreError};
use crate::visit::receipt::{Receipt, RecordId};

const RECORD_NUMBER_DIGITS: usize = 8;

#[derive(clap::Args)]
pub struct ReceiptArgs {
    /// A receipt code, or the number that `find` gives
    #[arg(required = true)]
    code: Vec<String>,
}

#[derive(clap::Args)]
pub struct ShowArgs {
    #[command(flatten)]
    receipt: ReceiptArgs,
    /// Also write the donor's copy, with its images, into this directory
    #[arg(long = "out", value_name = "DIR")]
    output_directory: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct FindArgs {
    /// The day of the visit, such as 2027-03-14, today or yesterday
    #[arg(value_parser = parse_day)]
    day: Date,
    /// The age that they gave
    #[arg(long)]
    age: Option<u8>,
}

impl ReceiptArgs {
    fn resolve_record_id(&self, store: &mut dyn StoreApi) -> Result<RecordId> {
        let code = self.code.concat();
        match code.parse().ok().filter(|_| code.len() <= RECORD_NUMBER_DIGITS) {
            Some(number) => Ok(store.get_record_id(number)?),
            None => Ok(code
                .parse::<Receipt>()
                .with_context(|| format!("{code:?}"))?
                .to_record_id()),
        }
    }
}

pub fn run_show(store: &mut dyn StoreApi, arguments: &ShowArgs) -> Result<CommandOutput> {
    let id = arguments.receipt.resolve_record_id(store)?;
    let encoded = store.load_encoded_record(id)?;
    let record = encoded
        .decode()
        .with_context(|| format!("record {:08} is damaged", encoded.summary.number))?;
    if let Some(directory) = &arguments.output_directory {
        let path = donor_copy::write_copy(store, &record, directory)?;
        tracing::info!("the copy is in {}", path.display());
    }
    Ok(CommandOutput {
        json: donor_copy::convert_to_json(&record),
        text: donor_copy::format_as_text(&record),
    })
}

pub fn run_erase(
    store: &mut dyn StoreApi,
    arguments: &ReceiptArgs,
    settings: &RecordSettings,
) -> Result<CommandOutput> {
    let id = arguments.resolve_record_id(store)?;
    let lookup_error = match store.erase_record(id) {
        Err(error @ (StoreError::WithdrawalQueued { .. } | StoreError::UnknownRecord { .. })) => Some(error),
        result => result.map(|()| None)?,
    };
    // Also for an unknown record, as an earlier erasure of it may not have been delivered.
    let delivery = WithdrawalDelivery::from_attempt(store, settings);
    let erased_text = "The record is erased. Send `records withdrawn` to whoever holds an export.";
    let text = match (lookup_error, &delivery) {
        (None, _) => erased_text,
        (Some(_), WithdrawalDelivery::Sent { report, .. }) if report.removed_ids.contains(&id) => erased_text,
        (Some(StoreError::UnknownRecord { .. }), WithdrawalDelivery::Sent { report, .. })
            if report.sent_ids.contains(&id) =>
        {
            "This code was withdrawn earlier, and the withdrawal is now passed on."
        }
        (Some(error), WithdrawalDelivery::Postponed { cause }) => {
            bail!("{error}. The exchange was not reached: {cause}")
        }
        // A code that neither the store nor the exchange knows may be mistyped, so it is not reported as erased.
        (Some(error), _) => return Err(error.into()),
    };
    let mut output = CommandOutput {
        json: json!({ "erased": arguments.code.concat() }),
        text: text.into(),
    };
    delivery.append_to(&mut output);
    Ok(output)
}

pub fn run_find(store: &mut dyn StoreApi, arguments: &FindArgs) -> Result<CommandOutput> {
    let matches = store.find_records(RecordQuery::for_day(arguments.day, arguments.age.map(StatedAge))?)?;
    let mut output = format_matches(&matches);
    if matches.is_empty() && arguments.age.is_some() {
        output.text += " of exactly that age; try without --age";
    }
    Ok(output)
}

pub fn format_matches(matches: &[RecordSummary]) -> CommandOutput {
    let convert_to_json = |summary: &RecordSummary| {
        json!({
            "number": format!("{:08}", summary.number),
            "made": summary.creation_time,
            "stated_age": summary.age,
            "gender": summary.gender,
        })
    };
    let format_line = |summary: &RecordSummary| {
        let time = donor_copy::format_local_time(summary.creation_time);
        let features = donor_copy::format_distinguishing_features(summary);
        format!("\n{:08}  {time}  age {}, {features}", summary.number, summary.age.0)
    };
    CommandOutput {
        json: matches.iter().map(convert_to_json).collect(),
        text: format!(
            "{} found{}",
            matches.len(),
            matches.iter().map(format_line).collect::<String>()
        ),
    }
}
