//! The per-pixel background model: initialised from frames that may contain people, then updated incrementally.

use image::RgbImage;

use super::Backdrop;
use super::illumination::{Illumination, Thumbnail};
use super::pixels::{apply_gain, get_byte_range, get_row, get_row_mut};
use super::silhouette::PixelRect;
use super::stabiliser::CameraOffset;
use crate::io::clock::MonotonicTime;
use crate::math::linalg::with_simd;

const MAX_SAMPLE_COUNT: usize = 16;
const INITIAL_SAMPLE_INTERVAL_S: f64 = 0.125;
/// A sample is due after this fraction of the sample interval.
const MIN_INTERVAL_FRACTION: f64 = 0.95;

/// Each background pixel moves one grey level towards the current frame once in this period.
const UPDATE_PERIOD_S: f64 = 0.6;
/// Shorter than [`UPDATE_PERIOD_S`], because doors and clouds keep changing the illumination of a hall's walls.
const NO_BACKDROP_UPDATE_PERIOD_S: f64 = 0.25;
/// The largest fraction of the rows that one frame updates.
const MAX_UPDATED_ROW_FRACTION: f64 = 0.25;
/// A channel gain that stays this far from 1 for [`ILLUMINATION_SETTLING_TIME_S`] is a lasting change of exposure or
/// white balance, and the current frame replaces the background.
const MAX_GAIN_DRIFT: f32 = 0.12;
const ILLUMINATION_SETTLING_TIME_S: f64 = 4.0;
/// The temporal median treats a gain within this distance of 1 as 1.
const UNIT_GAIN_TOLERANCE: f32 = 0.015;

/// Frames sampled evenly from a stream of unknown duration. The interval doubles whenever the buffer is full.
pub struct BackgroundSamples {
    samples: Vec<(MonotonicTime, RgbImage)>,
    interval_s: f64,
}

impl Default for BackgroundSamples {
    fn default() -> Self {
        Self {
            samples: Vec::new(),
            interval_s: INITIAL_SAMPLE_INTERVAL_S,
        }
    }
}

impl BackgroundSamples {
    /// Whether to add the frame captured at `time`.
    pub fn is_sample_due(&self, time: MonotonicTime) -> bool {
        self.samples
            .last()
            .is_none_or(|(last_time, _)| time.get_seconds_since(*last_time) >= MIN_INTERVAL_FRACTION * self.interval_s)
    }

    /// Adds `image`, stabilised by `offset`. All samples must have the same size.
    pub fn add_sample(&mut self, time: MonotonicTime, image: &RgbImage, offset: CameraOffset) {
        let mut stabilised = image.clone();
        if !offset.is_zero() {
            offset.stabilise_image(image, &mut stabilised);
        }
        if self.samples.len() == MAX_SAMPLE_COUNT {
            self.samples = std::mem::take(&mut self.samples).into_iter().step_by(2).collect();
            self.interval_s *= 2.0;
        }
        self.samples.push((time, stabilised));
    }

    pub fn get_duration_s(&self) -> f64 {
        match self.samples[..] {
            [(first_time, _), .., (last_time, _)] => last_time.get_seconds_since(first_time),
            _ => 0.0,
        }
    }
}

pub struct BackgroundModel {
    image: RgbImage,
    thumbnail: Thumbnail,
    update_period_s: f64,
    next_row_index: usize,
    last_update_time: Option<MonotonicTime>,
    /// Since when a channel gain has drifted by [`MAX_GAIN_DRIFT`] or more.
    illumination_change_time: Option<MonotonicTime>,
}

impl BackgroundModel {
    /// The per-pixel median of `samples`, each normalised to the illumination of the sample of median brightness.
    /// Returns `None` if `samples` is empty.
    pub fn from_samples(samples: &BackgroundSamples, backdrop: Backdrop) -> Option<Self> {
        let images: Vec<&RgbImage> = samples.samples.iter().map(|(_, image)| image).collect();
        let thumbnails: Vec<Thumbnail> = images.iter().map(|image| Thumbnail::from_image(image)).collect();
        let mut by_brightness: Vec<&Thumbnail> = thumbnails.iter().collect();
        by_brightness.sort_by_cached_key(|thumbnail| thumbnail.pixels.iter().copied().map(u32::from).sum::<u32>());
        let reference = *by_brightness.get(by_brightness.len() / 2)?;
        let illuminations: Vec<Illumination> = thumbnails
            .iter()
            .map(|thumbnail| Illumination::estimate_gains(reference, thumbnail, backdrop))
            .collect();
        let image = pulp::Arch::new().dispatch(TemporalMedianKernel {
            images: &images,
            illuminations: &illuminations,
        });
        Some(Self {
            thumbnail: Thumbnail::from_image(&image),
            image,
            update_period_s: match backdrop {
                Backdrop::None => NO_BACKDROP_UPDATE_PERIOD_S,
                Backdrop::Green | Backdrop::Blue => UPDATE_PERIOD_S,
            },
            next_row_index: 0,
            last_update_time: None,
            illumination_change_time: None,
        })
    }

    pub fn get_image(&self) -> &RgbImage {
        &self.image
    }

    pub fn get_thumbnail(&self) -> &Thumbnail {
        &self.thumbnail
    }

    /// Adapts to slow changes outside `occupied_regions`. Each call updates only the rows that are due at `time`.
    pub fn update_from_frame(
        &mut self,
        image: &RgbImage,
        illumination: &Illumination,
        occupied_regions: &[PixelRect],
        time: MonotonicTime,
    ) {
        let height = image.height() as usize;
        let previous_time = self.last_update_time.replace(time);
        let elapsed_s = previous_time.map_or(0.0, |previous_time| time.get_seconds_since(previous_time));
        let row_fraction = (elapsed_s / self.update_period_s).min(MAX_UPDATED_ROW_FRACTION);
        let row_count = (row_fraction * height as f64).ceil() as usize;

        let mut target_row = vec![0; 3 * image.width() as usize];
        let mut is_thumbnail_stale = false;
        for _ in 0..row_count {
            let y = self.next_row_index;
            self.next_row_index = (y + 1) % height;
            is_thumbnail_stale |= self.next_row_index == 0;
            with_simd(
                #[inline(always)]
                || apply_gain(get_row(image, y), illumination.get_inverse_gain(y), &mut target_row),
            );
            let background_row = get_row_mut(&mut self.image, y);
            for &region in occupied_regions {
                if (region.top..region.bottom).contains(&(y as i32)) {
                    target_row[get_byte_range(region)].copy_from_slice(&background_row[get_byte_range(region)]);
                }
            }
            for (level, &target) in background_row.iter_mut().zip(&target_row) {
                *level = target.max(level.saturating_sub(1)).min(level.saturating_add(1));
            }
        }
        if self.detect_lasting_illumination_change(illumination, time) && occupied_regions.is_empty() {
            // Only the illumination differs, so `image` is the background, with its true highlights and shadows.
            self.replace_image(image);
        } else if is_thumbnail_stale {
            self.thumbnail = Thumbnail::from_image(&self.image);
        }
    }

    fn detect_lasting_illumination_change(&mut self, illumination: &Illumination, time: MonotonicTime) -> bool {
        if is_near_unit_gain(illumination.channel_gains, MAX_GAIN_DRIFT) {
            self.illumination_change_time = None;
            return false;
        }
        let change_time = *self.illumination_change_time.get_or_insert(time);
        time.get_seconds_since(change_time) > ILLUMINATION_SETTLING_TIME_S
    }

    pub fn replace_image(&mut self, image: &RgbImage) {
        self.image.copy_from_slice(image);
        self.thumbnail = Thumbnail::from_image(image);
    }

    /// Copies `region` of `image` into the background, compensated for `illumination`.
    pub fn replace_region(&mut self, image: &RgbImage, illumination: &Illumination, region: PixelRect) {
        for y in region.top as usize..region.bottom as usize {
            let source = &get_row(image, y)[get_byte_range(region)];
            let target = &mut get_row_mut(&mut self.image, y)[get_byte_range(region)];
            apply_gain(source, illumination.get_inverse_gain(y), target);
        }
        self.thumbnail = Thumbnail::from_image(&self.image);
    }
}

#[inline(always)]
fn is_near_unit_gain(channel_gains: [f32; 3], tolerance: f32) -> bool {
    channel_gains.iter().all(|gain| (gain - 1.0).abs() < tolerance)
}

struct TemporalMedianKernel<'a> {
    images: &'a [&'a RgbImage],
    illuminations: &'a [Illumination],
}

impl pulp::WithSimd for TemporalMedianKernel<'_> {
    type Output = RgbImage;

    /// An element-wise insertion sort of whole rows, which keeps only the values up to the median.
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> RgbImage {
        let (width, height) = self.images[0].dimensions();
        let median_rank = self.images.len() / 2;
        let mut median = RgbImage::new(width, height);
        let mut incoming_row = vec![0; 3 * width as usize];
        let mut sorted_rows = vec![incoming_row.clone(); median_rank + 1];
        for y in 0..height as usize {
            for (sample_index, (image, illumination)) in self.images.iter().zip(self.illuminations).enumerate() {
                let gain = illumination.get_inverse_gain(y);
                if is_near_unit_gain(gain, UNIT_GAIN_TOLERANCE) {
                    incoming_row.copy_from_slice(get_row(image, y));
                } else {
                    apply_gain(get_row(image, y), gain, &mut incoming_row);
                }
                for sorted_row in sorted_rows.iter_mut().take(sample_index) {
                    for (sorted, incoming) in sorted_row.iter_mut().zip(&mut incoming_row) {
                        let lower = (*sorted).min(*incoming);
                        let upper = (*sorted).max(*incoming);
                        *sorted = lower;
                        *incoming = upper;
                    }
                }
                if let Some(unused_row) = sorted_rows.get_mut(sample_index) {
                    std::mem::swap(unused_row, &mut incoming_row);
                }
            }
            get_row_mut(&mut median, y).copy_from_slice(&sorted_rows[median_rank]);
        }
        median
    }
}
