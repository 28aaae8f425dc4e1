//! The state of one tracked blob: its motion model, and the rules that divide its detections into tracklets.

use super::frame::{BlobClass, ClassifiedSilhouette};
use super::silhouette::PixelRect;
use super::tracklet::{Detection, Occlusion, Tracklet, is_in_measurement_zone};
use crate::io::clock::MonotonicTime;

/// A track ends when the frames of this duration have had no detection of it.
const TRACK_TIMEOUT_S: f64 = 0.6;
/// A younger track may be a fragment, so it does not count as an occluder.
const TRACK_CONFIRMATION_S: f64 = 0.4;
/// The history that a tracklet keeps from before it enters the measurement zone.
const MAX_PRE_ROLL_S: f64 = 2.5;
/// Ends the tracklet of a person who stays in the measurement zone.
pub const MAX_TRACKLET_DURATION_S: f64 = 20.0;

/// The highest speed of a stationary track, in blob heights per second.
const MAX_STATIONARY_HEIGHTS_PER_S: f64 = 0.1;
/// Velocity is measured over this window. It spans one step, which averages out the swing of the limbs.
const VELOCITY_WINDOW_S: f64 = 0.5;
/// The lower limit on the interval by which a displacement is divided.
const MIN_VELOCITY_INTERVAL_S: f64 = 0.1;

/// A track that re-enters the measurement zone has turned if it was further than this from the frame's centre, as a
/// fraction of the frame's width.
const MIN_TURN_DISTANCE_FRACTION: f64 = 0.33;
/// The outward movement that extends an excursion, as a fraction of the frame's width.
const MIN_EXCURSION_STEP_FRACTION: f64 = 0.002;
/// A tracklet ends when its excursion has not been extended for this long.
const EXCURSION_TIMEOUT_S: f64 = 0.4;

pub struct Track {
    pub tracklet: Tracklet,
    /// From the last unoccluded detection. During an occlusion, `bounds` and `centroid_x` are extrapolated.
    pub bounds: PixelRect,
    pub area: usize,
    pub start_time: MonotonicTime,
    /// The tracklet from whose blob this track split. Cleared when this track is confirmed.
    pub parent_tracklet_id: Option<u64>,
    /// Whether the pose model has found a person in any of its blobs.
    is_person: bool,
    /// Whether the person was walking out of the picture when last seen alone. Their track must not pass
    /// to someone who enters there.
    is_leaving: bool,
    visible_bounds: PixelRect,
    centroid_x: f64,
    /// Horizontal, in pixels per second.
    velocity: f64,
    last_detection_time: MonotonicTime,
    has_entered_zone: bool,
    max_excursion: Option<Excursion>,
}

/// The furthest position of a track since it left the measurement zone.
#[derive(Clone, Copy)]
struct Excursion {
    /// From the frame's centre, in pixels.
    distance: f64,
    time: MonotonicTime,
}

impl Track {
    pub fn new(
        tracklet_id: u64,
        frame_size: (u32, u32),
        detection: Detection,
        parent_tracklet_id: Option<u64>,
    ) -> Self {
        Self {
            bounds: detection.silhouette.get_bounds(),
            area: detection.silhouette.get_area(),
            start_time: detection.time,
            parent_tracklet_id,
            is_person: detection.class == BlobClass::Person,
            is_leaving: false,
            visible_bounds: detection.visible_bounds,
            centroid_x: detection.centroid_x,
            velocity: 0.0,
            last_detection_time: detection.time,
            has_entered_zone: false,
            max_excursion: None,
            tracklet: Tracklet {
                detections: vec![detection],
                ..Tracklet::new(tracklet_id, frame_size)
            },
        }
    }

    pub fn has_timed_out(&self, time: MonotonicTime) -> bool {
        time.get_seconds_since(self.last_detection_time) > TRACK_TIMEOUT_S
    }

    pub fn is_confirmed(&self) -> bool {
        self.last_detection_time.get_seconds_since(self.start_time) >= TRACK_CONFIRMATION_S
    }

    /// Whether this track is a separate person: confirmed, with over 1/7 of the area and 2/5 of the height of
    /// `occluded`. That accepts a toddler beside a tall adult, and rejects a compression artefact on a post.
    /// Foliage, a shadow or a ghost does not occlude a person whom the pose model has found.
    pub fn is_occluder_of(&self, occluded: &Self) -> bool {
        self.is_confirmed()
            && (self.is_person || !occluded.is_person)
            && 7 * self.area > occluded.area
            && 5 * self.bounds.get_height() > 2 * occluded.bounds.get_height()
    }

    /// Of the tracks that match one blob, that with the highest priority is the blob's own.
    pub fn get_priority(&self) -> impl Ord + use<> {
        ([self.is_person, self.is_confirmed()], self.area)
    }

    pub fn is_moving(&self) -> bool {
        self.velocity.abs() > MAX_STATIONARY_HEIGHTS_PER_S * f64::from(self.bounds.get_height())
    }

    /// The index of the blob that overlaps most with this track's predicted bounds at `time`. The track of a
    /// person prefers the blob of a person.
    pub fn find_best_match(&self, blobs: &[ClassifiedSilhouette], time: MonotonicTime) -> Option<usize> {
        let predicted_bounds = self.bounds.translate_x(self.predict_displacement(time) as i32);
        // Wrong timestamps make the prediction overshoot, so a person is also looked for where they last were.
        self.find_match_in_bounds(blobs, predicted_bounds)
            .or_else(|| self.find_match_in_bounds(blobs, self.bounds).filter(|_| self.is_person))
    }

    fn find_match_in_bounds(&self, blobs: &[ClassifiedSilhouette], bounds: PixelRect) -> Option<usize> {
        let predicted_bounds = bounds.expand_by(bounds.get_height() / 20, 0);
        blobs
            .iter()
            .enumerate()
            .filter(|(_, blob)| blob.silhouette.get_bounds().has_overlap_with(predicted_bounds))
            .filter(|(_, blob)| !self.is_leaving || self.touches_exit_side(blob.silhouette.get_bounds()))
            .max_by_key(|(_, blob)| {
                let overlap = blob.silhouette.get_bounds().compute_intersection(predicted_bounds);
                (self.is_person && blob.class == BlobClass::Person, overlap.get_area())
            })
            .map(|(blob_index, _)| blob_index)
    }

    /// Whether `bounds` reach the side of the picture towards which this track moves.
    fn touches_exit_side(&self, bounds: PixelRect) -> bool {
        if self.velocity > 0.0 {
            bounds.right >= self.visible_bounds.right
        } else {
            bounds.left <= self.visible_bounds.left
        }
    }

    fn predict_displacement(&self, time: MonotonicTime) -> f64 {
        if self.is_moving() {
            self.velocity * time.get_seconds_since(self.last_detection_time)
        } else {
            0.0
        }
    }

    pub fn add_unoccluded_detection(&mut self, detection: Detection) {
        let is_in_window = |earlier: &&Detection| {
            earlier.occlusion == Occlusion::None && detection.time.get_seconds_since(earlier.time) < VELOCITY_WINDOW_S
        };
        if let Some(window_start) = self.tracklet.detections.iter().rev().take_while(is_in_window).last() {
            let interval_s = detection.time.get_seconds_since(window_start.time);
            self.velocity = (detection.centroid_x - window_start.centroid_x) / interval_s.max(MIN_VELOCITY_INTERVAL_S);
        }
        self.is_person |= detection.class == BlobClass::Person;
        self.bounds = detection.silhouette.get_bounds();
        self.visible_bounds = detection.visible_bounds;
        self.is_leaving = self.is_person && self.is_moving() && self.touches_exit_side(self.bounds);
        self.area = detection.silhouette.get_area();
        self.centroid_x = detection.centroid_x;
        self.last_detection_time = detection.time;
        self.tracklet.detections.push(detection);
    }

    /// Replaces the centroid of `detection`, whose blob includes other people, with a prediction within that blob.
    pub fn add_occluded_detection(&mut self, detection: Detection) {
        let blob_bounds = detection.silhouette.get_bounds();
        let margin = f64::from(self.bounds.get_width().min(blob_bounds.get_width())) / 4.0;
        let predicted_x = self.centroid_x + self.predict_displacement(detection.time);
        let centroid_x = predicted_x.clamp(
            f64::from(blob_bounds.left) + margin,
            f64::from(blob_bounds.right) - margin,
        );
        self.bounds = self
            .bounds
            .translate_x((centroid_x.round() - self.centroid_x.round()) as i32);
        self.centroid_x = centroid_x;
        self.last_detection_time = detection.time;
        self.tracklet.detections.push(Detection {
            centroid_x,
            ..detection
        });
    }

    /// Updates the measurement zone state, and returns whether the tracklet ends at `time`. It ends when the track has
    /// left the zone and stops moving outwards: it leaves the frame, halts or turns back.
    pub fn detect_tracklet_end(&mut self, time: MonotonicTime) -> bool {
        let is_in_zone = is_in_measurement_zone(self.centroid_x, self.tracklet.frame_size.0);
        self.has_entered_zone |= is_in_zone;
        let detections = &mut self.tracklet.detections;
        if !self.has_entered_zone {
            detections.retain(|detection| time.get_seconds_since(detection.time) <= MAX_PRE_ROLL_S);
            return false;
        }
        if let Some(first_detection) = detections.first()
            && time.get_seconds_since(first_detection.time) > MAX_TRACKLET_DURATION_S
        {
            return true;
        }

        let frame_width = f64::from(self.tracklet.frame_size.0);
        if is_in_zone {
            let is_turn = |excursion: Excursion| excursion.distance > MIN_TURN_DISTANCE_FRACTION * frame_width;
            return self.max_excursion.take().is_some_and(is_turn);
        }
        let distance = (self.centroid_x - frame_width / 2.0).abs();
        let min_step = MIN_EXCURSION_STEP_FRACTION * frame_width;
        if self
            .max_excursion
            .is_none_or(|excursion| distance > excursion.distance + min_step)
        {
            self.max_excursion = Some(Excursion { distance, time });
        }
        self.max_excursion
            .is_some_and(|excursion| time.get_seconds_since(excursion.time) > EXCURSION_TIMEOUT_S)
    }

    /// Starts an empty tracklet with `tracklet_id`, and returns the previous tracklet.
    pub fn restart_tracklet(&mut self, tracklet_id: u64) -> Tracklet {
        self.has_entered_zone = false;
        self.max_excursion = None;
        let next_tracklet = Tracklet::new(tracklet_id, self.tracklet.frame_size);
        std::mem::replace(&mut self.tracklet, next_tracklet)
    }
}
