//! The statistics tab's panel for one month or year, and its button that copies the report to a USB drive.

use eframe::egui::Rect;
use jiff::civil::Date;
use jiff::{Span, ToSpan, ZonedDateTime};

use crate::station::StaffCommand;
use crate::station::statistics::{BoothStatistics, DateRange, PeriodCounts};
use crate::ui::theme::{BODY_FONT_SIZE, SMALL_FONT_SIZE};
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid};

const BUTTON_GAP: f32 = 10.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum PeriodUnit {
    #[default]
    Month,
    Year,
}

#[derive(Default)]
pub struct PeriodPanel {
    unit: PeriodUnit,
    /// A date in the selected period. `None` selects today's.
    anchor_date: Option<Date>,
}

impl PeriodPanel {
    pub fn draw_panel(&mut self, canvas: &mut Canvas, rect: Rect, statistics: &BoothStatistics) {
        let today = ZonedDateTime::now().date();
        let anchor_date = self.anchor_date.unwrap_or(today);
        let (first_date, last_date, step): (Date, Date, Span) = match self.unit {
            PeriodUnit::Month => (anchor_date.first_of_month(), anchor_date.last_of_month(), 1.month()),
            PeriodUnit::Year => (anchor_date.first_of_year(), anchor_date.last_of_year(), 1.year()),
        };
        let range = DateRange {
            from: Some(first_date),
            until: Some(last_date),
        };
        let (text_rect, buttons_rect) = if canvas.is_portrait() {
            rect.split_left_right_at_fraction(0.45)
        } else {
            rect.split_top_bottom_at_fraction(0.55)
        };
        self.draw_counts(
            canvas,
            text_rect,
            first_date,
            &PeriodCounts::from_daily_counts(&statistics.visit_counts.daily, range),
        );

        let row_rects: Vec<Rect> = split_into_grid(buttons_rect, 1, 3, BUTTON_GAP).collect();
        let step_rects: Vec<Rect> = split_into_grid(row_rects[0], 2, 1, BUTTON_GAP).collect();
        if canvas.draw_console_button(step_rects[0], "figures-earlier", ButtonKind::Secondary) {
            self.anchor_date = Some(anchor_date.saturating_sub(step));
        }
        if canvas.draw_console_button(step_rects[1], "figures-later", ButtonKind::Secondary) {
            self.anchor_date = Some(anchor_date.saturating_add(step).min(today));
        }
        let is_selected = self.unit == PeriodUnit::Year;
        if canvas.draw_console_button(row_rects[1], "figures-whole-year", ButtonKind::Toggle { is_selected }) {
            self.unit = if is_selected {
                PeriodUnit::Month
            } else {
                PeriodUnit::Year
            };
        }
        if canvas.draw_console_button(row_rects[2], "figures-copy", ButtonKind::Secondary) {
            canvas.emit_staff_command(StaffCommand::CopyReportToUsb(range));
        }
    }

    fn draw_counts(&self, canvas: &mut Canvas, rect: Rect, first_date: Date, period: &PeriodCounts) {
        let title = first_date
            .strftime(if self.unit == PeriodUnit::Month { "%Y-%m" } else { "%Y" })
            .to_string();
        let downtime_h = period.downtime_s.values().sum::<u64>() as f64 / 3600.0;
        let is_withheld = period.visit_count > 0 && period.details.pooled_visits == 0;
        let format_detail = |count: u64| if is_withheld { "–".into() } else { count.into() };
        let arguments = [
            ("visits", period.visit_count.into()),
            ("measured", format_detail(period.details.measured)),
            ("repeats", format_detail(period.details.repeat_walks)),
            ("donations", format_detail(period.details.donations)),
            ("hours", canvas.language.format_decimal(downtime_h, 1).into()),
        ];
        let counts_text = canvas.language.format_message("figures-period", arguments);
        canvas.draw_paragraphs(
            rect,
            &[
                (&title, canvas.create_text_style(BODY_FONT_SIZE + 4.0).with_bold_font()),
                (&counts_text, canvas.create_text_style(SMALL_FONT_SIZE)),
            ],
        );
    }
}
