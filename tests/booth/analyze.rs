//! The `analyze` and `doctor` commands, and the error messages of commands that cannot start.

use std::process::Command;

use gaitbooth::capture::LaneSide;
use gaitbooth::sim::SimulatedPerson;
use serde_json::Value;

use crate::harness::{
    TestDirectory, assert_process_succeeds, create_crossing, expect_number, generate_person, list_files_recursively,
};

fn create_directory_with_video() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_video(
        "walk.avi",
        vec![create_crossing(generate_person(6.0, 1), LaneSide::Right, 0.3)],
        6.5,
    );
    directory
}

fn run_ffmpeg(directory: &TestDirectory, arguments: &str) {
    assert_process_succeeds(
        Command::new("ffmpeg")
            .args(["-loglevel", "error", "-y"])
            .args(arguments.split(' '))
            .current_dir(directory.resolve_path("")),
    );
}

fn compute_relative_error(actual: &Value, expected: &Value) -> f64 {
    (expect_number(actual) / expect_number(expected) - 1.0).abs()
}

/// Copies `out/masks` to `frames`, as 16-bit images of 0 and 1 whose file names have no leading zeros.
fn write_16_bit_masks(directory: &TestDirectory) {
    directory.create_directory("frames");
    for path in list_files_recursively(&directory.resolve_path("out/masks")) {
        let mask = image::open(&path).unwrap().into_luma8();
        let frame_index: u32 = path.file_stem().unwrap().to_str().unwrap().parse().unwrap();
        let binary_mask = image::ImageBuffer::from_fn(640, 480, |x, y| image::Luma([u16::from(mask[(x, y)][0] > 0)]));
        binary_mask
            .save(directory.resolve_path(&format!("frames/{frame_index}.PNG")))
            .unwrap();
    }
}

/// Copies `frames` to `styled`, with the given grey and alpha values.
fn write_grey_alpha_masks(directory: &TestDirectory, foreground: [u8; 2], background: [u8; 2]) {
    std::fs::create_dir_all(directory.resolve_path("styled")).unwrap();
    for path in list_files_recursively(&directory.resolve_path("frames")) {
        let mask = image::open(&path).unwrap().into_luma16();
        let styled_mask = image::GrayAlphaImage::from_fn(640, 480, |x, y| {
            image::LumaA(if mask[(x, y)][0] > 0 { foreground } else { background })
        });
        styled_mask
            .save(directory.resolve_path("styled").join(path.file_name().unwrap()))
            .unwrap();
    }
}

#[test]
fn backdrop_is_detected_when_not_configured() {
    let directory = create_directory_with_video();
    directory.write_file("bare.toml", "");
    for (filter, backdrop) in [("hue=s=0", "none"), ("colorchannelmixer=gg=0:gb=1:bb=0:bg=1", "blue")] {
        run_ffmpeg(
            &directory,
            &format!("-i walk.avi -vf {filter} -preset ultrafast -crf 12 elsewhere.mp4"),
        );
        directory.write_file("told.toml", format!("[scene]\nbackdrop = '{backdrop}'"));
        let detected = directory.run_for_json("analyze elsewhere.mp4 --config bare.toml");
        let configured = directory.run_for_json("analyze elsewhere.mp4 --config told.toml");
        assert_eq!(detected["walks"], configured["walks"], "{backdrop}");
        assert_eq!(detected["walks"][0]["outcome"], "measured", "{backdrop}");
    }
}

#[test]
fn analyze_outputs_measures_age_and_images_and_stores_nothing() {
    let directory = create_directory_with_video();
    let child = generate_person(6.0, 1);
    let result = directory.run_for_json("analyze walk.avi --out out");
    let walk = &result["walks"][0];
    assert_eq!(result["frames"], 195);
    assert_eq!(walk["outcome"], "measured");
    assert_eq!(walk["direction"], "right_to_left");
    assert!((expect_number(&walk["period_s"]) / child.period_s - 1.0).abs() < 0.01);
    assert!((4.0..8.5).contains(&expect_number(&walk["age"]["estimate"])), "{walk}");
    assert_eq!(
        image::image_dimensions(directory.resolve_path("out/gei-0.png")).unwrap(),
        (88, 128)
    );
    assert!(!directory.resolve_path("data").exists());
    assert!(
        directory
            .run_for_stdout("analyze walk.avi")
            .contains("measured, right to left")
    );

    directory.write_file("bare.toml", "");
    let uncalibrated_walk = &directory.run_for_json("analyze walk.avi --config bare.toml")["walks"][0];
    assert!(
        uncalibrated_walk["height_m"].is_null()
            && uncalibrated_walk["speed_mps"].is_null()
            && uncalibrated_walk["cadence_spm"].is_f64()
    );

    write_16_bit_masks(&directory);
    let mask_walk = &directory.run_for_json("analyze frames --silhouettes --fps 30")["walks"][0];
    assert!((expect_number(&mask_walk["height_m"]) - expect_number(&walk["height_m"])).abs() < 0.002);
    // Two grey levels, an inverted mask, and a mask in the alpha channel.
    for (foreground, background) in [([200, 255], [100, 255]), ([0, 255], [255, 255]), ([0, 255], [0, 0])] {
        write_grey_alpha_masks(&directory, foreground, background);
        assert_eq!(
            &directory.run_for_json("analyze styled --silhouettes --fps 30")["walks"][0],
            mask_walk
        );
    }
    for frame_index in 70..74 {
        directory.remove_file(&format!("frames/{frame_index}.PNG"));
    }
    let walk_with_gap = &directory.run_for_json("analyze frames --silhouettes --fps 30")["walks"][0];
    for name in ["cadence_spm", "speed_mps"] {
        assert!(
            compute_relative_error(&walk_with_gap[name], &mask_walk[name]) < 0.01,
            "{walk_with_gap}"
        );
    }
    directory.write_image("own/masks/000001.png", image::GrayImage::new(640, 480));
    directory.assert_command_fails(
        "analyze walk.avi --out own",
        "000001.png: this image would be overwritten or deleted",
    );
    directory.assert_command_fails(
        "analyze out/masks --silhouettes --fps 30 --out out",
        "would overwrite the input",
    );
}

#[test]
fn known_height_gives_lengths_only_without_geometry() {
    let directory = create_directory_with_video();
    directory.write_file("bare.toml", "");
    let expected_walk = &directory.run_for_json("analyze walk.avi")["walks"][0];
    let height_m = &expected_walk["height_m"];
    let walk = &directory.run_for_json(&format!("analyze walk.avi --config bare.toml --height {height_m}"))["walks"][0];
    for name in ["height_m", "step_length_m", "speed_mps"] {
        assert!(
            compute_relative_error(&walk[name], &expected_walk[name]) < 0.03,
            "{name}: {walk}"
        );
    }
    assert!(
        compute_relative_error(&walk["age"]["estimate"], &expected_walk["age"]["estimate"]) < 0.1,
        "{walk}"
    );

    assert_eq!(
        &directory.run_for_json("analyze walk.avi --height 1.8")["walks"][0],
        expected_walk
    );
    let warning = directory.capture_stderr("analyze walk.avi --height 1.8");
    assert!(warning.contains("--height 1.8 is not used"), "{warning}");
    for invalid_height in ["172", "0", "NaN"] {
        let message = directory.capture_stderr(&format!("analyze walk.avi --height {invalid_height}"));
        assert!(message.contains("expected a number from 0.4 to 2.6"), "{message}");
    }
}

#[test]
fn adult_without_geometry_is_not_estimated_as_minor() {
    let directory = TestDirectory::new();
    directory.write_file("bare.toml", "");
    let analyse_person = |person| {
        directory.write_video("walk.avi", vec![create_crossing(person, LaneSide::Left, 0.3)], 6.0);
        let walk = directory.run_for_json("analyze walk.avi --config bare.toml")["walks"][0].take();
        assert_eq!(walk["outcome"], "measured");
        walk
    };
    let hooded_adult = SimulatedPerson {
        head_ratio: 0.18,
        period_s: 1.03,
        ..generate_person(30.0, 1)
    };
    let age = &analyse_person(hooded_adult.clone())["age"];
    assert!(expect_number(&age["estimate"]) > 18.0, "{age}");
    assert!(
        expect_number(&age["low"]) < 12.0 && expect_number(&age["high"]) > 55.0,
        "{age}"
    );

    let brisk_adult = SimulatedPerson {
        period_s: 0.86,
        ..hooded_adult
    };
    assert!(analyse_person(brisk_adult)["age"].is_null());
    let summary = directory.run_for_stdout("analyze walk.avi --config bare.toml");
    assert!(summary.contains("fits both a child and an adult"), "{summary}");

    let toddler = SimulatedPerson {
        period_s: 0.62,
        ..generate_person(3.0, 1)
    };
    assert!(expect_number(&analyse_person(toddler)["age"]["high"]) < 18.0);
}

#[test]
fn each_error_prints_one_line_that_names_its_cause() {
    let directory = create_directory_with_video();
    directory.write_file("notes.mp4", "not a video");
    directory.write_file("half.avi", &directory.read_bytes("walk.avi")[..200_000]);
    directory.write_file("typo.toml", "[scene]\nbackdorp = 'blue'");
    directory.write_file("gone.toml", "[camera]\nfile = 'gone.mp4'");
    directory.assert_command_fails("analyze gone.mp4", "gone.mp4: No such file");
    directory.assert_command_fails("analyze notes.mp4", "notes.mp4: not a video");
    directory.assert_command_fails("analyze half.avi", "half.avi: the video is damaged or cut short");
    let video = directory.read_bytes("walk.avi");
    directory.write_file("most.avi", &video[..video.len() * 3 / 4]);
    assert!(
        directory
            .capture_stderr("analyze most.avi")
            .contains("2 s shorter than it claims")
    );
    directory.assert_command_fails(
        "analyze walk.avi --config typo.toml",
        "typo.toml: line 2: unknown field `backdorp`",
    );
    directory.assert_command_fails("run --config gone.toml", "gone.mp4: No such file");
    directory.assert_command_fails("run", "there is no display");
    directory.assert_command_fails("demo", "there is no display");
}

#[test]
fn doctor_checks_camera_and_omits_contact_from_bundle() {
    let directory = create_directory_with_video();
    directory.write_file(
        "booth.toml",
        "[camera]\nfile = 'walk.avi'\n[museum]\ncontact = 'ann@museum.example'",
    );
    let report = directory.run_for_stdout("doctor --bundle bundle.txt");
    for expected in [
        "ok       cloth",
        "ok       flicker",
        "warning  calibration",
        "lack [museum] name",
    ] {
        assert!(report.contains(expected), "{report}");
    }
    assert!(
        directory.read_file("bundle.txt").contains("OpenCV") && !directory.read_file("bundle.txt").contains("ann@")
    );
    directory.write_file("booth.toml", "[camera]\ndevice = 'no-camera'");
    let output = directory.run_command("doctor");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stdout).contains("there is no such camera"));
}

#[test]
fn rotated_variable_rate_video_gives_same_measures() {
    let directory = create_directory_with_video();
    let expected_walk = &directory.run_for_json("analyze walk.avi")["walks"][0];
    let hevc = "libx265 -x265-params log-level=none -pix_fmt yuv420p10le";
    // Each video is stored rotated, with the track matrix (a, b, c and d of ISO 14496-12) that undoes the rotation.
    // The scaled video has non-square pixels.
    for (filter, [a, b, c, d], codec) in [
        ("transpose=cclock", [0, 1, -1, 0], hevc),
        ("transpose=clock", [0, -1, 1, 0], "libx264"),
        ("transpose=clock,scale=360:640,setsar=4/3", [0, -1, 1, 0], "libx264"),
        ("hflip,vflip", [-1, 0, 0, -1], "libx264"),
    ] {
        run_ffmpeg(
            &directory,
            &format!(
                "-i walk.avi -vf {filter},select=mod(n\\,7)*mod(n\\,4) -vsync vfr -c:v {codec} -preset ultrafast -crf 16 phone.mp4"
            ),
        );
        let mut video = directory.read_bytes("phone.mp4");
        let matrix_offset = video.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
        video.splice(
            matrix_offset..matrix_offset + 20,
            [a, b, 0, c, d]
                .into_iter()
                .flat_map(|term: i32| (term << 16).to_be_bytes()),
        );
        directory.write_file("phone.mp4", video);
        let walk = &directory.run_for_json("analyze phone.mp4")["walks"][0];
        assert_eq!(walk["outcome"], expected_walk["outcome"], "{filter}");
        assert_eq!(walk["direction"], expected_walk["direction"], "{filter}");
        for name in ["cadence_spm", "height_m", "speed_mps"] {
            assert!(
                compute_relative_error(&walk[name], &expected_walk[name]) < 0.02,
                "{filter}: {walk}"
            );
        }
    }
}
