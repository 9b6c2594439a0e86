"""Synthetic, model-labelled answers to 07_in_practice."""


# %% right scaled_svm: named steps
def scaled_svm(kernel, C, gamma):
    svc = SVC(C=C, kernel=kernel, degree=3, gamma=gamma, coef0=1.0)
    return Pipeline([("scale", StandardScaler()), ("model", svc)])


# %% right scaled_svm: a lambda
scaled_svm = lambda k, c, g: make_pipeline(StandardScaler(), SVC(kernel=k, C=c, gamma=g, coef0=1))


# %% right scaled_svm: only the settings that each kernel uses
def scaled_svm(kernel, C, gamma):
    extra = {"linear": {}, "rbf": {"gamma": gamma}, "poly": {"gamma": gamma, "coef0": 1}}[kernel]
    return make_pipeline(StandardScaler(), SVC(kernel=kernel, C=C, **extra))


# %% right scaled_svm: set_params, and scaling in place
def scaled_svm(kernel, C, gamma):
    pipe = make_pipeline(StandardScaler(copy=False), SVC(tol=1e-4, random_state=0))
    return pipe.set_params(svc__kernel=kernel, svc__C=C, svc__gamma=gamma, svc__coef0=1)


# %% right scaled_svm: a scaler of the student's own
from sklearn.base import BaseEstimator, TransformerMixin


class Standardise(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_, self.std_ = X.mean(0), X.std(0)
        return self

    def transform(self, X):
        return (X - self.mean_) / self.std_


def scaled_svm(kernel, C, gamma):
    return make_pipeline(Standardise(), SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


# %% wrong scaled_svm: not centred
def scaled_svm(kernel, C, gamma):
    svc = SVC(kernel=kernel, C=C, gamma=gamma, coef0=1)
    return make_pipeline(StandardScaler(with_mean=False), svc)


# %% wrong scaled_svm: the steps in the wrong order
def scaled_svm(kernel, C, gamma):
    return make_pipeline(SVC(kernel=kernel, C=C, gamma=gamma, coef0=1), StandardScaler())


# %% right search_grid: GridSearchCV
def search_grid(X, y, Cs, gammas, folds):
    pipe = make_pipeline(StandardScaler(), SVC())
    search = GridSearchCV(pipe, {"svc__C": Cs, "svc__gamma": gammas}, cv=folds).fit(X, y)
    return search.cv_results_["mean_test_score"].reshape(len(Cs), -1)


# %% right search_grid: scaled by hand, fold by fold
def search_grid(X, y, Cs, gammas, folds):
    total = np.zeros((len(Cs), len(gammas)))
    for train, test in folds:
        Z = (X - X[train].mean(0)) / X[train].std(0)
        for i, j in np.ndindex(total.shape):
            svc = SVC(C=Cs[i], gamma=gammas[j]).fit(Z[train], y[train])
            total[i, j] += np.mean(svc.predict(Z[test]) == y[test])
    return total / len(folds)


# %% right search_grid: nested lists
def search_grid(X, y, Cs, gammas, folds):
    def score(C, g):
        hits = [scaled_svm("rbf", C, g).fit(X[a], y[a]).score(X[b], y[b]) for a, b in folds]
        return sum(hits) / len(hits)

    return [[score(C, g) for g in gammas] for C in Cs]


# %% right search_grid: cross_validate, in a matrix
def search_grid(X, y, Cs, gammas, folds):
    runs = [cross_validate(scaled_svm("rbf", C, g), X, y, cv=folds) for g in gammas for C in Cs]
    return np.matrix([run["test_score"].mean() for run in runs]).reshape(len(gammas), -1).T


# %% right search_grid: a tight solver, and the sign of f
def search_grid(X, y, Cs, gammas, folds):
    out = np.empty((len(folds), len(Cs), len(gammas)))
    for k, i, j in np.ndindex(out.shape):
        train, test = folds[k]
        scaler = StandardScaler().fit(X[train])
        svc = SVC(C=Cs[i], gamma=gammas[j], tol=1e-8).fit(scaler.transform(X[train]), y[train])
        out[k, i, j] = np.mean(y[test] * svc.decision_function(scaler.transform(X[test])) > 0)
    return out.mean(axis=0)


# %% wrong search_grid: its own folds
def search_grid(X, y, Cs, gammas, folds):
    score = lambda C, g: cross_val_score(scaled_svm("rbf", C, g), X, y, cv=len(folds)).mean()
    return [[score(C, g) for g in gammas] for C in Cs]


# %% wrong search_grid: the held-out rows scaled by their own mean and deviation
def search_grid(X, y, Cs, gammas, folds):
    z = lambda A: (A - A.mean(0)) / A.std(0)
    score = lambda C, g, a, b: SVC(C=C, gamma=g).fit(z(X[a]), y[a]).score(z(X[b]), y[b])
    return [[np.mean([score(C, g, *fold) for fold in folds]) for g in gammas] for C in Cs]


# %% right support_counts: isclose
def support_counts(svc):
    bounded = int(np.isclose(abs(svc.dual_coef_), svc.C).sum())
    return svc.n_support_.sum() - bounded, bounded


# %% right support_counts: a loop
def support_counts(model):
    free = bounded = 0
    for weight in model.dual_coef_[0]:
        if abs(abs(weight) - model.C) <= 1e-8 * model.C:
            bounded += 1
        else:
            free += 1
    return [free, bounded]


# %% right support_counts: bincount
def support_counts(svc):
    return np.bincount(np.abs(svc.dual_coef_).ravel() / svc.C > 1 - 1e-8, minlength=2)


# %% right support_counts: exact comparison, as the solver clips to C
support_counts = lambda s: ((abs(s.dual_coef_) < s.C).sum(), (abs(s.dual_coef_) == s.C).sum())


# %% right support_counts: squares, and an absolute tolerance
def support_counts(svc):
    alpha = np.sqrt(svc.dual_coef_[0] ** 2)
    return len(alpha[alpha < svc.C - 1e-6]), len(alpha[alpha >= svc.C - 1e-6])


# %% wrong support_counts: within one per cent of C
def support_counts(svc):
    bounded = np.sum(abs(svc.dual_coef_) > 0.99 * svc.C)
    return len(svc.support_) - bounded, bounded


# %% wrong support_counts: overwrites the model's weights
def support_counts(svc):
    alpha = np.abs(svc.dual_coef_, out=svc.dual_coef_)
    return np.sum(alpha < svc.C), np.sum(alpha == svc.C)


# %% right refit_on_support: every setting spelt out
def refit_on_support(svc, X, y):
    gamma = svc.gamma
    if isinstance(gamma, str):
        gamma = 1 / X.shape[1] / np.var(X)
    new = SVC(kernel=svc.kernel, C=svc.C, gamma=gamma, degree=svc.degree, coef0=svc.coef0)
    new.fit(svc.support_vectors_, y[svc.support_])
    return new


# %% right refit_on_support: the private _gamma
def refit_on_support(svc, X, y):
    return SVC(**{**svc.get_params(), "gamma": svc._gamma}).fit(X[svc.support_], y[svc.support_])


# %% right refit_on_support: a deep copy and a mask
import copy


def refit_on_support(model, points, labels):
    new = copy.deepcopy(model)
    if new.gamma == "scale":
        new.gamma = 1 / (points.shape[1] * points.std() ** 2)
    keep = np.isin(np.arange(len(labels)), model.support_)
    return new.fit(points[keep], labels[keep])


# %% right refit_on_support: labels from the signs of dual_coef_
def refit_on_support(svc, X, y):
    gamma = {"scale": 1 / (svc.n_features_in_ * X.var())}.get(svc.gamma, svc.gamma)
    new = clone(svc).set_params(gamma=gamma)
    return new.fit(svc.support_vectors_, np.sign(svc.dual_coef_[0]))


# %% right refit_on_support: lists, in reverse order
def refit_on_support(svc, X, y):
    settings = svc.get_params()
    if settings["gamma"] == "scale":
        settings["gamma"] = len(X) / ((X - X.mean()) ** 2).sum()
    rows = list(svc.support_)[::-1]
    return SVC(**settings).fit([list(X[i]) for i in rows], [y[i] for i in rows])


# %% wrong refit_on_support: forgets d in the formula for gamma
def refit_on_support(svc, X, y):
    gamma = 1 / X.var() if svc.gamma == "scale" else svc.gamma
    return clone(svc).set_params(gamma=gamma).fit(X[svc.support_], y[svc.support_])


# %% wrong refit_on_support: never fitted
def refit_on_support(svc, X, y):
    return clone(svc)


# %% right platt_probabilities: the default method, and the last column
def platt_probabilities(model, X, y, folds, X_new):
    wrapper = CalibratedClassifierCV(estimator=model, cv=folds, ensemble=False)
    wrapper.fit(X, y)
    return wrapper.predict_proba(X_new)[:, -1]


# %% right platt_probabilities: a column picked by classes_
def platt_probabilities(model, X, y, folds, X_new):
    wrapper = CalibratedClassifierCV(clone(model), cv=folds, ensemble=False).fit(X, y)
    return wrapper.predict_proba(X_new)[:, wrapper.classes_ == 1]


# %% right platt_probabilities: one minus the other class, in a list
def platt_probabilities(svm, A, b, splits, new):
    wrapper = CalibratedClassifierCV(svm, cv=iter(splits), ensemble=False).fit(A, b)
    return [1 - row[0] for row in wrapper.predict_proba(new)]


# %% right platt_probabilities: labels as booleans
def platt_probabilities(model, X, y, folds, X_new):
    wrapper = CalibratedClassifierCV(model, method="sigmoid", cv=folds, ensemble=False)
    return wrapper.fit(X, y > 0).predict_proba(X_new).T[1]


# %% right platt_probabilities: the three steps by hand, with Platt's targets
from scipy.optimize import minimize
from sklearn.model_selection import cross_val_predict


def platt_probabilities(model, X, y, folds, X_new):
    f = cross_val_predict(model, X, y, cv=folds, method="decision_function")
    target = np.where(y > 0, 1 - 1 / (sum(y > 0) + 2), 1 / (sum(y < 0) + 2))
    loss = lambda p: np.sum(np.logaddexp(0, p[0] * f + p[1]) - (1 - target) * (p[0] * f + p[1]))
    A, B = minimize(loss, [0, 0]).x
    return 1 / (1 + np.exp(A * clone(model).fit(X, y).decision_function(X_new) + B))


# %% wrong platt_probabilities: isotonic
def platt_probabilities(model, X, y, folds, X_new):
    wrapper = CalibratedClassifierCV(model, method="isotonic", cv=folds, ensemble=False)
    return wrapper.fit(X, y).predict_proba(X_new)[:, 1]


# %% wrong platt_probabilities: rounded to three places
def platt_probabilities(model, X, y, folds, X_new):
    wrapper = CalibratedClassifierCV(model, cv=folds, ensemble=False)
    return wrapper.fit(X, y).predict_proba(X_new)[:, 1].round(3)


# %% right random_features: loops
def random_features(X, W, offsets):
    D = len(offsets)
    return [[math.sqrt(2 / D) * math.cos(x @ W[:, k] + offsets[k]) for k in range(D)] for x in X]


# %% right random_features: einsum
def random_features(X, W, t):
    return np.cos(np.einsum("id,dk->ik", X, W) + t[None, :]) * (2 / W.shape[1]) ** 0.5


# %% right random_features: the real part of a complex wave
random_features = lambda X, W, t: np.exp(1j * (X.dot(W) + t)).real / np.sqrt(t.size / 2)


# %% right random_features: the offsets as one more row of W
def random_features(X, W, offsets):
    phases = np.matrix(np.c_[X, np.ones(len(X))]) * np.vstack([W, offsets])
    return np.cos(phases) * np.sqrt(2) / np.sqrt(phases.shape[1])


# %% right random_features: the sum rule for cosines
def random_features(X, W, offsets):
    u = X @ W
    return np.sqrt(2 / u.shape[1]) * (np.cos(u) * np.cos(offsets) - np.sin(u) * np.sin(offsets))


# %% wrong random_features: a sine
def random_features(X, W, offsets):
    return np.sqrt(2 / len(offsets)) * np.sin(X @ W + offsets)


# %% wrong random_features: the 2 is lost
def random_features(X, W, offsets):
    return np.cos(X @ W + offsets) / np.sqrt(len(offsets))
