"""Inputs in, calls out. `referee.py` is the way in."""
