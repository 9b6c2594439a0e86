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


# %% wrong compare_kernels [fitted_to_the_test_set]: fitted on the test set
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


# %% right compare_kernels: precomputed Gram matrices
from scipy.spatial.distance import cdist


def compare_kernels(X_train, y_train, X_test, y_test):
    kernels = {
        "linear": lambda A, B: A @ B.T,
        "poly": lambda A, B: (A @ B.T + 1) ** 3,
        "rbf": lambda A, B: np.exp(-0.5 * cdist(A, B, "sqeuclidean")),
    }
    return {
        name: SVC(kernel="precomputed")
        .fit(k(X_train, X_train), y_train)
        .score(k(X_test, X_train), y_test)
        for name, k in kernels.items()
    }


# %% right compare_kernels: one model reconfigured, an OrderedDict and prints
from collections import OrderedDict


def compare_kernels(X_train, y_train, X_test, y_test):
    model, out = SVC(C=1, coef0=1), OrderedDict()
    for name, gamma in (("rbf", 0.5), ("poly", 1), ("linear", 1)):
        model.set_params(kernel=name, gamma=gamma).fit(X_train, y_train)
        out[name] = accuracy_score(y_test, model.predict(X_test))
        print(f"{name}: {out[name]:.1%}")
    return out


# %% right compare_kernels: callable kernels and a confusion matrix
from functools import partial

from sklearn.metrics import confusion_matrix, pairwise


def compare_kernels(X_train, y_train, X_test, y_test):
    kernels = [
        pairwise.linear_kernel,
        partial(pairwise.polynomial_kernel, degree=3, gamma=1, coef0=1),
        partial(pairwise.rbf_kernel, gamma=0.5),
    ]
    tables = [
        confusion_matrix(
            y_test, SVC(kernel=k).fit(X_train, y_train).predict(X_test), labels=[-1, 1]
        )
        for k in kernels
    ]
    return dict(zip(["linear", "poly", "rbf"], [np.trace(t) / t.sum() for t in tables]))


# %% right compare_kernels: a column of ones in place of coef0
def compare_kernels(X_train, y_train, X_test, y_test):
    A, B = (np.c_[X, np.ones(len(X))] for X in (X_train, X_test))

    def accuracy(model, train, test):
        return 1 - np.mean((model.fit(train, y_train).decision_function(test) > 0) != (y_test > 0))

    return dict(
        linear=accuracy(SVC(kernel="linear"), X_train, X_test),
        poly=accuracy(SVC(kernel="poly", gamma=1), A, B),
        rbf=accuracy(SVC(gamma=0.5), X_train, X_test),
    )


# %% right compare_kernels: GridSearchCV on the one given split
from sklearn.model_selection import GridSearchCV


def compare_kernels(X_train, y_train, X_test, y_test):
    n, m = len(y_train), len(y_test)
    grid = [
        {"kernel": ["linear"]},
        {"kernel": ["poly"], "gamma": [1], "coef0": [1]},
        {"kernel": ["rbf"], "gamma": [0.5]},
    ]
    search = GridSearchCV(SVC(), grid, cv=[(np.arange(n), np.arange(n, n + m))], refit=False)
    results = search.fit(np.vstack([X_train, X_test]), np.r_[y_train, y_test]).cv_results_
    return {p["kernel"]: s for p, s in zip(results["params"], results["mean_test_score"])}


# %% wrong compare_kernels: gamma auto for RBF, which is 0.5 only with two columns
def compare_kernels(X_train, y_train, X_test, y_test):
    models = {
        "linear": SVC(kernel="linear"),
        "poly": SVC(kernel="poly", gamma=1, coef0=1),
        "rbf": SVC(gamma="auto"),
    }
    return {k: m.fit(X_train, y_train).score(X_test, y_test) for k, m in models.items()}


# %% wrong compare_kernels [poly_gamma_default]: poly keeps gamma scale, wrong when the spread of the data is far from that of the moons
def compare_kernels(X_train, y_train, X_test, y_test):
    models = {
        "linear": SVC(kernel="linear"),
        "poly": SVC(kernel="poly", coef0=1),
        "rbf": SVC(gamma=0.5),
    }
    return {k: m.fit(X_train, y_train).score(X_test, y_test) for k, m in models.items()}


# %% wrong compare_kernels [divided_by_training_size]: divides by the training size, wrong when m differs from n
def compare_kernels(X_train, y_train, X_test, y_test):
    out = {}
    for k, g in [("linear", 1), ("poly", 1), ("rbf", 0.5)]:
        out[k] = np.sum(
            SVC(kernel=k, gamma=g, coef0=1).fit(X_train, y_train).predict(X_test) == y_test
        ) / len(y_train)
    return out


# %% wrong compare_kernels: rounds to three places, wrong when m does not divide 1000
def compare_kernels(X_train, y_train, X_test, y_test):
    return {
        k: round(SVC(kernel=k, gamma=g, coef0=1).fit(X_train, y_train).score(X_test, y_test), 3)
        for k, g in [("linear", 1), ("poly", 1), ("rbf", 0.5)]
    }


# %% wrong compare_kernels: balanced class weights change C, wrong on unequal classes
def compare_kernels(X_train, y_train, X_test, y_test):
    return {
        k: SVC(kernel=k, gamma=g, coef0=1, class_weight="balanced")
        .fit(X_train, y_train)
        .score(X_test, y_test)
        for k, g in [("linear", 1), ("poly", 1), ("rbf", 0.5)]
    }


# %% right plot_boundary: DecisionBoundaryDisplay with margins and a legend
def plot_boundary(ax, model, X, y):
    DecisionBoundaryDisplay.from_estimator(
        model,
        X,
        ax=ax,
        response_method="decision_function",
        plot_method="contour",
        levels=[-1, 0, 1],
        colors="k",
        linestyles=["--", "-", "--"],
        eps=0.1 * np.ptp(X, axis=0).min(),
        grid_resolution=200,
    )
    scatter_classes(ax, X, y)
    ax.scatter(
        *model.support_vectors_.T, s=140, facecolors="none", edgecolors="k", label="support vectors"
    )
    ax.legend(loc="upper left", bbox_to_anchor=(1.02, 1))


# %% right plot_boundary: pcolormesh of predictions, markers by ax.plot
def plot_boundary(ax, model, X, y):
    lo, hi = X.min(0) - 0.1 * np.ptp(X, axis=0), X.max(0) + 0.1 * np.ptp(X, axis=0)
    u, v = np.meshgrid(np.linspace(lo[0], hi[0], 250), np.linspace(lo[1], hi[1], 220))
    ax.pcolormesh(
        u,
        v,
        model.predict(np.c_[u.ravel(), v.ravel()]).reshape(u.shape),
        cmap="coolwarm",
        alpha=0.25,
        shading="auto",
    )
    ax.plot(*X[y == -1].T, "bs", ms=4)
    ax.plot(*X[y == 1].T, "r^", ms=4)
    ax.plot(*X[model.support_].T, "o", ms=12, mfc="none", mec="k")


# %% right plot_boundary: imshow of the sign, Ellipse patches as rings
from matplotlib.colors import ListedColormap
from matplotlib.patches import Ellipse


def plot_boundary(ax, model, X, y):
    span = np.ptp(X, axis=0)
    (a, c), (b, d) = X.min(0) - span / 10, X.max(0) + span / 10
    u, v = np.meshgrid(np.linspace(a, b, 250), np.linspace(d, c, 250))
    side = model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape) > 0
    ax.imshow(side, extent=(a, b, c, d), aspect="auto", cmap=ListedColormap(["#dde8ff", "#ffe4d0"]))
    ax.scatter(X[:, 0], X[:, 1], c=["tab:red" if label > 0 else "tab:blue" for label in y], s=12)
    for point in model.support_vectors_:
        ax.add_patch(Ellipse(point, 0.035 * span[0], 0.045 * span[1], fill=False, edgecolor="k"))


# %% right plot_boundary: contourpy lines drawn by ax.plot, one scatter call a point
import contourpy


def plot_boundary(ax, model, X, y):
    xs, ys = (np.linspace(c.min() - 0.05 * np.ptp(c), c.max() + 0.05 * np.ptp(c), 130) for c in X.T)
    f = model.decision_function([[a, b] for b in ys for a in xs]).reshape(len(ys), len(xs))
    for piece in contourpy.contour_generator(xs, ys, f).lines(0):
        ax.plot(piece[:, 0], piece[:, 1], color="green")
    for i, (a, b) in enumerate(X):
        ax.scatter(a, b, marker="+" if y[i] == 1 else "x", color="k", s=25)
        if i in model.support_:
            ax.scatter(a, b, s=150, facecolors="none", edgecolors="orange")


# %% right plot_boundary: tricontour on a flat list of places, colour-mapped points
def plot_boundary(ax, model, X, y):
    unit = np.mgrid[-0.1:1.1:120j, -0.1:1.1:120j].reshape(2, -1).T
    places = X.min(0) + unit * np.ptp(X, axis=0)
    ax.tricontour(
        places[:, 0], places[:, 1], model.decision_function(places), levels=[0], colors="purple"
    )
    dots = ax.scatter(X[:, 0], X[:, 1], c=y, cmap="bwr", s=18)
    ax.scatter(*X[model.support_].T, s=130, facecolor=(0, 0, 0, 0), edgecolor="k")
    ax.legend(*dots.legend_elements(), loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax


# %% right plot_boundary: pyplot calls after sca, grid from the axis limits, show at the end
def plot_boundary(ax, model, X, y):
    plt.sca(ax)
    for label in np.unique(y):
        plt.scatter(X[y == label, 0], X[y == label, 1], s=20)
    plt.scatter(*model.support_vectors_.T, s=120, facecolors="none", edgecolors="k")
    (a, b), (c, d) = plt.xlim(), plt.ylim()
    u, v = np.mgrid[a:b:120j, c:d:120j]
    f = model.decision_function(np.stack([u, v], -1).reshape(-1, 2)).reshape(u.shape)
    plt.contour(u, v, f, [0], colors="k")
    plt.title(f"{model.kernel} kernel")
    plt.show()


# %% right plot_boundary: smooth shading, labelled contours and a colour bar
def plot_boundary(ax, model, X, y):
    if X.shape[1] != 2:
        raise ValueError("two columns, please")
    pad = 0.15 * X.std(0)
    xs, ys = np.linspace(X.min(0) - pad, X.max(0) + pad, 150).T
    f = np.array([model.decision_function(np.c_[xs, np.full_like(xs, b)]) for b in ys])
    top = np.abs(f).max()
    shade = ax.contourf(xs, ys, f, 20, cmap="RdBu_r", vmin=-top, vmax=top, alpha=0.35)
    ax.figure.colorbar(shade, ax=ax, label="f(x)")
    ax.contour(xs, ys, f, [0], colors="k", linewidths=2)
    ax.clabel(ax.contour(xs, ys, f, [-1, 1], colors="grey", linestyles="dashed"), fontsize=7)
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="none", edgecolors="darkgreen")


# %% right plot_boundary: two shaded regions, white-faced rings beneath the points
def plot_boundary(ax, model, X, y):
    pad = np.ptp(X, axis=0) / 12
    u, v = np.meshgrid(*np.linspace(X.min(0) - pad, X.max(0) + pad, 160).T)
    f = model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape)
    top = np.abs(f).max() + 1
    ax.contourf(u, v, f, [-top, 0, top], colors=["lightblue", "mistyrose"])
    ax.scatter(*model.support_vectors_.T, s=130, c="white", edgecolors="k", zorder=2)
    ax.scatter(*X.T, c=np.where(y > 0, "crimson", "navy"), s=16, zorder=3)


# %% right plot_boundary: support vectors get a thick black outline, exact line for the linear kernel
def plot_boundary(ax, model, X, y):
    is_sv = np.isin(np.arange(len(X)), model.support_)
    colours = np.where(y == 1, "orange", "deepskyblue")
    ax.scatter(*X[~is_sv].T, c=colours[~is_sv], s=25, linewidths=0)
    ax.scatter(*X[is_sv].T, c=colours[is_sv], s=70, edgecolors="black", linewidths=1.8)
    lo, hi = X.min(0) - 0.1 * np.ptp(X, axis=0), X.max(0) + 0.1 * np.ptp(X, axis=0)
    if model.kernel == "linear":
        w, b = model.coef_[0], model.intercept_[0]
        foot = -b * w / (w @ w)
        ax.axline(foot, foot + [-w[1], w[0]], color="k")
    else:
        u, v = np.meshgrid(*np.linspace(lo, hi, 120).T)
        ax.contour(
            u,
            v,
            model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape),
            [0],
            colors="k",
        )
    ax.axis([lo[0], hi[0], lo[1], hi[1]])


# %% right plot_boundary: marching squares by hand into a LineCollection
from matplotlib.collections import LineCollection
from matplotlib.markers import MarkerStyle


def plot_boundary(ax, model, X, y):
    n, pad = 110, 0.05 * np.ptp(X, axis=0)
    P = np.stack(np.meshgrid(*np.linspace(X.min(0) - pad, X.max(0) + pad, n).T), -1)
    f = model.decision_function(P.reshape(-1, 2)).reshape(n, n)
    segments = []
    for i, j in np.ndindex(n - 1, n - 1):
        corners = [(i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j), (i, j)]
        hits = [
            P[a] + f[a] / (f[a] - f[b]) * (P[b] - P[a])
            for a, b in zip(corners, corners[1:])
            if (f[a] > 0) != (f[b] > 0)
        ]
        segments += [hits[k : k + 2] for k in range(0, len(hits), 2)]
    ax.add_collection(LineCollection(segments, colors="k"))
    scatter_classes(ax, X, y)
    ax.scatter(
        *model.support_vectors_.T, s=140, marker=MarkerStyle("o", fillstyle="none"), color="k"
    )


# %% wrong plot_boundary [fixed_grid]: fixed grid for the moons, misses the boundary for data elsewhere
def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(np.linspace(-3, 3, 150), np.linspace(-3, 3, 150))
    ax.contour(
        u, v, model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape), [0], colors="k"
    )
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="none", edgecolors="k")


# %% wrong plot_boundary [coloured_by_prediction]: colours by prediction, wrong when the model misclassifies a point
def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(*np.linspace(X.min(0) - 0.3, X.max(0) + 0.3, 120).T)
    ax.contour(
        u, v, model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape), [0], colors="k"
    )
    scatter_classes(ax, X, model.predict(X))
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="none", edgecolors="k")


# %% wrong plot_boundary: rings by |f| <= 1, misses support vectors beyond the other class's margin
def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(*np.linspace(X.min(0) - 0.3, X.max(0) + 0.3, 120).T)
    ax.contour(
        u, v, model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape), [0], colors="k"
    )
    scatter_classes(ax, X, y)
    ax.scatter(
        *X[np.abs(model.decision_function(X)) <= 1.001].T, s=130, facecolors="none", edgecolors="k"
    )


# %% wrong plot_boundary [boundary_misplaced]: imshow without origin lower, so the regions are upside down
def plot_boundary(ax, model, X, y):
    (a, c), (b, d) = X.min(0) - 0.3, X.max(0) + 0.3
    u, v = np.meshgrid(np.linspace(a, b, 200), np.linspace(c, d, 200))
    ax.imshow(
        model.predict(np.c_[u.ravel(), v.ravel()]).reshape(u.shape),
        extent=(a, b, c, d),
        aspect="auto",
        cmap="coolwarm",
        alpha=0.25,
    )
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="none", edgecolors="k")


# %% wrong plot_boundary [wrong_level]: draws level 0.5 of the decision value, not 0
def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(*np.linspace(X.min(0) - 0.3, X.max(0) + 0.3, 120).T)
    ax.contour(
        u,
        v,
        model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape),
        [0.5],
        colors="k",
    )
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="none", edgecolors="k")


# %% wrong plot_boundary [filled_rings]: white-faced rings on top hide the class of each support vector
def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(*np.linspace(X.min(0) - 0.3, X.max(0) + 0.3, 120).T)
    ax.contour(
        u, v, model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape), [0], colors="k"
    )
    ax.scatter(*X.T, c=y, cmap="bwr", s=20)
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="white", edgecolors="k")


# %% wrong plot_boundary: plots only the first piece of the zero line, wrong when it has several
import contourpy


def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(*np.linspace(X.min(0) - 0.3, X.max(0) + 0.3, 120).T)
    f = model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape)
    ax.plot(*contourpy.contour_generator(u, v, f).lines(0)[0].T, "k")
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="none", edgecolors="k")


# %% wrong plot_boundary: grid spans the support vectors only, boundary stops short when they are few
def plot_boundary(ax, model, X, y):
    S = model.support_vectors_
    u, v = np.meshgrid(*np.linspace(S.min(0) - 0.1, S.max(0) + 0.1, 120).T)
    ax.contour(
        u, v, model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape), [0], colors="k"
    )
    scatter_classes(ax, X, y)
    ax.scatter(*S.T, s=130, facecolors="none", edgecolors="k")


# %% wrong plot_boundary: fixed axis limits, so data that lie elsewhere are out of view
def plot_boundary(ax, model, X, y):
    u, v = np.meshgrid(*np.linspace(X.min(0) - 0.3, X.max(0) + 0.3, 120).T)
    ax.contour(
        u, v, model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape), [0], colors="k"
    )
    scatter_classes(ax, X, y)
    ax.scatter(*model.support_vectors_.T, s=130, facecolors="none", edgecolors="k")
    ax.set(xlim=(-2, 3), ylim=(-1.5, 2))
