"""A course: its folder, its masters and suites, and what was handed out."""
