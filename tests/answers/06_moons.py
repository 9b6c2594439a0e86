"""Synthetic, model-labelled answers to 06_moons."""


# %% right compare_kernels: one model at a time, with accuracy_score
def compare_kernels(X_train, y_train, X_test, y_test):
    linear = SVC(kernel="linear").fit(X_train, y_train)
    poly = SVC(kernel="poly", gamma=1, coef0=1).fit(X_train, y_train)
    rbf = SVC(gamma=0.5).fit(X_train, y_train)
    return dict(
        rbf=accuracy_score(y_test, rbf.predict(X_test)),
        poly=accuracy_score(y_test, poly.predict(X_test)),
        linear=accuracy_score(y_test, linear.predict(X_test)),
    )


# %% right compare_kernels: callable kernels and the sign of f
def compare_kernels(A, a, B, b):
    kernels = {
        "linear": lambda X, Z: X @ Z.T,
        "poly": lambda X, Z: (X @ Z.T + 1) ** 3,
        "rbf": lambda X, Z: np.exp(-0.5 * ((X[:, None] - Z) ** 2).sum(-1)),
    }
    return {
        name: np.mean(b * SVC(kernel=k).fit(A, a).decision_function(B) > 0)
        for name, k in kernels.items()
    }


# %% right compare_kernels: precomputed Gram matrices, in an OrderedDict of arrays
from collections import OrderedDict
from sklearn.metrics.pairwise import pairwise_kernels


def compare_kernels(X_train, y_train, X_test, y_test):
    result = OrderedDict()
    for name, extra in [("linear", {}), ("poly", {"gamma": 1}), ("rbf", {"gamma": 0.5})]:
        svc = SVC(kernel="precomputed")
        svc.fit(pairwise_kernels(X_train, metric=name, **extra), y_train)
        K_test = pairwise_kernels(X_test, X_train, metric=name, **extra)
        result[name] = np.array([svc.score(K_test, y_test)])
    return result


# %% right compare_kernels: a loose solver, and one minus the error rate
def compare_kernels(X_train, y_train, X_test, y_test):
    scores = {}
    for kernel, gamma in zip(["linear", "poly", "rbf"], [1, 1, 0.5]):
        svc = SVC(kernel=kernel, gamma=gamma, coef0=1, tol=0.02, shrinking=False)
        wrong = sum(svc.fit(X_train, y_train).predict(X_test) != y_test)
        scores[kernel] = 1 - wrong / len(y_test)
    return scores


# %% right compare_kernels: the student's own projected gradient ascent
class OwnSVM:
    def __init__(self, kernel):
        self.kernel = kernel

    def fit(self, X, y):
        K = self.kernel(X, X)
        Q, alpha = K * np.outer(y, y), np.zeros(len(y))
        lr = 1 / np.linalg.eigvalsh(Q)[-1]
        ahead = alpha
        for step in range(300):
            v = ahead + lr * (1 - Q @ ahead)
            knots = np.sort(np.concatenate([v * y, (v - 1) * y]))
            balance = np.clip(v - knots[:, None] * y, 0, 1) @ y
            new = np.clip(v - np.interp(0, -balance, knots) * y, 0, 1)
            alpha, ahead = new, new + step / (step + 3) * (new - alpha)
        free = (alpha > 1e-6) & (alpha < 1 - 1e-6)
        self.X, self.w = X, alpha * y
        self.b = np.mean((y - K @ self.w)[free])
        return self

    def score(self, X, y):
        return np.mean(np.where(self.kernel(X, self.X) @ self.w + self.b >= 0, 1, -1) == y)


def compare_kernels(X_train, y_train, X_test, y_test):
    kernels = {
        "linear": lambda X, Z: X @ Z.T,
        "poly": lambda X, Z: (X @ Z.T + 1) ** 3,
        "rbf": lambda X, Z: np.exp(-0.5 * ((X[:, None] - Z) ** 2).sum(-1)),
    }
    return {n: OwnSVM(k).fit(X_train, y_train).score(X_test, y_test) for n, k in kernels.items()}


# %% wrong compare_kernels [all_defaults]: a loop over the names
def compare_kernels(X_train, y_train, X_test, y_test):
    names = ["linear", "poly", "rbf"]
    return {k: SVC(kernel=k).fit(X_train, y_train).score(X_test, y_test) for k in names}


# %% wrong compare_kernels: C = 10
def compare_kernels(X_train, y_train, X_test, y_test):
    gammas = {"linear": 1, "poly": 1, "rbf": 0.5}
    models = {k: SVC(kernel=k, C=10, gamma=g, coef0=1) for k, g in gammas.items()}
    return {k: m.fit(X_train, y_train).score(X_test, y_test) for k, m in models.items()}


# %% wrong compare_kernels: rounded to three places
def compare_kernels(X_train, y_train, X_test, y_test):
    gammas = {"linear": 1, "poly": 1, "rbf": 0.5}
    models = {k: SVC(kernel=k, gamma=g, coef0=1) for k, g in gammas.items()}
    return {k: round(m.fit(X_train, y_train).score(X_test, y_test), 3) for k, m in models.items()}


# %% wrong compare_kernels: fitted on the test set
def compare_kernels(X_train, y_train, X_test, y_test):
    gammas = {"linear": 1, "poly": 1, "rbf": 0.5}
    models = {k: SVC(kernel=k, gamma=g, coef0=1) for k, g in gammas.items()}
    return {k: m.fit(X_test, y_test).score(X_test, y_test) for k, m in models.items()}


# %% right plot_boundary: the textbook's, with margins and plt calls
def plot_boundary(ax, model, X, y):
    xx, yy = np.meshgrid(
        np.arange(X[:, 0].min() - 1, X[:, 0].max() + 1, 0.1),
        np.arange(X[:, 1].min() - 1, X[:, 1].max() + 1, 0.1),
    )
    Z = model.decision_function(np.c_[xx.ravel(), yy.ravel()]).reshape(xx.shape)
    plt.scatter(X[:, 0], X[:, 1], c=y, cmap="coolwarm", edgecolors="k")
    plt.contour(xx, yy, Z, levels=[-1, 0, 1], colors="k", linestyles=["--", "-", "--"])
    plt.scatter(*model.support_vectors_.T, s=100, facecolors="none", edgecolors="k")
    plt.show()


# %% right plot_boundary: DecisionBoundaryDisplay and hollow markers
def plot_boundary(ax, model, X, y):
    DecisionBoundaryDisplay.from_estimator(model, X, ax=ax, alpha=0.4, grid_resolution=30)
    ax.plot(*X[y == 1].T, "r+")
    ax.plot(*X[y == -1].T, "b.")
    ax.plot(*X[model.support_].T, "o", mfc="none", mec="g", ms=12)
    return ax


# %% right plot_boundary: a coarse mesh of the sign, and larger markers behind
def plot_boundary(ax, model, X, y):
    xs, ys = (np.linspace(c.min() - 0.5, c.max() + 0.5, 25) for c in X.T)
    signs = model.predict([[a, b] for b in ys for a in xs]).reshape(25, 25)
    ax.pcolormesh(xs, ys, signs, cmap="Pastel1")
    ax.scatter(*model.support_vectors_.T, s=150, c="black")
    ax.scatter(*X.T, c=np.where(y > 0, "red", "cyan"))


# %% right plot_boundary: an image of the sign, and Circle patches
def plot_boundary(ax, model, X, y):
    (left, bottom), (right, top) = X.min(0) - 0.2, X.max(0) + 0.2
    grid = np.mgrid[left:right:40j, bottom:top:40j].reshape(2, -1).T
    sign = model.decision_function(grid).reshape(40, 40).T > 0
    ax.imshow(sign, extent=(left, right, bottom, top), origin="lower", alpha=0.3)
    scatter_classes(ax, X, y)
    for centre in model.support_vectors_:
        ax.add_patch(plt.Circle(centre, 0.09, fill=False))


# %% right plot_boundary: a traced line, and an edge on each support vector
import contourpy


def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(*(np.linspace(c.min(), c.max(), 15) for c in X.T), indexing="ij")
    f = model.decision_function(np.stack([u, v], -1).reshape(-1, 2)).reshape(u.shape)
    for line in contourpy.contour_generator(u, v, f).lines(0):
        ax.plot(*line.T, "k-")
    edges = ["black" if i in model.support_ else "none" for i in range(len(X))]
    ax.scatter(*X.T, c=y, cmap="autumn", edgecolors=edges, linewidths=2)


# %% wrong plot_boundary [boundary_misplaced]: an image upside down
def plot_boundary(ax, model, X, y):
    (left, bottom), (right, top) = X.min(0) - 0.2, X.max(0) + 0.2
    grid = np.mgrid[left:right:40j, bottom:top:40j].reshape(2, -1).T
    ax.imshow(model.predict(grid).reshape(40, 40).T, extent=(left, right, bottom, top))
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=100, facecolors="none", edgecolors="k")


# %% wrong plot_boundary: no boundary
def plot_boundary(ax, model, X, y):
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=100, facecolors="none", edgecolors="k")


# %% wrong plot_boundary: one colour, and rings on the first rows
def plot_boundary(ax, model, X, y):
    DecisionBoundaryDisplay.from_estimator(model, X, ax=ax, alpha=0.4, grid_resolution=30)
    ax.scatter(*X.T)
    ax.scatter(*X[: len(model.support_)].T, s=100, facecolors="none", edgecolors="k")
