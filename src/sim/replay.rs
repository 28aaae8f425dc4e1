//! A simulated person's walk as a replay, for the screens to show while nobody is in the lane.

use std::sync::Arc;

use image::RgbImage;

use super::raster::{PixelDisc, fill_disc_hull};
use super::{BodyModel, Disc, SimulatedPerson};
use crate::gait::{ReplayPose, WalkDirection, WalkReplay};
use crate::vision::{Outline, PixelRect, Silhouette};

const POSES_PER_SECOND: f64 = 30.0;
const STATURE_PX: f64 = 300.0;
const IMAGE_SIZE_PX: (u32, u32) = (280, 320);
/// The floor under the hips.
const ORIGIN_PX: [f64; 2] = [140.0, 312.0];

pub fn render_replay(person: &SimulatedPerson) -> WalkReplay {
    let pose_count = (POSES_PER_SECOND * person.period_s).round() as u32;
    let metres_per_px = (person.stature_m / STATURE_PX) as f32;
    let create_pose = |pose_index| {
        let phase = f64::from(pose_index) / f64::from(pose_count);
        ReplayPose {
            time_s: (phase * person.period_s) as f32,
            outline: Outline::new(Arc::new(render_silhouette(person, phase))),
            origin_px: ORIGIN_PX.map(|coordinate| coordinate as f32),
            metres_per_px: [metres_per_px, -metres_per_px],
            legs: None,
        }
    };
    let height_m = person.stature_m as f32;
    WalkReplay {
        poses: (0..pose_count).map(create_pose).collect(),
        duration_s: person.period_s as f32,
        speed_mps: person.speed_mps as f32,
        height_m,
        gei_height_m: height_m,
        direction: WalkDirection::LeftToRight,
        is_to_scale: true,
        step_time_s: 0.0,
        step_centre_x_m: 0.0,
        hip_position_m: [0.0, height_m / 2.0],
    }
}

fn render_silhouette(person: &SimulatedPerson, phase: f64) -> Silhouette {
    let (width, height) = IMAGE_SIZE_PX;
    let mut image = RgbImage::new(width, height);
    let convert_disc = |Disc { x, y, radius }| PixelDisc {
        x: ORIGIN_PX[0] + STATURE_PX * x,
        y: ORIGIN_PX[1] - STATURE_PX * y,
        radius: STATURE_PX * radius,
    };
    for limb in BodyModel::from_gait_phase(person, phase, 1.0).limbs {
        fill_disc_hull(&mut image, limb.ends.map(convert_disc), |_, _| [u8::MAX; 3]);
    }
    let mask: Vec<u8> = image.pixels().map(|pixel| u8::MAX * (pixel[0] >> 7)).collect();
    Silhouette::from_rows(mask.chunks(width as usize), PixelRect::from_size(IMAGE_SIZE_PX))
}
