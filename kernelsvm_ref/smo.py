"""Sequential minimal optimisation, with the second-order pair selection that LIBSVM uses.

In the signed coefficients β = αy, a step raises one βᵢ and lowers one βⱼ by the same amount, which
keeps Σβ = 0. The objective then climbs at the rate rᵢ - rⱼ, where r = y - Kβ is the residual, and
bends by Kᵢᵢ + Kⱼⱼ - 2Kᵢⱼ. At the optimum no pair that has room to move has rᵢ > rⱼ.

Steps are taken within a working set of a few hundred rows, so that their cost does not grow with
n. The other rows' residuals are brought up to date between one working set and the next.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from kernelsvm_ref.dual import Penalty, Solution, signed_bounds
from kernelsvm_ref.gram import Gram, StoredGram, require_finite

WORKING_SET = 384
# Pair steps alone crawl along a narrow ridge, so every so often the free β take Newton steps.
PAIR_STEPS_PER_ROUND = 64
NEWTON_STEPS_PER_ROUND = 8
# While rows outside the working set still violate, it is solved only to this share of that.
INNER_ACCURACY = 0.2

_EPSILON = float(np.finfo(float).eps)


def solve_dual(K: np.ndarray, y: np.ndarray, C: Penalty, tol: float = 1e-10) -> np.ndarray:
    """The optimal alpha for a Gram matrix and labels ±1, to tol or as near as rounding allows."""
    K, y = np.asarray(K, dtype=float), np.asarray(y, dtype=float)
    if y.ndim != 1 or K.shape != (len(y), len(y)):
        raise ValueError(f"K must be (n, n) and y (n,); got shapes {K.shape} and {y.shape}.")
    if set(y.tolist()) != {-1, 1}:
        raise ValueError("y must hold both labels -1 and +1, and no others.")
    if not np.all(np.greater(C, 0) & np.isfinite(C)):
        raise ValueError(f"C must be positive and finite; got {C}.")
    limit = step_limit(len(y))
    solution = smo(StoredGram(K), y, C, tol, limit)
    if solution.n_iter >= limit:
        warnings.warn(f"SMO has not converged after {limit:,} steps.", RuntimeWarning, stacklevel=2)
    return solution.alpha


def step_limit(n: int) -> int:
    """A number of steps that only a badly scaled problem on n rows reaches."""
    return max(200_000, 200 * n)


def smo(gram: Gram, y: np.ndarray, C: Penalty, tol: float, max_iter: int) -> Solution:
    """Climb from α = 0 until the KKT violation is below tol, or lost in rounding."""
    lower, upper = signed_bounds(y, C)
    beta, residual = np.zeros(len(y)), np.array(y, dtype=float)
    rows = np.arange(0)
    history: list[float] = []
    n_iter, rounding = 0, 0.0
    while True:
        rising = np.where(beta < upper, residual, -np.inf)
        falling = np.where(beta > lower, residual, np.inf)
        violation = rising.max() - falling.min()
        if violation <= max(tol, rounding) or n_iter >= max_iter:
            return Solution(np.abs(beta), residual, n_iter, history)

        rows = _working_set(rising, falling, rows)
        K = require_finite(gram.block(rows))
        part = _Subproblem(K, beta[rows], residual[rows], lower[rows], upper[rows])
        target = tol if len(rows) == len(y) else max(tol, INNER_ACCURACY * violation)
        n_iter += part.solve(target, max_iter - n_iter)
        rounding = part.rounding()

        change = part.beta - beta[rows]
        beta[rows] = part.beta
        residual -= require_finite(gram.combine(rows[change != 0], change[change != 0]))
        history.append(float(beta @ (y + residual)) / 2)


def _working_set(rising: np.ndarray, falling: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """The worst violators in each direction, and free rows of the last set against zigzag."""
    if len(rising) <= WORKING_SET:
        return np.arange(len(rising))
    kept = previous[rising[previous] == falling[previous]][: WORKING_SET // 2]
    each = (WORKING_SET - len(kept)) // 2
    up = np.argpartition(-rising, each)[:each]
    down = np.argpartition(falling, each)[:each]
    fresh = np.union1d(up, down)
    return np.concatenate([np.setdiff1d(fresh, kept, assume_unique=True), kept])


@dataclass
class _Subproblem:
    """The dual over a working set, with every other β held still."""

    K: np.ndarray
    beta: np.ndarray
    residual: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def __post_init__(self) -> None:
        self.scale = np.abs(self.K.diagonal())
        # Equal points have no curvature, and an invalid kernel less: the step then hits the box.
        self.least_curvature = 1e-15 * (float(self.scale.max()) or 1.0)

    def rounding(self) -> float:
        """The size of the rounding error in the residual."""
        return _EPSILON * (4 + float(self.scale @ np.abs(self.beta)))

    def solve(self, tol: float, max_steps: int) -> int:
        """Alternate pair steps and Newton steps; return the number of pair steps."""
        steps = 0
        while steps < max_steps:
            allowed = min(PAIR_STEPS_PER_ROUND, max_steps - steps)
            taken = self.pair_steps(max(tol, self.rounding()), allowed)
            steps += max(taken, 1)
            if taken < allowed:
                break
            for _ in range(NEWTON_STEPS_PER_ROUND):
                if not self.newton_step():
                    break
        return steps

    def pair_steps(self, tol: float, max_steps: int) -> int:
        """Take SMO steps until no pair violates by more than tol; return how many."""
        K, beta, residual, lower, upper = self.K, self.beta, self.residual, self.lower, self.upper
        diagonal = K.diagonal().copy()
        # Added to the residual, these hide the rows that cannot move that way.
        cannot_rise = np.where(beta < upper, 0.0, -np.inf)
        cannot_fall = np.where(beta > lower, 0.0, np.inf)
        for count in range(max_steps):
            rising = residual + cannot_rise
            i = rising.argmax()
            slope = rising[i] - (residual + cannot_fall)
            if slope[slope.argmax()] <= tol:
                return count
            curvature = np.maximum(diagonal[i] + diagonal - 2 * K[i], self.least_curvature)
            j = (slope / np.sqrt(curvature)).argmax()  # The gain is slope² / (2·curvature).

            rise, fall = upper[i] - beta[i], beta[j] - lower[j]
            step = min(slope[j] / curvature[j], rise, fall)
            beta[i] = upper[i] if step == rise else beta[i] + step
            beta[j] = lower[j] if step == fall else beta[j] - step
            residual -= step * (K[i] - K[j])
            for k in (i, j):
                cannot_rise[k] = 0.0 if beta[k] < upper[k] else -np.inf
                cannot_fall[k] = 0.0 if beta[k] > lower[k] else np.inf
        return max_steps

    def newton_step(self) -> bool:
        """Move all free β towards their joint optimum; return whether a bound cut that short."""
        free = np.flatnonzero((self.lower < self.beta) & (self.beta < self.upper))
        if len(free) < 3:
            return False
        K_rows = self.K[free]
        K, residual, beta = K_rows[:, free], self.residual[free], self.beta[free]
        # The first free β balances the rest, which keeps Σβ = 0. The ridge allows a singular K.
        hessian = K[1:, 1:] - K[1:, :1] - K[:1, 1:] + K[0, 0]
        hessian.flat[:: len(free)] += 100 * self.least_curvature
        try:
            rest = np.linalg.solve(hessian, residual[1:] - residual[0])
        except np.linalg.LinAlgError:
            return False
        direction = np.concatenate([[-rest.sum()], rest])
        slope, curvature = residual @ direction, direction @ K @ direction
        if not slope > 0:
            return False

        bound = np.where(direction > 0, self.upper[free], self.lower[free])
        room = np.divide(
            bound - beta, direction, out=np.full(len(free), np.inf), where=direction != 0
        )
        blocked = bool(room.min() * curvature <= slope)
        step = room.min() if blocked else slope / curvature
        moved = np.where(room <= step, bound, beta + step * direction)
        self.beta[free] = moved.clip(self.lower[free], self.upper[free])
        self.residual -= (self.beta[free] - beta) @ K_rows
        return blocked
