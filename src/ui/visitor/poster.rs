//! The poster, for the screen and the printer. Visitors share it, so it never contains the receipt code.

use eframe::egui::{Align2, Pos2, Rect, Stroke, Vec2, pos2, vec2};

use crate::ui::UiAction;
use crate::ui::theme::{BODY_FONT_SIZE, DISPLAY_FONT_SIZE, LABEL_FONT_SIZE, TITLE_FONT_SIZE, Theme};
use crate::ui::widgets::chronophotograph::Chronophotograph;
use crate::ui::widgets::stage::Stage;
use crate::ui::widgets::{AgeTexts, ButtonKind, Canvas, TouchButton, fit_aspect_ratio, split_off_bottom};
use crate::visit::{ResultScreen, SaveStatus, Screen, Touch, VisitResult};

/// The coordinate space of the poster and the receipt slip. It has the aspect ratio of a postcard.
pub const CARD_SIZE: Vec2 = vec2(1020.0, 680.0);
const SIDE_BUTTON_HEIGHT: f32 = 80.0;

pub fn draw_poster_page(canvas: &mut Canvas, screen: &ResultScreen) {
    let (poster_rect, mut side_rect) = canvas.split_body(if canvas.is_portrait() { 0.48 } else { 0.665 });
    draw_poster(
        canvas,
        fit_aspect_ratio(poster_rect, CARD_SIZE.x, CARD_SIZE.y),
        &screen.result,
        canvas.theme,
    );
    if let Some(button) = handle_printing(canvas) {
        canvas.draw_touch_button(split_off_bottom(&mut side_rect, SIDE_BUTTON_HEIGHT), button);
    }
    let wall_button = if screen.is_on_wall {
        TouchButton::new("on-wall", ButtonKind::Disabled, Touch::ShowOnWall)
    } else {
        TouchButton::new("wall", ButtonKind::Secondary, Touch::ShowOnWall)
    };
    canvas.draw_touch_button(split_off_bottom(&mut side_rect, SIDE_BUTTON_HEIGHT), wall_button);
    let description_id = match screen.save_status {
        SaveStatus::Saved(_) => "card-donated",
        SaveStatus::Failed => "card-failed",
        SaveStatus::NotRequested if canvas.view.is_saving_unavailable => "not-saving",
        SaveStatus::NotRequested => "card-played",
    };
    let language = canvas.language;
    canvas.draw_message(
        side_rect,
        &language.get_text("card-title"),
        &language.get_text(description_id),
    );

    let mut buttons = vec![TouchButton::new("back", ButtonKind::Secondary, Touch::Back)];
    if canvas.view.can_donate && screen.is_donatable() {
        buttons.push(TouchButton::new("donate", ButtonKind::Secondary, Touch::Donate));
    }
    buttons.push(TouchButton::new("finish", ButtonKind::Secondary, Touch::Finish));
    canvas.draw_button_bar(&buttons);
}

/// Returns the print button of the poster or the receipt, if there is a printer. Once it is pressed, requests the page.
pub fn handle_printing(canvas: &mut Canvas) -> Option<TouchButton> {
    let is_printed = match &canvas.view.screen {
        Screen::Result(screen) => screen.is_printed,
        Screen::Receipt(screen) => screen.is_printed,
        _ => false,
    };
    let button = if is_printed {
        canvas.output.actions.push(UiAction::Print);
        TouchButton::new("printed", ButtonKind::Disabled, Touch::Print)
    } else {
        TouchButton::new("print", ButtonKind::Secondary, Touch::Print)
    };
    canvas.view.has_printer.then_some(button)
}

/// `rect` must have the aspect ratio of [`CARD_SIZE`].
pub fn draw_poster(canvas: &mut Canvas, rect: Rect, result: &VisitResult, theme: Theme) {
    let museum_theme = canvas.theme;
    canvas.draw_nested_page(rect, CARD_SIZE, theme, |canvas| {
        let page_rect = Rect::from_min_size(Pos2::ZERO, CARD_SIZE);
        canvas.draw_panel(page_rect, theme.background, Stroke::new(2.0, theme.outline));
        let walk = result.get_main_walk();
        let stage_rect = Rect::from_min_max(pos2(24.0, 176.0), pos2(CARD_SIZE.x - 24.0, 566.0));
        let stage = Stage::with_height(stage_rect, 1.03 * walk.replay.height_m);
        stage.draw_floor(canvas, stage_rect.x_range());
        Chronophotograph::new(walk, stage, stage_rect.x_range()).draw_still(canvas);
        draw_poster_title(
            canvas,
            Rect::from_min_max(pos2(40.0, 20.0), pos2(CARD_SIZE.x - 40.0, 168.0)),
            result,
        );
        let footer_rect = Rect::from_min_max(pos2(40.0, 592.0), pos2(CARD_SIZE.x - 40.0, 660.0));
        // The logo is made for the museum's background, so a print keeps that behind it.
        if theme.background != museum_theme.background {
            canvas.draw_panel(
                footer_rect.expand2(vec2(22.0, 6.0)),
                museum_theme.background,
                Stroke::NONE,
            );
            canvas.theme = museum_theme;
        }
        draw_poster_footer(canvas, footer_rect);
    });
}

fn draw_poster_title(canvas: &mut Canvas, rect: Rect, result: &VisitResult) {
    let language = canvas.language;
    let title_style = canvas.create_text_style(TITLE_FONT_SIZE + 6.0).with_bold_font();
    if result.age.is_none() {
        return canvas.draw_text(rect, &language.get_text("poster-portrait"), title_style);
    }
    let texts = AgeTexts::new(language, result);
    let (title_rect, estimate_rect) = rect.split_left_right_at_fraction(0.56);
    let range_style = canvas
        .create_text_style(BODY_FONT_SIZE)
        .with_colour(canvas.theme.muted_text);
    canvas.draw_paragraphs(
        title_rect,
        &[
            (&language.get_text("card-guess"), title_style),
            (&texts.range, range_style),
        ],
    );
    let estimate_style = (canvas.create_text_style(DISPLAY_FONT_SIZE).with_bold_font())
        .with_alignment(Align2::RIGHT_CENTER)
        .with_colour(canvas.theme.accent);
    canvas.draw_text(estimate_rect, &texts.estimate, estimate_style);
}

fn draw_poster_footer(canvas: &mut Canvas, rect: Rect) {
    let view = canvas.view;
    let language = canvas.language;
    let (mut museum_rect, date_rect) = rect.split_left_right_at_fraction(0.72);
    museum_rect.min.x += canvas.draw_logo(museum_rect.with_max_x(museum_rect.left() + 200.0));
    let name = &view.appearance.settings.museum.name;
    let name = if view.is_simulated {
        format!("{name} ({})", language.get_text("simulation"))
    } else {
        name.clone()
    };
    canvas.draw_text(museum_rect, &name, canvas.create_text_style(LABEL_FONT_SIZE - 2.0));
    let date = language.format_message(
        "poster-date",
        [
            ("day", view.today.day().into()),
            ("month", view.today.month().into()),
            ("year", view.today.year().to_string().into()),
        ],
    );
    let date_style = canvas
        .create_text_style(BODY_FONT_SIZE)
        .with_colour(canvas.theme.muted_text);
    canvas.draw_text(date_rect, &date, date_style.with_alignment(Align2::RIGHT_CENTER));
}
