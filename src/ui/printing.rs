//! Renders the poster or the receipt off screen, for the printer.

use eframe::egui::emath::TSTransform;
use eframe::egui::{self, Color32, Pos2, Rect};
use image::codecs::png::PngEncoder;
use image::{ImageResult, RgbaImage};

use super::rasteriser::SoftwareRasteriser;
use super::visitor::{CARD_SIZE, draw_poster, draw_receipt_slip};
use super::widgets::{Canvas, TextureCache};
use super::{RenderInput, RenderOutput, theme};
use crate::io::clock::MonotonicTime;
use crate::station::StationView;
use crate::station::vision_worker::VisionSnapshot;
use crate::visit::{ReceiptScreen, Screen};

/// Pixels per unit of [`CARD_SIZE`]: 340 dpi on a postcard.
const PRINT_SCALE: f32 = 2.0;

/// Encodes the poster or the receipt in `view` as a PNG. The page is blank for any other screen.
pub fn render_page_png(view: &StationView, now: MonotonicTime) -> ImageResult<Vec<u8>> {
    let input = RenderInput {
        view,
        vision_snapshot: &VisionSnapshot::default(),
        now,
    };
    let mut png = Vec::new();
    render_page_image(input).write_with_encoder(PngEncoder::new(&mut png))?;
    Ok(png)
}

fn render_page_image(input: RenderInput) -> RgbaImage {
    let context = egui::Context::default();
    theme::configure_context(&context, &input.view.appearance);
    let page_rect = Rect::from_min_size(Pos2::ZERO, PRINT_SCALE * CARD_SIZE);
    let raw_input = egui::RawInput {
        screen_rect: Some(page_rect),
        ..Default::default()
    };
    let mut texture_cache = TextureCache::default();
    let mut full_output = context.run_ui(raw_input, |ui| {
        let mut output = RenderOutput::default();
        let mut canvas = Canvas::new(ui, page_rect, input, &mut texture_cache, &mut output);
        canvas.painter.rect_filled(page_rect, 0.0, Color32::WHITE);
        canvas.page_to_screen = TSTransform::IDENTITY;
        match &input.view.screen {
            Screen::Receipt(ReceiptScreen {
                receipt: Some(receipt), ..
            }) => {
                draw_receipt_slip(&mut canvas, page_rect, *receipt);
            }
            Screen::Result(screen) => {
                let theme = canvas.theme.to_print_theme();
                draw_poster(&mut canvas, page_rect, &screen.result, theme);
            }
            _ => {}
        }
    });
    let mut rasteriser = SoftwareRasteriser::default();
    rasteriser.update_textures(&mut full_output.textures_delta);
    rasteriser.render_image(&context, &full_output)
}
