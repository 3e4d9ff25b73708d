"""From frames to sightings, and the synthetic table that films a game without a camera."""
