import subprocess
import sys

import pytest

import kernelsvm_ref


def test_the_modules_that_grading_uses_load_numpy_alone():
    code = (
        "import sys; from kernelsvm_ref import kernels, features, mercer, dual, smo, datasets;"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"scipy", "sympy", "sklearn", "matplotlib", "grader"} & set(loaded)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="SVC"):
        _ = kernelsvm_ref.SVC
