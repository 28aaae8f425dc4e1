//! Checks a tracklet's trajectory for occlusion, clipping, stops and turns, and selects the segment to measure.

use std::ops::RangeInclusive;

use super::{Rejection, RejectionReason, WalkDirection};
use crate::math::stats::{self, LinearFit};
use crate::vision::{Detection, Occlusion, Tracklet};

/// Half the duration of the window over which speed is fitted. The window spans a step.
const SPEED_WINDOW_RADIUS_S: f64 = 0.25;
/// The quantile of the absolute speeds in the measurement zone that is taken as the reference speed.
const REFERENCE_SPEED_QUANTILE: f64 = 0.75;
/// The corresponding quantile for the peak speed, without outliers.
const PEAK_SPEED_QUANTILE: f64 = 0.95;
/// A person may halt, or meet another, in the measurement zone after crossing this fraction of the frame's width in it.
const MIN_COMPLETED_TRAVEL_FRACTION: f64 = 0.38;
/// Below this fraction of the reference speed, the person has stopped.
const STOP_SPEED_RATIO: f64 = 0.25;
/// Above this fraction of the reference speed in the opposite direction, the person has turned.
const TURN_SPEED_RATIO: f64 = 2.0 * STOP_SPEED_RATIO;
/// Below this fraction of the reference speed, the person is accelerating or decelerating.
const STEADY_SPEED_RATIO: f64 = 0.7;
/// The fraction of silhouettes that may touch the top or bottom of the frame, as a toe does briefly.
const MAX_VERTICALLY_CLIPPED_FRACTION: f64 = 0.25;
/// The fraction of silhouettes that may touch a side of the frame.
const MAX_HORIZONTALLY_CLIPPED_FRACTION: f64 = 0.5;
/// The largest drift of a hand-held camera, as a fraction of the frame's longer side.
const MAX_PAN_FRACTION: f64 = 0.08;
/// A path further than 22° from the image plane does not give a side view.
const MAX_PATH_SLOPE: f64 = 0.4;
pub const MIN_FRAME_COUNT: usize = 8;

/// Returns the walking direction and the longest sequence of unoccluded `detections` at a steady speed, without those
/// that touch a side of the picture. `detections` are some of those of `tracklet`, and must not be empty.
pub fn find_steady_segment<'a>(
    tracklet: &Tracklet,
    detections: &[&'a Detection],
) -> Result<(WalkDirection, Vec<&'a Detection>), Rejection> {
    let detections = truncate_at_merge(tracklet, detections)?;
    check_clipping(tracklet, detections)?;
    let too_short = RejectionReason::TooShort.at_detection(detections[detections.len() - 1]);
    let is_in_zone = |detection: &&Detection| tracklet.is_in_measurement_zone(detection);
    let entry_index = detections.iter().position(is_in_zone).ok_or(too_short)?;
    let exit_index = detections.iter().rposition(is_in_zone).ok_or(too_short)?;
    let direction = if detections[exit_index].centroid_x > detections[entry_index].centroid_x {
        WalkDirection::LeftToRight
    } else {
        WalkDirection::RightToLeft
    };

    let steady_indices = find_steady_indices(detections, direction, entry_index..=exit_index, tracklet.frame_size.0)?;
    let is_unclipped = |detection: &&Detection| !is_horizontally_clipped(detection);
    let longest_segment = detections[steady_indices]
        .split(|detection| detection.occlusion != Occlusion::None)
        .map(|segment| segment.iter().copied().filter(is_unclipped).collect::<Vec<_>>())
        .max_by_key(Vec::len)
        .filter(|segment| segment.len() >= MIN_FRAME_COUNT)
        .ok_or(too_short)?;
    Ok((direction, longest_segment))
}

/// Returns the `detections` before the person first merges with another who moves, in the measurement zone. Rejects a
/// walk that has not crossed enough of the zone by then.
fn truncate_at_merge<'a, 'b>(
    tracklet: &Tracklet,
    detections: &'b [&'a Detection],
) -> Result<&'b [&'a Detection], Rejection> {
    let is_merged =
        |detection: &&Detection| detection.occlusion == Occlusion::Moving && tracklet.is_in_measurement_zone(detection);
    let Some(merged) = tracklet.detections.iter().find(is_merged) else {
        return Ok(detections);
    };
    let earlier = &detections[..detections.partition_point(|detection| detection.time < merged.time)];
    let mut zone_detections = earlier
        .iter()
        .filter(|detection| tracklet.is_in_measurement_zone(detection));
    let travel = Option::zip(zone_detections.next(), zone_detections.next_back())
        .map_or(0.0, |(first, last)| (last.centroid_x - first.centroid_x).abs());
    if travel < MIN_COMPLETED_TRAVEL_FRACTION * f64::from(tracklet.frame_size.0) {
        return Err(RejectionReason::SeveralPeople.at_detection(merged));
    }
    Ok(earlier)
}

/// Whether the camera turned between the first and the last of `detections` by more than a steady hand does.
pub fn has_camera_panned(detections: &[&Detection], (width, height): (u32, u32)) -> bool {
    let distance = detections[0]
        .camera_offset
        .compute_distance(detections[detections.len() - 1].camera_offset);
    distance > MAX_PAN_FRACTION * f64::from(width.max(height))
}

/// Whether the person walks obliquely towards or away from the camera, judged by their change of size
/// under a typical lens, whose focal length is the frame's longer side.
pub fn is_oblique(detections: &[&Detection], (width, height): (u32, u32)) -> bool {
    let third_count = detections.len().div_ceil(3);
    let compute_change = |get_value: fn(&Detection) -> f64| {
        let [start, end] = [
            &detections[..third_count],
            &detections[detections.len() - third_count..],
        ]
        .map(|third| stats::compute_median(third.iter().map(|detection| get_value(detection))));
        (end - start).abs()
    };
    let log_height_change = compute_change(|detection| f64::from(detection.silhouette.get_bounds().get_height()).ln());
    log_height_change * f64::from(width.max(height)) > MAX_PATH_SLOPE * compute_change(|detection| detection.centroid_x)
}

/// Rejects `detections` that touch the picture's edge too often in the measurement zone.
pub fn check_clipping(tracklet: &Tracklet, detections: &[&Detection]) -> Result<(), Rejection> {
    let is_in_zone = |detection: &&Detection| tracklet.is_in_measurement_zone(detection);
    let zone_detections = detections.iter().copied().filter(is_in_zone);
    let check_edges = |is_clipped: fn(&Detection) -> bool, max_fraction: f64| {
        let clipped: Vec<&Detection> = zone_detections
            .clone()
            .filter(|detection| is_clipped(detection))
            .collect();
        if clipped.len() as f64 > max_fraction * zone_detections.clone().count() as f64 {
            return Err(RejectionReason::CutOff.at_detection(clipped[clipped.len() / 2]));
        }
        Ok(())
    };
    check_edges(is_vertically_clipped, MAX_VERTICALLY_CLIPPED_FRACTION)?;
    check_edges(is_horizontally_clipped, MAX_HORIZONTALLY_CLIPPED_FRACTION)
}

fn is_horizontally_clipped(detection: &Detection) -> bool {
    let bounds = detection.silhouette.get_bounds();
    bounds.left <= detection.visible_bounds.left || bounds.right >= detection.visible_bounds.right
}

fn is_vertically_clipped(detection: &Detection) -> bool {
    let bounds = detection.silhouette.get_bounds();
    bounds.top <= detection.visible_bounds.top || bounds.bottom >= detection.visible_bounds.bottom
}

/// Returns the range of `detections` at a steady speed, which may extend beyond the measurement zone. Rejects a turn
/// within `zone_indices`, and a stop there unless it ends a long enough walk.
fn find_steady_indices(
    detections: &[&Detection],
    direction: WalkDirection,
    zone_indices: RangeInclusive<usize>,
    frame_width: u32,
) -> Result<RangeInclusive<usize>, Rejection> {
    let (entry_index, mut exit_index) = zone_indices.into_inner();
    let speeds = compute_speeds(detections, direction);
    // Standing, however long, does not lower the reference speed.
    let absolute_speeds = speeds[entry_index..=exit_index].iter().map(|speed| speed.abs());
    let peak_speed = stats::compute_quantile(absolute_speeds.clone(), PEAK_SPEED_QUANTILE);
    let absolute_speeds = absolute_speeds.filter(|&speed| speed >= STOP_SPEED_RATIO * peak_speed);
    let reference_speed = stats::compute_quantile(absolute_speeds, REFERENCE_SPEED_QUANTILE);
    let is_steady = |&index: &usize| speeds[index] >= STEADY_SPEED_RATIO * reference_speed;

    let onset_index = (entry_index..=exit_index)
        .find(is_steady)
        .ok_or(RejectionReason::NotWalking.at_detection(detections[entry_index]))?;
    let turn_index = (entry_index..onset_index).find(|&index| speeds[index] < -TURN_SPEED_RATIO * reference_speed);
    let stop_index = (onset_index..=exit_index).find(|&index| {
        speeds[index] < STOP_SPEED_RATIO * reference_speed && detections[index].occlusion == Occlusion::None
    });
    let is_end_of_walk = |index: usize| {
        let travel = (detections[index].centroid_x - detections[onset_index].centroid_x).abs();
        travel >= MIN_COMPLETED_TRAVEL_FRACTION * f64::from(frame_width)
            && (speeds[index..=exit_index].iter()).all(|speed| speed.abs() < TURN_SPEED_RATIO * reference_speed)
    };
    if let Some(index) = turn_index.or(stop_index.filter(|&index| !is_end_of_walk(index))) {
        return Err(RejectionReason::NotWalking.at_detection(detections[index]));
    }
    if let Some(stop_index) = stop_index {
        exit_index = (onset_index..stop_index).rfind(is_steady).unwrap_or(onset_index);
    }
    let first_index = (0..onset_index).rev().take_while(is_steady).last();
    let last_index = (exit_index..detections.len()).take_while(is_steady).last();
    Ok(first_index.unwrap_or(onset_index)..=last_index.unwrap_or(exit_index))
}

/// Returns the speed at each detection in pixels per second, positive in `direction`.
fn compute_speeds(detections: &[&Detection], direction: WalkDirection) -> Vec<f64> {
    let samples: Vec<(f64, f64)> = detections
        .iter()
        .map(|detection| {
            (
                detection.time.get_seconds_since(detections[0].time),
                detection.centroid_x,
            )
        })
        .collect();
    let count_samples_before = |limit_s: f64| samples.partition_point(|&(time_s, _)| time_s < limit_s);
    let fit_speed = |(index, &(time_s, _)): (usize, &(f64, f64))| {
        // The window shifts inwards at both ends of the tracklet, so that it always spans a step.
        let (last_time_s, _) = samples[samples.len() - 1];
        let window_duration_s = 2.0 * SPEED_WINDOW_RADIUS_S;
        let start_time_s = (time_s - SPEED_WINDOW_RADIUS_S)
            .min(last_time_s - window_duration_s)
            .max(0.0);
        let start_index = count_samples_before(start_time_s).min(index.saturating_sub(1));
        let end_index = count_samples_before(start_time_s + window_duration_s)
            .max(index + 2)
            .min(samples.len());
        direction.get_sign() * LinearFit::fit(samples[start_index..end_index].iter().copied()).slope
    };
    samples.iter().enumerate().map(fit_speed).collect()
}
