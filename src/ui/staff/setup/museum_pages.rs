//! The pages for what donors read: the museum's details, and the consent wording.

use super::frame::{lay_out_rows, take_row};
use super::text_editor::{EditableSetting, SettingEditor, ValueKind};
use crate::settings::language::find_wording;
use crate::settings::{MAX_NAME_LENGTH, MAX_RETENTION_DAYS, MAX_WORDING_LENGTH};
use crate::ui::widgets::Canvas;

const HELP_HEIGHT: f32 = 130.0;

pub fn draw_museum_page(canvas: &mut Canvas) -> Option<SettingEditor> {
    let settings = canvas.get_booth_settings();
    let language = canvas.language;
    let create_text_setting = |key: &str, value: &str| EditableSetting {
        name: language.get_text(&format!("setup-museum-{key}")),
        table_name: "museum",
        key: key.into(),
        value: value.into(),
        kind: ValueKind::Text {
            max_length: MAX_NAME_LENGTH,
            example: None,
        },
    };
    let fields = [
        create_text_setting("name", &settings.museum.name),
        create_text_setting("contact", &settings.museum.contact),
        EditableSetting {
            name: language.get_text("setup-retention"),
            table_name: "consent",
            key: "retention_days".into(),
            value: settings.consent.retention_days.map_or_default(|days| days.to_string()),
            kind: ValueKind::Number(1..=MAX_RETENTION_DAYS),
        },
    ];
    let mut rect = canvas.get_body_rect();
    canvas.draw_help_text(&mut rect, HELP_HEIGHT, &language.get_text("setup-museum-about"));
    fields
        .into_iter()
        .filter_map(|field| field.draw_button(canvas, take_row(&mut rect)))
        .last()
}

pub fn draw_wording_page(canvas: &mut Canvas) -> Option<SettingEditor> {
    let consent = &canvas.get_booth_settings().consent;
    let mut rect = canvas.get_body_rect();
    let help_text = canvas
        .language
        .format_message("setup-wording-about", [("version", (&consent.version).into())]);
    canvas.draw_help_text(&mut rect, HELP_HEIGHT, &help_text);
    let languages = &canvas.view.appearance.languages;
    let column_count = if canvas.is_portrait() || languages.len() <= 4 {
        1
    } else {
        2
    };
    let fields = languages.iter().map(|language| {
        let code = language.get_code();
        // The file may spell the code in another letter case.
        let existing_key = consent.wording.keys().find(|key| key.eq_ignore_ascii_case(code));
        EditableSetting {
            name: language.get_text("language"),
            table_name: "consent.wording",
            key: existing_key.map_or(code, String::as_str).into(),
            value: find_wording(consent, code).unwrap_or_default().into(),
            kind: ValueKind::Text {
                max_length: MAX_WORDING_LENGTH,
                example: Some(language.get_text("example-wording")),
            },
        }
    });
    let button_rects = lay_out_rows(&mut rect, languages.len(), column_count);
    fields
        .zip(button_rects)
        .filter_map(|(field, button_rect)| field.draw_button(canvas, button_rect))
        .last()
}
