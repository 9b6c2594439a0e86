"""Run a command and say what it cost, with all the processes that it started. Linux only."""

import contextlib
import ctypes
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil

_PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float


def run(*command: object, cwd: Path, sandbox: str = "") -> Cost:
    # Workers outlive their parents by a moment. Adopting them is what gets their time counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    environment = os.environ | {"KSVM_SANDBOX": sandbox, "KSVM_SEED": "0"}
    # Without cached bytecode, every start of an interpreter would compile its imports again.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile("w+") as log, ThreadPoolExecutor(1) as watcher:
        start, cpu = time.perf_counter(), _cpu_of_children()
        arguments = list(map(str, command))
        process = subprocess.Popen(arguments, cwd=cwd, env=environment, stdout=log, stderr=log)
        ended = threading.Event()
        peak = watcher.submit(_peak_mebibytes, psutil.Process(process.pid), ended)
        try:
            process.wait()
        finally:
            ended.set()
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
        seconds = time.perf_counter() - start
        psutil.wait_procs(psutil.Process().children(), timeout=10)
        return Cost(seconds, _cpu_of_children() - cpu, peak.result())


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _peak_mebibytes(root: psutil.Process, ended: threading.Event) -> float:
    """Of a process and all below it, looked at once a second. Shared pages count once."""
    peak = 0
    while not ended.is_set():
        with contextlib.suppress(psutil.Error):
            tree = [root, *root.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in tree))
        ended.wait(1)
    return peak / 2**20
