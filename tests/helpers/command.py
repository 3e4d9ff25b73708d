"""Runs the real command."""

import json
import os
import subprocess
import sys

from vision.media.video import Recorder


def speedref(*args, cwd=None):
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-m", "speedref", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=env, check=False)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def record(path, frames):
    with Recorder(path, fps=30) as recorder:
        for frame in frames:
            recorder.write(frame)
    return path
