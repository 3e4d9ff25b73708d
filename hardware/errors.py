"""What can go wrong with the rig."""


class HardwareError(Exception):
    """Its message is one line that names the cause and what to do."""
