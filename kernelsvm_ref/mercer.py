"""Mercer's test: a valid kernel's Gram matrices are symmetric and positive semidefinite."""

from dataclasses import dataclass

import numpy as np

# Relative to the matrix's size, so that rounding passes and the units of K do not matter.
TOLERANCE = 1e-8


class IndefiniteKernelWarning(UserWarning):
    """A model was fitted with a kernel that fails Mercer's test on its data."""


@dataclass(frozen=True, eq=False)
class MercerReport:
    """The verdict on one Gram matrix. A sample can refute a kernel but never prove one."""

    symmetric: bool
    eigenvalues: np.ndarray
    """Ascending. They belong to (K + Kᵀ)/2, which has the same uᵀKu as K."""
    witness: np.ndarray | None
    """A unit vector u with uᵀKu < 0, if an eigenvalue is negative beyond rounding."""

    @property
    def is_psd(self) -> bool:
        return self.symmetric and self.witness is None

    def __str__(self) -> str:
        smallest, largest = self.eigenvalues[[0, -1]]
        if not self.symmetric:
            return "Not a kernel: K is not symmetric."
        if self.witness is not None:
            return f"Not a kernel: the witness u has uᵀKu = {smallest:.3g}."
        return f"Passes on this sample: eigenvalues from {smallest:.3g} to {largest:.3g}."


def mercer_report(K: np.ndarray) -> MercerReport:
    """Test a square matrix, and keep the evidence."""
    K = np.asarray(K, dtype=float)
    if K.ndim != 2 or K.shape[0] != K.shape[1] or K.size == 0:
        raise ValueError(f"K must be a square matrix with a row or more; got shape {K.shape}.")
    if not np.isfinite(K).all():
        raise ValueError("K contains NaN or infinity.")
    eigenvalues, eigenvectors = np.linalg.eigh((K + K.T) / 2)
    negative = eigenvalues[0] < -TOLERANCE * np.abs(eigenvalues).max()
    return MercerReport(is_symmetric(K), eigenvalues, eigenvectors[:, 0] if negative else None)


def is_symmetric(K: np.ndarray) -> bool:
    """Whether a square matrix equals its transpose, up to rounding."""
    return bool(np.abs(K - K.T).max() <= TOLERANCE * np.abs(K).max())


def is_psd(K: np.ndarray) -> bool:
    """Whether K is symmetric with no eigenvalue below -1e-8 times the largest in size."""
    K = np.asarray(K, dtype=float)
    return K.shape == K.T.shape and mercer_report(K).is_psd


def negative_direction(K: np.ndarray) -> np.ndarray | None:
    """For symmetric K, a unit vector u with uᵀKu < 0, or None if K passes the test."""
    return mercer_report(K).witness


def sigmoid_counterexample() -> tuple[np.ndarray, float, float]:
    """An (X, gamma, coef0) on which the sigmoid fails: tanh(1)·tanh(4) < tanh(2)²."""
    return np.array([[1.0], [2.0]]), 1.0, 0.0


def features_from_gram(K: np.ndarray) -> np.ndarray:
    """An (n, n) Φ with ΦΦᵀ = K, its strongest feature first. K may be singular."""
    report = mercer_report(K)
    if not report.is_psd:
        raise ValueError(f"No real features have this Gram matrix. {report}")
    eigenvalues, eigenvectors = np.linalg.eigh(np.asarray(K, dtype=float))
    return eigenvectors[:, ::-1] * np.sqrt(np.maximum(eigenvalues[::-1], 0.0))
