"""The course's checker and grader."""
