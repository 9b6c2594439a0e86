"""Turns each `Exercise` into a test, and provides the `student` fixture."""

pytest_plugins = ["grader.grading.plugin"]
