//! Printing from the real window, with shell scripts in place of CUPS's commands.

use std::os::unix::fs::PermissionsExt;

use gaitbooth::capture::LaneSide;

use crate::console_driver::SCREENSHOT_DIRECTORY_VARIABLE;
use crate::harness::{SCENE_SETTINGS, TestDirectory, create_crossing, generate_person, wait_until};
use crate::virtual_display::{
    ChildGuard, DELETE_KEY_POSITION, RIGHT_BUTTON_POSITION, SKIP_BUTTON_POSITION, VirtualDisplay,
};

/// A queue that accepts jobs and never prints them. Each job is a file in `queue`, which holds its image.
const STUCK_QUEUE_SCRIPTS: [(&str, &str); 4] = [
    ("cupsctl", "echo PreserveJobFiles=No; echo PreserveJobHistory=No"),
    (
        "lp",
        "cat > job && mv job queue/cards-2 && echo 'request id is cards-2 (0 file(s))'",
    ),
    ("cancel", r#"rm "queue/$1""#),
    (
        "lpstat",
        r#"[ "$1" = -p ] && echo 'printer cards is idle.' && exit
           for job in $(ls queue); do echo "$job $([ "$job" = cards-0 ] && echo someone-else || id -un) 1024"; done"#,
    ),
];
const PRINT_BUTTON_POSITION: (u32, u32) = (1040, 540);

#[test]
fn unprinted_job_is_cancelled_when_its_visit_ends_or_the_booth_restarts() {
    let directory = TestDirectory::new();
    let display = VirtualDisplay::start_server();
    directory.create_directory("bin");
    directory.create_directory("queue");
    for (name, script) in STUCK_QUEUE_SCRIPTS {
        directory.write_file(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(
            directory.resolve_path("bin").join(name),
            PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }
    directory.write_file("queue/cards-0", "");
    directory.write_file("queue/cards-1", "");
    directory.write_video(
        "walk.avi",
        vec![create_crossing(generate_person(30.0, 1), LaneSide::Left, 2.0)],
        7.0,
    );
    directory.write_file(
        "booth.toml",
        format!("{SCENE_SETTINGS}[camera]\nfile = 'walk.avi'\n[exhibit]\nsound = false\nprinter = 'cards'"),
    );
    directory.run_for_stdout("setup --pin 2580");
    let search_path = format!(
        "{}:{}",
        directory.resolve_path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut booth = ChildGuard(
        directory
            .build_command("run")
            .env("DISPLAY", &display.name)
            .env("PATH", search_path)
            .spawn()
            .unwrap(),
    );

    wait_until("the job of an earlier run is cancelled", || {
        !directory.resolve_path("queue/cards-1").exists()
    });
    wait_until("the camera works", || {
        directory.capture_stdout("status").contains("frames a second")
    });
    display.claim_walk(&directory, DELETE_KEY_POSITION, 1);
    display.click_positions(&[RIGHT_BUTTON_POSITION, SKIP_BUTTON_POSITION]);
    display.click_positions(&[RIGHT_BUTTON_POSITION, RIGHT_BUTTON_POSITION, PRINT_BUTTON_POSITION]);
    wait_until("the card is queued", || {
        directory.resolve_path("queue/cards-2").exists()
    });
    std::thread::sleep(std::time::Duration::from_secs(1));
    let poster = image::load_from_memory(&directory.read_bytes("queue/cards-2")).unwrap();
    if let Some(screenshot_directory) = std::env::var_os(SCREENSHOT_DIRECTORY_VARIABLE) {
        poster
            .save(std::path::Path::new(&screenshot_directory).join("printed-poster.png"))
            .unwrap();
    }
    display.click_positions(&[RIGHT_BUTTON_POSITION]);
    wait_until("the card is cancelled", || {
        !directory.resolve_path("queue/cards-2").exists()
    });
    assert!(
        directory.resolve_path("queue/cards-0").exists(),
        "another user's job was cancelled"
    );

    // An attended booth still closes on Ctrl+Q, which also shows that the key reaches the window.
    display.press_keys("ctrl+q");
    wait_until("the booth exits", || booth.0.try_wait().unwrap().is_some());
}
