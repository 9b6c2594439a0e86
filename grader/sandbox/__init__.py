"""Runs student code in another process, under limits. Nothing here imports a suite."""
