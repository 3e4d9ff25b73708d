"""Pads on an Arduino, over a serial port."""
