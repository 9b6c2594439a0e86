"""Measuring a suite against answers whose label is known."""
