"""Keeps the recording that the benchmarks of cost referee, since filming it takes far longer than they do."""

import hashlib
from pathlib import Path

from speedref.simulator.benchmark import QUALITY, fast_deal, record_fast_deal

FPS = 30
"""The rate of most cameras. The observer looks at every frame of it."""
SAMPLED_S = 10
"""So much of the deal goes into the name of its file."""


def fast_film(cache: Path, seconds: int) -> Path:
    """Returns a video of the first so many seconds of the fast deal, filmed now unless the cache has it."""
    path = cache / f"fast-{seconds}-{_fingerprint()}.mp4"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"partial-{path.name}")
        record_fast_deal(partial, FPS, seconds)
        partial.replace(path)
    return path


def _fingerprint() -> str:
    """Returns a digest of a picture from each second, which changes if the simulator films it otherwise."""
    digest = hashlib.sha256(f"{FPS} {QUALITY}".encode())
    for frame in fast_deal(fps=1, seconds=SAMPLED_S):
        digest.update(frame.image.tobytes())
    return digest.hexdigest()[:8]
