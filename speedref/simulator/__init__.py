"""A drawn table with simulated players, for the demo, the tests and the training scenes."""
