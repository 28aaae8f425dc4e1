//! Converts masks that other programs saved to white foreground on black.

use image::{DynamicImage, RgbImage};

/// A lower contrast in a video frame, in grey levels, is a compression artefact of the preceding frames.
const MIN_VIDEO_CONTRAST: u16 = 48;

/// Accepts any two levels or colours, in either polarity, or a mask in the alpha channel.
pub fn binarise_image(image: DynamicImage) -> RgbImage {
    let size = (image.width(), image.height());
    if let DynamicImage::ImageLuma8(grey_image) = &image {
        return threshold_pixels(grey_image.as_chunks::<1>().0, size, 0);
    }
    let mut rgba_image = image.into_rgba16();
    let pixels = rgba_image.as_chunks_mut::<4>().0;
    let has_alpha_mask = pixels.iter().any(|pixel| pixel[3] != pixels[0][3]);
    if has_alpha_mask {
        for pixel in pixels.iter_mut() {
            pixel[..3].fill(0);
        }
    }
    threshold_pixels(pixels, size, 0)
}

pub fn binarise_video_frame(frame: &RgbImage) -> RgbImage {
    threshold_pixels(frame.as_chunks::<3>().0, frame.dimensions(), MIN_VIDEO_CONTRAST)
}

/// Thresholds each pixel's contrast with the background at half of the largest contrast, or at `min_threshold` if that
/// is higher. The background is the colour of most corners, or the darker colour in a tie.
fn threshold_pixels<T: Copy + Into<u16>, const CHANNEL_COUNT: usize>(
    pixels: &[[T; CHANNEL_COUNT]],
    (width, height): (u32, u32),
    min_threshold: u16,
) -> RgbImage {
    let stride = width as usize;
    let corner_indices = [0, stride - 1, pixels.len() - stride, pixels.len() - 1];
    let mut corners = corner_indices.map(|index| pixels[index].map(Into::<u16>::into));
    corners.sort_unstable();
    let background = corners[1];
    let compute_contrast = |pixel: &[T; CHANNEL_COUNT]| {
        (0..CHANNEL_COUNT)
            .map(|channel| background[channel].abs_diff(pixel[channel].into()))
            .fold(0, u16::max)
    };
    let threshold = pixels.iter().map(compute_contrast).fold(2 * min_threshold, u16::max) / 2;
    let mut mask = RgbImage::new(width, height);
    for (mask_pixel, pixel) in mask.as_chunks_mut().0.iter_mut().zip(pixels) {
        *mask_pixel = [255 * u8::from(compute_contrast(pixel) > threshold); 3];
    }
    mask
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw_stripe(background: [u8; 3], foreground: [u8; 3]) -> RgbImage {
        RgbImage::from_fn(8, 8, |x, _| image::Rgb(if x == 3 { foreground } else { background }))
    }

    #[test]
    fn any_two_colours_become_white_on_black() {
        let expected = draw_stripe([0; 3], [255; 3]);
        for (background, foreground) in [([0, 255, 0], [255; 3]), ([0, 0, 255], [255, 0, 0]), ([235; 3], [16; 3])] {
            assert_eq!(binarise_image(draw_stripe(background, foreground).into()), expected);
            assert_eq!(binarise_video_frame(&draw_stripe(background, foreground)), expected);
        }
    }

    #[test]
    fn low_contrast_is_foreground_in_an_image_but_not_in_a_video() {
        assert_eq!(
            binarise_image(draw_stripe([0; 3], [1; 3]).into()),
            draw_stripe([0; 3], [255; 3])
        );
        assert_eq!(binarise_video_frame(&draw_stripe([0; 3], [9; 3])), RgbImage::new(8, 8));
    }
}
