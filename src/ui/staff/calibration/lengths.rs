//! The calibration steps in which staff enter measured lengths.

use std::ops::RangeInclusive;

use eframe::egui::Rect;

use super::StepStatus;
use crate::ui::staff::controls::apply_keypad_input;
use crate::ui::staff::texts::get_titled_text;
use crate::ui::widgets::Canvas;

pub const LENGTH_COUNT: usize = 5;
const MAX_DIGIT_COUNT: usize = 4;

struct LengthPrompt {
    title_id: &'static str,
    valid_range_cm: RangeInclusive<u32>,
}

/// In the order of the fields of [`MeasuredLengths`].
static LENGTH_PROMPTS: [LengthPrompt; LENGTH_COUNT] = [
    LengthPrompt {
        title_id: "staff-lens-height",
        valid_range_cm: 10..=2000,
    },
    LengthPrompt {
        title_id: "staff-lane-distance",
        valid_range_cm: 50..=5000,
    },
    LengthPrompt {
        title_id: "staff-marks",
        valid_range_cm: 50..=2000,
    },
    LengthPrompt {
        title_id: "staff-stick",
        valid_range_cm: 50..=300,
    },
    LengthPrompt {
        title_id: "staff-walker",
        valid_range_cm: 80..=230,
    },
];

pub struct MeasuredLengths {
    pub camera_height_m: f64,
    pub lane_distance_m: f64,
    pub mark_spacing_m: f64,
    pub stick_length_m: f64,
    /// The standing height of the person who does the verification walk.
    pub reference_height_m: f64,
}

#[derive(Default)]
pub struct LengthForm {
    inputs_cm: [String; LENGTH_COUNT],
}

impl LengthForm {
    pub fn draw_step(
        &mut self,
        canvas: &mut Canvas,
        prompt_rect: Rect,
        keypad_rect: Rect,
        length_index: usize,
    ) -> StepStatus {
        let prompt = &LENGTH_PROMPTS[length_index];
        let language = canvas.language;
        let (name, instructions) = get_titled_text(language, prompt.title_id);
        let title_arguments = [
            ("name", name.into()),
            ("number", (length_index + 1).into()),
            ("count", LENGTH_COUNT.into()),
        ];
        let title = language.format_message("staff-length-title", title_arguments);
        let range_cm = &prompt.valid_range_cm;
        let range_arguments = [("low", range_cm.start().into()), ("high", range_cm.end().into())];
        let description = format!(
            "{instructions}\n{}",
            language.format_message("staff-length-range", range_arguments)
        );
        let input_cm = &mut self.inputs_cm[length_index];
        canvas.draw_input_prompt(prompt_rect, &title, &description, &format!("{input_cm} cm"));
        let touches = canvas.draw_numeric_keypad(keypad_rect, &canvas.language.get_text("staff-delete"));
        let is_enter_pressed = apply_keypad_input(input_cm, &touches, MAX_DIGIT_COUNT);
        match self.parse_length_m(length_index) {
            None => StepStatus::Incomplete,
            Some(_) if is_enter_pressed => StepStatus::Submitted,
            Some(_) => StepStatus::Complete,
        }
    }

    /// An invalid input gives a length of 0.
    pub fn parse_lengths(&self) -> MeasuredLengths {
        let parse_or_zero = |length_index| self.parse_length_m(length_index).unwrap_or_default();
        MeasuredLengths {
            camera_height_m: parse_or_zero(0),
            lane_distance_m: parse_or_zero(1),
            mark_spacing_m: parse_or_zero(2),
            stick_length_m: parse_or_zero(3),
            reference_height_m: parse_or_zero(4),
        }
    }

    fn parse_length_m(&self, length_index: usize) -> Option<f64> {
        let length_cm: u32 = self.inputs_cm[length_index].parse().ok()?;
        let is_valid = LENGTH_PROMPTS[length_index].valid_range_cm.contains(&length_cm);
        is_valid.then(|| f64::from(length_cm) / 100.0)
    }
}
