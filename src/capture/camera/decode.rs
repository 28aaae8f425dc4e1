//! Decodes a camera's buffers to RGB images.

use image::{ImageFormat, RgbImage};

use super::colorimetry::Colorimetry;
use super::modes::PixelEncoding;

const RGB_BYTES_PER_PIXEL: u32 = 3;
/// Packed 4:2:2 stores two pixels in four bytes.
const PACKED_BYTES_PER_PAIR: u32 = 4;

/// The format of a camera's buffers, as its driver reports it.
#[derive(Clone, Copy, Debug)]
pub struct BufferLayout {
    pub encoding: PixelEncoding,
    pub width: u32,
    pub height: u32,
    /// The distance between rows, in bytes. A value below the length of a row means that there is no padding.
    pub stride: u32,
    /// Does not apply to MJPEG, which is always full-range BT.601.
    pub colorimetry: Colorimetry,
}

impl BufferLayout {
    /// Returns `None` if `bytes` is truncated or damaged. Ignores any bytes after the frame.
    pub fn decode_frame(&self, bytes: &[u8]) -> Option<RgbImage> {
        match self.encoding {
            PixelEncoding::Yuyv | PixelEncoding::Uyvy => self.decode_packed(bytes),
            PixelEncoding::Nv12 => self.decode_nv12(bytes),
            PixelEncoding::Mjpeg => decode_mjpeg(bytes).filter(|image| image.dimensions() == (self.width, self.height)),
        }
    }

    fn decode_packed(&self, bytes: &[u8]) -> Option<RgbImage> {
        let stride = self.stride.max(PACKED_BYTES_PER_PAIR * self.width.div_ceil(2));
        let packed_image = yuv::YuvPackedImage {
            yuy: bytes.get(..stride as usize * self.height as usize)?,
            yuy_stride: stride,
            width: self.width,
            height: self.height,
        };
        let convert_to_rgb = match self.encoding {
            PixelEncoding::Uyvy => yuv::uyvy422_to_rgb,
            _ => yuv::yuyv422_to_rgb,
        };
        let mut image = RgbImage::new(self.width, self.height);
        convert_to_rgb(
            &packed_image,
            &mut image,
            RGB_BYTES_PER_PIXEL * self.width,
            self.colorimetry.get_range(),
            self.colorimetry.get_matrix(),
        )
        .ok()?;
        Some(image)
    }

    /// The chroma plane follows the luma plane, with the same stride and half the rows.
    fn decode_nv12(&self, bytes: &[u8]) -> Option<RgbImage> {
        let stride = self.stride.max(self.width.next_multiple_of(2));
        let (y_plane, remainder) = bytes.split_at_checked(stride as usize * self.height as usize)?;
        let planar_image = yuv::YuvBiPlanarImage {
            y_plane,
            y_stride: stride,
            uv_plane: remainder.get(..stride as usize * self.height.div_ceil(2) as usize)?,
            uv_stride: stride,
            width: self.width,
            height: self.height,
        };
        let mut image = RgbImage::new(self.width, self.height);
        yuv::yuv_nv12_to_rgb(
            &planar_image,
            &mut image,
            RGB_BYTES_PER_PIXEL * self.width,
            self.colorimetry.get_range(),
            self.colorimetry.get_matrix(),
            yuv::YuvConversionMode::Balanced,
        )
        .ok()?;
        Some(image)
    }
}

/// Truncation is detected here, because the decoder would fill the missing part with grey. The decoder supplies the
/// standard Huffman tables, which UVC cameras may omit.
fn decode_mjpeg(bytes: &[u8]) -> Option<RgbImage> {
    const START_OF_SCAN: &[u8] = &[0xff, 0xda];
    const END_OF_IMAGE: &[u8] = &[0xff, 0xd9];
    let scan_offset = memchr::memmem::find(bytes, START_OF_SCAN)?;
    let end_offset = scan_offset + memchr::memmem::find(&bytes[scan_offset..], END_OF_IMAGE)? + END_OF_IMAGE.len();
    let image = image::load_from_memory_with_format(&bytes[..end_offset], ImageFormat::Jpeg).ok()?;
    Some(image.into_rgb8())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use v4l::v4l_sys as sys;

    use super::*;

    const MJPEG_LAYOUT: BufferLayout = BufferLayout {
        encoding: PixelEncoding::Mjpeg,
        width: 64,
        height: 48,
        stride: 0,
        colorimetry: Colorimetry {
            colour_space: 0,
            ycbcr_encoding: 0,
            quantisation: 0,
        },
    };
    const RAW_ENCODINGS: [PixelEncoding; 3] = [PixelEncoding::Yuyv, PixelEncoding::Uyvy, PixelEncoding::Nv12];
    const PADDING_BYTE: u8 = 0xee;
    /// Covers 8-bit quantisation and the converter's 6-bit coefficients.
    const MAX_LEVEL_ERROR: u8 = 4;

    fn encode_test_jpeg() -> Vec<u8> {
        let image = RgbImage::from_fn(64, 48, |x, y| image::Rgb([4 * x as u8, 5 * y as u8, (x * y) as u8]));
        let mut jpeg = Vec::new();
        image
            .write_to(&mut std::io::Cursor::new(&mut jpeg), ImageFormat::Jpeg)
            .unwrap();
        jpeg
    }

    #[test]
    fn mjpeg_decoding_ignores_padding_and_rejects_damage() {
        let jpeg = encode_test_jpeg();
        assert!(MJPEG_LAYOUT.decode_frame(&[&jpeg[..], &[0; 999]].concat()).is_some());
        assert!(MJPEG_LAYOUT.decode_frame(&jpeg[..jpeg.len() * 3 / 4]).is_none());
        assert!(MJPEG_LAYOUT.decode_frame(&jpeg[9..]).is_none());
        let wider_layout = BufferLayout {
            width: 80,
            ..MJPEG_LAYOUT
        };
        assert!(wider_layout.decode_frame(&jpeg).is_none());
    }

    #[test]
    fn mjpeg_without_huffman_tables_decodes_identically() {
        const HUFFMAN_TABLE_MARKER: &[u8] = &[0xff, 0xc4];
        let jpeg = encode_test_jpeg();
        let mut abbreviated = jpeg.clone();
        while let Some(offset) = memchr::memmem::find(&abbreviated, HUFFMAN_TABLE_MARKER) {
            let length = u16::from_be_bytes([abbreviated[offset + 2], abbreviated[offset + 3]]);
            abbreviated.drain(offset..offset + HUFFMAN_TABLE_MARKER.len() + usize::from(length));
        }
        assert!(abbreviated.len() < jpeg.len());
        assert_eq!(
            MJPEG_LAYOUT.decode_frame(&abbreviated).unwrap(),
            MJPEG_LAYOUT.decode_frame(&jpeg).unwrap()
        );
    }

    /// Converts to Y', Cb and Cr by the equations of ITU-R BT.601, BT.709 and BT.2020.
    fn convert_to_ycbcr(colour: [u8; 3], colorimetry: Colorimetry) -> [u8; 3] {
        let (red_weight, blue_weight) = match colorimetry.ycbcr_encoding {
            sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_709 => (0.2126, 0.0722),
            sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_BT2020 => (0.2627, 0.0593),
            _ => (0.299, 0.114),
        };
        let [red, green, blue] = colour.map(|level| f64::from(level) / 255.0);
        let luma = red_weight * red + (1.0 - red_weight - blue_weight) * green + blue_weight * blue;
        let cb = (blue - luma) / (2.0 - 2.0 * blue_weight);
        let cr = (red - luma) / (2.0 - 2.0 * red_weight);
        let levels = if colorimetry.quantisation == sys::v4l2_quantization_V4L2_QUANTIZATION_FULL_RANGE {
            [255.0 * luma, 128.0 + 255.0 * cb, 128.0 + 255.0 * cr]
        } else {
            [16.0 + 219.0 * luma, 128.0 + 224.0 * cb, 128.0 + 224.0 * cr]
        };
        levels.map(|level| level.round() as u8)
    }

    /// `image` must be uniform within each 2×2 block.
    fn encode_raw_frame(image: &RgbImage, layout: &BufferLayout) -> Vec<u8> {
        let encode_row = |y, encode_pair: fn([u8; 3]) -> Vec<u8>| {
            let pairs = (0..layout.width).step_by(2);
            let mut row: Vec<u8> = pairs
                .flat_map(|x| encode_pair(convert_to_ycbcr(image[(x, y)].0, layout.colorimetry)))
                .collect();
            row.resize(row.len().max(layout.stride as usize), PADDING_BYTE);
            row
        };
        let rows = 0..layout.height;
        match layout.encoding {
            PixelEncoding::Yuyv => rows
                .flat_map(|y| encode_row(y, |[luma, cb, cr]| vec![luma, cb, luma, cr]))
                .collect(),
            PixelEncoding::Uyvy => rows
                .flat_map(|y| encode_row(y, |[luma, cb, cr]| vec![cb, luma, cr, luma]))
                .collect(),
            _ => {
                let luma_plane = rows.clone().flat_map(|y| encode_row(y, |[luma, ..]| vec![luma, luma]));
                let chroma_plane = rows.step_by(2).flat_map(|y| encode_row(y, |[_, cb, cr]| vec![cb, cr]));
                luma_plane.chain(chroma_plane).collect()
            }
        }
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(256))]
        #[test]
        fn raw_frames_round_trip_for_any_stride_range_and_matrix(
            encoding in select(&RAW_ENCODINGS[..]),
            width in 32..150_u32,
            height in 2..9_u32,
            stride in prop_oneof![Just(0), 0..400_u32],
            ycbcr_encoding in select(&[
                sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_601,
                sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_709,
                sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_BT2020,
            ][..]),
            quantisation in 0..=sys::v4l2_quantization_V4L2_QUANTIZATION_LIM_RANGE,
            palette: [[u8; 3]; 7],
        ) {
            let colorimetry = Colorimetry { colour_space: 0, ycbcr_encoding, quantisation };
            let layout = BufferLayout { encoding, width, height, stride, colorimetry };
            let expected = RgbImage::from_fn(width, height, |x, y| palette[(x / 2 + y / 2) as usize % palette.len()].into());
            let mut bytes = encode_raw_frame(&expected, &layout);
            prop_assert!(layout.decode_frame(&bytes[..bytes.len() - 1]).is_none());
            bytes.extend([PADDING_BYTE; 99]);
            let actual = layout.decode_frame(&bytes).unwrap();
            let max_error = actual.iter().zip(expected.iter()).map(|(first, &second)| first.abs_diff(second)).max();
            prop_assert!(max_error <= Some(MAX_LEVEL_ERROR), "{max_error:?}");
        }
    }
}
