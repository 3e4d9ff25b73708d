#!/bin/sh
# Runs the Pi camera code on the real picamera2 and libcamera, with libcamera's virtual camera in place of a sensor.
# Usage, as root on x86 Debian: tests/vision/cameras/virtual/pi.sh ROOT. The first run builds Debian 13 in the folder ROOT.
set -eu
root=${1:?name a folder for the Debian root}
checkout=$(dirname "$0")/../../../..

if [ ! -d "$root/opt/site/pydantic" ]; then
    debootstrap --variant=minbase trixie "$root" http://deb.debian.org/debian
    echo "deb http://deb.debian.org/debian trixie-backports main" >"$root/etc/apt/sources.list.d/backports.list"
    chroot "$root" apt-get update
    chroot "$root" apt-get install -y --no-install-recommends python3-numpy python3-prctl python3-pil libarchive13t64
    chroot "$root" apt-get install -y --no-install-recommends -t trixie-backports python3-libcamera libcamera-ipa
    pip install --python-version 3.13 --only-binary :all: --target "$root/opt/site" --no-deps \
        picamera2 simplejpeg av piexif videodev2 libarchive-c tqdm OpenEXR opencv-python-headless pi-heif
    pip install --python-version 3.13 --only-binary :all: --target "$root/opt/site" jsonschema pydantic
fi

mkdir -p "$root/opt/speedref"
cp -r "$checkout/vision" "$checkout/tests/vision/cameras/virtual/pi.py" "$root/opt/speedref"
chroot "$root" env PYTHONPATH=/opt/site LIBCAMERA_LOG_LEVELS=FATAL python3 /opt/speedref/pi.py
