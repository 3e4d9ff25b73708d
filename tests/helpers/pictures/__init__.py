"""Drawn photographs, simulated films and video files for the tests to look at."""
