//! The lane on a stage: whoever is in it now, with their trail. While it is empty: the wall, or simulated walkers.

use std::sync::LazyLock;

use eframe::egui::{Rect, Vec2, remap_clamp, vec2};
use rand::SeedableRng;

use super::canvas::Canvas;
use super::chronophotograph::{Chronophotograph, GEI_END_S, MERGE_START_S};
use super::stage::{FigureStyle, Stage};
use crate::gait::{CameraProjection, WalkReplay};
use crate::sim::{SimulatedPerson, SimulationRng, render_replay};
use crate::station::LatestCrossing;
use crate::station::vision_worker::LaneTrail;
use crate::vision::Outline;

/// The stage shows at least this fraction of the camera's width, even if that makes the figures smaller.
const MIN_VISIBLE_WIDTH_FRACTION: f32 = 0.75;
/// The distance from the side of the camera's view over which a figure fades, relative to its height.
const EDGE_FADE_RATIO: f32 = 0.15;
/// Of a stage's width. It leaves room for several walkers on an upright screen.
const MAX_IDLE_HEIGHT_RATIO: f32 = 0.7;
const DEMONSTRATION_AGES: [f64; 4] = [8.0, 34.0, 3.5, 82.0];
const DEMONSTRATION_TRAIL_LENGTH_M: f32 = 3.4;
/// How far beyond the edge of the screen a walker enters and leaves.
const OFF_SCREEN_MARGIN_M: f32 = 0.6;
const PARADE_SPACING_M: f32 = 1.25;
const PARADE_TRAIL_LENGTH_M: f32 = 0.9;
/// Everyone in the parade moves at this speed, so that nobody overtakes. Each loop is retimed to match it.
const PARADE_SPEED_MPS: f32 = 0.85;

static DEMONSTRATION_REPLAYS: LazyLock<Vec<WalkReplay>> = LazyLock::new(|| {
    let render_walker = |(seed, age)| {
        render_replay(&SimulatedPerson::sample_with_age(
            age,
            &mut SimulationRng::seed_from_u64(seed),
        ))
    };
    (0..).zip(DEMONSTRATION_AGES).map(render_walker).collect()
});

/// `rect` gives the floor and the height of the stage, which spans the whole screen's width.
pub fn draw_idle_stage(canvas: &mut Canvas, rect: Rect) {
    if canvas.vision_snapshot.trail.is_active() {
        return draw_live_stage(canvas, rect);
    }
    let rect = rect.with_min_y(rect.top().max(rect.bottom() - MAX_IDLE_HEIGHT_RATIO * rect.width()));
    if canvas.view.wall_results.is_empty() {
        draw_demonstration(canvas, rect);
    } else {
        draw_parade(canvas, rect);
    }
}

/// Draws the people in the lane, to scale if the camera is calibrated.
pub fn draw_live_stage(canvas: &mut Canvas, rect: Rect) {
    let projection = LiveProjection::new(canvas, rect);
    projection.draw_backdrop(canvas, rect);
    let snapshot = canvas.vision_snapshot;
    if let Some(frame_time) = snapshot.last_frame_time.filter(|_| !canvas.is_motion_reduced()) {
        for sample in &snapshot.trail.samples {
            let age_fraction = frame_time.get_seconds_since(sample.time) / LaneTrail::DURATION_S;
            let style = FigureStyle::new_trail(&canvas.theme, age_fraction as f32);
            for outline in &sample.outlines {
                projection.draw_outline(canvas, outline, style);
            }
        }
    }
    projection.draw_people(canvas);
}

/// Merges the poses of `crossing` into its GEI at the centre of the stage, while the walker leaves.
pub fn draw_merging_crossing(canvas: &mut Canvas, rect: Rect, crossing: &LatestCrossing) {
    let projection = LiveProjection::new(canvas, rect);
    projection.draw_backdrop(canvas, rect);
    let replay = &crossing.walk.replay;
    let mut stage = (projection.stage).unwrap_or_else(|| Stage::new(rect, replay.height_m));
    stage.facing_sign = replay.direction.get_sign() as f32;
    let age_s = canvas.now.get_seconds_since(crossing.end_time) as f32;
    let elapsed_s = if canvas.is_motion_reduced() {
        GEI_END_S
    } else {
        MERGE_START_S + age_s
    };
    let lifetime_s = LatestCrossing::LIFETIME_S as f32;
    canvas
        .painter
        .set_opacity(remap_clamp(age_s, lifetime_s - 1.0..=lifetime_s, 1.0..=0.0));
    Chronophotograph::new(&crossing.walk, stage, rect.x_range()).draw_animation(canvas, elapsed_s, rect.center().x);
    canvas.painter.set_opacity(1.0);
    projection.draw_people(canvas);
}

/// Maps the camera's pixel `p` to `offset + zoom * p` on the page.
struct LiveProjection {
    offset: Vec2,
    zoom: f32,
    /// `None` without a calibration.
    stage: Option<Stage>,
}

impl LiveProjection {
    fn new(canvas: &Canvas, rect: Rect) -> Self {
        let frame_size = canvas.vision_snapshot.frame_size;
        let frame_size_px = vec2(frame_size.0.max(4) as f32, frame_size.1.max(3) as f32);
        let max_zoom = canvas.get_bleed_range().span() / (MIN_VISIBLE_WIDTH_FRACTION * frame_size_px.x);
        let Some(geometry) = canvas.view.appearance.settings.scene.get_geometry() else {
            let zoom = (rect.height() / frame_size_px.y).min(max_zoom);
            return Self {
                offset: rect.center_bottom().to_vec2() - zoom * vec2(frame_size_px.x / 2.0, frame_size_px.y),
                zoom,
                stage: None,
            };
        };
        let mut stage = Stage::new(rect, 0.0);
        let mut zoom = 1.0;
        let mut floor_row = 0.0;
        if frame_size.0 > 0 {
            let floor_point =
                CameraProjection::new(geometry, frame_size).project_point(0.0, 0.0, geometry.lane_distance_m);
            let pixels_per_metre = floor_point.pixels_per_metre as f32;
            zoom = (stage.units_per_metre / pixels_per_metre).min(max_zoom);
            stage.units_per_metre = zoom * pixels_per_metre;
            floor_row = floor_point.row as f32;
        }
        Self {
            offset: stage.origin.to_vec2() - zoom * vec2(frame_size_px.x / 2.0, floor_row),
            zoom,
            stage: Some(stage),
        }
    }

    fn draw_backdrop(&self, canvas: &mut Canvas, rect: Rect) {
        if let Some(stage) = self.stage {
            stage.draw_floor(canvas, canvas.get_bleed_range());
            stage.draw_ruler(canvas, rect.x_range());
        }
    }

    /// Fades `outline` out towards the sides of the camera's view, which would otherwise cut it off.
    fn draw_outline(&self, canvas: &Canvas, outline: &Outline, style: FigureStyle) {
        let bounds = outline.get_silhouette().get_bounds();
        let margin_px = bounds
            .left
            .min(canvas.vision_snapshot.frame_size.0 as i32 - bounds.right);
        let opacity = margin_px as f32 / (EDGE_FADE_RATIO * bounds.get_height() as f32);
        canvas.draw_outline(
            outline,
            self.offset,
            Vec2::splat(self.zoom),
            style.with_opacity(opacity),
        );
    }

    fn draw_people(&self, canvas: &mut Canvas) {
        let style = FigureStyle::new_solid(canvas.theme.accent);
        for outline in &canvas.vision_snapshot.trail.outlines {
            self.draw_outline(canvas, outline, style);
        }
        canvas.output.is_animating |= !canvas.is_motion_reduced() || !canvas.vision_snapshot.trail.outlines.is_empty();
    }
}

/// Simulated people of four ages cross in turn. Each enters as the one before leaves.
fn draw_demonstration(canvas: &mut Canvas, rect: Rect) {
    let x_range = canvas.get_bleed_range();
    let stage = Stage::new(rect, 0.0).with_origin_x(x_range.min);
    stage.draw_floor(canvas, x_range);
    let width_m = x_range.span() / stage.units_per_metre;
    let crossing_m = width_m + 2.0 * OFF_SCREEN_MARGIN_M;
    let replays = &*DEMONSTRATION_REPLAYS;
    let compute_duration_s = |replay: &WalkReplay| crossing_m / replay.speed_mps;
    let loop_duration_s: f32 = replays.iter().map(compute_duration_s).sum();
    // The loop starts with the first walker in view.
    let mut time_s = canvas.get_loop_time_s() + 0.6 * compute_duration_s(&replays[0]);
    for replay in replays {
        let walk_time_s = time_s.rem_euclid(loop_duration_s);
        let position_m = walk_time_s * replay.speed_mps - OFF_SCREEN_MARGIN_M;
        if position_m < crossing_m + DEMONSTRATION_TRAIL_LENGTH_M {
            (stage.move_forward(position_m)).draw_walker(canvas, replay, walk_time_s, DEMONSTRATION_TRAIL_LENGTH_M);
        }
        time_s -= compute_duration_s(replay);
    }
}

/// Those who chose to appear walk past in a loop.
fn draw_parade(canvas: &mut Canvas, rect: Rect) {
    let x_range = canvas.get_bleed_range();
    let stage = Stage::new(rect, 0.0).with_origin_x(x_range.min);
    stage.draw_floor(canvas, x_range);
    let results = &canvas.view.wall_results;
    let width_m = x_range.span() / stage.units_per_metre;
    let visible_length_m = width_m + 2.0 * OFF_SCREEN_MARGIN_M + PARADE_TRAIL_LENGTH_M;
    let loop_length_m = (results.len() as f32 * PARADE_SPACING_M).max(visible_length_m);
    let travel_m = PARADE_SPEED_MPS * canvas.get_loop_time_s() + 0.6 * width_m;
    for (result_index, result) in results.iter().enumerate() {
        let replay = &result.get_main_walk().replay;
        let distance_m =
            (travel_m - loop_length_m * result_index as f32 / results.len() as f32).rem_euclid(loop_length_m);
        if distance_m > visible_length_m {
            continue;
        }
        let walker_stage = stage.move_forward(distance_m - OFF_SCREEN_MARGIN_M);
        let time_s = distance_m / replay.speed_mps.max(PARADE_SPEED_MPS / 2.0);
        walker_stage.draw_walker(canvas, replay, time_s, PARADE_TRAIL_LENGTH_M);
    }
}
