"""Verifiers for the exercises on Mercer's test that have many right answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.check.errors import Unfit
from grader.check.judges import Args, Judge, as_floats, close, fit_shape
from grader.check.text import describe, show

View = dict[str, Any]


@dataclass(frozen=True)
class Witness(Judge):
    """For the argument K: any u with uᵀKu < 0, or None where the reference has none."""

    def view(self, args: Args, value: Any) -> View | None:
        if value is None:
            return None
        (K,) = args
        u = fit_shape(as_floats(value), (len(K),))
        if u.shape != (len(K),):
            raise Unfit(f"Expected None or a vector of length {len(K)}, got {describe(u)}.")
        if not np.isfinite(u).all():
            raise Unfit("The vector holds NaN or infinity.")
        u = u / (np.abs(u).max() or 1.0)
        form, rounding = u @ K @ u, 1e-15 * (np.abs(u) @ np.abs(K) @ np.abs(u))
        sign = "<" if form < -rounding else ">" if form > rounding else "="
        # The signs of an eigenvector's entries differ between libraries; their sizes do not.
        return {"sign": sign, "sizes": np.abs(u)}

    def fault(self, args: Args, expected: View | None, got: View | None) -> str | None:
        if expected is None:
            return None if got is None else "This K passes the test, so the answer is None."
        if got is None:
            return "This K fails the test, so there is a vector to return."
        return None if got["sign"] == "<" else "For your vector, uᵀKu is not negative."

    def alike(self, args: Args, known: View | None, got: View | None) -> bool:
        if known and got and known["sign"] == got["sign"] == "<":
            return True
        return close(known, got, atol=1e-6)

    def essence(self, view: View | None) -> bool:
        return view is not None

    def show(self, view: View | None) -> str:
        return "None" if view is None else f"a vector with uᵀKu {view['sign']} 0"


@dataclass(frozen=True)
class Features(Judge):
    """Any real Φ with a row per point and the reference's ΦΦᵀ, to a share of its largest entry."""

    tolerance: float = 1e-6

    def view(self, args: Args, value: Any) -> View:
        Phi, n = as_floats(value), len(args[0])
        # The root of a rounding error is imaginary, and small enough for `as_floats` to let by.
        if np.iscomplexobj(value):
            raise Unfit("Expected real numbers, got complex ones.")
        if Phi.ndim != 2 or len(Phi) != n:
            raise Unfit(f"Expected a matrix with one row per point ({n}), got {describe(Phi)}.")
        if not np.isfinite(Phi).all():
            raise Unfit("The features hold NaN or infinity.")
        return {"gram": Phi @ Phi.T}

    def fault(self, args: Args, expected: View, got: View) -> str | None:
        wanted, gram = expected["gram"], got["gram"]
        near = np.abs(gram - wanted) <= self.tolerance * np.abs(wanted).max()
        if near.all():
            return None
        i, j = np.argwhere(~near)[0]
        return f"Entry [{i}, {j}] of ΦΦᵀ should be {wanted[i, j]:.8g}, not {gram[i, j]:.8g}."

    def alike(self, args: Args, known: View, got: View) -> bool:
        return self.fault(args, known, got) is None

    def show(self, view: View) -> str:
        gram = view["gram"]
        noise = np.abs(gram) < 1e-12 * np.abs(gram).max()
        return f"ΦΦᵀ = {show(np.where(noise, 0.0, gram))}"


@dataclass(frozen=True)
class SigmoidCounterexample(Judge):
    """Any `(X, gamma, coef0)` with gamma > 0 whose sigmoid matrix fails the test.

    The view is the verdict alone, since the reference's value would be an answer.
    """

    allowance: float = 1e-8
    most_points: int = 500

    def view(self, args: Args, value: Any) -> bool:
        if not isinstance(value, list) or len(value) != 3:
            raise Unfit("Expected three things: (X, gamma, coef0).")
        X, gamma, coef0 = map(as_floats, value)
        if gamma.size != 1 or coef0.size != 1:
            raise Unfit("gamma and coef0, which come after X, must be single numbers.")
        if X.ndim != 2 or not X.size:
            raise Unfit("X must have shape (n, d), with at least one row and one column.")
        if len(X) > self.most_points:
            raise Unfit(f"X has {len(X)} points, and the limit is {self.most_points}.")
        if gamma.item() <= 0:
            raise Unfit("gamma must be above 0.")
        K = np.tanh(gamma.item() * (X @ X.T) + coef0.item())
        if not all(np.isfinite(part).all() for part in (X, gamma, coef0, K)):
            raise Unfit("X, gamma, coef0 and the matrix that they give must all be finite.")
        # Scaled to norm 1, a matrix that passes is no further than 1 from the identity.
        unit = K / (np.linalg.norm(K, 2) or 1.0)
        fails = bool(np.linalg.norm(np.eye(len(K)) - unit, 2) > 1 + self.allowance)
        passes = "passes the test."
        if not fails and len(X) == 1:
            raise Unfit(f"The sigmoid matrix of this one point {passes}")
        if not fails and np.allclose(np.abs(K), 1, atol=1e-6):
            raise Unfit(f"The sigmoid matrix, in which tanh rounds every entry to ±1, {passes}")
        if not fails and np.allclose(np.diag(K), K[0, 0]):
            raise Unfit(f"The sigmoid matrix of these points, all of one length, {passes}")
        return fails

    def fault(self, args: Args, expected: bool, got: bool) -> str | None:
        return None if got else "The sigmoid matrix of these points passes the test."

    def show(self, view: bool) -> str:
        return ""
