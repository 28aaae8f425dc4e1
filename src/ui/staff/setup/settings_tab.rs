//! The Settings tab: any problem with the settings files, above a menu of the set-up pages.

use eframe::egui::Rect;

use super::frame::{ROW_HEIGHT, lay_out_rows};
use super::page::SetupPage;
use super::page_host::PageHost;
use crate::station::check_language_files;
use crate::station::staff::setup::SetupCommand;
use crate::ui::staff::controls::DialogState;
use crate::ui::theme::SMALL_FONT_SIZE;
use crate::ui::widgets::{ButtonKind, Canvas, split_off_bottom, split_off_top};

const MENU_PAGES: [SetupPage; 11] = [
    SetupPage::Hours,
    SetupPage::Languages,
    SetupPage::Visit,
    SetupPage::Appearance,
    SetupPage::Museum,
    SetupPage::Wording,
    SetupPage::Pins,
    SetupPage::Backup,
    SetupPage::Clock,
    SetupPage::Camera,
    SetupPage::Beams,
];

#[derive(Clone, Copy, PartialEq)]
pub enum TabBarVisibility {
    Visible,
    /// A page fills the screen.
    Hidden,
}

#[derive(Default)]
pub struct SettingsTab {
    open_page: Option<SetupPage>,
    host: PageHost,
}

impl SettingsTab {
    pub fn draw_tab(&mut self, canvas: &mut Canvas) -> TabBarVisibility {
        let Some(page) = self.open_page else {
            self.draw_menu(canvas);
            return TabBarVisibility::Visible;
        };
        if self.host.draw_page(canvas, page) == DialogState::Closed {
            canvas.draw_page_title(&canvas.language.get_text(page.get_title_id()));
            canvas.draw_bar_message(&page.format_skip_warning(canvas));
            if canvas.draw_console_button(
                canvas.lay_out_page_bar().left_button_rect,
                "staff-back",
                ButtonKind::Secondary,
            ) {
                *self = Self::default();
            }
        }
        TabBarVisibility::Hidden
    }

    fn draw_menu(&mut self, canvas: &mut Canvas) {
        canvas.set_tab_page("menu");
        self.host.refresh_inventory_if_due(canvas);
        let mut rect = canvas.get_body_rect();
        draw_problems(canvas, &mut rect);

        let inventory = canvas.view.staff.setup.inventory.as_ref();
        let has_unconfirmed_key = inventory.is_some_and(|inventory| inventory.is_recovery_key_unconfirmed);
        let column_count = if canvas.is_portrait() { 2 } else { 4 };
        let button_rects = lay_out_rows(&mut rect, MENU_PAGES.len() + 2, column_count);
        for (page, &button_rect) in MENU_PAGES.into_iter().zip(&button_rects) {
            if canvas.draw_console_button(button_rect, page.get_title_id(), ButtonKind::Secondary) {
                self.open_page = Some(page);
            }
        }
        if canvas.draw_console_button(
            button_rects[MENU_PAGES.len()],
            "setup-open-wizard",
            ButtonKind::Secondary,
        ) {
            canvas.emit_setup_command(SetupCommand::OpenWizard);
        }
        let key_page = SetupPage::RecoveryKey;
        if has_unconfirmed_key
            && canvas.draw_console_button(
                button_rects[MENU_PAGES.len() + 1],
                key_page.get_title_id(),
                ButtonKind::Primary,
            )
        {
            self.open_page = Some(key_page);
        }
    }
}

/// Takes a panel from the top of `rect` if the settings are invalid, or if a language file has unknown messages.
fn draw_problems(canvas: &mut Canvas, rect: &mut Rect) {
    let problem = canvas.view.staff.setup.settings_problem.as_ref();
    let finding = problem.map(|problem| problem.to_finding());
    let Some(finding) = finding.or_else(|| check_language_files(&canvas.view.appearance.unknown_messages)) else {
        return;
    };
    let texts = finding.translate_texts(canvas.language);
    let panel_rect = split_off_top(rect, if canvas.is_portrait() { 380.0 } else { 196.0 });
    canvas.draw_surface(panel_rect);
    let mut text_rect = panel_rect.shrink(14.0);
    if problem.is_some_and(|problem| problem.is_revertible) {
        let button_rect = if canvas.is_portrait() {
            split_off_bottom(&mut text_rect, ROW_HEIGHT)
        } else {
            let (left_rect, right_rect) = text_rect.split_left_right_at_fraction(0.76);
            text_rect = left_rect.with_max_x(left_rect.right() - 14.0);
            right_rect.with_min_y(right_rect.bottom() - ROW_HEIGHT)
        };
        if canvas.draw_console_button(button_rect, "setup-revert", ButtonKind::Primary) {
            canvas.emit_setup_command(SetupCommand::RevertSettings);
        }
    }
    let style = canvas.create_text_style(SMALL_FONT_SIZE);
    canvas.draw_paragraphs(
        text_rect,
        &[
            (&texts.remedy, style.with_bold_font().with_colour(canvas.theme.accent)),
            (&texts.state, style),
        ],
    );
}
