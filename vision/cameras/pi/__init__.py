"""A Raspberry Pi camera module, and what steers its exposure, colour and focus."""
