//! The real window under Xvfb, with a video file as the camera and xdotool as the touch input.

use std::os::unix::net::UnixDatagram;
use std::thread::JoinHandle;
use std::time::Duration;

use gaitbooth::capture::LaneSide;
use nix::sys::signal::{self, SIGTERM};
use nix::unistd::Pid;

use crate::harness::{SCENE_SETTINGS, TestDirectory, create_crossing, generate_person, wait_until};
use crate::virtual_display::{
    ChildGuard, DELETE_KEY_POSITION, RIGHT_BUTTON_POSITION, SKIP_BUTTON_POSITION, VirtualDisplay,
};

const DONATE_BUTTON_POSITION: (u32, u32) = (300, 650);
const DIGIT_3_KEY_POSITION: (u32, u32) = (1150, 240);
const AGE_PURPOSE_TOGGLE_POSITION: (u32, u32) = (1100, 250);
/// The video repeats. A second walk before the first is claimed would make the donor walk again.
const VIDEO_DURATION_S: f64 = 20.0;

/// Starts `run --unattended` and waits until it is healthy. The returned thread drains `notify_socket` until it
/// receives an empty datagram.
fn start_unattended_booth(
    directory: &TestDirectory,
    display: &VirtualDisplay,
    notify_socket: &UnixDatagram,
) -> (ChildGuard, JoinHandle<()>) {
    let booth = ChildGuard(
        directory
            .build_command("run --unattended")
            .env("DISPLAY", &display.name)
            .env("NOTIFY_SOCKET", directory.resolve_path("notify"))
            .spawn()
            .unwrap(),
    );
    let mut buffer = [0; 64];
    for expected_message in ["READY=1", "WATCHDOG=1"] {
        loop {
            let length = notify_socket.recv(&mut buffer).unwrap();
            if buffer[..length].starts_with(expected_message.as_bytes()) {
                break;
            }
        }
    }
    let socket = notify_socket.try_clone().unwrap();
    let drain_thread = std::thread::spawn(move || while socket.recv(&mut buffer).is_ok_and(|length| length > 0) {});
    wait_until("`status` succeeds", || directory.run_command("status").status.success());
    (booth, drain_thread)
}

#[test]
fn window_runs_visit_with_donation_and_record_survives_restart() {
    let directory = TestDirectory::new();
    let display = VirtualDisplay::start_server();
    directory.write_video(
        "walk.avi",
        vec![create_crossing(generate_person(30.0, 1), LaneSide::Left, 2.0)],
        VIDEO_DURATION_S,
    );
    let consent_settings =
        "[museum]\nname = 'Museum'\ncontact = 'desk'\n[consent]\nretention_days = 30\nwording.en = 'We keep it.'";
    directory.write_file(
        "booth.toml",
        format!("{SCENE_SETTINGS}[camera]\nfile = 'walk.avi'\n[records]\nbackup_dir = 'backups'\n[exhibit]\nsound = false\n{consent_settings}"),
    );
    directory.create_directory("backups");
    directory.run_for_stdout("setup --pin 2580");
    let notify_socket = UnixDatagram::bind(directory.resolve_path("notify")).unwrap();
    notify_socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();

    let (mut booth, drain_thread) = start_unattended_booth(&directory, &display, &notify_socket);
    display.claim_walk(&directory, DELETE_KEY_POSITION, 1);
    display.click_positions(&[
        DIGIT_3_KEY_POSITION,
        DIGIT_3_KEY_POSITION,
        RIGHT_BUTTON_POSITION,
        SKIP_BUTTON_POSITION,
        DONATE_BUTTON_POSITION,
        AGE_PURPOSE_TOGGLE_POSITION,
    ]);
    assert_eq!(directory.count_records(), 0);
    display.click_positions(&[RIGHT_BUTTON_POSITION]);
    wait_until("the donation is saved", || directory.count_records() == 1);
    display.press_keys("ctrl+q");
    std::thread::sleep(Duration::from_secs(2));
    assert!(
        booth.0.try_wait().unwrap().is_none(),
        "Ctrl+Q closed an unattended booth"
    );
    signal::kill(Pid::from_raw(booth.0.id() as i32), SIGTERM).unwrap();
    assert!(booth.0.wait().unwrap().success());
    UnixDatagram::unbound()
        .unwrap()
        .send_to(&[], directory.resolve_path("notify"))
        .unwrap();
    drain_thread.join().unwrap();

    let _booth = start_unattended_booth(&directory, &display, &notify_socket);
    assert_eq!(directory.run_for_json("status")["records"], 1);
    directory.run_for_stdout("records export out");
    assert!(directory.read_file("out/Age_gender_info.csv").contains(",33,-"));
}
