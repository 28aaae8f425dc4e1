//! The PIN-protected staff console. It needs no keyboard.
//!
//! While the console is drawn, `canvas.language` is the console's language, so a tab gets a text with
//! `canvas.language.get_text(id)` or `format_message`.

mod calibration;
mod camera;
mod controls;
mod language_switch;
mod laptop;
mod pin_pad;
mod record_panels;
mod record_search;
mod records;
mod review;
mod setup;
mod statistics;
mod statistics_period;
mod status;
mod texts;

use eframe::egui::{Id, Rect, Shape, pos2, vec2};

use super::theme::{HEADER_HEIGHT, ITEM_SPACING, SMALL_FONT_SIZE};
use super::widgets::{ButtonKind, Canvas};
use crate::station::{ConsoleRole, LaptopCommand, ReviewDecision, StaffCommand};
use calibration::CalibrationWizard;
use controls::DialogState;
use language_switch::LanguageSwitch;
use pin_pad::PinPad;
use records::RecordsTab;
use review::ReviewTab;
use setup::{SettingsTab, SetupWizard, TabBarVisibility};
use status::StatusTab;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StaffTab {
    #[default]
    Status,
    Camera,
    Records,
    Review,
    Figures,
    Calibrate,
    Settings,
}

impl StaffTab {
    const ALL: [Self; 7] = [
        Self::Status,
        Self::Camera,
        Self::Records,
        Self::Review,
        Self::Figures,
        Self::Calibrate,
        Self::Settings,
    ];

    fn list_for_role(role: ConsoleRole) -> &'static [Self] {
        match role {
            ConsoleRole::Staff => &Self::ALL,
            ConsoleRole::Approver | ConsoleRole::Installer => &[Self::Status],
        }
    }

    fn get_label_id(self) -> &'static str {
        match self {
            Self::Status => "staff-tab-status",
            Self::Camera => "staff-tab-camera",
            Self::Records => "staff-tab-records",
            Self::Review => "staff-tab-review",
            Self::Figures => "staff-tab-figures",
            Self::Calibrate => "staff-tab-calibrate",
            Self::Settings => "staff-tab-settings",
        }
    }

    /// The command that makes the station load this tab's data.
    fn get_entry_command(self) -> Option<StaffCommand> {
        match self {
            Self::Review => Some(StaffCommand::ReviewRecord(ReviewDecision::Skip, None)),
            Self::Figures => Some(StaffCommand::LoadStatistics),
            Self::Calibrate => Some(StaffCommand::SetTrialCamera(None)),
            Self::Status | Self::Camera | Self::Records | Self::Settings => None,
        }
    }
}

/// Transient input and navigation state. The station holds all other state, including the lock.
#[derive(Default)]
pub struct StaffConsole {
    language_switch: LanguageSwitch,
    laptop_screen: laptop::LaptopScreen,
    session: ConsoleSession,
}

/// The state that is discarded when the console locks.
#[derive(Default)]
struct ConsoleSession {
    pin_pad: Option<PinPad>,
    tab: StaffTab,
    has_entered_tab: bool,
    status_tab: StatusTab,
    period_panel: statistics_period::PeriodPanel,
    records_tab: RecordsTab,
    review_tab: ReviewTab,
    calibration_wizard: CalibrationWizard,
    settings_tab: SettingsTab,
    setup_wizard: SetupWizard,
}

impl StaffConsole {
    pub fn with_tab(tab: StaffTab) -> Self {
        Self {
            session: ConsoleSession::with_tab(tab),
            ..Self::default()
        }
    }

    /// Draws the unobtrusive button in the corner of each visitor screen that opens the PIN pad.
    pub fn draw_staff_button(&mut self, canvas: &mut Canvas) {
        let centre = pos2(canvas.get_body_rect().right() - 24.0, HEADER_HEIGHT / 2.0);
        let rect = Rect::from_center_size(centre, vec2(48.0, 48.0));
        // An empty clip rectangle hides the frame, but the button still receives input.
        let original_painter = std::mem::replace(&mut canvas.painter, canvas.ui.painter_at(Rect::NOTHING));
        let label = self
            .language_switch
            .get_language(&canvas.view.appearance)
            .get_text("staff-button");
        let response = canvas.draw_button_frame(rect, &label, ButtonKind::Secondary);
        canvas.painter = original_painter;
        let has_focus = canvas.ui.memory(|memory| memory.has_focus(response.id));
        let colour = if has_focus {
            canvas.theme.accent
        } else {
            canvas.theme.outline
        };
        for dx in [-12.0, 0.0, 12.0] {
            canvas.draw_shape(Shape::circle_filled(rect.center() + vec2(dx, 0.0), 3.5, colour));
        }
        if response.is_clicked && canvas.view.laptop.is_some() {
            canvas.emit_staff_command(StaffCommand::Laptop(LaptopCommand::Restart));
        } else if response.is_clicked {
            self.session.pin_pad = Some(PinPad::new(canvas.now));
            canvas.emit_staff_command(StaffCommand::ClearView);
        }
    }

    /// Returns whether the console or its PIN pad was drawn, in place of the visitor screen.
    pub fn draw_console(&mut self, canvas: &mut Canvas) -> bool {
        let visitor_language = canvas.language;
        canvas.language = self.language_switch.get_language(&canvas.view.appearance);
        let is_visible = match &canvas.view.laptop {
            Some(laptop) => self.laptop_screen.draw_screen(canvas, laptop),
            None => self.session.draw_session(canvas),
        };
        if is_visible {
            self.language_switch.draw_button(canvas);
        }
        canvas.language = visitor_language;
        is_visible
    }
}

impl ConsoleSession {
    fn with_tab(tab: StaffTab) -> Self {
        Self { tab, ..Self::default() }
    }

    /// Returns whether anything was drawn.
    fn draw_session(&mut self, canvas: &mut Canvas) -> bool {
        if canvas.view.staff.is_unlocked {
            self.pin_pad = None;
            self.draw_unlocked_console(canvas);
            return true;
        }
        // A locked console keeps no state but the PIN pad.
        let pin_pad = std::mem::take(self).pin_pad;
        let Some(mut pin_pad) = pin_pad.filter(|pin_pad| !pin_pad.has_timed_out(canvas.now)) else {
            return false;
        };
        if pin_pad.draw_dialog(canvas) == DialogState::Open {
            self.pin_pad = Some(pin_pad);
        }
        true
    }

    fn draw_unlocked_console(&mut self, canvas: &mut Canvas) {
        canvas.id_salt = Id::unique(self.tab);
        if canvas
            .ui
            .input(|state| state.pointer.any_pressed() || !state.keys_down.is_empty())
        {
            canvas.emit_staff_command(StaffCommand::KeepAlive);
        }
        if canvas.view.staff.setup.is_wizard_open {
            return self.setup_wizard.draw_wizard(canvas);
        }
        if !self.has_entered_tab {
            self.has_entered_tab = true;
            canvas.emit_staff_command(StaffCommand::ClearView);
            if let Some(command) = self.tab.get_entry_command() {
                canvas.emit_staff_command(command);
            }
        }
        match self.tab {
            StaffTab::Status => self.status_tab.draw_tab(canvas),
            StaffTab::Camera => camera::draw_camera_tab(canvas),
            StaffTab::Records => self.records_tab.draw_tab(canvas),
            StaffTab::Review => self.review_tab.draw_tab(canvas),
            StaffTab::Figures => statistics::draw_statistics_tab(canvas, &mut self.period_panel),
            StaffTab::Calibrate => self.calibration_wizard.draw_tab(canvas),
            StaffTab::Settings => {
                if self.settings_tab.draw_tab(canvas) == TabBarVisibility::Hidden {
                    return;
                }
            }
        }
        draw_notice_line(canvas);
        self.draw_tab_bar(canvas);
    }

    fn draw_tab_bar(&mut self, canvas: &mut Canvas) {
        canvas.id_salt = Id::unique("tabs");
        canvas.is_debouncing = false;
        let tabs = StaffTab::list_for_role(canvas.view.staff.role);
        let button_rects: Vec<Rect> = canvas
            .lay_out_button_bar(tabs.len() + 1)
            .into_iter()
            .map(|rect| rect.with_min_y(rect.top() + ITEM_SPACING + 4.0))
            .collect();
        for (&tab, &rect) in tabs.iter().zip(&button_rects) {
            let is_selected = tab == self.tab;
            if canvas.draw_console_button(rect, tab.get_label_id(), ButtonKind::Toggle { is_selected }) && !is_selected
            {
                *self = Self {
                    calibration_wizard: std::mem::take(&mut self.calibration_wizard).into_first_step(),
                    ..Self::with_tab(tab)
                };
            }
        }
        if canvas.draw_console_button(button_rects[tabs.len()], "staff-close", ButtonKind::Primary) {
            *self = Self::default();
            canvas.emit_staff_command(StaffCommand::Lock);
        }
    }
}

fn draw_notice_line(canvas: &mut Canvas) {
    let (rect, _) = language_switch::split_header(canvas);
    match &canvas.view.staff.notice {
        Some(notice) => {
            let style = canvas.create_text_style(SMALL_FONT_SIZE + 3.0).with_bold_font();
            let text = texts::format_notice(canvas.language, notice);
            canvas.draw_text(rect, &text, style.with_colour(canvas.theme.accent));
        }
        None => {
            let style = canvas
                .create_text_style(SMALL_FONT_SIZE)
                .with_colour(canvas.theme.muted_text);
            let message_id = match canvas.view.staff.role {
                ConsoleRole::Staff | ConsoleRole::Installer => "staff-header",
                ConsoleRole::Approver => "staff-header-approver",
            };
            canvas.draw_text(rect, &canvas.language.get_text(message_id), style);
        }
    }
}
