//! Draws the body of one set-up page, or the dialog that it has opened.

use eframe::egui::Id;

use super::appearance_page::{AppearancePage, AppearancePageRequest, LogoDialog};
use super::clock_page::{ClockDialog, draw_clock_page};
use super::page::SetupPage;
use super::pin_page::{NewPinDialog, draw_pins_page};
use super::recovery_key_page::{RecoveryKeyDialog, draw_recovery_key_page};
use super::text_editor::SettingEditor;
use super::{backup_page, device_pages, exhibit_pages, hours_page, museum_pages};
use crate::io::clock::MonotonicTime;
use crate::station::StaffCommand;
use crate::station::staff::setup::{BoothInventory, SetupCommand};
use crate::ui::staff::calibration::CalibrationWizard;
use crate::ui::staff::controls::DialogState;
use crate::ui::widgets::Canvas;

/// How soon a camera or a stick that has been plugged in appears.
const INVENTORY_REFRESH_INTERVAL_S: f64 = 2.0;

enum SetupDialog {
    Editor(Box<SettingEditor>),
    Clock(ClockDialog),
    NewPin(NewPinDialog),
    RecoveryKey(RecoveryKeyDialog),
    Logo(LogoDialog),
}

#[derive(Default)]
pub struct PageHost {
    current_page: Option<SetupPage>,
    dialog: Option<SetupDialog>,
    appearance_page: AppearancePage,
    calibration_wizard: CalibrationWizard,
    last_refresh_time: Option<MonotonicTime>,
}

impl PageHost {
    pub fn refresh_inventory_if_due(&mut self, canvas: &mut Canvas) {
        if self
            .last_refresh_time
            .is_none_or(|time| canvas.now.get_seconds_since(time) > INVENTORY_REFRESH_INTERVAL_S)
        {
            self.last_refresh_time = Some(canvas.now);
            canvas.emit_setup_command(SetupCommand::RefreshInventory);
        }
    }

    /// An open dialog fills the screen. Otherwise the caller draws the title and the bar.
    pub fn draw_page(&mut self, canvas: &mut Canvas, page: SetupPage) -> DialogState {
        canvas.id_salt = Id::unique(page);
        if self.current_page.replace(page) != Some(page) {
            self.enter_page(canvas, page);
        }
        self.refresh_inventory_if_due(canvas);
        let Some(inventory) = &canvas.view.staff.setup.inventory else {
            return DialogState::Closed;
        };
        let Some(dialog) = &mut self.dialog else {
            self.dialog = self.draw_body(canvas, page, inventory);
            return DialogState::Closed;
        };
        let state = match dialog {
            SetupDialog::Editor(editor) => editor.draw_dialog(canvas),
            SetupDialog::Clock(dialog) => dialog.draw_dialog(canvas),
            SetupDialog::NewPin(dialog) => dialog.draw_dialog(canvas),
            SetupDialog::RecoveryKey(dialog) => dialog.draw_dialog(canvas),
            SetupDialog::Logo(dialog) => dialog.draw_dialog(canvas, inventory),
        };
        if state == DialogState::Closed {
            self.dialog = None;
            canvas.ui.ctx().request_repaint();
        }
        DialogState::Open
    }

    fn enter_page(&mut self, canvas: &mut Canvas, page: SetupPage) {
        canvas.emit_staff_command(StaffCommand::ClearView);
        if page == SetupPage::Calibration {
            self.calibration_wizard.skip_camera_step();
            canvas.emit_staff_command(StaffCommand::SetTrialCamera(None));
        }
    }

    /// Returns the dialog that a click has opened.
    fn draw_body(&mut self, canvas: &mut Canvas, page: SetupPage, inventory: &BoothInventory) -> Option<SetupDialog> {
        let open_editor = |editor| SetupDialog::Editor(Box::new(editor));
        // The calibration sets a page of its own for each of its steps.
        if page != SetupPage::Calibration {
            canvas.set_tab_page("body");
        }
        match page {
            SetupPage::Clock => return draw_clock_page(canvas).map(SetupDialog::Clock),
            SetupPage::Pins => return draw_pins_page(canvas, inventory).map(SetupDialog::NewPin),
            SetupPage::RecoveryKey => return draw_recovery_key_page(canvas, inventory).map(SetupDialog::RecoveryKey),
            SetupPage::Beams => return device_pages::draw_beams_page(canvas, inventory).map(open_editor),
            SetupPage::Museum => return museum_pages::draw_museum_page(canvas).map(open_editor),
            SetupPage::Wording => return museum_pages::draw_wording_page(canvas).map(open_editor),
            SetupPage::Appearance => {
                return self.appearance_page.draw_page(canvas).map(|request| match request {
                    AppearancePageRequest::EditColour(editor) => SetupDialog::Editor(editor),
                    AppearancePageRequest::PickLogo(dialog) => SetupDialog::Logo(dialog),
                });
            }
            SetupPage::Languages => exhibit_pages::draw_languages_page(canvas, inventory),
            SetupPage::Visit => exhibit_pages::draw_visit_page(canvas),
            SetupPage::Camera => device_pages::draw_camera_page(canvas, inventory),
            SetupPage::Calibration => self.calibration_wizard.draw_tab(canvas),
            SetupPage::Hours => hours_page::draw_hours_page(canvas),
            SetupPage::Backup => backup_page::draw_backup_page(canvas, inventory),
            // The wizard draws it, as it lists the other steps.
            SetupPage::TestWalk => {}
        }
        None
    }
}
