"""Newton's method on the free β, which follows at once the crests that SMO zigzags along."""

import numpy as np

# Added to the Hessian's diagonal, relative to K's size, so that a singular K has a step too.
RIDGE = 1e-13
# A step that covers this share of the way to a bound lands on it, and leaves no α of 1e-17.
ALL_THE_WAY = 1 - 1e-14


def newton_step(
    K: np.ndarray, beta: np.ndarray, residual: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> np.ndarray:
    """A better β with the same sum: towards the optimum, as far as the first bound.

    The linear system gives only the direction. The step's length comes from K itself, so neither
    the ridge nor rounding in the solve can make the objective fall.
    """
    # The first β balances the rest, which keeps Σβ as it is.
    hessian = K[1:, 1:] - K[1:, :1] - K[:1, 1:] + K[0, 0]
    hessian.flat[:: len(K)] += RIDGE * np.abs(K.diagonal()).max()
    try:
        rest = np.linalg.solve(hessian, residual[1:] - residual[0])
    except np.linalg.LinAlgError:
        return beta
    direction = np.concatenate([[-rest.sum()], rest])
    slope, curvature = residual @ direction, direction @ K @ direction
    if not slope > 0:
        return beta

    bound = np.where(direction > 0, upper, lower)
    room = np.divide(bound - beta, direction, out=np.full(len(K), np.inf), where=direction != 0)
    step = room.min() if room.min() * curvature <= slope else slope / curvature
    return np.where(step >= ALL_THE_WAY * room, bound, beta + step * direction)
