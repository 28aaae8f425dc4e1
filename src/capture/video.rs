//! Decodes video files through FFmpeg, with their timestamps, pixel aspect ratio and rotation.

use std::ops::Range;
use std::path::Path;

use ffmpeg_next::codec::{self, packet::side_data, threading};
use ffmpeg_next::format::{self, Pixel, stream::Stream};
use ffmpeg_next::software::scaling;
use ffmpeg_next::{Dictionary, Packet, Rational, decoder, frame, media};
use image::{RgbImage, imageops};

use super::recording_error::{RecordingErrorKind, validate_size};

/// A pixel whose aspect ratio is within this distance of 1 is treated as square.
const SQUARE_PIXEL_TOLERANCE: f64 = 0.005;
/// A declared frame rate outside this range is ignored.
const PLAUSIBLE_FPS_RANGE: Range<f64> = 1.0..1000.0;
/// The rate that FFmpeg is told to give a raw stream in place of its default of 25. It is outside
/// [`PLAUSIBLE_FPS_RANGE`], so an assumed rate is never taken for a declared one.
const SENTINEL_FPS: i32 = 1000;

pub struct VideoDecoder {
    input: format::context::Input,
    decoder: decoder::Video,
    stream_index: usize,
    /// Seconds per timestamp unit. `None` for a raw stream, whose timestamps FFmpeg invents.
    time_base_s: Option<f64>,
    container_fps: Option<f64>,
    declared_frame_count: u64,
    /// Clockwise, from 0 to 3.
    quarter_turn_count: i32,
    decoded_frame: frame::Video,
    converter: Option<RgbConverter>,
    is_input_exhausted: bool,
}

/// Converts and scales in one pass.
struct RgbConverter {
    context: scaling::Context,
    output_frame: frame::Video,
}

impl VideoDecoder {
    pub fn open_file(path: &Path) -> Result<Self, RecordingErrorKind> {
        // FFmpeg reports some unreadable files as invalid data.
        std::fs::File::open(path)?;
        let mut options = Dictionary::new();
        options.set("framerate", &SENTINEL_FPS.to_string());
        // A playlist must not make the booth open a network connection.
        options.set("protocol_whitelist", "file");
        // An absolute path cannot be parsed as a URL.
        let absolute_path = std::path::absolute(path)?;
        let utf8_path = absolute_path.to_str().ok_or(RecordingErrorKind::NonUtf8Path)?;
        let input = format::input_with_dictionary(utf8_path, options).or(Err(RecordingErrorKind::NotVideo))?;
        let stream = (input.streams().best(media::Type::Video)).ok_or(RecordingErrorKind::NotVideo)?;
        let mut context = codec::Context::from_parameters(stream.parameters())?;
        // A thread count of 0 selects one thread per core.
        context.set_threading(threading::Config::kind(threading::Type::Frame));
        let decoder = context.decoder().video().or(Err(RecordingErrorKind::NotVideo))?;
        let is_raw_stream = stream.avg_frame_rate() == Rational::new(SENTINEL_FPS, 1);
        let container_fps = [stream.avg_frame_rate(), stream.rate()]
            .into_iter()
            .find_map(parse_plausible_fps)
            .filter(|_| !is_raw_stream);
        let duration_s = input.duration().max(0) as f64 * f64::from(ffmpeg_next::rescale::TIME_BASE);
        Ok(Self {
            stream_index: stream.index(),
            time_base_s: (!is_raw_stream).then(|| f64::from(stream.time_base())),
            declared_frame_count: match stream.frames() {
                frame_count @ 1.. => frame_count as u64,
                _ => (duration_s * container_fps.unwrap_or(0.0)).round() as u64,
            },
            quarter_turn_count: read_quarter_turn_count(&stream),
            container_fps,
            input,
            decoder,
            decoded_frame: frame::Video::empty(),
            converter: None,
            is_input_exhausted: false,
        })
    }

    /// The frame count that the container declares, or 0 if it is unavailable.
    pub fn get_declared_frame_count(&self) -> u64 {
        self.declared_frame_count
    }

    /// The frame rate that the container declares or, failing that, the frames decoded so far.
    pub fn get_declared_fps(&self) -> Option<f64> {
        self.container_fps
            .or_else(|| self.decoder.frame_rate().and_then(parse_plausible_fps))
    }

    /// Advances to the next frame, skipping damaged packets. Returns `false` if no further frame can be decoded.
    pub fn decode_next_frame(&mut self) -> bool {
        while self.decoder.receive_frame(&mut self.decoded_frame).is_err() {
            if self.is_input_exhausted {
                return false;
            }
            if let Some(packet) = self.read_video_packet() {
                _ = self.decoder.send_packet(&packet);
            } else {
                _ = self.decoder.send_eof();
                self.is_input_exhausted = true;
            }
        }
        true
    }

    fn read_video_packet(&mut self) -> Option<Packet> {
        let mut packets = self.input.packets().map(|(_, packet)| packet);
        packets.find(|packet| packet.stream() == self.stream_index)
    }

    /// The timestamp of the last decoded frame, if the file stores one.
    pub fn get_timestamp_s(&self) -> Option<f64> {
        Some(self.decoded_frame.timestamp()? as f64 * self.time_base_s?)
    }

    /// The size of the last decoded frame as a player displays it: upright, with square pixels.
    pub fn get_display_size(&self) -> (u32, u32) {
        let frame = &self.decoded_frame;
        let container_ratio = self.decoder.aspect_ratio();
        let pixel_aspect_ratio = [frame.aspect_ratio(), container_ratio]
            .into_iter()
            .map(f64::from)
            .find(|ratio| ratio.is_normal() && (ratio - 1.0).abs() >= SQUARE_PIXEL_TOLERANCE)
            .unwrap_or(1.0);
        let width = (f64::from(frame.width()) * pixel_aspect_ratio).round() as u32;
        self.transpose_if_rotated((width, frame.height()))
    }

    fn transpose_if_rotated(&self, (width, height): (u32, u32)) -> (u32, u32) {
        if self.quarter_turn_count % 2 == 1 {
            (height, width)
        } else {
            (width, height)
        }
    }

    /// The last decoded frame, upright and scaled to `output_size`.
    pub fn retrieve_image(&mut self, output_size: (u32, u32)) -> Result<RgbImage, RecordingErrorKind> {
        validate_size((self.decoded_frame.width(), self.decoded_frame.height()))?;
        let unrotated_size = self.transpose_if_rotated(output_size);
        let converter = match self.converter.take() {
            Some(converter) if converter.is_configured_for(&self.decoded_frame, unrotated_size) => converter,
            _ => RgbConverter::new(&self.decoded_frame, unrotated_size)?,
        };
        let image = self.converter.insert(converter).convert_frame(&self.decoded_frame)?;
        Ok(match self.quarter_turn_count {
            1 => imageops::rotate90(&image),
            2 => imageops::rotate180(&image),
            3 => imageops::rotate270(&image),
            _ => image,
        })
    }
}

impl RgbConverter {
    fn new(source: &frame::Video, (width, height): (u32, u32)) -> Result<Self, ffmpeg_next::Error> {
        Ok(Self {
            context: scaling::Context::get(
                source.format(),
                source.width(),
                source.height(),
                Pixel::RGB24,
                width,
                height,
                scaling::Flags::AREA,
            )?,
            output_frame: frame::Video::empty(),
        })
    }

    fn is_configured_for(&self, source: &frame::Video, output_size: (u32, u32)) -> bool {
        let input = self.context.input();
        let output = self.context.output();
        input.format == source.format()
            && (input.width, input.height) == (source.width(), source.height())
            && (output.width, output.height) == output_size
    }

    fn convert_frame(&mut self, source: &frame::Video) -> Result<RgbImage, ffmpeg_next::Error> {
        let output = &mut self.output_frame;
        self.context.run(source, output)?;
        let row_byte_count = 3 * output.width() as usize;
        let padded_rows = output.data(0).chunks(output.stride(0));
        let rows: Vec<&[u8]> = padded_rows.map(|row| &row[..row_byte_count]).collect();
        Ok(RgbImage::from_raw(output.width(), output.height(), rows.concat()).expect("the rows fill the image"))
    }
}

fn parse_plausible_fps(rate: Rational) -> Option<f64> {
    Some(f64::from(rate)).filter(|fps| PLAUSIBLE_FPS_RANGE.contains(fps))
}

/// The clockwise quarter turns that make the video upright, from the display matrix of ISO 14496-12.
fn read_quarter_turn_count(stream: &Stream) -> i32 {
    let mut side_data = stream.side_data();
    let matrix = side_data.find(|entry| entry.kind() == side_data::Type::DisplayMatrix);
    let Some([cosine, sine, ..]) = matrix.as_ref().map(|entry| entry.data().as_chunks().0) else {
        return 0;
    };
    let angle = f64::from(i32::from_ne_bytes(*sine)).atan2(f64::from(i32::from_ne_bytes(*cosine)));
    ((angle / std::f64::consts::FRAC_PI_2).round() as i32).rem_euclid(4)
}
