"""Making a course, checking it and handing it out."""
