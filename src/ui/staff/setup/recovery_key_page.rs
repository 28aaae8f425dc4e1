//! The page that shows the recovery key until staff have typed two of its groups from their copy.

use super::frame::{SaveTracker, take_row};
use crate::station::staff::setup::{BoothInventory, KEY_GROUP_LENGTH, KeyChallenge, SetupCommand};
use crate::station::{ConsoleRole, StaffCommand};
use crate::ui::staff::controls::{DialogState, apply_keypad_input};
use crate::ui::theme::{BODY_FONT_SIZE, SMALL_FONT_SIZE, TITLE_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, split_off_top};
use crate::visit::receipt::{format_in_groups, normalise_code};

const GROUPS_PER_LINE: usize = 4;

pub fn draw_recovery_key_page(canvas: &mut Canvas, inventory: &BoothInventory) -> Option<RecoveryKeyDialog> {
    let language = canvas.language;
    let mut rect = canvas.get_body_rect();
    canvas.draw_help_text(&mut rect, 200.0, &language.get_text("setup-recovery-key-about"));
    let row_rect = take_row(&mut rect);
    if canvas.view.staff.role == ConsoleRole::Installer {
        canvas.draw_instructions(row_rect, &language.get_text("setup-key-needs-pin"), "");
    } else if !inventory.is_recovery_key_unconfirmed {
        canvas.draw_instructions(row_rect, &language.get_text("setup-key-confirmed"), "");
    } else if canvas.draw_console_button(row_rect, "setup-show-key", ButtonKind::Primary) {
        let save_tracker = SaveTracker::new(canvas);
        canvas.emit_setup_command(SetupCommand::ShowRecoveryKey);
        return Some(RecoveryKeyDialog {
            input: None,
            save_tracker,
        });
    }
    None
}

pub struct RecoveryKeyDialog {
    /// `None` while the key is displayed.
    input: Option<String>,
    save_tracker: SaveTracker,
}

impl RecoveryKeyDialog {
    pub fn draw_dialog(&mut self, canvas: &mut Canvas) -> DialogState {
        canvas.set_tab_page(("recovery key", self.input.is_some()));
        canvas.draw_page_title(&canvas.language.get_text("setup-recovery-key"));
        let key = canvas
            .view
            .staff
            .setup
            .recovery_key
            .as_deref()
            .map_or_default(normalise_code);
        let mut is_cancelled = false;
        if let Some(input) = &mut self.input {
            draw_confirmation(canvas, input, &KeyChallenge::from_key(&key));
            canvas.draw_bar_message("");
            if canvas.draw_console_button(
                canvas.lay_out_page_bar().left_button_rect,
                "setup-show-key-again",
                ButtonKind::Secondary,
            ) {
                self.input = None;
            }
        } else {
            let rect = canvas.get_body_rect();
            canvas.draw_surface(rect);
            // A line of the key must not wrap.
            let font_size = if canvas.is_portrait() {
                BODY_FONT_SIZE + 8.0
            } else {
                TITLE_FONT_SIZE + 8.0
            };
            let style = canvas
                .create_text_style(font_size)
                .with_bold_font()
                .with_centre_alignment();
            canvas.draw_text(rect.shrink(16.0), &format_key_lines(&key), style);
            is_cancelled = canvas.draw_cancel_button(&canvas.language.get_text("setup-key-write"));
            if canvas.draw_forward_button("setup-key-written", ButtonKind::from_enabled(!key.is_empty())) {
                self.input = Some(String::new());
            }
        }
        let is_closed = is_cancelled || self.save_tracker.is_saved(canvas);
        if is_closed {
            canvas.emit_staff_command(StaffCommand::ClearView);
        }
        DialogState::from_closed(is_closed)
    }
}

/// Takes no further character after a group that differs from the key, so that a copying error is located at once.
fn draw_confirmation(canvas: &mut Canvas, input: &mut String, challenge: &KeyChallenge) {
    let expected_input = challenge.expected_input.as_str();
    let (mut prompt_rect, keypad_rect) = canvas.split_body(0.42);
    let touches = canvas.draw_receipt_keypad(keypad_rect, &canvas.language.get_text("staff-delete"));
    let was_complete = input == expected_input;
    let count_matching_groups = |input: &str| {
        let groups = input
            .as_bytes()
            .chunks(KEY_GROUP_LENGTH)
            .zip(expected_input.as_bytes().chunks(KEY_GROUP_LENGTH));
        groups.take_while(|(typed, expected)| typed == expected).count()
    };
    let compute_max_length = |input: &str| {
        expected_input
            .len()
            .min(KEY_GROUP_LENGTH * (count_matching_groups(input) + 1))
    };
    for touch in touches {
        let max_length = compute_max_length(input);
        apply_keypad_input(input, &[touch], max_length);
    }
    if input == expected_input && !was_complete {
        canvas.emit_setup_command(SetupCommand::ConfirmRecoveryKey(input.clone()));
    }

    let style = canvas.create_text_style(SMALL_FONT_SIZE + 2.0).with_announcement();
    let [first_number, second_number] = challenge.group_numbers;
    let (prompt, style) = if input != expected_input && input.len() == compute_max_length(input) {
        (
            canvas.language.get_text("setup-key-group-wrong"),
            style.with_bold_font().with_colour(canvas.theme.accent),
        )
    } else {
        (
            canvas.language.format_message(
                "setup-key-type",
                [("first", first_number.into()), ("second", second_number.into())],
            ),
            style,
        )
    };
    canvas.draw_text(split_off_top(&mut prompt_rect, 130.0), &prompt, style);
    canvas.draw_surface(prompt_rect);
    let padded_input = format!("{input:•<width$}", width = expected_input.len());
    let input_style = canvas
        .create_text_style(BODY_FONT_SIZE + 4.0)
        .with_bold_font()
        .with_centre_alignment();
    canvas.draw_text(prompt_rect.shrink(12.0), &format_key_lines(&padded_input), input_style);
}

fn format_key_lines(key: &str) -> String {
    let symbols: Vec<char> = key.chars().collect();
    let lines = symbols
        .chunks(KEY_GROUP_LENGTH * GROUPS_PER_LINE)
        .map(|line| format_in_groups(&String::from_iter(line)));
    Vec::from_iter(lines).join("\n")
}
