"""What a runner is asked: which answer to call, how, and on what."""

import dataclasses
import functools
import importlib
import json
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

Args = Sequence[Any]

THE_VALUE_ITSELF = "use = lambda value: value"
"""The `use` of an answer that is a variable, and is not called."""


@dataclasses.dataclass(frozen=True)
class Probe:
    """The part of a judge that runs beside the student's code."""

    keeps_containers: ClassVar[bool] = False
    """Whether tuples and sets come back as they are, and not as lists."""
    takes_namespace: ClassVar[bool] = False
    """Whether `probe` is given the notebook's names in place of the answer."""

    def imports(self) -> list[str]:
        """List the modules that `probe` imports, so that they load before the clock starts."""
        return []

    def probe(self, function: Callable[..., Any], args: Args) -> Any:
        """Call the answer. An override builds what is not plain (an Axes) and describes it."""
        return function(*args)


@dataclasses.dataclass(frozen=True, eq=False)
class Request:
    """The calls to make. It holds no expected value, since student code could read it."""

    name: str
    """The answer's name in the notebook."""
    probe: Probe
    calls: Sequence[Any]
    """Each call's arguments, as `calls.encode_call` writes them."""
    forbidden: str = ""
    """A package whose use is reported."""
    seconds: float | None = None
    """The time limit of each call, if it is not the runner's."""
    use: str = ""
    """The source of a function that is called in the answer's place, with the answer first."""
    effects: Sequence[str] = ()
    """What to record besides the result: see `effects.EFFECTS`."""
    isolated: bool = False
    """Whether to use a fresh copy of the notebook, even where requests share one."""

    def as_json(self) -> dict[str, Any]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return fields | {"probe": freeze(self.probe)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields | {"probe": thaw(fields["probe"])})

    @functools.cached_property
    def line(self) -> bytes:
        """The request as it is sent to a worker. A whole class gets the same one."""
        return json.dumps(self.as_json()).encode()


def freeze(probe: Probe) -> dict[str, Any]:
    """Describe a probe or a judge in JSON, by its class and its fields."""
    kind = type(probe)
    return {"module": kind.__module__, "class": kind.__name__, "fields": dataclasses.asdict(probe)}


def thaw(frozen: dict[str, Any]) -> Any:
    """Rebuild the probe or judge that `freeze` described."""
    return getattr(importlib.import_module(frozen["module"]), frozen["class"])(**frozen["fields"])
