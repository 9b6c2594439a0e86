"""Synthetic, model-labelled answers to 08_smo, which `ksvm audit` reads."""


# %% right primal_objective: vectorised
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return 0.5 * beta @ K @ beta + C * np.maximum(0, 1 - y * f).sum()


# %% right primal_objective: plain loops
def primal_objective(alpha, b, y, K, C):
    n = len(y)
    norm, loss = 0.0, 0.0
    for i in range(n):
        f = b
        for j in range(n):
            f += alpha[j] * y[j] * K[i][j]
            norm += alpha[i] * alpha[j] * y[i] * y[j] * K[i][j]
        loss += max(0, 1 - y[i] * f)
    return norm / 2 + C * loss


# %% right primal_objective: einsum and clip
def primal_objective(alpha, b, y, K, C):
    w2 = np.einsum("i,j,i,j,ij->", alpha, alpha, y, y, K)
    f = np.einsum("j,j,ij->i", alpha, y, K) + b
    return float(w2 / 2 + C * np.clip(1 - y * f, 0, None).sum())


# %% right primal_objective: Q matrix and a mask
def primal_objective(alpha, b, y, K, C):
    Q = np.outer(y, y) * K
    s = 1 - Q.dot(alpha) - y * b
    return alpha.dot(Q).dot(alpha) / 2 + C * s[s > 0].sum()


# %% right primal_objective: lists and fsum
def primal_objective(alpha, b, y, K, C):
    beta = [a * t for a, t in zip(alpha, y)]
    g = [math.fsum(k * c for k, c in zip(row, beta)) for row in K]
    return math.fsum(c * v / 2 + C * max(0.0, 1 - t * (v + b)) for c, v, t in zip(beta, g, y))


# %% right primal_objective: explicit features from eigh
def primal_objective(alpha, b, y, K, C):
    vals, vecs = np.linalg.eigh(K)
    Phi = vecs * np.sqrt(np.maximum(vals, 0))
    w = Phi.T @ (alpha * y)
    s = 1 - y * (Phi @ w + b)
    return np.linalg.norm(w) ** 2 / 2 + C * np.sum((s + abs(s)) / 2)


# %% right primal_objective: column vectors and item
def primal_objective(alpha, b, y, K, C):
    c = (alpha * y).reshape(-1, 1)
    s = 1 - y.reshape(-1, 1) * (K @ c + b)
    return (0.5 * c.T @ K @ c + C * np.where(s > 0, s, 0).sum()).item()


# %% wrong primal_objective [norm_not_halved]: no half
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return beta @ K @ beta + C * np.maximum(0, 1 - y * f).sum()


# %% wrong primal_objective [hinge_averaged]: mean hinge
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return 0.5 * beta @ K @ beta + C * np.maximum(0, 1 - y * f).mean()


# %% wrong primal_objective: bias subtracted
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta - b
    return 0.5 * beta @ K @ beta + C * np.maximum(0, 1 - y * f).sum()


# %% wrong primal_objective: squared hinge
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return 0.5 * beta @ K @ beta + C * (np.maximum(0, 1 - y * f) ** 2).sum()


# %% wrong primal_objective [norm_without_labels]: norm without labels
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return 0.5 * alpha @ K @ alpha + C * np.maximum(0, 1 - y * f).sum()


# %% wrong primal_objective: max taken after the sum
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return 0.5 * beta @ K @ beta + C * max(0, np.sum(1 - y * f))


# %% wrong primal_objective: multiplies alpha in place
def primal_objective(alpha, b, y, K, C):
    beta = alpha
    beta *= y
    f = K @ beta + b
    return 0.5 * beta @ K @ beta + C * np.maximum(0, 1 - y * f).sum()


# %% wrong primal_objective: hinge on support vectors only
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return 0.5 * beta @ K @ beta + C * np.maximum(0, 1 - y * f)[alpha > 0].sum()


# %% wrong primal_objective: rounds to three places
def primal_objective(alpha, b, y, K, C):
    beta = alpha * y
    f = K @ beta + b
    return round(0.5 * beta @ K @ beta + C * np.maximum(0, 1 - y * f).sum(), 3)


# %% right duality_gap: calls primal_objective
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = alpha.sum() - 0.5 * beta @ K @ beta
    return primal_objective(alpha, b, y, K, C) - dual


# %% right duality_gap: sum of pointwise gaps
def duality_gap(alpha, b, y, K, C):
    s = 1 - y * (K @ (alpha * y) + b)
    return np.sum(C * np.maximum(s, 0) - alpha * s)


# %% right duality_gap: double loop
def duality_gap(alpha, b, y, K, C):
    W = sum(alpha)
    for i in range(len(y)):
        for j in range(len(y)):
            W -= alpha[i] * alpha[j] * y[i] * y[j] * K[i, j] / 2
    return primal_objective(alpha, b, y, K, C) - W


# %% right duality_gap: halves merged
def duality_gap(alpha, b, y, K, C):
    g = K.dot(alpha * y)
    return float((alpha * y).dot(g) + C * np.clip(1 - y * (g + b), 0, np.inf).sum() - alpha.sum())


# %% right duality_gap: helper and keyword call
def dual_objective(alpha, y, K):
    return np.sum(alpha) - np.sum(np.outer(alpha, alpha) * np.outer(y, y) * K) / 2


def duality_gap(alpha, b, y, K, C):
    return primal_objective(alpha=alpha, b=b, y=y, K=K, C=C) - dual_objective(alpha, y, K)


# %% right duality_gap: clamps rounding below zero
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = alpha.sum() - 0.5 * beta @ K @ beta
    return max(0.0, primal_objective(alpha, b, y, K, C) - dual)


# %% wrong duality_gap [gap_negated]: dual less primal
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = alpha.sum() - 0.5 * beta @ K @ beta
    return dual - primal_objective(alpha, b, y, K, C)


# %% wrong duality_gap: sums beta, not alpha
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = beta.sum() - 0.5 * beta @ K @ beta
    return primal_objective(alpha, b, y, K, C) - dual


# %% wrong duality_gap [dual_without_brackets]: missing brackets
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    return primal_objective(alpha, b, y, K, C) - alpha.sum() - 0.5 * beta @ K @ beta


# %% wrong duality_gap: relative gap
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = alpha.sum() - 0.5 * beta @ K @ beta
    P = primal_objective(alpha, b, y, K, C)
    return (P - dual) / P


# %% wrong duality_gap: ignores b
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = alpha.sum() - 0.5 * beta @ K @ beta
    return primal_objective(alpha, 0, y, K, C) - dual


# %% wrong duality_gap: upper triangle only
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = alpha.sum() - 0.5 * beta @ np.triu(K) @ beta
    return primal_objective(alpha, b, y, K, C) - dual


# %% wrong duality_gap: gaps below 0.01 reported as zero
def duality_gap(alpha, b, y, K, C):
    beta = alpha * y
    dual = alpha.sum() - 0.5 * beta @ K @ beta
    gap = primal_objective(alpha, b, y, K, C) - dual
    return gap if gap > 1e-2 else 0.0


# %% wrong duality_gap: turns K into Q in place
def duality_gap(alpha, b, y, K, C):
    P = primal_objective(alpha, b, y, K, C)
    K *= np.outer(y, y)
    return P - alpha.sum() + alpha @ K @ alpha / 2


# %% right violating_pair: infinite sentinels, keeps j apart from i
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = beta < np.where(y > 0, C, 0)
    down = beta > np.where(y > 0, 0, -C)
    i = np.argmax(np.where(up, r, -np.inf))
    down[i] = False
    j = np.argmin(np.where(down, r, np.inf))
    return i, j


# %% right violating_pair: loop, last of ties
def violating_pair(alpha, y, K, C):
    r = y - K @ (alpha * y)
    i = j = None
    for p in range(len(y)):
        rise = alpha[p] < C if y[p] == 1 else alpha[p] > 0
        fall = alpha[p] > 0 if y[p] == 1 else alpha[p] < C
        if rise and (i is None or r[p] >= r[i]):
            i = p
        if fall and (j is None or r[p] <= r[j]):
            j = p
    return i, j


# %% right violating_pair: index arrays with a tolerance
def violating_pair(alpha, y, K, C):
    eps = 1e-8
    r = y - K @ (alpha * y)
    up = np.flatnonzero(((y > 0) & (alpha < C - eps)) | ((y < 0) & (alpha > eps)))
    low = np.flatnonzero(((y < 0) & (alpha < C - eps)) | ((y > 0) & (alpha > eps)))
    return int(up[r[up].argmax()]), int(low[r[low].argmin()])


# %% right violating_pair: masked arrays
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - beta @ K
    return (
        np.ma.array(r, mask=beta >= np.maximum(0, C * y)).argmax(),
        np.ma.array(r, mask=beta <= np.minimum(0, C * y)).argmin(),
    )


# %% right violating_pair: max and min with a key
def violating_pair(alpha, y, K, C):
    rows = range(len(y))
    r = {p: y[p] - sum(alpha[q] * y[q] * K[p, q] for q in rows) for p in rows}
    rise = [p for p in rows if alpha[p] != (C if y[p] > 0 else 0)]
    fall = [p for p in rows if alpha[p] != (0 if y[p] > 0 else C)]
    return max(rise, key=r.get), min(fall, key=r.get)


# %% right violating_pair: LIBSVM gradient and nanargmax
def violating_pair(alpha, y, K, C):
    grad = (np.outer(y, y) * K) @ alpha - 1
    score = -y * grad
    up = np.where(y > 0, alpha < C, alpha > 0)
    low = np.where(y > 0, alpha > 0, alpha < C)
    return np.nanargmax(np.where(up, score, np.nan)), np.nanargmin(np.where(low, score, np.nan))


# %% right violating_pair: walks the sorted residuals
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    order = np.argsort(y - K @ beta).tolist()
    top = C * (y + 1) / 2
    i = next(p for p in reversed(order) if top[p] - beta[p] > 1e-6)
    j = next(p for p in order if beta[p] - (top[p] - C) > 1e-6)
    return i, j


# %% wrong violating_pair [pair_reversed]: swapped
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = beta < np.where(y > 0, C, 0)
    down = beta > np.where(y > 0, 0, -C)
    i = np.argmax(np.where(up, r, -np.inf))
    j = np.argmin(np.where(down, r, np.inf))
    return j, i


# %% wrong violating_pair [position_within_mask]: positions within the mask
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = beta < np.where(y > 0, C, 0)
    down = beta > np.where(y > 0, 0, -C)
    i = np.argmax(r[up])
    j = np.argmin(r[down])
    return i, j


# %% wrong violating_pair [alpha_for_beta]: masks ignore the class
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = alpha < C
    down = alpha > 0
    i = np.argmax(np.where(up, r, -np.inf))
    j = np.argmin(np.where(down, r, np.inf))
    return i, j


# %% wrong violating_pair [masked_by_zero]: zero as sentinel
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = beta < np.where(y > 0, C, 0)
    down = beta > np.where(y > 0, 0, -C)
    i = np.argmax(np.where(up, r, 0))
    j = np.argmin(np.where(down, r, 0))
    return i, j


# %% wrong violating_pair [bounds_ignored]: bounds not strict
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = beta <= np.where(y > 0, C, 0)
    down = beta >= np.where(y > 0, 0, -C)
    i = np.argmax(np.where(up, r, -np.inf))
    j = np.argmin(np.where(down, r, np.inf))
    return i, j


# %% wrong violating_pair: None at the optimum
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = beta < np.where(y > 0, C, 0)
    down = beta > np.where(y > 0, 0, -C)
    i = np.argmax(np.where(up, r, -np.inf))
    j = np.argmin(np.where(down, r, np.inf))
    if r[i] - r[j] < 1e-9:
        return None
    return i, j


# %% wrong violating_pair [residual_without_labels]: residual made from alpha, not beta
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ alpha
    up = beta < np.where(y > 0, C, 0)
    down = beta > np.where(y > 0, 0, -C)
    i = np.argmax(np.where(up, r, -np.inf))
    j = np.argmin(np.where(down, r, np.inf))
    return i, j


# %% wrong violating_pair: elif: a free point never falls
def violating_pair(alpha, y, K, C):
    r = y - K @ (alpha * y)
    i = j = None
    for p in range(len(y)):
        rise = alpha[p] < C if y[p] == 1 else alpha[p] > 0
        fall = alpha[p] > 0 if y[p] == 1 else alpha[p] < C
        if rise:
            if i is None or r[p] >= r[i]:
                i = p
        elif fall and (j is None or r[p] <= r[j]):
            j = p
    return i, j


# %% wrong violating_pair: tolerance of 0.01 at the bounds
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = y - K @ beta
    up = beta < np.where(y > 0, C, 0) - 0.01
    down = beta > np.where(y > 0, 0, -C) + 0.01
    i = np.argmax(np.where(up, r, -np.inf))
    j = np.argmin(np.where(down, r, np.inf))
    return i, j


# %% wrong violating_pair: residual array takes the dtype of y
def violating_pair(alpha, y, K, C):
    beta = alpha * y
    r = np.zeros_like(y)
    for p in range(len(y)):
        r[p] = y[p] - K[p] @ beta
    up = beta < np.where(y > 0, C, 0)
    down = beta > np.where(y > 0, 0, -C)
    i = np.argmax(np.where(up, r, -np.inf))
    j = np.argmin(np.where(down, r, np.inf))
    return i, j


# %% right smo_step: signed weights
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% right smo_step: floor on eta, abs at the end
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    t = min(hi, max(lo, slope / max(eta, 1e-15)))
    beta[i] += t
    beta[j] -= t
    return np.abs(beta)


# %% right smo_step: best of the candidates
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    tries = [lo, hi]
    if eta > 0 and lo < slope / eta < hi:
        tries.append(slope / eta)
    t = max(tries, key=lambda t: slope * t - eta * t * t / 2)
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% right smo_step: Platt's L and H
def smo_step(alpha, y, K, C, i, j):
    E = K @ (alpha * y) - y
    if y[i] != y[j]:
        L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    else:
        L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    g = y[j] * (E[i] - E[j])
    if eta < 1e-12:
        aj = H if g > 0 else L
    else:
        aj = min(H, max(L, alpha[j] + g / eta))
    new = alpha.copy()
    new[j] = aj
    new[i] += y[i] * y[j] * (alpha[j] - aj)
    return new


# %% right smo_step: direction vector in alpha
def smo_step(alpha, y, K, C, i, j):
    d = np.zeros(len(y))
    d[i], d[j] = y[i], -y[j]
    Q = K * np.outer(y, y)
    slope, eta = d @ (1 - Q @ alpha), d @ Q @ d
    if slope < 0:
        d, slope = -d, -slope
    room = min(C - alpha[p] if d[p] > 0 else alpha[p] for p in (i, j))
    t = room if slope >= eta * room else slope / eta
    return np.clip(alpha + t * d, 0, C)


# %% right smo_step: lists, swaps so that the slope is positive
def smo_step(alpha, y, K, C, i, j):
    a = list(alpha)
    res = lambda p: y[p] - sum(a[q] * y[q] * K[p][q] for q in range(len(a)))
    if res(i) < res(j):
        i, j = j, i
    limits = [C - a[i] if y[i] > 0 else a[i], a[j] if y[j] > 0 else C - a[j]]
    eta = K[i][i] - 2 * K[i][j] + K[j][j]
    if eta > 0:
        limits.append((res(i) - res(j)) / eta)
    t = min(limits)
    a[i] += y[i] * t
    a[j] -= y[j] * t
    return np.array(a)


# %% right smo_step: brentq on the derivative
from scipy.optimize import brentq


def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    dW = lambda t: slope - eta * t
    if dW(lo) <= 0:
        t = lo
    elif dW(hi) >= 0:
        t = hi
    else:
        t = brentq(dW, lo, hi, xtol=1e-14)
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% right smo_step: median of three, stays put when flat
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if abs(slope) < 1e-13:
        return alpha.copy()
    peak = slope / eta if eta > 1e-13 else math.copysign(math.inf, slope)
    t = sorted([lo, peak, hi])[1]
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step: returns beta
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta


# %% wrong smo_step [gives_up_when_flat]: no move when eta is zero
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = 0
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step: always the upper end when flat
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step [only_forwards]: t never negative
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = 0
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step: assumes a unit diagonal
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = 2 - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step: eta lacks the 2
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step [clipped_separately]: clips the two separately
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    t = (r[i] - r[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
    beta[i] += t
    beta[j] -= t
    return np.clip(beta * y, 0, C)


# %% wrong smo_step: updates alpha in place
def smo_step(alpha, y, K, C, i, j):
    E = K @ (alpha * y) - y
    if y[i] != y[j]:
        L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    else:
        L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    g = y[j] * (E[i] - E[j])
    if eta < 1e-12:
        aj = H if g > 0 else L
    else:
        aj = min(H, max(L, alpha[j] + g / eta))
    alpha[i] += y[i] * y[j] * (alpha[j] - aj)
    alpha[j] = aj
    return alpha


# %% wrong smo_step: one lower wall forgotten
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = bottom[i] - beta[i]
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-12:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step: L and H cases swapped
def smo_step(alpha, y, K, C, i, j):
    E = K @ (alpha * y) - y
    if y[i] == y[j]:
        L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    else:
        L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    g = y[j] * (E[i] - E[j])
    if eta < 1e-12:
        aj = H if g > 0 else L
    else:
        aj = min(H, max(L, alpha[j] + g / eta))
    new = alpha.copy()
    new[j] = aj
    new[i] += y[i] * y[j] * (alpha[j] - aj)
    return new


# %% wrong smo_step: eta compared with exactly zero
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta != 0:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step: eta below 0.01 treated as flat
def smo_step(alpha, y, K, C, i, j):
    beta = alpha * y
    r = y - K @ beta
    top, bottom = np.maximum(0, C * y), np.minimum(0, C * y)
    lo = max(bottom[i] - beta[i], beta[j] - top[j])
    hi = min(top[i] - beta[i], beta[j] - bottom[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    slope = r[i] - r[j]
    if eta > 1e-2:
        t = np.clip(slope / eta, lo, hi)
    else:
        t = hi if slope > 0 else lo
    beta[i] += t
    beta[j] -= t
    return beta * y


# %% wrong smo_step: skips moves under 0.001
def smo_step(alpha, y, K, C, i, j):
    E = K @ (alpha * y) - y
    if y[i] != y[j]:
        L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    else:
        L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    g = y[j] * (E[i] - E[j])
    if eta < 1e-12:
        aj = H if g > 0 else L
    else:
        aj = min(H, max(L, alpha[j] + g / eta))
    new = alpha.copy()
    if abs(aj - alpha[j]) < 1e-3:
        return new
    new[j] = aj
    new[i] += y[i] * y[j] * (alpha[j] - aj)
    return new


# %% right one_vs_rest: unique and argmax
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models])
        return classes[np.argmax(scores, axis=0)]

    return classify


# %% right one_vs_rest: dict, max with a key
def one_vs_rest(make_model, X, y):
    models = {c: make_model().fit(X, 2 * (y == c) - 1) for c in set(y.tolist())}

    def classify(Z):
        f = {c: m.decision_function(Z) for c, m in models.items()}
        return np.array([max(f, key=lambda c: f[c][p]) for p in range(len(Z))])

    return classify


# %% right one_vs_rest: lambda and float labels
def one_vs_rest(make_model, X, y):
    names, codes = np.unique(y, return_inverse=True)
    ms = [make_model().fit(X, np.where(codes == c, 1.0, -1.0)) for c in range(len(names))]
    return lambda Z: names[np.column_stack([m.decision_function(Z) for m in ms]).argmax(1)]


# %% right one_vs_rest: running best
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = []
    for c in classes:
        model = make_model()
        model.fit(X, np.array([1 if v == c else -1 for v in y]))
        models.append(model)

    def classify(Z):
        best = np.full(len(Z), -np.inf)
        winner = np.zeros(len(Z), dtype=int)
        for p, model in enumerate(models):
            f = model.decision_function(Z)
            winner[f > best] = p
            best = np.maximum(best, f)
        return classes[winner]

    return classify


# %% right one_vs_rest: callable object
class Voter:
    def __init__(self, pairs):
        self.pairs = pairs

    def __call__(self, Z):
        best = np.argmax([m.decision_function(Z) for _, m in self.pairs], axis=0)
        return np.array([self.pairs[p][0] for p in best])


def one_vs_rest(make_model, X, y):
    return Voter([(c, make_model().fit(X, np.where(y == c, 1, -1))) for c in dict.fromkeys(y)])


# %% right one_vs_rest: functools.partial
from functools import partial


def vote(labels, models, Z):
    return np.take(labels, np.vstack([m.decision_function(Z) for m in models]).argmax(axis=0))


def one_vs_rest(make_model, X, y):
    labels = sorted(set(y))
    return partial(vote, labels, [make_model().fit(X, np.where(y != c, -1, 1)) for c in labels])


# %% right one_vs_rest: one point at a time
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        out = np.empty(len(Z), dtype=y.dtype)
        for p, z in enumerate(Z):
            out[p] = classes[np.argmax([m.decision_function(z[None, :])[0] for m in models])]
        return out

    return classify


# %% wrong one_vs_rest [position_for_label]: returns positions
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models])
        return np.argmax(scores, axis=0)

    return classify


# %% wrong one_vs_rest [labels_compared]: compares predicted labels
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.predict(Z) for m in models])
        return classes[np.argmax(scores, axis=0)]

    return classify


# %% wrong one_vs_rest [one_model_shared]: one model reused
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    model = make_model()
    models = [model.fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models])
        return classes[np.argmax(scores, axis=0)]

    return classify


# %% wrong one_vs_rest: labels 0 and 1
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, 0)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models])
        return classes[np.argmax(scores, axis=0)]

    return classify


# %% wrong one_vs_rest: largest absolute value
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models])
        return classes[np.argmax(np.abs(scores), axis=0)]

    return classify


# %% wrong one_vs_rest: running best starts at zero
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = []
    for c in classes:
        model = make_model()
        model.fit(X, np.array([1 if v == c else -1 for v in y]))
        models.append(model)

    def classify(Z):
        best = np.zeros(len(Z))
        winner = np.zeros(len(Z), dtype=int)
        for p, model in enumerate(models):
            f = model.decision_function(Z)
            winner[f > best] = p
            best = np.maximum(best, f)
        return classes[winner]

    return classify


# %% wrong one_vs_rest: assumes classes 0 to k-1
def one_vs_rest(make_model, X, y):
    classes = np.arange(len(set(y)))
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models])
        return classes[np.argmax(scores, axis=0)]

    return classify


# %% wrong one_vs_rest: squeeze breaks a single point
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models]).squeeze()
        return classes[np.argmax(scores, axis=0)]

    return classify


# %% wrong one_vs_rest: strings cut to the length of the first class
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        scores = np.array([m.decision_function(Z) for m in models])
        out = np.full(len(Z), classes[0])
        for p, c in enumerate(classes):
            out[scores.argmax(axis=0) == p] = c
        return out

    return classify


# %% wrong one_vs_rest: two-class shortcut is flipped
def one_vs_rest(make_model, X, y):
    classes = np.unique(y)
    models = [make_model().fit(X, np.where(y == c, 1, -1)) for c in classes]

    def classify(Z):
        if len(classes) == 2:
            return classes[(models[0].decision_function(Z) > 0).astype(int)]
        scores = np.array([m.decision_function(Z) for m in models])
        return classes[np.argmax(scores, axis=0)]

    return classify


# %% right svm_fit: SMO from the earlier answers
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: keeps only the support vectors
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        keep = alpha > 1e-6
        self.support_vectors_, self.beta = X[keep], (alpha * y)[keep]
        return self

    def decision_function(self, X):
        return self.gram(X, self.support_vectors_) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return float((self.predict(X) == y).sum() / len(y))


# %% right svm_fit: mean of free residuals with a fallback, tolerance 1e-4
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-4:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        r = y - K @ (alpha * y)
        free = (alpha > 1e-8) & (alpha < self.C - 1e-8)
        self.b = r[free].mean() if free.any() else (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) > 0, 1.0, -1.0)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: lower end of the bias interval, loop kernels
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        def k(x, z):
            if self.kernel == "rbf":
                return math.exp(-self.gamma * sum((x - z) ** 2))
            if self.kernel == "poly":
                return (self.gamma * np.dot(x, z) + self.coef0) ** self.degree
            return np.dot(x, z)

        return np.array([[k(x, z) for z in B] for x in A])

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = r[i]
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.array([1 if f > 0 else -1 for f in self.decision_function(X)])

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: self-contained SMO with updated residuals
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        beta, r = np.zeros(len(y)), y.astype(float)
        top, bottom = np.maximum(0, self.C * y), np.minimum(0, self.C * y)
        for _ in range(200000):
            i = np.argmax(np.where(beta < top - 1e-12, r, -np.inf))
            j = np.argmin(np.where(beta > bottom + 1e-12, r, np.inf))
            if r[i] - r[j] < 1e-6:
                break
            eta = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
            t = min((r[i] - r[j]) / eta, top[i] - beta[i], beta[j] - bottom[j])
            beta[i] += t
            beta[j] -= t
            r -= t * (K[i] - K[j])
        alpha = beta * y
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: second-order choice of j
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        beta, r = np.zeros(len(y)), y.astype(float)
        top, bottom = np.maximum(0, self.C * y), np.minimum(0, self.C * y)
        for _ in range(200000):
            i = np.argmax(np.where(beta < top - 1e-12, r, -np.inf))
            j = np.argmin(np.where(beta > bottom + 1e-12, r, np.inf))
            if r[i] - r[j] < 1e-6:
                break
            etas = np.maximum(K[i, i] + np.diag(K) - 2 * K[i], 1e-12)
            j = np.argmax(
                np.where((beta > bottom + 1e-12) & (r < r[i]), (r[i] - r) ** 2 / etas, -1)
            )
            eta = etas[j]
            t = min((r[i] - r[j]) / eta, top[i] - beta[i], beta[j] - bottom[j])
            beta[i] += t
            beta[j] -= t
            r -= t * (K[i] - K[j])
        alpha = beta * y
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return 2 * (self.decision_function(X) > 0).astype(int) - 1

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: upper end of the bias interval, support vectors reversed
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = r[j]
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6][::-1]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return 1 - np.count_nonzero(self.predict(X) != y) / len(y)


# %% right svm_fit: SLSQP on the dual
from scipy.optimize import minimize


class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        Q = np.outer(y, y) * K
        scale = max(1.0, np.abs(Q).max())
        alpha = np.zeros(len(y))
        for _ in range(3):
            alpha = minimize(
                lambda a: (a @ Q @ a / 2 - a.sum()) / scale,
                alpha,
                jac=lambda a: (Q @ a - 1) / scale,
                bounds=[(0, self.C)] * len(y),
                method="SLSQP",
                constraints={
                    "type": "eq",
                    "fun": lambda a: a @ y,
                    "jac": lambda a: y.astype(float),
                },
                options={"ftol": 1e-16, "maxiter": 2000},
            ).x
        # the optimal b minimises the hinge loss, and one of the residuals always does
        r = y - K @ (alpha * y)
        self.b = min(r, key=lambda b: np.maximum(0, y * (r - b)).sum())
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: primal-dual interior point
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        n, C = len(y), self.C
        Q = np.outer(y, y) * K
        alpha, room, u, v, b = np.full(n, C / 2), np.full(n, C / 2), np.ones(n), np.ones(n), 0.0
        for _ in range(200):
            mu = 0.2 * (alpha @ u + room @ v) / (2 * n)
            if mu < 1e-13 and abs(Q @ alpha - 1 + b * y - u + v).max() < 1e-7:
                break
            M = np.block(
                [
                    [Q + np.diag(u / alpha + v / room + 1e-10), y[:, None]],
                    [y[None, :], np.zeros((1, 1))],
                ]
            )
            step = np.linalg.solve(
                M, np.append(1 - Q @ alpha - b * y + mu / alpha - mu / room, -alpha @ y)
            )
            d = step[:n]
            du, dv = (mu - u * d) / alpha - u, (mu + v * d) / room - v
            t = 1 / max(1, 1.02 * np.max(-np.concatenate([d / alpha, -d / room, du / u, dv / v])))
            alpha, room, u, v, b = (
                alpha + t * d,
                room - t * d,
                u + t * du,
                v + t * dv,
                b + t * step[n],
            )
        self.b = b
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: accelerated projected gradient with restarts
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)

        def project(v):
            knots = np.sort(np.concatenate([v * y, (v - self.C) * y]))
            sums = np.clip(v - knots[:, None] * y, 0, self.C) @ y
            return np.clip(v - np.interp(0, -sums, knots) * y, 0, self.C)

        Q = np.outer(y, y) * K
        L = np.linalg.eigvalsh(Q)[-1] + 1e-9
        alpha = z = np.zeros(len(y))
        age = 0
        for _ in range(200000):
            new = project(z + (1 - Q @ z) / L)
            done = L * np.abs(new - z).max() < 1e-7
            age = 0 if (z - new) @ (new - alpha) > 0 else age + 1
            alpha, z = new, new + age / (age + 3) * (new - alpha)
            if done:
                break
        # the optimal b minimises the hinge loss, and one of the residuals always does
        r = y - K @ (alpha * y)
        self.b = min(r, key=lambda b: np.maximum(0, y * (r - b)).sum())
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: augmented Lagrangian with bounded least squares
from scipy.optimize import lsq_linear


class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        n = len(y)
        H = np.outer(y, y) * (K + 10) + 1e-4 * np.eye(n)
        U = np.linalg.cholesky(H).T
        alpha, b = np.zeros(n), 0.0
        for _ in range(3000):
            target = np.linalg.solve(U.T, 1 - b * y + 1e-4 * alpha)
            new = lsq_linear(
                U, target, bounds=(0, self.C), method="bvls", tol=1e-14, max_iter=1000
            ).x
            b += 10 * (new @ y)
            change, alpha = np.abs(new - alpha).max(), new
            if change < 1e-5 and abs(alpha @ y) < 1e-9:
                break
        # the optimal b minimises the hinge loss, and one of the residuals always does
        r = y - K @ (alpha * y)
        self.b = min(r, key=lambda b: np.maximum(0, y * (r - b)).sum())
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: active-set method
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        n = len(y)
        top, bottom = np.maximum(0, self.C * y), np.minimum(0, self.C * y)
        beta = np.zeros(n)
        for _ in range(5000):
            r = y - K @ beta
            i = np.argmax(np.where(beta < top - 1e-11, r, -np.inf))
            j = np.argmin(np.where(beta > bottom + 1e-11, r, np.inf))
            if r[i] - r[j] < 1e-6:
                break
            F = np.flatnonzero((beta < top - 1e-11) & (beta > bottom + 1e-11))
            if len(F) == 0:
                F = np.array([i, j])
            elif np.ptp(r[F]) < 1e-7:
                F = np.append(F, i if r[i] - r[F[0]] > r[F[0]] - r[j] else j)
            M = np.ones((len(F) + 1, len(F) + 1))
            M[:-1, :-1], M[-1, -1] = K[np.ix_(F, F)] + 1e-9 * np.eye(len(F)), 0
            d = np.linalg.solve(M, np.append(r[F], 0))[:-1]
            walls = np.where(d > 0, top[F], bottom[F]) - beta[F]
            beta[F] += min([1.0] + [w / s for w, s in zip(walls, d) if s != 0]) * d
        alpha = beta * y
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: dict of kernels, bias by least primal
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        kernels = {
            "linear": lambda: np.inner(A, B),
            "poly": lambda: np.power(self.gamma * np.inner(A, B) + self.coef0, self.degree),
            "rbf": lambda: np.exp(-self.gamma * ((A[:, None] - B[None]) ** 2).sum(-1)),
        }
        return kernels[self.kernel]()

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = min(r, key=lambda b: primal_objective(alpha, b, y, K, self.C))
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        labels = np.sign(self.decision_function(X))
        labels[labels == 0] = 1
        return labels

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: stops on the duality gap
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if i == j or duality_gap(alpha, (r[i] + r[j]) / 2, y, K, self.C) < 1e-7 * self.C:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% right svm_fit: shuffles the rows, sums kernels in a loop
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        order = np.random.default_rng(0).permutation(len(y))
        X, y = np.asarray(X, float)[order], np.asarray(y, float)[order]
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        f = np.full(len(X), self.b)
        for weight, x in zip(self.beta, self.X):
            if weight:
                f += weight * self.gram(X, x[None, :])[:, 0]
        return f

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit [DistanceNotSquared]: RBF distance not squared
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "euclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit [PolynomialWithoutGamma]: poly ignores gamma
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (A @ B.T + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit: coef0 fixed at 1
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + 1) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit: linear kernel scaled by gamma
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return self.gamma * (A @ B.T)
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit: only 50 steps
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(50):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit: tolerance 0.1
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 0.1:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit [BiasLeftOut]: bias left out of f
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit [VotesWithoutLabels]: weights lack the labels
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit: squeezes a single row to a scalar
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return np.squeeze(self.gram(X, self.X) @ self.beta + self.b)

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit [BiasFromAllSupportVectors]: bias averaged over all support vectors
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = r[alpha > 1e-6].mean()
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit: Gram matrix cached across fits
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        if not hasattr(self, "K"):
            self.K = self.gram(X, X)
        K = self.K
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_fit: centres X in place
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        self.mean = X.mean(axis=0) if self.kernel == "rbf" else 0
        X -= self.mean
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6] + self.mean
        return self

    def decision_function(self, X):
        return self.gram(X - self.mean, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_bias [MeanOfNothing]: NaN with no free vector
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        r = y - K @ (alpha * y)
        free = (alpha > 1e-8) & (alpha < self.C - 1e-8)
        self.b = r[free].mean()
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_bias [ZeroWithoutFreeVectors]: zero with no free vector
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        r = y - K @ (alpha * y)
        free = (alpha > 1e-8) & (alpha < self.C - 1e-8)
        self.b = r[free].mean() if free.any() else 0.0
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_bias [MeanOverBoundedVectors]: falls back on the mean over support vectors
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        r = y - K @ (alpha * y)
        free = (alpha > 1e-8) & (alpha < self.C - 1e-8)
        self.b = r[free].mean() if free.any() else r[alpha > 1e-6].mean()
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_bias: falls back on the middle of all residuals
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        r = y - K @ (alpha * y)
        free = (alpha > 1e-8) & (alpha < self.C - 1e-8)
        self.b = r[free].mean() if free.any() else (r.max() + r.min()) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_support [RowNumbersKept]: row numbers, not rows
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = np.flatnonzero(alpha > 1e-6)
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_support [OnlyFreeVectorsKept]: free vectors only
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[(alpha > 1e-6) & (alpha < self.C - 1e-6)]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_support [OnlyPositiveVectorsKept]: threshold on beta drops class -1
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[self.beta > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_support: threshold 1e-3
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-3]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_predict [SignAsLabel]: np.sign gives 0
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.sign(self.decision_function(X))

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_predict [ZeroOrOne]: predicts 0 and 1
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_predict: score in per cent
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return 100 * np.mean(self.predict(X) == y)


# %% wrong svm_fit [FitReturnsNothing]: fit returns None
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


# %% wrong svm_predict [ScoreOverTrainingRows]: score divides by the training size
class KernelSVM:
    def __init__(self, kernel="rbf", C=1.0, gamma=1.0, degree=3, coef0=1):
        self.kernel, self.C, self.gamma, self.degree, self.coef0 = kernel, C, gamma, degree, coef0

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "poly":
            return (self.gamma * (A @ B.T) + self.coef0) ** self.degree
        return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))

    def fit(self, X, y):
        K = self.gram(X, X)
        alpha = np.zeros(len(y))
        for _ in range(100000):
            i, j = violating_pair(alpha, y, K, self.C)
            r = y - K @ (alpha * y)
            if r[i] - r[j] < 1e-5:
                break
            alpha = smo_step(alpha, y, K, self.C, i, j)
            alpha[alpha < 1e-12] = 0
            alpha[alpha > self.C - 1e-12] = self.C
        self.b = (r[i] + r[j]) / 2
        self.X, self.beta = X.copy(), alpha * y
        self.support_vectors_ = X[alpha > 1e-6]
        return self

    def decision_function(self, X):
        return self.gram(X, self.X) @ self.beta + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X, y):
        return np.sum(self.predict(X) == y) / len(self.X)
