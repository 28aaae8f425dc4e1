//! The `[display]` settings and the watchdog, with the real window under Xvfb and under a headless cage.

use std::io::{ErrorKind, Read};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;
use std::time::{Duration, Instant};

use gaitbooth::capture::LaneSide;

use crate::harness::{SCENE_SETTINGS, TestDirectory, create_crossing, generate_person, wait_until};
use crate::virtual_display::{ChildGuard, DELETE_KEY_POSITION, VirtualDisplay};

const SCREEN_WIDTH: u32 = 1280;
const SCREEN_HEIGHT: u32 = 720;
const SOCKET_TIMEOUT: Duration = Duration::from_secs(60);
/// Exceeds the time for which the watchdog accepts one heartbeat.
const WATCHDOG_TEST_DURATION: Duration = Duration::from_secs(13);
const ALWAYS_CLOSED_SETTINGS: &str =
    "hours.closed_on = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday']\n";

#[test]
fn rotated_screen_accepts_clicks_at_rotated_positions() {
    let directory = TestDirectory::new();
    let display = VirtualDisplay::start_server();
    let crossing = create_crossing(generate_person(30.0, 1), LaneSide::Left, 2.0);
    directory.write_video("walk.avi", vec![crossing], 7.0);
    directory.write_file(
        "booth.toml",
        format!("camera.file = 'walk.avi'\nexhibit.sound = false\ndisplay.rotation_deg = 180\n{SCENE_SETTINGS}"),
    );
    directory.run_for_stdout("setup --pin 2580");
    let mut command = directory.build_command("run");
    let _booth = ChildGuard(command.env("DISPLAY", &display.name).spawn().unwrap());
    wait_until("the camera is streaming", || {
        directory.capture_stdout("status").contains("ok       camera")
    });
    let rotate_position = |(x, y)| (SCREEN_WIDTH - x, SCREEN_HEIGHT - y);
    display.claim_walk(&directory, rotate_position(DELETE_KEY_POSITION), 1);
}

/// Starts `run --unattended` under cage with no monitor. cage 0.1 refuses to run as root, hence the user namespace.
fn start_booth_without_monitor(directory: &TestDirectory) -> ChildGuard {
    let booth_command = directory.build_command("run --unattended");
    let child = Command::new("unshare")
        .args(["--map-user=1000", "--map-group=1000", "cage", "--"])
        .args(["setpriv", "--pdeathsig=KILL"])
        .arg(booth_command.get_program())
        .args(booth_command.get_args())
        .current_dir(directory.resolve_path(""))
        .env("WLR_BACKENDS", "headless")
        .env("WLR_HEADLESS_OUTPUTS", "0")
        .env("WLR_RENDERER", "pixman")
        .env("XDG_RUNTIME_DIR", directory.resolve_path(""))
        .env("XDG_CACHE_HOME", directory.resolve_path("cache"))
        .env("NOTIFY_SOCKET", directory.resolve_path("notify"))
        .env("GAITBOOTH_DISPLAY_SOCKET", directory.resolve_path("display"))
        .spawn();
    ChildGuard(child.unwrap())
}

#[test]
fn watchdog_is_fed_without_monitor() {
    let directory = TestDirectory::new();
    directory.write_file("booth.toml", "camera.device = 'no-camera'");
    let notify_socket = UnixDatagram::bind(directory.resolve_path("notify")).unwrap();
    notify_socket.set_read_timeout(Some(SOCKET_TIMEOUT)).unwrap();
    let receive_message = || {
        let mut buffer = [0; 64];
        let length = notify_socket.recv(&mut buffer).unwrap();
        String::from_utf8_lossy(&buffer[..length]).trim().to_owned()
    };
    let _booth = start_booth_without_monitor(&directory);
    assert_eq!(receive_message(), "READY=1");
    let start_time = Instant::now();
    while start_time.elapsed() < WATCHDOG_TEST_DURATION {
        assert_eq!(receive_message(), "WATCHDOG=1");
    }
}

#[test]
fn display_is_off_from_idle_timeout_until_opening() {
    let directory = TestDirectory::new();
    let open_settings = "camera.device = 'no-camera'\ndisplay.off_after_s = 10\n";
    directory.write_file("booth.toml", format!("{open_settings}{ALWAYS_CLOSED_SETTINGS}"));
    directory.run_for_stdout("setup --pin 2580");
    let listener = UnixListener::bind(directory.resolve_path("display")).unwrap();
    listener.set_nonblocking(true).unwrap();
    let _booth = start_booth_without_monitor(&directory);
    let mut connection = None;
    wait_until("the booth turns the display off", || {
        connection = listener.accept().ok();
        connection.is_some()
    });
    let (mut connection, _) = connection.unwrap();
    connection.set_read_timeout(Some(Duration::from_secs(1))).unwrap();
    assert_eq!(connection.read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);

    directory.write_file("booth.toml", open_settings);
    connection.set_read_timeout(Some(SOCKET_TIMEOUT)).unwrap();
    assert_eq!(connection.read(&mut [0]).unwrap(), 0);
}
