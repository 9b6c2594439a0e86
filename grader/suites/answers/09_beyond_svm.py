"""Synthetic, model-labelled answers to 09_beyond_svm, which `ksvm audit` reads."""


# %% right kernel_ridge: solve
def kernel_ridge(K, y, lam):
    return np.linalg.solve(K + lam * np.eye(len(y)), y)


# %% right kernel_ridge: inverse
def kernel_ridge(K, y, lam):
    return np.linalg.inv(K + lam * np.identity(K.shape[0])).dot(y)


# %% right kernel_ridge: Cholesky
from scipy.linalg import cho_factor, cho_solve


def kernel_ridge(K, y, lam):
    return cho_solve(cho_factor(K + np.diag([lam] * len(y))), y)


# %% right kernel_ridge: eigendecomposition
def kernel_ridge(K, y, lam):
    vals, V = np.linalg.eigh(K)
    return V @ (V.T @ y / (vals + lam))


# %% right kernel_ridge: float copy and a loop
def kernel_ridge(K, y, lam):
    A = K.astype(float)
    for i in range(len(A)):
        A[i, i] += lam
    return np.linalg.lstsq(A, y, rcond=None)[0]


# %% right kernel_ridge: Gauss-Jordan on lists
def kernel_ridge(K, y, lam):
    n = len(y)
    M = [[float(K[i][j]) + lam * (i == j) for j in range(n)] + [float(y[i])] for i in range(n)]
    for p in range(n):
        M[p] = [v / M[p][p] for v in M[p]]
        for q in range(n):
            if q != p:
                M[q] = [a - M[q][p] * b for a, b in zip(M[q], M[p])]
    return np.array([row[-1] for row in M])


# %% wrong kernel_ridge [lam_times_n]: n times lambda
def kernel_ridge(K, y, lam):
    return np.linalg.solve(K + len(y) * lam * np.eye(len(y)), y)


# %% wrong kernel_ridge [lam_everywhere]: lambda on every entry
def kernel_ridge(K, y, lam):
    return np.linalg.solve(K + lam, y)


# %% wrong kernel_ridge: normal equations fail for singular K
def kernel_ridge(K, y, lam):
    return np.linalg.pinv(K @ K + lam * K) @ K @ y


# %% wrong kernel_ridge: adds to K in place
def kernel_ridge(K, y, lam):
    K += lam * np.eye(len(y))
    return np.linalg.solve(K, y)


# %% wrong kernel_ridge: integer copy truncates lambda
def kernel_ridge(K, y, lam):
    A = K.copy()
    np.fill_diagonal(A, np.diag(K) + lam)
    return np.linalg.solve(A, y)


# %% wrong kernel_ridge [fitted_values]: fitted values
def kernel_ridge(K, y, lam):
    return K @ np.linalg.solve(K + lam * np.eye(len(y)), y)


# %% right kernel_ridge: column vector
def kernel_ridge(K, y, lam):
    return np.linalg.solve(K + lam * np.eye(len(y)), y.reshape(-1, 1))


# %% wrong kernel_ridge: floor on lambda
def kernel_ridge(K, y, lam):
    return np.linalg.solve(K + max(lam, 1e-3) * np.eye(len(y)), y)


# %% right loo_residuals: closed form
def loo_residuals(K, y, lam):
    G = np.linalg.inv(K + lam * np.eye(len(y)))
    return G @ y / np.diag(G)


# %% right loo_residuals: n fits with a mask
def loo_residuals(K, y, lam):
    n = len(y)
    e = np.zeros(n)
    for i in range(n):
        rest = np.arange(n) != i
        alpha = kernel_ridge(K[np.ix_(rest, rest)], y[rest], lam)
        e[i] = y[i] - K[i, rest] @ alpha
    return e


# %% right loo_residuals: hat matrix
def loo_residuals(K, y, lam):
    H = np.linalg.solve(K + lam * np.eye(len(y)), K)
    return (y - H @ y) / (1 - np.diag(H))


# %% right loo_residuals: eigenvalues
def loo_residuals(K, y, lam):
    vals, V = np.linalg.eigh(K)
    return kernel_ridge(K, y, lam) / (V**2 @ (1 / (vals + lam)))


# %% right loo_residuals: np.delete and a helper
from scipy import linalg


def loo_residuals(K, y, lam):
    def held_out(i):
        A = np.delete(np.delete(K, i, 0), i, 1) + lam * np.eye(len(y) - 1)
        return np.delete(K[i], i) @ linalg.solve(A, np.delete(y, i))

    return y - np.array([held_out(i) for i in range(len(y))])


# %% right loo_residuals: columns of G from kernel_ridge
def loo_residuals(K, y, lam):
    columns = [kernel_ridge(K, unit, lam) for unit in np.eye(len(y))]
    return np.fromiter((g @ y / g[i] for i, g in enumerate(columns)), float)


# %% wrong loo_residuals [diagonal_inverted]: inverse of the diagonal
def loo_residuals(K, y, lam):
    return kernel_ridge(K, y, lam) * (np.diag(K) + lam)


# %% wrong loo_residuals [training_residuals]: training residuals
def loo_residuals(K, y, lam):
    return y - K @ kernel_ridge(K, y, lam)


# %% wrong loo_residuals [residuals_negated]: sign flipped
def loo_residuals(K, y, lam):
    n = len(y)
    e = np.zeros(n)
    for i in range(n):
        rest = np.arange(n) != i
        alpha = kernel_ridge(K[np.ix_(rest, rest)], y[rest], lam)
        e[i] = K[i, rest] @ alpha - y[i]
    return e


# %% wrong loo_residuals: absolute values
def loo_residuals(K, y, lam):
    G = np.linalg.inv(K + lam * np.eye(len(y)))
    return np.abs(G @ y) / np.diag(G)


# %% wrong loo_residuals: zeros_like truncates for integer y
def loo_residuals(K, y, lam):
    n = len(y)
    e = np.zeros_like(y)
    for i in range(n):
        rest = np.arange(n) != i
        alpha = kernel_ridge(K[np.ix_(rest, rest)], y[rest], lam)
        e[i] = y[i] - K[i, rest] @ alpha
    return e


# %% wrong loo_residuals: mean leverage
def loo_residuals(K, y, lam):
    H = K @ np.linalg.inv(K + lam * np.eye(len(y)))
    return (y - H @ y) / (1 - np.trace(H) / len(y))


# %% wrong loo_residuals: rescales lambda for n-1 points
def loo_residuals(K, y, lam):
    n = len(y)
    e = np.zeros(n)
    for i in range(n):
        rest = np.arange(n) != i
        alpha = kernel_ridge(K[np.ix_(rest, rest)], y[rest], lam * (n - 1) / n)
        e[i] = y[i] - K[i, rest] @ alpha
    return e


# %% wrong loo_residuals: skips the last point
def loo_residuals(K, y, lam):
    n = len(y)
    e = np.zeros(n)
    for i in range(n - 1):
        rest = np.arange(n) != i
        alpha = kernel_ridge(K[np.ix_(rest, rest)], y[rest], lam)
        e[i] = y[i] - K[i, rest] @ alpha
    return e


# %% wrong loo_residuals: zeroes the target but keeps the point
def loo_residuals(K, y, lam):
    e = []
    for i in range(len(y)):
        t = y.copy()
        t[i] = 0
        e.append(y[i] - K[i] @ kernel_ridge(K, t, lam))
    return np.array(e)


# %% right best_lam: argmin over a list
x, y, K = wave_data()
lams = [0.0001, 0.001, 0.01, 0.1, 1, 10]
errors = [np.mean(loo_residuals(K, y, lam) ** 2) for lam in lams]
best_lam = lams[np.argmin(errors)]

# %% right best_lam: typed in
best_lam = 0.1

# %% right best_lam: NumPy scalar from logspace
x, y, K = wave_data()
best_lam = min(np.logspace(-4, 1, 6), key=lambda lam: np.linalg.norm(loo_residuals(K, y, lam)))

# %% wrong best_lam [position_of_best]: the position
x, y, K = wave_data()
lams = [0.0001, 0.001, 0.01, 0.1, 1, 10]
errors = [np.mean(loo_residuals(K, y, lam) ** 2) for lam in lams]
best_lam = np.argmin(errors)

# %% wrong best_lam [smallest_lam]: training error
x, y, K = wave_data()
lams = [0.0001, 0.001, 0.01, 0.1, 1, 10]
errors = [np.mean((y - K @ kernel_ridge(K, y, lam)) ** 2) for lam in lams]
best_lam = lams[np.argmin(errors)]

# %% wrong best_lam: the error itself
x, y, K = wave_data()
lams = [0.0001, 0.001, 0.01, 0.1, 1, 10]
errors = [np.mean(loo_residuals(K, y, lam) ** 2) for lam in lams]
best_lam = min(errors)


# %% right center_gram: broadcast means
def center_gram(K):
    return K - K.mean(axis=0)[None, :] - K.mean(axis=1)[:, None] + K.mean()


# %% right center_gram: H K H
def center_gram(K):
    H = np.eye(len(K)) - 1 / len(K)
    return H @ K @ H


# %% right center_gram: loops
def center_gram(K):
    n = len(K)
    m = [sum(row) / n for row in K]
    out = np.zeros((n, n))
    for i in range(n):
        for j in range(n):
            out[i, j] = K[i, j] - m[i] - m[j] + sum(m) / n
    return out


# %% right center_gram: matrix of 1/n
def center_gram(K):
    J = np.full(K.shape, 1 / len(K))
    return K - J @ K - K @ J + J @ K @ J


# %% right center_gram: two passes on a float copy
def center_gram(K):
    A = np.array(K, dtype=float)
    A -= A.mean(0)
    A -= A.mean(1, keepdims=True)
    return A


# %% right center_gram: add.outer
def center_gram(K):
    m = np.average(K, axis=1)
    return K + m.mean() - np.add.outer(m, m)


# %% wrong center_gram [mean_term_lost]: no grand mean
def center_gram(K):
    return K - K.mean(axis=0)[None, :] - K.mean(axis=1)[:, None]


# %% wrong center_gram: grand mean subtracted
def center_gram(K):
    return K - K.mean(axis=0)[None, :] - K.mean(axis=1)[:, None] - K.mean()


# %% wrong center_gram [means_along_one_axis]: both means along the columns
def center_gram(K):
    return K - K.mean(axis=0)[None, :] - K.mean(axis=1) + K.mean()


# %% wrong center_gram: integer output
def center_gram(K):
    n = len(K)
    m = [sum(row) / n for row in K]
    out = np.empty_like(K)
    for i in range(n):
        for j in range(n):
            out[i, j] = K[i, j] - m[i] - m[j] + sum(m) / n
    return out


# %% wrong center_gram: asarray then in place
def center_gram(K):
    A = np.asarray(K, dtype=float)
    A -= A.mean(0)
    A -= A.mean(1, keepdims=True)
    return A


# %% wrong center_gram: elementwise products
def center_gram(K):
    H = np.eye(len(K)) - 1 / len(K)
    return H * K * H


# %% wrong center_gram: divides by n-1
def center_gram(K):
    J = np.ones(K.shape) / (len(K) - 1)
    return K - J @ K - K @ J + J @ K @ J


# %% wrong center_gram [uses_sklearn]: uses scikit-learn
from sklearn.preprocessing import KernelCenterer


def center_gram(K):
    return KernelCenterer().fit_transform(K)


# %% right kernel_pca: eigh and argsort
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[::-1][:n_components]
    return vecs[:, top] * np.sqrt(vals[top])


# %% right kernel_pca: SVD
def kernel_pca(K, n_components):
    U, s, _ = np.linalg.svd(center_gram(K))
    return U[:, :n_components] @ np.diag(s[:n_components] ** 0.5)


# %% right kernel_pca: projects column by column
def kernel_pca(K, n_components):
    Kc = center_gram(K)
    vals, vecs = np.linalg.eigh(Kc)
    return np.column_stack(
        [Kc @ vecs[:, -c] / math.sqrt(vals[-c]) for c in range(1, n_components + 1)]
    )


# %% right kernel_pca: SciPy subset
from scipy.linalg import eigh


def kernel_pca(K, n_components):
    n = len(K)
    vals, vecs = eigh(center_gram(K), subset_by_index=[n - n_components, n - 1])
    return np.fliplr(vecs * np.sqrt(vals))


# %% right kernel_pca: eig with real parts
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eig(center_gram(K))
    pairs = sorted(zip(vals.real, vecs.T.real), key=lambda p: -p[0])
    return np.array([v * l**0.5 for l, v in pairs[:n_components]]).T


# %% right kernel_pca: clips and fixes the signs
def kernel_pca(K, n_components):
    H = np.eye(len(K)) - 1 / len(K)
    vals, vecs = np.linalg.eigh(H @ K @ H)
    Z = (vecs * np.sqrt(vals.clip(0)))[:, ::-1][:, :n_components]
    return Z * np.where(Z[0] < 0, -1, 1)


# %% wrong kernel_pca [not_centered]: not centred
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(K)
    top = np.argsort(vals)[::-1][:n_components]
    return vecs[:, top] * np.sqrt(vals[top])


# %% wrong kernel_pca [eigenvectors_unscaled]: unit eigenvectors
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[::-1][:n_components]
    return vecs[:, top]


# %% wrong kernel_pca [scaled_by_eigenvalue]: no root
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[::-1][:n_components]
    return vecs[:, top] * vals[top]


# %% wrong kernel_pca [weights_for_coordinates]: coefficients, not coordinates
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[::-1][:n_components]
    return vecs[:, top] / np.sqrt(vals[top])


# %% wrong kernel_pca [smallest_first]: columns ascending
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[-n_components:]
    return vecs[:, top] * np.sqrt(vals[top])


# %% wrong kernel_pca: rows as eigenvectors
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[::-1][:n_components]
    return vecs[top].T * np.sqrt(vals[top])


# %% wrong kernel_pca: eigenvalues divided by n
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[::-1][:n_components]
    return vecs[:, top] * np.sqrt(vals[top] / len(K))


# %% wrong kernel_pca: squeezes one component
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    top = np.argsort(vals)[::-1][:n_components]
    return np.squeeze(vecs[:, top] * np.sqrt(vals[top]))


# %% wrong kernel_pca: assumes eig is sorted
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eig(center_gram(K))
    return (vecs[:, :n_components] * np.sqrt(vals[:n_components])).real


# %% wrong kernel_pca: all roots first, NaN spreads
def kernel_pca(K, n_components):
    vals, vecs = np.linalg.eigh(center_gram(K))
    roots = np.sqrt(vals)
    top = np.argsort(roots)[::-1][:n_components]
    return vecs[:, top] * roots[top]


# %% right kept_variance: eigenvalues
X, y, K = ring_data(gamma=2.0)
vals = np.linalg.eigvalsh(center_gram(K))
kept_variance = vals[-2:].sum() / vals.sum()

# %% right kept_variance: variances of the coordinates
X, y, K = ring_data(2.0)
kept_variance = float(kernel_pca(K, 2).var(axis=0).sum() / center_gram(K).diagonal().mean())

# %% right kept_variance: typed to two places
kept_variance = 0.39

# %% wrong kept_variance [total_not_centred]: total from the uncentred trace
X, y, K = ring_data(gamma=2.0)
vals = np.linalg.eigvalsh(center_gram(K))
kept_variance = vals[-2:].sum() / np.trace(K)

# %% wrong kept_variance [per_cent]: per cent
X, y, K = ring_data(gamma=2.0)
vals = np.linalg.eigvalsh(center_gram(K))
kept_variance = 100 * vals[-2:].sum() / vals.sum()

# %% wrong kept_variance: gamma of 1
X, y, K = ring_data(gamma=1.0)
vals = np.linalg.eigvalsh(center_gram(K))
kept_variance = vals[-2:].sum() / vals.sum()
