//! The files of the OpenGait layout: left-facing silhouettes, the pickles that its loader reads, and the partition.

use std::io;

use image::GrayImage;
use image::imageops::flip_horizontal;
use opencv::imgproc;
use opencv::prelude::*;

use super::tables::{ExportEntry, get_split_subset};
use crate::dataset::SplitSubset;
use crate::gait::NormalisedSilhouette;
use crate::io::files::encode_png;

/// The side view, in which the walkers of CASIA-B and OU-MVLP face left.
const VIEW_NAME: &str = "090";
/// The width and height of a frame after OpenGait's `pretreatment.py`.
const FRAME_SIZE_PX: usize = 64;

/// Returns the relative path and the content of each file of one pass. `sequence_name` is `ID/A1`.
pub(super) fn encode_sequence(
    sequence_name: &str,
    silhouettes: &[NormalisedSilhouette],
) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    let mut frames = Vec::new();
    for (frame_index, silhouette) in silhouettes.iter().enumerate() {
        let image = flip_horizontal(&silhouette.to_image());
        frames.extend(align_frame(&image).map_err(io::Error::other)?);
        files.push((
            format!("silhouettes/{sequence_name}/{VIEW_NAME}/{frame_index:04}.png"),
            encode_png(&image)?,
        ));
    }
    // The loader rejects an empty sequence.
    if !frames.is_empty() {
        files.push((
            format!("pkl/{sequence_name}/{VIEW_NAME}/{VIEW_NAME}.pkl"),
            encode_pickle(&frames),
        ));
    }
    Ok(files)
}

/// Scales the silhouette to the frame's height, and centres its median column. Returns `None` if `image` is blank.
fn align_frame(image: &GrayImage) -> opencv::Result<Option<Vec<u8>>> {
    let width = image.width() as usize;
    let has_foreground = |row: &[u8]| row.iter().any(|&level| level > 0);
    let top = image.chunks(width).position(has_foreground);
    let Some((top, bottom)) = top.zip(image.chunks(width).rposition(has_foreground)) else {
        return Ok(None);
    };
    let height = bottom + 1 - top;
    let cropped = Mat::new_rows_cols_with_data(
        height as i32,
        width as i32,
        &image.as_raw()[top * width..][..height * width],
    )?;
    let scaled_width = FRAME_SIZE_PX * width / height;
    let scaled_size = (scaled_width as i32, FRAME_SIZE_PX as i32).into();
    let mut scaled = Mat::default();
    imgproc::resize(&cropped, &mut scaled, scaled_size, 0.0, 0.0, imgproc::INTER_CUBIC)?;

    let levels = scaled.data_bytes()?;
    let centre_x = find_median_column(levels, scaled_width);
    let frame = levels.chunks(scaled_width).flat_map(|row| {
        (0..FRAME_SIZE_PX).map(move |x| {
            let source_x = (centre_x + x).checked_sub(FRAME_SIZE_PX / 2);
            source_x.and_then(|source_x| row.get(source_x)).copied().unwrap_or(0)
        })
    });
    Ok(Some(frame.collect()))
}

/// The first column at which the cumulative sum of `levels` exceeds half of their total.
fn find_median_column(levels: &[u8], width: usize) -> usize {
    let sum_column = |x: usize| {
        levels[x..]
            .iter()
            .step_by(width)
            .map(|&level| u64::from(level))
            .sum::<u64>()
    };
    let total: u64 = (0..width).map(sum_column).sum();
    let mut cumulative_sum = 0;
    (0..width)
        .find(|&x| {
            cumulative_sum += sum_column(x);
            2 * cumulative_sum > total
        })
        .unwrap_or(width / 2)
}

/// Encodes `numpy.ndarray((len(frames), 64, 64), "uint8", bytearray(levels))` in pickle protocol 3. That constructor is
/// public in NumPy 1 and 2, unlike the one that NumPy's own pickles name.
fn encode_pickle(frames: &[Vec<u8>]) -> Vec<u8> {
    const PROTOCOL_3: &[u8] = b"\x80\x03";
    const GLOBAL: &[u8] = b"c";
    const MARK: &[u8] = b"(";
    const BININT: &[u8] = b"J";
    const BINUNICODE: &[u8] = b"X";
    const BINBYTES: &[u8] = b"B";
    const TUPLE: &[u8] = b"t";
    const REDUCE: &[u8] = b"R";
    const STOP: &[u8] = b".";
    let encode_integer = |opcode: &[u8], value: usize| [opcode, &(value as u32).to_le_bytes()].concat();
    let encode_string = |opcode, bytes: &[u8]| [&encode_integer(opcode, bytes.len()), bytes].concat();
    let encode_tuple = |items: &[Vec<u8>]| [MARK, &items.concat(), TUPLE].concat();
    let encode_call = |name: &[u8], arguments: &[Vec<u8>]| [GLOBAL, name, &encode_tuple(arguments), REDUCE].concat();

    let shape =
        encode_tuple(&[frames.len(), FRAME_SIZE_PX, FRAME_SIZE_PX].map(|length| encode_integer(BININT, length)));
    let buffer = encode_call(b"builtins\nbytearray\n", &[encode_string(BINBYTES, &frames.concat())]);
    let array = encode_call(
        b"numpy\nndarray\n",
        &[shape, encode_string(BINUNICODE, b"uint8"), buffer],
    );
    [PROTOCOL_3, &array, STOP].concat()
}

/// The loader compares these ids with directory names, so they are strings with their leading zeros.
pub(super) fn format_partition(entries: &[ExportEntry]) -> String {
    let [training_ids, test_ids] = SplitSubset::BOTH.map(|subset| {
        let members = entries.iter().filter(|entry| get_split_subset(entry.number) == subset);
        members.map(|entry| format!("{:08}", entry.number)).collect::<Vec<_>>()
    });
    format!(
        "{:#}\n",
        serde_json::json!({ "TRAIN_SET": training_ids, "TEST_SET": test_ids })
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aligned_frame_fills_height_and_is_centred() {
        let is_foreground = |x, y| (4..20).contains(&x) && (32..96).contains(&y);
        let image = GrayImage::from_fn(88, 128, |x, y| [255 * u8::from(is_foreground(x, y))].into());
        let expected_row: Vec<u8> = (0..FRAME_SIZE_PX)
            .map(|x| 255 * u8::from((24..40).contains(&x)))
            .collect();
        assert_eq!(align_frame(&image).unwrap(), Some(expected_row.repeat(FRAME_SIZE_PX)));
        assert_eq!(align_frame(&GrayImage::new(88, 128)).unwrap(), None);
    }
}
