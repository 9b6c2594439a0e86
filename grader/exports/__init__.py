"""Marks, written for other systems."""
