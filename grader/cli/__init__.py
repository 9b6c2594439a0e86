"""The `ksvm` command: arguments and messages."""

from grader.cli.app import main

__all__ = ["main"]
