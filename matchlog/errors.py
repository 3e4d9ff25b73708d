"""What can go wrong with the log."""


class LogError(Exception):
    """Its message is the one line for the user."""


class NotInLog(LogError):
    """No such match or player."""


class Refused(LogError):
    """The log is well, but the change or the file that it was given is not."""
