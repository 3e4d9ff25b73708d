"""Started by webcam.sh, inside its virtual machine."""

import subprocess
import time

from vision.cameras.camera_settings import CameraSettings
from vision.cameras.choose import choose_camera
from vision.cameras.feed import Feed, FeedState

MODPROBE = ["modprobe", "-d", "/opt/kernel/usr"]
ONE_WEBCAM = ["vivid", "n_devs=1", "node_types=0x1", "num_inputs=1", "input_types=0"]


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return found


def watch(feed):
    until(lambda: feed.state is FeedState.WATCHING)
    ages_s = [-until(feed.take).t + time.monotonic() for _ in range(30)]
    image = until(feed.take).image
    print(f"{feed.name}: {image.shape[1]}x{image.shape[0]}, {feed.fps:.1f} frames a second")
    assert (image.shape, image.std() > 50, min(ages_s) >= 0) == ((180, 320, 3), True, True)


def main():
    subprocess.run(["busybox", "mount", "-t", "proc", "proc", "/proc"], check=True)
    subprocess.run(["busybox", "mount", "-t", "sysfs", "sys", "/sys"], check=True)
    with Feed(choose_camera(CameraSettings(source=0, size="333x200", fps=15, mains_hz=50)), lambda: None) as feed:
        print("at first:", until(lambda: feed.problem))
        subprocess.run(MODPROBE + ONE_WEBCAM, check=True)
        watch(feed)
        subprocess.run(["v4l2-ctl", "--set-ctrl", "disconnect=1"], check=True)
        print("unplugged:", until(lambda: feed.problem))
        # The driver can be removed only if the camera has been let go.
        until(lambda: subprocess.run(["rmmod", "vivid"], check=False).returncode == 0)
        subprocess.run(MODPROBE + ONE_WEBCAM, check=True)
        watch(feed)
    print("passed")


if __name__ == "__main__":
    main()
