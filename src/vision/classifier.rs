//! Classifies and repairs each frame's blobs with the pose model.
//!
//! The model runs on keyframes only. A blob that agrees with it passes through, and is checked now and then. Otherwise
//! frames wait for the next keyframe, and are repaired with a mask that is interpolated between the two.

use std::collections::VecDeque;
use std::sync::Arc;

use super::blobs::has_person_height;
use super::frame::{BlobClass, ClassifiedFrame, ClassifiedSilhouette, SegmentedFrame};
use super::fusion::{self, BlobReliability, BodyPrior};
use super::person::FollowedPerson;
use super::person_search::PersonSearch;
use super::pose::{PoseEstimator, Skeleton};
use super::silhouette::{PixelRect, Silhouette};
use crate::io::clock::MonotonicTime;

/// A frame waits no longer than this for a keyframe. A longer interval cannot be interpolated.
const MAX_KEYFRAME_INTERVAL_S: f64 = 0.4;
/// Limits the calls that a crowd causes. Further people stay unchecked.
const MAX_PERSON_COUNT: usize = 4;
/// Two masks that overlap this much are of one person.
const MIN_DUPLICATE_OVERLAP: f64 = 0.5;
/// A further person has at least the area of the followed person's silhouette divided by this.
const NEIGHBOUR_AREA_DIVISOR: usize = 4;

/// Whether there is time to call the model on a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallBudget {
    /// Frames are backing up.
    Exhausted,
    /// The most overdue call is made.
    SingleCall,
    Unlimited,
}

pub struct BlobClassifier {
    /// Without a model, every blob passes through unchecked.
    model: Option<Box<dyn PoseEstimator>>,
    people: Vec<FollowedPerson>,
    search: PersonSearch,
    pending_frames: VecDeque<PendingFrame>,
    last_person_id: u64,
}

struct PendingFrame {
    /// Its blobs are those that no person has claimed yet.
    output: ClassifiedFrame,
    reliability: BlobReliability,
    /// The people whose next keyframe this frame waits for.
    awaited_ids: Vec<u64>,
    bodies: Vec<BodyEstimate>,
}

/// A followed person in one frame.
struct BodyEstimate {
    source: BodySource,
    skeleton: Option<Arc<Skeleton>>,
}

enum BodySource {
    /// One of the frame's blobs, which needs no repair.
    TrustedBlob(Silhouette),
    Model(BodyPrior),
}

impl BlobClassifier {
    pub fn new(model: Option<Box<dyn PoseEstimator>>) -> Self {
        Self {
            model,
            people: Vec::new(),
            search: PersonSearch::default(),
            pending_frames: VecDeque::new(),
            last_person_id: 0,
        }
    }

    /// Forgets every person, and discards the frames that were waiting.
    pub fn reset_state(&mut self) {
        *self = Self::new(self.model.take());
    }

    /// Returns the frames that are complete, in order. They lag `frame` by at most [`MAX_KEYFRAME_INTERVAL_S`].
    pub fn classify_frame(&mut self, frame: SegmentedFrame, budget: CallBudget) -> Vec<ClassifiedFrame> {
        if frame.interruption.is_some() {
            self.people.clear();
        }
        self.people.retain_mut(|person| person.follow_blob(&frame));
        let spare_budget = self.update_keyframes(&frame, budget);
        if spare_budget != CallBudget::Exhausted {
            self.search_for_person(&frame);
        }
        let time = frame.info.time;
        self.enqueue_frame(frame);
        self.take_complete_frames(Some(time))
    }

    /// Forgets every person, and returns the frames that were waiting.
    pub fn flush_frames(&mut self) -> Vec<ClassifiedFrame> {
        self.people.clear();
        self.take_complete_frames(None)
    }

    /// Calls the model for the people who are due. Returns what is left of `budget`.
    fn update_keyframes(&mut self, frame: &SegmentedFrame, mut budget: CallBudget) -> CallBudget {
        let Some(model) = &mut self.model else {
            return CallBudget::Exhausted;
        };
        (self.people).sort_by(|a, b| {
            b.compute_call_lateness_s(frame)
                .total_cmp(&a.compute_call_lateness_s(frame))
        });
        self.people.retain_mut(|person| {
            if budget == CallBudget::Exhausted || person.compute_call_lateness_s(frame) < 0.0 {
                return true;
            }
            if budget == CallBudget::SingleCall {
                budget = CallBudget::Exhausted;
            }
            let previous_keyframe = person.keyframe.clone();
            let previous_time = person.keyframe_time;
            let result = model.infer_pose(&frame.image, person.predict_square(frame.info.time));
            let is_followed = person.record_call(result, frame);
            let interval_s = person.keyframe_time.get_seconds_since(previous_time);
            for pending in self.pending_frames.iter_mut().filter(|_| interval_s > 0.0) {
                let was_awaited = pending.awaited_ids.extract_if(.., |id| *id == person.id).count() > 0;
                if was_awaited && interval_s <= MAX_KEYFRAME_INTERVAL_S {
                    let fraction = pending.output.info.time.get_seconds_since(previous_time) / interval_s;
                    pending.bodies.push(BodyEstimate {
                        source: BodySource::Model(BodyPrior::interpolate_keyframes(
                            &previous_keyframe,
                            &person.keyframe,
                            fraction,
                        )),
                        skeleton: None,
                    });
                }
            }
            is_followed
        });
        self.remove_duplicates(frame.info.time);
        budget
    }

    /// When two people cross, the model can follow the same one twice. Keeps the earlier entry.
    fn remove_duplicates(&mut self, time: MonotonicTime) {
        let predict_mask = |person: &FollowedPerson| {
            let mask = &person.keyframe.mask;
            mask.translate_by(person.predict_bounds(time).left - mask.get_bounds().left, 0)
        };
        self.people.sort_by_key(|person| person.id);
        for index in (1..self.people.len()).rev() {
            let mask = predict_mask(&self.people[index]);
            let is_duplicate = |earlier| predict_mask(earlier).compute_overlap(&mask) > MIN_DUPLICATE_OVERLAP;
            if self.people[..index].iter().any(is_duplicate) {
                self.people.remove(index);
            }
        }
    }

    fn search_for_person(&mut self, frame: &SegmentedFrame) {
        let Some(model) = self.model.as_mut().filter(|_| self.people.len() < MAX_PERSON_COUNT) else {
            return;
        };
        let candidates = list_unexplained_blobs(&self.people, frame);
        if let Some(pose) = self.search.search_candidates(model.as_mut(), &candidates, frame) {
            self.last_person_id += 1;
            self.people.push(FollowedPerson::new(self.last_person_id, pose, frame));
            self.remove_duplicates(frame.info.time);
        }
    }

    fn enqueue_frame(&mut self, frame: SegmentedFrame) {
        let class = if self.model.is_some() {
            BlobClass::Unconfirmed
        } else {
            BlobClass::Unchecked
        };
        let mut output = ClassifiedFrame::from_blobs(frame.info, frame.blobs, class);
        output.interruption = frame.interruption;
        let mut awaited_ids = Vec::new();
        let mut bodies = Vec::new();
        for person in &self.people {
            let keyframe = (person.keyframe_time == frame.info.time).then_some(&person.keyframe);
            let trusted_blob = person.trusted_blob.clone().map(BodySource::TrustedBlob);
            match trusted_blob.or_else(|| keyframe.map(|pose| BodySource::Model(BodyPrior::from_keyframe(pose)))) {
                Some(source) => bodies.push(BodyEstimate {
                    source,
                    skeleton: keyframe.map(|pose| Arc::new(pose.skeleton)),
                }),
                None => awaited_ids.push(person.id),
            }
        }
        self.pending_frames.push_back(PendingFrame {
            output,
            reliability: frame.reliability,
            awaited_ids,
            bodies,
        });
    }

    /// A frame also stops waiting for a person who is lost, and when it is too much older than `time`.
    fn take_complete_frames(&mut self, time: Option<MonotonicTime>) -> Vec<ClassifiedFrame> {
        let is_complete = |pending: &mut PendingFrame| {
            time.is_none_or(|time| time.get_seconds_since(pending.output.info.time) > MAX_KEYFRAME_INTERVAL_S)
                || !self
                    .people
                    .iter()
                    .any(|person| pending.awaited_ids.contains(&person.id))
        };
        std::iter::from_fn(|| self.pending_frames.pop_front_if(is_complete))
            .map(PendingFrame::apply_bodies)
            .collect()
    }
}

impl PendingFrame {
    /// Replaces the blobs that each body touches with that person's silhouette. People who touch become one blob, which
    /// the tracker treats as an occlusion.
    fn apply_bodies(mut self) -> ClassifiedFrame {
        let mut people: Vec<ClassifiedSilhouette> = Vec::new();
        let mut is_claimed = vec![false; self.output.blobs.len()];
        for body in self.bodies {
            let mut claim_blobs = |is_match: &dyn Fn(&Silhouette) -> bool| -> Silhouette {
                let blobs = self.output.blobs.iter().zip(&mut is_claimed);
                let matches = blobs.filter(|(blob, _)| is_match(&blob.silhouette));
                matches
                    .map(|(blob, is_claimed)| {
                        *is_claimed = true;
                        blob.silhouette.clone()
                    })
                    .collect()
            };
            let silhouette = match &body.source {
                BodySource::TrustedBlob(trusted) => claim_blobs(&|blob| blob == trusted),
                BodySource::Model(prior) => {
                    let foreground = claim_blobs(&|blob| blob.count_common_pixels(&prior.mask) > 0);
                    fusion::fuse_silhouette(&foreground, prior, self.reliability)
                        .clip_to_rect(self.output.info.visible_bounds)
                }
            };
            let mut person = ClassifiedSilhouette {
                silhouette,
                class: BlobClass::Person,
                skeleton: body.skeleton,
            };
            let bounds = person.silhouette.get_bounds();
            for neighbour in people.extract_if(.., |other| is_side_by_side(other.silhouette.get_bounds(), bounds)) {
                person.silhouette = person.silhouette.compute_union(&neighbour.silhouette);
                person.skeleton = person.skeleton.or(neighbour.skeleton);
            }
            people.extend((person.silhouette.get_area() > 0).then_some(person));
        }
        let mut claims = is_claimed.into_iter();
        self.output.blobs.retain(|_| claims.next() == Some(false));
        self.output.blobs.extend(people);
        self.output
    }
}

/// Whether the bounds of two people overlap by over a fifth of the smaller, which is more than a hand or a foot.
fn is_side_by_side(a: PixelRect, b: PixelRect) -> bool {
    5 * a.compute_intersection(b).get_area() > a.get_area().min(b.get_area())
}

/// The blobs of `frame` that are clear of `people`, and what is left of the others if it could be another person.
fn list_unexplained_blobs(people: &[FollowedPerson], frame: &SegmentedFrame) -> Vec<Silhouette> {
    let is_trusted = |blob: &&Silhouette| people.iter().any(|person| person.trusted_blob.as_ref() == Some(*blob));
    let mut blobs: Vec<Silhouette> = frame.blobs.iter().filter(|blob| !is_trusted(blob)).cloned().collect();
    for person in people {
        let bounds = person.predict_bounds(frame.info.time);
        // A reflection in the floor is in the same columns.
        let columns = Silhouette::from_rect(bounds.expand_by(bounds.get_height() / 20, bounds.get_height()));
        for blob in blobs
            .iter_mut()
            .filter(|blob| blob.get_bounds().has_overlap_with(columns.get_bounds()))
        {
            let remainder = blob
                .compute_difference(&columns)
                .find_connected_components()
                .into_iter();
            *blob = remainder
                .filter(|part| NEIGHBOUR_AREA_DIVISOR * part.get_area() >= person.keyframe.mask.get_area())
                .max_by_key(Silhouette::get_area)
                .unwrap_or_default();
        }
    }
    blobs.retain(|blob| has_person_height(blob, frame.info.visible_bounds));
    blobs
}
