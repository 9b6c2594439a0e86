"""Synthetic, model-labelled answers to 04_mercer, which `ksvm audit` reads."""


# %% right is_psd: eigvals and exact symmetry
def is_psd(K):
    if not np.array_equal(K, K.T):
        return False
    w = np.linalg.eigvals(K).real
    return np.all(w >= -1e-8 * max(abs(w)))


# %% right is_psd: a shifted Cholesky
def is_psd(K):
    try:
        np.linalg.cholesky(K + 1e-8 * np.linalg.norm(K, 2) * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return np.allclose(K, K.T)


# %% right is_psd: a shifted Cholesky, scaled by the largest entry
def is_psd(K):
    try:
        scipy.linalg.cholesky(K / np.abs(K).max() + 1e-8 * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return scipy.linalg.issymmetric(K)


# %% right is_psd: loops
def is_psd(M):
    for i in range(len(M)):
        for j in range(i):
            if abs(M[i][j] - M[j][i]) > 1e-6:
                return False
    values = list(scipy.linalg.eigh(M, eigvals_only=True))
    return not any(v < -1e-8 * max(map(abs, values)) for v in values)


# %% right is_psd: a ratio, as 1 or 0
def is_psd(K, tol=1e-8):
    w = np.linalg.eigvalsh((K + K.T) / 2)
    return int(np.allclose(K, K.T) and w[0] / np.abs(w).max() > -tol)


# %% wrong is_psd [tolerance_ignores_scale]: 1e-10
def is_psd(K):
    return np.allclose(K, K.T) and all(np.linalg.eigvals(K).real > -1e-10)


# %% wrong is_psd [strictly_positive]: a plain Cholesky
def is_psd(K):
    try:
        np.linalg.cholesky(K)
    except np.linalg.LinAlgError:
        return False
    return np.allclose(K, K.T)


# %% wrong is_psd: too wide an allowance
def is_psd(K):
    w = np.linalg.eigvalsh(K)
    return np.allclose(K, K.T) and w[0] >= -1e-7 * np.abs(w).max()


# %% wrong is_psd: too narrow an allowance
def is_psd(K):
    w = np.linalg.eigvalsh(K)
    return np.allclose(K, K.T) and w[0] >= -1e-9 * np.abs(w).max()


# %% wrong is_psd: the diagonal only
def is_psd(K):
    return np.allclose(K, K.T) and (np.diag(K) >= 0).all()


# %% wrong is_psd: compares only the first row and column
def is_psd(K):
    w = np.linalg.eigvalsh(K)
    return np.allclose(K[0], K[:, 0]) and w[0] >= -1e-8 * np.abs(w).max()


# %% right negative_direction: eig and argmin
def negative_direction(K):
    w, V = np.linalg.eig(K)
    return V[:, w.argmin()] if w.min() < -1e-8 * abs(w).max() else None


# %% right negative_direction: a long list, pointing the other way
def negative_direction(K):
    if not is_psd(K):
        return (-1e6 * scipy.linalg.eigh(K)[1].T[0]).tolist()


# %% right negative_direction: the sum of all negative directions
def negative_direction(K):
    w, V = np.linalg.eigh(K)
    return None if is_psd(K) else V[:, w < 0].sum(axis=1)


# %% right negative_direction: a very short column
negative_direction = lambda K: None if is_psd(K) else 1e-30 * np.linalg.eigh(K)[1][:, :1]


# %% right negative_direction: a negative diagonal entry if there is one
def negative_direction(K):
    if is_psd(K):
        return None
    if K.diagonal().min() < 0:
        return tuple(int(i == K.diagonal().argmin()) for i in range(len(K)))
    return np.linalg.eigh(-K)[1][:, -1]


# %% wrong negative_direction [witness_tolerance_ignores_scale]: with eig
def negative_direction(K):
    w, V = np.linalg.eig(K)
    return V[:, w.argmin()] if w.min() < -1e-10 else None


# %% wrong negative_direction [eigenvalue_nearest_zero]: the eigenvalue nearest to zero
def negative_direction(K):
    w, V = np.linalg.eigh(K)
    return None if is_psd(K) else V[:, np.abs(w).argmin()]


# %% wrong negative_direction: zeros for None
def negative_direction(K):
    return np.zeros(len(K)) if is_psd(K) else np.linalg.eigh(K)[1][:, 0]


# %% wrong negative_direction: alternating signs
def negative_direction(K):
    return None if is_psd(K) else (-1.0) ** np.arange(len(K))


# %% right sigmoid_counterexample: one point with a negative self-similarity
def sigmoid_counterexample():
    return [[0]], 1, -1


# %% right sigmoid_counterexample: a random search
def sigmoid_counterexample():
    while True:
        X = np.random.randn(6, 2)
        if not is_psd(np.tanh(0.5 * (X @ X.T) + 1)):
            return X, 0.5, 1


# %% right sigmoid_counterexample: many points
sigmoid_counterexample = lambda: (np.linspace(-3, 3, 120).reshape(-1, 1), np.float32(2), 0)


# %% right sigmoid_counterexample: a list holding an np.matrix
def sigmoid_counterexample():
    return [np.matrix("1 0; 5 0; 0 1"), np.array([0.7]), 0.1]


# %% right sigmoid_counterexample: only just beyond the allowance
def sigmoid_counterexample():
    return np.array([[1.0], [2.0]]), 1e-3, 0.0


# %% wrong sigmoid_counterexample [sample_passes]: negative only within the allowance
def sigmoid_counterexample():
    return np.array([[1.0], [2.0]]), 1e-5, 0.0


# %% wrong sigmoid_counterexample [gamma_not_positive]: gamma is zero
def sigmoid_counterexample():
    return [[1.0], [2.0]], 0, -1


# %% wrong sigmoid_counterexample: NaN fails every test
def sigmoid_counterexample():
    return [[np.nan]], 1, 0


# %% wrong sigmoid_counterexample: the points come last
def sigmoid_counterexample():
    return 1.0, 0.0, [[1.0], [2.0]]


# %% right features_from_gram: the singular value decomposition
def features_from_gram(K):
    U, s, _ = np.linalg.svd(K)
    return U @ np.diag(s**0.5)


# %% right features_from_gram: the symmetric root, as lists
def features_from_gram(K):
    w, V = scipy.linalg.eigh(K)
    return (V @ np.diag(np.sqrt(np.abs(w))) @ V.T).tolist()


# %% right features_from_gram: only the columns that matter
def features_from_gram(K):
    w, V = np.linalg.eigh(K)
    return np.column_stack([math.sqrt(x) * v for x, v in zip(w, V.T) if x > 1e-10])


# %% right features_from_gram: Cholesky with a little added to the diagonal
features_from_gram = lambda K: np.linalg.cholesky(K + 1e-10 * np.eye(len(K)))


# %% right features_from_gram: pivoted elimination, padded with zeros
def features_from_gram(K):
    rest, columns = K.astype(float), [np.zeros(len(K))]
    while rest.diagonal().max() > 1e-9 * K.max():
        i = rest.diagonal().argmax()
        columns.append(rest[i] / math.sqrt(rest[i, i]))
        rest -= np.outer(columns[-1], columns[-1])
    return np.matrix(columns).T


# %% wrong features_from_gram [rows_scaled]: the diagonal matrix on the left
def features_from_gram(K):
    w, V = np.linalg.eigh(K)
    return np.diag(np.sqrt(w.clip(0))) @ V


# %% wrong features_from_gram: complex roots
def features_from_gram(K):
    w, V = np.linalg.eigh(K)
    return V * np.sqrt(w.astype(complex))


# %% wrong features_from_gram: eigenvectors that are not perpendicular
def features_from_gram(K):
    w, V = np.linalg.eig(K)
    return V.real * np.sqrt(w.real.clip(0))


# %% wrong features_from_gram: drops eigenvalues that still matter
def features_from_gram(K):
    w, V = np.linalg.eigh(K)
    return V * np.sqrt(np.where(w > 1e-3, w, 0))


# %% wrong features_from_gram: rounded to three places
def features_from_gram(K):
    w, V = np.linalg.eigh(K)
    return np.round(V * np.sqrt(w.clip(0)), 3)


# %% right product_features: lists
def product_features(A, B):
    return [[s * r for s in b for r in a] for a, b in zip(A, B)]


# %% right product_features: a Kronecker product per row
product_features = lambda A, B: np.vstack([np.kron(a, b) for a, b in zip(A, B)])


# %% right product_features: repeat and tile
def product_features(A, B):
    return np.repeat(A, B.shape[1], axis=1) * np.tile(B, A.shape[1])


# %% right product_features: SciPy's Khatri-Rao product
def product_features(P, Q):
    return scipy.linalg.khatri_rao(P.T, Q.T).T


# %% right product_features: through the Gram matrix
def product_features(A, B):
    return features_from_gram((A @ A.T) * (B @ B.T))


# %% wrong product_features [features_side_by_side]: B first
def product_features(A, B):
    return np.concatenate([B, A], axis=1)


# %% wrong product_features: repeats both, so some pairs never meet
def product_features(A, B):
    return np.repeat(A, B.shape[1], axis=1) * np.repeat(B, A.shape[1], axis=1)


# %% wrong product_features: takes q to be p
def product_features(A, B):
    p = A.shape[1]
    return np.column_stack([A[:, r] * B[:, s] for r in range(p) for s in range(p)])


# %% wrong product_features: loses the signs
def product_features(A, B):
    return np.abs(np.einsum("ir,is->irs", A, B)).reshape(len(A), -1)


# %% right is_psd: Cholesky after a shift by the allowance
def is_psd(K):
    if not np.array_equal(K, K.T):
        return False
    try:
        np.linalg.cholesky(K / np.linalg.norm(K, 2) + 1e-8 * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return True


# %% right is_psd: the general eigenvalue routine, returning a NumPy bool
def is_psd(K):
    values = scipy.linalg.eigvals(K).real
    return (K == K.T).all() & (values >= -1e-8 * abs(values).max()).all()


# %% right is_psd: loops, a helper and prints
def _symmetric(K):
    return all(K[i][j] == K[j][i] for i in range(len(K)) for j in range(i))


def is_psd(K, tol=1e-8):
    if K.ndim != 2 or K.shape[0] != K.shape[1] or not _symmetric(K):
        print("not symmetric")
        return False
    values = sorted(np.linalg.eigvalsh(K).tolist())
    print("smallest eigenvalue", values[0])
    return not values[0] < -tol * max(map(abs, values))


# %% right is_psd: SciPy's issymmetric and a Schur form
def is_psd(K):
    K = np.array(K, dtype=float)
    if not scipy.linalg.issymmetric(K):
        return False
    values = np.diag(scipy.linalg.schur(K, overwrite_a=True)[0])
    return bool(values.min() / np.abs(values).max() >= -1e-8)


# %% wrong is_psd [tolerance_has_a_floor]: a floor of 1 on the scale accepts tiny indefinite matrices, e.g. 1e-12 * diag(1, -1)
def is_psd(K):
    values = np.linalg.eigvalsh(K)
    return np.array_equal(K, K.T) and values[0] >= -1e-8 * max(1.0, np.abs(values).max())


# %% wrong is_psd [symmetrised_first]: symmetrises before testing symmetry, so [[2, 1], [0, 2]] passes
def is_psd(K):
    K = (K + K.T) / 2
    values = np.linalg.eigvalsh(K)
    return np.allclose(K, K.T) and values[0] >= -1e-8 * np.abs(values).max()


# %% wrong is_psd: rejects any negative diagonal entry, though diag(1, -1e-12) is within the allowance
def is_psd(K):
    if not np.array_equal(K, K.T) or (np.diag(K) < 0).any():
        return False
    values = np.linalg.eigvalsh(K)
    return bool(values[0] >= -1e-8 * np.abs(values).max())


# %% right negative_direction: the lowest eigenpair only, as a list
def negative_direction(K):
    if not is_psd(K):
        return scipy.linalg.eigh(K, subset_by_index=[0, 0])[1].ravel().tolist()


# %% right negative_direction: the sum of all clearly negative eigenvectors
def negative_direction(K):
    values, vectors = np.linalg.eigh(K)
    bad = values < -1e-8 * np.abs(values).max()
    return vectors[:, bad].sum(axis=1) if bad.any() else None


# %% right negative_direction: an integer unit vector if the diagonal shows one, else a scaled eigenvector
def negative_direction(K):
    if is_psd(K):
        return None
    i = np.argmin(np.diag(K))
    if K[i, i] < 0:
        return np.eye(len(K), dtype=int)[i]
    values, vectors = np.linalg.eigh(K)
    u = vectors[:, 0] / np.sqrt(-values[0])
    print("u K u =", u @ K @ u)
    return u


# %% right negative_direction: the top singular vector of a shifted matrix, as a tuple
def negative_direction(K):
    A = K / np.linalg.norm(K, 2)
    u = np.linalg.svd(2 * np.eye(len(K)) - A)[0][:, 0]
    return tuple(u) if u @ A @ u < -1e-8 else None


# %% wrong negative_direction [row_for_column]: takes a row of the eigenvectors; works on small symmetric examples only
def negative_direction(K):
    return None if is_psd(K) else np.linalg.eigh(K)[1][0]


# %% wrong negative_direction [witness_tolerance_ignores_scale]: absolute allowance; wrong for huge singular or tiny indefinite K
def negative_direction(K):
    values, vectors = np.linalg.eigh(K)
    return vectors[:, 0] if values[0] < -1e-8 else None


# %% wrong negative_direction: random search misses a narrow negative direction, e.g. diag(1, ..., 1, -0.001)
def negative_direction(K):
    if is_psd(K):
        return None
    rng = np.random.default_rng(0)
    for _ in range(5000):
        u = rng.normal(size=len(K))
        if u @ K @ u < 0:
            return u
    return None


# %% wrong negative_direction: the witness takes K's dtype and truncates to zero for integer K
def negative_direction(K):
    if is_psd(K):
        return None
    u = np.zeros_like(K[0])
    u[:] = np.linalg.eigh(K)[1][:, 0]
    return u


# %% right sigmoid_counterexample: one point at the origin, in integer lists
def sigmoid_counterexample():
    return [[0]], 1, -1


# %% right sigmoid_counterexample: a seeded search with the earlier test
def sigmoid_counterexample():
    rng = np.random.default_rng(5)
    while True:
        X, gamma, coef0 = rng.normal(size=(6, 3)), rng.uniform(0.1, 2), rng.uniform(0, 1)
        K = np.tanh(gamma * X @ X.T + coef0)
        if not is_psd((K + K.T) / 2):
            print("found", gamma, coef0)
            return X, gamma, coef0


# %% right sigmoid_counterexample: huge points and a tiny gamma
def sigmoid_counterexample():
    return np.array([[1e6], [3e6]]), 1e-12, 0


# %% right sigmoid_counterexample: 500 points on a circle, saturated
def sigmoid_counterexample():
    t = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    return np.c_[np.cos(t), np.sin(t)], np.float32(50), np.int64(0)


# %% wrong sigmoid_counterexample [saturated]: saturates to all ones, which is PSD
def sigmoid_counterexample():
    return np.array([[10.0], [100.0]]), 1.0, 0.0


# %% wrong sigmoid_counterexample [sample_passes]: the negative eigenvalue is within the rounding allowance
def sigmoid_counterexample():
    return np.array([[0.001], [0.002]]), 1.0, 0.0


# %% wrong sigmoid_counterexample [gamma_not_positive]: gamma is 0
def sigmoid_counterexample():
    return np.array([[1.0], [2.0]]), 0.0, -1.0


# %% wrong sigmoid_counterexample [points_not_in_rows]: X is one-dimensional
def sigmoid_counterexample():
    return np.array([1.0, 2.0]), 1.0, 0.0


# %% wrong sigmoid_counterexample [one_point_only]: two points written as one row, whose 1 x 1 matrix is positive
def sigmoid_counterexample():
    return np.array([[1.0, 2.0]]), 1.0, 0.0


# %% right features_from_gram: by SVD, in lists
def features_from_gram(K):
    U, s, _ = np.linalg.svd(K)
    return (U * s**0.5).tolist()


# %% right features_from_gram: pivoted Cholesky by hand
def features_from_gram(K):
    R = np.array(K, dtype=float)
    floor, columns = 1e-8 * R.max(), []
    while len(columns) < len(R) and R.diagonal().max() > floor:
        i = R.diagonal().argmax()
        columns.append(R[:, i] / math.sqrt(R[i, i]))
        R -= np.outer(columns[-1], columns[-1])
    return np.column_stack(columns)


# %% right features_from_gram: the symmetric square root, after validation
def features_from_gram(K):
    if not is_psd((K + K.T) / 2):
        raise ValueError("K is not PSD")
    values, V = scipy.linalg.eigh(K)
    return V @ np.diag(np.sqrt(np.abs(values))) @ V.T


# %% right features_from_gram: Cholesky with a relative jitter inside the tolerance
def features_from_gram(K):
    return scipy.linalg.cholesky(K + 5e-7 * K.max() * np.eye(len(K))).T


# %% wrong features_from_gram: eig gives non-perpendicular vectors for repeated eigenvalues, e.g. I + ones
def features_from_gram(K):
    values, V = np.linalg.eig(K)
    return V.real * np.sqrt(np.maximum(values.real, 0))


# %% wrong features_from_gram: zeros_like truncates the features for integer K
def features_from_gram(K):
    values, V = np.linalg.eigh(K)
    Phi = np.zeros_like(K)
    for r, value in enumerate(values):
        Phi[:, r] = math.sqrt(max(value, 0)) * V[:, r]
    return Phi


# %% right product_features: SciPy's Khatri-Rao product, in other words
def product_features(A, B):
    return scipy.linalg.khatri_rao(A.T, B.T).T


# %% right product_features: factors the product matrix with the earlier answer
def product_features(A, B):
    A, B = A.astype(float), B.astype(float)
    K = (A @ A.T) * (B @ B.T)
    return features_from_gram(K) if K.any() else np.zeros((len(A), 1))


# %% right product_features: nested lists
from itertools import product


def product_features(A, B):
    assert len(A) == len(B), "one row for each point"
    return [[s * t for s, t in product(b, a)] for a, b in zip(A.tolist(), B.tolist())]


# %% right product_features: repeat and tile, compressed by QR
def product_features(A, B):
    Phi = np.repeat(A, B.shape[1], axis=1).astype(float) * np.tile(B, A.shape[1])
    return np.linalg.qr(Phi.T, mode="r").T


# %% wrong product_features [both_tiled]: tiles both; right only when p and q are coprime
def product_features(A, B):
    return np.tile(A, B.shape[1]) * np.tile(B, A.shape[1])


# %% wrong product_features: column index uses p for q; wrong when p differs from q
def product_features(A, B):
    (n, p), q = A.shape, B.shape[1]
    Phi = np.zeros((n, p * q))
    for r in range(p):
        for s in range(q):
            Phi[:, r * p + s] = A[:, r] * B[:, s]
    return Phi


# %% wrong product_features: takes A's dtype; truncates when A is integer and B is float
def product_features(A, B):
    Phi = np.zeros((len(A), A.shape[1] * B.shape[1]), dtype=A.dtype)
    for i in range(len(A)):
        Phi[i] = np.kron(A[i], B[i])
    return Phi


# %% wrong product_features: Cholesky fails when n > p * q
def product_features(A, B):
    return np.linalg.cholesky((A @ A.T) * (B @ B.T))


# %% wrong product_features: drops columns that sum to zero
def product_features(A, B):
    Phi = np.einsum("ip,iq->ipq", A, B).reshape(len(A), -1)
    return Phi[:, Phi.sum(axis=0) != 0]
