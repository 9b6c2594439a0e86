"""From a notebook, a folder or a zip to submissions."""
