"""Inside QEMU: plays the camera and the beams through the kernel, and checks what `gaitbooth doctor --watch` sees."""

import fcntl
import json
import os
import queue
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Event = dict[str, Any]

WORK_DIRECTORY = Path("/mnt")
WIDTH = 320
HEIGHT = 240
FPS = 15
BEAM_LINES = {"left": 17, "right": 27}
CHIP_LABEL = "pinctrl-bcm2711"
# From linux/videodev2.h.
VIDIOC_S_FMT = 0xC0D05605
VIDIOC_S_PARM = 0xC0CC5616
VIDEO_OUTPUT = 2


def run_command(command: str) -> None:
    subprocess.run(command.split(), check=True)


def load_kernel_module(module: str) -> None:
    run_command(f"modprobe --dirname {WORK_DIRECTORY}/kernel {module}")


def create_gpio_chip() -> Path:
    """A GPIO chip labelled as a Raspberry Pi 4's, at an index above 0. Returns the directory of its lines."""
    load_kernel_module("gpio-sim")
    run_command("mount -t configfs configfs /sys/kernel/config")
    for label in ("another", CHIP_LABEL):
        device = Path("/sys/kernel/config/gpio-sim", label)
        (device / "bank").mkdir(parents=True)
        (device / "bank/num_lines").write_text("58")
        (device / "bank/label").write_text(label)
        (device / "live").write_text("1")
    Path("/run/cpuinfo").write_text("Hardware\t: BCM2835\nRevision\t: c03111\n")
    run_command("mount --bind /run/cpuinfo /proc/cpuinfo")
    Path("/dev/gpiomem").write_bytes(bytes(4096))
    names = [(device / name).read_text().strip() for name in ("dev_name", "bank/chip_name")]
    return Path("/sys/devices/platform", *names)


class DoctorProcess:
    """A running `gaitbooth doctor --watch`."""

    def __init__(self, settings: str) -> None:
        Path("/run/booth.toml").write_text(settings)
        command = f"{WORK_DIRECTORY}/gaitbooth doctor --watch 600 --json --config /run/booth.toml --data-dir /run/data"
        self.process = subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True)
        self.events: queue.Queue[Event] = queue.Queue()
        threading.Thread(target=self.read_events, daemon=True).start()

    def read_events(self) -> None:
        for line in self.process.stdout or ():
            self.events.put(json.loads(line))

    def wait_until(self, is_expected: Callable[[Event], bool]) -> list[Event]:
        events = [self.events.get(timeout=90)]
        while not is_expected(events[-1]):
            events.append(self.events.get(timeout=90))
        return events

    def stop_process(self) -> None:
        self.process.terminate()
        self.process.wait()


@contextmanager
def stream_video(pixel_format: str, chip: Path) -> Iterator[tuple[threading.Event, threading.Event]]:
    """Shows the empty lane on /dev/video7. One event sends the walker through, with the beams' bounces; the other freezes."""
    frames = [path.read_bytes() for path in sorted(WORK_DIRECTORY.glob(f"*.{pixel_format}"))]
    edges = [line.split() for line in (WORK_DIRECTORY / "edges").read_text().splitlines()]
    device = os.open("/dev/video7", os.O_RDWR)
    fourcc = {"yuyv": b"YUYV", "mjpeg": b"MJPG"}[pixel_format]
    format_struct = struct.pack("I4xII4sIII", VIDEO_OUTPUT, WIDTH, HEIGHT, fourcc, 1, 2 * WIDTH, 2 * WIDTH * HEIGHT)
    fcntl.ioctl(device, VIDIOC_S_FMT, format_struct.ljust(208, b"\0"))
    fcntl.ioctl(device, VIDIOC_S_PARM, struct.pack("5I", VIDEO_OUTPUT, 0, 0, 1, FPS).ljust(204, b"\0"))
    walking = threading.Event()
    frozen = threading.Event()
    done = threading.Event()

    def write_frames() -> None:
        next_frame_time = time.monotonic()
        frame_index = 0
        while not done.is_set():
            next_frame_time += 1 / FPS
            time.sleep(max(0.0, next_frame_time - time.monotonic()))
            # One JPEG in twenty-five has a truncated header.
            os.write(device, frames[frame_index][40:] if pixel_format == "mjpeg" and frame_index % 25 == 3 else frames[frame_index])
            for frame, side, broken in edges:
                if int(frame) * FPS // 30 == frame_index:
                    (chip / f"sim_gpio{BEAM_LINES[side]}/pull").write_text("pull-down" if broken == "true" else "pull-up")
            frame_index = (frame_index + (not frozen.is_set())) % (len(frames) if walking.is_set() else FPS)

    for line in BEAM_LINES.values():
        (chip / f"sim_gpio{line}/pull").write_text("pull-up")
    writer_thread = threading.Thread(target=write_frames, daemon=True)
    writer_thread.start()
    yield walking, frozen
    done.set()
    writer_thread.join()
    os.close(device)


def check_walk(pixel_format: str, driver: str, chip: Path) -> None:
    load_kernel_module("v4l2loopback video_nr=7 max_buffers=8")
    camera = f"[camera]\ndevice = '/dev/video7'\nwidth = {WIDTH}\nheight = {HEIGHT}\nfps = {FPS}\nformat = '{pixel_format}'\n"
    with stream_video(pixel_format, chip) as (walking, _):
        doctor = DoctorProcess(f"{camera}[beams]\ndriver = '{driver}'\nchip = '{CHIP_LABEL}'\nbroken_when = 'low'\ndebounce_ms = 40\n")
        findings = doctor.wait_until(lambda event: "findings" in event)[-1]["findings"]
        assert all(finding["level"] != "fault" for finding in findings), findings
        # A glitch must start nothing. It also tells rppal the true level, which it cannot read from this chip.
        for pull in ("pull-down", "pull-up"):
            (chip / f"sim_gpio{BEAM_LINES['left']}/pull").write_text(pull)
        time.sleep(1)
        walking.set()
        events = doctor.wait_until(lambda event: "outcome" in event)
        doctor.stop_process()
    run_command("rmmod v4l2loopback")
    assert [event["beam"] for event in events if "beam" in event][:2] in (["left"], ["left", "right"]), events
    assert events[-1]["outcome"] == "measured", events
    cadence = events[-1]["measures"]["cadence_spm"]
    expected = json.loads((WORK_DIRECTORY / "analysis.json").read_text())["walks"][0]["cadence_spm"]
    print(f"{pixel_format} and {driver}: {cadence:.1f} steps a minute, against {expected:.1f} from the file")
    assert abs(cadence / expected - 1) < 0.02


def check_recovery() -> None:
    load_kernel_module("vivid node_types=0x1 vid_cap_nr=8 num_inputs=1 input_types=0x0")
    doctor = DoctorProcess("[camera]\ndevice = '/dev/video8'\nwidth = 320\nheight = 180\nfps = 15\n")
    doctor.wait_until(lambda event: "findings" in event)
    drop_control = "percentage_of_dropped_buffers"
    for name, fault_control, recovery_control in (("stall", f"{drop_control}=100", f"{drop_control}=0"), ("unplug", "disconnect=1", None)):
        run_command(f"v4l2-ctl --device /dev/video8 --set-ctrl {fault_control}")
        message = doctor.wait_until(lambda event: bool(event.get("camera_fault")))[-1]["camera_fault"]
        # An unplugged vivid comes back by itself, once its last user has let go.
        if recovery_control:
            run_command(f"v4l2-ctl --device /dev/video8 --set-ctrl {recovery_control}")
        start_time = time.monotonic()
        doctor.wait_until(lambda event: event.get("camera_fault", "") is None)
        print(f"{name}: back {time.monotonic() - start_time:.1f} s after it ended ({message})")
        assert time.monotonic() - start_time < 5
    doctor.stop_process()


def check_frozen_video(chip: Path) -> None:
    load_kernel_module("v4l2loopback video_nr=7 max_buffers=8")
    with stream_video("yuyv", chip) as (_, frozen):
        doctor = DoctorProcess(f"[camera]\ndevice = '/dev/video7'\nwidth = {WIDTH}\nheight = {HEIGHT}\nfps = {FPS}\n")
        doctor.wait_until(lambda event: "findings" in event)
        frozen.set()
        message = doctor.wait_until(lambda event: bool(event.get("camera_fault")))[-1]["camera_fault"]
        assert "frozen" in message, message
        frozen.clear()
        doctor.wait_until(lambda event: event.get("camera_fault", "") is None)
        doctor.stop_process()
    run_command("rmmod v4l2loopback")
    print("a frozen image is a fault until it changes")


def main() -> None:
    chip = create_gpio_chip()
    for pixel_format in ("yuyv", "mjpeg"):
        for driver in ("gpiocdev", "rppal"):
            check_walk(pixel_format, driver, chip)
    check_frozen_video(chip)
    check_recovery()
    (WORK_DIRECTORY / "passed").touch()
    print("passed")


main()
