"""From submissions to their results: the suites, run by pytest against the sandbox."""
