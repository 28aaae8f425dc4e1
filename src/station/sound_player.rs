//! Synthesises the sound effects, and plays them on a thread of their own.

use std::f32::consts::TAU;

use crossbeam_channel::Sender;

use super::sound_device::{SAMPLE_RATE_HZ, play_samples};
use super::spawn_thread;
use crate::visit::SoundEffect;

/// In units of a signed 16-bit sample.
const PEAK_AMPLITUDE: f32 = 9000.0;
/// Each note fades in over 5 ms.
const ATTACK_RATE_PER_S: f32 = 200.0;
/// On overflow, the new sound is dropped, as it would play late.
const SOUND_QUEUE_CAPACITY: usize = 1;

struct SoundRequest {
    sound: SoundEffect,
    device_name: Option<String>,
}

/// Dropping it stops the thread.
pub struct SoundPlayer {
    sound_sender: Sender<SoundRequest>,
}

impl SoundPlayer {
    pub fn spawn_thread() -> Self {
        let (sound_sender, requests) = crossbeam_channel::bounded(SOUND_QUEUE_CAPACITY);
        spawn_thread("sound", move || {
            let mut last_error = None;
            for SoundRequest { sound, device_name } in requests {
                let error = play_samples(&synthesise_sound(sound), device_name.as_deref()).err();
                if let Some(message) = &error
                    && error != last_error
                {
                    tracing::warn!("a sound was not played: {message}");
                }
                last_error = error;
            }
        });
        Self { sound_sender }
    }

    pub fn play_sound(&self, sound: SoundEffect, device_name: Option<String>) {
        _ = self.sound_sender.try_send(SoundRequest { sound, device_name });
    }
}

/// Returns 16-bit little-endian PCM. Each effect has its own melody, so that it can be identified without the screen.
fn synthesise_sound(sound: SoundEffect) -> Vec<u8> {
    let (frequencies_hz, note_duration_s): (&[f32], f32) = match sound {
        SoundEffect::EvidenceStep => (&[523.0], 0.15),
        SoundEffect::Reveal => (&[392.0, 523.0, 659.0, 784.0, 659.0, 1047.0], 0.11),
        SoundEffect::Start => (&[1047.0], 0.5),
        SoundEffect::Success => (&[523.0, 659.0, 784.0, 1047.0], 0.13),
        SoundEffect::Retry => (&[659.0, 523.0, 659.0], 0.16),
        SoundEffect::TimeoutWarning => (&[784.0, 784.0], 0.22),
    };
    let samples_per_note = (note_duration_s * SAMPLE_RATE_HZ as f32) as u32;
    let mut bytes = Vec::new();
    for frequency_hz in frequencies_hz {
        for sample_index in 0..samples_per_note {
            let time_s = sample_index as f32 / SAMPLE_RATE_HZ as f32;
            let attack = (ATTACK_RATE_PER_S * time_s).min(1.0);
            let decay = 1.0 - time_s / note_duration_s;
            let level = (TAU * frequency_hz * time_s).sin() * attack * decay;
            bytes.extend(((PEAK_AMPLITUDE * level) as i16).to_le_bytes());
        }
    }
    bytes
}
