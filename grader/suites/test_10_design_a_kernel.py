"""10_design_a_kernel: the spectrum kernel, a table of results, and a kernel of one's own."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.svm import SVC

from grader.check.judges import Exact
from grader.exercise import Case, Exercise, Score
from kernel_course.binding_sites import load_sequences
from kernelsvm_ref import kernels, strings
from kernelsvm_ref.datasets import binding_sites

Array = np.ndarray
Rng = np.random.Generator
Folds = list[tuple[Array, Array]]


def string_cases(rng: Rng) -> Iterator[Case]:
    def text(alphabet: str, length: int) -> str:
        return "".join(rng.choice(list(alphabet), length))

    shared = text("ACGT", 22)
    yield Case("single letters", "ACG" + text("ACGT", 9), text("ACGT", 17) + "CG", 1)
    yield Case("DNA", text("ACGT", 27) + "GAT", text("ACGT", 19) + "GAT", 2)
    yield Case("words that overlap", text("AT", 5) + "A" * 7, "A" * 5 + text("AT", 6), 3)
    yield Case("a word at both ends", "GATC" + text("AG", 6) + "GATC", "GATCCGATC", 4)
    yield Case("other characters", "a.B bA." + text("ab. B", 12), text("abAB.", 9) + "a.B", 2)
    yield Case("long words", "T" + shared, shared + text("AC", 3), 18)
    yield Case("a string with itself", shared, shared, 2)
    yield Case("the same strings with another k", shared, shared, 6)
    yield Case("a string of exactly k letters", shared[:5], shared + shared[:5] * 2, 5)
    yield Case("strings that are shorter than k", shared[:3], shared[:3], 4)
    yield Case("an empty string", "", shared, 1)


spectrum_kernel = Exercise(
    reference=strings.spectrum_kernel,
    public=[
        Case("the worked example", "ababa", "bab", 2),
        Case("words that overlap", "aaaa", "aaab", 2),
        Case("DNA", "GATTACAGATT", "TTACATTAC", 3),
        Case("strings that are shorter than k", "AC", "AC", 3),
        Case("a short string and a long one", "TATA", "GGCATATATACCGTATAT", 2),
        Case("two long strings", "ACGTTGCAACGTACGGTTACGT", "TTACGTACGTTGCAGGACGTAC", 4),
    ],
    hidden=string_cases,
    equivalent={
        change.format(text): "the short stubs of one string match no whole word of the other"
        for change in ("len({0}) - k + 1 -> len({0}) - k + 2", "len({0}) - k -> len({0}) + k")
        for text in "st"
    },
)


@spectrum_kernel.mistake("The last word of each string is not counted.")
def last_word_lost(s: str, t: str, k: int) -> int:
    in_t = Counter(t[start : start + k] for start in range(len(t) - k))
    return sum(in_t[s[start : start + k]] for start in range(len(s) - k))


@spectrum_kernel.mistake("Occurrences that overlap are missed, as they are by str.count.")
def overlaps_missed(s: str, t: str, k: int) -> int:
    words = {s[start : start + k] for start in range(len(s) - k + 1)}
    return sum(s.count(word) * t.count(word) for word in words)


@spectrum_kernel.mistake(
    "Each shared word counts once. It counts as the product of its two counts."
)
def words_as_a_set(s: str, t: str, k: int) -> int:
    return sum(word in t for word in {s[start : start + k] for start in range(len(s) - k + 1)})


@spectrum_kernel.mistake("The stubs at the end of a string are shorter than k, and are no words.")
def short_words_counted(s: str, t: str, k: int) -> int:
    in_t = Counter(t[start : start + k] for start in range(len(t)))
    return sum(in_t[s[start : start + k]] for start in range(len(s)))


@spectrum_kernel.mistake(
    "Words are compared only at the same position. A word of s counts wherever it stands in t."
)
def same_position_only(s: str, t: str, k: int) -> int:
    return sum(s[p : p + k] == t[p : p + k] for p in range(min(len(s), len(t)) - k + 1))


@spectrum_kernel.mistake(
    "A shared word counts as the smaller of its two counts. In a dot product they are multiplied."
)
def smaller_count(s: str, t: str, k: int) -> int:
    in_s, in_t = (Counter(u[p : p + k] for p in range(len(u) - k + 1)) for u in (s, t))
    return (in_s & in_t).total()


@spectrum_kernel.mistake(
    "The strings are cut into blocks of k letters. A word starts at every position, so words "
    "overlap."
)
def cut_into_blocks(s: str, t: str, k: int) -> int:
    in_s, in_t = (Counter(u[p : p + k] for p in range(0, len(u) - k + 1, k)) for u in (s, t))
    return sum(in_s[word] * in_t[word] for word in in_s)


@spectrum_kernel.mistake("Occurrences in t that overlap are missed, as they are by str.count.")
def overlaps_missed_in_t(s: str, t: str, k: int) -> int:
    return sum(t.count(s[start : start + k]) for start in range(len(s) - k + 1))


@spectrum_kernel.mistake(
    "Only as many words of t are read as s has. The strings can differ in length, so each needs "
    "its own range."
)
def t_cut_to_the_length_of_s(s: str, t: str, k: int) -> int:
    starts = range(len(s) - k + 1)
    return sum(s[p : p + k] == t[q : q + k] for p in starts for q in starts)


def gram_cases(rng: Rng) -> Iterator[Case]:
    for title, n, d, size in [
        ("five points", 5, 6, 1.0),
        ("a singular K", 6, 2, 3.0),
        ("tiny kernel values", 4, 3, 1e-4),
        ("huge kernel values", 3, 4, 1e4),
    ]:
        X = size * rng.normal(size=(n, d)) * rng.uniform(0.3, 3, (n, 1))
        yield Case(title, X @ X.T)
    counts = rng.integers(0, 5, (4, 6)) + 3 * np.eye(4, 6, dtype=int)
    yield Case("integers", counts @ counts.T)


normalize_gram = Exercise(
    reference=kernels.normalize_gram,
    public=[
        Case("the worked example", [[4.0, 3.0], [3.0, 9.0]]),
        Case("integers", [[8, 4, 1], [4, 2, 0], [1, 0, 7]]),
        Case("negative entries", [[2.3, -0.7, 1.1], [-0.7, 5.9, -2.0], [1.1, -2.0, 1.7]]),
    ],
    hidden=gram_cases,
)


@normalize_gram.mistake("The diagonal holds squared lengths. Divide by the lengths themselves.")
def root_forgotten(K: Array) -> Array:
    return K / np.outer(np.diag(K), np.diag(K))


@normalize_gram.mistake("Both divisions run along the same axis. One length has to be a column.")
def lengths_along_one_axis(K: Array) -> Array:
    return K / np.diag(K)


@normalize_gram.mistake("This scales the rows of K, which are not the feature vectors.")
def rows_scaled(K: Array) -> Array:
    return K / np.linalg.norm(K, axis=1, keepdims=True)


@normalize_gram.milestone(
    "the lengths of the feature vectors",
    "They are the roots of the given K's diagonal. Each entry is divided by two of them.",
)
def no_lengths(K: Array) -> Iterator[Any]:
    lengths = np.sqrt(np.diag(K))
    yield from (lengths, 1 / lengths, np.outer(lengths, lengths))


@normalize_gram.milestone("each entry of K divided by both its row's length and its column's")
def no_division(K: Array) -> Any:
    return normalize_gram(K)


@normalize_gram.mistake(
    "Later entries are divided by diagonal entries that have already been set to 1. Read the "
    "lengths from K as it was given."
)
def diagonal_overwritten(K: Array) -> Array:
    N = K.astype(float)
    for i, j in np.ndindex(N.shape):
        N[i, j] /= np.sqrt(N[i, i] * N[j, j])
    return N


def spectrum_grams(sequences: list[str], k: int) -> list[Array]:
    raw = strings.spectrum_gram(sequences, sequences, k)
    return [raw, kernels.normalize_gram(raw)]


def accuracy_table(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    svm = SVC(kernel="precomputed", C=1)
    rows = [
        [cross_val_score(svm, K, y, cv=folds).mean() for K in spectrum_grams(sequences, k)]
        for k in ks
    ]
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"])


def table_case(rng: Rng, title: str, ks: list[int], sizes: list[int], unused: int = 0) -> Case:
    """Draw sequences until no held-out one is so near a boundary that rounding could move it."""
    svm = SVC(kernel="precomputed", C=1)
    while True:
        y = np.resize([1, -1], sum(sizes))
        richness = {1: [0.35, 0.25, 0.2, 0.2], -1: [0.2, 0.2, 0.3, 0.3]}
        sequences = [
            "".join(rng.choice(list("ACGT"), rng.integers(6, 17), p=richness[label])) for label in y
        ]
        parts = np.split(rng.permutation(len(y)), np.cumsum(sizes)[:-1])
        folds = [(np.setdiff1d(np.arange(len(y)), part)[unused:], np.sort(part)) for part in parts]
        if any(len(set(y[train])) < 2 for train, _ in folds):
            continue
        grams = (K for k in ks for K in spectrum_grams(sequences, k))
        f = np.array(
            [cross_val_predict(svm, K, y, cv=folds, method="decision_function") for K in grams]
        )
        right = (y * f > 0).sum(axis=1)
        if (
            np.abs(f).min() > 0.005
            and len(set(right)) >= min(3, len(right))
            and right.max() < len(y)
        ):
            return Case(title, sequences, y, ks, folds)


def table_cases(rng: Rng) -> Iterator[Case]:
    yield table_case(rng, "folds of different sizes", [2, 1], [5, 8, 10])
    yield table_case(rng, "two folds that each leave rows unused", [1, 3], [12, 15], unused=6)
    yield table_case(rng, "one word length", [2], [6, 7, 9])


cv_table = Exercise(
    reference=accuracy_table,
    judge=Exact(rtol=1e-6),
    needs=["spectrum_kernel", "normalize_gram"],
    public=[table_case(np.random.default_rng(0), "17 short sequences", [1, 2], [7, 10])],
    hidden=table_cases,
)


@cv_table.mistake("The rows are labelled 0, 1, ... Their labels should be the word lengths.")
def rows_not_labelled(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    return cv_table(sequences, y, ks, folds).reset_index(drop=True)


@cv_table.mistake("These are accuracies on the rows that the SVM was fitted to.")
def training_accuracy(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    return cv_table(sequences, y, ks, [(train, train) for train, _ in folds])


@cv_table.mistake("The folds that were passed in are not the ones that are used.")
def own_folds(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    return cv_table(sequences, y, ks, len(folds))


@cv_table.mistake(
    "The SVM has seen the held-out rows, as it is fitted to all of K. Fit it afresh to each "
    "fold's training rows."
)
def fitted_to_all_rows(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    return cv_table(sequences, y, ks, [(np.arange(len(y)), rows) for _, rows in folds])


def table_of(score: Callable[[Array], float], sequences: list[str], ks: list[int]) -> pd.DataFrame:
    """Make the table from a way to score a Gram matrix."""
    grams = [strings.spectrum_gram(sequences, sequences, k) for k in ks]
    rows = [[score(K), score(kernels.normalize_gram(K))] for K in grams]
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"])


@cv_table.mistake(
    'An SVC takes the rows of a Gram matrix for features, unless its kernel is "precomputed".'
)
def gram_as_features(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    return table_of(lambda K: cross_val_score(SVC(), K, y, cv=folds).mean(), sequences, ks)


@cv_table.mistake(
    "The held-out rows are compared with each other. To be scored they need their kernel values "
    "with the training rows: held-out rows, training columns."
)
def held_out_columns(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    def score(K: Array) -> float:
        train, rows = folds[0]
        svm = SVC(kernel="precomputed").fit(K[np.ix_(train, train)], y[train])
        return svm.score(K[np.ix_(rows, rows)], y[rows])

    return table_of(score, sequences, ks)


@cv_table.mistake("The diagonal of K counts twice, as when a triangle is added to its transpose.")
def diagonal_doubled(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    def score(K: Array) -> float:
        return cross_val_score(SVC(kernel="precomputed"), K, y, cv=folds).mean()

    grams = [strings.spectrum_gram(sequences, sequences, k) for k in ks]
    doubled = [K + np.diag(np.diag(K)) for K in grams]
    rows = [[score(K), score(kernels.normalize_gram(K))] for K in doubled]
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"])


@cv_table.mistake(
    'The table is transposed. Each word length is a row, and "raw" and "normalized" are the '
    "columns."
)
def table_transposed(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> pd.DataFrame:
    return cv_table(sequences, y, ks, folds).T


@cv_table.milestone(
    "the normalised Gram matrix",
    "Check that K holds `spectrum_kernel` once for every pair, and that `normalize_gram` gets it.",
)
def no_gram_matrix(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> Any:
    return spectrum_grams(sequences, ks[0])[1]


@cv_table.milestone(
    "the folds' accuracies",
    "For each, an SVC with a precomputed kernel is fitted to the training rows and columns of K, "
    "and scored on the held-out rows with the training columns.",
)
def no_fold_accuracies(
    sequences: list[str], y: Array, ks: list[int], folds: Folds
) -> Iterator[Any]:
    yield [cv_table(sequences, y, ks, [fold]).to_numpy() for fold in folds]
    yield cv_table(sequences, y, ks, folds).to_numpy()


@cv_table.milestone("the plain mean over the folds, unrounded, for each k and each matrix")
def no_mean_over_folds(sequences: list[str], y: Array, ks: list[int], folds: Folds) -> Any:
    return cv_table(sequences, y, ks, folds).to_numpy()


def gram_of(my_kernel: Any, S: list[str], T: list[str]) -> Array:
    result = my_kernel(list(S), list(T))
    K = np.asarray(result.toarray() if hasattr(result, "toarray") else result, dtype=float)
    if K.shape != (len(S), len(T)):
        raise ValueError(
            f"for {len(S)} sequences in S and {len(T)} in T, your matrix has shape {K.shape}. "
            "It needs a row for each in S, and a column for each in T"
        )
    if not np.isfinite(K).all():
        raise ValueError("your matrix holds NaN or infinity")
    return K


def svm_predictions(my_kernel: Any, sequences: list[str], y: Array, new: list[str]) -> Array:
    """Refuse a function that is no kernel, then train an SVM with it and label `new`."""
    mixed = gram_of(my_kernel, sequences[:4] + new[:3], sequences[2:7])  # Errors show here first.
    K, K_new = gram_of(my_kernel, sequences, sequences), gram_of(my_kernel, new, sequences)
    rounding = 1e-6 * np.abs(K).max()
    if np.abs(K - K.T).max() > rounding:
        raise ValueError(
            "it is no kernel, as the matrix of a list with itself is not symmetric. A sequence "
            "has to get the same features and the same scaling, whichever list it is in"
        )
    lowest, *_, highest = np.linalg.eigvalsh(K)
    if lowest < -1e-8 * highest:
        raise ValueError(
            f"it is no kernel, as its matrix has the eigenvalue {lowest:.3g}. So this similarity "
            "is no dot product of features that each sequence has by itself"
        )
    if np.abs(mixed - np.vstack([K[:4, 2:7], K_new[:3, 2:7]])).max() > rounding:
        raise ValueError(
            "it is no kernel, as a pair's value depends on what else is in the lists. Choose and "
            "scale the features without looking at the other sequences"
        )
    scale = K.diagonal().mean() or 1.0
    return SVC(kernel="precomputed", C=1).fit(K / scale, y).predict(K_new / scale)


def unseen(title: str, n: int, seed: int) -> Case:
    sequences, labels = binding_sites(n, seed)
    return Case(title, *load_sequences(), sequences).scored_against(labels)


my_kernel = Score(
    steps={0.64: 2, 0.82: 5, 0.90: 8},
    use=svm_predictions,
    needs=["spectrum_kernel", "normalize_gram"],
    public=[unseen("the validation sequences", 300, seed=1)],
    hidden=lambda rng: [unseen("the held-out sequences", 600, int(rng.integers(2, 2**62)))],
    timeout=30,
)
