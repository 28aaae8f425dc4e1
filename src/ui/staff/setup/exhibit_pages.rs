//! The pages for the languages and for the kind of visit.

use super::frame::take_row;
use crate::settings::{DisplayRotation, ExhibitMode, MAX_LANGUAGE_COUNT, SettingEdit};
use crate::station::StaffCommand;
use crate::station::staff::setup::BoothInventory;
use crate::ui::widgets::{ButtonKind, Canvas};

/// Two rows in landscape orientation.
const MAX_LISTED_LANGUAGE_COUNT: usize = 12;

pub fn draw_languages_page(canvas: &mut Canvas, inventory: &BoothInventory) {
    let settings = canvas.get_booth_settings();
    let codes = &settings.museum.languages;
    let options = &inventory.languages[..inventory.languages.len().min(MAX_LISTED_LANGUAGE_COUNT)];
    let column_count = options.len().clamp(1, if canvas.is_portrait() { 3 } else { 6 });
    let list_without = |removed_code: &str| -> Vec<&str> {
        codes
            .iter()
            .map(String::as_str)
            .filter(|code| !code.eq_ignore_ascii_case(removed_code))
            .collect()
    };
    let mut rect = canvas.get_body_rect();
    let mut new_codes = None;

    let button_rects = canvas.lay_out_group(&mut rect, "setup-first-language", options.len(), column_count);
    for (option, button_rect) in options.iter().zip(button_rects) {
        let is_selected = codes[0].eq_ignore_ascii_case(&option.code);
        if canvas.draw_button(button_rect, &option.name, ButtonKind::Toggle { is_selected }) {
            new_codes = Some([vec![option.code.as_str()], list_without(&option.code)].concat());
        }
    }
    let button_rects = canvas.lay_out_group(&mut rect, "setup-offered-languages", options.len(), column_count);
    for (option, button_rect) in options.iter().zip(button_rects) {
        let other_codes = list_without(&option.code);
        let is_checked = other_codes.len() < codes.len();
        let is_fixed = other_codes.is_empty() || other_codes.len() == MAX_LANGUAGE_COUNT;
        if canvas.draw_button(button_rect, &option.name, ButtonKind::Checkbox { is_checked }) && !is_fixed {
            let added_code = (!is_checked).then_some(option.code.as_str());
            new_codes = Some(other_codes.into_iter().chain(added_code).collect());
        }
    }
    if let Some(codes) = new_codes {
        canvas.save_setting_edits([SettingEdit::set_list(
            "museum",
            "languages",
            codes.into_iter().take(MAX_LANGUAGE_COUNT),
        )]);
    }

    // `[display]` applies only to a full-screen window.
    let rotation_rect = take_row(&mut rect).split_left_right_at_fraction(0.5).0;
    if settings.exhibit.fullscreen && canvas.draw_console_button(rotation_rect, "setup-rotate", ButtonKind::Secondary) {
        let next_rotation_deg = match settings.display.rotation_deg {
            DisplayRotation::None => 90,
            DisplayRotation::Clockwise => 180,
            DisplayRotation::UpsideDown => 270,
            DisplayRotation::Anticlockwise => 0,
        };
        canvas.save_setting_edits([SettingEdit::set_key("display", "rotation_deg", next_rotation_deg)]);
    }
}

pub fn draw_visit_page(canvas: &mut Canvas) {
    let exhibit = &canvas.get_booth_settings().exhibit;
    let mut rect = canvas.get_body_rect();
    let modes = [
        ("setup-mode-visit", ExhibitMode::Visit),
        ("setup-mode-walk-through", ExhibitMode::WalkThrough),
    ];
    if let Some(mode) = canvas.draw_choice(&mut rect, "setup-mode", &modes, exhibit.mode) {
        let name = match mode {
            ExhibitMode::Visit => "visit",
            ExhibitMode::WalkThrough => "walk_through",
        };
        // An earlier override from the Status tab would hide the change until midnight.
        canvas.emit_staff_command(StaffCommand::OverrideMode(mode));
        canvas.save_setting_edits([SettingEdit::set_key("exhibit", "mode", name)]);
    }
    let pass_counts = [("setup-one-pass", 1), ("setup-three-passes", 3)];
    if let Some(pass_count) = canvas.draw_choice(&mut rect, "setup-passes", &pass_counts, exhibit.passes) {
        canvas.save_setting_edits([SettingEdit::set_key("exhibit", "passes", i64::from(pass_count))]);
    }
    let sound_states = [("setup-sound-on", true), ("setup-sound-off", false)];
    if let Some(has_sound) = canvas.draw_choice(&mut rect, "setup-sound", &sound_states, exhibit.sound) {
        canvas.save_setting_edits([SettingEdit::set_key("exhibit", "sound", has_sound)]);
    }
    let motion_states = [("setup-motion-full", false), ("setup-motion-reduced", true)];
    if let Some(is_reduced) = canvas.draw_choice(&mut rect, "setup-motion", &motion_states, exhibit.reduce_motion) {
        canvas.save_setting_edits([SettingEdit::set_key("exhibit", "reduce_motion", is_reduced)]);
    }
}
