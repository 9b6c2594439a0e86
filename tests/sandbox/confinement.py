import pytest

from grader.sandbox.launcher import Launcher

with Launcher() as _launcher:
    _OFF = _launcher.protections_off

needs_confinement = pytest.mark.skipif(bool(_OFF), reason=f"this system lacks a protection: {_OFF}")
