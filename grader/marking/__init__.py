"""From one submission to its result: the suites, run by pytest against the sandbox."""
