"""What can go wrong with the log."""


class LogError(Exception):
    """Its message is the one line for the user."""


class NotInLog(LogError):
    """No such match or player."""


class Refused(LogError):
    """Nothing is broken, but that cannot be done: by the log, by the table, or with that file."""
