//! The camera tab: the live preview, the frame rate and the state of the beams.

use eframe::egui::{Rect, Shape, Stroke, lerp};

use crate::capture::LaneSide;
use crate::station::StaffCommand;
use crate::station::health::Severity;
use crate::ui::theme::{BODY_FONT_SIZE, SMALL_FONT_SIZE, get_severity_colour};
use crate::ui::widgets::Canvas;
use crate::vision::MEASUREMENT_ZONE;

pub fn draw_camera_tab(canvas: &mut Canvas) {
    let (preview_rect, side_rect) = canvas.split_body(0.62);
    draw_camera_preview(canvas, preview_rect);
    let language = canvas.language;
    let fps = canvas.vision_snapshot.fps.round();
    let status_text = format!(
        "{}\n{}\n{}",
        language.format_message("staff-frame-rate", [("fps", fps.into())]),
        format_beam_status(canvas, LaneSide::Left),
        format_beam_status(canvas, LaneSide::Right)
    );
    let help_text = &language.get_text("staff-camera-help");
    canvas.draw_paragraphs(
        side_rect.with_max_y(side_rect.bottom() - 96.0),
        &[
            (&status_text, canvas.create_text_style(BODY_FONT_SIZE - 2.0)),
            (
                help_text,
                canvas
                    .create_text_style(SMALL_FONT_SIZE)
                    .with_colour(canvas.theme.muted_text),
            ),
        ],
    );
    let items = [("staff-learn-lane", StaffCommand::ResetBackground)];
    if let Some(command) = canvas.draw_console_menu(side_rect, &items) {
        canvas.emit_staff_command(command.clone());
    }
}

pub fn format_beam_status(canvas: &Canvas, side: LaneSide) -> String {
    let snapshot = canvas.vision_snapshot;
    let state_id = if snapshot.is_beam_broken[side as usize] {
        "staff-beam-broken"
    } else {
        "staff-beam-clear"
    };
    let arguments = [
        ("state", canvas.language.get_text(state_id).into()),
        ("count", snapshot.beam_break_counts[side as usize].into()),
    ];
    canvas.language.format_message(&format!("staff-{side}-beam"), arguments)
}

/// Draws the camera image, overlaid with the silhouettes and the boundaries of [`MEASUREMENT_ZONE`]. A boundary is
/// highlighted while the beam on its side is broken.
pub fn draw_camera_preview(canvas: &mut Canvas, rect: Rect) {
    let image_rect = canvas.fit_camera_rect(rect);
    canvas.draw_camera_image(image_rect);
    canvas.draw_silhouettes(
        canvas.vision_snapshot.silhouettes.iter(),
        canvas.compute_camera_transform(image_rect),
        image_rect,
        canvas.theme.accent.gamma_multiply(0.7),
    );
    let boundaries = [*MEASUREMENT_ZONE.start(), *MEASUREMENT_ZONE.end()];
    for (x_fraction, is_beam_broken) in boundaries.into_iter().zip(canvas.vision_snapshot.is_beam_broken) {
        let stroke = if is_beam_broken {
            Stroke::new(8.0, get_severity_colour(Severity::Fault))
        } else {
            Stroke::new(2.0, canvas.theme.text)
        };
        let x = lerp(image_rect.x_range(), x_fraction as f32);
        canvas.draw_shape(Shape::vline(x, image_rect.y_range(), stroke));
    }
}
