//! A walk as a row of poses, and the animation in which they slide together into the GEI.

use std::sync::Arc;

use eframe::egui::emath::easing;
use eframe::egui::{Rangef, Rect, lerp, remap_clamp};

use super::canvas::Canvas;
use super::stage::{FigureStyle, Stage, compute_trail_interval_s};
use crate::gait::Gei;
use crate::visit::CapturedWalk;

/// The animation's phases, in seconds. The walker crosses, the poses merge, and the GEI replaces them.
const CROSSING_END_S: f32 = 1.9;
pub const MERGE_START_S: f32 = 2.1;
const MERGE_END_S: f32 = 3.3;
const GEI_START_S: f32 = 3.0;
pub const GEI_END_S: f32 = 3.7;
const MAX_POSE_COUNT: usize = 19;
/// The minimum distance between two poses, relative to body height. It spreads out a slow crossing.
const MIN_SPACING_RATIO: f32 = 0.12;

pub struct Chronophotograph<'a> {
    walk: &'a Arc<CapturedWalk>,
    /// Its origin is the first pose.
    stage: Stage,
    pose_count: usize,
    spacing_m: f32,
    interval_s: f32,
}

impl<'a> Chronophotograph<'a> {
    /// Centres as many poses as fit in `x_range`.
    pub fn new(walk: &'a Arc<CapturedWalk>, stage: Stage, x_range: Rangef) -> Self {
        let replay = &walk.replay;
        let interval_s = compute_trail_interval_s(replay);
        let spacing_m = (replay.speed_mps * interval_s).max(MIN_SPACING_RATIO * replay.height_m);
        let length_m = x_range.span() / stage.units_per_metre - 0.55 * replay.gei_height_m;
        let pose_count = ((length_m / spacing_m) as usize + 1).clamp(2, MAX_POSE_COUNT);
        Self {
            walk,
            stage: (stage.with_origin_x(x_range.center())).move_forward(-spacing_m * (pose_count - 1) as f32 / 2.0),
            pose_count,
            spacing_m,
            interval_s,
        }
    }

    pub fn draw_still(&self, canvas: &mut Canvas) {
        self.draw_animation(canvas, CROSSING_END_S, self.stage.origin.x);
    }

    /// `gei_x` is where the poses merge, in page units.
    pub fn draw_animation(&self, canvas: &mut Canvas, elapsed_s: f32, gei_x: f32) {
        let compute_progress = |start_s, end_s| remap_clamp(elapsed_s, start_s..=end_s, 0.0..=1.0);
        let merge_progress = easing::cubic_in_out(compute_progress(MERGE_START_S, MERGE_END_S));
        let gei_opacity = compute_progress(GEI_START_S, GEI_END_S);
        // In units of poses.
        let lead_position = compute_progress(0.0, CROSSING_END_S) * (self.pose_count - 1) as f32;
        let draw_pose = |position: f32, style: FigureStyle| {
            let x = self.stage.move_forward(position * self.spacing_m).origin.x;
            // The lead pose of a still is the one with the longest step.
            let steps_behind = (self.pose_count - 1) as f32 - position;
            let pose = (self.walk.replay).get_pose(self.walk.replay.step_time_s - steps_behind * self.interval_s);
            let stage = self.stage.with_origin_x(lerp(x..=gei_x, merge_progress));
            stage.draw_pose(canvas, pose, style.with_opacity(1.0 - gei_opacity));
        };
        if gei_opacity < 1.0 {
            for position in (0..=lead_position as usize).map(|index| index as f32) {
                let age_fraction = 0.85 * (lead_position - position) / self.pose_count as f32;
                draw_pose(position, FigureStyle::new_trail(&canvas.theme, age_fraction));
            }
            let lead_style = FigureStyle::new_solid(canvas.theme.accent).with_opacity(1.0 - merge_progress);
            draw_pose(lead_position, lead_style);
        }
        if gei_opacity > 0.0 {
            draw_gei_on_stage(canvas, self.stage.with_origin_x(gei_x), self.walk, gei_opacity);
        }
    }
}

/// The GEI's rectangle at the stage's origin. Its width is negative if figures face left.
pub fn compute_gei_rect(stage: Stage, height_m: f32) -> Rect {
    let half_width_m = height_m * Gei::WIDTH as f32 / Gei::HEIGHT as f32 / 2.0;
    Rect::from_min_max(
        stage.locate_point([-half_width_m, height_m]),
        stage.locate_point([half_width_m, 0.0]),
    )
}

pub fn draw_gei_on_stage(canvas: &mut Canvas, stage: Stage, walk: &Arc<CapturedWalk>, opacity: f32) {
    let texture = canvas.load_gei_texture(walk, 0, &walk.gei);
    canvas.draw_faded_texture(compute_gei_rect(stage, walk.replay.gei_height_m), texture, opacity);
}
