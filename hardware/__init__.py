"""Lights, buzzer and pads, over GPIO or a serial board."""
