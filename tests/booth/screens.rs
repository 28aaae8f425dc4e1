//! One snapshot of each visitor screen, and a check for clipped text and missing glyphs in every language and size.
//!
//! `UPDATE_SNAPSHOTS=force make test` regenerates the snapshots.

use eframe::egui::{self, Vec2, vec2};
use egui_kittest::Harness;
use gaitbooth::io::clock::MonotonicTime;
use gaitbooth::station::StationView;
use gaitbooth::ui::{RenderInput, ScreenRenderer};

use crate::console_driver::SCREENSHOT_DIRECTORY_VARIABLE;
use crate::harness::TestBooth;
use crate::screen_cases::{ScreenCase, TargetDisplay, build_screen_cases};
use crate::screen_fixtures::ScreenFixtures;
use crate::snapshot::{LANDSCAPE_SIZE, PORTRAIT_SIZE, SnapshotRenderer, assert_snapshot};

const UHD_SIZE: Vec2 = vec2(3840.0, 2160.0);

#[derive(Default)]
struct RenderState {
    renderer: ScreenRenderer,
    /// `None` during the first frame, which only applies the appearance.
    case_index: Option<usize>,
    clipped_texts: Vec<String>,
}

/// Every named case has a landscape snapshot in the first language. A few also have a portrait one in another.
fn select_snapshot_name(case: &ScreenCase, screen_size: Vec2) -> Option<String> {
    let name = case.name?;
    match (case.view.language_index, name) {
        (0, _) if screen_size == LANDSCAPE_SIZE => Some(name.into()),
        (1, "welcome" | "verdict" | "receipt") | (2, "consent" | "measures") | (4, "claim")
            if screen_size == PORTRAIT_SIZE =>
        {
            Some(format!("upright-{name}"))
        }
        _ => None,
    }
}

/// Draws each of `cases`, asserts its snapshot if it has one, and returns the clipped texts.
fn render_cases(cases: &[ScreenCase], screen_size: Vec2) -> Vec<String> {
    let draw_frame = |ui: &mut egui::Ui, state: &mut RenderState| {
        let Some(case) = state.case_index.map(|index| &cases[index]) else {
            return state.renderer.apply_appearance(ui.ctx(), &cases[0].view.appearance);
        };
        let input = RenderInput {
            view: &case.view,
            vision_snapshot: &case.vision_snapshot,
            now: MonotonicTime::from_seconds(case.elapsed_s),
        };
        let output = match case.display {
            TargetDisplay::Main => state.renderer.draw_frame(ui, input),
            TargetDisplay::Lane => state.renderer.draw_lane_frame(ui, ui.ctx().content_rect(), input),
        };
        state.clipped_texts.extend(output.clipped_texts);
    };
    let mut harness = Harness::builder()
        .with_size(screen_size)
        .renderer(SnapshotRenderer::default())
        .build_ui_state(draw_frame, RenderState::default());
    for (case_index, case) in cases.iter().enumerate() {
        harness.state_mut().case_index = Some(case_index);
        harness.step();
        if let Some(directory) = std::env::var_os(SCREENSHOT_DIRECTORY_VARIABLE).filter(|_| screen_size != UHD_SIZE) {
            let name = case.name.map_or(case_index.to_string(), String::from);
            let file_name = format!("{}-{}-{name}.png", case.view.language_index, screen_size.x);
            let image = harness.render().unwrap();
            image.save(std::path::Path::new(&directory).join(file_name)).unwrap();
        }
        if let Some(name) = select_snapshot_name(case, screen_size) {
            assert_snapshot(&mut harness, &name, &[]);
        }
    }
    harness.state().clipped_texts.clone()
}

#[test]
fn screens_match_snapshots_and_clip_no_text_in_any_language() {
    let booth = TestBooth::start_with_defaults();
    let fixtures = ScreenFixtures::simulate_walks();
    let mut clipped_texts = Vec::new();
    for language_index in 0..booth.get_view().appearance.languages.len() {
        for screen_size in [LANDSCAPE_SIZE, PORTRAIT_SIZE, UHD_SIZE] {
            let base_view = StationView {
                language_index,
                ..(*booth.get_view()).clone()
            };
            let cases = build_screen_cases(&base_view, &fixtures);
            let texts = render_cases(&cases, screen_size);
            clipped_texts.extend(texts.into_iter().map(|text| (screen_size.x, text)));
        }
    }
    assert_eq!(clipped_texts, []);
}
