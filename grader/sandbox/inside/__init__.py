"""What runs on the student's side of the wall. It imports neither the suites nor the reference."""
