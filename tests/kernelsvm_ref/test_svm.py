import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from kernelsvm_ref import KernelSVM, datasets, dual, kernels
from kernelsvm_ref.mercer import IndefiniteKernelWarning

pytestmark = pytest.mark.filterwarnings("error")
X, y = datasets.moons(120, 0.2, seed=0)
K = kernels.rbf_gram(X, X, 1.0)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", "sigmoid", "precomputed"])
def test_scikit_learns_estimator_checks(kernel):
    with warnings.catch_warnings(action="ignore"):  # Some checks use unscaled or indefinite data.
        check_estimator(KernelSVM(kernel))


def test_it_works_inside_scikit_learn():
    pipeline = make_pipeline(StandardScaler(), KernelSVM())
    search = GridSearchCV(pipeline, {"kernelsvm__kernel": ["linear", "rbf"]}, cv=3).fit(X, y)
    assert search.best_params_ == {"kernelsvm__kernel": "rbf"}
    probability = CalibratedClassifierCV(KernelSVM(), cv=3).fit(X, y).predict_proba(X)[:, 1]
    assert probability[y > 0].mean() > 0.8 > 0.2 > probability[y < 0].mean()
    iris = load_iris(return_X_y=True)
    assert OneVsRestClassifier(KernelSVM()).fit(*iris).score(*iris) > 0.95
    by_matrix = cross_val_score(KernelSVM("precomputed"), K, y)
    assert_allclose(by_matrix, cross_val_score(KernelSVM(), X, y))


def test_every_way_to_give_a_kernel_gives_one_model():
    X, y = datasets.moons(600, 0.3)
    expected = KernelSVM(tol=1e-9).fit(X, y).decision_function(X[:9])
    for model, points in [
        (KernelSVM("precomputed", tol=1e-9), kernels.rbf_gram(X, X, 1)),
        (KernelSVM(lambda A, B: kernels.rbf_gram(A, B, 1), tol=1e-9), X),
        (KernelSVM(cache_size=1e-6, tol=1e-9), X),
    ]:
        assert_allclose(model.fit(points, y).decision_function(points[:9]), expected, atol=1e-6)


def test_the_fitted_gamma_can_be_read():
    assert KernelSVM(gamma="scale").fit(X, y).gamma_ == pytest.approx(1 / (2 * X.var()))
    assert KernelSVM(gamma="auto").fit(X, y).gamma_ == 0.5


@pytest.mark.parametrize("classes", [("bad", "good"), (False, True), (1, 2), (0.5, 1.5)])
def test_any_two_labels(classes):
    labels = np.where(y > 0, classes[1], classes[0])
    model = KernelSVM().fit(X, labels)
    assert set(model.predict(X).tolist()) == set(classes)
    assert model.score(X, labels) == KernelSVM().fit(X, y).score(X, y) > 0.9
    assert_allclose(model.y_train, y)


def test_the_model_keeps_its_own_copy_of_the_data():
    points = X.copy()
    model = KernelSVM().fit(points, y)
    points[:] = 0
    assert_allclose(model.X_train, X)
    assert_allclose(model.alpha_sv * model.support_vector_labels_, model.dual_coef_[0])


def test_column_names_are_checked_even_for_a_plain_array():
    model = KernelSVM().fit(pd.DataFrame(X, columns=["a", "b"]), y)
    with pytest.warns(UserWarning, match="feature names"):
        model.predict(X)


@pytest.mark.parametrize(
    ("parameters", "arguments", "cause"),
    [
        ({}, (np.where(X > 2, np.nan, X), y), "NaN"),
        ({}, (X, np.ones(120)), "one class"),
        ({}, (X, np.arange(120) % 3), "3 classes.*OneVsRest"),
        ({}, (X, np.where(y > 0, "yes", None)), "missing"),
        ({}, (X, y[1:]), "inconsistent numbers"),
        ({}, (X, y, -0.1), "'lr'"),
        ({}, (X, y, 0.1, 0), "'n_iterations'"),
        ({}, (np.zeros((10_002, 1)), np.arange(10_002) % 2, 0.1), "at most 10,000 rows"),
        ({"solver": "smo"}, (X, y, 0.1), "takes no lr"),
        ({"C": 0}, (X, y), "'C'"),
        ({"C": np.nan}, (X, y), "'C'"),
        ({"gamma": -1}, (X, y), "'gamma'"),
        ({"kernel": "gauss"}, (X, y), "'kernel'"),
        ({"class_weight": {1: 0}}, (X, y), "class_weight"),
        ({"kernel": "precomputed"}, (X, y), "square"),
        ({"kernel": "precomputed"}, (np.triu(K), y), "not symmetric"),
        ({"kernel": lambda A, B: 1.0}, (X, y), "one value per pair"),
        ({"kernel": lambda A, B: A @ B.T * np.nan}, (X, y), "NaN"),
    ],
)
def test_bad_input_names_its_cause(parameters, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        KernelSVM(**parameters).fit(*arguments)


def test_misuse_after_construction_names_its_cause():
    with pytest.raises(NotFittedError):
        KernelSVM().predict(X)
    with pytest.raises(NotFittedError):
        _ = KernelSVM().alpha
    model = KernelSVM().fit(X, y)
    with pytest.raises(ValueError, match="expecting 2 features"):
        model.predict(np.ones((4, 3)))
    with pytest.raises(ValueError, match="neither of the fitted classes"):
        model.score(X, y.astype(str))


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_duplicate_rows_with_opposite_labels_cancel(kernel):
    model = KernelSVM(kernel, C=2).fit(np.vstack([X, X]), np.concatenate([y, -y]))
    assert model.objective_ == pytest.approx(2 * 240)
    assert_allclose(model.decision_function(X), 0, atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_moving_the_data_far_away_changes_nothing(kernel):
    near = KernelSVM(kernel, tol=1e-9).fit(X, y).decision_function(X)
    far = KernelSVM(kernel, tol=1e-9).fit(X + 1e8, y).decision_function(X + 1e8)
    assert_allclose(far, near, atol=1e-5)


def test_a_polynomial_lost_in_rounding_stops_and_says_so():
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        assert not KernelSVM("poly").fit(X + 1e6, y).converged_


@pytest.mark.parametrize(
    ("model", "points"),
    [(KernelSVM("sigmoid"), X), (KernelSVM("poly", coef0=-1), X), (KernelSVM("precomputed"), -K)],
)
def test_an_indefinite_kernel_finishes_with_a_warning(model, points):
    with pytest.warns(IndefiniteKernelWarning):
        model.fit(points, y)
    assert model.converged_


def test_a_float32_gram_matrix_is_not_called_indefinite():
    assert KernelSVM("precomputed").fit(K.astype(np.float32), y).converged_


@pytest.mark.parametrize("lr", [0.05, 1e4])
def test_gradient_ascent_climbs_to_the_optimum_at_any_rate(lr):
    model = KernelSVM().fit(X, y, lr=lr, n_iterations=20_000)
    assert np.diff(model.objective_history_).min() > -1e-12
    assert model.objective_ == pytest.approx(KernelSVM().fit(X, y).objective_, rel=1e-5)


def test_a_safe_rate_takes_the_courses_own_steps():
    with pytest.warns(ConvergenceWarning):
        model = KernelSVM().fit(X, y, lr=0.01, n_iterations=30)
    assert_allclose(model.alpha, dual.fit_dual(K, y, 1.0, 0.01, 30)[0], atol=1e-12)


@pytest.mark.parametrize("parameters", [{"max_iter": 5}, {"solver": "gradient"}])
def test_an_unfinished_solver_warns_and_reports_where_it_is(parameters):
    with pytest.warns(ConvergenceWarning, match="KKT violation"):
        model = KernelSVM(**parameters).fit(X, y)
    assert model.objective_ == pytest.approx(dual.dual_objective(model.alpha, y, K))
    assert model.kkt_violation_ == pytest.approx(dual.kkt_violation(model.alpha, y, K, 1.0))


def test_the_textbook_recipe_misses_the_optimum():
    X, y = datasets.circles(100, 0.3)
    best = KernelSVM("poly", degree=2).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="misses the optimum"):
        model = KernelSVM("poly", degree=2, solver="textbook").fit(X, y, 0.01, 300)
    assert abs(model.alpha @ y) > 0.01
    assert len(model.support_) > len(best.support_)
