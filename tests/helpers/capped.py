"""Opens a user's file in a process of its own, with little memory and processor time to spare."""

import math
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import psutil

from speedref.matchlog.errors import LogError
from speedref.matchlog.exchange.deal_report import Report
from speedref.matchlog.exchange.imports import import_matches
from speedref.matchlog.log import MatchLog
from speedref.settings.loading import load_settings
from speedref.settings.sections import SettingsError
from tests.helpers.forks import FORKS
from vision.media.files import FileError
from vision.media.photos import load_photo
from vision.media.video import Video


def _imported(path):
    with MatchLog(path.parent / "data") as log:
        import_matches(log, path.read_bytes())


def _played(path):
    with Video(path) as video:
        for _ in video:
            pass


_OPENERS = {".json": _imported, ".zip": Report.read, ".toml": load_settings, ".avi": _played, ".mp4": _played}


def _opened(path, spare_mb, spare_s):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare_mb * 10**6,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(time.process_time()) + spare_s,) * 2)
    try:
        _OPENERS.get(path.suffix, load_photo)(path)
    except (FileError, LogError, SettingsError) as error:
        return str(error)
    return "taken"


def capped(path, spare_mb=150, spare_s=20):
    """The refusal, or "taken". A process that passes a cap raises an error here, or blames the machine's memory."""
    with ProcessPoolExecutor(1, FORKS) as process:
        return process.submit(_opened, path, spare_mb, spare_s).result()
