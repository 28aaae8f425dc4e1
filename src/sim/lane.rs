//! Renders the camera frames and the beam edges of a simulated lane.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use image::{Rgb, RgbImage};
use rand::{RngExt, SeedableRng};

use super::SimulationRng;
use super::body::Disc;
use super::crossing::{LaneCrossing, WalkerState};
use super::raster::{self, PixelDisc};
use crate::capture::{BeamEdge, Frame, LaneSide};
use crate::gait::{CameraGeometry, CameraProjection};
use crate::io::clock::MonotonicTime;
use crate::vision::Backdrop;

/// The number of precomputed images of the empty lane, each with different noise.
const BACKGROUND_IMAGE_COUNT: usize = 7;
/// The distance from the centre line of the lane to the backdrop.
const BACKDROP_OFFSET_M: f64 = 0.9;
/// The distance of each beam from the middle of the view, as a fraction of half the view's width.
const BEAM_OFFSET_FRACTION: f64 = 0.62;
/// A person breaks a beam when they are within this fraction of their stature of it.
const BEAM_BREAK_DISTANCE_RATIO: f64 = 0.1;
/// The time between the edges of a bouncing beam signal.
const BOUNCE_INTERVAL_S: f64 = 0.001;
/// The height above the floor at which the width of the view is computed.
const VIEW_REFERENCE_HEIGHT_M: f64 = 0.8;
/// How far outside the view a crossing starts and ends.
const ENTRY_MARGIN_M: f64 = 0.5;
const VIDEO_FPS: f64 = 30.0;

#[derive(Clone, Copy, Debug)]
pub struct SimulatedLaneConfig {
    pub backdrop: Backdrop,
    pub geometry: CameraGeometry,
    pub frame_size: (u32, u32),
}

impl Default for SimulatedLaneConfig {
    fn default() -> Self {
        let geometry = CameraGeometry {
            camera_height_m: 1.0,
            lane_distance_m: 4.0,
            horizontal_fov_deg: 60.0,
            tilt_deg: 0.0,
        };
        Self {
            backdrop: Backdrop::Green,
            geometry,
            frame_size: (640, 480),
        }
    }
}

#[derive(Clone, Copy)]
enum WalkerLayer {
    Shadow,
    Body,
}

pub struct SimulatedLane {
    config: SimulatedLaneConfig,
    projection: CameraProjection,
    background_images: Vec<RgbImage>,
    crossings: Vec<LaneCrossing>,
    /// Indexed by `LaneSide`.
    is_beam_broken: [bool; 2],
    rng: SimulationRng,
    frame_count: u64,
}

impl SimulatedLane {
    pub fn new(config: SimulatedLaneConfig, seed: u64) -> Self {
        let mut rng = SimulationRng::seed_from_u64(seed);
        let projection = CameraProjection::new(config.geometry, config.frame_size);
        let background_images = (0..BACKGROUND_IMAGE_COUNT)
            .map(|_| render_background(config, &projection, &mut rng))
            .collect();
        Self {
            config,
            projection,
            background_images,
            crossings: Vec::new(),
            is_beam_broken: [false; 2],
            rng,
            frame_count: 0,
        }
    }

    pub fn add_crossing(&mut self, crossing: LaneCrossing) {
        self.crossings.push(crossing);
    }

    pub fn is_empty(&self) -> bool {
        self.crossings.is_empty()
    }

    pub fn clear_crossings(&mut self) {
        self.crossings.clear();
    }

    /// Writes an MJPEG video that starts at time zero, with the `ffmpeg` program. Returns each beam edge with the index
    /// of its frame.
    pub fn record_video(&mut self, path: &Path, duration_s: f64) -> io::Result<Vec<(u32, BeamEdge)>> {
        let (width, height) = self.config.frame_size;
        let options = format!(
            "-loglevel error -y -f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {VIDEO_FPS} \
             -i - -codec mjpeg -pix_fmt yuvj420p -q 3"
        );
        let mut encoder = Command::new("ffmpeg")
            .args(options.split(' '))
            .arg(std::path::absolute(path)?)
            .stdin(Stdio::piped())
            .spawn()
            .map_err(|error| io::Error::other(format!("cannot start ffmpeg: {error}")))?;
        let mut encoder_input = encoder.stdin.take().expect("stdin is piped");
        let mut indexed_edges = Vec::new();
        for frame_index in 0..(VIDEO_FPS * duration_s) as u32 {
            let time = MonotonicTime::from_seconds(f64::from(frame_index) / VIDEO_FPS);
            let (frame, edges) = self.render_frame(time);
            encoder_input.write_all(&frame.image)?;
            indexed_edges.extend(edges.into_iter().map(|edge| (frame_index, edge)));
        }
        drop(encoder_input);
        if !encoder.wait()?.success() {
            return Err(io::Error::other(format!("ffmpeg cannot write {}", path.display())));
        }
        Ok(indexed_edges)
    }

    /// Returns the frame at `time`, and the beam edges since the previous frame, including contact bounce.
    pub fn render_frame(&mut self, time: MonotonicTime) -> (Frame, Vec<BeamEdge>) {
        let half_view_m = self.compute_half_view_m();
        let walkers = self.advance_crossings(time, half_view_m + ENTRY_MARGIN_M);
        let frame = Frame {
            index: self.frame_count,
            time,
            image: self.render_image(&walkers),
        };
        let edges = self.update_beams(&walkers, half_view_m, time);
        self.frame_count += 1;
        (frame, edges)
    }

    /// Half the width of the view at the centre line of the lane.
    fn compute_half_view_m(&self) -> f64 {
        let distance_m = self.config.geometry.lane_distance_m;
        let point = self.projection.project_point(0.0, VIEW_REFERENCE_HEIGHT_M, distance_m);
        f64::from(self.config.frame_size.0) / 2.0 / point.pixels_per_metre
    }

    /// Removes the crossings that have ended. Returns the walkers in the lane, the furthest from the camera first.
    fn advance_crossings(&mut self, time: MonotonicTime, half_length_m: f64) -> Vec<WalkerState> {
        let compute_state = |crossing: &LaneCrossing| crossing.compute_walker_state(time, half_length_m);
        self.crossings
            .retain(|crossing| time < crossing.start_time || compute_state(crossing).is_some());
        self.crossings.sort_by(|a, b| b.offset_m.total_cmp(&a.offset_m));
        self.crossings.iter().filter_map(compute_state).collect()
    }

    fn render_image(&self, walkers: &[WalkerState]) -> RgbImage {
        let background = &self.background_images[self.frame_count as usize % BACKGROUND_IMAGE_COUNT];
        let mut image = background.clone();
        for layer in [WalkerLayer::Shadow, WalkerLayer::Body] {
            for walker in walkers {
                self.draw_walker(&mut image, background, walker, layer);
            }
        }
        image
    }

    fn draw_walker(&self, image: &mut RgbImage, background: &RgbImage, walker: &WalkerState, layer: WalkerLayer) {
        for limb in &walker.body.limbs {
            let ends = limb
                .ends
                .map(|disc| self.project_disc(walker, disc, limb.depth_offset, layer));
            match layer {
                WalkerLayer::Shadow => {
                    raster::fill_disc_hull(image, ends, |x, y| background[(x, y)].0.map(|level| level - level / 6));
                }
                WalkerLayer::Body => {
                    let brightness = (0.92 + 0.7 * limb.depth_offset) as f32;
                    let colour = limb.colour.map(|level| (f32::from(level) * brightness) as u8);
                    raster::fill_disc_hull(image, ends, |_, _| colour);
                }
            }
        }
    }

    fn project_disc(&self, walker: &WalkerState, disc: Disc, depth_offset: f64, layer: WalkerLayer) -> PixelDisc {
        let Disc { x, y, radius } = disc;
        let position_m = walker.position_m + walker.direction_sign * x * walker.stature_m;
        let height_m = y * walker.stature_m + walker.vertical_offset_m;
        let offset_m = walker.offset_m - depth_offset * walker.stature_m;
        // The light source is above and in front, so a shadow extends back along the floor and then up the backdrop.
        let shadow_offset_m = match layer {
            WalkerLayer::Shadow => height_m.min((BACKDROP_OFFSET_M - offset_m).max(0.0)),
            WalkerLayer::Body => 0.0,
        };
        let point = self.projection.project_point(
            position_m + 0.5 * shadow_offset_m,
            height_m - shadow_offset_m,
            self.config.geometry.lane_distance_m + offset_m + shadow_offset_m,
        );
        PixelDisc {
            x: point.column,
            y: point.row,
            radius: radius * walker.stature_m * point.pixels_per_metre,
        }
    }

    /// Returns 1, 3 or 5 edges for each beam whose state changed. The last is at `time` and has the new state.
    fn update_beams(&mut self, walkers: &[WalkerState], half_view_m: f64, time: MonotonicTime) -> Vec<BeamEdge> {
        let beam_offset_m = BEAM_OFFSET_FRACTION * half_view_m;
        let mut edges = Vec::new();
        for (side, beam_position_m) in LaneSide::BOTH.into_iter().zip([-beam_offset_m, beam_offset_m]) {
            let is_broken = walkers.iter().any(|walker| {
                (walker.position_m - beam_position_m).abs() < BEAM_BREAK_DISTANCE_RATIO * walker.stature_m
            });
            let was_broken = std::mem::replace(&mut self.is_beam_broken[side as usize], is_broken);
            if is_broken == was_broken {
                continue;
            }
            let bounce_edge_count: i32 = 2 * self.rng.random_range(0..3);
            edges.extend((0..=bounce_edge_count).rev().map(|remaining_count| BeamEdge {
                side,
                is_broken: if remaining_count % 2 == 0 {
                    is_broken
                } else {
                    was_broken
                },
                time: time.add_seconds(-BOUNCE_INTERVAL_S * f64::from(remaining_count)),
            }));
        }
        edges
    }
}

/// Renders the empty lane: a creased backdrop above a darker floor, with vignetting and sensor noise.
fn render_background(config: SimulatedLaneConfig, projection: &CameraProjection, rng: &mut SimulationRng) -> RgbImage {
    let (width, height) = config.frame_size;
    let backdrop_distance_m = config.geometry.lane_distance_m + BACKDROP_OFFSET_M;
    let floor_row = projection.project_point(0.0, 0.0, backdrop_distance_m).row;
    let backdrop_colour: [f32; 3] = match config.backdrop {
        Backdrop::Green => [50.0, 165.0, 80.0],
        Backdrop::Blue => [40.0, 95.0, 195.0],
        Backdrop::None => [190.0, 195.0, 185.0],
    };
    RgbImage::from_fn(width, height, |x, y| {
        let dx = x as f32 / width as f32 - 0.5;
        let dy = y as f32 / height as f32 - 0.4;
        let shading = if f64::from(y) < floor_row {
            0.04 * (47.0 * dx + 3.0 * dy).sin()
        } else {
            -0.12
        };
        let brightness = 1.0 - 0.45 * (dx * dx + dy * dy) + shading;
        Rgb(backdrop_colour.map(|level| (level * brightness + 8.0 * (rng.random::<f32>() - 0.5)) as u8))
    })
}
