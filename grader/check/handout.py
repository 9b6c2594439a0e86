"""What `ksvm build` freezes about each notebook: its given code and its public cases."""

import functools
import json
from dataclasses import dataclass
from importlib import resources
from typing import Any


@dataclass(frozen=True, eq=False)
class Handout:
    name: str
    title: str
    setup: list[str]
    """The first cell, and the given functions that answers call."""
    stubs: dict[str, str]
    demos: list[str]
    """Every other code cell: demos and checks."""
    written: list[str]
    quizzes: dict[str, Any]


@functools.cache
def handouts() -> dict[str, Handout]:
    folder = resources.files("grader.check") / "public"
    files = sorted((f for f in folder.iterdir() if f.name.endswith(".json")), key=lambda f: f.name)
    loaded = [Handout(**json.loads(file.read_text(encoding="utf-8"))) for file in files]
    return {handout.name: handout for handout in loaded}
