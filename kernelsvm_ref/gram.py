"""The Gram matrix as a solver sees it: square blocks and sums of rows, in bounded memory."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from kernelsvm_ref import kernels

GramFunction = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Kernel values are computed this many at a time, so that they stay in the processor's cache.
_BATCH_VALUES = 2**18
# Below this γ‖z‖², the norm expansion leaves RBF values right to about twelve digits.
_SAFE_EXPONENT = 1e4


def batches(n_rows: int, row_length: int) -> Iterator[slice]:
    """Slices that cover n_rows, each holding a few megabytes of kernel values."""
    size = max(16, _BATCH_VALUES // max(row_length, 1))
    return (slice(start, start + size) for start in range(0, n_rows, size))


def require_finite(values: np.ndarray) -> np.ndarray:
    """Pass on what a kernel gave, unless it overflowed."""
    if not np.isfinite(values).all():
        raise ValueError("The kernel's values overflow or are NaN. Scale the features.")
    return values


@dataclass(frozen=True)
class Kernel:
    """A kernel, by name or as a function of two point sets, with its parameters."""

    kind: str | GramFunction
    gamma: float
    degree: int
    coef0: float

    def against(self, Z: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The function X -> K(X, Z), with the work that depends on Z alone done once."""
        if callable(self.kind):
            return partial(_checked_call, self.kind, Z=Z)
        if self.kind == "rbf":
            return _rbf_against(Z, self.gamma)
        if self.kind == "poly":
            return lambda X: kernels.poly_gram(X, Z, self.degree, self.gamma, self.coef0)
        if self.kind == "sigmoid":
            return lambda X: kernels.sigmoid_gram(X, Z, self.gamma, self.coef0)
        return partial(kernels.linear_gram, Z=Z)


class Gram(Protocol):
    """A symmetric (n, n) matrix K that need not exist in full."""

    def block(self, rows: np.ndarray) -> np.ndarray:
        """K restricted to these rows and the same columns."""

    def combine(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """weights @ K[rows]."""


@dataclass
class StoredGram:
    """A Gram matrix that is already in memory."""

    K: np.ndarray

    def block(self, rows: np.ndarray) -> np.ndarray:
        return self.K[np.ix_(rows, rows)]

    def combine(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        total = np.zeros(len(self.K))
        for batch in batches(len(rows), len(self.K)):
            total += weights[batch] @ self.K[rows[batch]]
        return total


@dataclass
class LinearGram:
    """K = XXᵀ, whose rows can be summed without being formed."""

    X: np.ndarray

    def block(self, rows: np.ndarray) -> np.ndarray:
        points = self.X[rows]
        return points @ points.T

    def combine(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.X @ (weights @ self.X[rows])


class CachedGram:
    """Rows computed on demand. The most recently used are kept, up to a size in MiB."""

    def __init__(self, kernel: Kernel, X: np.ndarray, cache_size: float) -> None:
        self.kernel, self.X = kernel, X
        self.rows_of = kernel.against(X)
        self.capacity = int(cache_size * 2**20 / (8 * len(X)))
        self.cache: OrderedDict[int, np.ndarray] = OrderedDict()

    def block(self, rows: np.ndarray) -> np.ndarray:
        points = self.X[rows]
        return self.kernel.against(points)(points)

    def combine(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        total = np.zeros(len(self.X))
        cached = np.array([row in self.cache for row in rows.tolist()], dtype=bool)
        for row, weight in zip(rows[cached].tolist(), weights[cached].tolist(), strict=True):
            self.cache.move_to_end(row)
            total += weight * self.cache[row]
        rows, weights = rows[~cached], weights[~cached]
        for batch in batches(len(rows), len(self.X)):
            K = self.rows_of(self.X[rows[batch]])
            total += weights[batch] @ K
            for row, values in zip(rows[batch].tolist(), K, strict=True):
                self.cache[row] = values.copy()  # A view would keep its whole batch alive.
                if len(self.cache) > self.capacity:
                    self.cache.popitem(last=False)
        return total


def _rbf_against(Z: np.ndarray, gamma: float) -> Callable[[np.ndarray], np.ndarray]:
    """`rbf_gram` as one matrix product: -γ‖x - z‖² = (x, ‖x‖², 1)·(2γz, -γ, -γ‖z‖²)."""
    centre = Z.mean(axis=0)
    B = Z - centre
    exponents = gamma * np.einsum("ij,ij->i", B, B)
    if not exponents.max() <= _SAFE_EXPONENT:
        return lambda X: kernels.rbf_gram(X, Z, gamma)
    right = np.vstack([2 * gamma * B.T, np.full(len(B), -gamma), -exponents])

    def gram(X: np.ndarray) -> np.ndarray:
        A = X - centre
        K = np.column_stack([A, np.einsum("ij,ij->i", A, A), np.ones(len(A))]) @ right
        return np.exp(K, out=K)

    return gram


def _checked_call(function: GramFunction, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
    K = np.asarray(function(X, Z), dtype=float)
    if K.shape != (len(X), len(Z)):
        raise ValueError(
            f"kernel(X, Z) must return one value per pair of rows, shape {(len(X), len(Z))}; "
            f"it returned shape {K.shape}."
        )
    return K
