"""Explicit feature maps, and what they cost."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from sympy import Expr

MAX_FEATURES = 1_000_000


def lift_1d(x: np.ndarray) -> np.ndarray:
    """Lift n numbers onto a parabola: (n, 2), with columns x and x²."""
    x = np.asarray(x, dtype=float)
    return np.column_stack([x, x**2])


def phi_quadratic(x1: Expr, x2: Expr) -> list[Expr]:
    """(x1², √2·x1·x2, x2²), the feature map of (x·z)²."""
    return poly_features_symbolic([x1, x2], degree=2, coef0=0)


def phi_inhomogeneous(x1: Expr, x2: Expr, c: Expr) -> list[Expr]:
    """(x1², √2·x1·x2, √(2c)·x1, x2², √(2c)·x2, c), the feature map of (x·z + c)²."""
    return poly_features_symbolic([x1, x2], degree=2, coef0=c)


def poly_features_symbolic(
    x: Sequence[Expr], degree: int, gamma: Expr | float = 1, coef0: Expr | float = 1
) -> list[Expr]:
    """The φ(x) with φ(x)·φ(z) = (γ·x·z + coef0)^degree, as sympy expressions."""
    import sympy

    if any(sympy.sympify(value, strict=True).is_negative for value in (gamma, coef0)):
        raise ValueError("A real feature map needs gamma ≥ 0 and coef0 ≥ 0.")
    coordinates = [sympy.sqrt(gamma) * entry for entry in x]
    if coef0 != 0:
        coordinates.append(sympy.sqrt(coef0))
    return [
        sympy.sqrt(count) * sympy.Mul(*(coordinates[k] for k in factors))
        for factors, count in _monomials(len(coordinates), degree)
    ]


def poly_features(X: np.ndarray, degree: int, gamma: float = 1.0, coef0: float = 1.0) -> np.ndarray:
    """The Φ with ΦΦᵀ = poly_gram(X, X, ...), its columns ordered as in the symbolic map."""
    X = np.asarray(X, dtype=float)
    if X.ndim != 2:
        raise ValueError(f"Points are rows, so X must be (n, d); got shape {X.shape}.")
    if gamma < 0 or coef0 < 0:
        raise ValueError("A real feature map needs gamma ≥ 0 and coef0 ≥ 0.")
    coordinates = math.sqrt(gamma) * X
    if coef0 != 0:  # The constant is one more coordinate, the same for every point.
        coordinates = np.column_stack([coordinates, np.full(len(X), math.sqrt(coef0))])
    return np.column_stack(
        [
            math.sqrt(count) * coordinates[:, list(factors)].prod(axis=1)
            for factors, count in _monomials(coordinates.shape[1], degree)
        ]
    )


def product_features(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """A Φ with ΦΦᵀ = (AAᵀ)∘(BBᵀ): every column of A times every column of B."""
    A, B = np.asarray(A, dtype=float), np.asarray(B, dtype=float)
    if A.ndim != 2 or B.ndim != 2 or len(A) != len(B):
        raise ValueError(f"A and B need one row per point; got shapes {A.shape} and {B.shape}.")
    return (A[:, :, None] * B[:, None, :]).reshape(len(A), A.shape[1] * B.shape[1])


def circle_hyperplane(radius: float) -> tuple[np.ndarray, float]:
    """The (w, b) over (x1², √2·x1·x2, x2²) that is zero on the circle and positive outside."""
    return np.array([1.0, 0.0, 1.0]), -(float(radius) ** 2)


def feature_count(d: int, p: int, homogeneous: bool) -> int:
    """The number of monomials in d variables of degree exactly p, or else at most p."""
    return math.comb(d + p - 1, p) if homogeneous else math.comb(d + p, p)


def cover_fraction(n: int, d: int) -> float:
    """The share of labellings of n points in general position that a plane through 0 splits."""
    n = int(n)  # A NumPy integer would overflow in 2**n.
    return 2 * sum(math.comb(n - 1, k) for k in range(min(d, n))) / 2**n


def _monomials(d: int, degree: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """The terms of (t₁ + … + t_d)^degree: each one's factors and multinomial coefficient."""
    if degree < 0:
        raise ValueError(f"degree must be 0 or more; got {degree}.")
    size = feature_count(d, degree, homogeneous=True)
    if size > MAX_FEATURES:
        raise ValueError(
            f"This map has {size:,} features, past the limit of {MAX_FEATURES:,}. "
            "poly_gram gives the same inner products without building them."
        )
    for factors in itertools.combinations_with_replacement(range(d), degree):
        repeats = math.prod(math.factorial(power) for power in Counter(factors).values())
        yield factors, math.factorial(degree) // repeats
