"""Marks given by people."""
