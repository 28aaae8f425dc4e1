//! Writes the masks and GEIs of an analysis to an output directory.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use image::GrayImage;
use rayon::prelude::*;

use super::AnalysedPass;
use crate::io::files::{FileError, PathContext, save_png};
use crate::vision::{Occlusion, PixelRect};

/// Distinguishes the images of a previous analysis from a user's files with the same names.
const MARKER_FILE_NAME: &str = ".gaitbooth-analysis";
const MASK_DIRECTORY: &str = "masks";
const GEI_NAME_FORMAT: NumberedImageName = NumberedImageName {
    prefix: "gei-",
    min_digit_count: 1,
};
const MASK_NAME_FORMAT: NumberedImageName = NumberedImageName {
    prefix: "",
    min_digit_count: 6,
};

pub struct AnalysisImageWriter {
    output_directory: PathBuf,
    written_frame_indices: HashSet<u64>,
}

impl AnalysisImageWriter {
    /// Creates `output_directory` if necessary, and deletes the images of a previous analysis from it. Fails if the
    /// output would overwrite `input_path` or any other image.
    pub fn prepare_directory(output_directory: &Path, input_path: &Path) -> Result<Self, FileError> {
        let mask_directory = output_directory.join(MASK_DIRECTORY);
        fs::create_dir_all(&mask_directory).with_path(&mask_directory)?;
        if mask_directory.canonicalize().with_path(&mask_directory)?
            == input_path.canonicalize().with_path(input_path)?
        {
            let message = "the masks would overwrite the input; choose another output directory";
            return Err(io::Error::other(message)).with_path(&mask_directory);
        }
        let marker_path = output_directory.join(MARKER_FILE_NAME);
        remove_previous_images(output_directory, &GEI_NAME_FORMAT, &marker_path)?;
        remove_previous_images(&mask_directory, &MASK_NAME_FORMAT, &marker_path)?;
        fs::write(&marker_path, "").with_path(&marker_path)?;
        Ok(Self {
            output_directory: output_directory.into(),
            written_frame_indices: HashSet::new(),
        })
    }

    /// Writes the GEI of `pass`, and a mask for each unoccluded detection. Passes that have a frame in common are
    /// drawn into the same mask.
    pub fn write_pass(&mut self, pass_index: usize, pass: &AnalysedPass) -> Result<(), FileError> {
        if let Ok(walk) = &pass.measurement {
            let gei_path = self
                .output_directory
                .join(GEI_NAME_FORMAT.format_name(pass_index as u64));
            save_png(&walk.gei.to_image(), &gei_path)?;
        }
        let unoccluded_detections: Vec<_> = pass
            .tracklet
            .iter_reliable_detections()
            .filter(|detection| detection.occlusion == Occlusion::None)
            .collect();
        let mask_directory = self.output_directory.join(MASK_DIRECTORY);
        let (frame_width, frame_height) = pass.source_size;
        let working_bounds = PixelRect::from_size(pass.tracklet.frame_size);
        unoccluded_detections.par_iter().try_for_each(|detection| {
            let mask_path = mask_directory.join(MASK_NAME_FORMAT.format_name(detection.frame_index));
            let mut mask = if self.written_frame_indices.contains(&detection.frame_index) {
                image::open(&mask_path)
                    .map_err(io::Error::other)
                    .with_path(&mask_path)?
                    .into_luma8()
            } else {
                GrayImage::new(frame_width, frame_height)
            };
            let [dx, dy] = detection.camera_offset.round_to_pixels();
            let unstabilised = detection.silhouette.translate_by(dx, dy).clip_to_rect(working_bounds);
            unstabilised
                .scale_to_size(pass.tracklet.frame_size, pass.source_size)
                .draw_mask(&mut mask);
            save_png(&mask, &mask_path)
        })?;
        self.written_frame_indices
            .extend(unoccluded_detections.iter().map(|detection| detection.frame_index));
        Ok(())
    }
}

/// File names of the form `<prefix><zero-padded number>.png`.
struct NumberedImageName {
    prefix: &'static str,
    min_digit_count: usize,
}

impl NumberedImageName {
    fn format_name(&self, number: u64) -> String {
        format!("{}{number:0width$}.png", self.prefix, width = self.min_digit_count)
    }

    fn matches_name(&self, file_name: &str) -> bool {
        file_name
            .strip_prefix(self.prefix)
            .and_then(|remainder| remainder.strip_suffix(".png"))
            .is_some_and(|digits| {
                digits.len() >= self.min_digit_count && digits.bytes().all(|byte| byte.is_ascii_digit())
            })
    }
}

/// Deletes the files in `directory` that match `name_format`. Fails at the first match if `marker_path` does not exist.
fn remove_previous_images(
    directory: &Path,
    name_format: &NumberedImageName,
    marker_path: &Path,
) -> Result<(), FileError> {
    for entry in directory.read_dir().with_path(directory)? {
        let path = entry.with_path(directory)?.path();
        if !name_format.matches_name(&path.file_name().unwrap_or_default().to_string_lossy()) {
            continue;
        }
        if !marker_path.exists() {
            let message =
                "this image would be overwritten or deleted; choose another output directory, or empty this one";
            return Err(io::Error::other(message)).with_path(&path);
        }
        fs::remove_file(&path).with_path(&path)?;
    }
    Ok(())
}
