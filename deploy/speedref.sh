#!/usr/bin/env bash
# The installed `speedref`. Under sudo it runs as the service does: its user, its settings and its matches.
set -euo pipefail
release=${DESTDIR:-}/opt/speedref/current

if [[ $(id -u) != 0 ]]; then
  if [[ ${1:-} == pair || ${1:-} == doctor ]]; then
    echo "speedref: only root can act for the service: run 'sudo speedref $1'" >&2
    exit 1
  fi
  exec "$release/venv/bin/speedref" "$@"
fi

mapfile -t environment <"$release/deploy/environment"
as_service=(runuser --user speedref -- env "${environment[@]}")
[[ ${1:-} == doctor ]] || exec "${as_service[@]}" "$release/venv/bin/speedref" "$@"

# The doctor needs the camera and the pins, which the service holds, and a folder for lgpio's pipe.
folder=$("${as_service[@]}" mktemp -d)
stopped=no
finish() {
  rm -rf "$folder"
  if [[ $stopped == yes ]]; then systemctl start --no-block speedref; fi
}
trap finish EXIT
# A service that keeps failing is "activating", and would take the camera at its next try.
if [[ $(systemctl is-active speedref) == activ* ]]; then
  echo "Stopping the service until the checks are over." >&2
  stopped=yes
  systemctl stop speedref
fi
cd "$folder"
"${as_service[@]}" "$release/venv/bin/speedref" "$@"
