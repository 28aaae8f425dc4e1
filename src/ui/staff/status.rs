//! The status tab: health findings, operating modes, and confirmation of the date.

use std::cmp::Reverse;

use eframe::egui::{Rect, Shape, vec2};

use super::controls::ConfirmationChoice;
use super::texts::format_date;
use crate::settings::ExhibitMode;
use crate::station::StaffCommand;
use crate::station::health::{HealthFinding, Severity};
use crate::ui::theme::{SMALL_FONT_SIZE, get_severity_colour};
use crate::ui::widgets::Canvas;

const PAGE_ROW_COUNT: usize = 10;
const ROW_GAP: f32 = 6.0;

#[derive(Default)]
pub struct StatusTab {
    is_confirming_date: bool,
    page_index: usize,
}

enum StatusMenuItem {
    NextPage,
    CheckDate,
    Command(StaffCommand),
}

impl StatusTab {
    pub fn draw_tab(&mut self, canvas: &mut Canvas) {
        let staff_view = &canvas.view.staff;
        self.is_confirming_date &= staff_view.unconfirmed_expiry_count.is_some();
        canvas.set_tab_page(self.is_confirming_date);
        let (content_rect, menu_rect) = canvas.split_body(if canvas.is_portrait() { 0.68 } else { 0.74 });
        if self.is_confirming_date
            && let Some(expiring_count) = staff_view.unconfirmed_expiry_count
        {
            return self.draw_date_confirmation(canvas, content_rect, menu_rect, expiring_count);
        }
        let mut findings: Vec<&HealthFinding> = staff_view.findings.iter().collect();
        findings.sort_by_key(|finding| Reverse(finding.level));
        let pages = split_into_pages(&findings);
        self.page_index %= pages.len();
        let row_height = (content_rect.height() + ROW_GAP) / PAGE_ROW_COUNT as f32;
        let mut top = content_rect.top();
        for finding in pages[self.page_index] {
            let bottom = top + row_height * count_rows(finding) as f32;
            draw_finding(
                canvas,
                content_rect.with_min_y(top).with_max_y(bottom - ROW_GAP),
                finding,
            );
            top = bottom;
        }
        self.draw_status_menu(canvas, menu_rect, pages.len());
    }

    fn draw_status_menu(&mut self, canvas: &mut Canvas, rect: Rect, page_count: usize) {
        let staff_view = &canvas.view.staff;
        let mut items = Vec::new();
        if page_count > 1 {
            items.push(("status-more", StatusMenuItem::NextPage));
        }
        if staff_view.unconfirmed_expiry_count.is_some() {
            items.push(("status-check-date", StatusMenuItem::CheckDate));
        }
        items.push(if staff_view.is_paused {
            ("status-resume", StatusMenuItem::Command(StaffCommand::Resume))
        } else {
            ("status-pause", StatusMenuItem::Command(StaffCommand::Pause))
        });
        let create_mode_item = |mode| StatusMenuItem::Command(StaffCommand::OverrideMode(mode));
        items.push(if staff_view.is_walk_through {
            ("status-end-walk-through", create_mode_item(ExhibitMode::Visit))
        } else {
            ("status-start-walk-through", create_mode_item(ExhibitMode::WalkThrough))
        });
        if !canvas.view.wall_results.is_empty() {
            items.push(("status-clear-wall", StatusMenuItem::Command(StaffCommand::ClearWall)));
        }
        match canvas.draw_console_menu(rect, &items) {
            Some(StatusMenuItem::NextPage) => self.page_index += 1,
            Some(StatusMenuItem::CheckDate) => self.is_confirming_date = true,
            Some(StatusMenuItem::Command(command)) => canvas.emit_staff_command(command.clone()),
            None => {}
        }
    }

    /// `expiring_count` is the number of records that confirming the date erases.
    fn draw_date_confirmation(&mut self, canvas: &mut Canvas, text_rect: Rect, menu_rect: Rect, expiring_count: usize) {
        let language = canvas.language;
        let date = format_date(language, jiff::ZonedDateTime::now().date());
        let title = language.format_message("status-date-title", [("date", date.into())]);
        let mut description = language.get_text("status-date-about");
        if expiring_count > 0 {
            description += "\n";
            description += &language.format_message("status-date-expiry", [("count", expiring_count.into())]);
        }
        canvas.draw_message(text_rect, &title, &description);
        let items = [
            ("status-date-confirm", ConfirmationChoice::Confirm),
            ("status-date-cancel", ConfirmationChoice::Cancel),
        ];
        if let Some(&choice) = canvas.draw_console_menu(menu_rect, &items) {
            self.is_confirming_date = false;
            if choice == ConfirmationChoice::Confirm {
                canvas.emit_staff_command(StaffCommand::ConfirmDate);
            }
        }
    }
}

/// A finding that needs action has a second row for its remedy.
fn count_rows(finding: &HealthFinding) -> usize {
    if finding.level == Severity::Ok && finding.remedy.is_empty() {
        1
    } else {
        2
    }
}

/// Returns at least one page.
fn split_into_pages<'a>(findings: &'a [&'a HealthFinding]) -> Vec<&'a [&'a HealthFinding]> {
    let mut pages = Vec::new();
    let mut start_index = 0;
    let mut row_count = 0;
    for (index, finding) in findings.iter().enumerate() {
        row_count += count_rows(finding);
        if row_count > PAGE_ROW_COUNT {
            pages.push(&findings[start_index..index]);
            start_index = index;
            row_count = count_rows(finding);
        }
    }
    pages.push(&findings[start_index..]);
    pages
}

fn draw_finding(canvas: &mut Canvas, rect: Rect, finding: &HealthFinding) {
    canvas.draw_surface(rect);
    let indicator_centre = rect.left_center() + vec2(26.0, 0.0);
    canvas.draw_shape(Shape::circle_filled(
        indicator_centre,
        10.0,
        get_severity_colour(finding.level),
    ));
    let (name_rect, details_rect) = rect
        .shrink2(vec2(12.0, 2.0))
        .with_min_x(rect.left() + 48.0)
        .split_left_right_at_x(rect.left() + 190.0);
    let language = canvas.language;
    let texts = finding.translate_texts(language);
    let name = match finding.level {
        Severity::Ok => texts.part,
        Severity::Warning => format!("{}\n{}", texts.part, language.get_text("status-warning")),
        Severity::Fault => format!("{}\n{}", texts.part, language.get_text("status-fault")),
    };
    let details = language.format_message(
        "status-finding",
        [("state", texts.state.into()), ("remedy", texts.remedy.into())],
    );
    let style = canvas.create_text_style(SMALL_FONT_SIZE);
    canvas.draw_text(
        name_rect.with_max_x(name_rect.right() - ROW_GAP),
        &name,
        style.with_bold_font(),
    );
    canvas.draw_text(details_rect, details.trim(), style);
}
