//! The set-up wizard: the pages in order, each of which can be left for later, and then a test walk.

use jiff::ZonedDateTime;

use super::page::SetupPage;
use super::page_host::PageHost;
use crate::station::StaffCommand;
use crate::ui::staff::camera::draw_camera_preview;
use crate::ui::staff::controls::DialogState;
use crate::ui::staff::texts::{format_rejection_cause, get_titled_text};
use crate::ui::theme::SMALL_FONT_SIZE;
use crate::ui::widgets::{ButtonKind, Canvas};

const STEPS: [SetupPage; 12] = [
    SetupPage::Languages,
    SetupPage::Clock,
    SetupPage::Pins,
    SetupPage::RecoveryKey,
    SetupPage::Camera,
    SetupPage::Beams,
    SetupPage::Calibration,
    SetupPage::Museum,
    SetupPage::Wording,
    SetupPage::Hours,
    SetupPage::Backup,
    SetupPage::TestWalk,
];
const LAST_STEP_INDEX: usize = STEPS.len() - 1;

#[derive(Default)]
pub struct SetupWizard {
    step_index: usize,
    host: PageHost,
}

impl SetupWizard {
    pub fn draw_wizard(&mut self, canvas: &mut Canvas) {
        let page = STEPS[self.step_index];
        if self.host.draw_page(canvas, page) == DialogState::Open {
            return;
        }
        let arguments = [
            ("number", (self.step_index + 1).into()),
            ("count", STEPS.len().into()),
            ("title", canvas.language.get_text(page.get_title_id()).into()),
        ];
        canvas.draw_page_title(&canvas.language.format_message("setup-step-title", arguments));
        if page == SetupPage::TestWalk {
            draw_test_walk_page(canvas);
        }
        // Leaving without a PIN is the greater loss.
        let is_pin_skipped = page == SetupPage::TestWalk && !SetupPage::Pins.is_complete(canvas);
        canvas.draw_bar_message(&if is_pin_skipped { SetupPage::Pins } else { page }.format_skip_warning(canvas));
        self.draw_navigation(canvas, page);
    }

    fn draw_navigation(&mut self, canvas: &mut Canvas, page: SetupPage) {
        let (back_id, back_index) = match self.step_index.checked_sub(1) {
            Some(previous_index) => ("setup-previous-step", previous_index),
            None => ("setup-skip-all", LAST_STEP_INDEX),
        };
        let is_back_clicked = canvas.draw_console_button(
            canvas.lay_out_page_bar().left_button_rect,
            back_id,
            ButtonKind::Secondary,
        );
        let (forward_id, kind) = match (page, page.is_complete(canvas)) {
            (SetupPage::TestWalk, true) => ("setup-finish", ButtonKind::Primary),
            (SetupPage::TestWalk, false) => ("setup-finish", ButtonKind::Secondary),
            (_, true) => ("setup-next-step", ButtonKind::Primary),
            (_, false) => ("setup-later", ButtonKind::Secondary),
        };
        if canvas.draw_forward_button(forward_id, kind) {
            match self.step_index {
                LAST_STEP_INDEX => canvas.emit_staff_command(StaffCommand::Lock),
                _ => self.step_index += 1,
            }
        } else if is_back_clicked {
            self.step_index = back_index;
        }
    }
}

fn draw_test_walk_page(canvas: &mut Canvas) {
    let language = canvas.language;
    let (preview_rect, side_rect) = canvas.split_body(0.5);
    draw_camera_preview(canvas, preview_rect);
    let (title, description) = match canvas.view.staff.setup.test_walk {
        None => get_titled_text(language, "setup-walk-now"),
        Some(Err(reason)) => (
            language.get_text("staff-check-again"),
            format_rejection_cause(language, reason),
        ),
        Some(Ok(measures)) => {
            let cadence_text = measures.cadence_spm.map(|cadence_spm| {
                language.format_message("setup-walk-cadence", [("cadence", cadence_spm.round().into())])
            });
            let height_text = match measures.height_m {
                Some(height_m) => {
                    language.format_message("setup-walk-height", [("height", (100.0 * height_m).round().into())])
                }
                None => language.get_text("setup-walk-no-height"),
            };
            (
                language.get_text("setup-walk-measured"),
                format!("{}\n{height_text}", cadence_text.unwrap_or_default()),
            )
        }
    };
    let (result_rect, summary_rect) = side_rect.split_top_bottom_at_fraction(0.5);
    canvas.draw_instructions(result_rect, &title, &description);

    let skipped_steps = STEPS[..LAST_STEP_INDEX].iter().filter(|step| !step.is_complete(canvas));
    let skipped_titles: Vec<String> = skipped_steps
        .map(|step| language.get_text(step.get_title_id()))
        .collect();
    let skipped_text = match skipped_titles[..] {
        [] => String::new(),
        _ => language.format_message("setup-skipped-steps", [("steps", skipped_titles.join(", ").into())]),
    };
    let is_open = canvas
        .get_booth_settings()
        .hours
        .is_open(ZonedDateTime::now().datetime());
    let closed_text = if is_open {
        String::new()
    } else {
        language.get_text("setup-closed-now")
    };
    let style = canvas
        .create_text_style(SMALL_FONT_SIZE)
        .with_colour(canvas.theme.muted_text);
    canvas.draw_paragraphs(
        summary_rect,
        &[
            (&skipped_text, style),
            (&closed_text, style.with_colour(canvas.theme.accent)),
        ],
    );
}
