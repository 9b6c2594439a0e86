"""Confined runners on a few lines of code, whose answers are `first`, `second` and `third`."""

import psutil

from grader.notebook.given import Given
from grader.notebook.program import Program
from grader.notebook.reading import Cell
from grader.sandbox.confined import ConfinedRunner
from grader.sandbox.limits import Limits
from grader.sandbox.probes import Probe, Request

STUBS = {
    name: f"def {name}(): raise NotImplementedError()" for name in ("first", "second", "third")
}
GIVEN = Given(["import numpy as np"], STUBS, [], {})


def program_of(*cells):
    return Program(tuple(Cell(True, c) for c in cells), GIVEN)


def session_of(launcher, *cells, **limits):
    cells = "import os, socket, subprocess, sys, time", *cells
    return ConfinedRunner(launcher, program_of(*cells), [], Limits(**limits))


def answer(name, *body):
    return f"def {name}():\n  " + "\n  ".join(body)


def call(session, name):
    return session.run(Request(name, Probe(), [[]]))[0]


def attempt(launcher, *body, above="", **limits):
    with session_of(launcher, above, answer("first", *body), **limits) as session:
        return call(session, "first")


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
