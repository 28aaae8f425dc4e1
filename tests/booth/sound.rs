//! `[exhibit] sound_device`, with the real `aplay` and an ALSA device that writes to a file.

use crate::harness::TestDirectory;

const ALSA_CONFIG: &str = "pcm.recorder { type file; file 'played.raw'; slave.pcm { type null } }";

#[test]
fn doctor_plays_on_named_device_and_warns_of_unknown_one() {
    let directory = TestDirectory::new();
    directory.write_file("alsa.conf", ALSA_CONFIG);
    for (device_name, expected_state) in [
        ("missing-card", "cannot play on missing-card"),
        ("recorder", "plays on recorder"),
    ] {
        directory.write_file(
            "booth.toml",
            format!("camera.device = 'no-camera'\nexhibit.sound_device = '{device_name}'"),
        );
        let mut command = directory.build_command("doctor --json");
        let output = command.env("ALSA_CONFIG_PATH", "alsa.conf").output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert!(report.contains(expected_state), "{report}");
    }
    assert!(!directory.read_bytes("played.raw").is_empty());
}
