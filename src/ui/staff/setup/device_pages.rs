//! The pages for the camera and the beams, each beside the live picture.

use eframe::egui::Rect;

use super::frame::{lay_out_rows, take_row};
use super::text_editor::{EditableSetting, SettingEditor, ValueKind};
use crate::capture::{BeamDriver, BeamSettings, CameraSettings, LaneSide, SignalLevel};
use crate::settings::{SettingEdit, list_camera_edits};
use crate::station::staff::setup::BoothInventory;
use crate::ui::staff::calibration::{MAX_LISTED_CAMERA_COUNT, format_camera_name};
use crate::ui::staff::camera::{draw_camera_preview, format_beam_status};
use crate::ui::theme::SMALL_FONT_SIZE;
use crate::ui::widgets::{ButtonKind, Canvas, split_off_bottom};
use crate::vision::Backdrop;

const MAX_LISTED_CHIP_COUNT: usize = 2;
/// The labels of a Raspberry Pi's header chips start with one of these.
const RASPBERRY_PI_CHIP_PREFIXES: [&str; 2] = ["pinctrl-rp1", "pinctrl-bcm"];
const STATUS_HEIGHT: f32 = 96.0;

pub fn draw_camera_page(canvas: &mut Canvas, inventory: &BoothInventory) {
    let settings = canvas.get_booth_settings();
    let language = canvas.language;
    let snapshot = canvas.vision_snapshot;
    let status_text = match &snapshot.camera_error {
        Some(error) => format!("{} {error}", language.get_text("setup-no-picture")),
        None => language.format_message("staff-frame-rate", [("fps", snapshot.fps.round().into())]),
    };
    let mut rect = draw_preview_with_status(canvas, &status_text);
    canvas.draw_help_text(&mut rect, 100.0, &language.get_text("staff-choose-camera-about"));
    for path in inventory.camera_paths.iter().take(MAX_LISTED_CAMERA_COUNT) {
        let is_selected = *path == settings.camera.device;
        if canvas.draw_button(
            take_row(&mut rect),
            &format_camera_name(path),
            ButtonKind::Toggle { is_selected },
        ) && !is_selected
        {
            // The locked controls belong to the previous camera.
            canvas.save_setting_edits(list_camera_edits(&CameraSettings {
                device: path.clone(),
                ..CameraSettings::default()
            }));
        }
    }
    let backdrops = [
        ("setup-cloth-green", Backdrop::Green),
        ("setup-cloth-blue", Backdrop::Blue),
        ("setup-cloth-none", Backdrop::None),
    ];
    if let Some(backdrop) = canvas.draw_choice(&mut rect, "setup-cloth", &backdrops, settings.scene.backdrop) {
        canvas.save_setting_edits([SettingEdit::set_key(
            "scene",
            "backdrop",
            format!("{backdrop:?}").to_lowercase(),
        )]);
    }
}

pub fn draw_beams_page(canvas: &mut Canvas, inventory: &BoothInventory) -> Option<SettingEditor> {
    let beams = &canvas.get_booth_settings().beams;
    let status_text = match &canvas.vision_snapshot.beam_error {
        _ if beams.driver == BeamDriver::Virtual => String::new(),
        Some(error) => error.clone(),
        None => LaneSide::BOTH.map(|side| format_beam_status(canvas, side)).join("\n"),
    };
    let mut rect = draw_preview_with_status(canvas, &status_text);
    draw_driver_choice(canvas, &mut rect, beams, inventory);
    if beams.driver == BeamDriver::Virtual {
        canvas.draw_help_text(&mut rect, 160.0, &canvas.language.get_text("setup-beams-about"));
        return None;
    }

    let mut editor = None;
    let lines = [beams.left_line, beams.right_line];
    for ((side, line), button_rect) in LaneSide::BOTH.into_iter().zip(lines).zip(lay_out_rows(&mut rect, 2, 1)) {
        let setting = EditableSetting {
            name: canvas.language.get_text(&format!("setup-{side}-line")),
            table_name: "beams",
            key: format!("{side}_line"),
            value: line.to_string(),
            kind: ValueKind::Number(0..=u8::MAX.into()),
        };
        editor = setting.draw_button(canvas, button_rect).or(editor);
    }
    let button_rects = lay_out_rows(&mut rect, 2, 2);
    if canvas.draw_console_button(button_rects[0], "setup-swap-beams", ButtonKind::Secondary) {
        canvas.save_setting_edits([
            SettingEdit::set_key("beams", "left_line", i64::from(beams.right_line)),
            SettingEdit::set_key("beams", "right_line", i64::from(beams.left_line)),
        ]);
    }
    let is_checked = beams.broken_when == SignalLevel::Low;
    if canvas.draw_console_button(
        button_rects[1],
        "setup-invert-beams",
        ButtonKind::Checkbox { is_checked },
    ) {
        canvas.save_setting_edits([SettingEdit::set_key(
            "beams",
            "broken_when",
            if is_checked { "high" } else { "low" },
        )]);
    }
    canvas.draw_help_text(&mut rect, 110.0, &canvas.language.get_text("setup-beams-test"));
    editor
}

/// Offers no beams, and then a Raspberry Pi's header or else each GPIO chip.
fn draw_driver_choice(canvas: &mut Canvas, rect: &mut Rect, beams: &BeamSettings, inventory: &BoothInventory) {
    let labels = &inventory.gpio_chip_labels;
    let is_raspberry_pi = labels.iter().any(|label| {
        RASPBERRY_PI_CHIP_PREFIXES
            .iter()
            .any(|prefix| label.starts_with(prefix))
    });
    let mut options = vec![(canvas.language.get_text("setup-no-beams"), BeamDriver::Virtual, None)];
    if beams.driver == BeamDriver::Rppal || (is_raspberry_pi && beams.driver == BeamDriver::Virtual) {
        options.push(("Raspberry Pi".into(), BeamDriver::Rppal, None));
    } else {
        let chip_labels = labels.iter().take(MAX_LISTED_CHIP_COUNT);
        options.extend(chip_labels.map(|label| (label.clone(), BeamDriver::Gpiocdev, Some(label))));
    }
    let button_rects = canvas.lay_out_group(rect, "setup-beam-connection", options.len(), options.len());
    for ((label, driver, chip), button_rect) in options.into_iter().zip(button_rects) {
        let is_selected = driver == beams.driver && chip.is_none_or(|chip| Some(chip) == beams.chip.as_ref());
        if canvas.draw_button(button_rect, &label, ButtonKind::Toggle { is_selected }) && !is_selected {
            canvas.save_setting_edits([
                SettingEdit::set_key("beams", "driver", format!("{driver:?}").to_lowercase()),
                SettingEdit::set_or_remove_key("beams", "chip", chip),
            ]);
        }
    }
}

/// Returns the area that remains for controls.
fn draw_preview_with_status(canvas: &mut Canvas, status_text: &str) -> Rect {
    let (mut preview_rect, controls_rect) = canvas.split_body(if canvas.is_portrait() { 0.42 } else { 0.5 });
    let status_rect = split_off_bottom(&mut preview_rect, STATUS_HEIGHT);
    draw_camera_preview(canvas, preview_rect);
    canvas.draw_text(
        status_rect,
        status_text,
        canvas.create_text_style(SMALL_FONT_SIZE + 3.0).with_centre_alignment(),
    );
    controls_rect
}
