"""Sequential minimal optimisation."""

import numpy as np

from kernelsvm_ref.dual import Penalty, signed_bounds


def solve_dual(K: np.ndarray, y: np.ndarray, C: Penalty, tol: float = 1e-10) -> np.ndarray:
    """The optimal alpha for a Gram matrix and labels ±1."""
    K, residual = np.asarray(K, dtype=float), np.array(y, dtype=float)
    lower, upper = signed_bounds(y, C)
    beta = np.zeros(len(y))
    for _ in range(1_000_000):
        i = np.where(beta < upper, residual, -np.inf).argmax()
        gap = np.where(beta > lower, np.maximum(residual[i] - residual, 0.0), 0.0)
        if gap.max() <= tol:
            return np.abs(beta)
        curvature = np.maximum(K[i, i] + K.diagonal() - 2 * K[i], 1e-12)
        j = (gap**2 / curvature).argmax()
        rise, fall = upper[i] - beta[i], beta[j] - lower[j]
        step = min(gap[j] / curvature[j], rise, fall)
        beta[i] = upper[i] if step == rise else beta[i] + step
        beta[j] = lower[j] if step == fall else beta[j] - step
        residual -= step * (K[i] - K[j])
    raise RuntimeError("SMO did not converge.")
