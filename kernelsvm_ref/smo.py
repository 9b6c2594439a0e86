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
from kernelsvm_ref.newton import ALL_THE_WAY, newton_step

WORKING_SET = 384
# Free rows may fill this share of a working set. If more are free and the climb is slow, which
# is to say past this many steps per row of the set, the set doubles.
FREE_SHARE = 0.75
PATIENCE = 30
LARGEST_WORKING_SET = 3072
# Pair steps alone crawl along a narrow crest, so after each round the free β move together.
# That costs many pair steps, so a round earns more Newton steps the longer the crawl has lasted.
PAIR_STEPS_PER_ROUND = 96
PAIR_STEPS_PER_NEWTON_STEP = 16
MOST_NEWTON_STEPS = 64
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
    return max(500_000, 300 * n)


def smo(gram: Gram, y: np.ndarray, C: Penalty, tol: float, max_iter: int) -> Solution:
    """Climb from α = 0 until the KKT violation is below tol, or lost in rounding."""
    lower, upper = signed_bounds(y, C)
    beta, residual = np.zeros(len(y)), np.array(y, dtype=float)
    # A problem that is not much larger than a working set is solved sooner in one piece.
    size = len(y) if len(y) <= 2 * WORKING_SET else WORKING_SET
    rows = np.arange(0)
    history: list[float] = []
    n_iter, rounding = 0, 0.0
    while True:
        rising = np.where(beta < upper, residual, -np.inf)
        falling = np.where(beta > lower, residual, np.inf)
        violation = rising.max() - falling.min()
        if violation <= max(tol, rounding) or n_iter >= max_iter:
            break

        crowded = np.count_nonzero(rising == falling) > FREE_SHARE * size
        if crowded and n_iter > PATIENCE * size:
            size = min(2 * size, LARGEST_WORKING_SET)
        rows = _working_set(rising, falling, rows, size)
        K = require_finite(gram.block(rows))
        part = _Subproblem(K, beta[rows], residual[rows], lower[rows], upper[rows])
        target = tol if len(rows) == len(y) else max(tol, INNER_ACCURACY * violation)
        n_iter += part.solve(target, max_iter - n_iter)
        rounding = part.rounding()

        change = part.beta - beta[rows]
        beta[rows] = part.beta
        residual -= require_finite(gram.combine(rows[change != 0], change[change != 0]))
        history.append(float(beta @ (y + residual)) / 2)

    if rounding > tol:  # The running residual may have drifted, and must not claim convergence.
        residual = y - gram.combine(np.flatnonzero(beta), beta[beta != 0])
    return Solution(np.abs(beta), residual, n_iter, history)


def _working_set(
    rising: np.ndarray, falling: np.ndarray, previous: np.ndarray, size: int
) -> np.ndarray:
    """The worst violators in each direction, and free rows, whose absence makes sets zigzag."""
    if len(rising) <= size:
        return np.arange(len(rising))
    free = rising == falling
    kept = np.flatnonzero(free)
    if len(kept) > FREE_SHARE * size:
        kept = previous[free[previous]][: size // 2]
    each = (size - len(kept)) // 2
    fresh = np.zeros(len(rising), dtype=bool)
    fresh[np.argpartition(-rising, each)[:each]] = True
    fresh[np.argpartition(falling, each)[:each]] = True
    fresh[kept] = False
    return np.concatenate([np.flatnonzero(fresh), kept])


@dataclass
class _Subproblem:
    """The dual over a working set, with every other β held still."""

    K: np.ndarray
    beta: np.ndarray
    residual: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def __post_init__(self) -> None:
        self.diagonal = self.K.diagonal().copy()
        self.scale = np.abs(self.diagonal)
        self.distances: dict[int, np.ndarray] = {}
        # Equal points have no curvature, and an invalid kernel less: the step then hits the box.
        self.least_curvature = 4 * _EPSILON * self.scale + 1e-100

    def rounding(self) -> float:
        """The size of the rounding error in the residual."""
        return _EPSILON * (4 + float(self.scale @ np.abs(self.beta)))

    def free(self) -> np.ndarray:
        """The rows whose β is strictly inside its box."""
        return np.flatnonzero((self.lower < self.beta) & (self.beta < self.upper))

    def solve(self, tol: float, max_steps: int) -> int:
        """Alternate pair steps and Newton steps; return the number of pair steps."""
        steps = 0
        while steps < max_steps:
            # Newton steps cost more the more β are free, and so come less often.
            allowed = min(PAIR_STEPS_PER_ROUND + len(self.free()) ** 2 // 16, max_steps - steps)
            taken = self.pair_steps(max(tol, self.rounding()), allowed)
            steps += max(taken, 1)  # An idle round counts too, so that max_iter always ends it.
            if taken < allowed:
                break
            self.newton_steps(min(steps // PAIR_STEPS_PER_NEWTON_STEP, MOST_NEWTON_STEPS))
        return steps

    def pair_steps(self, tol: float, max_steps: int) -> int:
        """Take SMO steps until no pair violates by more than tol; return how many."""
        K, beta, residual = self.K, self.beta, self.residual
        lower, upper = self.lower.tolist(), self.upper.tolist()
        # Added to the residual, these hide the rows that cannot move that way.
        cannot_rise = np.where(beta < self.upper, 0.0, -np.inf)
        cannot_fall = np.where(beta > self.lower, 0.0, np.inf)
        for count in range(max_steps):
            rising = residual + cannot_rise
            i = int(rising.argmax())
            slope = rising[i] - (residual + cannot_fall)
            distance = self.distances_from(i)
            j = int((slope / distance).argmax())  # A full step gains (slope / distance)² / 2.
            if slope[j] <= tol and slope.max() <= tol:
                return count

            rise, fall = upper[i] - beta[i], beta[j] - lower[j]
            step = min(slope[j] / distance[j] ** 2, rise, fall)
            at_top, at_bottom = step >= ALL_THE_WAY * rise, step >= ALL_THE_WAY * fall
            beta[i] = upper[i] if at_top else beta[i] + step
            beta[j] = lower[j] if at_bottom else beta[j] - step
            residual -= step * (K[i] - K[j])
            cannot_rise[i], cannot_fall[i] = (-np.inf if at_top else 0.0), 0.0
            cannot_rise[j], cannot_fall[j] = 0.0, (np.inf if at_bottom else 0.0)
        return max_steps

    def distances_from(self, i: int) -> np.ndarray:
        """‖φ(xᵢ) - φ(xⱼ)‖ for each j, whose square is the curvature along the pair."""
        if i not in self.distances:
            curvature = self.diagonal[i] + self.diagonal - 2 * self.K[i]
            self.distances[i] = np.sqrt(np.maximum(curvature, self.least_curvature))
        return self.distances[i]

    def newton_steps(self, max_steps: int) -> None:
        """Move all the free β together, and again each time that a bound stops one of them."""
        free = self.free()
        for _ in range(min(max_steps, len(free) - 2)):
            K, old = self.K[free], self.beta[free]
            self.beta[free] = newton_step(
                K[:, free], old, self.residual[free], self.lower[free], self.upper[free]
            )
            self.residual -= (self.beta[free] - old) @ K
            free = self.free()
            if not 2 < len(free) < len(old):
                return
