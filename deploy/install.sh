#!/usr/bin/env bash
# Installs speedref as a service on Raspberry Pi OS, from the checkout that this file is in.
#
# Each run builds a whole new release beside the old one, and switches only when that is sound. DESTDIR puts
# everything under another root, for tests.
set -euo pipefail
umask 022

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
root=${DESTDIR:-}
home=$root/opt/speedref
data=$root/var/lib/speedref
settings=$root/etc/speedref/settings.toml
wrapper=$root/usr/local/bin/speedref
unit=$root/etc/systemd/system/speedref.service
practice=$unit.d/kiosk.conf
autostart=$root/etc/xdg/autostart/speedref-kiosk.desktop
polkit_rule=$root/etc/polkit-1/rules.d/50-speedref.rules
kiosk=no
release=

usage() {
  cat <<'END'
Usage: sudo deploy/install.sh [OPTION]

Installs or upgrades speedref. Matches, settings and the choice of kiosk are kept.

  --kiosk      practise against the computer, with the projector's page on this Pi's screen
  --no-kiosk   go back to refereeing people
  --uninstall  remove speedref, and keep its matches and settings
  --purge      remove speedref, with its matches and settings
END
}

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

step() { echo "==> $*"; }

os_name() { sed -n 's/^VERSION_CODENAME=//p' "$root/etc/os-release" | tr -d '"'; }

check_system() {
  case $(os_name) in
    bookworm | trixie) ;;
    *) fail "this system is not Bookworm or Trixie: write a current Raspberry Pi OS to the card" ;;
  esac
  [[ $(getconf LONG_BIT) == 64 ]] || fail "this system is 32-bit, which ONNX Runtime is not built for: use 64-bit Raspberry Pi OS"
  [[ -f $checkout/pyproject.toml ]] || fail "$checkout is not a checkout of speedref: run this file from where it came"
}

# picamera2 has to match the system's libcamera, and on Python 3.13 pip's lgpio is an empty file, so both come from apt.
install_packages() {
  local packages=(python3-venv python3-picamera2 python3-lgpio avahi-daemon polkitd)
  if [[ $kiosk == yes ]]; then packages+=(chromium curl); fi
  step "Installing ${packages[*]}"
  apt-get update --quiet || echo "Carrying on with the package lists that are here." >&2
  DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${packages[@]}" ||
    fail "apt could not install those packages: check the network, and that this is Raspberry Pi OS"
}

add_user() {
  getent passwd speedref >/dev/null ||
    useradd --system --user-group --home-dir /var/lib/speedref --no-create-home --shell /usr/sbin/nologin speedref
  for group in video gpio dialout; do
    if getent group "$group" >/dev/null; then usermod --append --groups "$group" speedref; fi
  done
  mkdir -p "$data"
  chmod 700 "$data"
  chown speedref:speedref "$data"
}

build_release() {
  step "Building speedref, which takes a few minutes"
  release=$(mktemp -d "$home/releases/$(date +%Y%m%d)-XXXX")
  chmod 755 "$release"
  cp -R "$checkout/deploy" "$release/deploy"
  chmod -R u=rwX,go=rX "$release/deploy"
  "$root/usr/bin/python3" -m venv --system-site-packages "$release/venv"
  "$release/venv/bin/python" -m pip install --disable-pip-version-check --no-cache-dir --prefer-binary \
    --constraint "$checkout/deploy/$(os_name).txt" "$checkout" ||
    fail "pip could not install speedref, and the installed copy is untouched: check the network and the free space"
  (cd "$release" && venv/bin/python -c 'import picamera2, cv2, onnxruntime' && venv/bin/speedref --version) ||
    fail "the new release does not load, and the installed copy is untouched: run 'sudo apt full-upgrade', then try again"
}

write_settings() {
  [[ -e $settings ]] && return
  mkdir -p "$(dirname "$settings")"
  "$release/venv/bin/speedref" settings >"$settings.new"
  chmod 640 "$settings.new" # A camera's address may hold a password.
  chown root:speedref "$settings.new"
  mv "$settings.new" "$settings"
}

# Makes a release the current one, with or without the kiosk, and waits until the service is ready.
switch_to() {
  local files=$1/deploy with_kiosk=$2
  sync --file-system "$1" || return # A Pi loses power without warning.
  ln -sfn "releases/$(basename "$1")" "$home/next" &&
    mv -T "$home/next" "$home/current" &&
    install -D -m 755 "$files/speedref.sh" "$wrapper" &&
    install -D -m 644 "$files/speedref.service" "$unit" &&
    install -D -m 644 "$files/poweroff.rules" "$polkit_rule" || return
  if [[ $with_kiosk == yes ]]; then
    install -D -m 644 "$files/kiosk.conf" "$practice" && install -D -m 644 "$files/kiosk.desktop" "$autostart" || return
  else
    rm -f "$practice" "$autostart"
  fi
  systemctl daemon-reload && systemctl enable --quiet speedref && systemctl restart speedref
}

drop_unused_releases() {
  for old in "$home"/releases/*; do
    [[ $old -ef $home/current ]] || rm -rf "$old"
  done
}

install_speedref() {
  local choice=$1 had_kiosk=no previous
  check_system
  mkdir -p "$home/releases"
  exec 9<"$home"
  flock --nonblock 9 || fail "another install is running: wait for it to finish"
  trap drop_unused_releases EXIT
  if [[ -e $practice ]]; then had_kiosk=yes; fi
  kiosk=${choice:-$had_kiosk}
  previous=$(readlink -e "$home/current" || true)

  install_packages 9<&-
  add_user
  build_release
  write_settings
  step "Starting the service"
  trap - EXIT # If this is interrupted, the release that worked is still there.
  if ! switch_to "$release" "$kiosk"; then
    journalctl --unit speedref --lines 10 --no-pager --output cat >&2 || true
    [[ -n $previous ]] || fail "speedref is installed but did not start: run 'sudo speedref doctor'"
    switch_to "$previous" "$had_kiosk" || fail "neither the new release nor the old one starts: run 'sudo speedref doctor'"
    drop_unused_releases
    fail "the new release did not start, for the reason above, so the old one is running again"
  fi
  drop_unused_releases

  if [[ $kiosk == yes && $had_kiosk == no ]]; then
    raspi-config nonint do_blanking 1 || echo "Turn screen blanking off yourself, with raspi-config." >&2
    echo "The projector's page opens when the desktop next logs in."
  fi
  echo "speedref is running at http://$(uname -n).local:8052"
  echo "Run 'sudo speedref pair' to let a phone in, and 'sudo speedref doctor' to check the wiring."
}

uninstall() {
  if [[ -e $unit ]]; then systemctl disable --now --quiet speedref; fi
  rm -rf "$home" "$wrapper" "$unit" "$practice" "$autostart" "$polkit_rule"
  systemctl daemon-reload
}

purge() {
  rm -rf "$data" "$(dirname "$settings")" "$unit.d"
  if getent passwd speedref >/dev/null; then userdel speedref; fi
}

case "$#:${1:-}" in
  1:--help | 1:-h) usage && exit ;;
  0: | 1:--kiosk | 1:--no-kiosk | 1:--uninstall | 1:--purge) ;;
  *) fail "cannot understand '$*': give at most one of the options that --help lists" ;;
esac
[[ $(id -u) == 0 ]] || fail "this needs root: run it with sudo"

case ${1:-} in
  "") install_speedref "" ;;
  --kiosk) install_speedref yes ;;
  --no-kiosk) install_speedref no ;;
  --uninstall)
    uninstall
    echo "speedref is removed. Its matches are still in $data, and its settings in $settings."
    ;;
  --purge)
    uninstall
    purge
    echo "speedref is removed, with its matches and settings."
    ;;
esac
