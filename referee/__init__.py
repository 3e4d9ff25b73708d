"""The rules of Speed. No I/O, no clock and no pixels: time is an argument."""
