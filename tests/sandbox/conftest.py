import pytest

from grader.sandbox.launcher import Launcher


@pytest.fixture(scope="module")
def launchers():
    with pytest.MonkeyPatch.context() as patch:
        made = {}
        for mode in ("fork", "fresh", "unconfined"):
            patch.setenv("KSVM_SANDBOX", mode)
            made[mode] = Launcher()
    yield made
    for launcher in made.values():
        launcher.close()
