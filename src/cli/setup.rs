//! `gaitbooth setup`: sets a PIN and prints the recovery key, restores the master key, or confirms the date.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::store_connection::StoreConnection;
use super::{AppPaths, print_line};
use crate::station::staff::pin::{self, PinKind, PinState};
use crate::station::staff::setup::first_start;
use crate::store::{self, StoreApi};

#[derive(clap::Args)]
pub struct SetupArgs {
    /// The new staff PIN, 4 to 12 digits; "-" reads it from standard input. If omitted, a terminal prompts for it
    #[arg(long)]
    pin: Option<String>,
    /// The new approval PIN, which confirms guardians, pauses and starts walk-throughs, but opens no record; "-" reads it
    /// from standard input, and "none" removes it
    #[arg(long, value_name = "PIN", conflicts_with_all = ["recovery_key", "confirms_date"])]
    approval_pin: Option<String>,
    /// Restore a lost master key from this recovery key, and do nothing else; "-" reads it from standard input
    #[arg(long, value_name = "KEY", conflicts_with = "pin")]
    recovery_key: Option<String>,
    /// Confirm that the clock is correct after a long downtime, and erase the records that have expired by its date
    #[arg(long = "date-is-right", conflicts_with_all = ["pin", "recovery_key"])]
    confirms_date: bool,
}

impl SetupArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        let settings = paths.load_settings()?;
        let data_directory = paths.resolve_data_directory();
        let connection = StoreConnection::open_or_create(&data_directory, &settings.records)?;
        if self.confirms_date {
            return confirm_date(&mut *connection.into_store_api());
        }
        if let Some(argument) = self.recovery_key {
            let recovery_key = resolve_key_argument(argument)?;
            let is_adopted = connection.into_store_api().adopt_recovery_key(recovery_key)?;
            ensure!(
                is_adopted,
                "{}: this is not the recovery key of these records",
                data_directory.display()
            );
            first_start::finish_setup(&data_directory)?;
            return Ok(print_line("The master key is in place.")?);
        }

        // Changing only the approval PIN does not print the recovery key.
        if self.pin.is_none()
            && let Some(argument) = self.approval_pin
        {
            return configure_approval_pin(&data_directory, argument);
        }
        configure_pin(&data_directory, self.pin)?;
        first_start::finish_setup(&data_directory)?;
        if let Some(argument) = self.approval_pin {
            configure_approval_pin(&data_directory, argument)?;
        }
        let recovery_key = match connection {
            StoreConnection::Local(mut store) => store.get_recovery_key()?,
            // The RPC socket never returns the key, because every member of the booth's group can connect to it.
            StoreConnection::Remote(_) => {
                store::read_recovery_key(&data_directory, settings.records.key_file.as_deref())?
            }
        };
        Ok(print_line(format!(
            "Write this recovery key down, and lock it away from the backups. It opens every record.\n\n{recovery_key}"
        ))?)
    }
}

/// Reads the secret from standard input if `argument` is `-`, which keeps it out of the process list.
fn resolve_secret_argument(argument: String) -> io::Result<String> {
    if argument == "-" {
        read_trimmed_line()
    } else {
        Ok(argument)
    }
}

/// Like [`resolve_secret_argument`], but reads the whole of a file or a pipe, where the key may follow other lines.
pub fn resolve_key_argument(argument: String) -> io::Result<String> {
    if argument == "-" && !io::stdin().is_terminal() {
        crate::io::text::read_text(io::stdin())
    } else {
        resolve_secret_argument(argument)
    }
}

/// Reads one line from standard input. Returns an empty string at the end of the input.
fn read_trimmed_line() -> io::Result<String> {
    let line = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(line.trim().into())
}

/// Sets the PIN from `pin_argument`, or else from a prompt on a terminal. Empty input keeps an existing PIN.
fn configure_pin(data_directory: &Path, pin_argument: Option<String>) -> Result<()> {
    let has_pin = pin::read_state(data_directory) == PinState::Set;
    let new_pin = match pin_argument {
        Some(argument) => resolve_secret_argument(argument)?,
        None if io::stdin().is_terminal() => {
            let hint = if has_pin { ", or Enter to keep it" } else { "" };
            eprint!("New staff PIN, 4 to 12 digits{hint}: ");
            read_trimmed_line()?
        }
        None => String::new(),
    };
    if !new_pin.is_empty() {
        pin::set_pin(data_directory, &new_pin)?;
        print_line("The staff PIN is set.")?;
    } else if !has_pin {
        bail!(
            "{}: there is no usable staff PIN; set one with --pin",
            data_directory.display()
        );
    }
    Ok(())
}

fn configure_approval_pin(data_directory: &Path, argument: String) -> Result<()> {
    if argument == "none" {
        pin::remove_approval_pin(data_directory)?;
        return Ok(print_line("There is no approval PIN.")?);
    }
    ensure!(
        pin::read_state(data_directory) == PinState::Set,
        "{}: an approval PIN needs a staff PIN; set one with --pin",
        data_directory.display()
    );
    pin::write_pin(PinKind::Approval, data_directory, &resolve_secret_argument(argument)?)?;
    Ok(print_line("The approval PIN is set.")?)
}

/// Prints the date and the number of records that it expires, and confirms it. On a terminal, prompts first.
fn confirm_date(store: &mut dyn StoreApi) -> Result<()> {
    let preview = store.preview_expiry()?;
    let local_time = preview.wall_time.to_zoned_datetime(jiff::tz::TimeZone::system());
    print_line(format!(
        "The clock says {}. By that date {} records have expired, and confirming it erases them for good.",
        local_time.strftime("%A %-d %B %Y, %R %Z"),
        preview.expiring_count
    ))?;
    if io::stdin().is_terminal() {
        eprint!("Is that date right? [y/N] ");
        let answer = read_trimmed_line()?.to_lowercase();
        ensure!(
            matches!(answer.as_str(), "y" | "yes"),
            "the date is not confirmed, and nothing is erased"
        );
    }
    let expired_count = store.confirm_date(preview.wall_time)?;
    Ok(print_line(format!(
        "The date is confirmed as {}. {expired_count} expired records are erased.",
        local_time.date()
    ))?)
}
