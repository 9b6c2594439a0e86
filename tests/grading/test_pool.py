"""Grading processes are forks on Linux, and share no open file with each other."""

import subprocess
import sys

import pytest

# Each job reads on in a file that the parent opened. It waits until both processes have a job.
PROGRAM = """
import os, pathlib, time
from grader.grading import pool

IMPORTED_BY, DATA = os.getpid(), open("data", "rb", buffering=0)
DATA.read(1)

def read_on(job):
    pathlib.Path(f"started{job}").touch()
    while len(list(pathlib.Path().glob("started*"))) < 2:
        time.sleep(0.01)
    return DATA.read(2).decode(), IMPORTED_BY != os.getpid()

if __name__ == "__main__":
    pool.run_job = read_on
    print(list(pool.run_locally([1, 2], workers=2)))
"""


@pytest.mark.parametrize(("sandbox", "forks"), [("", sys.platform == "linux"), ("fresh", False)])
def test_each_process_reads_an_open_file_by_itself(tmp_path, monkeypatch, sandbox, forks):
    (tmp_path / "data").write_text("abcde")
    (tmp_path / "program.py").write_text(PROGRAM)
    monkeypatch.setenv("KSVM_SANDBOX", sandbox)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    printed = subprocess.check_output([sys.executable, "program.py"], cwd=tmp_path, timeout=120)
    assert printed.decode().strip() == str([("bc", forks)] * 2)
