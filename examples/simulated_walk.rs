//! Writes an eight-second video of one simulated walk, as input for `analyze` and `run`:
//!
//!     cargo run --release --example simulated_walk -- walk.avi
//!
//! Prints one line for each beam edge: the frame index, the side, and whether the beam is broken.

use anyhow::{Context, Result};
use gaitbooth::capture::LaneSide;
use gaitbooth::io::clock::MonotonicTime;
use gaitbooth::sim::{LaneCrossing, SimulatedLane, SimulatedLaneConfig, SimulatedPerson, SimulationRng};
use rand::SeedableRng;

fn main() -> Result<()> {
    let output_path = std::env::args_os()
        .nth(1)
        .context("missing argument: the output path of the video, such as walk.avi")?;
    let mut lane = SimulatedLane::new(SimulatedLaneConfig::default(), 1);
    lane.add_crossing(LaneCrossing::new_walk(
        SimulatedPerson::sample_with_age(9.0, &mut SimulationRng::seed_from_u64(1)),
        LaneSide::Left,
        MonotonicTime::from_seconds(2.0),
    ));
    for (frame_index, edge) in lane.record_video(output_path.as_ref(), 8.0)? {
        println!("{frame_index} {} {}", edge.side, edge.is_broken);
    }
    Ok(())
}
