import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.check.errors import Unfit
from grader.common.errors import NotPlain
from grader.sandbox import plain
from kernel_course.judges.feature_maps import MAX_FEATURES, Hyperplane, KernelIdentity

x1, x2 = sp.symbols("x1 x2", real=True)
c = sp.Symbol("c", positive=True)
QUADRATIC = [x1**2, sp.sqrt(2) * x1 * x2, x2**2]
INHOMOGENEOUS = [*QUADRATIC, sp.sqrt(2 * c) * x1, sp.sqrt(2 * c) * x2, c]
identity, hyperplane = KernelIdentity(), Hyperplane(dimension=3)


def view(judge, value, args=(x1, x2, c)):
    with np.errstate(all="ignore"):
        return judge.view(args, plain.decode(plain.encode(value)))


def map_fault(features, right=QUADRATIC):
    return identity.fault((), view(identity, right), view(identity, features))


def plane_fault(plane):
    return hyperplane.fault((), view(hyperplane, ([1, 0, 1], -1.5)), view(hyperplane, plane))


@pytest.mark.parametrize("size", [6, 9, MAX_FEATURES])
def test_any_rotation_into_any_allowed_number_of_features_is_right(size):
    rotation, _ = np.linalg.qr(np.random.default_rng(size).normal(size=(size, 6)))
    assert map_fault(rotation @ np.array(INHOMOGENEOUS), INHOMOGENEOUS) is None


def test_an_identity_that_expanding_does_not_reveal_is_right():
    shared = [x1**2 / sp.sqrt(1 + c), x1**2 * sp.sqrt(c / (1 + c)), *QUADRATIC[1:]]
    assert map_fault(shared) is None
    assert map_fault(shared[1:]) is not None


def test_a_failure_lists_only_the_monomials_that_differ():
    assert map_fault([x1**2, x1 * x2, x2**2, 3]) == (
        "In φ(x)·φ(z), x1*x2*z1*z2 has coefficient 1 and needs 2; 1 has coefficient 9 and needs 0."
        " So the feature that gives 1, when it meets its twin in z, is a wrong one."
    )


@pytest.mark.parametrize("root", [1.41, 1.414, 1.4142])
def test_a_rounded_root_is_wrong_and_said_to_be_rounded(root):
    assert "rounded" in map_fault([x1**2, root * x1 * x2, x2**2])


@pytest.mark.parametrize("extra", [[x1, sp.I * x1], [1, 1j], [sp.sqrt(x1)]])
def test_features_must_be_real_even_where_they_cancel(extra):
    assert "must be real" in map_fault(QUADRATIC + extra)


def test_the_view_shows_the_kernel_and_not_the_features():
    seen = view(identity, QUADRATIC)
    assert identity.show(seen) == "φ(x)·φ(z) = x1**2*z1**2 + 2*x1*x2*z1*z2 + x2**2*z2**2"
    assert identity.alike((), seen, view(identity, [x2 * x1, x2**2, -(x1**2), x1 * x2]))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "list of features"),
        (x1 + x2, "list of features"),
        (["x1**2"], "a string"),
        (sp.eye(2), "one expression"),
        ([sp.Symbol("x1")], "not passed in"),
        ([float("nan")], "undefined"),
        ([10**400], "enormous"),
        ([x1] * (MAX_FEATURES + 1), "limit is 64"),
        ([x1**13], "far larger"),
        ([(x1 + x2 + c + 1) ** 10], "far larger"),
        ([sp.sqrt(1 + (x1 + x2 + c + 1) ** 10)], "far larger"),
        ([sp.Mul(*(x1 + k for k in range(1, 11)))], "far larger"),
        ([(x1 + x2 + k) ** 6 for k in range(1, 60)], "far larger"),
        ([x1**i * x2**j for i in range(6) for j in range(6)], "far larger"),
    ],
)
def test_what_is_no_feature_map_or_too_large_is_refused_with_the_cause(value, cause):
    with pytest.raises(Unfit, match=cause):
        view(identity, value)


LEAVES = st.sampled_from(
    [["Symbol", "x1", "real"], ["Symbol", "x2", "real"], ["Symbol", "c", "positive"]]
    + [["Rational", 0, 1], ["Rational", -3, 2], ["Float", 1e300], ["ImaginaryUnit"], ["Pi"]]
)
EXPONENTS = st.sampled_from(
    [["Rational", -1, 1], ["Rational", 1, 2], ["Rational", 3, 1], ["Float", 0.37]]
)
FUNCTIONS = st.sampled_from(["Abs", "sign", "conjugate", "tan", "atan", "exp", "log", "tanh"])
TREES = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.tuples(st.sampled_from(["Add", "Mul"]), inner, inner),
        st.tuples(st.just("Pow"), inner, EXPONENTS),
        st.tuples(FUNCTIONS, inner),
    ).map(list),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(TREES)
def test_any_single_expression_is_refused_or_found_wrong(tree):
    try:
        with np.errstate(all="ignore"):
            seen = identity.view((x1, x2, c), plain.decode([{"sympy": tree}]))
    except (NotPlain, Unfit):
        return
    assert identity.fault((), view(identity, QUADRATIC), seen)


@pytest.mark.parametrize("multiple", [1e-12, 0.3, 1, 1e12])
def test_any_positive_multiple_of_a_plane_is_right(multiple):
    assert plane_fault((multiple * np.array([1, 0, 1]), -1.5 * multiple)) is None


@pytest.mark.parametrize(
    ("plane", "cause"),
    [
        (([-2, 0, -2], 3), "sides are swapped"),
        (([2, 0, 2], -1.5), "wrong place"),
        (([1, 0, 1], -1.501), "wrong place"),
        (([1, 0.001, 1], -1.5), "not a positive multiple"),
        (([0, 0, 0], 0), "all zeros"),
        (([1, 0, 1], float("-inf")), "infinity"),
    ],
)
def test_a_wrong_plane_is_told_what_is_wrong(plane, cause):
    assert cause in plane_fault(plane)


@pytest.mark.parametrize("value", [None, [1, 0, 1, -1.5], (-1.5, [1, 0, 1]), ([1, 1], -1.5)])
def test_what_is_not_three_weights_and_an_offset_is_refused(value):
    with pytest.raises(Unfit, match="Expected"):
        view(hyperplane, value)
