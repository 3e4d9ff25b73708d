"""Reads and writes photographs and video."""
