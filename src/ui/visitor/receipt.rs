//! The donor's receipt, displayed on its own screen as soon as the record is saved.

use eframe::egui::{Color32, Mesh, Pos2, Rect, Stroke, pos2, vec2};

use super::poster::{CARD_SIZE, handle_printing};
use super::unavailable::draw_remaining_time;
use crate::ui::theme::{BODY_FONT_SIZE, HEADLINE_FONT_SIZE, LABEL_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, TouchButton, fit_aspect_ratio, split_off_bottom};
use crate::visit::receipt::Receipt;
use crate::visit::{ReceiptScreen, Touch};

/// The blank margin that ISO/IEC 18004 requires around a QR code.
const QR_QUIET_ZONE_MODULES: usize = 4;

pub fn draw_receipt_screen(canvas: &mut Canvas, screen: &ReceiptScreen) {
    let Some(receipt) = screen.receipt else {
        return canvas.draw_message(canvas.get_body_rect(), &canvas.language.get_text("card-saving"), "");
    };
    let (slip_rect, mut text_rect) = canvas.split_body(if canvas.is_portrait() { 0.48 } else { 0.665 });
    draw_receipt_slip(canvas, fit_aspect_ratio(slip_rect, CARD_SIZE.x, CARD_SIZE.y), receipt);
    let remaining_fraction = 1.0 - canvas.get_elapsed_s() / ReceiptScreen::DURATION_S as f32;
    draw_remaining_time(canvas, split_off_bottom(&mut text_rect, 12.0), remaining_fraction);
    canvas.draw_message(
        text_rect,
        &canvas.language.get_text("code-title"),
        &canvas.language.get_text("card-saved"),
    );

    let mut buttons = vec![TouchButton::new(
        "more-time",
        ButtonKind::Secondary,
        Touch::ExtendTimeout,
    )];
    buttons.extend(handle_printing(canvas));
    buttons.push(TouchButton::new("next", ButtonKind::Primary, Touch::Next));
    canvas.draw_button_bar(&buttons);
}

/// Draws `receipt` in the print theme. `rect` must have the aspect ratio of [`CARD_SIZE`].
pub fn draw_receipt_slip(canvas: &mut Canvas, rect: Rect, receipt: Receipt) {
    let theme = canvas.theme.to_print_theme();
    canvas.draw_nested_page(rect, CARD_SIZE, theme, |canvas| draw_slip_contents(canvas, receipt));
}

fn draw_slip_contents(canvas: &mut Canvas, receipt: Receipt) {
    let museum = &canvas.view.appearance.settings.museum;
    let explanation = canvas
        .language
        .format_message("receipt-about", [("contact", (&museum.contact).into())]);
    canvas.draw_panel(
        Rect::from_min_size(Pos2::ZERO, CARD_SIZE),
        canvas.theme.background,
        Stroke::NONE,
    );
    canvas.draw_text(
        Rect::from_min_size(pos2(30.0, 40.0), vec2(960.0, 130.0)),
        &receipt.to_string(),
        canvas
            .create_text_style(HEADLINE_FONT_SIZE + 4.0)
            .with_bold_font()
            .with_centre_alignment(),
    );
    draw_qr_code(
        canvas,
        Rect::from_min_size(pos2(20.0, 190.0), vec2(450.0, 450.0)),
        receipt,
    );
    canvas.draw_paragraphs(
        Rect::from_min_size(pos2(490.0, 210.0), vec2(490.0, 410.0)),
        &[
            (
                &museum.name,
                canvas.create_text_style(TITLE_FONT_SIZE - 8.0).with_bold_font(),
            ),
            (&explanation, canvas.create_text_style(LABEL_FONT_SIZE + 2.0)),
            (
                &canvas.language.get_text("receipt-private"),
                canvas
                    .create_text_style(BODY_FONT_SIZE + 2.0)
                    .with_colour(canvas.theme.muted_text),
            ),
        ],
    );
}

/// `rect` includes the quiet zone.
fn draw_qr_code(canvas: &Canvas, rect: Rect, receipt: Receipt) {
    let Ok(code) = qrcode::QrCode::with_error_correction_level(receipt.to_string(), qrcode::EcLevel::M) else {
        return;
    };
    let column_count = code.width();
    let module_size = rect.size() / (column_count + 2 * QR_QUIET_ZONE_MODULES) as f32;
    let mut mesh = Mesh::default();
    for (module_index, colour) in code.to_colors().into_iter().enumerate() {
        if colour == qrcode::Color::Dark {
            let column = module_index % column_count + QR_QUIET_ZONE_MODULES;
            let row = module_index / column_count + QR_QUIET_ZONE_MODULES;
            let corner = rect.min + module_size * vec2(column as f32, row as f32);
            mesh.add_colored_rect(Rect::from_min_size(corner, module_size), Color32::BLACK);
        }
    }
    canvas.draw_shape(mesh);
}
