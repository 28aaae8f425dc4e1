//! The page for the opening hours.

use jiff::ToSpan;
use jiff::civil::{Time, time};

use super::frame::ROW_HEIGHT;
use crate::settings::{DayOfWeek, SettingEdit};
use crate::ui::staff::texts::WEEKDAY_MESSAGE_IDS;
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid, split_off_top};

const INITIAL_HOURS: [Time; 2] = [time(9, 30, 0, 0), time(17, 30, 0, 0)];
const TIME_KEYS: [&str; 2] = ["open", "close"];
const STEPS_MIN: [i8; 4] = [-60, -15, 15, 60];
/// A stepper's value above one row of buttons, in page units.
pub const STEPPER_HEIGHT: f32 = ROW_HEIGHT + 52.0;

pub fn draw_hours_page(canvas: &mut Canvas) {
    let hours = &canvas.get_booth_settings().hours;
    let times = hours.open.zip(hours.close).map(<[Time; 2]>::from);
    let mut rect = canvas.get_body_rect();

    let options = [("setup-all-day", false), ("setup-fixed-hours", true)];
    if let Some(has_hours) = canvas.draw_choice(&mut rect, "setup-hours-caption", &options, times.is_some()) {
        let edits = TIME_KEYS
            .into_iter()
            .zip(INITIAL_HOURS)
            .map(|(key, time)| SettingEdit::set_or_remove_key("hours", key, has_hours.then(|| format_time(time))));
        canvas.save_setting_edits(Vec::from_iter(edits));
    }
    let (column_count, row_count) = if canvas.is_portrait() { (1, 2) } else { (2, 1) };
    let steppers_rect = split_off_top(&mut rect, row_count as f32 * STEPPER_HEIGHT);
    let stepper_rects = split_into_grid(steppers_rect, column_count, row_count, 24.0);
    for ((key, time), stepper_rect) in TIME_KEYS
        .into_iter()
        .zip(times.into_iter().flatten())
        .zip(stepper_rects)
    {
        let text = canvas
            .language
            .format_message(&format!("setup-{key}-time"), [("time", format_time(time).into())]);
        let step_min = canvas.draw_stepper(stepper_rect, &text, &STEPS_MIN, "setup-unit-minutes");
        if step_min != 0 {
            canvas.save_setting_edits([SettingEdit::set_key(
                "hours",
                key,
                format_time(time.wrapping_add(step_min.minutes())),
            )]);
        }
    }

    let button_rects = canvas.lay_out_group(&mut rect, "setup-closed-on", DayOfWeek::ALL.len(), DayOfWeek::ALL.len());
    for (day, button_rect) in DayOfWeek::ALL.into_iter().zip(button_rects) {
        let kind = ButtonKind::Checkbox {
            is_checked: hours.closed_on.contains(&day),
        };
        if canvas.draw_console_button(button_rect, WEEKDAY_MESSAGE_IDS[day as usize], kind) {
            let closed_days = DayOfWeek::ALL
                .into_iter()
                .filter(|other| hours.closed_on.contains(other) != (*other == day));
            canvas.save_setting_edits([SettingEdit::set_list(
                "hours",
                "closed_on",
                closed_days.map(DayOfWeek::format_name),
            )]);
        }
    }
    canvas.draw_help_text(&mut rect, 90.0, &canvas.language.get_text("setup-hours-about"));
}

fn format_time(time: Time) -> String {
    time.strftime("%H:%M").to_string()
}
