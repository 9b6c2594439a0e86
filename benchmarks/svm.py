"""Time KernelSVM beside scikit-learn's SVC, and measure its peak memory: python benchmarks/svm.py

Both get the same data, parameters, tolerance and cache size, and one thread, which is all that
LIBSVM uses. It exits with 1 if a target is missed.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

import numpy as np
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from kernelsvm_ref import KernelSVM

SHAPES = {"small": (300, 10), "tall": (20_000, 10), "wide": (3_000, 300)}
KERNELS = ("linear", "poly", "rbf")


def synthetic_data(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_classification(n, d, n_informative=max(6, d // 10), flip_y=0.03, random_state=0)
    return scale(X), y


def best_times(*calls: Callable[[], object]) -> list[float]:
    """Each call's best wall-clock time, taking turns for two seconds or one round."""
    best, deadline = [np.inf] * len(calls), time.perf_counter() + 2
    while time.perf_counter() < deadline:
        for k, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[k] = min(best[k], time.perf_counter() - start)
    return best


def compare(name: str, kernel: str) -> tuple[float, float]:
    """Print one row, and return our time over SVC's for fit and for prediction."""
    X, y = synthetic_data(*SHAPES[name])
    models = [make(kernel=kernel, gamma="scale", coef0=1) for make in (KernelSVM, SVC)]
    ours, theirs = best_times(*(partial(model.fit, X, y) for model in models))
    predicting = best_times(*(partial(model.predict, X) for model in models))
    if not models[0].converged_:
        sys.exit(f"KernelSVM did not converge on {name} data with the {kernel} kernel.")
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


def main() -> int:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        memory = pool.apply(peak_mebibytes)
    print(f"{'data':6}{'kernel':7}{'ours, s':>9}{'SVC, s':>9}{'fit':>7}{'predict':>9}{'agree':>9}")
    with threadpool_limits(1):
        ratios = {(name, kernel): compare(name, kernel) for name in SHAPES for kernel in KERNELS}
    fits, predictions = zip(*ratios.values(), strict=True)
    results = [
        ("fit, geometric mean", geometric_mean(fits), 1.5),
        ("fit, worst on wide data", max(ratios["wide", kernel][0] for kernel in KERNELS), 1),
        ("predict, geometric mean", geometric_mean(predictions), 1 / 3),
        ("predict, worst", max(predictions), 1 / 3),
        ("peak MiB on tall data", memory, 1024),
    ]
    print()
    for label, value, limit in results:
        print(
            f"{label:26}{value:8.3g}   limit {limit:<6.4g} {'met' if value < limit else 'MISSED'}"
        )
    return int(any(value >= limit for _, value, limit in results))


if __name__ == "__main__":
    sys.exit(main())
