"""The one call in each hidden test cell."""


def mark(exercise: str) -> float | None:
    return None
