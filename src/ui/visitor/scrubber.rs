//! A slider through one stride. It plays by itself until the visitor moves it.

use eframe::egui::{Rect, Shape, Stroke, lerp, pos2, remap_clamp};

use crate::ui::widgets::Canvas;
use crate::visit::Touch;

const PLAYBACK_RATE: f32 = 0.3;
/// How far a press of Enter moves the slider.
const KEY_STEP_PHASE: f32 = 0.125;
/// Playback resumes this long after the last input.
const HOLD_DURATION_S: f32 = 8.0;
const KNOB_RADIUS: f32 = 22.0;

#[derive(Clone, Copy)]
struct ScrubberInput {
    phase: f32,
    /// From the entry to the screen.
    time_s: f32,
}

/// Returns the phase, from 0 to 1, in a stride of `duration_s`.
pub fn draw_scrubber(canvas: &mut Canvas, rect: Rect, duration_s: f32) -> f32 {
    let state_id = canvas.id_salt.with("scrubber");
    let now_s = canvas.get_elapsed_s();
    let last_input = canvas.ui.data(|data| data.get_temp::<ScrubberInput>(state_id));
    let mut phase = match last_input {
        Some(input) if canvas.is_motion_reduced() || now_s < input.time_s + HOLD_DURATION_S => input.phase,
        Some(input) => {
            let playback_s = canvas.get_loop_time_s() - input.time_s - HOLD_DURATION_S;
            (input.phase + PLAYBACK_RATE * playback_s / duration_s).fract()
        }
        None => (PLAYBACK_RATE * canvas.get_loop_time_s() / duration_s).fract(),
    };

    let track_range = rect.x_range().shrink(KNOB_RADIUS);
    let response = canvas.interact_with_slider(rect, &canvas.language.get_text("scrubber"), phase);
    let input_phase = match response.interact_pointer_pos() {
        Some(pointer) => Some(remap_clamp(
            (canvas.page_to_screen.inverse() * pointer).x,
            track_range,
            0.0..=1.0,
        )),
        None => response.clicked().then(|| (phase + KEY_STEP_PHASE).fract()),
    };
    if let Some(input_phase) = input_phase {
        phase = input_phase;
        let input = ScrubberInput { phase, time_s: now_s };
        canvas.ui.data_mut(|data| data.insert_temp(state_id, input));
    }
    if response.clicked() || response.drag_stopped() {
        canvas.emit_touch(Touch::ExtendTimeout);
    }

    let knob = pos2(lerp(track_range, phase), rect.center().y);
    canvas.draw_shape(Shape::hline(
        track_range,
        knob.y,
        Stroke::new(6.0, canvas.theme.outline),
    ));
    canvas.draw_shape(Shape::hline(
        track_range.min..=knob.x,
        knob.y,
        Stroke::new(6.0, canvas.theme.accent),
    ));
    canvas.draw_shape(Shape::circle_filled(knob, KNOB_RADIUS, canvas.theme.accent));
    for x_sign in [-1.0, 1.0] {
        let arrow = [(5.0, -7.0), (12.0, 0.0), (5.0, 7.0)].map(|(x, y)| pos2(knob.x + x_sign * x, knob.y + y));
        canvas.draw_shape(Shape::line(arrow.into(), Stroke::new(3.0, canvas.theme.background)));
    }
    phase
}
