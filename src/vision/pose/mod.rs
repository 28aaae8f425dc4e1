//! MediaPipe's BlazePose landmark model: its file, its runtime, and the skeleton and mask that it infers.

mod model;
mod model_file;
mod skeleton;
mod tflite;
mod xnnpack;

pub use model::{CropSquare, InferredPose, PoseEstimator, PoseModel, load_optional_model};
pub use model_file::{MODEL_PACKAGE_URL, PoseModelError, VisionSettings, fetch_model};
pub use skeleton::{ImagePoint, LegJoints, Skeleton};
