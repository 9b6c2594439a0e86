"""What a worker is asked: which answer to call, how, and on what."""

import dataclasses
import functools
import importlib
import json
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

Args = Sequence[Any]


@dataclasses.dataclass(frozen=True)
class Probe:
    """The part of a judge that runs beside the student's code."""

    keeps_containers: ClassVar[bool] = False
    """Whether tuples and sets come back as they are, and not as lists."""

    def imports(self) -> list[str]:
        """Modules that `probe` imports, so that they are loaded before the clock starts."""
        return []

    def probe(self, function: Callable[..., Any], args: Args) -> Any:
        """Call the answer. An override builds what is not plain (an Axes) and describes it."""
        return function(*args)


@dataclasses.dataclass(frozen=True, eq=False)
class Request:
    """The calls to make, and nothing that is expected of them."""

    name: str
    probe: Probe
    calls: Sequence[Any]
    """The arguments of each, encoded."""
    forbidden: str = ""

    @functools.cached_property
    def line(self) -> bytes:
        fields = {"name": self.name, "probe": freeze(self.probe), "calls": self.calls}
        return json.dumps(fields | {"forbidden": self.forbidden}).encode()


def freeze(probe: Probe) -> dict[str, Any]:
    kind = type(probe)
    return {"module": kind.__module__, "class": kind.__name__, "fields": dataclasses.asdict(probe)}


def thaw(frozen: dict[str, Any]) -> Any:
    return getattr(importlib.import_module(frozen["module"]), frozen["class"])(**frozen["fields"])
