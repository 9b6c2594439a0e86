"""Gradescope: `package` builds the zip, and `autograder` is what runs from it."""
