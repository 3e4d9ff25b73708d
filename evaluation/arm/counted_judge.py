"""Runs on the emulator: `speedref judge --json VIDEO`, and then a line with the instructions that each frame took.

It may be given another release's code, so it uses only what all of them have.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import av

from speedref.__main__ import main as speedref
from vision.media.video import Video


def main() -> None:
    """Judges the video on one core, and counts what is done from each picture's decoding to the next one's."""
    counter = Path(os.environ["INSTRUCTION_COUNTER"])
    pictures = Video._pictures
    each_frame = []

    def so_far() -> int:
        return int.from_bytes(counter.read_bytes(), "little")

    def counted(video: Video) -> Iterator[av.VideoFrame]:
        for picture in pictures(video):
            began = so_far()
            yield picture
            each_frame.append(so_far() - began)

    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    sys.argv[1:1] = ["judge", "--json"]
    with patch.object(Video, "_pictures", counted), patch("os.cpu_count", return_value=1):
        try:
            speedref()
        finally:
            print(json.dumps(each_frame))


if __name__ == "__main__":
    main()
