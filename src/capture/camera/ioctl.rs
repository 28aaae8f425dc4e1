//! The V4L2 requests that the `v4l` crate wraps unsoundly: its control listing panics on a type that it does not know,
//! and its `Format` omits the Y'CbCr encoding. The camera's only unsafe code is here.

#![expect(unsafe_code, reason = "the v4l crate has no safe wrapper for these requests")]

use std::io;

use v4l::v4l2::vidioc;
use v4l::{Device, v4l_sys as sys};

use super::colorimetry::Colorimetry;
use super::controls::ControlAccess;
use super::decode::BufferLayout;
use super::modes::PixelEncoding;

/// # Safety
///
/// `T` must be the argument type of `request`.
unsafe fn send_request<T>(device: &Device, request: vidioc::_IOC_TYPE, argument: &mut T) -> io::Result<()> {
    // SAFETY: `device` keeps the descriptor open, and the kernel accesses only the `T` behind `argument`.
    unsafe { v4l::v4l2::ioctl(device.handle().fd(), request, std::ptr::from_mut(argument).cast()) }
}

/// Reads the current format. Returns `None` if its encoding cannot be decoded.
pub fn read_layout(device: &Device) -> io::Result<Option<BufferLayout>> {
    // SAFETY: zero is valid for every field.
    let mut format: sys::v4l2_format = unsafe { std::mem::zeroed() };
    format.type_ = sys::v4l2_buf_type_V4L2_BUF_TYPE_VIDEO_CAPTURE;
    // SAFETY: `VIDIOC_G_FMT` takes a `v4l2_format`.
    unsafe { send_request(device, vidioc::VIDIOC_G_FMT, &mut format) }?;
    // SAFETY: `pix` is the member for this buffer type, and holds only integers.
    let pixel_format = unsafe { format.fmt.pix };
    let colorimetry = Colorimetry {
        colour_space: pixel_format.colorspace,
        // SAFETY: both members of the union are `u32`.
        ycbcr_encoding: unsafe { pixel_format.__bindgen_anon_1.ycbcr_enc },
        quantisation: pixel_format.quantization,
    };
    let encoding = PixelEncoding::from_fourcc(pixel_format.pixelformat.to_le_bytes());
    Ok(encoding.map(|encoding| BufferLayout {
        encoding,
        width: pixel_format.width,
        height: pixel_format.height,
        stride: pixel_format.bytesperline,
        colorimetry,
    }))
}

impl ControlAccess for Device {
    fn query_step(&self, id: u32) -> Option<i32> {
        // SAFETY: zero is valid for every field.
        let mut query: sys::v4l2_queryctrl = unsafe { std::mem::zeroed() };
        query.id = id;
        // SAFETY: `VIDIOC_QUERYCTRL` takes a `v4l2_queryctrl`.
        unsafe { send_request(self, vidioc::VIDIOC_QUERYCTRL, &mut query) }.ok()?;
        (query.flags & sys::V4L2_CTRL_FLAG_DISABLED == 0).then_some(query.step)
    }

    fn read_value(&self, id: u32) -> Option<i32> {
        let mut control = sys::v4l2_control { id, value: 0 };
        // SAFETY: `VIDIOC_G_CTRL` takes a `v4l2_control`.
        unsafe { send_request(self, vidioc::VIDIOC_G_CTRL, &mut control) }.ok()?;
        Some(control.value)
    }

    fn write_value(&self, id: u32, value: i32) -> bool {
        let mut control = sys::v4l2_control { id, value };
        // SAFETY: `VIDIOC_S_CTRL` takes a `v4l2_control`.
        unsafe { send_request(self, vidioc::VIDIOC_S_CTRL, &mut control) }.is_ok()
    }
}
