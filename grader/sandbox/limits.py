"""What one submission may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    timeout: float = 5.0
    """Seconds for one call of an answer, or one statement of the notebook."""
    memory_mb: int = 1024
    output_mb: int = 8
    """The size of one returned value. Whatever is printed is thrown away."""
    file_mb: int = 64
    """All files in the scratch folder together, with those deleted but still open."""
    processes: int = 16
    total_timeout: float | None = None
    """Seconds for all of the submission's code. See `total_seconds`."""

    @property
    def total_seconds(self) -> float:
        return self.total_timeout or 20 * self.timeout
