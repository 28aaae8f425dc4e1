//! The first starts of the real binary in a real window: the wizard, and then an invalid settings file.

use std::process::Command;

use gaitbooth::capture::LaneSide;
use gaitbooth::station::staff::setup::KeyChallenge;
use gaitbooth::store::list_all_backups;

use crate::console_driver::DONATION_SETTINGS;
use crate::harness::{SCENE_SETTINGS, TestDirectory, create_crossing, generate_person, wait_until};
use crate::virtual_display::{ChildGuard, VirtualDisplay};

const FORWARD_BUTTON_POSITION: (u32, u32) = (1120, 648);
const STAFF_PIN_BUTTON_POSITION: (u32, u32) = (300, 548);
const SHOW_KEY_BUTTON_POSITION: (u32, u32) = (640, 324);
const FIRST_DRIVE_POSITION: (u32, u32) = (640, 254);
/// Mounts a file system that stands in for a USB disk, visible only to the booth.
const MOUNT_AND_RUN_SCRIPT: &str = "mount -t tmpfs disk media/disk && exec \"$@\"";

fn start_booth(directory: &TestDirectory, display: &VirtualDisplay) -> ChildGuard {
    let booth_command = directory.build_command("run");
    let child = Command::new("unshare")
        .args(["--map-root-user", "--mount", "sh", "-c", MOUNT_AND_RUN_SCRIPT, "sh"])
        .arg(booth_command.get_program())
        .args(booth_command.get_args())
        .current_dir(directory.resolve_path(""))
        .env("DISPLAY", &display.name)
        .spawn();
    let booth = ChildGuard(child.unwrap());
    wait_until("the camera is streaming", || {
        directory.capture_stdout("status").contains("frames a second")
    });
    booth
}

/// Separates the characters of `text` with spaces, as xdotool's key names.
fn to_key_names(text: &str) -> String {
    let symbols = text.chars().filter(char::is_ascii_alphanumeric);
    Vec::from_iter(symbols.map(|symbol| symbol.to_lowercase().to_string())).join(" ")
}

#[test]
fn new_booth_is_set_up_in_window_and_restarts_on_last_good_settings() {
    let directory = TestDirectory::new();
    let display = VirtualDisplay::start_server();
    directory.write_video(
        "walk.avi",
        vec![create_crossing(generate_person(30.0, 1), LaneSide::Left, 2.0)],
        7.0,
    );
    std::fs::create_dir_all(directory.resolve_path("media/disk")).unwrap();
    let device_settings = "[camera]\nfile = 'walk.avi'\n[exhibit]\nsound = false\nusb_dir = 'media'\n";
    directory.write_file(
        "booth.toml",
        format!("{SCENE_SETTINGS}{DONATION_SETTINGS}{device_settings}"),
    );
    let booth = start_booth(&directory, &display);
    // Waits for the window, which opens after the station has started.
    display.press_keys("shift");

    display.click_positions(&[
        FORWARD_BUTTON_POSITION,
        FORWARD_BUTTON_POSITION,
        STAFF_PIN_BUTTON_POSITION,
    ]);
    for _ in 0..2 {
        display.press_keys(&to_key_names("4711"));
        display.click_positions(&[FORWARD_BUTTON_POSITION]);
    }
    wait_until("the station reports the PIN", || {
        let status = directory.capture_stdout("status");
        directory.read_file("data/setup.json").contains("recovery_key") && !status.contains("no staff PIN")
    });
    display.click_positions(&[
        FORWARD_BUTTON_POSITION,
        SHOW_KEY_BUTTON_POSITION,
        FORWARD_BUTTON_POSITION,
    ]);
    display.press_keys(&to_key_names(
        &KeyChallenge::from_key(&directory.read_recovery_key()).expected_input,
    ));
    wait_until("the recovery key is confirmed", || {
        !directory.resolve_path("data/setup.json").exists()
    });
    display.click_positions(&[FORWARD_BUTTON_POSITION; 7]);
    display.click_positions(&[FIRST_DRIVE_POSITION]);
    let backup_directory = format!("/proc/{}/cwd/media/disk/gaitbooth-backups", booth.0.id());
    wait_until("the disk holds a backup", || {
        list_all_backups(backup_directory.as_ref()).is_ok_and(|backups| !backups.is_empty())
    });
    wait_until("the last good settings are saved", || {
        directory
            .read_file("data/last-good-settings/gaitbooth.toml")
            .contains("backup_dir")
    });
    drop(booth);

    directory.modify_file("booth.toml", |bytes| bytes.extend(b"[hours]\nopen = 9 am\n"));
    let _booth = start_booth(&directory, &display);
    wait_until("`status` names the line", || {
        directory.capture_stdout("status").contains("booth.toml: line")
    });
}
