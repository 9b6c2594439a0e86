from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


@pytest.fixture
def shared_file():
    def find(name):
        if not (SHARED_DATA / name).is_file():
            pytest.skip(f"the public data set ../shared/data/{name} is absent")
        return SHARED_DATA / name

    return find
