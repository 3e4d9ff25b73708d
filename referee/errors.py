"""The base of every error that is told to the user in one line."""


class UserError(Exception):
    """A fault that the user can put right. Its message is one line that names the cause and what to do."""
