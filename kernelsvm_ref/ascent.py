"""The two gradient methods that textbooks teach: a sound one, and a common one that is not."""

import numpy as np

from kernelsvm_ref.dual import Penalty, Solution, project, violation_from_residual


def projected_ascent(
    K: np.ndarray, y: np.ndarray, C: Penalty, lr: float, n_iterations: int, tol: float
) -> Solution:
    """Gradient ascent with the exact projection. A step that would descend is halved."""
    alpha, residual = np.zeros(len(y)), np.array(y, dtype=float)
    history: list[float] = []
    rate = lr
    while len(history) < n_iterations and violation_from_residual(alpha, y, residual, C) > tol:
        while True:
            candidate = project(alpha + rate * y * residual, y, C)
            change = (candidate - alpha) * y
            K_change = K @ change
            # Projection makes the slope along `change` at least ‖change‖² / rate, so a step that
            # passes this test gains at least half of that. Comparing two objectives instead
            # would be decided by rounding near the optimum.
            if not rate * (change @ K_change) > change @ change:
                break
            rate /= 2
        alpha, residual = candidate, residual - K_change
        history.append(_objective(alpha, y, residual))
        rate = min(lr, 2 * rate)
    return Solution(alpha, residual, len(history), history)


def textbook_ascent(
    K: np.ndarray, y: np.ndarray, C: Penalty, lr: float, n_iterations: int
) -> Solution:
    """Sweep the coordinates, clip to [0, C], subtract mean(αy)·y and clip again.

    The last clip undoes part of the shift, so Σαy ≠ 0 and the optimum is missed.
    """
    alpha, residual = np.zeros(len(y)), np.array(y, dtype=float)
    history = []
    for _ in range(n_iterations):
        beta = alpha * y
        for i in range(len(y)):
            beta[i] += lr * (y[i] - K[i] @ beta)
        alpha = np.clip(beta * y, 0, C)
        alpha = np.clip(alpha - np.mean(alpha * y) * y, 0, C)
        residual = y - K @ (alpha * y)
        history.append(_objective(alpha, y, residual))
    return Solution(alpha, residual, n_iterations, history)


def _objective(alpha: np.ndarray, y: np.ndarray, residual: np.ndarray) -> float:
    return float((alpha * y) @ (y + residual)) / 2
