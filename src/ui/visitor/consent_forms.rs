//! A donation's screens: the consent form, staff's confirmation of a guardian, and the confirmation of a new walk.

use eframe::egui::{Align2, Rect};

use crate::age::{Gender, StatedAge};
use crate::ui::theme::{BODY_FONT_SIZE, ITEM_SPACING, LABEL_FONT_SIZE, SMALL_FONT_SIZE};
use crate::ui::widgets::stage::draw_walker_in_place;
use crate::ui::widgets::{ButtonKind, Canvas, Checkbox, TouchButton, split_into_grid, split_off_bottom, split_off_top};
use crate::visit::{DonorForm, PIN_LENGTH_RANGE, PinResult, Purpose, Touch, VisitResult, WalkOwnership};

const SMALL_BUTTON_HEIGHT: f32 = 58.0;
const COLUMN_GAP: f32 = 26.0;
/// A longer wording gets more of the page. UTF-8 bytes approximate its width in both Latin and Japanese script.
const MAX_SHORT_WORDING_BYTES: usize = 420;

/// Displays `form.terms.wording`, which is the exact text that the record will store.
pub fn draw_consent_form(canvas: &mut Canvas, form: &DonorForm) {
    let mut text_rect = canvas.get_body_rect();
    let is_wording_long = form.terms.wording.text.len() > MAX_SHORT_WORDING_BYTES;
    let (contents_rect, purposes_rect);
    if canvas.is_portrait() {
        contents_rect = split_off_top(&mut text_rect, 280.0);
        purposes_rect = split_off_bottom(&mut text_rect, if is_wording_long { 170.0 } else { 250.0 });
    } else {
        let [contents_width, purposes_width] = if is_wording_long {
            [310.0, 250.0]
        } else {
            [380.0, 310.0]
        };
        contents_rect = text_rect.with_max_x(text_rect.left() + contents_width);
        purposes_rect = text_rect.with_min_x(text_rect.right() - purposes_width);
        text_rect.min.x = contents_rect.right() + COLUMN_GAP;
        text_rect.max.x = purposes_rect.left() - COLUMN_GAP;
    }
    draw_wording(canvas, text_rect, form);
    draw_purposes(canvas, purposes_rect, form);

    // Both answers have one size and one style.
    let button_rects = canvas.lay_out_button_bar(2);
    canvas.draw_touch_button(
        button_rects[0],
        TouchButton::new("decline", ButtonKind::Secondary, Touch::Decline),
    );
    let wording = &form.terms.wording;
    let agree_label = if form.needs_guardian() {
        &wording.guardian_agrees
    } else {
        &wording.agree
    };
    let agree_kind = if form.purposes.has_any() {
        ButtonKind::Secondary
    } else {
        ButtonKind::Disabled
    };
    if canvas.draw_button(button_rects[1], agree_label, agree_kind) {
        canvas.emit_touch(Touch::Agree);
    }
    draw_record_contents(canvas, contents_rect, form);
}

fn draw_wording(canvas: &mut Canvas, rect: Rect, form: &DonorForm) {
    let wording = &form.terms.wording;
    let title_id = if form.needs_guardian() {
        "consent-title-guardian"
    } else {
        "consent-title"
    };
    let create_style = |font_size| canvas.create_text_style(font_size).with_announcement();
    let paragraphs = [
        (
            &*canvas.language.get_text(title_id),
            create_style(LABEL_FONT_SIZE + 2.0).with_bold_font(),
        ),
        (&wording.text, create_style(BODY_FONT_SIZE - 2.0)),
        (
            &wording.controller_notice,
            create_style(SMALL_FONT_SIZE + 1.0).with_colour(canvas.theme.muted_text),
        ),
    ];
    canvas.draw_paragraphs(rect, &paragraphs);
}

fn draw_purposes(canvas: &mut Canvas, mut rect: Rect, form: &DonorForm) {
    let wording = &form.terms.wording;
    let title_rect = split_off_top(&mut rect, if canvas.is_portrait() { 36.0 } else { 70.0 });
    let title_style = canvas.create_text_style(BODY_FONT_SIZE - 2.0).with_bold_font();
    canvas.draw_text(title_rect, &canvas.language.get_text("purposes-title"), title_style);
    let options = [
        (&wording.age_purpose, Purpose::Age),
        (&wording.recognition_purpose, Purpose::Recognition),
    ];
    for ((label, purpose), rect) in options.into_iter().zip(split_into_grid(rect, 1, 2, ITEM_SPACING)) {
        let is_checked = form.purposes.has_purpose(purpose);
        if canvas.draw_checkbox(rect, Checkbox { label, is_checked }) {
            canvas.emit_touch(Touch::Toggle(purpose));
        }
    }
}

/// Shows the images that the record would hold, as they are stored, and its age and gender, which can be changed.
fn draw_record_contents(canvas: &mut Canvas, mut rect: Rect, form: &DonorForm) {
    let language = canvas.language;
    let title_style = canvas.create_text_style(BODY_FONT_SIZE - 2.0).with_bold_font();
    canvas.draw_text(
        split_off_top(&mut rect, 36.0),
        &language.get_text("kept-title"),
        title_style,
    );
    rect.min.y -= ITEM_SPACING / 2.0;
    let (image_rect, mut details_rect) = if canvas.is_portrait() {
        let (left, right) = rect.split_left_right_at_fraction(0.36);
        (left, right.with_min_x(right.left() + ITEM_SPACING))
    } else {
        (split_off_top(&mut rect, 170.0), rect)
    };
    draw_stored_images(canvas, image_rect, &form.result);

    let gender_rect = split_off_bottom(&mut details_rect, SMALL_BUTTON_HEIGHT);
    details_rect.max.y += ITEM_SPACING * 0.75;
    let gender_title_rect = split_off_bottom(&mut details_rect, 30.0);
    details_rect.max.y += ITEM_SPACING / 2.0;
    let age_rect = split_off_bottom(&mut details_rect, SMALL_BUTTON_HEIGHT);
    details_rect.max.y += ITEM_SPACING / 2.0;
    let text_style = (canvas
        .create_text_style(SMALL_FONT_SIZE)
        .with_alignment(Align2::LEFT_CENTER))
    .with_colour(canvas.theme.muted_text);
    let silhouette_count: usize = form.result.walks.iter().map(|walk| walk.silhouettes.len()).sum();
    let (contents, colour) = match canvas.view.walk_ownership {
        WalkOwnership::Continuous => (
            language.format_message("kept-about", [("count", silhouette_count.into())]),
            canvas.theme.muted_text,
        ),
        WalkOwnership::Uncertain => (language.get_text("consent-walk-again"), canvas.theme.accent),
    };
    canvas.draw_text(
        details_rect,
        &contents,
        text_style.with_colour(colour).with_announcement(),
    );
    let age_label = language.format_message("kept-age", [("age", form.age_statement.age.0.into())]);
    if canvas.draw_button(age_rect, &age_label, ButtonKind::Secondary) {
        canvas.emit_touch(Touch::EnterAge);
    }
    canvas.draw_text(gender_title_rect, &language.get_text("kept-gender"), text_style);
    let genders = [
        ("female", Gender::Female),
        ("male", Gender::Male),
        ("other-gender", Gender::Other),
    ];
    for ((message_id, gender), rect) in genders.into_iter().zip(split_into_grid(gender_rect, 3, 1, 8.0)) {
        let is_selected = form.gender == Some(gender);
        let button = TouchButton::new(message_id, ButtonKind::Toggle { is_selected }, Touch::Gender(gender));
        canvas.draw_touch_button(rect, button);
    }
}

/// Plays the silhouettes of each pass, beside the GEI.
fn draw_stored_images(canvas: &mut Canvas, rect: Rect, result: &VisitResult) {
    let time_s = canvas.get_loop_time_s();
    let mut cells = split_into_grid(rect, result.walks.len() + 1, 1, 0.0);
    for (walk, cell) in result.walks.iter().zip(&mut cells) {
        let duration_s = walk.silhouettes.last().map_or(0.0, |last| last.time_s).max(0.1);
        canvas.draw_silhouette_frame(cell, walk, &walk.silhouettes, time_s % duration_s, canvas.theme.accent);
    }
    let walk = result.get_main_walk();
    for cell in cells {
        canvas.draw_gei(cell, walk, &walk.gei, 1.0);
    }
}

pub fn draw_guardian_form(canvas: &mut Canvas, form: &DonorForm, digit_count: usize, pin_result: Option<PinResult>) {
    let (mut prompt_rect, keypad_rect) = canvas.split_body(0.55);
    let language = canvas.language;
    let description = match pin_result {
        None | Some(PinResult::Correct) => {
            language.format_message("guardian-confirms", [("age", form.age_statement.age.0.into())])
        }
        Some(PinResult::Incorrect) => language.get_text("pin-wrong"),
        Some(PinResult::Throttled { seconds }) => language.format_message("pin-wait", [("seconds", seconds.into())]),
        Some(PinResult::NotSet) => language.get_text("pin-not-set"),
    };
    // Staff can check that the figure is the child before them.
    let figure_rect = prompt_rect.with_max_x(prompt_rect.left() + 170.0);
    prompt_rect.min.x = figure_rect.right() + ITEM_SPACING;
    let walk = form.result.get_main_walk();
    canvas.draw_gei(figure_rect, walk, &walk.gei, 1.0);
    canvas.draw_input_prompt(
        prompt_rect,
        &language.get_text("guardian-title"),
        &canvas.append_demo_pin(description),
        &"•".repeat(digit_count),
    );
    for touch in canvas.draw_numeric_keypad(keypad_rect, &language.get_text("delete")) {
        canvas.emit_touch(touch);
    }
    let has_valid_length = PIN_LENGTH_RANGE.contains(&digit_count);
    canvas.draw_button_bar(&[
        TouchButton::new("decline", ButtonKind::Secondary, Touch::Decline),
        TouchButton::new("confirm-pin", ButtonKind::from_enabled(has_valid_length), Touch::Next),
    ]);
}

/// Displays all of `result.walks`, because all of them are stored.
pub fn draw_confirmation_screen(canvas: &mut Canvas, result: &VisitResult, stated_age: StatedAge) {
    let (stage_rect, text_rect) = canvas.split_body(0.55);
    for (walk, rect) in (result.walks.iter()).zip(split_into_grid(stage_rect, result.walks.len(), 1, 0.0)) {
        draw_walker_in_place(canvas, rect, &walk.replay);
    }
    let consent_text = (canvas.language).format_message("confirm-consent", [("age", stated_age.0.into())]);
    let description = format!("{consent_text} {}", canvas.language.get_text("confirm-about"));
    canvas.draw_message(text_rect, &canvas.language.get_text("confirm-title"), &description);
    canvas.draw_button_bar(&[
        TouchButton::new("not-me", ButtonKind::Secondary, Touch::RejectWalk),
        TouchButton::new("do-not-save", ButtonKind::Secondary, Touch::Decline),
        TouchButton::new("thats-me", ButtonKind::Secondary, Touch::ConfirmWalk),
    ]);
}
