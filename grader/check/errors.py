"""The exceptions that a judge meets."""

from grader.common.errors import NotPlain, Unreadable, UserError

__all__ = ["NotPlain", "Unfit", "Unreadable", "UserError"]


class Unfit(Exception):
    """An answer of the wrong kind altogether. The message is a sentence for the student."""
