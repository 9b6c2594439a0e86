"""Ships to students: compares an answer, explains its fault and shows the verdict."""

from grader.check.api import check, ready, summary

__all__ = ["check", "ready", "summary"]
