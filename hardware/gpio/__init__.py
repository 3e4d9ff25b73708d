"""Lights, buzzer and pads on a Raspberry Pi's own pins."""
