//! The statistics tab: visits by hour, rejections, the donors' age pyramid and the model's accuracy.

use eframe::egui::{Align2, Rect, Shape, pos2, vec2};

use super::statistics_period::PeriodPanel;
use crate::gait::RejectionReason;
use crate::station::{AgeAccuracy, BoothStatistics, GenderCounts};
use crate::ui::theme::{ITEM_SPACING, MIN_FONT_SIZE, SMALL_FONT_SIZE};
use crate::ui::widgets::{Canvas, split_into_grid, split_off_bottom, split_off_top};

type DrawChartFn = fn(&mut Canvas, Rect, &BoothStatistics);

pub fn draw_statistics_tab(canvas: &mut Canvas, period_panel: &mut PeriodPanel) {
    let Some(statistics) = &canvas.view.staff.statistics else {
        return;
    };
    let (charts_rect, period_rect) = canvas.split_body(if canvas.is_portrait() { 0.72 } else { 0.77 });
    period_panel.draw_panel(canvas, period_rect, statistics);
    let tile_rects = split_into_grid(charts_rect, 2, 2, 12.0);
    let charts: [(&str, DrawChartFn); 4] = [
        ("figures-hours", draw_hourly_visits_chart),
        ("figures-rejections", draw_rejections_chart),
        ("figures-donors", draw_age_pyramid),
        ("figures-accuracy", draw_accuracy_summary),
    ];
    let title_height = if canvas.is_portrait() { 52.0 } else { 28.0 };
    let title_style = canvas.create_text_style(SMALL_FONT_SIZE).with_bold_font();
    for ((title_id, draw_chart), tile_rect) in charts.into_iter().zip(tile_rects) {
        canvas.draw_surface(tile_rect);
        let mut inner_rect = tile_rect.shrink2(vec2(20.0, 10.0));
        canvas.draw_text(
            split_off_top(&mut inner_rect, title_height),
            &canvas.language.get_text(title_id),
            title_style,
        );
        draw_chart(
            canvas,
            inner_rect.with_min_y(inner_rect.top() - ITEM_SPACING + 4.0),
            statistics,
        );
    }
}

fn draw_hourly_visits_chart(canvas: &mut Canvas, mut rect: Rect, statistics: &BoothStatistics) {
    let axis_rect = split_off_bottom(&mut rect, 22.0).translate(vec2(0.0, -6.0));
    let visit_counts = statistics.visit_counts.totals.by_hour;
    let max_count = visit_counts.into_iter().max().unwrap_or(0).max(1);
    let peak_hour = visit_counts.iter().position(|&count| count == max_count);
    let label_style = canvas.create_text_style(MIN_FONT_SIZE + 1.0).with_centre_alignment();
    let column_rects = split_into_grid(rect.with_min_y(rect.top() + 24.0), visit_counts.len(), 1, 4.0);
    for (hour, column_rect) in column_rects.enumerate() {
        let bar_height = (column_rect.height() - 2.0) * visit_counts[hour] as f32 / max_count as f32;
        let bar_rect = column_rect.with_min_y(column_rect.bottom() - 2.0 - bar_height);
        canvas.draw_shape(Shape::rect_filled(bar_rect, 2.0, canvas.theme.secondary));
        let create_label_rect = |y| Rect::from_center_size(pos2(column_rect.center().x, y), vec2(70.0, 24.0));
        if hour.is_multiple_of(3) {
            canvas.draw_text(create_label_rect(axis_rect.center().y), &hour.to_string(), label_style);
        }
        if peak_hour == Some(hour) {
            canvas.draw_text(
                create_label_rect(bar_rect.top() - 13.0),
                &max_count.to_string(),
                label_style,
            );
        }
    }
}

fn draw_rejections_chart(canvas: &mut Canvas, rect: Rect, statistics: &BoothStatistics) {
    let counts_by_outcome = &statistics.visit_counts.totals.by_outcome;
    let get_count = |reason: RejectionReason| counts_by_outcome.get(reason.get_name()).copied().unwrap_or(0);
    let max_count = RejectionReason::ALL
        .into_iter()
        .map(get_count)
        .max()
        .unwrap_or(0)
        .max(1);
    let style = canvas.create_text_style(SMALL_FONT_SIZE - 2.0);
    let row_rects = split_into_grid(rect, 1, RejectionReason::ALL.len(), 0.0);
    for (reason, row_rect) in RejectionReason::ALL.into_iter().zip(row_rects) {
        let count = get_count(reason);
        let (name_rect, plot_rect) = row_rect.split_left_right_at_x(row_rect.left() + 160.0);
        let message_id = format!("figures-{}", reason.get_name().replace('_', "-"));
        canvas.draw_text(name_rect, &canvas.language.get_text(&message_id), style);
        let bar_width = (plot_rect.width() - 80.0) * count as f32 / max_count as f32;
        let (bar_rect, count_rect) = plot_rect.split_left_right_at_x(plot_rect.left() + 2.0 + bar_width);
        canvas.draw_shape(Shape::rect_filled(
            bar_rect.shrink2(vec2(0.0, 5.0)),
            2.0,
            canvas.theme.secondary,
        ));
        canvas.draw_text(
            count_rect.with_min_x(count_rect.left() + 8.0),
            &count.to_string(),
            style,
        );
    }
}

/// Each row centres the bar of other or unstated gender between the female and male bars.
fn draw_age_pyramid(canvas: &mut Canvas, rect: Rect, statistics: &BoothStatistics) {
    let pyramid = &statistics.age_pyramid;
    let full_width_count = pyramid
        .iter()
        .map(|counts| 2 * counts.female_count.max(counts.male_count) + counts.other_count)
        .max()
        .unwrap_or(0)
        .max(1);
    let style = canvas.create_text_style(MIN_FONT_SIZE);
    let row_rects = split_into_grid(rect, 1, pyramid.len(), 2.0);
    for ((decade, &gender_counts), row_rect) in pyramid.iter().enumerate().rev().zip(row_rects) {
        let GenderCounts {
            female_count,
            male_count,
            other_count,
        } = gender_counts;
        let (label_rect, remaining_rect) = row_rect.split_left_right_at_x(row_rect.left() + 60.0);
        let (plot_rect, counts_rect) = remaining_rect.split_left_right_at_x(remaining_rect.right() - 150.0);
        let compute_width = |count: u32| plot_rect.width() * count as f32 / full_width_count as f32;
        let mut left = plot_rect.center().x - compute_width(other_count) / 2.0 - compute_width(female_count);
        for (count, colour) in [
            (female_count, canvas.theme.accent),
            (other_count, canvas.theme.outline),
            (male_count, canvas.theme.secondary),
        ] {
            let right = left + compute_width(count);
            canvas.draw_shape(Shape::rect_filled(
                plot_rect.with_min_x(left).with_max_x(right),
                0.0,
                colour,
            ));
            left = right;
        }
        canvas.draw_text(label_rect.expand2(vec2(0.0, 3.0)), &format!("{}+", 10 * decade), style);
        canvas.draw_text(
            counts_rect.expand2(vec2(0.0, 3.0)),
            &format!("{female_count} / {other_count} / {male_count}"),
            style.with_alignment(Align2::RIGHT_CENTER),
        );
    }
}

fn draw_accuracy_summary(canvas: &mut Canvas, rect: Rect, statistics: &BoothStatistics) {
    let language = canvas.language;
    let format_accuracy = |group_id: &str, accuracy: AgeAccuracy| {
        let arguments = [
            ("group", language.get_text(group_id).into()),
            ("count", accuracy.donor_count.into()),
            (
                "years",
                language.format_decimal(accuracy.mean_absolute_error_y, 1).into(),
            ),
            (
                "percent",
                language.format_decimal(100.0 * accuracy.interval_coverage, 0).into(),
            ),
        ];
        language.format_message(
            if accuracy.donor_count == 0 {
                "figures-no-donors"
            } else {
                "figures-error"
            },
            arguments,
        )
    };
    let footnote = language.get_text(if canvas.view.is_simulated {
        "figures-simulated"
    } else {
        "figures-real"
    });
    let body_style = canvas.create_text_style(SMALL_FONT_SIZE);
    let footnote_style = canvas
        .create_text_style(SMALL_FONT_SIZE - 3.0)
        .with_colour(canvas.theme.muted_text);
    canvas.draw_paragraphs(
        rect,
        &[
            (
                &format_accuracy("figures-minors", statistics.minor_accuracy),
                body_style,
            ),
            (
                &format_accuracy("figures-adults", statistics.adult_accuracy),
                body_style,
            ),
            (&footnote, footnote_style),
        ],
    );
}
