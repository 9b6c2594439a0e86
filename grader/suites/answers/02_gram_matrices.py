"""Synthetic, model-labelled answers to 02_gram_matrices, which `ksvm audit` reads."""


# %% right linear_gram: a double loop
def linear_gram(X, Z):
    K = np.zeros((len(X), len(Z)))
    for i, x in enumerate(X):
        for j, z in enumerate(Z):
            K[i, j] = np.dot(x, z)
    return K


# %% right linear_gram: nested lists, no numpy
def linear_gram(X, Z):
    return [[sum(a * b for a, b in zip(x, z)) for z in Z] for x in X]


# %% right linear_gram: einsum
def linear_gram(X, Z):
    return np.einsum("id,jd->ij", X, Z)


# %% right linear_gram: np.matrix
def linear_gram(X, Z):
    return np.matrix(X) * np.matrix(Z).T


# %% right linear_gram: a lambda with other names
linear_gram = lambda A, B: np.inner(A, B)


# %% right linear_gram: the polarisation identity
def linear_gram(X, Z):
    return (cdist(X, -Z, "sqeuclidean") - cdist(X, Z, "sqeuclidean")) / 4


# %% wrong linear_gram [linear_transposed]: with np.dot
def linear_gram(X, Z):
    return np.dot(Z, X.T)


# %% wrong linear_gram: an integer table
def linear_gram(X, Z):
    return (X @ Z.T).astype(int)


# %% wrong linear_gram: squeezes a single row away
def linear_gram(X, Z):
    return np.squeeze(X @ Z.T)


# %% wrong linear_gram: mirrors a square result
def linear_gram(X, Z):
    K = X @ Z.T
    return np.triu(K) + np.triu(K, 1).T if len(X) == len(Z) else K


# %% wrong linear_gram: two coordinates only
def linear_gram(X, Z):
    return X[:, :2] @ Z[:, :2].T


# %% wrong linear_gram: rounded to six places
def linear_gram(X, Z):
    return np.round(X @ Z.T, 6)


# %% right poly_gram: calls linear_gram
def poly_gram(X, Z, degree, gamma, coef0):
    return np.power(gamma * linear_gram(X, Z) + coef0, degree)


# %% right poly_gram: math.pow in comprehensions
def poly_gram(X, Z, degree, gamma, coef0):
    return [[math.pow(gamma * float(x @ z) + coef0, degree) for z in Z] for x in X]


# %% right poly_gram: in place on its own array
def poly_gram(X, Z, degree, gamma, coef0):
    K = X.dot(Z.T)
    K *= gamma
    K += coef0
    K **= degree
    return K


# %% right poly_gram: repeated multiplication
def poly_gram(X, Z, degree, gamma, coef0):
    K = np.ones((len(X), len(Z)))
    for _ in range(degree):
        K = K * (gamma * X @ Z.T + coef0)
    return K


# %% right poly_gram: the binomial theorem
def poly_gram(X, Z, degree, gamma, coef0):
    G = gamma * X @ Z.T
    return sum(math.comb(degree, k) * G**k * coef0 ** (degree - k) for k in range(degree + 1))


# %% right poly_gram: a constant coordinate
def poly_gram(X, Z, degree, gamma, coef0):
    def widen(A):
        return np.c_[np.sqrt(gamma) * A, np.full(len(A), np.sqrt(coef0))]

    return (widen(X) @ widen(Z).T) ** degree


# %% wrong poly_gram [coef0_ignored]: with linear_gram
def poly_gram(X, Z, degree, gamma, coef0):
    return np.power(gamma * linear_gram(X, Z), degree)


# %% wrong poly_gram: the base's sign is dropped
def poly_gram(X, Z, degree, gamma, coef0):
    return np.abs(gamma * X @ Z.T + coef0) ** degree


# %% wrong poly_gram: zero counts as no coef0 given
def poly_gram(X, Z, degree, gamma, coef0):
    return (gamma * X @ Z.T + (coef0 or 1)) ** degree


# %% wrong poly_gram: gamma on both sides
def poly_gram(X, Z, degree, gamma, coef0):
    return ((gamma * X) @ (gamma * Z).T + coef0) ** degree


# %% wrong poly_gram: scales its argument
def poly_gram(X, Z, degree, gamma, coef0):
    X *= gamma
    return (X @ Z.T + coef0) ** degree


# %% right squared_distances: broadcasting
def squared_distances(X, Z):
    return ((X[:, None, :] - Z[None, :, :]) ** 2).sum(-1)


# %% right squared_distances: cdist
def squared_distances(X, Z):
    return cdist(X, Z, "sqeuclidean")


# %% right squared_distances: a root and then a square
def squared_distances(X, Z):
    return [[math.dist(x, z) ** 2 for z in Z] for x in X]


# %% right squared_distances: the expansion, with abs
def squared_distances(X, Z):
    return np.abs(np.einsum("ij,ij->i", X, X)[:, None] - 2 * X @ Z.T + (Z * Z).sum(1))


# %% right squared_distances: Gram diagonals and a mask
def squared_distances(X, Z):
    D = np.add.outer(np.diag(linear_gram(X, X)), np.diag(linear_gram(Z, Z)))
    D -= 2 * linear_gram(X, Z)
    D[D < 0] = 0
    return D


# %% right squared_distances: a coordinate at a time
def squared_distances(X, Z):
    return sum(np.subtract.outer(a, b) ** 2 for a, b in zip(X.T, Z.T))


# %% wrong squared_distances [plain_distances]: cdist's default
def squared_distances(X, Z):
    return cdist(X, Z)


# %% wrong squared_distances [negative_from_rounding]: in loops
def squared_distances(X, Z):
    return [[x @ x - 2 * (x @ z) + z @ z for z in Z] for x in X]


# %% wrong squared_distances [negative_from_rounding]: in another order
def squared_distances(X, Z):
    return -2 * X @ Z.T + (Z**2).sum(1) + (X**2).sum(1)[:, None]


# %% wrong squared_distances: zeroes the diagonal of any square result
def squared_distances(X, Z):
    D = cdist(X, Z, "sqeuclidean")
    if len(X) == len(Z):
        np.fill_diagonal(D, 0)
    return D


# %% wrong squared_distances: the mean over coordinates
def squared_distances(X, Z):
    return ((X[:, None] - Z) ** 2).mean(-1)


# %% wrong squared_distances: city blocks
def squared_distances(X, Z):
    return cdist(X, Z, "cityblock") ** 2


# %% wrong squared_distances: a floor that is too high
def squared_distances(X, Z):
    return np.maximum(cdist(X, Z, "sqeuclidean"), 1e-3)


# %% right rbf_gram: a double loop
def rbf_gram(X, Z, gamma):
    K = np.empty((len(X), len(Z)))
    for i in range(len(X)):
        for j in range(len(Z)):
            K[i, j] = math.exp(-gamma * np.linalg.norm(X[i] - Z[j]) ** 2)
    return K


# %% right rbf_gram: cdist, squared
def rbf_gram(X, Z, gamma):
    return np.exp(-gamma * cdist(X, Z) ** 2)


# %% right rbf_gram: the expansion, unclipped
def rbf_gram(X, Z, gamma):
    return np.exp(gamma * (2 * X @ Z.T - (X**2).sum(1)[:, None] - (Z**2).sum(1)))


# %% right rbf_gram: a product over coordinates
def rbf_gram(X, Z, gamma):
    return np.prod(np.e ** (-gamma * (X[:, None] - Z) ** 2), axis=2)


# %% right rbf_gram: by way of sigma
def rbf_gram(X, Z, gamma):
    sigma = (2 * gamma) ** -0.5
    return np.exp(-squared_distances(X, Z) / (2 * sigma**2)).tolist()


# %% right rbf_gram: a normalised exponential kernel
def rbf_gram(X, Z, gamma):
    left, right = (np.exp(-gamma * (A**2).sum(1)) for A in (X, Z))
    return np.outer(left, right) * np.exp(2 * gamma * linear_gram(X, Z))


# %% wrong rbf_gram [distance_not_squared]: cdist's default
def rbf_gram(X, Z, gamma):
    return np.exp(-gamma * cdist(X, Z))


# %% wrong rbf_gram [distance_not_squared]: a root of the earlier answer
def rbf_gram(X, Z, gamma):
    return np.exp(-gamma * np.sqrt(squared_distances(X, Z)))


# %% wrong rbf_gram: a stray half
def rbf_gram(X, Z, gamma):
    return np.exp(-gamma * squared_distances(X, Z) / 2)


# %% wrong rbf_gram: divides by gamma
def rbf_gram(X, Z, gamma):
    return np.exp(-squared_distances(X, Z) / gamma)


# %% wrong rbf_gram: ones on any diagonal
def rbf_gram(X, Z, gamma):
    K = np.exp(-gamma * squared_distances(X, Z))
    np.fill_diagonal(K, 1)
    return K


# %% wrong rbf_gram: rounded to three places
def rbf_gram(X, Z, gamma):
    return np.exp(-gamma * squared_distances(X, Z)).round(3)


# %% right feature_distances: comprehensions
def feature_distances(K):
    n = len(K)
    return [[K[i][i] + K[j][j] - 2 * K[i][j] for j in range(n)] for i in range(n)]


# %% right feature_distances: an outer sum, clipped
def feature_distances(K):
    return np.clip(np.add.outer(K.diagonal(), K.diagonal()) - 2 * K, 0, None)


# %% right feature_distances: half and its transpose
def feature_distances(K):
    half = np.diag(K) - K
    return half + half.T


# %% right feature_distances: a quadratic form
def feature_distances(K):
    E = np.eye(len(K))
    return np.array([[(a - b) @ K @ (a - b) for b in E] for a in E])


# %% right feature_distances: features from eigenvectors
def feature_distances(K):
    values, vectors = np.linalg.eigh(K)
    Phi = vectors * np.sqrt(np.maximum(values, 0))
    return squared_distances(Phi, Phi)


# %% wrong feature_distances [rows_as_features]: with the earlier answer
def feature_distances(K):
    return squared_distances(K, K)


# %% wrong feature_distances [unit_diagonal_assumed]: factored
def feature_distances(K):
    return 2 * (1 - K)


# %% wrong feature_distances: the entries' signs are dropped
def feature_distances(K):
    return np.diag(K)[:, None] + np.diag(K) - 2 * np.abs(K)


# %% wrong feature_distances: the upper triangle alone
def feature_distances(K):
    return np.triu(np.diag(K)[:, None] + np.diag(K) - 2 * K)


# %% wrong feature_distances: works in its argument
def feature_distances(K):
    norms = np.diag(K).copy()
    K *= -2
    K += norms[:, None] + norms
    return K


# %% right linear_gram: einsum with validation
def linear_gram(X, Z):
    X, Z = np.asarray(X, float), np.asarray(Z, float)
    if X.shape[1] != Z.shape[1]:
        raise ValueError("dimensions differ")
    return np.einsum("id,jd->ij", X, Z)


# %% right linear_gram: nested lists and fsum
def linear_gram(X, Z):
    return [[math.fsum(a * b for a, b in zip(x, z)) for z in Z] for x in X]


# %% right linear_gram: cdist with a callable
def linear_gram(X, Z):
    return cdist(X, Z, metric=np.dot)


# %% right linear_gram: sum of outer products of the columns, with a print
def linear_gram(X, Z):
    print(X.shape, Z.shape)
    return sum(np.outer(a, b) for a, b in zip(X.T, Z.T))


# %% wrong linear_gram: transposes Z only when shapes clash; wrong when m = d
def linear_gram(X, Z):
    return X @ Z if X.shape[1] == Z.shape[0] else X @ Z.T


# %% wrong linear_gram: mirrors one triangle whenever n = m, though X and Z differ
def linear_gram(X, Z):
    K = X @ Z.T
    if len(X) == len(Z):
        K = np.triu(K) + np.triu(K, 1).T
    return K


# %% wrong linear_gram: squeeze loses an axis when n or m is 1
def linear_gram(X, Z):
    return np.squeeze(X[:, None, None, :] @ Z[None, :, :, None])


# %% right poly_gram: repeated multiplication of the earlier answer
def poly_gram(X, Z, degree, gamma, coef0):
    base = gamma * np.asarray(linear_gram(X, Z)) + coef0
    K = np.ones_like(base)
    for _ in range(int(degree)):
        K *= base
    return K


# %% right poly_gram: augmented points
def poly_gram(X, Z, degree, gamma, coef0):
    def augment(A):
        return np.c_[math.sqrt(gamma) * A, np.full(len(A), math.sqrt(coef0))]

    return np.inner(augment(X), augment(Z)) ** degree


# %% right poly_gram: tuples, math.pow and defaults
def poly_gram(X, Z, degree=3, gamma=1.0, coef0=1.0):
    assert degree >= 1 and gamma > 0 and coef0 >= 0
    return tuple(tuple(math.pow(gamma * x.dot(z) + coef0, degree) for z in Z) for x in X)


# %% right poly_gram: in-place steps on a new array
def poly_gram(X, Z, degree, gamma, coef0):
    K = np.tensordot(X, Z, axes=(1, 1))
    K *= gamma
    K += coef0
    return np.power(K, degree, out=K)


# %% wrong poly_gram: coef0 = 0 is replaced by 1
def poly_gram(X, Z, degree, gamma, coef0):
    coef0 = coef0 or 1.0
    return (gamma * X @ Z.T + coef0) ** degree


# %% wrong poly_gram: scales X in place, changing the argument when gamma is not 1
def poly_gram(X, Z, degree, gamma, coef0):
    X *= gamma
    return (X @ Z.T + coef0) ** degree


# %% wrong poly_gram [squared_again_and_again]: repeated squaring is right only for degrees 1 and 2
def poly_gram(X, Z, degree, gamma, coef0):
    K = gamma * X @ Z.T + coef0
    for _ in range(degree - 1):
        K = K * K
    return K


# %% wrong poly_gram: clips the result at 0; wrong for odd degree and a negative base
def poly_gram(X, Z, degree, gamma, coef0):
    return np.maximum((gamma * X @ Z.T + coef0) ** degree, 0)


# %% wrong poly_gram: degree 1 falls back to the linear kernel, ignoring gamma and coef0
def poly_gram(X, Z, degree, gamma, coef0):
    if degree == 1:
        return X @ Z.T
    return (gamma * X @ Z.T + coef0) ** degree


# %% right squared_distances: math.dist squared, in lists
def squared_distances(X, Z):
    return [[math.dist(x, z) ** 2 for z in Z] for x in X]


# %% right squared_distances: second form, with abs against rounding
def squared_distances(X, Z):
    return np.abs(np.add.outer((X**2).sum(1), (Z**2).sum(1)) - 2 * np.asarray(linear_gram(X, Z)))


# %% right squared_distances: a block of pdist on the stacked points
from scipy.spatial.distance import pdist, squareform


def squared_distances(X, Z):
    return squareform(pdist(np.vstack([X, Z]), "sqeuclidean"))[: len(X), len(X) :]


# %% right squared_distances: centred second form, clipped
def squared_distances(X, Z):
    centre = X.mean(axis=0)
    X, Z = X - centre, Z - centre
    D = np.einsum("ij,ij->i", X, X)[:, None] + np.einsum("ij,ij->i", Z, Z) - 2 * X @ Z.T
    return D.clip(min=0)


# %% wrong squared_distances [negative_from_rounding]: the result of clip is thrown away; negative for nearly equal points
def squared_distances(X, Z):
    D = (X**2).sum(1)[:, None] + (Z**2).sum(1) - 2 * X @ Z.T
    np.clip(D, 0, None)
    return D


# %% wrong squared_distances: repairs only tiny negatives; still negative for near points around 1000
def squared_distances(X, Z):
    D = (X**2).sum(1)[:, None] + (Z**2).sum(1) - 2 * X @ Z.T
    D[(D < 0) & (D > -1e-10)] = 0
    return D


# %% wrong squared_distances: zeroes the diagonal whenever n = m, though X and Z differ
def squared_distances(X, Z):
    D = np.maximum((X**2).sum(1)[:, None] + (Z**2).sum(1) - 2 * X @ Z.T, 0)
    if X.shape == Z.shape:
        np.fill_diagonal(D, 0)
    return D


# %% right rbf_gram: a product of one-dimensional kernels
def rbf_gram(X, Z, gamma):
    return np.prod(
        [np.exp(-gamma * np.subtract.outer(a, b) ** 2) for a, b in zip(X.T, Z.T)], axis=0
    )


# %% right rbf_gram: e to the power of the earlier answer
def rbf_gram(X, Z, gamma):
    if gamma <= 0:
        raise ValueError("gamma must be positive")
    return math.e ** (-gamma * np.array(squared_distances(X, Z)))


# %% right rbf_gram: a rescaled normal density
from scipy.stats import norm


def rbf_gram(X, Z, gamma):
    sigma = (2 * gamma) ** -0.5
    return norm.pdf(cdist(X, Z) / sigma) / norm.pdf(0)


# %% right rbf_gram: a helper and lists
def _k(x, z, gamma):
    return math.exp(-gamma * sum((a - b) ** 2 for a, b in zip(x, z)))


def rbf_gram(X, Z, gamma):
    return [[_k(x, z, gamma) for z in Z.tolist()] for x in X.tolist()]


# %% wrong rbf_gram: exp(-D) underflows before the power; wrong for distance 50 with gamma 1e-4
def rbf_gram(X, Z, gamma):
    return np.exp(-cdist(X, Z, "sqeuclidean")) ** gamma


# %% wrong rbf_gram [root_of_negative_rounding]: root of an unclipped second form is nan for some shared points
def rbf_gram(X, Z, gamma):
    r = np.sqrt((X**2).sum(1)[:, None] + (Z**2).sum(1) - 2 * X @ Z.T)
    return np.exp(-gamma * r**2)


# %% right feature_distances: outer sum of the diagonal
def feature_distances(K):
    return np.add.outer(K.diagonal(), K.diagonal()) - K - K.T


# %% right feature_distances: rebuilds features by eigh, then measures
def feature_distances(K):
    values, vectors = np.linalg.eigh(K)
    F = vectors * np.sqrt(values.clip(0))
    return cdist(F, F, "sqeuclidean")


# %% right feature_distances: one triangle mirrored, in lists
from itertools import combinations


def feature_distances(K):
    n = len(K)
    D = [[0] * n for _ in range(n)]
    for i, j in combinations(range(n), 2):
        D[i][j] = D[j][i] = max(0, K[i][i] + K[j][j] - 2 * K[i][j])
    return D


# %% right feature_distances: quadratic forms, with a symmetry check
def feature_distances(K):
    assert K.shape[0] == K.shape[1] and np.allclose(K, K.T)
    E = np.eye(len(K))
    return np.array([np.sum((e - E) @ K * (e - E), axis=1) for e in E])


# %% wrong feature_distances [unit_diagonal_assumed]: assumes a unit diagonal; right only for kernels like RBF
def feature_distances(K):
    return 2 * (1 - K)


# %% wrong feature_distances: Cholesky fails on a singular K
def feature_distances(K):
    L = np.linalg.cholesky(K)
    return cdist(L, L, "sqeuclidean")


# %% wrong feature_distances: overwrites K
def feature_distances(K):
    d = np.diag(K).copy()
    K *= -2
    K += d[:, None] + d
    return K


# %% wrong feature_distances: abs of K; wrong when a kernel value is negative
def feature_distances(K):
    d = np.diag(K)
    return d[:, None] + d - 2 * np.abs(K)


# %% wrong squared_distances: zeroes everything small
def squared_distances(X, Z):
    D = (X**2).sum(1)[:, None] + (Z**2).sum(1) - 2 * X @ Z.T
    D[D < 1e-3] = 0
    return D


# %% wrong rbf_gram: jitter on the diagonal of a self comparison
def rbf_gram(X, Z, gamma):
    K = np.exp(-gamma * squared_distances(X, Z))
    if np.array_equal(X, Z):
        K += 1e-3 * np.eye(len(X))
    return K


# %% wrong rbf_gram: cache key forgets gamma
_grams = {}


def rbf_gram(X, Z, gamma):
    key = (X.shape, X.tobytes(), Z.tobytes())
    if key not in _grams:
        _grams[key] = np.exp(-gamma * squared_distances(X, Z))
    return _grams[key].copy()


# %% wrong rbf_gram: drops the last part block
def rbf_gram(X, Z, gamma, block=64):
    K = np.zeros((len(X), len(Z)))
    for b in range(max(1, len(X) // block)):
        rows = slice(b * block, (b + 1) * block)
        K[rows] = np.exp(-gamma * squared_distances(X[rows], Z))
    return K
