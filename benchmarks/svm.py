"""Time KernelSVM beside scikit-learn's SVC, and measure its peak memory: python benchmarks/svm.py

Both get the same data, parameters, tolerance and cache size, and one thread, which is all that
LIBSVM uses. It exits with 1 if a target is missed. Name one section, `shapes` or `class-sized`,
to run only that.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from kernelsvm_ref import KernelSVM

SHAPES = {"small": (300, 10), "tall": (20_000, 10), "wide": (3_000, 300)}
CLASS_SIZES = (150, 400, 1_000, 2_500)
KERNELS = ("linear", "poly", "rbf")

Target = tuple[str, float, float]  # What was measured, its value and its limit.


def synthetic_data(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = datasets.make_classification(
        n, d, n_informative=max(6, d // 10), flip_y=0.03, random_state=0
    )
    return scale(X), y


def class_sized_data() -> Iterator[tuple[str, tuple[np.ndarray, np.ndarray]]]:
    """Three synthetic problems at each size, and three real ones that scikit-learn ships."""
    for n in CLASS_SIZES:
        yield "moons", datasets.make_moons(n, noise=0.25, random_state=0)
        yield "clusters", synthetic_data(n, 20)
        yield "hastie", datasets.make_hastie_10_2(n, random_state=0)
    X, cultivar = datasets.load_wine(return_X_y=True)
    yield "wine", (X, cultivar == 1)
    yield "cancer", datasets.load_breast_cancer(return_X_y=True)
    X, digit = datasets.load_digits(return_X_y=True)
    yield "digits", (X, digit % 2)


def best_times(*calls: Callable[[], object], seconds: float = 2) -> list[float]:
    """Each call's best CPU time, taking turns for this long or one round."""
    best, deadline = [np.inf] * len(calls), time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        for k, call in enumerate(calls):
            start = time.process_time()
            call()
            best[k] = min(best[k], time.process_time() - start)
    return best


def fit_both(
    X: np.ndarray, y: np.ndarray, kernel: str, seconds: float = 2
) -> tuple[list[KernelSVM | SVC], list[float]]:
    """Our model and SVC, fitted, and the time that each took."""
    models = [make(kernel=kernel, gamma="scale", coef0=1) for make in (KernelSVM, SVC)]
    times = best_times(*(partial(model.fit, X, y) for model in models), seconds=seconds)
    if not models[0].converged_:
        sys.exit(f"KernelSVM did not converge on {X.shape} data with the {kernel} kernel.")
    return models, times


def compare(name: str, kernel: str) -> tuple[float, float]:
    """Print one row, and return our time over SVC's for fit and for prediction."""
    X, y = synthetic_data(*SHAPES[name])
    models, (ours, theirs) = fit_both(X, y, kernel)
    predicting = best_times(*(partial(model.predict, X) for model in models))
    agreement = np.mean(models[0].predict(X) == models[1].predict(X))
    fit, predict = ours / theirs, predicting[0] / predicting[1]
    print(
        f"{name:6}{kernel:7}{ours:9.4f}{theirs:9.4f}{fit:7.2f}{predict:9.4f}{agreement:9.2%}",
        flush=True,
    )
    return fit, predict


def peak_mebibytes() -> float:
    """The whole process's peak after fitting and predicting the tall data."""
    X, y = synthetic_data(*SHAPES["tall"])
    KernelSVM(gamma="scale").fit(X, y).predict(X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def shapes() -> list[Target]:
    """Fit and prediction on small, tall and wide data, and peak memory."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        memory = pool.apply(peak_mebibytes)
    print(f"{'data':6}{'kernel':7}{'ours, s':>9}{'SVC, s':>9}{'fit':>7}{'predict':>9}{'agree':>9}")
    ratios = {(name, kernel): compare(name, kernel) for name in SHAPES for kernel in KERNELS}
    fits, predictions = zip(*ratios.values(), strict=True)
    return [
        ("fit, geometric mean", geometric_mean(fits), 1.5),
        ("fit, worst on wide data", max(ratios["wide", kernel][0] for kernel in KERNELS), 1),
        ("predict, geometric mean", geometric_mean(predictions), 1 / 3),
        ("predict, worst", max(predictions), 1 / 3),
        ("peak MiB on tall data", memory, 1024),
    ]


def class_sized() -> list[Target]:
    """Fit on data of the size that a class works with, a row of ratios for each data set."""
    print(f"{'data':9}{'rows':>6}", *(f"{kernel:>7}" for kernel in KERNELS), " slowest fit, s")
    table = []
    for name, (X, y) in class_sized_data():
        times = [fit_both(scale(X), y, kernel, seconds=1)[1] for kernel in KERNELS]
        table.append([ours / theirs for ours, theirs in times])
        slowest = max(ours for ours, _ in times)
        print(f"{name:9}{len(y):6}", *(f"{ratio:7.2f}" for ratio in table[-1]), f"{slowest:15.3f}")
    print("geometric mean ", *(f"{geometric_mean(column):7.2f}" for column in np.transpose(table)))
    return [("class-sized fit, geometric mean", geometric_mean(np.ravel(table)), 1.5)]


def main() -> int:
    sections = {"shapes": shapes, "class-sized": class_sized}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", nargs="?", choices=sections)
    chosen = parser.parse_args().section
    results = []
    with threadpool_limits(1):
        for name in [chosen] if chosen else sections:
            results += sections[name]()
            print()
    for label, value, limit in results:
        print(
            f"{label:32}{value:8.3g}   limit {limit:<6.4g} {'met' if value < limit else 'MISSED'}"
        )
    return int(any(value >= limit for _, value, limit in results))


if __name__ == "__main__":
    sys.exit(main())
