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


# %% wrong search_grid [own_folds]: its own folds
def search_grid(X, y, Cs, gammas, folds):
    score = lambda C, g: cross_val_score(scaled_svm("rbf", C, g), X, y, cv=len(folds)).mean()
    return [[score(C, g) for g in gammas] for C in Cs]


# %% wrong search_grid [held_out_rows_scaled_apart]: the held-out rows scaled by their own mean and deviation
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


# %% wrong platt_probabilities [isotonic]: isotonic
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


# %% right scaled_svm: own step names, with validation
def scaled_svm(kernel, C, gamma):
    if kernel not in {"linear", "poly", "rbf"}:
        raise ValueError(f"unknown kernel {kernel}")
    return Pipeline(
        [("z-scores", StandardScaler()), ("clf", SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))]
    )


# %% right scaled_svm: passes only the settings that each kernel uses
def scaled_svm(kernel, C, gamma):
    extra = {
        "linear": {},
        "rbf": {"gamma": gamma},
        "poly": {"gamma": gamma, "degree": 3, "coef0": 1.0},
    }[kernel]
    return make_pipeline(StandardScaler(), SVC(C=C, kernel=kernel, **extra))


# %% right scaled_svm: a standardiser of the student's own
from sklearn.base import BaseEstimator, TransformerMixin


class Standardise(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_, spread = np.mean(X, axis=0), np.std(X, axis=0)
        self.spread_ = np.where(spread > 0, spread, 1)
        return self

    def transform(self, X):
        return (X - self.mean_) / self.spread_


def scaled_svm(kernel, C, gamma):
    return make_pipeline(Standardise(), SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


# %% right scaled_svm: ColumnTransformer over all columns
from sklearn.compose import ColumnTransformer


def scaled_svm(kernel, C, gamma):
    prepare = ColumnTransformer([("numbers", StandardScaler(), slice(0, None))])
    return make_pipeline(
        prepare,
        SVC(
            kernel=kernel,
            C=C,
            gamma=gamma,
            coef0=int(kernel == "poly"),
            cache_size=500,
            random_state=0,
        ),
    )


# %% right scaled_svm: clones a template
_TEMPLATE = make_pipeline(StandardScaler(), SVC(coef0=1))


def scaled_svm(kernel, C, gamma):
    return clone(_TEMPLATE).set_params(svc__kernel=kernel, svc__C=C, svc__gamma=gamma)


# %% wrong scaled_svm [coef0_default]: coef0 left at 0, wrong for poly
def scaled_svm(kernel, C, gamma):
    return make_pipeline(StandardScaler(), SVC(kernel=kernel, C=C, gamma=gamma, degree=3))


# %% wrong scaled_svm: does not centre, wrong for poly and for gamma scale
def scaled_svm(kernel, C, gamma):
    return make_pipeline(
        StandardScaler(with_mean=False), SVC(kernel=kernel, C=C, gamma=gamma, coef0=1)
    )


# %% wrong scaled_svm: standardises every batch by its own statistics, wrong on new rows
from sklearn.preprocessing import FunctionTransformer, scale


def scaled_svm(kernel, C, gamma):
    return make_pipeline(FunctionTransformer(scale), SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


# %% wrong scaled_svm: poly always gets gamma 1, wrong for any other gamma
def scaled_svm(kernel, C, gamma):
    return make_pipeline(
        StandardScaler(), SVC(kernel=kernel, C=C, gamma=1 if kernel == "poly" else gamma, coef0=1)
    )


# %% right search_grid: GridSearchCV, reshaped
def search_grid(X, y, Cs, gammas, folds):
    pipe = Pipeline([("s", StandardScaler()), ("m", SVC())])
    search = GridSearchCV(pipe, {"m__gamma": gammas, "m__C": Cs}, cv=folds, refit=False).fit(X, y)
    return search.cv_results_["mean_test_score"].reshape(len(Cs), -1)


# %% right search_grid: folds outermost, scaling once a fold
import itertools


def search_grid(X, y, Cs, gammas, folds):
    tables = []
    for train, held in folds:
        scaler = StandardScaler().fit(X[train])
        A, B = scaler.transform(X[train]), scaler.transform(X[held])
        tables.append(
            [
                SVC(C=C, gamma=g).fit(A, y[train]).score(B, y[held])
                for C, g in itertools.product(Cs, gammas)
            ]
        )
    return np.mean(tables, axis=0).reshape(len(Cs), len(gammas))


# %% right search_grid: validation_curve for each C
from sklearn.model_selection import validation_curve


def search_grid(X, y, Cs, gammas, folds):
    return np.vstack(
        [
            validation_curve(
                make_pipeline(StandardScaler(), SVC(C=C)),
                X,
                y,
                param_name="svc__gamma",
                param_range=gammas,
                cv=folds,
            )[1].mean(axis=1)
            for C in Cs
        ]
    )


# %% right search_grid: precomputed Gram matrices
from sklearn.metrics.pairwise import rbf_kernel


def search_grid(X, y, Cs, gammas, folds):
    out = np.zeros((len(Cs), len(gammas)))
    for train, held in folds:
        Z = StandardScaler().fit(X[train]).transform(X)
        for j, g in enumerate(gammas):
            K = rbf_kernel(
                Z, Z[train], gamma=1 / (Z.shape[1] * Z[train].var()) if g == "scale" else g
            )
            for i, C in enumerate(Cs):
                out[i, j] += (
                    SVC(kernel="precomputed", C=C).fit(K[train], y[train]).score(K[held], y[held])
                )
    return out / len(folds)


# %% right search_grid: cross_validate, with progress prints
def search_grid(X, y, Cs, gammas, folds):
    out = np.full((len(Cs), len(gammas)), np.nan)
    for i, j in np.ndindex(out.shape):
        out[i, j] = cross_validate(
            scaled_svm(kernel="rbf", C=Cs[i], gamma=gammas[j]),
            X,
            y,
            cv=iter(folds),
            scoring="accuracy",
        )["test_score"].mean()
        print(Cs[i], gammas[j], round(out[i, j], 3))
    return out


# %% wrong search_grid [folds_pooled]: pools the held-out rows, wrong when folds differ in size
def search_grid(X, y, Cs, gammas, folds):
    return np.array(
        [
            [
                np.concatenate(
                    [
                        scaled_svm("rbf", C, g).fit(X[a], y[a]).predict(X[b]) == y[b]
                        for a, b in folds
                    ]
                ).mean()
                for g in gammas
            ]
            for C in Cs
        ]
    )


# %% wrong search_grid [scaled_before_splitting]: scales the whole table first, a leak
def search_grid(X, y, Cs, gammas, folds):
    Z = StandardScaler().fit_transform(X)
    return np.array(
        [[cross_val_score(SVC(C=C, gamma=g), Z, y, cv=folds).mean() for g in gammas] for C in Cs]
    )


# %% wrong search_grid: trains on everything not held out, wrong when the training rows are not the complement
def search_grid(X, y, Cs, gammas, folds):
    cv = [(np.setdiff1d(np.arange(len(y)), held), held) for _, held in folds]
    return np.array(
        [[cross_val_score(scaled_svm("rbf", C, g), X, y, cv=cv).mean() for g in gammas] for C in Cs]
    )


# %% wrong search_grid: sorts Cs, wrong when they are not ascending
def search_grid(X, y, Cs, gammas, folds):
    return np.array(
        [
            [cross_val_score(scaled_svm("rbf", C, g), X, y, cv=folds).mean() for g in gammas]
            for C in sorted(Cs)
        ]
    )


# %% wrong search_grid [scores_carried_along_a_row]: the list of scores is not emptied between gammas, right only in the first column
def search_grid(X, y, Cs, gammas, folds):
    out = np.zeros((len(Cs), len(gammas)))
    for i, C in enumerate(Cs):
        scores = []
        for j, g in enumerate(gammas):
            for a, b in folds:
                scores.append(scaled_svm("rbf", C, g).fit(X[a], y[a]).score(X[b], y[b]))
            out[i, j] = np.mean(scores)
    return out


# %% right support_counts: a Counter and math.isclose
from collections import Counter


def support_counts(svc):
    tally = Counter(math.isclose(abs(a), svc.C, rel_tol=1e-8) for a in svc.dual_coef_.flat)
    return tally[False], tally[True]


# %% right support_counts: bincount, an array of two
def support_counts(svc):
    return np.bincount(np.abs(svc.dual_coef_[0]) / svc.C >= 1 - 1e-8, minlength=2)


# %% right support_counts: a named tuple, by subtraction
from collections import namedtuple

Counts = namedtuple("Counts", ["free", "bounded"])


def support_counts(svc):
    bounded = np.count_nonzero(np.isclose(np.abs(svc.dual_coef_), svc.C, rtol=1e-8, atol=0))
    return Counts(svc.n_support_.sum() - bounded, bounded)


# %% right support_counts: sorted search, with validation, a list
from sklearn.utils.validation import check_is_fitted


def support_counts(svc):
    check_is_fitted(svc)
    if not isinstance(svc, SVC) or len(svc.classes_) != 2:
        raise TypeError("a two-class SVC is needed")
    alphas = np.sort(np.abs(svc.dual_coef_), axis=None)
    free = int(np.searchsorted(alphas, svc.get_params()["C"] * (1 - 1e-8)))
    return [free, alphas.size - free]


# %% right support_counts: counts each end separately
def support_counts(svc):
    coef, edge = svc.dual_coef_.squeeze(), svc.C - 1e-8 * svc.C
    return ((-edge < coef) & (coef < edge)).sum(), (coef >= edge).sum() + (coef <= -edge).sum()


# %% wrong support_counts [sign_kept]: no absolute value, misses the bounded vectors of class -1
def support_counts(svc):
    bounded = int(np.sum(svc.dual_coef_ >= svc.C * (1 - 1e-8)))
    return len(svc.support_) - bounded, bounded


# %% wrong support_counts: compares with the largest alpha, wrong when none is bounded
def support_counts(svc):
    a = np.abs(svc.dual_coef_[0])
    at = a >= a.max() * (1 - 1e-8)
    return int((~at).sum()), int(at.sum())


# %% wrong support_counts: rounds to two places, wrong for a small C or a free alpha near C
def support_counts(svc):
    a = np.round(np.abs(svc.dual_coef_[0]), 2)
    return int((a < svc.C).sum()), int((a >= svc.C).sum())


# %% wrong support_counts: np.unique gives one count when only one kind is present
def support_counts(svc):
    return tuple(np.unique(np.abs(svc.dual_coef_) >= svc.C * (1 - 1e-8), return_counts=True)[1])


# %% wrong support_counts: right counts but takes the absolute value in place, which changes the model's dual_coef_
def support_counts(svc):
    a = svc.dual_coef_[0]
    a[a < 0] *= -1
    at = a >= svc.C * (1 - 1e-8)
    return int((~at).sum()), int(at.sum())


# %% right refit_on_support: reads the private _gamma
def refit_on_support(svc, X, y):
    return clone(svc).set_params(gamma=svc._gamma).fit(svc.support_vectors_, y[svc.support_])


# %% right refit_on_support: explicit settings, Boolean mask, tighter tolerance
def refit_on_support(svc, X, y):
    keep = np.zeros(len(X), bool)
    keep[svc.support_] = True
    gamma = 1 / (X.shape[1] * np.var(X)) if isinstance(svc.gamma, str) else svc.gamma
    return SVC(
        C=svc.C, kernel=svc.kernel, degree=svc.degree, coef0=svc.coef0, gamma=gamma, tol=1e-5
    ).fit(X[keep], y[keep])


# %% right refit_on_support: labels from the signs of dual_coef_, in other words
def refit_on_support(svc, X, y):
    params = svc.get_params()
    params["gamma"] = {"scale": 1 / X.var() / X.shape[1], "auto": 1 / X.shape[1]}.get(
        svc.gamma, svc.gamma
    )
    return type(svc)(**params).fit(svc.support_vectors_.copy(), np.sign(svc.dual_coef_[0]))


# %% right refit_on_support: deep copy, fitted again
import copy


def refit_on_support(svc, X, y):
    new = copy.deepcopy(svc)
    if new.gamma == "scale":
        new.gamma = len(X) / np.sum((X - X.mean()) ** 2)
    new.fit(np.take(X, svc.support_, axis=0), np.take(y, svc.support_))
    return new


# %% right refit_on_support: lists, gamma touched only where it matters, a print
def refit_on_support(svc, X, y):
    new = clone(svc)
    if svc.kernel != "linear" and svc.gamma == "scale":
        new.set_params(gamma=float(1 / (svc.n_features_in_ * X.ravel().std() ** 2)))
    rows = sorted(svc.support_, reverse=True)
    print(f"keeping {len(rows)} of {len(X)} rows")
    return new.fit([X[i].tolist() for i in rows], [y[i] for i in rows])


# %% wrong refit_on_support [scale_worked_out_again]: plain clone, wrong for gamma scale
def refit_on_support(svc, X, y):
    return clone(svc).fit(X[svc.support_], y[svc.support_])


# %% wrong refit_on_support [scale_from_column_variances]: mean of the column variances, wrong when the columns have different means
def refit_on_support(svc, X, y):
    gamma = 1 / X.var(axis=0).sum() if svc.gamma == "scale" else svc.gamma
    return clone(svc).set_params(gamma=gamma).fit(X[svc.support_], y[svc.support_])


# %% wrong refit_on_support: drops degree, wrong for poly of another degree
def refit_on_support(svc, X, y):
    return SVC(kernel=svc.kernel, C=svc.C, gamma=svc._gamma, coef0=svc.coef0).fit(
        X[svc.support_], y[svc.support_]
    )


# %% wrong refit_on_support: fixes gamma for RBF only, wrong for poly with gamma scale
def refit_on_support(svc, X, y):
    new = clone(svc)
    if svc.kernel == "rbf" and svc.gamma == "scale":
        new.gamma = 1 / (X.shape[1] * X.var())
    return new.fit(X[svc.support_], y[svc.support_])


# %% wrong refit_on_support [predicted_labels]: predicted labels, wrong when a support vector is misclassified
def refit_on_support(svc, X, y):
    S = svc.support_vectors_
    return clone(svc).set_params(gamma=svc._gamma).fit(S, svc.predict(S))


# %% right platt_probabilities: looks the column up in classes_
def platt_probabilities(model, X, y, folds, X_new):
    wrapper = CalibratedClassifierCV(
        estimator=clone(model), method="sigmoid", cv=folds, ensemble=False
    ).fit(X, y)
    return wrapper.predict_proba(X_new)[:, list(wrapper.classes_).index(1)]


# %% right platt_probabilities: one minus the first column
def platt_probabilities(model, X, y, folds, X_new):
    return (
        1
        - CalibratedClassifierCV(model, cv=tuple(folds), ensemble=False)
        .fit(X, y)
        .predict_proba(X_new)
        .T[0]
    )


# %% right platt_probabilities: labels as 0 and 1, own import
import sklearn.calibration as calibration


def platt_probabilities(model, X, y, folds, X_new):
    wrapper = calibration.CalibratedClassifierCV(model, cv=folds, ensemble=False)
    wrapper.fit(X, (y + 1) // 2)
    return np.array([p for _, p in wrapper.predict_proba(X_new)])


# %% right platt_probabilities: a splitter object round the folds
class GivenFolds:
    def __init__(self, folds):
        self.folds = folds

    def split(self, X=None, y=None, groups=None):
        yield from self.folds

    def get_n_splits(self, X=None, y=None, groups=None):
        return len(self.folds)


def platt_probabilities(model, X, y, folds, X_new):
    return (
        CalibratedClassifierCV(model, cv=GivenFolds(folds), ensemble=False)
        .fit(X, y)
        .predict_proba(X_new)[:, -1]
    )


# %% right platt_probabilities: set_params, a mask on the columns and a print
def platt_probabilities(model, X, y, folds, X_new):
    assert X.shape[1] == X_new.shape[1]
    wrapper = CalibratedClassifierCV(model).set_params(cv=folds, ensemble=False).fit(X, y)
    p = wrapper.predict_proba(X_new)[:, wrapper.classes_ == 1].ravel()
    print("mean probability", p.mean())
    return p


# %% wrong platt_probabilities [ensemble_of_folds]: ensemble left at its default
def platt_probabilities(model, X, y, folds, X_new):
    return CalibratedClassifierCV(model, cv=folds).fit(X, y).predict_proba(X_new)[:, 1]


# %% wrong platt_probabilities: uses only the number of folds, wrong for shuffled folds
def platt_probabilities(model, X, y, folds, X_new):
    return (
        CalibratedClassifierCV(model, cv=len(folds), ensemble=False)
        .fit(X, y)
        .predict_proba(X_new)[:, 1]
    )


# %% wrong platt_probabilities: column by order of appearance, wrong when y starts with +1
def platt_probabilities(model, X, y, folds, X_new):
    column = list(dict.fromkeys(y)).index(1)
    return (
        CalibratedClassifierCV(model, cv=folds, ensemble=False)
        .fit(X, y)
        .predict_proba(X_new)[:, column]
    )


# %% wrong platt_probabilities: adds a scaler, wrong for a bare SVC on unscaled data
def platt_probabilities(model, X, y, folds, X_new):
    return (
        CalibratedClassifierCV(make_pipeline(StandardScaler(), model), cv=folds, ensemble=False)
        .fit(X, y)
        .predict_proba(X_new)[:, 1]
    )


# %% right random_features: loops with math
def random_features(X, W, offsets):
    factor = math.sqrt(2 / len(offsets))
    return np.array(
        [
            [factor * math.cos(sum(a * b for a, b in zip(x, w)) + t) for w, t in zip(W.T, offsets)]
            for x in X
        ]
    )


# %% right random_features: the real part of a complex exponential
def random_features(X, W, offsets):
    return (np.exp(1j * X.dot(W)) * np.exp(1j * offsets)).real / (offsets.size / 2) ** 0.5


# %% right random_features: offsets as one more row, in-place work on its own array
def random_features(X, W, offsets):
    Z = np.c_[X, np.ones(len(X))] @ np.vstack([W, offsets])
    np.cos(Z, out=Z)
    Z *= np.sqrt(2 / Z.shape[1])
    return Z


# %% right random_features: the angle sum rule, with validation
def random_features(X, W, offsets):
    d, D = W.shape
    if X.shape[1] != d or offsets.shape != (D,):
        raise ValueError("shapes do not agree")
    A = np.einsum("id,dk->ik", X, W)
    return np.sqrt(2 / D) * (np.cos(A) * np.cos(offsets) - np.sin(A) * np.sin(offsets))


# %% right random_features: RBFSampler loaded with the given waves
from sklearn.kernel_approximation import RBFSampler


def random_features(X, W, offsets):
    sampler = RBFSampler(n_components=W.shape[1]).fit(X)
    sampler.random_weights_, sampler.random_offset_ = W.astype(float), offsets.astype(float)
    return sampler.transform(X)


# %% wrong random_features [divided_by_d]: len(W) is d, wrong unless d equals D
def random_features(X, W, offsets):
    return np.sqrt(2 / len(W)) * np.cos(X @ W + offsets)


# %% wrong random_features [root_missing]: no square root, right only for D = 2
def random_features(X, W, offsets):
    return 2 / W.shape[1] * np.cos(X @ W + offsets)


# %% wrong random_features: guesses the orientation of W, wrong when it is square
def random_features(X, W, offsets):
    if W.shape[1] == X.shape[1]:
        W = W.T
    return np.sqrt(2 / len(offsets)) * np.cos(X @ W + offsets)


# %% wrong random_features: subtracts the offsets, wrong unless they are multiples of pi
def random_features(X, W, offsets):
    return np.sqrt(2 / len(offsets)) * np.cos(X @ W - offsets)


# %% wrong random_features: takes the larger size of W as D, wrong when D is below d
def random_features(X, W, offsets):
    return np.sqrt(2 / max(W.shape)) * np.cos(X @ W + offsets)


# %% wrong scaled_svm: all pipelines share one scaler
def scaled_svm(kernel, C, gamma, scaler=StandardScaler()):
    return make_pipeline(scaler, SVC(kernel=kernel, C=C, gamma=gamma, coef0=1))


# %% wrong support_counts: unique loses an empty kind
def support_counts(svc):
    _, counts = np.unique(np.abs(svc.dual_coef_) >= svc.C * (1 - 1e-8), return_counts=True)
    return (int(counts[0]), int(counts[1])) if len(counts) == 2 else (int(counts[0]), 0)


# %% wrong refit_on_support: removes repeated support vectors
def refit_on_support(svc, X, y):
    _, first = np.unique(X[svc.support_], axis=0, return_index=True)
    rows = svc.support_[first]
    return clone(svc).set_params(gamma=svc._gamma).fit(X[rows], y[rows])


# %% wrong platt_probabilities: clips to between 1 and 99 percent
def platt_probabilities(model, X, y, folds, X_new):
    p = CalibratedClassifierCV(model, cv=folds, ensemble=False).fit(X, y).predict_proba(X_new)[:, 1]
    return np.clip(p, 0.01, 0.99)


# %% wrong refit_on_support [all_rows_kept]: all rows, with shape_fit_ set by hand
def refit_on_support(svc, X, y):
    new = clone(svc).fit(X, y)
    new.shape_fit_ = svc.support_vectors_.shape
    return new
