"""Synthetic, model-labelled answers to 05_dual_svm. `grader.audit.answers` reads them."""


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


# %% wrong dual_step: projects the gradient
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


# %% wrong compute_bias: the largest alpha
def compute_bias(alpha, y, K, C):
    return (y - K @ (alpha * y))[alpha.argmax()]


# %% wrong compute_bias: C taken as 1
def compute_bias(alpha, y, K, C):
    return np.mean((y - K @ (alpha * y))[(alpha > 0) & (alpha < 1)])


# %% wrong compute_bias: only free vectors of class +1
def compute_bias(alpha, y, K, C):
    return np.mean((y - K @ (alpha * y))[(alpha > 0) & (alpha < C) & (y > 0)])


# %% wrong compute_bias: halfway between the classes' extreme scores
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
