"""The exceptions that cross module borders."""


class UserError(Exception):
    """A slip of the user's. The message names the cause and is shown without a traceback."""


class Unreadable(UserError):
    """A submission that cannot be read as a notebook of this course."""


class NotPlain(Exception):
    """A value that is too large or too strange to pass between processes."""
