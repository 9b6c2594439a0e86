"""The two ways in which a worker starts: forked from a warm process, or as a fresh interpreter."""

import contextlib
import gc
import json
import os
import shutil
import signal
import socket
import sys
import traceback
from typing import Any

from grader.sandbox.inside.confine import Confinement
from grader.sandbox.inside.libraries import preload, rehearse
from grader.sandbox.inside.startup import become_worker


def warm(settings: dict[str, Any]) -> None:
    """Fork a worker for each request. This process sees no student code and runs none."""
    control = socket.socket(fileno=os.dup(0))
    confinement = Confinement(settings)
    workers: set[int] = set()
    try:
        while (received := socket.recv_fds(control, 65536, 1))[0]:
            request = json.loads(received[0])
            if "release" in request:
                workers.remove(request["release"])
                os.waitpid(request["release"], 0)
                continue
            preload(request["modules"])
            rehearse(request["modules"])
            gc.freeze()  # Or each worker's collector would copy every page of this process.
            with socket.socket(fileno=received[1][0]) as channel:
                if not (pid := os.fork()):
                    try:
                        control.close()
                        os.setsid()
                        become_worker(request, confinement, channel, can_fork=True)
                    except BaseException:
                        traceback.print_exc()
                    finally:
                        os._exit(1)
            workers.add(pid)
            control.send(str(pid).encode())
    finally:  # Also reached when the grader was killed.
        for pid in workers:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        shutil.rmtree(settings["folder"], ignore_errors=True)
        os._exit(0)


def fresh(settings: dict[str, Any]) -> None:
    """Make this new interpreter the worker, where there is no safe fork."""
    if sys.platform == "win32":
        channel = socket.fromshare(sys.stdin.buffer.read())
    else:
        channel = socket.socket(fileno=os.dup(0))
    channel.setblocking(True)
    preload(settings["modules"])
    gc.freeze()
    become_worker(settings, Confinement(settings), channel, can_fork=False)
