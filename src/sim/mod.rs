//! A simulated lane: articulated walkers, lighting, sensor noise and beams. It is independent of their analysis.
//!
//! It serves the tests of the gait measures and the demo. It is no evidence of the accuracy of ages for real people.

mod body;
mod crossing;
mod lane;
mod person;
mod raster;
mod replay;
pub mod visitor;

pub use body::{BodyModel, Disc, GaitGroundTruth};
pub use crossing::{LaneCrossing, MotionType};
pub use lane::{SimulatedLane, SimulatedLaneConfig};
pub use person::{CarriedObject, SimulatedPerson};
pub use replay::render_replay;

pub type SimulationRng = rand_chacha::ChaCha8Rng;
