"""Start and end worker processes."""

import contextlib
import dataclasses
import functools
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from grader.sandbox.limits import Limits
from grader.sandbox.modules import weight
from grader.sandbox.process import Process, SandboxFault

# What libraries need in order to load: conda's on Windows find their DLLs through PATH.
_PASSED_ON = (
    *("PATH", "PATHEXT", "SYSTEMROOT", "WINDIR", "COMSPEC", "CONDA_PREFIX"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
)
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
PASSABLE = 0o711 if sys.platform == "linux" and os.geteuid() == 0 else 0o700
"""The mode of the folders above a worker's own. Root's workers may run as other users."""
_SERVER = "grader.sandbox.inside.worker:serve"
_BOOT = (
    "import gc; gc.disable(); "  # Imports make no garbage. The worker turns it on again.
    "import json, sys; settings = json.loads(sys.argv.pop()); "
    # The last entry holds this very package, which must win over any other release of it.
    "sys.path[:] = settings['path'][-1:]; import grader; sys.path[:] = settings['path']; "
    "from grader.sandbox.inside import entry; getattr(entry, settings['entry'])(settings)"
)


def system_forks() -> bool:
    """Say whether this system has a safe fork, and `KSVM_SANDBOX` does not rule it out."""
    return sys.platform == "linux" and "fresh" not in os.environ.get("KSVM_SANDBOX", "")


class Launcher:
    """Starts workers that cannot read `secrets`.

    `KSVM_SANDBOX` may hold `fresh`, `no-landlock` or `unconfined`, to behave as on other systems.
    """

    def __init__(self, secrets: Iterable[Path] = (), hash_seed: int = 0) -> None:
        self._hash_seed = hash_seed
        options = os.environ.get("KSVM_SANDBOX", "")
        self.forks = system_forks()
        self._folder = Path(tempfile.mkdtemp(prefix="ksvm-")).resolve()
        package = Path(__file__).resolve().parents[1]
        hidden = [str(path.resolve()) for path in (package, self._folder, *secrets)]
        importable = [os.path.realpath(folder) for folder in sys.path if folder]
        self._settings = {
            "path": [*(p for p in importable if p not in hidden), str(package.parent)],
            "secrets": hidden,
            "confine": "unconfined" not in options,
            "landlock": "no-landlock" not in options,
            "folder": str(self._folder),
        }
        # A warm process per weight, since every library that one holds makes its forks slower,
        # and per server, since importing one may change what the student's code finds.
        self._warm: dict[tuple[int, str], tuple[subprocess.Popen[bytes], socket.socket]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._warm:
            _, (process, control) = self._warm.popitem()
            control.close()
            process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def warm_up(self, tier: int = 0, server: str = _SERVER) -> None:
        """Begin loading numpy in the background."""
        if self.forks and (tier, server) not in self._warm:
            control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._warm[tier, server] = self._interpreter("warm", {}, theirs.fileno()), control

    @functools.cached_property
    def protections_off(self) -> list[str]:
        """Sentences on what student code can do on this machine that it should not."""
        process = self.start([], Limits())
        process.close()
        return process.protections_off

    def start(self, modules: Sequence[str], limits: Limits, server: str = _SERVER) -> Process:
        """Start a confined worker that has imported `modules` and has run no student code yet.

        `server` names the function, as `module:name`, to which the worker hands its `Channel`.
        """
        self._folder.mkdir(exist_ok=True)
        self._folder.chmod(PASSABLE)
        scratch = tempfile.mkdtemp(dir=self._folder)
        request = {
            "modules": [*modules, server.partition(":")[0]],
            "server": server,
            "limits": dataclasses.asdict(limits),
            "scratch": scratch,
        }
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                start = self._fork if self.forks else self._spawn
                pid, reap = start(request, theirs)
            process = Process(pid, ours, scratch, limits, reap)
            process.await_greeting()
        except (OSError, ValueError, SandboxFault) as error:
            ours.close()
            log = self._folder / "log"
            said = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
            self.close()
            raise SandboxFault(
                f"the sandbox did not start ({said[-1] if said else error})"
            ) from None
        return process

    def _fork(self, request: dict[str, Any], channel: socket.socket) -> tuple[int, Any]:
        """Have a warm process fork the worker. Return its id, and a function that reaps it."""
        tier = weight(request["modules"])
        self.warm_up(tier, request["server"])
        control = self._warm[tier, request["server"]][1]
        socket.send_fds(control, [json.dumps(request).encode()], [channel.fileno()])
        pid = int(control.recv(64))

        def reap() -> None:
            with contextlib.suppress(OSError):
                control.send(json.dumps({"release": pid}).encode())

        return pid, reap

    def _spawn(self, request: dict[str, Any], channel: socket.socket) -> tuple[int, Any]:
        """Start the worker as a new interpreter. Return its id, and a function that reaps it."""
        if sys.platform == "win32":
            from grader.sandbox.windows import tie_to_this_process

            process = self._interpreter("fresh", request, subprocess.PIPE)
            with process.stdin as pipe:
                end = tie_to_this_process(process.pid)
                pipe.write(channel.share(process.pid))

            def reap() -> int:
                end()
                return process.wait()

            return process.pid, reap
        process = self._interpreter("fresh", request, channel.fileno())
        return process.pid, process.wait

    def _interpreter(self, entry: str, request: dict[str, Any], stdin: int) -> Any:
        """Start Python at a function of `inside/entry.py`, with little of our environment."""
        environment = ONE_THREAD | {
            name: os.environ[name] for name in _PASSED_ON if name in os.environ
        }
        environment |= {
            "HOME": str(self._folder),
            "USERPROFILE": str(self._folder),
            "PYTHONHASHSEED": str(self._hash_seed),
            "PYTHONUTF8": "1",
            "PYTHONBREAKPOINT": "0",
            "JOBLIB_MULTIPROCESSING": "0",
            "MPLBACKEND": "Agg",
            "MPLCONFIGDIR": os.path.expanduser("~/.cache/kernelsvm-course"),  # its list of fonts
        }
        settings = json.dumps(self._settings | request | {"entry": entry})
        # A virtual environment's python.exe only starts the real one, under another process id.
        python = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable
        with (self._folder / "log").open("wb") as log:
            return subprocess.Popen(
                [python, "-P", "-c", _BOOT, settings],
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd=self._folder,
                env=environment,
                # Either way, Ctrl-C reaches the grader alone, and is not taken for a crash.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
