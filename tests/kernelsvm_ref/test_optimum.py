"""KernelSVM reaches the optimum: by LIBSVM's figures, beside SVC, and by the KKT conditions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets as bundled
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from kernelsvm_ref import KernelSVM, datasets

pytestmark = pytest.mark.filterwarnings("error")
VALID_KERNELS = ["linear", "poly", "rbf"]


def load(name, shared_file):
    if name == "heart_scale":
        X, y = bundled.load_svmlight_file(shared_file(name))
        return X.toarray(), y
    if name == "german.csv":
        data = datasets.credit(shared_file(name), all_columns=True)
        return scale(data.X), data.y
    if name == "phoneme.csv":
        table = np.loadtxt(shared_file(name), delimiter=",")
        return scale(table[:, :-1]), table[:, -1]
    X, y = getattr(bundled, f"load_{name}")(return_X_y=True)
    return scale(X), y % 2


def gram(X, model):
    parameters = {"gamma": model.gamma, "degree": model.degree, "coef0": model.coef0}
    return pairwise_kernels(X, metric=model.kernel, filter_params=True, **parameters)


def assert_matches_svc(X, y, **parameters):
    ours = KernelSVM(tol=1e-8, **parameters).fit(X, y)
    theirs = SVC(tol=1e-6, **parameters).fit(X, y)
    beta = theirs.dual_coef_[0]
    objective = np.abs(beta).sum() - beta @ gram(theirs.support_vectors_, theirs) @ beta / 2
    assert ours.objective_ == pytest.approx(objective, rel=1e-6)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), rtol=0, atol=1e-3)
    return ours, theirs


@pytest.mark.parametrize("tol", [1e-3, 1e-9])
def test_libsvms_published_result_on_heart_scale(shared_file, tol):
    model = KernelSVM(gamma=1 / 13, C=1, tol=tol).fit(*load("heart_scale", shared_file))
    assert model.objective_ == pytest.approx(100.877288, rel=1e-6)
    assert model.b == pytest.approx(-0.424462, abs=1e-3)  # LIBSVM stopped at tolerance 1e-3.
    assert len(model.support_) == 132
    assert np.sum(model.alpha == 1) == 107


@pytest.mark.parametrize("kernel", VALID_KERNELS)
@pytest.mark.parametrize(
    "name", ["heart_scale", "german.csv", "phoneme.csv", "iris", "wine", "breast_cancer", "digits"]
)
def test_it_agrees_with_svc(shared_file, name, kernel):
    X, y = load(name, shared_file)
    assert_matches_svc(X, y, kernel=kernel, gamma=1 / X.shape[1], coef0=1)


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 5}, {0: 0.3, 1: 2}])
def test_class_weights_and_attributes_follow_svc(class_weight):
    X, y = load("wine", None)
    ours, theirs = assert_matches_svc(X, y, kernel="rbf", gamma=0.1, class_weight=class_weight)
    for name in ("support_", "n_support_", "support_vectors_", "classes_", "class_weight_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), err_msg=name)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-4)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)


def test_linear_weights_and_a_bias_with_no_free_vector_follow_svc():
    X, y = datasets.moons(60)
    ours, theirs = assert_matches_svc(X + 3, y, kernel="linear", C=1e-3, gamma=1.0)
    assert np.all(ours.alpha == 1e-3)
    assert_allclose(ours.coef_, theirs.coef_)


@pytest.fixture(params=range(30))
def fitted(request):
    """A seeded random problem, from a few rows to several working sets."""
    rng = np.random.default_rng(request.param)
    n, d = int(np.exp(rng.uniform(1.5, 7))), rng.integers(1, 8)
    X = rng.normal(rng.normal(size=d), 1, (n, d))
    if request.param % 5 == 0:
        X = X.round()  # Makes duplicate rows, some with opposite labels.
    y = np.where(np.sin(2 * X[:, 0]) + rng.normal(0, 0.5, n) > 0, 1, -1)
    y[:2] = -1, 1
    kernel, C = VALID_KERNELS[request.param % 3], 10 ** rng.uniform(-2, 2)
    return KernelSVM(kernel, C, gamma=rng.uniform(0.2, 1) / d, tol=1e-9).fit(X, y), X, y


def test_the_solution_is_feasible_and_meets_the_kkt_conditions(fitted):
    model, X, y = fitted
    alpha, K = model.alpha, gram(X, model)
    assert np.all((alpha >= 0) & (alpha <= model.C))
    assert abs(alpha @ y) < 1e-9
    values = K @ (alpha * y) + model.b
    assert_allclose(model.decision_function(X), values, atol=1e-7)
    assert np.all((y * values)[alpha < model.C] > 1 - 1e-7)
    assert np.all((y * values)[alpha > 0] < 1 + 1e-7)
    primal = (alpha * y) @ K @ (alpha * y) / 2 + model.C * np.maximum(1 - y * values, 0).sum()
    assert model.objective_ == pytest.approx(primal, rel=1e-6)


def test_row_order_does_not_matter(fitted):
    model, X, y = fitted
    values, order = model.decision_function(X), np.random.default_rng(0).permutation(len(y))
    assert_allclose(model.fit(X[order], y[order]).decision_function(X), values, atol=1e-5)


def test_the_support_vectors_alone_give_the_same_model(fitted):
    model, X, y = fitted
    values, objective = model.decision_function(X) - model.b, model.objective_
    b, has_free_vector = model.b, np.any(model.alpha_sv < model.C)
    model.fit(model.support_vectors_, model.support_vector_labels_)
    assert model.objective_ == pytest.approx(objective)
    assert_allclose(model.decision_function(X) - model.b, values, atol=1e-5)
    if has_free_vector:  # Otherwise the dropped rows helped to bound b's interval.
        assert model.b == pytest.approx(b, abs=1e-5)


def test_it_converges_when_free_vectors_outnumber_the_first_working_set(monkeypatch):
    monkeypatch.setattr("kernelsvm_ref.smo.WORKING_SET", 32)
    X, y = bundled.make_classification(500, 50, flip_y=0.2, random_state=0)
    model = KernelSVM("linear", C=10, max_iter=40_000).fit(X, y)
    assert model.converged_
    assert np.sum(model.alpha_sv < 10) > 32


def test_it_converges_on_an_ill_conditioned_polynomial():
    X, y = datasets.moons(300, 0.25)
    model = KernelSVM("poly", max_iter=10_000).fit(X + 30, y)
    assert model.converged_
    assert model.score(X + 30, y) > 0.9
