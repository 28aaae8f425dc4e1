//! From frames to tracklets: background modelling, chroma keying, graph cuts, the pose model and tracking. Independent of devices and
//! of gait analysis.

mod backdrop;
mod backdrop_segmentation;
mod background;
mod blobs;
mod chroma_key;
mod classifier;
mod floor_filter;
mod frame;
mod fusion;
mod graph_cut;
mod illumination;
mod mask_warp;
mod maxflow;
mod morphology;
mod outline;
mod person;
mod person_search;
mod picture_area;
mod pixels;
mod plane;
pub mod pose;
mod scene_model;
mod scene_profile;
mod segmenter;
mod silhouette;
mod stabiliser;
mod static_objects;
mod track;
mod tracker;
mod tracklet;

pub use backdrop::{Backdrop, iter_central_pixels};
pub use classifier::{BlobClassifier, CallBudget};
pub use frame::{ClassifiedFrame, FrameInfo, Interruption, SegmentedFrame};
pub use outline::{Outline, OutlineMesh};
pub use scene_profile::{SceneProfile, ShiftResult};
pub use segmenter::Segmenter;
pub use silhouette::{PixelRect, PixelRun, Silhouette};
pub use stabiliser::CameraOffset;
pub use track::MAX_TRACKLET_DURATION_S;
pub use tracker::Tracker;
pub use tracklet::{Detection, MEASUREMENT_ZONE, Occlusion, Tracklet};
