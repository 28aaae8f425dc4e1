"""Inside QEMU, beside the booth's own service: what a technician would check after switching on."""

import json
import os
import signal
import subprocess
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evdev import AbsInfo, UInput, ecodes

WAIT_TIMEOUT_S = 150
POLL_INTERVAL_S = 2
SOUND_POLL_INTERVAL_S = 0.05
TAP_RESPONSE_TIMEOUT_S = 5
# Exceeds the service's WatchdogSec plus the booth's heartbeat timeout.
WATCHDOG_TEST_DURATION_S = 45
SETTINGS_FILE = Path("/etc/gaitbooth/gaitbooth.toml")
ALWAYS_CLOSED_SETTINGS = "[hours]\nclosed_on = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday']\n"
SETUP_MARKER = Path("/var/lib/gaitbooth/setup.json")
# 2031-03-04 in Tokyo.
TEST_TIME_S = 1_930_392_000
STICK_DIRECTORY = Path("/media/gaitbooth")
BUS_CEC = 0x1E
TOUCH_AXIS_MAX = 4095
# As fractions of the upright visitor screen.
START_BUTTON_POSITION = (0.5, 0.94)


def run_command(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def wait_until(description: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + WAIT_TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting until {description}"
        time.sleep(POLL_INTERVAL_S)
    print(description)


def get_service_property(name: str) -> str:
    return run_command(f"systemctl show --value --property {name} gaitbooth")


def is_service_active() -> bool:
    return get_service_property("ActiveState") == "active"


def get_booth_process_id() -> int:
    process_ids = Path("/sys/fs/cgroup/system.slice/gaitbooth.service/cgroup.procs").read_text().split()
    return next(int(pid) for pid in process_ids if Path(f"/proc/{pid}/comm").read_text() == "gaitbooth\n")


def run_in_sandbox(command: str) -> str:
    """Runs `command` as the booth's user, with the service's view of the file system."""
    return run_command(f"nsenter --mount --target {get_booth_process_id()} setpriv --reuid gaitbooth --regid gaitbooth --init-groups {command}")


def read_findings(command: str) -> dict[str, str]:
    """Maps each part to `level: state`."""
    output = run_command(f"sudo -u gaitbooth gaitbooth {command} --json || true")
    findings = json.loads(output or "{}").get("findings", [])
    return {finding["part"]: f"{finding['level']}: {finding['state']}" for finding in findings}


def is_camera_streaming() -> bool:
    return read_findings("status").get("camera", "").startswith("ok")


def assert_no_restart(description: str) -> None:
    process_id = get_booth_process_id()
    time.sleep(WATCHDOG_TEST_DURATION_S)
    assert get_booth_process_id() == process_id and is_service_active(), description
    print(description)


def list_connectors() -> list[Path]:
    return sorted(Path("/sys/class/drm").glob("card*-Virtual-*"))


def get_power_states() -> set[str]:
    return {(connector / "dpms").read_text().strip() for connector in list_connectors()}


def create_touch_screen() -> UInput:
    axis = AbsInfo(value=0, min=0, max=TOUCH_AXIS_MAX, fuzz=0, flat=0, resolution=0)
    capabilities = {ecodes.EV_KEY: [ecodes.BTN_TOUCH], ecodes.EV_ABS: [(ecodes.ABS_X, axis), (ecodes.ABS_Y, axis)]}
    return UInput(capabilities, name="touch screen", input_props=[ecodes.INPUT_PROP_DIRECT])


def tap_screen(touch_screen: UInput, position: tuple[float, float]) -> None:
    """The panel's axes do not follow the picture, which is rotated 90 degrees clockwise."""
    x, y = position
    touch_screen.write(ecodes.EV_ABS, ecodes.ABS_X, round((1 - y) * TOUCH_AXIS_MAX))
    touch_screen.write(ecodes.EV_ABS, ecodes.ABS_Y, round(x * TOUCH_AXIS_MAX))
    for contact in (1, 0):
        touch_screen.write(ecodes.EV_KEY, ecodes.BTN_TOUCH, contact)
        touch_screen.syn()
        time.sleep(0.1)


def check_doctor() -> None:
    run_command("fallocate --length 32M /swap && chmod 600 /swap && mkswap /swap && swapon /swap")
    findings = read_findings("doctor")
    for part, expected_text in (("swap", "locked"), ("watchdog", "resets"), ("display", "Virtual-2"), ("sound", "Speaker")):
        print(f"doctor, {part}: {findings[part]}")
        assert findings[part].startswith("ok") and expected_text in findings[part]


def check_stopped_booth() -> None:
    run_command("systemctl stop gaitbooth")
    findings = read_findings("doctor --config /dev/null")
    assert "locked" in findings["swap"] and findings["pose model"].startswith("ok"), findings
    print("a command under sudo locks its memory, and loads the packaged model")


def check_cec_pointer() -> None:
    capabilities = {ecodes.EV_KEY: [ecodes.KEY_OK], ecodes.EV_REL: [ecodes.REL_X, ecodes.REL_Y]}
    with UInput(capabilities, name="vc4-hdmi-0", bustype=BUS_CEC, input_props=[ecodes.INPUT_PROP_POINTING_STICK]) as remote:
        wait_until("a CEC pointer is ignored", lambda: "LIBINPUT_IGNORE_DEVICE=1" in run_command(f"udevadm info {remote.device.path}"))


def check_touch_and_sound(touch_screen: UInput) -> None:
    """Starts a visit, which plays a sound. It retries, as slow emulation can interrupt a visit."""
    stream_status = Path("/proc/asound/Speaker/pcm0p/sub0/status")

    def is_played_after_tap(position: tuple[float, float]) -> bool:
        tap_screen(touch_screen, position)
        deadline = time.monotonic() + TAP_RESPONSE_TIMEOUT_S
        while time.monotonic() < deadline:
            if stream_status.read_text() != "closed\n":
                return True
            time.sleep(SOUND_POLL_INTERVAL_S)
        return False

    time.sleep(10)
    wait_until(
        "touches reach the rotated second monitor, and the named card plays its sound",
        lambda: is_played_after_tap(START_BUTTON_POSITION),
    )
    assert "could not create touch point" not in run_command("journalctl --unit gaitbooth"), "a touch was lost after standby"


def list_mounted_sticks() -> list[Path]:
    return [path for path in STICK_DIRECTORY.glob("*") if path.is_mount()]


def plug_in_stick(file_system: str | None) -> None:
    """Unplugs all other sticks without unmounting them."""
    for serial_file in Path("/sys/bus/usb/devices").glob("*-*/serial"):
        (serial_file.parent / "authorized").write_text(str(int(serial_file.read_text().strip() == file_system)))


def check_sticks() -> None:
    """Writes a donor's copy from within the service's sandbox, pulls the stick out at once, and reads the copy back."""
    visits = map(json.loads, Path("/visits.json").read_text().splitlines())
    receipt = next(visit["receipt"] for visit in visits if visit.get("receipt"))

    def replug_stick(file_system: str) -> Path:
        plug_in_stick(None)
        wait_until("no stick is mounted", lambda: str(STICK_DIRECTORY) not in Path("/proc/mounts").read_text())
        plug_in_stick(file_system)
        wait_until(f"the {file_system} stick is mounted", list_mounted_sticks)
        return list_mounted_sticks()[0]

    for file_system in ("vfat", "exfat", "ntfs"):
        stick = replug_stick(file_system)
        run_in_sandbox(f"gaitbooth records show {receipt} --out {stick} --data-dir /var/lib/gaitbooth/rehearsal")
        [record_file] = replug_stick(file_system).glob("walk-*/record.json")
        assert json.loads(record_file.read_text())["passes"]
        print(f"the copy on {file_system} is complete")

    device = run_command(f"findmnt --noheadings --output SOURCE {list_mounted_sticks()[0]}")
    uuid = run_command(f"lsblk --noheadings --output UUID {device}")
    assert list_mounted_sticks()[0].name == uuid
    original_settings = SETTINGS_FILE.read_text()
    SETTINGS_FILE.write_text(f"{original_settings}[records]\nbackup_dir = '{STICK_DIRECTORY}/{Path(device).name}/backups'\n")
    assert replug_stick("ntfs").name == Path(device).name, "a path that the settings use has changed"
    SETTINGS_FILE.write_text(original_settings)

    Path("/etc/fstab").write_text(f"UUID={uuid} /mnt/backup ntfs noauto 0 0\n")
    plug_in_stick(None)
    time.sleep(5)
    plug_in_stick("ntfs")
    wait_until("the disk in fstab is detected", Path(f"/dev/disk/by-uuid/{uuid}").exists)
    time.sleep(10)
    assert not list_mounted_sticks(), "a disk in fstab was mounted as a stick"


def check_display_power(touch_screen: UInput) -> None:
    open_settings = SETTINGS_FILE.read_text()
    SETTINGS_FILE.write_text(open_settings + ALWAYS_CLOSED_SETTINGS)
    wait_until("the monitors are off after closing", lambda: get_power_states() == {"Off"})
    assert_no_restart("the watchdog is fed while they are off")
    assert get_power_states() == {"Off"}
    tap_screen(touch_screen, START_BUTTON_POSITION)
    wait_until("a touch turns them on", lambda: get_power_states() == {"On"})
    wait_until("they are off again", lambda: get_power_states() == {"Off"})
    SETTINGS_FILE.write_text(open_settings)
    wait_until("they are on after opening", lambda: get_power_states() == {"On"} and run_command("fgconsole < /dev/tty0") == "1")
    wait_until("the camera is streaming after opening", is_camera_streaming)


def set_connector_status(status: str) -> None:
    for connector in list_connectors():
        (connector / "status").write_text(status)
    run_command("udevadm trigger --action=change --subsystem-match=drm")


def check_unplugged_monitors() -> None:
    set_connector_status("off")
    # cage 0.1 exits when its last monitor is unplugged.
    time.sleep(20)
    wait_until("the booth is running with no monitor", is_service_active)
    assert_no_restart("the watchdog is fed with no monitor")
    set_connector_status("on")
    wait_until("the monitors are on again", lambda: get_power_states() == {"On"})


def check_hang_recovery() -> None:
    restart_count = int(get_service_property("NRestarts"))
    os.kill(get_booth_process_id(), signal.SIGSTOP)
    wait_until("a booth that hangs is restarted", lambda: int(get_service_property("NRestarts")) > restart_count and is_service_active())
    wait_until("it is streaming again", is_camera_streaming)


def check_first_start() -> None:
    """Also closes the wizard, as the other checks need the visitor screens."""
    assert "awaiting_pin" in SETUP_MARKER.read_text()
    run_in_sandbox(f"sh -c 'cp {SETTINGS_FILE} {SETTINGS_FILE}.new && mv {SETTINGS_FILE}.new {SETTINGS_FILE}'")
    run_command("sudo -u gaitbooth gaitbooth setup --pin 2580")
    assert not SETUP_MARKER.exists()
    print("a new booth offers the wizard, and can replace its settings file")


def send_clock_request(request: str) -> str:
    script = "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); s.sendall(sys.argv[2].encode() + bytes([10])); print(s.makefile().readline())"
    return run_in_sandbox(f"python3 -c '{script}' /run/gaitbooth-clock.socket '{request}'")


def check_clock() -> None:
    for request in ("zone Nowhere/City", "zone --help", "time tomorrow"):
        assert send_clock_request(request) not in ("ok", ""), request
    for request in ("zone Asia/Tokyo", f"time {TEST_TIME_S}"):
        reply = send_clock_request(request)
        assert reply == "ok", reply
    assert run_in_sandbox("date '+%F %Z'") == "2031-03-04 JST"
    assert run_command("timedatectl show --value --property NTP") == "yes"
    print("the booth can set the time zone and the time")


def check_installation() -> None:
    run_command("dpkg --purge gaitbooth && rm -r /var/lib/gaitbooth && apt-get install --yes /gaitbooth.deb")
    wait_until("a new installation starts the wizard by itself", lambda: is_service_active() and SETUP_MARKER.exists())


def check_startup() -> None:
    run_command("modprobe vivid node_types=0x1 num_inputs=1 input_types=0x0")
    wait_until("a camera that was plugged in later is streaming", is_camera_streaming)
    assert_no_restart("the watchdog is fed")


def show_screens() -> None:
    """The host takes its screenshots when it reads the last message."""
    Path("/etc/no-rasteriser").unlink()
    run_command("systemctl restart gaitbooth")
    time.sleep(20)
    print("the booth is showing its screens")
    time.sleep(5)


def run_check(check: Callable[[], None]) -> bool:
    """Reports a failure without stopping, as a boot takes minutes."""
    try:
        check()
    except Exception:
        traceback.print_exc()
        print(run_command("journalctl --no-pager --no-hostname | grep --invert-match --extended-regexp 'output test failed|cursor|sudo' | tail --lines 30"))
        return False
    return True


def main() -> None:
    if not run_check(lambda: wait_until("the machine has booted into the booth", is_service_active)):
        return
    run_command("modprobe uinput && modprobe snd-dummy enable=1,1 id=Silent,Speaker")
    touch_screen = create_touch_screen()
    checks = [
        check_first_start,
        check_startup,
        check_doctor,
        check_cec_pointer,
        partial(check_display_power, touch_screen),
        partial(check_touch_and_sound, touch_screen),
        check_sticks,
        check_unplugged_monitors,
        check_hang_recovery,
        check_clock,
        check_stopped_booth,
        show_screens,
        check_installation,
    ]
    results = [run_check(check) for check in checks]
    print("passed" if all(results) else "failed")


main()
