//! The title, the bottom bar and the controls that the set-up pages share.

use eframe::egui::{Rect, vec2};

use crate::settings::{SettingEdit, Settings};
use crate::station::StaffCommand;
use crate::station::staff::setup::SetupCommand;
use crate::ui::staff::language_switch::split_header;
use crate::ui::staff::texts::format_notice;
use crate::ui::theme::{BODY_FONT_SIZE, ITEM_SPACING, SMALL_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid, split_off_top};

/// The height of a control, in page units. It is below the height at which buttons get a large label.
pub const ROW_HEIGHT: f32 = 64.0;
pub const CONTROL_GAP: f32 = 10.0;
const CAPTION_HEIGHT: f32 = 30.0;
const BAR_BUTTON_WIDTH: f32 = 230.0;
/// A field's value is abbreviated to this number of characters.
const MAX_PREVIEW_LENGTH: usize = 60;

/// The areas of the bottom bar.
pub struct PageBar {
    pub left_button_rect: Rect,
    pub message_rect: Rect,
    pub right_button_rect: Rect,
}

impl<'a> Canvas<'a> {
    pub(super) fn get_booth_settings(&self) -> &'a Settings {
        &self.view.appearance.settings
    }

    pub(super) fn emit_setup_command(&mut self, command: SetupCommand) {
        self.emit_staff_command(StaffCommand::Setup(command));
    }

    pub(super) fn save_setting_edits(&mut self, edits: impl Into<Vec<SettingEdit>>) {
        self.emit_setup_command(SetupCommand::SaveSettings(edits.into()));
    }

    pub(super) fn draw_page_title(&mut self, title: &str) {
        let style = self
            .create_text_style(BODY_FONT_SIZE + 4.0)
            .with_bold_font()
            .with_announcement();
        self.draw_text(split_header(self).0, title, style);
    }

    pub(super) fn lay_out_page_bar(&self) -> PageBar {
        let bar_rect = self.get_button_bar_rect();
        let (message_rect, row_rect, button_width) = if self.is_portrait() {
            let (upper_rect, lower_rect) =
                bar_rect.split_top_bottom_at_y(bar_rect.bottom() - ROW_HEIGHT - ITEM_SPACING);
            (
                upper_rect,
                lower_rect.with_min_y(bar_rect.bottom() - ROW_HEIGHT),
                (bar_rect.width() - ITEM_SPACING) / 2.0,
            )
        } else {
            let row_rect = Rect::from_center_size(bar_rect.center(), vec2(bar_rect.width(), ROW_HEIGHT));
            (
                bar_rect.shrink2(vec2(BAR_BUTTON_WIDTH + ITEM_SPACING, 0.0)),
                row_rect,
                BAR_BUTTON_WIDTH,
            )
        };
        PageBar {
            left_button_rect: row_rect.with_max_x(row_rect.left() + button_width),
            message_rect,
            right_button_rect: row_rect.with_min_x(row_rect.right() - button_width),
        }
    }

    /// Draws the latest notice, if there is one, above `hint`.
    pub(super) fn draw_bar_message(&mut self, hint: &str) {
        let notice = self
            .view
            .staff
            .notice
            .as_ref()
            .map_or_default(|notice| format_notice(self.language, notice));
        let style = self.create_text_style(SMALL_FONT_SIZE).with_centre_alignment();
        let notice_style = style
            .with_bold_font()
            .with_colour(self.theme.accent)
            .with_announcement();
        // An error needs the whole area.
        let hint = if notice.len() > MAX_PREVIEW_LENGTH { "" } else { hint };
        self.draw_paragraphs(
            self.lay_out_page_bar().message_rect,
            &[(&notice, notice_style), (hint, style)],
        );
    }

    /// Draws a dialog's bar, with "Cancel" on the left. Returns whether that was clicked.
    pub(super) fn draw_cancel_button(&mut self, hint: &str) -> bool {
        self.draw_bar_message(hint);
        self.draw_console_button(
            self.lay_out_page_bar().left_button_rect,
            "staff-cancel",
            ButtonKind::Secondary,
        )
    }

    /// Draws the button on the right of the bar. Returns whether it was clicked.
    pub(super) fn draw_forward_button(&mut self, message_id: &str, kind: ButtonKind) -> bool {
        self.draw_console_button(self.lay_out_page_bar().right_button_rect, message_id, kind)
    }

    /// Takes `height` from the top of `rect` for an explanation.
    pub(super) fn draw_help_text(&mut self, rect: &mut Rect, height: f32, text: &str) {
        let style = self
            .create_text_style(SMALL_FONT_SIZE + 2.0)
            .with_colour(self.theme.muted_text);
        self.draw_text(split_off_top(rect, height), text, style);
    }

    /// Takes a caption and the rows for `count` controls from the top of `rect`. Returns the controls' areas.
    pub(super) fn lay_out_group(
        &mut self,
        rect: &mut Rect,
        caption_id: &str,
        count: usize,
        column_count: usize,
    ) -> Vec<Rect> {
        let style = self.create_text_style(SMALL_FONT_SIZE + 2.0).with_bold_font();
        self.draw_text(
            rect.with_max_y(rect.top() + CAPTION_HEIGHT),
            &self.language.get_text(caption_id),
            style,
        );
        rect.min.y += CAPTION_HEIGHT + 4.0;
        lay_out_rows(rect, count, column_count)
    }

    /// Draws a row of radio buttons, each with a message id and a value. Returns a newly selected value.
    pub(super) fn draw_choice<T: Copy + PartialEq>(
        &mut self,
        rect: &mut Rect,
        caption_id: &str,
        options: &[(&str, T)],
        current: T,
    ) -> Option<T> {
        let button_rects = self.lay_out_group(rect, caption_id, options.len(), options.len());
        let mut selection = None;
        for (&(message_id, value), button_rect) in options.iter().zip(button_rects) {
            let is_selected = value == current;
            if self.draw_console_button(button_rect, message_id, ButtonKind::Toggle { is_selected }) && !is_selected {
                selection = Some(value);
            }
        }
        selection
    }

    /// Draws a button that shows a setting's `name` and `value`. Returns whether it was clicked.
    pub(super) fn draw_field_button(&mut self, rect: Rect, name: &str, value: &str) -> bool {
        let mut preview: String = value.replace('\n', " ").chars().take(MAX_PREVIEW_LENGTH).collect();
        if value.is_empty() {
            preview = self.language.get_text("setup-not-set");
        } else if value.chars().count() > MAX_PREVIEW_LENGTH {
            preview.push('…');
        }
        let response = self.draw_button_frame(rect, &format!("{name}: {preview}"), ButtonKind::Secondary);
        let (name_rect, value_rect) = rect.shrink2(vec2(18.0, 2.0)).split_left_right_at_fraction(0.36);
        let style = self
            .create_text_style(SMALL_FONT_SIZE + 2.0)
            .with_colour(response.foreground);
        self.draw_text(
            name_rect.with_max_x(name_rect.right() - CONTROL_GAP),
            name,
            style.with_bold_font(),
        );
        self.draw_text(value_rect, &preview, style);
        response.is_clicked
    }
}

/// Takes the rows for `count` controls from the top of `rect`, and returns the controls' areas.
pub fn lay_out_rows(rect: &mut Rect, count: usize, column_count: usize) -> Vec<Rect> {
    let row_count = count.div_ceil(column_count).max(1);
    let rows_rect = split_off_top(rect, row_count as f32 * (ROW_HEIGHT + CONTROL_GAP) - CONTROL_GAP);
    split_into_grid(rows_rect, column_count, row_count, CONTROL_GAP)
        .take(count)
        .collect()
}

pub fn take_row(rect: &mut Rect) -> Rect {
    lay_out_rows(rect, 1, 1)[0]
}

/// Detects that the station has completed a change since a dialog opened.
#[derive(Clone, Copy)]
pub struct SaveTracker {
    /// A job up to this number was started before the dialog, though it may complete while the dialog is open.
    initial_job_number: u64,
}

impl SaveTracker {
    /// Also clears the notice of the previous change.
    pub fn new(canvas: &mut Canvas) -> Self {
        canvas.emit_staff_command(StaffCommand::ClearView);
        Self {
            initial_job_number: canvas.view.staff.setup.latest_job_number,
        }
    }

    pub fn is_saved(self, canvas: &Canvas) -> bool {
        canvas.view.staff.setup.saved_job_number > self.initial_job_number
    }
}
