#!/bin/sh
# Runs the webcam code on a real V4L2 driver: Linux's `vivid` test camera, in a virtual machine with no network.
# Usage, as root, with qemu-system-x86 and cpio, after pi.sh has built ROOT: tests/vision/cameras/virtual/webcam.sh ROOT
set -eu
root=${1:?name the folder that pi.sh built}
checkout=$(dirname "$0")/../../../..

if [ ! -d "$root/opt/kernel" ]; then
    chroot "$root" apt-get install -y --no-install-recommends busybox-static kmod v4l-utils
    kernel=$(chroot "$root" apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')
    chroot "$root" sh -c "cd /tmp && apt-get download $kernel && dpkg -x $kernel*.deb /opt/kernel"
fi
version=$(ls "$root/opt/kernel/usr/lib/modules")
chroot "$root" depmod -b /opt/kernel/usr "$version"
cp -r "$checkout/vision" "$checkout/tests/vision/cameras/virtual/webcam.py" "$root/opt/speedref"

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir -p "$work/first/root"
cp "$root/usr/bin/busybox" "$work/first"
{
    echo '#!/busybox sh'
    chroot "$root" modprobe -d /opt/kernel/usr -S "$version" --show-depends -a virtio_pci 9pnet_virtio 9p |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
        xz -dc "$root$module" >"$work/first/$(basename "$module" .xz)"
        echo "/busybox insmod /$(basename "$module" .xz)"
    done
    echo '/busybox mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 root /root'
    echo '/busybox mount -t devtmpfs dev /root/dev'
    echo '/busybox chroot /root /usr/bin/env PATH=/usr/bin:/usr/sbin PYTHONPATH=/opt/site python3 /opt/speedref/webcam.py'
    echo '/busybox poweroff -f'
} >"$work/first/init"
chmod +x "$work/first/init"
(cd "$work/first" && find . | cpio --quiet -o -H newc) >"$work/initrd"

qemu-system-x86_64 -accel tcg -cpu max -m 1024 -nographic -nic none -no-reboot \
    -kernel "$root/opt/kernel/boot/vmlinuz-$version" -initrd "$work/initrd" -append 'console=ttyS0 quiet panic=-1' \
    -virtfs "local,path=$root,mount_tag=root,security_model=none,readonly=on" </dev/null | tee "$work/log"
grep -q '^passed' "$work/log"
