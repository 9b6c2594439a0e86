"""The process that runs one submission. Each request and reply is a line of JSON."""

import gc
import itertools
import json
import math
import os
import socket
import sys
import tempfile
import warnings
from typing import Any, NoReturn

from grader.sandbox import calls, probes
from grader.sandbox.inside.confine import Confinement
from grader.sandbox.inside.libraries import RefuseTheCourse
from grader.sandbox.inside.namespace import Namespace, execute
from grader.sandbox.inside.state import Snapshot
from grader.sandbox.limits import Limits
from grader.sandbox.modules import INSIDE

_MAX_OPEN_FILES = 256


def enter(start: dict[str, Any], confinement: Confinement) -> None:
    """Give up everything that student code must not have."""
    scratch = start["scratch"]
    os.chdir(scratch)
    os.environ.update({"HOME": scratch, "TMPDIR": scratch, INSIDE: "1"})
    tempfile.tempdir = scratch
    sys.path.insert(0, scratch)
    sys.meta_path.insert(0, RefuseTheCourse)
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    gc.enable()
    _set_limits(Limits(**start["limits"]))
    confinement.apply(scratch)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)


def _set_limits(limits: Limits) -> None:
    """What the kernel can enforce. The grader watches from outside as well."""
    if sys.platform == "win32":
        return
    import resource

    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: limits.file_mb << 20,
        resource.RLIMIT_NOFILE: _MAX_OPEN_FILES,
        # Far past the grader's limits: for a worker stuck in compiled code after the grader died.
        resource.RLIMIT_CPU: math.ceil(min(3 * (limits.total_seconds + limits.timeout) + 60, 1e9)),
    }
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as sizes:
            mapped = int(sizes.read().split()[0]) * resource.getpagesize()
        wanted[resource.RLIMIT_AS] = mapped + (limits.memory_mb << 20)
    for kind, value in wanted.items():
        if (ceiling := resource.getrlimit(kind)[1]) != resource.RLIM_INFINITY:
            value = min(value, ceiling)
        resource.setrlimit(kind, (value, value))


class Worker:
    def __init__(self, channel: socket.socket, can_fork: bool) -> None:
        self._channel, self._can_fork = channel, can_fork
        self._namespace, self._scratch = Namespace(), os.getcwd()
        self._pid, self._forked = os.getpid(), False
        # Bound now, since student code may rebind what modules hold.
        self._dumps, loads = json.JSONEncoder().encode, json.JSONDecoder().decode
        self._requests = map(loads, map(bytes.decode, channel.makefile("rb")))
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_parent=lambda: setattr(self, "_forked", True))

    def serve(self, protections_off: list[str]) -> NoReturn:
        try:
            self._reply({"protections_off": protections_off})
            if self._can_fork:
                self._load(next(self._requests))
                for request in self._requests:
                    self._examine_in_a_copy(request)
            else:
                self._serve_in_place()
        finally:
            os._exit(0)

    def _serve_in_place(self) -> None:
        """With stand-ins, the notebook may be loaded anew if it has left no trace outside it."""
        for request in self._requests:
            if "steps" in request:
                self._namespace = Namespace()
                before = Snapshot({}, []) if request["stand_ins"] else None
                self._load(request)
                left_no_trace = bool(before and before.still_holds())
                loaded = Snapshot(self._namespace.names, request["exercises"])
            else:
                self._examine(request)
                reloadable = left_no_trace and not os.listdir(self._scratch)
                self._reply({"reusable": loaded.still_holds(), "reloadable": reloadable})

    def _load(self, request: dict[str, Any]) -> None:
        with calls.seeded():
            private: dict[str, Any] = {"__name__": "__main__"}
            for step in request["master_steps"]:
                execute(step, private)
            self._namespace.stand_ins = {name: private[name] for name in request["stand_ins"]}
            for step in request["steps"]:
                self._reply({"error": self._namespace.run(step)})
            if request["finish"]:
                self._namespace.finish()
        self._reply({"error": ""})

    def _examine_in_a_copy(self, request: dict[str, Any]) -> None:
        if child := os.fork():
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            self._forked = False
            self._reply({"exit": code, "reusable": code == 0})
        else:
            try:
                self._pid, self._forked = os.getpid(), False
                self._examine(request)
            finally:
                os._exit(0)

    def _examine(self, first: dict[str, Any]) -> None:
        """Make one request's calls, and those of the next for as long as `more` is set."""
        for request in itertools.chain([first], self._requests):
            if wanted := request["examine"]:
                function = self._namespace.names.get(wanted["name"])
                probe = probes.thaw(wanted["probe"])
                for args in wanted["calls"]:
                    self._reply(calls.call(function, probe, args, wanted["forbidden"]))
            if not request["more"]:
                return

    def _reply(self, message: dict[str, Any]) -> None:
        if os.getpid() != self._pid:  # Student code forked, and both copies got here.
            os._exit(0)
        if self._forked:
            message["forked"], self._forked = True, False
        self._channel.sendall(self._dumps(message).encode() + b"\n")
