//! Resolves a V4L2 format's colour fields to a Y'CbCr range and matrix, with the defaults of `linux/videodev2.h`.

use v4l::v4l_sys as sys;
use yuv::{YuvRange, YuvStandardMatrix};

/// The fields of `v4l2_pix_format` that describe colour. Zero means the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Colorimetry {
    pub colour_space: u32,
    pub ycbcr_encoding: u32,
    pub quantisation: u32,
}

impl Colorimetry {
    pub fn get_range(self) -> YuvRange {
        match self.quantisation {
            sys::v4l2_quantization_V4L2_QUANTIZATION_FULL_RANGE => YuvRange::Full,
            sys::v4l2_quantization_V4L2_QUANTIZATION_LIM_RANGE => YuvRange::Limited,
            _ if self.colour_space == sys::v4l2_colorspace_V4L2_COLORSPACE_JPEG => YuvRange::Full,
            _ => YuvRange::Limited,
        }
    }

    pub fn get_matrix(self) -> YuvStandardMatrix {
        match self.ycbcr_encoding {
            sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_DEFAULT => self.get_default_matrix(),
            sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_709 | sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_XV709 => {
                YuvStandardMatrix::Bt709
            }
            sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_BT2020
            | sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_BT2020_CONST_LUM => YuvStandardMatrix::Bt2020,
            sys::v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_SMPTE240M => YuvStandardMatrix::Smpte240,
            _ => YuvStandardMatrix::Bt601,
        }
    }

    fn get_default_matrix(self) -> YuvStandardMatrix {
        match self.colour_space {
            sys::v4l2_colorspace_V4L2_COLORSPACE_REC709 | sys::v4l2_colorspace_V4L2_COLORSPACE_DCI_P3 => {
                YuvStandardMatrix::Bt709
            }
            sys::v4l2_colorspace_V4L2_COLORSPACE_BT2020 => YuvStandardMatrix::Bt2020,
            sys::v4l2_colorspace_V4L2_COLORSPACE_SMPTE240M => YuvStandardMatrix::Smpte240,
            _ => YuvStandardMatrix::Bt601,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_fields_follow_colour_space() {
        let create_colorimetry = |colour_space| Colorimetry {
            colour_space,
            ..Colorimetry::default()
        };
        let srgb = create_colorimetry(sys::v4l2_colorspace_V4L2_COLORSPACE_SRGB);
        let jpeg = create_colorimetry(sys::v4l2_colorspace_V4L2_COLORSPACE_JPEG);
        let rec709 = create_colorimetry(sys::v4l2_colorspace_V4L2_COLORSPACE_REC709);
        assert_eq!(
            (srgb.get_range(), srgb.get_matrix()),
            (YuvRange::Limited, YuvStandardMatrix::Bt601)
        );
        assert_eq!(
            (jpeg.get_range(), jpeg.get_matrix()),
            (YuvRange::Full, YuvStandardMatrix::Bt601)
        );
        assert_eq!(
            (rec709.get_range(), rec709.get_matrix()),
            (YuvRange::Limited, YuvStandardMatrix::Bt709)
        );
    }
}
