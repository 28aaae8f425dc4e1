//! Resolves `[exhibit] sound_device` to an ALSA device, and plays samples on it with `aplay`.

use super::subprocess::run_program;

pub const SAMPLE_RATE_HZ: u32 = 22_050;
const CARD_LIST_PATH: &str = "/proc/asound/cards";

pub struct SoundCard {
    /// Unlike the card's index, this does not depend on the order of detection.
    pub id: String,
    description: String,
}

pub fn list_sound_cards() -> Vec<SoundCard> {
    parse_card_list(&std::fs::read_to_string(CARD_LIST_PATH).unwrap_or_default())
}

/// Parses lines such as ` 2 [Device         ]: USB-Audio - USB Audio Device`.
fn parse_card_list(text: &str) -> Vec<SoundCard> {
    let parse_line = |line: &str| {
        let (id, description) = line.split_once('[')?.1.split_once("]: ")?;
        Some(SoundCard {
            id: id.trim().into(),
            description: description.into(),
        })
    };
    text.lines().filter_map(parse_line).collect()
}

/// `name` is a card's id or part of its description, in any letter case. Any other name is passed to ALSA unchanged.
fn resolve_device_name(name: &str, cards: &[SoundCard]) -> String {
    let lowercase_name = name.to_lowercase();
    let is_in_description = |card: &&SoundCard| card.description.to_lowercase().contains(&lowercase_name);
    cards
        .iter()
        .find(|card| card.id.eq_ignore_ascii_case(name))
        .or_else(|| cards.iter().find(is_in_description))
        // `sysdefault` converts the format, also to the IEC 958 frames that a Raspberry Pi's HDMI needs.
        .map_or_else(|| name.into(), |card| format!("sysdefault:CARD={}", card.id))
}

/// Plays mono 16-bit little-endian `pcm_bytes` on `device_name`, or on ALSA's default device. Blocks until they end.
pub fn play_samples(pcm_bytes: &[u8], device_name: Option<&str>) -> Result<(), String> {
    let device = device_name.map_or_else(
        || "default".into(),
        |name| resolve_device_name(name, &list_sound_cards()),
    );
    let command = [
        "aplay",
        "--quiet",
        "--file-type=raw",
        "--format=S16_LE",
        &format!("--rate={SAMPLE_RATE_HZ}"),
        &format!("--device={device}"),
    ];
    // ALSA's library prints several lines of diagnostics before aplay's own message.
    run_program(&command, pcm_bytes)
        .map(drop)
        .map_err(|error| error.lines().last().unwrap_or_default().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CARD_LIST: &str = " 0 [vc4hdmi0       ]: vc4-hdmi - vc4-hdmi-0
                      vc4-hdmi-0
 1 [Speaker        ]: USB-Audio - Jabra Device
                      Jabra Device at usb-xhci-hcd.0-1, full speed
 2 [Device         ]: USB-Audio - USB PnP Sound
                      C-Media USB PnP Sound at usb-xhci-hcd.0-2, full speed";

    #[test]
    fn name_matches_id_then_description_or_is_passed_through() {
        let cards = parse_card_list(CARD_LIST);
        for (name, expected_device) in [
            ("vc4hdmi0", "sysdefault:CARD=vc4hdmi0"),
            ("device", "sysdefault:CARD=Device"),
            ("jabra", "sysdefault:CARD=Speaker"),
            ("plughw:CARD=PCH,DEV=3", "plughw:CARD=PCH,DEV=3"),
        ] {
            assert_eq!(resolve_device_name(name, &cards), expected_device);
        }
    }
}
