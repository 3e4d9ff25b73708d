"""Follows the piles from frame to frame, and tells the referee what lands on them and what is lifted.

`tracker.py` is the way in. Distances are in card lengths and times in seconds, unless a name ends in `_px`.
Speeds are in card lengths a second. An arm is a direction whose length, up to 1, is how clear it is, so the product of
two is near 1 when they are clearly alike. `held`, `covered` and `face` are the reader's probabilities.
"""
