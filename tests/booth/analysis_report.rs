//! The HTML page of `analyze --report`.

use gaitbooth::capture::LaneSide;
use gaitbooth::sim::{LaneCrossing, MotionType};
use image::{ColorType, DynamicImage};

use crate::harness::{TestDirectory, create_crossing, expect_number, generate_person};

/// Decodes every image of `page`. Panics if one is not an embedded PNG.
fn decode_images(page: &str) -> Vec<DynamicImage> {
    let decode_image = |text: &str| {
        let (url, _) = text.split_once('"').unwrap();
        let base64 = url.strip_prefix("data:image/png;base64,").unwrap();
        image::load_from_memory(&data_encoding::BASE64.decode(base64.as_bytes()).unwrap()).unwrap()
    };
    page.split(" src=\"").skip(1).map(decode_image).collect()
}

#[test]
fn report_shows_measured_and_rejected_passes() {
    let directory = TestDirectory::new();
    let walk = create_crossing(generate_person(25.0, 1), LaneSide::Left, 0.3);
    let run = LaneCrossing {
        motion_type: MotionType::Run,
        ..create_crossing(generate_person(40.0, 2), LaneSide::Right, 7.0)
    };
    directory.write_video("<b>&walk.avi", vec![walk, run], 11.0);
    let walks = &directory.run_for_json("analyze <b>&walk.avi --out out --report pages/walk.html")["walks"];
    let page = directory.read_file("pages/walk.html");
    assert!(page.contains("Walks in &lt;b&gt;&amp;walk.avi") && !page.contains("<b>"));
    assert!(decode_images(&page).iter().all(|image| image.color() == ColorType::L8));

    let (measured_part, rejected_part) = page.split_once("id=\"pass-1\"").unwrap();
    for expected_text in [
        format!("{:.3}", expect_number(&walks[0]["step_length_m"])),
        format!("{:.1} (80% range", expect_number(&walks[0]["age"]["estimate"])),
    ] {
        assert!(measured_part.contains(&expected_text), "{expected_text}");
    }
    let images = decode_images(measured_part);
    assert_eq!(images.len(), 11);
    assert!(images[0] != images[2]);
    assert!(images[10] == image::open(directory.resolve_path("out/gei-0.png")).unwrap());

    assert!(rejected_part.contains("not_walking") && !rejected_part.contains("80% range"));
    let (_, frame_text) = rejected_part.split_once("Rejected at frame ").unwrap();
    let frame_index: u32 = frame_text.split(':').next().unwrap().parse().unwrap();
    let mask = image::open(directory.resolve_path(&format!("out/masks/{frame_index:06}.png"))).unwrap();
    let frame = decode_images(rejected_part).remove(0);
    let is_white = |level: &u8| *level == u8::MAX;
    assert!((frame.as_bytes().iter().map(is_white)).eq(mask.as_bytes().iter().map(is_white)));

    assert_eq!(measured_part.matches("<svg").count(), 2, "hip and knee charts");
}

#[test]
fn report_never_overwrites_a_recording() {
    let directory = TestDirectory::new();
    directory.write_video("empty.avi", Vec::new(), 1.0);
    directory.copy_path("empty.avi", "video.html");
    std::os::unix::fs::symlink("video.html", directory.resolve_path("link.avi")).unwrap();
    directory.create_directory("directory.html");
    for (arguments, expected_message) in [
        ("empty.avi --report ./empty.avi", "would overwrite the input"),
        ("link.avi --report video.html", "would overwrite the input"),
        ("link.avi --report empty.avi", "must end in .html"),
        ("empty.avi --report directory.html", "directory.html: is a directory"),
        ("empty.avi --report empty.avi/page.html", "empty.avi/page.html: "),
    ] {
        directory.assert_command_fails(&format!("analyze {arguments}"), expected_message);
    }
    assert!(directory.read_bytes("empty.avi") == directory.read_bytes("video.html"));

    directory.run_for_stdout("analyze empty.avi --report page.html");
    assert!(directory.read_file("page.html").contains("Nobody crossed the view"));
}
