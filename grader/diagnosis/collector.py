"""Collect every number that an answer works out. It runs beside the student's code."""

from typing import Any

import numpy as np

from grader.diagnosis.meter import Exhausted
from grader.diagnosis.recorder import Recorder

_MOST_NUMBERS = 10_000
_MOST_VALUES_READ = 300_000
_DEEPEST = 3


class Collector(Recorder):
    """Keeps the magnitude of each number that any expression gives during one call."""

    def start(self, scope: dict[str, Any]) -> dict[str, Any]:
        self._numbers, self._values_read = set[float](), 0
        return super().start(scope)

    @property
    def numbers(self) -> np.ndarray:
        return np.fromiter(self._numbers, float)

    def record(self, key: str, value: Any) -> Any:
        self._add(value, _DEEPEST)
        if len(self._numbers) > _MOST_NUMBERS or self._values_read > _MOST_VALUES_READ:
            raise Exhausted
        return value

    def _add(self, value: Any, depth: int) -> None:
        self._values_read += 1
        if isinstance(value, np.ndarray) and value.dtype.kind in "iufc":
            self._values_read += value.size
            if self._values_read <= _MOST_VALUES_READ:
                self._numbers.update(np.abs(np.asarray(value)).ravel().tolist())
        elif isinstance(value, int | float | np.integer | np.floating) and -1e300 < value < 1e300:
            self._numbers.add(abs(float(value)))
        elif depth and isinstance(value, list | tuple | dict):
            for item in value.values() if isinstance(value, dict) else value:
                self._add(item, depth - 1)
