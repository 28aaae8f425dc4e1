//! The page for the date, the time and the time zone.

use eframe::egui::Rect;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan, ZonedDateTime};

use super::frame::{ROW_HEIGHT, SaveTracker, lay_out_rows};
use super::hours_page::STEPPER_HEIGHT;
use super::keyboard::{KeyInput, OnScreenKeyboard};
use super::text_editor::KEYBOARD_HEIGHT;
use super::text_field::TextField;
use crate::settings::language::Language;
use crate::station::staff::setup::SetupCommand;
use crate::store::EARLIEST_PLAUSIBLE_TIME;
use crate::ui::staff::controls::DialogState;
use crate::ui::staff::texts::format_date;
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid, split_off_bottom, split_off_top};

const MAX_LISTED_ZONE_COUNT: usize = 4;
/// Excludes the database's legacy aliases, such as `US/Eastern`.
const ZONE_REGIONS: [&str; 10] = [
    "Europe/",
    "Asia/",
    "America/",
    "Africa/",
    "Australia/",
    "Pacific/",
    "Atlantic/",
    "Indian/",
    "Antarctica/",
    "UTC",
];

struct TimeStepper {
    unit_id: &'static str,
    /// Formats the field with `strftime`.
    format: &'static str,
    steps: &'static [i8],
    create_span: fn(i8) -> Span,
}

const TIME_STEPPERS: [TimeStepper; 5] = [
    TimeStepper {
        unit_id: "setup-year",
        format: "%Y",
        steps: &[-1, 1],
        create_span: ToSpan::years,
    },
    TimeStepper {
        unit_id: "setup-month",
        format: "%m",
        steps: &[-1, 1],
        create_span: ToSpan::months,
    },
    TimeStepper {
        unit_id: "setup-day",
        format: "%d",
        steps: &[-7, -1, 1, 7],
        create_span: ToSpan::days,
    },
    TimeStepper {
        unit_id: "setup-hour",
        format: "%H",
        steps: &[-6, -1, 1, 6],
        create_span: ToSpan::hours,
    },
    TimeStepper {
        unit_id: "setup-minute",
        format: "%M",
        steps: &[-10, -1, 1, 10],
        create_span: ToSpan::minutes,
    },
];

/// False for an implausible date, and for UTC, which is the zone of a machine that nobody has configured.
pub fn is_clock_configured() -> bool {
    jiff::Timestamp::now() >= EARLIEST_PLAUSIBLE_TIME
        && TimeZone::system()
            .iana_name()
            .is_some_and(|name| !name.ends_with("UTC"))
}

pub fn draw_clock_page(canvas: &mut Canvas) -> Option<ClockDialog> {
    let language = canvas.language;
    let now = ZonedDateTime::now().datetime();
    let mut rect = canvas.get_body_rect();
    let time_zone = TimeZone::system();
    let zone_name = time_zone.iana_name().unwrap_or_default();
    canvas.draw_message(
        split_off_top(&mut rect, 220.0),
        &format_date_time(language, now),
        zone_name,
    );
    if !canvas.view.staff.setup.can_set_clock {
        canvas.draw_help_text(&mut rect, 130.0, &language.get_text("setup-clock-unavailable"));
        return None;
    }
    canvas.draw_help_text(&mut rect, 100.0, &language.get_text("setup-clock-about"));
    let button_rects = lay_out_rows(&mut rect, 2, 2);
    let is_zone_clicked = canvas.draw_console_button(button_rects[0], "setup-change-zone", ButtonKind::Secondary);
    let form = if canvas.draw_console_button(button_rects[1], "setup-change-time", ButtonKind::Secondary) {
        ClockForm::Time(now.max(TimeZone::UTC.to_datetime(EARLIEST_PLAUSIBLE_TIME)))
    } else if is_zone_clicked {
        ClockForm::Zone(ZoneSearch::new())
    } else {
        return None;
    };
    Some(ClockDialog {
        form,
        save_tracker: SaveTracker::new(canvas),
    })
}

enum ClockForm {
    Time(DateTime),
    Zone(ZoneSearch),
}

pub struct ClockDialog {
    form: ClockForm,
    save_tracker: SaveTracker,
}

impl ClockDialog {
    pub fn draw_dialog(&mut self, canvas: &mut Canvas) -> DialogState {
        canvas.set_tab_page("clock dialog");
        let hint = match &mut self.form {
            ClockForm::Time(local_time) => {
                draw_time_form(canvas, local_time);
                format_date_time(canvas.language, *local_time)
            }
            ClockForm::Zone(search) => {
                search.draw_form(canvas);
                canvas.language.get_text("setup-zone-hint")
            }
        };
        DialogState::from_closed(canvas.draw_cancel_button(&hint) || self.save_tracker.is_saved(canvas))
    }
}

fn draw_time_form(canvas: &mut Canvas, local_time: &mut DateTime) {
    canvas.draw_page_title(&canvas.language.get_text("setup-change-time"));
    let (column_count, row_count) = if canvas.is_portrait() { (1, 5) } else { (3, 2) };
    let gap = 32.0;
    let rect = split_off_top(&mut canvas.get_body_rect(), row_count as f32 * (STEPPER_HEIGHT + gap));
    for (stepper, stepper_rect) in TIME_STEPPERS
        .iter()
        .zip(split_into_grid(rect, column_count, row_count, gap))
    {
        let text = format!(
            "{}: {}",
            canvas.language.get_text(stepper.unit_id),
            local_time.strftime(stepper.format)
        );
        let step = canvas.draw_stepper(stepper_rect, &text, stepper.steps, stepper.unit_id);
        *local_time = local_time.saturating_add((stepper.create_span)(step));
    }
    if canvas.draw_forward_button("staff-save", ButtonKind::Primary) {
        canvas.emit_setup_command(SetupCommand::SetLocalTime(*local_time));
    }
}

struct ZoneSearch {
    zone_names: Vec<String>,
    field: TextField,
    keyboard: OnScreenKeyboard,
}

impl ZoneSearch {
    fn new() -> Self {
        let available_names: Vec<String> = jiff::tz::db().available().map(|name| name.to_string()).collect();
        let list_region = |region| {
            available_names
                .iter()
                .filter(move |name| name.starts_with(region))
                .cloned()
        };
        Self {
            zone_names: ZONE_REGIONS.into_iter().flat_map(list_region).collect(),
            field: TextField::default(),
            keyboard: OnScreenKeyboard::default(),
        }
    }

    fn draw_form(&mut self, canvas: &mut Canvas) {
        canvas.draw_page_title(&canvas.language.get_text("setup-change-zone"));
        let mut rect = canvas.get_body_rect();
        let inputs = self
            .keyboard
            .draw_keys(canvas, split_off_bottom(&mut rect, KEYBOARD_HEIGHT));
        for input in &inputs {
            self.field.apply_input(input);
        }
        self.field.draw_field(canvas, split_off_top(&mut rect, ROW_HEIGHT));
        let names = self.find_matches();
        let column_count = if canvas.is_portrait() { 1 } else { MAX_LISTED_ZONE_COUNT };
        let button_rects: Vec<Rect> = lay_out_rows(&mut rect, MAX_LISTED_ZONE_COUNT, column_count);
        let is_submitted = names.len() == 1 && inputs.contains(&KeyInput::Submit);
        for (name, button_rect) in names.into_iter().zip(button_rects) {
            if canvas.draw_button(button_rect, &name.replace('_', " "), ButtonKind::Secondary) || is_submitted {
                canvas.emit_setup_command(SetupCommand::SetTimeZone(name.into()));
            }
        }
    }

    /// The zones whose name contains the query. Those whose city starts with it come first.
    fn find_matches(&self) -> Vec<&str> {
        let query = self.field.get_text().trim().to_lowercase().replace(' ', "_");
        let names = self.zone_names.iter().map(String::as_str);
        let mut matches: Vec<&str> = names
            .filter(|name| !query.is_empty() && name.to_lowercase().contains(&query))
            .collect();
        matches.sort_by_key(|name| !name.to_lowercase().contains(&format!("/{query}")));
        matches
    }
}

fn format_date_time(language: &Language, local_time: DateTime) -> String {
    format!(
        "{}  {}",
        format_date(language, local_time.date()),
        local_time.strftime("%H:%M")
    )
}
