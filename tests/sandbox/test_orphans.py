"""What has to hold on every system, Windows included."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from grader.sandbox.launcher import Launcher
from tests.sandbox.sessions import attempt, is_alive

GRADER = """
import sys
from grader.sandbox.launcher import Launcher
from tests.sandbox.sessions import attempt
child = "subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(90)']).pid"
note = f"open({sys.argv[1]!r}, 'w').write(f'{{os.getpid()}} {{child}} .')"
attempt(Launcher(), f"child = {child}", note, "while True: pass", timeout=60)
"""


def eventually(condition):
    deadline = time.monotonic() + 80
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize("mode", ["unconfined", "fresh,unconfined"])
def test_a_looping_worker_and_its_child_end_with_a_killed_grader(tmp_path, monkeypatch, mode):
    monkeypatch.setenv("KSVM_SANDBOX", mode)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (note := tmp_path / "pids").touch()
    command = [sys.executable, "-c", GRADER, note]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as grader:
        began = eventually(lambda: note.read_text().endswith("."))
        grader.kill()
    assert began
    pids = list(map(int, note.read_text().split()[:2]))
    try:
        assert eventually(lambda: not any(map(is_alive, pids)))
    finally:
        for pid in filter(is_alive, pids):
            psutil.Process(pid).kill()


def test_a_worker_is_told_where_windows_is(monkeypatch):
    """matplotlib looks for fonts there."""
    monkeypatch.setenv("WINDIR", "C:\\windows")
    with Launcher() as launcher:
        assert attempt(launcher, "return os.environ['WINDIR']").value == "C:\\windows"
