//! The visitor screens: one drawing function for each variant of [`Screen`].

mod age_forms;
mod belongings;
mod body_annotations;
mod challenge;
mod consent_forms;
mod envelope;
mod finale;
mod language_menu;
mod measures;
mod poster;
mod receipt;
mod record_lookup;
mod rejection_texts;
mod reveal;
mod scrubber;
mod unavailable;
mod verdict;
mod walk_changes;
mod walk_screens;
mod walk_through;
mod welcome;

pub use finale::draw_finale;
pub use poster::{CARD_SIZE, draw_poster};
pub use receipt::draw_receipt_slip;
pub use rejection_texts::RejectionTexts;
pub use unavailable::draw_unavailable_screen;
pub use walk_screens::draw_walk_instructions;
pub use walk_through::draw_class;

use eframe::egui::Key;

use super::widgets::{ButtonKind, Canvas, TouchButton};
use crate::visit::{ResultPage, ResultScreen, Screen, Touch, UnavailableReason};
use language_menu::LanguageMenu;

const FINISH_BUTTON_WIDTH: f32 = 150.0;

pub fn draw_visitor_screen(canvas: &mut Canvas) {
    let view = canvas.view;
    if let Screen::Unavailable(reason) = &view.screen {
        if *reason != UnavailableReason::Closed {
            canvas.draw_header();
        }
        return draw_unavailable_screen(canvas, reason);
    }
    report_focus_movement(canvas);
    let language_menu = LanguageMenu::load_state(canvas);
    if language_menu.is_open() {
        canvas.draw_header();
        return language_menu.draw_options(canvas);
    }
    match view.imminent_deadline {
        Some(deadline) => unavailable::draw_timeout_warning(canvas, deadline),
        None => draw_screen_contents(canvas),
    }
    // These are drawn last, so that they follow the screen's own buttons in focus order.
    language_menu.draw_button(canvas);
    if view.imminent_deadline.is_none() && needs_finish_button(&view.screen) {
        let rect = canvas.draw_header_with_gap(FINISH_BUTTON_WIDTH);
        canvas.draw_touch_button(rect, TouchButton::new("finish", ButtonKind::Secondary, Touch::Finish));
    } else {
        canvas.draw_header();
    }
}

/// Moving the focus counts as activity, so that a visitor who needs many presses to reach a button does not time out.
fn report_focus_movement(canvas: &mut Canvas) {
    // On these screens, the touch would move the buttons.
    let has_timer = canvas.view.imminent_deadline.is_some() || matches!(canvas.view.screen, Screen::Receipt(_));
    let is_pressed = |key| canvas.ui.input(|state| state.key_pressed(key));
    if !has_timer
        && [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown]
            .into_iter()
            .any(is_pressed)
    {
        canvas.emit_touch(Touch::ExtendTimeout);
    }
}

/// Whether the header offers to end the visit, as the button bar does not.
fn needs_finish_button(screen: &Screen) -> bool {
    match screen {
        Screen::Result(screen) => screen.page != ResultPage::Poster,
        Screen::Claim { .. }
        | Screen::Rejected { .. }
        | Screen::AgeEntry { .. }
        | Screen::Consent(_)
        | Screen::Guardian { .. }
        | Screen::Confirm(..) => true,
        _ => false,
    }
}

fn draw_screen_contents(canvas: &mut Canvas) {
    match &canvas.view.screen {
        Screen::Unavailable(reason) => draw_unavailable_screen(canvas, reason),
        Screen::Welcome => welcome::draw_welcome_screen(canvas),
        Screen::Walk(prompt) => walk_screens::draw_walk_screen(canvas, *prompt),
        Screen::Rejected { reason, walk, goal } => walk_screens::draw_rejection_screen(canvas, *reason, walk, *goal),
        Screen::Claim { result, digits } => age_forms::draw_claim_screen(canvas, result, digits),
        Screen::Result(screen) => draw_result_screen(canvas, screen),
        Screen::AgeEntry { digits, purpose } => age_forms::draw_age_form(canvas, digits, *purpose),
        Screen::Consent(form) => consent_forms::draw_consent_form(canvas, form),
        Screen::Guardian {
            form,
            digit_count,
            pin_result,
        } => consent_forms::draw_guardian_form(canvas, form, *digit_count, *pin_result),
        Screen::Confirm(result, stated_age) => consent_forms::draw_confirmation_screen(canvas, result, *stated_age),
        Screen::WalkThrough(entries) => walk_through::draw_walk_through_screen(canvas, entries),
        Screen::Finale(finale) => finale::draw_finale_screen(canvas, finale),
        Screen::Receipt(screen) => receipt::draw_receipt_screen(canvas, screen),
        Screen::CodeEntry { input, error } => record_lookup::draw_code_entry_screen(canvas, input, *error),
        Screen::Record {
            record,
            is_confirming_erasure,
            ..
        } => {
            if *is_confirming_erasure {
                record_lookup::draw_erasure_confirmation_screen(canvas, record);
            } else {
                record_lookup::draw_record_screen(canvas, record);
            }
        }
        Screen::ErasureCompleted(result) => record_lookup::draw_erasure_result_screen(canvas, *result),
    }
}

fn draw_result_screen(canvas: &mut Canvas, screen: &ResultScreen) {
    match (screen.page, &screen.comparison) {
        (ResultPage::Reveal, _) => reveal::draw_reveal_page(canvas, screen),
        (ResultPage::Verdict, _) => verdict::draw_verdict_page(canvas, screen),
        (ResultPage::Belongings, _) => belongings::draw_belongings_page(canvas, &screen.result),
        (ResultPage::Measures, _) => measures::draw_measures_page(canvas, &screen.result),
        (ResultPage::Comparison, Some(comparison)) => challenge::draw_comparison_page(canvas, screen, comparison),
        (ResultPage::ChallengeSelection | ResultPage::Comparison, _) => {
            challenge::draw_selection_page(canvas, &screen.result);
        }
        (ResultPage::Poster, _) => poster::draw_poster_page(canvas, screen),
    }
}
