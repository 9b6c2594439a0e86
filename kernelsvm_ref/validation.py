"""What KernelSVM checks before it solves: labels, class weights and the kernel."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from kernelsvm_ref.gram import Gram, require_finite
from kernelsvm_ref.mercer import IndefiniteKernelWarning

MERCER_SAMPLE = 500


def two_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two sorted classes, and -1 or +1 for each row."""
    try:
        classes = np.unique(labels)
    except TypeError:
        raise ValueError("y mixes kinds of label, or has missing ones.") from None
    if len(classes) == 1:
        raise ValueError(f"KernelSVM needs two classes, but y has one class: {classes[0]}.")
    if len(classes) > 2:
        check_classification_targets(labels)
        raise ValueError(
            f"Only binary classification is supported. y has {len(classes)} classes; "
            "wrap KernelSVM in sklearn.multiclass.OneVsRestClassifier."
        )
    return classes, np.where(labels == classes[1], 1.0, -1.0)


def class_weights(
    class_weight: dict[Any, float] | str | None, classes: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """The factor on C for each of the two classes."""
    if class_weight is None:
        return np.ones(2)
    weights = compute_class_weight(class_weight, classes=classes, y=labels)
    if not np.all((weights > 0) & np.isfinite(weights)):
        raise ValueError(f"Each class_weight must be positive and finite; got {class_weight}.")
    return weights


def check_mercer(gram: Gram, n: int) -> None:
    """Apply Mercer's test to evenly spaced rows, loosely enough for a float32 kernel."""
    K = require_finite(gram.block(np.linspace(0, n - 1, min(n, MERCER_SAMPLE)).astype(int)))
    slack = 1e-6 * np.linalg.norm(K)
    if np.abs(K - K.T).max() > slack:
        raise ValueError("The kernel is not symmetric: K(x, z) must equal K(z, x).")
    try:  # Cholesky succeeds just on positive definite matrices, and costs less than eigenvalues.
        np.linalg.cholesky(K + (slack or 1.0) * np.eye(len(K)))
    except np.linalg.LinAlgError:
        warnings.warn(
            "The kernel is indefinite (not positive semidefinite) on this data, so the dual is "
            "not concave and the solution may be only a local optimum.",
            IndefiniteKernelWarning,
            stacklevel=3,
        )
