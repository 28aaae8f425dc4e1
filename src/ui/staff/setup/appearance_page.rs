//! The page for the colours and the logo.

use std::sync::Arc;

use eframe::egui::{Color32, ColorImage, Rect, Shape, TextureHandle, TextureOptions, pos2};

use super::file_picker::FilePicker;
use super::frame::{SaveTracker, lay_out_rows};
use super::text_editor::{EditableSetting, SettingEditor, ValueKind};
use crate::settings::{Colour, MuseumSettings, SettingEdit};
use crate::station::Appearance;
use crate::station::staff::setup::{BoothInventory, SetupCommand};
use crate::ui::staff::controls::DialogState;
use crate::ui::widgets::{ButtonKind, Canvas, fit_aspect_ratio};

const COLOUR_KEYS: [&str; 3] = ["background", "text", "accent"];
/// In the order of [`COLOUR_KEYS`].
type Palette = [Colour; 3];
const LIGHT_PALETTE: Palette = [
    Colour([0xfa, 0xf7, 0xf0]),
    Colour([0x1a, 0x1a, 0x24]),
    Colour([0xa8, 0x32, 0x0a]),
];
const GREEN_PALETTE: Palette = [
    Colour([0x0c, 0x2a, 0x22]),
    Colour([0xff; 3]),
    Colour([0xb5, 0xe8, 0x61]),
];
const BLACK_PALETTE: Palette = [Colour([0x00; 3]), Colour([0xff; 3]), Colour([0x5c, 0xd6, 0xff])];

#[derive(Default)]
pub struct AppearancePage {
    /// With the appearance that it was uploaded from.
    logo_texture: Option<(Arc<Appearance>, TextureHandle)>,
}

pub enum AppearancePageRequest {
    EditColour(Box<SettingEditor>),
    PickLogo(LogoDialog),
}

impl AppearancePage {
    pub fn draw_page(&mut self, canvas: &mut Canvas) -> Option<AppearancePageRequest> {
        let (colours_rect, mut logo_rect) = canvas.split_body(0.5);
        let editor = draw_colour_controls(canvas, colours_rect);
        let button_rects = canvas.lay_out_group(&mut logo_rect, "setup-logo", 2, 2);
        let is_pick_clicked = canvas.draw_console_button(button_rects[0], "setup-from-stick", ButtonKind::Secondary);
        if canvas.get_booth_settings().museum.logo.is_some()
            && canvas.draw_console_button(button_rects[1], "setup-remove-logo", ButtonKind::Secondary)
        {
            canvas.save_setting_edits([SettingEdit::remove_key("museum", "logo")]);
        }
        self.draw_logo(canvas, logo_rect);
        if is_pick_clicked {
            return Some(AppearancePageRequest::PickLogo(LogoDialog {
                picker: FilePicker::default(),
                save_tracker: SaveTracker::new(canvas),
            }));
        }
        editor.map(|editor| AppearancePageRequest::EditColour(Box::new(editor)))
    }

    fn draw_logo(&mut self, canvas: &Canvas, rect: Rect) {
        let appearance = &canvas.view.appearance;
        let Some(logo) = &appearance.logo else { return };
        self.logo_texture.take_if(|(owner, _)| !Arc::ptr_eq(owner, appearance));
        let (_, texture) = self.logo_texture.get_or_insert_with(|| {
            let image = ColorImage::from_rgba_unmultiplied([logo.width() as usize, logo.height() as usize], logo);
            (
                appearance.clone(),
                canvas
                    .ui
                    .ctx()
                    .load_texture("logo preview", image, TextureOptions::LINEAR),
            )
        });
        let image_rect = fit_aspect_ratio(rect.shrink(24.0), logo.width() as f32, logo.height() as f32);
        let uv_rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        canvas.draw_shape(Shape::image(texture.id(), image_rect, uv_rect, Color32::WHITE));
    }
}

fn get_palette(museum: &MuseumSettings) -> Palette {
    [museum.background, museum.text, museum.accent]
}

fn draw_colour_controls(canvas: &mut Canvas, mut rect: Rect) -> Option<SettingEditor> {
    let current_palette = get_palette(&canvas.get_booth_settings().museum);
    let palettes = [
        ("setup-palette-standard", get_palette(&MuseumSettings::default())),
        ("setup-palette-light", LIGHT_PALETTE),
        ("setup-palette-green", GREEN_PALETTE),
        ("setup-palette-black", BLACK_PALETTE),
    ];
    if let Some(palette) = canvas.draw_choice(&mut rect, "setup-colours", &palettes, current_palette) {
        let edits = COLOUR_KEYS
            .into_iter()
            .zip(palette)
            .map(|(key, colour)| SettingEdit::set_key("museum", key, colour.to_string()));
        canvas.save_setting_edits(Vec::from_iter(edits));
    }
    let button_rects = lay_out_rows(&mut rect, COLOUR_KEYS.len(), 1);
    let mut editor = None;
    for ((key, colour), button_rect) in COLOUR_KEYS.into_iter().zip(current_palette).zip(button_rects) {
        let setting = EditableSetting {
            name: canvas.language.get_text(&format!("setup-colour-{key}")),
            table_name: "museum",
            key: key.into(),
            value: colour.to_string(),
            kind: ValueKind::Colour,
        };
        editor = setting.draw_button(canvas, button_rect).or(editor);
    }
    canvas.draw_help_text(&mut rect, 100.0, &canvas.language.get_text("setup-colours-about"));
    editor
}

pub struct LogoDialog {
    picker: FilePicker,
    save_tracker: SaveTracker,
}

impl LogoDialog {
    pub fn draw_dialog(&mut self, canvas: &mut Canvas, inventory: &BoothInventory) -> DialogState {
        canvas.set_tab_page("logo");
        canvas.draw_page_title(&canvas.language.get_text("setup-logo"));
        if let Some(path) = self
            .picker
            .draw_files(canvas, "setup-pick-logo", &inventory.image_files)
        {
            canvas.emit_setup_command(SetupCommand::InstallLogo(path));
        }
        DialogState::from_closed(canvas.draw_cancel_button("") || self.save_tracker.is_saved(canvas))
    }
}
