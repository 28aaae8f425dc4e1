//! `analyze` on a simulated walk that is degraded as halls, cameras and recorders degrade real ones.

use std::process::Command;

use gaitbooth::capture::LaneSide;
use gaitbooth::sim::{GaitGroundTruth, SimulatedPerson};
use serde_json::Value;

use crate::harness::{
    SCENE_SETTINGS, TestDirectory, assert_process_succeeds, create_crossing, expect_number, expect_string,
    generate_person,
};

/// The soles of a walker on the lane's centre line are in row 380.
const REFLECTION_FILTER: &str = "split[scene][copy];[copy]crop=640:45:0:335,vflip,format=yuva420p,\
                                 colorchannelmixer=aa=0.35[mirror];[scene][mirror]overlay=0:380";
const BARRIER_FILTER: &str = "drawbox=y=356:w=iw:h=124:c=0x606068:t=fill";
/// Makes everything between the knees and the floor a dark shade of the backdrop's green.
const GREEN_BOOTS_FILTER: &str = "split[scene][copy];[copy]crop=640:60:0:330,format=gbrp,\
                                  colorchannelmixer=0:0.3:0:0:0:1:0:0:0:0.4:0:0[boots];[scene][boots]overlay=0:330";

struct DegradedWalk {
    directory: TestDirectory,
    person: SimulatedPerson,
}

impl DegradedWalk {
    fn new() -> Self {
        let directory = TestDirectory::new();
        let person = SimulatedPerson {
            // Darker than the backdrop, so that the legs still show in greyscale.
            trouser_colour: [30, 30, 60],
            ..generate_person(12.0, 3)
        };
        directory.write_video(
            "walk.avi",
            vec![create_crossing(person.clone(), LaneSide::Left, 0.0)],
            5.0,
        );
        Self { directory, person }
    }

    fn encode_video(&self, filter: &str, output_arguments: &str) {
        assert_process_succeeds(
            Command::new("ffmpeg")
                .args(["-loglevel", "error", "-y", "-i", "walk.avi", "-vf", filter])
                .args("-c:v libx264 -preset ultrafast -crf 20 -pix_fmt yuv420p".split(' '))
                .args(output_arguments.split(' '))
                .current_dir(self.directory.resolve_path("")),
        );
    }

    fn analyse_filtered(&self, filter: &str) -> Vec<Value> {
        self.encode_video(filter, "-fps_mode passthrough -enc_time_base 1:90000 degraded.mp4");
        self.analyse_video("degraded.mp4")
    }

    fn analyse_video(&self, arguments: &str) -> Vec<Value> {
        let report = self.directory.run_for_json(&format!("analyze {arguments}"));
        report["walks"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn assert_measured_correctly(&self, walks: &[Value], description: &str) {
        assert_eq!(list_outcomes(walks), ["measured"], "{description}");
        let expected_height_m = GaitGroundTruth::from_person(&self.person).height_m;
        for (name, expected, tolerance) in [
            ("height_m", expected_height_m, 0.025),
            ("speed_mps", self.person.speed_mps, 0.04 * self.person.speed_mps),
            ("period_s", self.person.period_s, 0.02 * self.person.period_s),
        ] {
            let actual = expect_number(&walks[0][name]);
            assert!(
                (actual - expected).abs() <= tolerance,
                "{description}: {name} is {actual}, not {expected}"
            );
        }
    }
}

fn list_outcomes(walks: &[Value]) -> Vec<String> {
    walks.iter().map(|walk| expect_string(&walk["outcome"])).collect()
}

#[test]
fn degraded_walks_are_repaired() {
    let walk = DegradedWalk::new();
    for filter in [
        REFLECTION_FILTER,
        GREEN_BOOTS_FILTER,
        "format=gbrp,pad=660:500:10:10,fillborders=10:10:10:10,crop=640:480:10+5*sin(0.9*n):10+4*sin(1.3*n)",
        "tpad=start=90:start_mode=clone,hue=s=0:enable='gte(n,45)'",
        "crop=640:400:0:40,pad=640:480:0:40",
    ] {
        walk.assert_measured_correctly(&walk.analyse_filtered(filter), filter);
    }
}

#[test]
fn unmeasurable_walks_get_their_true_reason() {
    let walk = DegradedWalk::new();
    for (filter, expected_outcome) in [
        (BARRIER_FILTER, "poor_silhouette"),
        ("reverse", "not_walking"),
        ("settb=1/90000,setpts=PTS/2", "implausible"),
        ("settb=1/90000,setpts=(floor(2*T)+0.4*mod(2*T\\,1))/2/TB", "implausible"),
        ("crop=640:350:0:0,pad=640:480:0:0", "cut_off"),
        ("drawgrid=w=37:h=53:t=3:c=black,crop=320:480:2*n:0", "camera_moved"),
    ] {
        assert_eq!(
            list_outcomes(&walk.analyse_filtered(filter)),
            [expected_outcome],
            "{filter}"
        );
    }
}

#[test]
fn without_the_model_a_clean_walk_is_measured_and_a_doubtful_one_is_rejected() {
    let walk = DegradedWalk::new();
    (walk.directory).write_file(
        "booth.toml",
        format!("{SCENE_SETTINGS}\n[vision]\nmodel_dir = 'missing'"),
    );
    let walks = walk.analyse_video("walk.avi");
    walk.assert_measured_correctly(&walks, "no degradation");
    assert!(walks[0]["knee_range_deg"].is_null());
    for (filter, expected_outcome) in [
        (REFLECTION_FILTER, "poor_silhouette"),
        (BARRIER_FILTER, "poor_silhouette"),
        ("reverse", "not_walking"),
    ] {
        assert_eq!(
            list_outcomes(&walk.analyse_filtered(filter)),
            [expected_outcome],
            "{filter}"
        );
    }
}

#[test]
fn change_of_resolution_is_followed() {
    let walk = DegradedWalk::new();
    walk.encode_video(
        "trim=end_frame=1,scale=320:240,tpad=stop=29:stop_mode=clone",
        "small.ts",
    );
    walk.encode_video("scale=1920:1440", "large.ts");
    let segments = ["small.ts", "large.ts"].map(|name| walk.directory.read_bytes(name));
    walk.directory.write_file("joined.ts", segments.concat());
    let walks = walk.analyse_video("joined.ts --out out");
    walk.assert_measured_correctly(&walks, "joined.ts");
    let frame_index = walks[0]["last_frame"].as_u64().unwrap();
    let mask_path = walk.directory.resolve_path(&format!("out/masks/{frame_index:06}.png"));
    assert_eq!(image::image_dimensions(mask_path).unwrap(), (1920, 1440));
}

#[test]
fn frame_rate_is_never_assumed() {
    let walk = DegradedWalk::new();
    walk.encode_video("null", "timed.h264");
    walk.assert_measured_correctly(&walk.analyse_video("timed.h264"), "a stream that states its rate");
    walk.encode_video("null", "-c:v mjpeg -pix_fmt yuvj420p -q 3 untimed.mjpeg");
    walk.directory.create_directory("frames");
    walk.encode_video("null", "-c:v mjpeg -pix_fmt yuvj420p -q 3 frames/%03d.jpg");
    for name in ["untimed.mjpeg", "frames"] {
        (walk.directory).assert_command_fails(&format!("analyze {name}"), "specify it with --fps");
        walk.assert_measured_correctly(&walk.analyse_video(&format!("{name} --fps 30")), name);
    }
}
