//! Associates each frame's blobs with tracks, and emits the tracklets that end.

use std::cmp::Reverse;

use super::frame::{ClassifiedFrame, ClassifiedSilhouette, FrameInfo, Interruption};
use super::silhouette::PixelRect;
use super::track::Track;
use super::tracklet::{Detection, Occlusion, Tracklet};
use crate::io::clock::MonotonicTime;

#[derive(Default)]
pub struct Tracker {
    tracks: Vec<Track>,
    last_tracklet_id: u64,
    last_frame_time: MonotonicTime,
}

impl Tracker {
    /// Updates the tracks with one frame's blobs. Returns the walk attempts that end at this frame.
    pub fn update_tracks(&mut self, frame: ClassifiedFrame) -> Vec<Tracklet> {
        let time = frame.info.time;
        let previous_time = std::mem::replace(&mut self.last_frame_time, time);
        let mut ended_tracklets: Vec<Tracklet> = self
            .tracks
            .extract_if(.., |track| {
                track.has_timed_out(previous_time) || frame.interruption.is_some()
            })
            .map(|track| Tracklet {
                has_camera_moved: frame.interruption == Some(Interruption::CameraMoved),
                ..track.tracklet
            })
            .collect();
        self.assign_blobs(frame.info, frame.blobs);
        self.resolve_splits();
        for track in &mut self.tracks {
            if track.detect_tracklet_end(time) {
                self.last_tracklet_id += 1;
                ended_tracklets.push(track.restart_tracklet(self.last_tracklet_id));
            }
        }
        ended_tracklets.retain(Tracklet::is_walk_attempt);
        ended_tracklets
    }

    pub fn iter_active_tracklets(&self) -> impl Iterator<Item = &Tracklet> {
        self.tracks.iter().map(|track| &track.tracklet)
    }

    /// Ends every track at the end of a stream. Returns the tracklets that are walk attempts.
    pub fn flush_tracklets(&mut self) -> Vec<Tracklet> {
        self.tracks
            .drain(..)
            .map(|track| track.tracklet)
            .filter(Tracklet::is_walk_attempt)
            .collect()
    }

    /// Adds each blob to the tracks that match it, or starts a track for it. Removes the tracks of fragments.
    fn assign_blobs(&mut self, info: FrameInfo, blobs: Vec<ClassifiedSilhouette>) {
        let matched_blob_indices: Vec<Option<usize>> = self
            .tracks
            .iter()
            .map(|track| track.find_best_match(&blobs, info.time))
            .collect();
        let previous_tracks: Vec<(PixelRect, u64)> = self
            .tracks
            .iter()
            .map(|track| (track.bounds, track.tracklet.id))
            .collect();
        let mut fragment_ids = Vec::new();
        for (blob_index, blob) in blobs.into_iter().enumerate() {
            let detection = Detection::from_blob(blob, info);
            let mut track_indices: Vec<usize> = (0..matched_blob_indices.len())
                .filter(|&track_index| matched_blob_indices[track_index] == Some(blob_index))
                .collect();
            fragment_ids.extend(self.extract_fragments(&mut track_indices));
            match track_indices[..] {
                [] => {
                    let parent_id = previous_tracks
                        .iter()
                        .find(|(bounds, _)| bounds.has_overlap_with(detection.silhouette.get_bounds()))
                        .map(|&(_, id)| id);
                    self.last_tracklet_id += 1;
                    self.tracks
                        .push(Track::new(self.last_tracklet_id, info.size, detection, parent_id));
                }
                [track_index] => self.tracks[track_index].add_unoccluded_detection(detection),
                _ => self.add_shared_detection(&track_indices, &detection),
            }
        }
        self.tracks.retain(|track| !fragment_ids.contains(&track.tracklet.id));
    }

    /// Of the `track_indices` that match one blob, keeps the largest confirmed track and its occluders. The rest were
    /// fragments of it, or noise: removes them, and returns their tracklet ids.
    fn extract_fragments(&self, track_indices: &mut Vec<usize>) -> Vec<u64> {
        track_indices.sort_by_key(|&index| Reverse(self.tracks[index].get_priority()));
        let Some(&primary_index) = track_indices.first() else {
            return Vec::new();
        };
        let primary_track = &self.tracks[primary_index];
        track_indices
            .extract_if(1.., |index| !self.tracks[*index].is_occluder_of(primary_track))
            .map(|index| self.tracks[index].tracklet.id)
            .collect()
    }

    /// Adds `detection`, whose blob contains several people, to each of their tracks.
    fn add_shared_detection(&mut self, track_indices: &[usize], detection: &Detection) {
        for &track_index in track_indices {
            let has_moving_occluder = track_indices
                .iter()
                .any(|&occluder_index| occluder_index != track_index && self.tracks[occluder_index].is_moving());
            let occlusion = if has_moving_occluder {
                Occlusion::Moving
            } else {
                Occlusion::Stationary
            };
            self.tracks[track_index].add_occluded_detection(Detection {
                occlusion,
                ..detection.clone()
            });
        }
    }

    /// If a blob splits into two confirmed tracks, it contained two people. Marks its earlier detections as occluded.
    fn resolve_splits(&mut self) {
        for child_index in 0..self.tracks.len() {
            if self.tracks[child_index].is_confirmed()
                && let Some(parent_id) = self.tracks[child_index].parent_tracklet_id.take()
                && let Some(parent_index) = self.tracks.iter().position(|track| track.tracklet.id == parent_id)
            {
                self.resolve_split(parent_index, child_index);
            }
        }
    }

    fn resolve_split(&mut self, parent_index: usize, child_index: usize) {
        let parent = &self.tracks[parent_index];
        let child = &self.tracks[child_index];
        if !(parent.is_occluder_of(child) && child.is_occluder_of(parent)) {
            return;
        }
        let split_time = child.start_time;
        // A stationary person was part of the blob only while the blob overlapped that person's bounds.
        let stationary_bounds = [parent, child]
            .into_iter()
            .find(|track| !track.is_moving())
            .map(|track| track.bounds);
        let occlusion = match stationary_bounds {
            Some(_) => Occlusion::Stationary,
            None => Occlusion::Moving,
        };
        for track_index in [parent_index, child_index] {
            for detection in &mut self.tracks[track_index].tracklet.detections {
                if detection.time <= split_time
                    && stationary_bounds.is_none_or(|bounds| bounds.has_overlap_with(detection.silhouette.get_bounds()))
                {
                    detection.occlusion = occlusion;
                }
            }
        }
    }
}
