//! Searches for a record by visit date and stated age, for a donor who has lost the receipt.

use eframe::egui::Rect;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::controls::DialogState;
use super::record_panels::format_donor_features;
use super::texts::{format_date, get_titled_text};
use crate::age::StatedAge;
use crate::station::StaffCommand;
use crate::store::{RecordQuery, RecordSummary};
use crate::ui::theme::SMALL_FONT_SIZE;
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid, split_off_bottom, split_off_top};

const RESULTS_PER_PAGE: usize = 6;
const INITIAL_AGE_YEARS: u8 = 10;

pub struct RecordSearchForm {
    day: Date,
    stated_age: u8,
    page_index: usize,
}

impl RecordSearchForm {
    pub fn new() -> Self {
        Self {
            day: jiff::ZonedDateTime::now().date(),
            stated_age: INITIAL_AGE_YEARS,
            page_index: 0,
        }
    }

    pub fn draw_dialog(&mut self, canvas: &mut Canvas) -> DialogState {
        let (results_rect, mut form_rect) = canvas.split_body(0.5);
        let back_button_rect = split_off_bottom(&mut form_rect, 64.0);
        self.draw_criteria(canvas, form_rect);

        let staff_view = &canvas.view.staff;
        if let Ok(query) = RecordQuery::for_day(self.day, Some(StatedAge(self.stated_age)))
            && staff_view.search_query != Some(query)
        {
            self.page_index = 0;
            canvas.emit_staff_command(StaffCommand::FindRecords(query));
        } else if let Some(summaries) = &staff_view.search_results {
            self.draw_results(canvas, results_rect, summaries);
        }
        if canvas.draw_console_button(back_button_rect, "staff-back", ButtonKind::Secondary) {
            DialogState::Closed
        } else {
            DialogState::Open
        }
    }

    fn draw_criteria(&mut self, canvas: &mut Canvas, mut rect: Rect) {
        canvas.draw_text(
            split_off_top(&mut rect, 70.0),
            &canvas.language.get_text("staff-search-about"),
            canvas
                .create_text_style(SMALL_FONT_SIZE + 2.0)
                .with_colour(canvas.theme.muted_text),
        );
        let row_rects: Vec<Rect> = split_into_grid(rect, 1, 2, 16.0).collect();
        let day_text = format_date(canvas.language, self.day);
        let day_delta = canvas.draw_stepper(row_rects[0], &day_text, &[-30, -7, -1, 1, 7, 30], "staff-unit-days");
        let age_text = canvas
            .language
            .format_message("staff-stated-age", [("age", self.stated_age.into())]);
        let age_delta = canvas.draw_stepper(row_rects[1], &age_text, &[-10, -1, 1, 10], "staff-unit-years");
        self.day = self.day.saturating_add(day_delta.days());
        self.stated_age = self
            .stated_age
            .saturating_add_signed(age_delta)
            .clamp(*StatedAge::VALID_RANGE.start(), *StatedAge::VALID_RANGE.end());
    }

    fn draw_results(&mut self, canvas: &mut Canvas, mut rect: Rect, summaries: &[RecordSummary]) {
        if summaries.is_empty() {
            let (title, description) = get_titled_text(canvas.language, "staff-search-empty");
            return canvas.draw_message(rect, &title, &description);
        }
        let footer_rect = split_off_bottom(&mut rect, 64.0);
        let last_page_index = (summaries.len() - 1) / RESULTS_PER_PAGE;
        self.page_index = self.page_index.min(last_page_index);
        let row_rects = split_into_grid(rect, 1, RESULTS_PER_PAGE, 6.0);
        for (summary, row_rect) in summaries[self.page_index * RESULTS_PER_PAGE..].iter().zip(row_rects) {
            let local_time = summary.creation_time.to_zoned_datetime(TimeZone::system());
            let label = format!(
                "{}, {}",
                local_time.strftime("%R"),
                format_donor_features(canvas.language, summary)
            );
            if canvas.draw_button(row_rect, &label, ButtonKind::Secondary) {
                canvas.emit_staff_command(StaffCommand::OpenRecord(summary.id));
            }
        }

        let footer_cells: Vec<Rect> = split_into_grid(footer_rect, 3, 1, 12.0).collect();
        let count_style = canvas.create_text_style(SMALL_FONT_SIZE + 2.0).with_centre_alignment();
        let count_text = canvas
            .language
            .format_message("staff-search-count", [("count", summaries.len().into())]);
        canvas.draw_text(footer_cells[1], &count_text, count_style);
        if self.page_index > 0
            && canvas.draw_console_button(footer_cells[0], "staff-search-earlier", ButtonKind::Secondary)
        {
            self.page_index -= 1;
        } else if self.page_index < last_page_index
            && canvas.draw_console_button(footer_cells[2], "staff-search-later", ButtonKind::Secondary)
        {
            self.page_index += 1;
        }
    }
}
