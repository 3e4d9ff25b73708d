"""Renders the training pictures, trains both networks and exports them. Needs the `train` extra."""

import os

# Ultralytics reads these as it is imported: no analytics, no downloads and no installing behind our back.
os.environ.setdefault("YOLO_OFFLINE", "true")
os.environ.setdefault("YOLO_AUTOINSTALL", "false")
os.environ.setdefault("YOLO_VERBOSE", "false")
