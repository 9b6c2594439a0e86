"""Synthetic, model-labelled answers to 05_dual_svm, which `ksvm audit` reads."""


# %% right dual_objective: a double loop
def dual_objective(alpha, y, K):
    total = sum(alpha)
    for i in range(len(y)):
        for j in range(len(y)):
            total -= alpha[i] * alpha[j] * y[i] * y[j] * K[i][j] / 2
    return total


# %% right dual_objective: outer products
def dual_objective(a, labels, G):
    return float(np.sum(a) - np.sum(np.outer(a, a) * np.outer(labels, labels) * G) / 2)


# %% right dual_objective: einsum in a lambda
dual_objective = lambda a, y, K: a.sum() - 0.5 * np.einsum("i,j,i,j,ij", a, a, y, y, K)


# %% right dual_objective: np.matrix, giving a 1 x 1 result
def dual_objective(alpha, y, K):
    v = np.matrix(alpha * y).T
    return alpha.sum() - 0.5 * v.T * np.matrix(K) * v


# %% right dual_objective: one triangle, by symmetry
def dual_objective(alpha, y, K):
    terms = np.outer(alpha * y, alpha * y) * K
    return math.fsum(alpha) - np.triu(terms, 1).sum() - np.trace(terms) / 2


# %% wrong dual_objective [half_lost]: with outer products
def dual_objective(alpha, y, K):
    return alpha.sum() - (np.outer(alpha * y, alpha * y) * K).sum()


# %% wrong dual_objective: skips the diagonal
def dual_objective(alpha, y, K):
    return alpha.sum() - np.triu(np.outer(alpha * y, alpha * y) * K, 1).sum()


# %% wrong dual_objective: never below zero
def dual_objective(alpha, y, K):
    return abs(alpha.sum() - 0.5 * (alpha * y) @ K @ (alpha * y))


# %% wrong dual_objective: rounded
def dual_objective(alpha, y, K):
    return round(alpha.sum() - 0.5 * (alpha * y) @ K @ (alpha * y), 4)


# %% right dual_gradient: a list from loops
def dual_gradient(alpha, y, K):
    n = len(y)
    return [1 - y[i] * sum(alpha[j] * y[j] * K[i, j] for j in range(n)) for i in range(n)]


# %% right dual_gradient: the matrix Q
def dual_gradient(alpha, y, K):
    return np.ones_like(alpha) - (np.diag(y) @ K @ np.diag(y)).dot(alpha)


# %% right dual_gradient: a column
def dual_gradient(alpha, y, K):
    return 1 - y[:, None] * (K @ (alpha * y)[:, None])


# %% right dual_gradient: y times the residual
dual_gradient = lambda a, y, K: y * (y - np.einsum("j,j,ji->i", a, y, K))


# %% right dual_gradient: central differences, exact for a quadratic
def dual_gradient(alpha, y, K):
    W = lambda a: dual_objective(a, y, K)
    return tuple((W(alpha + e) - W(alpha - e)) / 0.02 for e in 0.01 * np.eye(len(y)))


# %% wrong dual_gradient [inner_label_lost]: in a loop
def dual_gradient(alpha, y, K):
    return [1 - y[i] * np.sum(alpha * K[i]) for i in range(len(y))]


# %% wrong dual_gradient: stored in the labels' integer type
def dual_gradient(alpha, y, K):
    gradient = np.zeros_like(y)
    gradient[:] = 1 - y * (K @ (alpha * y))
    return gradient


# %% wrong dual_gradient: cut off at zero, like a hinge
def dual_gradient(alpha, y, K):
    return np.maximum(0, 1 - y * (K @ (alpha * y)))


# %% wrong dual_gradient: overwrites alpha
def dual_gradient(alpha, y, K):
    alpha *= y
    return 1 - y * (K @ alpha)


# %% right dual_step: in place on a copy
def dual_step(alpha, y, K, lr, C):
    new = alpha.copy()
    new += lr * (1 - (np.outer(y, y) * K) @ alpha)
    return project(new, y, C)


# %% right dual_step: lists
def dual_step(alpha, y, K, lr, C):
    moved = [a + lr * g for a, g in zip(alpha, dual_gradient(alpha, y, K))]
    return list(project(moved, list(y), C))


# %% right dual_step: columns throughout
def dual_step(alpha, y, K, lr, C):
    a, t = alpha.reshape(-1, 1), y.reshape(-1, 1)
    return project(a + lr * (1 - t * (K @ (a * t))), t, C).reshape(-1, 1)


# %% right dual_step: its own projection, by bisection
def dual_step(alpha, y, K, lr, C):
    moved = alpha + lr * dual_gradient(alpha, y, K)
    high = np.abs(moved).max() + C
    low = -high
    for _ in range(50):
        shift = (low + high) / 2
        result = np.clip(moved - shift * y, 0, C)
        low, high = (shift, high) if result @ y > 0 else (low, shift)
    return result


# %% right dual_step: descent on -W, with keywords
def dual_step(a, y, K, eta, C):
    downhill = y * (K @ (a * y)) - 1
    return project(alpha=a - eta * downhill, y=y, C=C)


# %% wrong dual_step [no_upper_bound]: a huge C
def dual_step(alpha, y, K, lr, C):
    return project(alpha + lr * dual_gradient(alpha, y, K), y, 1e5)


# %% wrong dual_step: overwrites alpha
def dual_step(alpha, y, K, lr, C):
    alpha += lr * dual_gradient(alpha, y, K)
    return project(alpha, y, C)


# %% wrong dual_step: C taken as 1
def dual_step(alpha, y, K, lr, C):
    return project(alpha + lr * dual_gradient(alpha, y, K), y, 1.0)


# %% wrong dual_step: shift, then clip
def dual_step(alpha, y, K, lr, C):
    moved = alpha + lr * dual_gradient(alpha, y, K)
    return np.clip(moved - np.mean(moved * y) * y, 0, C)


# %% wrong dual_step [gradient_projected]: projects the gradient
def dual_step(alpha, y, K, lr, C):
    return alpha + lr * project(dual_gradient(alpha, y, K), y, C)


# %% right compute_bias: the first free vector, with a margin of 1e-3
def compute_bias(alpha, y, K, C):
    for i, a in enumerate(alpha):
        if 1e-3 < a < C - 1e-3:
            return y[i] - sum(alpha[j] * y[j] * K[i][j] for j in range(len(y)))


# %% right compute_bias: the last free vector, with a margin of 1e-12, in an array
def compute_bias(alpha, y, K, C):
    i = np.flatnonzero((alpha > 1e-12) & (alpha < C - 1e-12))[-1:]
    return y[i] - K[i] @ (alpha * y)


# %% right compute_bias: the median, with a relative margin
def compute_bias(alpha, y, K, C):
    free = np.abs(alpha / C - 0.5) < 0.499
    return np.median(y[free] - (alpha * y) @ K[:, free])


# %% right compute_bias: the vector furthest from both bounds
def compute_bias(alpha, y, K, C):
    i = np.argmax(alpha * (C - alpha))
    return y[i] * dual_gradient(alpha, y, K)[i]


# %% right compute_bias: isclose, and the inner sum over support vectors
def compute_bias(alpha, y, K, C):
    support = ~np.isclose(alpha, 0)
    free = support & ~np.isclose(alpha, C)
    return float(np.mean(y[free] - K[np.ix_(free, support)] @ (alpha * y)[support]))


# %% right compute_bias: exact comparison, through decision_function
def compute_bias(alpha, y, K, C):
    free = (alpha != 0) & (alpha != C)
    return (y[free] - decision_function(K[free], alpha, y, 0)).mean()


# %% wrong compute_bias [all_support_vectors]: in a loop
def compute_bias(alpha, y, K, C):
    return np.mean([y[i] - K[i] @ (alpha * y) for i in range(len(y)) if alpha[i] > 0])


# %% wrong compute_bias [free_mask_in_inner_sum]: from one free vector's row, averaged
def compute_bias(alpha, y, K, C):
    free = np.flatnonzero((alpha > 1e-8) & (alpha < C - 1e-8))
    return np.mean([y[i] - np.sum(alpha[free] * y[free] * K[i, free]) for i in free])


# %% wrong compute_bias [largest_alpha]: the largest alpha
def compute_bias(alpha, y, K, C):
    return (y - K @ (alpha * y))[alpha.argmax()]


# %% wrong compute_bias: C taken as 1
def compute_bias(alpha, y, K, C):
    return np.mean((y - K @ (alpha * y))[(alpha > 0) & (alpha < 1)])


# %% wrong compute_bias: only free vectors of class +1
def compute_bias(alpha, y, K, C):
    return np.mean((y - K @ (alpha * y))[(alpha > 0) & (alpha < C) & (y > 0)])


# %% wrong compute_bias [between_the_nearest_scores]: halfway between the classes' extreme scores
def compute_bias(alpha, y, K, C):
    scores = K @ (alpha * y)
    return -(scores[y < 0].max() + scores[y > 0].min()) / 2


# %% right decision_function: loops
def decision_function(K_new, alpha, y, b):
    return [b + sum(a * t * k for a, t, k in zip(alpha, y, row)) for row in K_new]


# %% right decision_function: broadcasting
def decision_function(K_new, alpha, y, b):
    return (K_new * alpha * y).sum(axis=1) + b


# %% right decision_function: support vectors only
def decision_function(K_new, alpha, y, b):
    support = alpha > 1e-5
    return (alpha * y)[support] @ K_new[:, support].T + b


# %% right decision_function: a column from np.matrix
def decision_function(K_new, alpha, y, b):
    return np.matrix(K_new) * np.matrix(alpha * y).T + b


# %% right decision_function: einsum, squeezed
decision_function = lambda G, a, t, bias: np.squeeze(np.einsum("mn,n,n->m", G, a, t) + bias)


# %% wrong decision_function: the mean for the sum
def decision_function(K_new, alpha, y, b):
    return (K_new * alpha * y).mean(axis=1) + b


# %% wrong decision_function: guesses the orientation, wrongly when square
def decision_function(K_new, alpha, y, b):
    return (alpha * y) @ (K_new if len(K_new) == len(y) else K_new.T) + b


# %% wrong decision_function: clipped to the kerbs
def decision_function(K_new, alpha, y, b):
    return np.clip(K_new @ (alpha * y) + b, -1, 1)


# %% right fit_dual: all inline, returning a list of lists
def fit_dual(K, y, C, lr, n_steps):
    Q, alpha = np.outer(y, y) * K, np.zeros(len(y))
    for _ in range(n_steps):
        alpha = project(alpha + lr * (1 - Q @ alpha), y, C)
    i = np.flatnonzero((alpha > 0) & (alpha < C))[0]
    return [alpha.tolist(), [y[i] - K[i] @ (alpha * y)]]


# %% right fit_dual: a random feasible start
def fit_dual(K, y, C, lr, n_steps):
    alpha = project(np.random.default_rng().uniform(0, C, len(y)), y, C)
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, lr, C)
    return alpha.reshape(-1, 1), compute_bias(alpha, y, K, C)


# %% right fit_dual: starts in the far corner, stops when alpha rests
def fit_dual(K, y, C, lr, n_steps):
    alpha = project(np.full(len(y), C), y, C)
    for _ in range(n_steps):
        alpha, before = dual_step(alpha, y, K, lr, C), alpha
        if np.abs(alpha - before).max() < 1e-5:
            break
    return alpha, compute_bias(alpha, y, K, C)


# %% right fit_dual: stops when the objective rests
def fit_dual(K, y, C, lr, n_steps):
    alpha, height = np.zeros(len(y)), 0.0
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, lr, C)
        height, before = dual_objective(alpha, y, K), height
        if height - before < 1e-6:
            break
    i = np.argmax(alpha * (C - alpha))
    return alpha, y[i] - K[i] @ (alpha * y)


# %% right fit_dual: a general solver from SciPy
def fit_dual(K, y, C, lr, n_steps):
    from scipy.optimize import minimize

    alpha = minimize(
        lambda a: -dual_objective(a, y, K),
        np.zeros(len(y)),
        jac=lambda a: -dual_gradient(a, y, K),
        bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda a: a @ y, "jac": lambda a: 1.0 * y},
        method="SLSQP",
        tol=1e-10,
    ).x
    free = (alpha > 1e-6) & (alpha < C - 1e-6)
    return alpha, np.mean((y - K @ (alpha * y))[free])


# %% wrong fit_dual [steps_discarded]: with a bias of zero
def fit_dual(K, y, C, lr, n_steps):
    return np.zeros(len(y)), 0.0


# %% wrong fit_dual: a fixed learning rate
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, 0.01, C)
    return alpha, compute_bias(alpha, y, K, C)


# %% wrong fit_dual: always ten steps
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(10):
        alpha = dual_step(alpha, y, K, lr, C)
    return alpha, compute_bias(alpha, y, K, C)


# %% wrong fit_dual: the bias from all points
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, lr, C)
    return alpha, np.mean(y - K @ (alpha * y))


# %% wrong fit_dual: alpha rounded to three places
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = dual_step(alpha, y, K, lr, C)
    return alpha.round(3), compute_bias(alpha, y, K, C)


# %% right dual_objective: upper triangle only, summed with math.fsum
def dual_objective(alpha, y, K):
    terms = []
    for i in range(len(y)):
        terms.append(alpha[i] - 0.5 * alpha[i] ** 2 * K[i][i])
        for j in range(i + 1, len(y)):
            terms.append(-alpha[i] * alpha[j] * y[i] * y[j] * K[i][j])
    return math.fsum(terms)


# %% right dual_objective: einsum, with input validation
def dual_objective(alpha, y, K):
    if K.shape != (len(alpha), len(alpha)) or not np.allclose(K, K.T):
        raise ValueError("K must be a symmetric n by n matrix")
    assert set(np.unique(y)) == {-1, 1}
    return np.einsum("i->", alpha) - np.einsum("i,j,i,j,ij->", alpha, alpha, y, y, K) / 2


# %% right dual_objective: column vectors and item
def dual_objective(alpha, y, K):
    a = alpha.reshape(-1, 1)
    Y = np.diag(y)
    return (np.ones_like(a).T @ a - 0.5 * a.T @ Y @ K @ Y @ a).item()


# %% right dual_objective: blocks by class, with a helper
def _block(alpha, K, rows, cols):
    return alpha[rows] @ K[np.ix_(rows, cols)] @ alpha[cols]


def dual_objective(alpha, y, K):
    p, m = np.where(y > 0)[0], np.where(y < 0)[0]
    return (
        sum(alpha) - (_block(alpha, K, p, p) + _block(alpha, K, m, m)) / 2 + _block(alpha, K, p, m)
    )


# %% right dual_objective: scipy sparse diagonal and a trace
from scipy import sparse


def dual_objective(alpha, y, K):
    D = sparse.diags(np.asarray(y, dtype=float))
    Q = D @ (D @ K).T
    return np.sum(alpha) - 0.5 * np.trace(Q @ np.outer(alpha, alpha))


# %% wrong dual_objective: skips entries that are not positive, wrong for an infeasible alpha with negative entries
def dual_objective(alpha, y, K):
    sv = alpha > 0
    v = alpha[sv] * y[sv]
    return alpha[sv].sum() - 0.5 * v @ K[sv][:, sv] @ v


# %% wrong dual_objective: assumes a unit diagonal, right for RBF and wrong for linear or poly
def dual_objective(alpha, y, K):
    v = alpha * y
    return alpha.sum() - 0.5 * alpha @ alpha - v @ np.triu(K, 1) @ v


# %% wrong dual_objective: doubles the positive class's sum, wrong when alpha is out of balance
def dual_objective(alpha, y, K):
    v = alpha * y
    return 2 * alpha[y == 1].sum() - 0.5 * v @ K @ v


# %% wrong dual_objective: stores the products in an array like y, truncates when labels are integers
def dual_objective(alpha, y, K):
    v = np.zeros_like(y)
    for i in range(len(y)):
        v[i] = alpha[i] * y[i]
    return np.sum(alpha) - 0.5 * v @ K @ v


# %% wrong dual_objective: right value but multiplies the caller's alpha by y in place
def dual_objective(alpha, y, K):
    total = alpha.sum()
    alpha *= y
    return total - 0.5 * alpha @ K @ alpha


# %% right dual_gradient: a list from nested comprehensions
def dual_gradient(alpha, y, K):
    return [1 - yi * sum(a * yj * k for a, yj, k in zip(alpha, y, row)) for yi, row in zip(y, K)]


# %% right dual_gradient: a column, in other words
def dual_gradient(alpha, y, K):
    Q = np.outer(y, y) * K
    return np.ones((len(y), 1)) - Q @ np.reshape(alpha, (-1, 1))


# %% right dual_gradient: central differences with step 1, exact for a quadratic
def dual_gradient(alpha, y, K):
    return np.array(
        [
            (dual_objective(alpha + e, y, K) - dual_objective(alpha - e, y, K)) / 2
            for e in np.eye(len(y))
        ]
    )


# %% right dual_gradient: BLAS symmetric product
from scipy.linalg.blas import dsymv


def dual_gradient(alpha, y, K):
    scores = dsymv(1.0, K, alpha * y)
    return np.where(y > 0, 1 - scores, 1 + scores)


# %% right dual_gradient: accumulates over the nonzero alphas
def dual_gradient(alpha, y, K):
    g = np.ones(len(alpha))
    for j in np.flatnonzero(alpha):
        g -= alpha[j] * y[j] * y * K[:, j]
    return g


# %% wrong dual_gradient: ones_like(y) truncates when labels are integers
def dual_gradient(alpha, y, K):
    g = np.ones_like(y)
    for i in range(len(y)):
        g[i] = 1 - y[i] * np.dot(alpha * y, K[i])
    return g


# %% wrong dual_gradient: sums over alpha > 0 only, wrong with negative entries
def dual_gradient(alpha, y, K):
    sv = alpha > 1e-12
    return 1 - y * (K[:, sv] @ (alpha * y)[sv])


# %% wrong dual_gradient: takes K_ii to be 1, wrong for linear and poly kernels
def dual_gradient(alpha, y, K):
    off = K - np.diag(np.diag(K))
    return 1 - alpha - y * (off @ (alpha * y))


# %% wrong dual_gradient [gradient_without_labels]: broadcasting puts both labels on j, wrong whenever the labels are mixed
def dual_gradient(alpha, y, K):
    return 1 - (y * K * y) @ alpha


# %% wrong dual_gradient: right value but overwrites the caller's K
def dual_gradient(alpha, y, K):
    Q = np.asarray(K, dtype=float)
    Q *= np.outer(y, y)
    return 1 - Q @ alpha


# %% right dual_step: copies, then adds in place
def dual_step(alpha, y, K, lr, C):
    new = np.array(alpha, dtype=float)
    new += lr * np.ravel(dual_gradient(alpha, y, K))
    return project(alpha=new, y=y, C=C)


# %% right dual_step: affine map, returned as a list
def dual_step(alpha, y, K, lr, C):
    M = np.eye(len(y)) - lr * np.outer(y, y) * K
    return project(M @ alpha + lr, y, C).tolist()


# %% right dual_step: loop from the old alpha, with validation
def dual_step(alpha, y, K, lr, C):
    if lr < 0 or C <= 0:
        raise ValueError("lr must not be negative and C must be positive")
    moved = []
    for i in range(len(alpha)):
        moved.append(alpha[i] + lr * (1 - y[i] * np.sum(alpha * y * K[i])))
    return project(moved, y, C)


# %% right dual_step: descends the negated objective, asserts feasibility of the result
def dual_step(alpha, y, K, lr, C):
    loss_gradient = -np.ravel(dual_gradient(alpha, y, K))
    alpha = project(alpha - lr * loss_gradient, y, C)
    assert abs(alpha @ y) < 1e-6 * max(1, C) and alpha.min() >= 0 and alpha.max() <= C
    return alpha


# %% right dual_step: removes the gradient's part along y first, which the projection ignores anyway
def dual_step(alpha, y, K, lr, C):
    g = np.ravel(dual_gradient(alpha, y, K))
    g = g - y * (g @ y) / len(y)
    return project(alpha + lr * g, y, C)


# %% wrong dual_step [clipped_before_projecting]: clips before projecting, wrong when the step leaves the box
def dual_step(alpha, y, K, lr, C):
    return project(np.clip(alpha + lr * np.ravel(dual_gradient(alpha, y, K)), 0, C), y, C)


# %% wrong dual_step: projects only if the box is broken, out of balance on small interior steps
def dual_step(alpha, y, K, lr, C):
    new = alpha + lr * np.ravel(dual_gradient(alpha, y, K))
    if (new < 0).any() or (new > C).any():
        new = project(new, y, C)
    return new


# %% wrong dual_step [coordinates_in_turn]: updates coordinates one after another, wrong unless K is diagonal
def dual_step(alpha, y, K, lr, C):
    new = alpha.astype(float)
    for i in range(len(new)):
        new[i] += lr * (1 - y[i] * (new * y) @ K[i])
    return project(new, y, C)


# %% wrong dual_step: asarray does not copy, so the caller's float alpha changes
def dual_step(alpha, y, K, lr, C):
    new = np.asarray(alpha, dtype=float)
    new += lr * np.ravel(dual_gradient(alpha, y, K))
    return project(new, y, C)


# %% wrong dual_step: caps lr at 1/lambda_max, wrong for a larger lr
def dual_step(alpha, y, K, lr, C):
    lr = min(lr, 1 / np.linalg.norm(K, 2))
    return project(alpha + lr * np.ravel(dual_gradient(alpha, y, K)), y, C)


# %% right compute_bias: the first free vector
def compute_bias(alpha, y, K, C):
    for i, a in enumerate(alpha):
        if 1e-6 < a < C - 1e-6:
            return y[i] - sum(alpha[j] * y[j] * K[i, j] for j in range(len(y)))
    raise ValueError("no free support vector")


# %% right compute_bias: the vector farthest from both bounds
def compute_bias(alpha, y, K, C):
    i = np.argmax(np.minimum(alpha, C - alpha))
    return float(y[i] - K[i] @ (alpha * y))


# %% right compute_bias: median through the gradient
import statistics


def compute_bias(alpha, y, K, C):
    votes = y * np.ravel(dual_gradient(alpha, y, K))
    free = ~(np.isclose(alpha, 0) | np.isclose(alpha, C, rtol=0))
    return statistics.median(votes[free].tolist())


# %% right compute_bias: mean weighted by alpha (C - alpha)
def compute_bias(alpha, y, K, C):
    return np.average(y - K @ (alpha * y), weights=alpha * (C - alpha))


# %% right compute_bias: masked array
def compute_bias(alpha, y, K, C):
    votes = np.ma.masked_where((alpha <= 0.001) | (alpha >= C - 0.001), y - K.dot(alpha * y))
    return votes.mean()


# %% wrong compute_bias [free_mask_in_inner_sum]: inner sum over free vectors only, wrong when some are bounded
def compute_bias(alpha, y, K, C):
    f = (alpha > 1e-8) & (alpha < C - 1e-8)
    return np.mean(y[f] - K[np.ix_(f, f)] @ (alpha * y)[f])


# %% wrong compute_bias: takes the largest alpha as the cap, fails when none is bounded and the free ones are equal
def compute_bias(alpha, y, K, C):
    f = (alpha > 1e-8) & (alpha < alpha.max() - 1e-8)
    return np.mean((y - K @ (alpha * y))[f])


# %% wrong compute_bias: averages one mean per class, NaN when all free vectors are in one class
def compute_bias(alpha, y, K, C):
    votes = y - K @ (alpha * y)
    f = (alpha > 1e-8) & (alpha < C - 1e-8)
    return (votes[f & (y == 1)].mean() + votes[f & (y == -1)].mean()) / 2


# %% wrong compute_bias: margin of 5% of C, finds no free vector when C is large and the alphas are small
def compute_bias(alpha, y, K, C):
    f = (alpha > 0.05 * C) & (alpha < 0.95 * C)
    return np.mean((y - K @ (alpha * y))[f])


# %% right decision_function: a list, row by row
def decision_function(K_new, alpha, y, b):
    return [math.fsum(row * alpha * y) + b for row in K_new]


# %% right decision_function: support vectors only, in other words
def decision_function(K_new, alpha, y, b):
    scores = np.full(K_new.shape[0], float(b))
    for j in np.nonzero(alpha)[0]:
        scores += alpha[j] * y[j] * K_new[:, j]
    return scores


# %% right decision_function: the bias as one more column, result a column
def decision_function(K_new, alpha, y, b):
    return np.c_[K_new, np.ones(len(K_new))] @ np.append(alpha * y, b)[:, None]


# %% right decision_function: votes for minus votes against
def decision_function(K_new, alpha, y, b):
    K_new = np.atleast_2d(K_new)
    assert K_new.shape[1] == len(alpha) == len(y), "one column per training point"
    return K_new[:, y == 1] @ alpha[y == 1] - K_new[:, y == -1] @ alpha[y == -1] + b


# %% right decision_function: apply_along_axis
def decision_function(K_new, alpha, y, b):
    return np.apply_along_axis(lambda k: np.inner(k, np.multiply(alpha, y)) + b, 1, K_new)


# %% wrong decision_function: guesses the orientation, wrong when m equals n and K_new is not symmetric
def decision_function(K_new, alpha, y, b):
    if K_new.shape[0] == len(alpha):
        K_new = K_new.T
    return K_new @ (alpha * y) + b


# %% wrong decision_function: bias inside the weighted sum, wrong when b is not 0
def decision_function(K_new, alpha, y, b):
    return (K_new + b) @ (alpha * y)


# %% wrong decision_function: integer labels give an integer result array
def decision_function(K_new, alpha, y, b):
    out = np.zeros(len(K_new), dtype=y.dtype)
    for i, row in enumerate(K_new):
        out[i] = row @ (alpha * y) + b
    return out


# %% wrong decision_function: loops over the number of rows twice, wrong unless m equals n
def decision_function(K_new, alpha, y, b):
    m = len(K_new)
    return np.array([sum(alpha[j] * y[j] * K_new[i, j] for j in range(m)) + b for i in range(m)])


# %% wrong decision_function: right scores but overwrites K_new
def decision_function(K_new, alpha, y, b):
    K_new *= alpha * y
    return K_new.sum(axis=1) + b


# %% right fit_dual: early stop, with a print
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for step in range(n_steps):
        new = np.ravel(dual_step(alpha, y, K, lr, C))
        if np.max(np.abs(new - alpha)) < 1e-12:
            print("converged after", step, "steps")
            break
        alpha = new
    return alpha, compute_bias(alpha, y, K, C)


# %% right fit_dual: random feasible start, result as a list
def fit_dual(K, y, C, lr, n_steps):
    alpha = project(np.random.default_rng(1).uniform(0, min(C, 1) / 10, y.size), y, C)
    for _ in range(n_steps):
        alpha = np.ravel(dual_step(alpha, y, K, lr, C))
    return [alpha, compute_bias(alpha, y, K, C)]


# %% right fit_dual: reduce and a named tuple
from collections import namedtuple
from functools import reduce

Fit = namedtuple("Fit", "alpha b")


def fit_dual(K, y, C, lr, n_steps):
    alpha = reduce(
        lambda a, _: np.ravel(dual_step(a, y, K, lr, C)), range(n_steps), np.zeros(y.shape)
    )
    return Fit(alpha, compute_bias(alpha, y, K, C))


# %% right fit_dual: accelerated projected gradient with restarts
def fit_dual(K, y, C, lr, n_steps):
    alpha = ahead = np.zeros(len(y))
    t = 1
    for _ in range(n_steps):
        new = project(ahead + lr * (1 - y * (K @ (ahead * y))), y, C)
        if (new - ahead) @ (new - alpha) < 0:
            t = 1
        ahead = new + (t - 1) / (t + 2) * (new - alpha)
        alpha, t = new, t + 1
    return alpha, compute_bias(alpha, y, K, C)


# %% right fit_dual: self-contained, with a generator of iterates
import itertools


def _climb(Q, y, C, lr):
    alpha = np.zeros(len(y))
    while True:
        yield alpha
        alpha = project(alpha + lr * (1 - Q @ alpha), y, C)


def fit_dual(K, y, C, lr, n_steps):
    alpha = next(itertools.islice(_climb(K * np.outer(y, y), y, C, lr), n_steps, None))
    i = np.argmin(np.abs(alpha - C / 2))
    return alpha, y[i] - K[i] @ (alpha * y)


# %% wrong fit_dual: stops as soon as any one alpha stands still, wrong once one sits at a bound
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        old, alpha = alpha, np.ravel(dual_step(alpha, y, K, lr, C))
        if np.any(np.abs(alpha - old) < 1e-12):
            break
    return alpha, compute_bias(alpha, y, K, C)


# %% wrong fit_dual: stops when a step is below 1e-3, far from the optimum when lr is small
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        old, alpha = alpha, np.ravel(dual_step(alpha, y, K, lr, C))
        if np.allclose(alpha, old, atol=1e-3):
            break
    return alpha, compute_bias(alpha, y, K, C)


# %% wrong fit_dual: stores each step in an array like y, stuck with integer labels
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros_like(y)
    for _ in range(n_steps):
        alpha[:] = np.ravel(dual_step(alpha, y, K, lr, C))
    return alpha, compute_bias(alpha, y, K, C)


# %% wrong fit_dual [fit_bias_from_all_support_vectors]: bias from all support vectors, wrong when some are bounded
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = np.ravel(dual_step(alpha, y, K, lr, C))
    return alpha, np.mean((y - K @ (alpha * y))[alpha > 1e-8])


# %% wrong fit_dual [clipped_then_projected]: clips in the loop and projects at the end, wrong unless the optimal b is 0
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = np.clip(alpha + lr * np.ravel(dual_gradient(alpha, y, K)), 0, C)
    alpha = project(alpha, y, C)
    return alpha, compute_bias(alpha, y, K, C)


# %% wrong dual_step: projects only when out of balance
def dual_step(alpha, y, K, lr, C):
    new = alpha + lr * dual_gradient(alpha, y, K)
    return new if np.isclose(new @ y, 0) else project(new, y, C)


# %% wrong decision_function: np.full takes the type of b
def decision_function(K_new, alpha, y, b):
    scores = np.full(len(K_new), b)
    for i, row in enumerate(K_new):
        scores[i] += row @ (alpha * y)
    return scores


# %% wrong decision_function: drops alphas under a hundredth
def decision_function(K_new, alpha, y, b):
    sv = alpha > 1e-2
    return K_new[:, sv] @ (alpha * y)[sv] + b


# %% right compute_bias: the median, since no side of the margin holds most support vectors
def compute_bias(alpha, y, K, C):
    return np.median((y - K @ (alpha * y))[alpha > 1e-8])


# %% wrong compute_bias: the median over all points
def compute_bias(alpha, y, K, C):
    return np.median(y - K @ (alpha * y))


# %% right dual_step: clips an alpha that is in the box already
def dual_step(alpha, y, K, lr, C):
    return project(np.clip(alpha, 0, C) + lr * np.ravel(dual_gradient(alpha, y, K)), y, C)


# %% right fit_dual: b as the median over the support vectors
def fit_dual(K, y, C, lr, n_steps):
    alpha = np.zeros(len(y))
    for _ in range(n_steps):
        alpha = np.ravel(dual_step(alpha, y, K, lr, C))
    return alpha, np.median((y - K @ (alpha * y))[alpha > 1e-8])
