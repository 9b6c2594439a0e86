import numpy as np
import pytest
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kernelsvm_ref import KernelSVM, datasets, plots

X, y = datasets.moons(60)


@pytest.fixture
def ax():
    return Figure().subplots()


def zero_line(ax):
    (line,) = [c for c in ax.collections if isinstance(c, ContourSet) and list(c.levels) == [0]]
    return line.get_paths()[0].vertices


@pytest.mark.parametrize(
    "model", [KernelSVM(), SVC(), make_pipeline(StandardScaler(), KernelSVM())]
)
def test_the_boundary_is_the_zero_line_and_support_vectors_are_ringed(ax, model):
    plots.plot_boundary(ax, model.fit(X, y), X, y)
    assert_allclose(model.decision_function(zero_line(ax)), 0, atol=0.01)
    (rings,) = [c for c in ax.collections if c.get_label() == "support vectors"]
    svm = model[-1] if hasattr(model, "steps") else model
    assert_allclose(rings.get_offsets(), X[svm.support_])


def test_the_gram_image_is_sorted_by_class(ax):
    plots.plot_gram(ax, np.outer(y, y), y)
    assert_allclose(ax.images[0].get_array(), np.outer(np.sort(y), np.sort(y)))


def test_equal_and_opposite_bumps_cancel_halfway(ax):
    plots.plot_influence(ax, [[0, 0], [2, 0]], [1, -1], gamma=1)
    assert_allclose(zero_line(ax)[:, 0], 1, atol=1e-3)


def test_only_plane_data_is_drawn(ax):
    with pytest.raises(ValueError, match="PCA"):
        plots.plot_boundary(ax, KernelSVM(), np.ones((4, 3)), [1, 1, -1, -1])
