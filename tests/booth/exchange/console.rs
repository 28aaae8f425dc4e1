//! What the screens and the status of a running booth show of its exchange.

use gaitbooth::settings::Settings;
use gaitbooth::store::StoreKind;
use gaitbooth::visit::receipt::Receipt;

use super::{BoothGroup, ROUND_ARGUMENTS, TEMPLATES};
use crate::harness::{TestBooth, TestDirectory, wait_until};
use crate::snapshot::{LANDSCAPE_SIZE, PORTRAIT_SIZE};
use crate::ui_driver::UiDriver;

/// Starts a copy of the booth `b`, which has started the exchange of `group`.
fn start_joined_booth(group: &BoothGroup, modify_settings: impl FnOnce(&mut Settings)) -> TestBooth {
    let directory = TestDirectory::new();
    TEMPLATES[1].write_store(&directory, "data");
    group.directory.create_directory("stick");
    std::os::unix::fs::symlink(group.directory.resolve_path("stick"), directory.resolve_path("stick")).unwrap();
    directory.run_for_stdout(ROUND_ARGUMENTS);
    group.directory.copy_path(directory.resolve_path("secret"), "secret");
    TestBooth::start_in_directory(directory, modify_settings, |_| {})
}

#[test]
fn both_screens_erase_record_that_has_not_arrived() {
    let group = BoothGroup::new();
    let mut ui = UiDriver::with_landscape_screen(start_joined_booth(&group, |_| {}));
    ui.press_button("See or erase my record")
        .type_on_keypad(&group.a_receipts[0])
        .press_localised_buttons("next")
        .wait_for_text("you can erase it")
        .press_localised_buttons("erase")
        .wait_for_text("Your request is on its way");
    // A simulation without `exchange_dir` runs no round.
    ui.booth
        .wait_for_status("erasures that have not reached the other booths: 1");
    ui.press_localised_buttons("finish")
        .unlock_console()
        .press_button("Records")
        .submit_text(&group.a_receipts[1].replace('-', ""))
        .press_button("Yes, erase it")
        .wait_for_message("staff-withdrawal-queued")
        .submit_text(&group.a_receipts[1].replace('-', ""))
        .wait_for_text("may have been erased");
    ui.booth.directory.run_for_stdout(ROUND_ARGUMENTS);
    assert_eq!(group.run_rounds("a")["erased"], 2);
}

#[test]
fn real_booth_sends_withdrawal_to_directory_of_last_round() {
    let directory = TestDirectory::new();
    directory.create_directory("stick");
    directory.run_for_stdout("setup --pin 4711");
    let booth = TestBooth::start_in_directory(directory, |_| {}, |config| config.store_kind = StoreKind::Real);
    booth.directory.run_for_stdout(ROUND_ARGUMENTS);
    let mut ui = UiDriver::with_landscape_screen(booth);
    ui.press_button("See or erase my record")
        .type_on_keypad(&Receipt::generate_random().to_string())
        .press_localised_buttons("next")
        .wait_for_text("you can erase it")
        .press_localised_buttons("erase")
        .wait_for_text("Your request is on its way");
    wait_until("the withdrawal is in the exchange directory", || {
        let entries = walkdir::WalkDir::new(ui.booth.directory.resolve_path("stick"))
            .into_iter()
            .flatten();
        entries
            .filter(|entry| entry.file_type().is_file() && entry.depth() >= 4)
            .count()
            == 1
    });
}

/// The driver fails on any clipped text.
#[test]
fn absent_record_page_fits_in_every_language() {
    for screen_size in [LANDSCAPE_SIZE, PORTRAIT_SIZE] {
        let group = BoothGroup::new();
        let mut ui = UiDriver::new(start_joined_booth(&group, |_| {}), screen_size);
        let appearance = ui.booth.get_view().appearance.clone();
        ui.unlock_console().press_button("Records");
        for language in &appearance.console_languages {
            ui.submit_text(&group.a_receipts[0].replace('-', ""))
                .wait_for_text(&language.get_text("staff-record-absent-about"))
                .press_button(&language.get_text("staff-erase-cancel"))
                .wait_for_text(&language.get_text("staff-find-about"))
                .press_button(&language.get_text("language"));
        }
    }
}

#[test]
fn status_reports_damaged_files_of_automatic_round() {
    let group = BoothGroup::new();
    let stick = group.directory.resolve_path("stick");
    let mut booth = start_joined_booth(&group, |settings| settings.records.exchange_dir = Some(stick));
    // No booth can identify or rewrite this withdrawal, so every round counts it.
    let withdrawals = group.list_files("records")[0]
        .ancestors()
        .nth(3)
        .unwrap()
        .join("withdrawals/00");
    std::fs::create_dir_all(&withdrawals).unwrap();
    std::fs::write(withdrawals.join("0".repeat(32)), "").unwrap();
    // An erasure starts a round.
    booth
        .directory
        .run_for_stdout(&format!("records erase {}", group.b_receipts[0]));
    booth.wait_for_status("files that the last round could not read: 1");
}

#[test]
fn donor_copy_avoids_drive_of_last_round() {
    let group = BoothGroup::new();
    // A link to the root of another file system looks like a mount point.
    let usb_directory = group.directory.resolve_path("media");
    std::os::unix::fs::symlink("/dev/shm", &usb_directory).unwrap();
    let booth = start_joined_booth(&group, |settings| settings.exhibit.usb_dir = usb_directory);
    // Two levels down, so that other tests do not take the file system for an exchange's drive.
    let drive_directory = tempfile::tempdir_in("/dev/shm").unwrap();
    booth.directory.run_for_stdout(&format!(
        "records exchange {}/exchange",
        drive_directory.path().display()
    ));
    UiDriver::with_landscape_screen(booth)
        .unlock_console()
        .press_button("Records")
        .submit_text(&group.b_receipts[0].replace('-', ""))
        .press_button("Copy to a USB stick")
        .wait_for_text("no USB stick");
}
