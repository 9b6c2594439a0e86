"""Newton's method on the free β, which crosses at once the ridges that SMO zigzags along."""

import numpy as np

# Added to K's diagonal, relative to its size, so that a singular K has an inverse too.
RIDGE = 1e-11
# A step that covers this share of the way to a bound lands on it, and leaves no α of 1e-17.
ALL_THE_WAY = 1 - 1e-14


def newton_ascent(
    K: np.ndarray, beta: np.ndarray, residual: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> np.ndarray:
    """A better β with the same sum: head for the optimum, and fix each β that meets its bound.

    The inverse gives only the direction. The step's length comes from K itself, so neither the
    ridge nor rounding in the inverse can make the objective fall.
    """
    n = len(beta)
    system = np.ones((n + 1, n + 1))  # The last row and column hold the constraint on Σβ.
    system[:n, :n] = K + RIDGE * np.diag(np.abs(K.diagonal()))
    system[n, n] = 0.0
    try:
        inverse = np.linalg.inv(system)[:n, :n]
    except np.linalg.LinAlgError:
        return beta

    moving = np.ones(n, dtype=bool)
    for count in range(n, 1, -1):
        direction = moving * (inverse @ (residual - residual[moving].sum() / count))
        direction[moving.argmax()] -= direction.sum()  # Rounding must not change Σβ.
        K_direction = K @ direction
        slope, curvature = residual @ direction, direction @ K_direction
        if not slope > 0:
            break
        bound = np.where(direction > 0, upper, lower)
        room = np.divide(bound - beta, direction, out=np.full(n, np.inf), where=direction != 0)
        k = room.argmin()
        blocked = room[k] * curvature <= slope
        step = room[k] if blocked else slope / curvature
        beta = np.where(step >= ALL_THE_WAY * room, bound, beta + step * direction)
        if not blocked or inverse[k, k] == 0:
            break
        residual = residual - step * K_direction
        moving[k] = False
        inverse = inverse - np.outer(inverse[k], inverse[k] / inverse[k, k])  # Now without row k.
    return beta
