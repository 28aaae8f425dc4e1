//! Lists the images in a directory, and infers their frame indices from their file names.

use std::path::{Path, PathBuf};

const IMAGE_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "bmp"];
/// A number of more than eight digits is a timestamp, not a frame counter.
const MAX_FRAME_NUMBER: u64 = 99_999_999;

/// The image files in `directory`, in natural order: 2 sorts before 10.
pub fn list_images(directory: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = directory
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| is_image_file(path));
    alphanumeric_sort::sort_path_slice(&mut paths);
    Ok(paths)
}

/// Tests the extension of `path`. Excludes hidden files, such as the `._1.png` that macOS writes to a USB drive.
pub fn is_image_file(path: &Path) -> bool {
    let is_hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let extension = path.extension().unwrap_or_default();
    !is_hidden
        && IMAGE_EXTENSIONS
            .iter()
            .any(|supported| extension.eq_ignore_ascii_case(supported))
}

/// The frame index of each of `image_paths`, from 0. If the file names contain a frame counter, a missing number is a
/// dropped frame. Otherwise the indices are consecutive.
pub fn infer_frame_indices(image_paths: &[PathBuf]) -> Vec<u64> {
    parse_frame_counter(image_paths).unwrap_or_else(|| (0..image_paths.len() as u64).collect())
}

/// The frame indices, if the file names contain a counter: they share a prefix, most of the increments are the smallest
/// one, and the rest are multiples of it.
fn parse_frame_counter(image_paths: &[PathBuf]) -> Option<Vec<u64>> {
    let names: Vec<NumberedName> = image_paths
        .iter()
        .map(|path| parse_numbered_name(path))
        .collect::<Option<_>>()?;
    let increments: Vec<u64> = names
        .array_windows()
        .map(|[name, next]| {
            next.number
                .checked_sub(name.number)
                .filter(|_| name.prefix == next.prefix)
        })
        .collect::<Option<_>>()?;
    let step = increments.iter().copied().min().filter(|&step| step > 0)?;
    let single_step_count = increments.iter().filter(|&&increment| increment == step).count();
    let is_counter =
        increments.iter().all(|increment| increment.is_multiple_of(step)) && 2 * single_step_count > increments.len();
    is_counter.then(|| {
        names
            .iter()
            .map(|name| (name.number - names[0].number) / step)
            .collect()
    })
}

/// The last number in a file stem, and the text before it.
struct NumberedName<'a> {
    prefix: &'a str,
    number: u64,
}

fn parse_numbered_name(path: &Path) -> Option<NumberedName<'_>> {
    let stem = path.file_stem()?.to_str()?;
    let without_suffix = stem.trim_end_matches(|character: char| !character.is_ascii_digit());
    let prefix = without_suffix.trim_end_matches(|character: char| character.is_ascii_digit());
    let number = without_suffix[prefix.len()..].parse().ok()?;
    (number <= MAX_FRAME_NUMBER).then_some(NumberedName { prefix, number })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frame_indices_have_gaps_only_for_a_frame_counter() {
        for (stems, expected_indices) in [
            ("9 10 11 14", [0, 1, 2, 5]),
            (
                "001-nm-01-090-047 001-nm-01-090-049 001-nm-01-090-050 001-nm-01-090-051",
                [0, 2, 3, 4],
            ),
            ("f0_mask f2_mask f4_mask f8_mask", [0, 1, 2, 4]),
            ("0ms 33ms 67ms 100ms", [0, 1, 2, 3]),
            ("59_28 59_29 60_00 60_01", [0, 1, 2, 3]),
            ("a b c d", [0, 1, 2, 3]),
        ] {
            let paths: Vec<PathBuf> = stems.split(' ').map(|stem| format!("{stem}.png").into()).collect();
            assert_eq!(infer_frame_indices(&paths), expected_indices, "{stems}");
        }
    }
}
