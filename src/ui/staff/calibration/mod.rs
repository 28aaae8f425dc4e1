//! The calibration wizard: select a camera, capture the background, enter five lengths, pick four image points, and
//! verify the result with one walk.

mod lengths;
mod points;

use std::path::Path;

use eframe::egui::Rect;

use super::camera::draw_camera_preview;
use super::controls::MENU_ROW_HEIGHT;
use super::texts::{format_rejection_cause, format_suspect_input, get_titled_text};
use crate::gait::calibration::{CalibrationError, CalibrationInput, HeightCheck};
use crate::station::StaffCommand;
use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid, split_off_bottom};
use lengths::{LENGTH_COUNT, LengthForm};
use points::{POINT_COUNT, PointPicker};

pub const MAX_LISTED_CAMERA_COUNT: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
enum CalibrationStep {
    #[default]
    SelectCamera,
    CaptureBackground,
    EnterLength(usize),
    PickPoint(usize),
    VerifyHeight,
}

impl CalibrationStep {
    fn get_previous(self) -> Option<Self> {
        match self {
            Self::SelectCamera => None,
            Self::CaptureBackground => Some(Self::SelectCamera),
            Self::EnterLength(0) => Some(Self::CaptureBackground),
            Self::EnterLength(length_index) => Some(Self::EnterLength(length_index - 1)),
            Self::PickPoint(0) => Some(Self::EnterLength(LENGTH_COUNT - 1)),
            Self::PickPoint(point_index) => Some(Self::PickPoint(point_index - 1)),
            Self::VerifyHeight => Some(Self::PickPoint(POINT_COUNT - 1)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum StepStatus {
    Incomplete,
    Complete,
    /// Complete, and Enter was pressed.
    Submitted,
}

impl StepStatus {
    fn from_complete(is_complete: bool) -> Self {
        if is_complete { Self::Complete } else { Self::Incomplete }
    }
}

#[derive(Default)]
pub struct CalibrationWizard {
    step: CalibrationStep,
    length_form: LengthForm,
    point_picker: PointPicker,
    solver_error: Option<CalibrationError>,
}

impl CalibrationWizard {
    /// Leaving the tab ends the trial calibration. The lengths and points are kept, so need not be entered again.
    pub fn into_first_step(self) -> Self {
        Self {
            step: CalibrationStep::SelectCamera,
            solver_error: None,
            ..self
        }
    }

    /// For the set-up wizard, which has its own page for the camera.
    pub fn skip_camera_step(&mut self) {
        self.step = CalibrationStep::CaptureBackground;
    }

    pub fn draw_tab(&mut self, canvas: &mut Canvas) {
        canvas.set_tab_page(self.step);
        let (main_rect, mut side_rect) = canvas.split_body(0.58);
        let button_rects: Vec<Rect> = split_into_grid(split_off_bottom(&mut side_rect, 64.0), 2, 1, 12.0).collect();
        let status = match self.step {
            CalibrationStep::SelectCamera => draw_camera_step(canvas, main_rect, side_rect),
            CalibrationStep::CaptureBackground => draw_background_step(canvas, main_rect, side_rect),
            CalibrationStep::EnterLength(index) => self.length_form.draw_step(canvas, main_rect, side_rect, index),
            CalibrationStep::PickPoint(index) => self.point_picker.draw_step(canvas, main_rect, side_rect, index),
            CalibrationStep::VerifyHeight => self.draw_verification_step(canvas, main_rect, side_rect),
        };
        if let Some(previous_step) = self.step.get_previous()
            && canvas.draw_console_button(button_rects[0], "staff-back", ButtonKind::Secondary)
        {
            self.step = previous_step;
        }
        let next_label_id = if self.step == CalibrationStep::VerifyHeight {
            "staff-save"
        } else {
            "staff-next"
        };
        let next_kind = ButtonKind::from_enabled(status != StepStatus::Incomplete);
        if canvas.draw_console_button(button_rects[1], next_label_id, next_kind) || status == StepStatus::Submitted {
            self.advance_step(canvas);
        }
    }

    fn advance_step(&mut self, canvas: &mut Canvas) {
        self.step = match self.step {
            CalibrationStep::SelectCamera => CalibrationStep::CaptureBackground,
            CalibrationStep::CaptureBackground => {
                canvas.emit_staff_command(StaffCommand::LockExposure);
                canvas.emit_staff_command(StaffCommand::ResetBackground);
                CalibrationStep::EnterLength(0)
            }
            CalibrationStep::EnterLength(index) if index + 1 < LENGTH_COUNT => CalibrationStep::EnterLength(index + 1),
            CalibrationStep::EnterLength(_) => CalibrationStep::PickPoint(0),
            CalibrationStep::PickPoint(index) if index + 1 < POINT_COUNT => CalibrationStep::PickPoint(index + 1),
            CalibrationStep::PickPoint(_) => {
                self.submit_trial_geometry(canvas);
                CalibrationStep::VerifyHeight
            }
            CalibrationStep::VerifyHeight => {
                canvas.emit_staff_command(StaffCommand::SaveCalibration);
                CalibrationStep::VerifyHeight
            }
        };
    }

    fn submit_trial_geometry(&mut self, canvas: &mut Canvas) {
        match self.build_input(canvas).solve_geometry() {
            Ok(geometry) => {
                self.solver_error = None;
                canvas.emit_staff_command(StaffCommand::SetTrialGeometry(geometry));
            }
            Err(error) => self.solver_error = Some(error),
        }
    }

    fn build_input(&self, canvas: &Canvas) -> CalibrationInput {
        let lengths = self.length_form.parse_lengths();
        CalibrationInput {
            camera_height_m: lengths.camera_height_m,
            lane_distance_m: lengths.lane_distance_m,
            mark_spacing_m: lengths.mark_spacing_m,
            stick_length_m: lengths.stick_length_m,
            image_points: self.point_picker.get_image_points(),
            image_size: canvas.vision_snapshot.frame_size,
        }
    }

    fn draw_verification_step(&self, canvas: &mut Canvas, preview_rect: Rect, text_rect: Rect) -> StepStatus {
        draw_camera_preview(canvas, preview_rect);
        let mut status = StepStatus::Incomplete;
        let language = canvas.language;
        let (title, description) = match (self.solver_error, canvas.view.staff.checked_height_m) {
            (Some(_), _) => get_titled_text(language, "staff-not-calibrated"),
            (None, None) => get_titled_text(language, "staff-check"),
            (None, Some(Err(reason))) => (
                language.get_text("staff-check-again"),
                format_rejection_cause(language, reason),
            ),
            (None, Some(Ok(walking_height_m))) => {
                let check = HeightCheck::new(walking_height_m, self.length_form.parse_lengths().reference_height_m);
                let format_cm = |length_m: f64| language.format_decimal(100.0 * length_m, 1).into();
                let arguments = [
                    ("height", format_cm(check.standing_height_m)),
                    ("error", format_cm(check.error_m)),
                ];
                let report = language.format_message("staff-check-report", arguments);
                if check.is_within_tolerance() {
                    status = StepStatus::Complete;
                    (language.get_text("staff-check-good"), report)
                } else {
                    let culprit = format_suspect_input(language, self.build_input(canvas).find_likely_culprit(&check));
                    let advice = language.get_text("staff-check-advice");
                    (
                        language.get_text("staff-check-failed"),
                        format!("{report} {culprit} {advice}"),
                    )
                }
            }
        };
        canvas.draw_instructions(text_rect, &title, &description);
        status
    }
}

fn draw_camera_step(canvas: &mut Canvas, preview_rect: Rect, side_rect: Rect) -> StepStatus {
    draw_camera_preview(canvas, preview_rect);
    let camera_paths = canvas.view.staff.camera_paths.iter().take(MAX_LISTED_CAMERA_COUNT);
    let camera_names: Vec<String> = camera_paths.clone().map(|path| format_camera_name(path)).collect();
    let items: Vec<_> = camera_names.iter().map(String::as_str).zip(camera_paths).collect();
    let (title, description) = get_titled_text(canvas.language, "staff-choose-camera");
    let text_rect = side_rect.with_max_y(side_rect.bottom() - MENU_ROW_HEIGHT * items.len() as f32);
    canvas.draw_instructions(text_rect, &title, &description);
    if let Some(&path) = canvas.draw_menu(side_rect, &items) {
        canvas.emit_staff_command(StaffCommand::SetTrialCamera(Some(path.clone())));
    }
    let snapshot = canvas.vision_snapshot;
    StepStatus::from_complete(snapshot.preview_image.is_some() && snapshot.camera_error.is_none())
}

pub fn format_camera_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(['_', '-'], " ")
}

fn draw_background_step(canvas: &mut Canvas, preview_rect: Rect, text_rect: Rect) -> StepStatus {
    draw_camera_preview(canvas, preview_rect);
    let (title, description) = get_titled_text(canvas.language, "staff-empty-lane");
    canvas.draw_instructions(text_rect, &title, &description);
    StepStatus::from_complete(canvas.vision_snapshot.preview_image.is_some())
}
