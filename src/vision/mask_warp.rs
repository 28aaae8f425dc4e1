//! Carries the pose model's mask from a keyframe to a nearby frame.

use super::pose::{ImagePoint, InferredPose, Skeleton};
use super::silhouette::{PixelRun, Silhouette};

/// Moves each row of the mask of `source` sideways with the bone that it lies on, by `weight` of the way to `other`.
pub fn warp_mask(source: &InferredPose, other: &InferredPose, weight: f64) -> Silhouette {
    let source_chains = list_joint_chains(&source.skeleton);
    let mut other_chains = list_joint_chains(&other.skeleton);
    let compute_travel = |source_index: usize, other_index: usize| -> f64 {
        let joints = source_chains[source_index].iter().zip(&other_chains[other_index]);
        joints.map(|(a, &b)| a.compute_distance(b).powi(2)).sum()
    };
    if compute_travel(0, 1) + compute_travel(1, 0) < compute_travel(0, 0) + compute_travel(1, 1) {
        other_chains.swap(0, 1);
    }

    let knee_row = source.skeleton.legs[0].knee.y as i32;
    let mut runs = Vec::new();
    for row_runs in source.mask.iter_rows() {
        let y = row_runs[0].y;
        let mut bones = [0, 1].map(|index| BoneCrossing::locate_in_row(&source_chains[index], &other_chains[index], y));
        bones.sort_by(|a, b| a.x.total_cmp(&b.x));
        let boundary = f64::midpoint(bones[0].x, bones[1].x).round() as i32;
        let [left_shift, right_shift] = bones.map(|bone| (weight * bone.displacement).round() as i32);
        for run in row_runs {
            // Each side of the boundary moves with its own leg. Above the knees the two stay joined.
            let middle = boundary.clamp(run.left, run.right);
            let is_joined = y < knee_row && middle > run.left && middle < run.right;
            runs.push(PixelRun {
                y,
                left: run.left + left_shift,
                right: middle
                    + if is_joined {
                        right_shift.max(left_shift)
                    } else {
                        left_shift
                    },
            });
            runs.push(PixelRun {
                y,
                left: middle + right_shift,
                right: run.right + right_shift,
            });
        }
    }
    runs.retain(|run| run.get_width() > 0);
    Silhouette::new(runs)
}

/// From the shoulder to the ankle.
type JointChain = [ImagePoint; 4];

fn list_joint_chains(skeleton: &Skeleton) -> [JointChain; 2] {
    (skeleton.legs).map(|leg| [skeleton.shoulder, skeleton.hip, leg.knee, leg.ankle])
}

/// Where a chain of joints crosses a row.
#[derive(Clone, Copy)]
struct BoneCrossing {
    x: f64,
    /// How far that point of the chain moves to the right in the other skeleton, in pixels.
    displacement: f64,
}

impl BoneCrossing {
    /// A row above or below `chain` takes the nearest end.
    fn locate_in_row(chain: &JointChain, other_chain: &JointChain, row: i32) -> Self {
        let y = f64::from(row);
        let end_index = (1..chain.len())
            .find(|&index| y < chain[index].y)
            .unwrap_or(chain.len() - 1);
        let start_y = chain[end_index - 1].y;
        let fraction = ((y - start_y) / (chain[end_index].y - start_y).max(1.0)).clamp(0.0, 1.0);
        let [x, other_x] =
            [chain, other_chain].map(|joints| joints[end_index - 1].interpolate_to(joints[end_index], fraction).x);
        Self {
            x,
            displacement: other_x - x,
        }
    }
}
