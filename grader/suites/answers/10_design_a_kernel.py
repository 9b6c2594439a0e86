"""Synthetic, model-labelled answers to 10_design_a_kernel, which `ksvm audit` reads."""


# %% right spectrum_kernel: two Counters
def spectrum_kernel(s, t, k):
    a = Counter(s[i : i + k] for i in range(len(s) - k + 1))
    b = Counter(t[i : i + k] for i in range(len(t) - k + 1))
    return sum(a[w] * b[w] for w in a)


# %% right spectrum_kernel: pairs of positions
def spectrum_kernel(s, t, k):
    total = 0
    for i in range(len(s) - k + 1):
        for j in range(len(t) - k + 1):
            if s[i : i + k] == t[j : j + k]:
                total += 1
    return total


# %% right spectrum_kernel: one dict
def spectrum_kernel(s, t, k):
    seen = {}
    for end in range(k, len(s) + 1):
        seen[s[end - k : end]] = seen.get(s[end - k : end], 0) + 1
    return sum(seen.get(t[end - k : end], 0) for end in range(k, len(t) + 1))


# %% right spectrum_kernel: escaped lookahead regex
import re


def spectrum_kernel(s, t, k):
    return sum(
        len(re.findall("(?=" + re.escape(s[i : i + k]) + ")", t)) for i in range(len(s) - k + 1)
    )


# %% right spectrum_kernel: cached zip of shifts
from functools import lru_cache


@lru_cache(maxsize=None)
def spectrum(s, k):
    return Counter(zip(*(s[i:] for i in range(k))))


def spectrum_kernel(s, t, k):
    a, b = spectrum(s, k), spectrum(t, k)
    return float(sum(a[w] * b[w] for w in a.keys() & b.keys()))


# %% right spectrum_kernel: count vectors and np.dot
def spectrum_kernel(s, t, k):
    a = [s[i : i + k] for i in range(len(s) - k + 1)]
    b = [t[i : i + k] for i in range(len(t) - k + 1)]
    words = sorted(set(a + b))
    return np.dot([a.count(w) for w in words], [b.count(w) for w in words])


# %% right spectrum_kernel: dynamic programme on common suffixes
def spectrum_kernel(s, t, k):
    total, last = 0, [0] * (len(t) + 1)
    for a in s:
        last = [0] + [last[j] + 1 if a == b else 0 for j, b in enumerate(t)]
        total += sum(run >= k for run in last)
    return total


# %% wrong spectrum_kernel [last_word_lost]: misses the last word
def spectrum_kernel(s, t, k):
    a = Counter(s[i : i + k] for i in range(len(s) - k))
    b = Counter(t[i : i + k] for i in range(len(t) - k))
    return sum(a[w] * b[w] for w in a)


# %% wrong spectrum_kernel [overlaps_missed]: str.count skips overlaps
def spectrum_kernel(s, t, k):
    return sum(s.count(w) * t.count(w) for w in {s[i : i + k] for i in range(len(s) - k + 1)})


# %% wrong spectrum_kernel [words_as_a_set]: distinct shared words
def spectrum_kernel(s, t, k):
    a = Counter(s[i : i + k] for i in range(len(s) - k + 1))
    b = Counter(t[i : i + k] for i in range(len(t) - k + 1))
    return len(set(a) & set(b))


# %% wrong spectrum_kernel [smaller_count]: minimum of the counts
def spectrum_kernel(s, t, k):
    a = Counter(s[i : i + k] for i in range(len(s) - k + 1))
    b = Counter(t[i : i + k] for i in range(len(t) - k + 1))
    return sum((a & b).values())


# %% wrong spectrum_kernel: ignores case
def spectrum_kernel(s, t, k):
    s, t = s.upper(), t.upper()
    a = Counter(s[i : i + k] for i in range(len(s) - k + 1))
    b = Counter(t[i : i + k] for i in range(len(t) - k + 1))
    return sum(a[w] * b[w] for w in a)


# %% wrong spectrum_kernel [short_words_counted]: short tails counted
def spectrum_kernel(s, t, k):
    a = Counter(s[i : i + k] for i in range(len(s)))
    b = Counter(t[i : i + k] for i in range(len(t)))
    return sum(a[w] * b[w] for w in a)


# %% wrong spectrum_kernel: DNA letters only
def spectrum_kernel(s, t, k):
    a = Counter(s[i : i + k] for i in range(len(s) - k + 1))
    b = Counter(t[i : i + k] for i in range(len(t) - k + 1))
    return sum(a[w] * b[w] for w in a if set(w) <= set("ACGT"))


# %% wrong spectrum_kernel: regex not escaped
import re


def spectrum_kernel(s, t, k):
    return sum(len(re.findall("(?=" + s[i : i + k] + ")", t)) for i in range(len(s) - k + 1))


# %% wrong spectrum_kernel: a string of exactly k letters gives 0
def spectrum_kernel(s, t, k):
    if len(s) <= k or len(t) <= k:
        return 0
    a = Counter(s[i : i + k] for i in range(len(s) - k + 1))
    b = Counter(t[i : i + k] for i in range(len(t) - k + 1))
    return sum(a[w] * b[w] for w in a)


# %% wrong spectrum_kernel: cache forgets k
spectra = {}


def spectrum_kernel(s, t, k):
    for u in (s, t):
        if u not in spectra:
            spectra[u] = Counter(u[i : i + k] for i in range(len(u) - k + 1))
    return sum(c * spectra[t][w] for w, c in spectra[s].items())


# %% wrong spectrum_kernel [t_cut_to_the_length_of_s]: length of s used for both
def spectrum_kernel(s, t, k):
    a = Counter(s[i : i + k] for i in range(len(s) - k + 1))
    b = Counter(t[i : i + k] for i in range(len(s) - k + 1))
    return sum(a[w] * b[w] for w in a)


# %% right normalize_gram: outer product
def normalize_gram(K):
    d = np.sqrt(np.diag(K))
    return K / np.outer(d, d)


# %% right normalize_gram: loops
def normalize_gram(K):
    n = len(K)
    out = np.zeros((n, n))
    for i in range(n):
        for j in range(n):
            out[i, j] = K[i, j] / (math.sqrt(K[i, i]) * math.sqrt(K[j, j]))
    return out


# %% right normalize_gram: D K D
def normalize_gram(K):
    D = np.diag(K.diagonal() ** -0.5)
    return D @ K @ D


# %% right normalize_gram: in place on a float copy
def normalize_gram(K):
    out = K.astype(float)
    d = np.sqrt(K.diagonal())
    out /= d
    out /= d[:, None]
    np.fill_diagonal(out, 1)
    return out


# %% right normalize_gram: einsum and clip
def normalize_gram(K):
    s = 1 / np.sqrt(np.einsum("ii->i", K))
    return np.clip(np.einsum("i,ij,j->ij", s, K, s), -1, 1)


# %% wrong normalize_gram [root_forgotten]: no root
def normalize_gram(K):
    d = np.diag(K)
    return K / np.outer(d, d)


# %% wrong normalize_gram [lengths_along_one_axis]: both lengths along the columns
def normalize_gram(K):
    d = np.sqrt(np.diag(K))
    return K / (d * d.T)


# %% wrong normalize_gram: row norms as lengths
def normalize_gram(K):
    d = np.linalg.norm(K, axis=1)
    return K / np.outer(d, d)


# %% wrong normalize_gram: integer output
def normalize_gram(K):
    n = len(K)
    out = K.copy()
    for i in range(n):
        for j in range(n):
            out[i, j] = K[i, j] / (math.sqrt(K[i, i]) * math.sqrt(K[j, j]))
    return out


# %% wrong normalize_gram: changes a float K
def normalize_gram(K):
    K = np.asarray(K, dtype=float)
    d = np.sqrt(np.diag(K))
    K /= np.outer(d, d)
    return K


# %% wrong normalize_gram: clips negative cosines
def normalize_gram(K):
    d = np.sqrt(np.diag(K))
    return np.clip(K / np.outer(d, d), 0, 1)


# %% wrong normalize_gram: rounds to four places
def normalize_gram(K):
    d = np.sqrt(np.diag(K))
    return np.round(K / np.outer(d, d), 4)


# %% wrong normalize_gram: floor of 1 on the lengths
def normalize_gram(K):
    d = np.sqrt(np.maximum(np.diag(K), 1))
    return K / np.outer(d, d)


# %% right cv_table: cross_val_score
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [
                cross_val_score(SVC(kernel="precomputed", C=1), G, y, cv=folds).mean()
                for G in (K, normalize_gram(K))
            ]
        )
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"])


# %% right cv_table: own fold loop, sparse features
def cv_table(sequences, y, ks, folds):
    def accuracy(K):
        scores = []
        for train, test in folds:
            model = SVC(kernel="precomputed", C=1).fit(K[np.ix_(train, train)], y[train])
            scores.append(model.score(K[np.ix_(test, train)], y[test]))
        return sum(scores) / len(scores)

    table = {"raw": [], "normalized": []}
    for k in ks:
        F = DictVectorizer().fit_transform(
            [Counter(s[i : i + k] for i in range(len(s) - k + 1)) for s in sequences]
        )
        K = (F @ F.T).toarray()
        table["raw"].append(accuracy(K))
        table["normalized"].append(accuracy(normalize_gram(K)))
    return pd.DataFrame(table, index=ks)


# %% right cv_table: fills by loc, half the matrix
def cv_table(sequences, y, ks, folds):
    table = pd.DataFrame(index=pd.Index(ks, name="k"), columns=["raw", "normalized"], dtype=float)
    n = len(sequences)
    for k in ks:
        K = np.zeros((n, n))
        for i in range(n):
            for j in range(i + 1):
                K[i, j] = K[j, i] = spectrum_kernel(sequences[i], sequences[j], k)
        for name, G in [("raw", K), ("normalized", normalize_gram(K))]:
            table.loc[k, name] = np.mean(cross_val_score(SVC(kernel="precomputed"), G, y, cv=folds))
    return table


# %% right cv_table: CountVectorizer, records and set_index
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_validate


def cv_table(sequences, y, ks, folds):
    score = lambda G: cross_validate(SVC(kernel="precomputed"), G, y, cv=folds, scoring="accuracy")[
        "test_score"
    ].mean()
    records = []
    for k in ks:
        F = CountVectorizer(
            analyzer=lambda s: [s[i : i + k] for i in range(len(s) - k + 1)]
        ).fit_transform(sequences)
        K = (F @ F.T).toarray()
        records.append({"k": k, "raw": score(K), "normalized": score(normalize_gram(K))})
    return pd.DataFrame(records).set_index("k")


# %% right cv_table: built sideways and transposed, object dtype
def cv_table(sequences, y, ks, folds):
    table = pd.DataFrame(index=["raw", "normalized"], columns=ks)
    for k in ks:
        K = np.array([[spectrum_kernel(s, t, k) for t in sequences] for s in sequences])
        for name, G in zip(table.index, (K, normalize_gram(K))):
            table.at[name, k] = np.mean(
                [
                    np.mean(
                        SVC(kernel="precomputed").fit(G[a][:, a], y[a]).predict(G[b][:, a]) == y[b]
                    )
                    for a, b in folds
                ]
            )
    return table.T


# %% wrong cv_table [own_folds]: own folds
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [
                cross_val_score(SVC(kernel="precomputed", C=1), G, y, cv=len(folds)).mean()
                for G in (K, normalize_gram(K))
            ]
        )
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"])


# %% wrong cv_table [rows_not_labelled]: default index
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [
                cross_val_score(SVC(kernel="precomputed", C=1), G, y, cv=folds).mean()
                for G in (K, normalize_gram(K))
            ]
        )
    return pd.DataFrame(rows, columns=["raw", "normalized"])


# %% wrong cv_table: sorts the rows
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [
                cross_val_score(SVC(kernel="precomputed", C=1), G, y, cv=folds).mean()
                for G in (K, normalize_gram(K))
            ]
        )
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"]).sort_index()


# %% wrong cv_table: rounded
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [
                cross_val_score(SVC(kernel="precomputed", C=1), G, y, cv=folds).mean()
                for G in (K, normalize_gram(K))
            ]
        )
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"]).round(3)


# %% wrong cv_table [gram_as_features]: RBF on the Gram rows
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [cross_val_score(SVC(C=1), G, y, cv=folds).mean() for G in (K, normalize_gram(K))]
        )
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"])


# %% right cv_table: columns in alphabetical order
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [
                cross_val_score(SVC(kernel="precomputed", C=1), G, y, cv=folds).mean()
                for G in (K, normalize_gram(K))
            ]
        )
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"]).sort_index(axis=1)


# %% wrong cv_table: weights folds by size
def cv_table(sequences, y, ks, folds):
    def accuracy(K):
        scores = []
        for train, test in folds:
            model = SVC(kernel="precomputed", C=1).fit(K[np.ix_(train, train)], y[train])
            scores.append(model.score(K[np.ix_(test, train)], y[test]))
        return np.average(scores, weights=[len(test) for _, test in folds])

    table = {"raw": [], "normalized": []}
    for k in ks:
        F = DictVectorizer().fit_transform(
            [Counter(s[i : i + k] for i in range(len(s) - k + 1)) for s in sequences]
        )
        K = (F @ F.T).toarray()
        table["raw"].append(accuracy(K))
        table["normalized"].append(accuracy(normalize_gram(K)))
    return pd.DataFrame(table, index=ks)


# %% wrong cv_table [training_accuracy]: training accuracy
def cv_table(sequences, y, ks, folds):
    def accuracy(K):
        scores = []
        for train, test in folds:
            model = SVC(kernel="precomputed", C=1).fit(K[np.ix_(train, train)], y[train])
            scores.append(model.score(K[np.ix_(train, train)], y[train]))
        return sum(scores) / len(scores)

    table = {"raw": [], "normalized": []}
    for k in ks:
        F = DictVectorizer().fit_transform(
            [Counter(s[i : i + k] for i in range(len(s) - k + 1)) for s in sequences]
        )
        K = (F @ F.T).toarray()
        table["raw"].append(accuracy(K))
        table["normalized"].append(accuracy(normalize_gram(K)))
    return pd.DataFrame(table, index=ks)


# %% wrong cv_table: trains on all rows not held out
def cv_table(sequences, y, ks, folds):
    def accuracy(K):
        scores = []
        for _, test in folds:
            train = np.setdiff1d(np.arange(len(y)), test)
            model = SVC(kernel="precomputed", C=1).fit(K[np.ix_(train, train)], y[train])
            scores.append(model.score(K[np.ix_(test, train)], y[test]))
        return sum(scores) / len(scores)

    table = {"raw": [], "normalized": []}
    for k in ks:
        F = DictVectorizer().fit_transform(
            [Counter(s[i : i + k] for i in range(len(s) - k + 1)) for s in sequences]
        )
        K = (F @ F.T).toarray()
        table["raw"].append(accuracy(K))
        table["normalized"].append(accuracy(normalize_gram(K)))
    return pd.DataFrame(table, index=ks)


# %% wrong cv_table: balanced accuracy
def cv_table(sequences, y, ks, folds):
    rows = []
    for k in ks:
        K = np.array(
            [[spectrum_kernel(s, t, k) for t in sequences] for s in sequences], dtype=float
        )
        rows.append(
            [
                cross_val_score(
                    SVC(kernel="precomputed", C=1), G, y, cv=folds, scoring="balanced_accuracy"
                ).mean()
                for G in (K, normalize_gram(K))
            ]
        )
    return pd.DataFrame(rows, index=ks, columns=["raw", "normalized"])


# %% right my_kernel: gapped pairs of 2-mers and 3-mers, sparse counts
def gapped(s):
    return Counter(
        f"{s[i : i + u]}{gap}{s[i + u + gap : i + u + gap + v]}"
        for u, v in [(2, 2), (2, 3), (3, 2)]
        for gap in range(4, 11)
        for i in range(len(s) - u - v - gap + 1)
    )


def my_kernel(S, T):
    F = DictVectorizer().fit_transform([gapped(s) for s in list(S) + list(T)])
    return (F[: len(S)] @ F[len(S) :].T).toarray()


# %% right my_kernel: normalised gapped 2-mer pairs, dense and centred
def embed(s):
    codes = ["ACGT".index(c) for c in s]
    words = [4 * a + b for a, b in zip(codes, codes[1:])]
    v = np.zeros((8, 16, 16))
    for d in range(8):
        for a, b in zip(words, words[d + 6 :]):
            v[d, a, b] += 1
    v -= v.mean(axis=(1, 2), keepdims=True)
    return v.ravel() / np.linalg.norm(v)


def my_kernel(S, T):
    A, B = np.array([embed(s) for s in S]), np.array([embed(t) for t in T])
    return A @ B.T


# %% right my_kernel: sets of gapped pairs of two shapes, cosine
def pieces(s):
    return {
        f"{s[i : i + u]}{d}{s[i + d : i + d + v]}"
        for u, v in [(2, 3), (3, 2)]
        for d in range(6, 15)
        for i in range(len(s) - d - v + 1)
    }


def my_kernel(S, T):
    A, B = [pieces(s) for s in S], [pieces(t) for t in T]
    return np.array([[len(a & b) / math.sqrt(len(a) * len(b)) for b in B] for a in A])


# %% wrong my_kernel: plain spectrum
def my_kernel(S, T):
    F = DictVectorizer().fit_transform(
        [Counter(s[i : i + 5] for i in range(len(s) - 4)) for s in list(S) + list(T)]
    )
    return (F[: len(S)] @ F[len(S) :].T).toarray()


# %% wrong my_kernel: gap left out of the feature
def gapped(s, w=3):
    return Counter(
        f"{s[i : i + w]}{s[i + w + gap : i + 2 * w + gap]}"
        for gap in range(14)
        for i in range(len(s) - 2 * w - gap + 1)
    )


def my_kernel(S, T):
    F = DictVectorizer().fit_transform([gapped(s) for s in list(S) + list(T)])
    return (F[: len(S)] @ F[len(S) :].T).toarray()


# %% wrong my_kernel: idf weights depend on the lists
from sklearn.feature_extraction.text import TfidfTransformer


def gapped(s, w=3):
    return Counter(
        f"{s[i : i + w]}{gap}{s[i + w + gap : i + 2 * w + gap]}"
        for gap in range(14)
        for i in range(len(s) - 2 * w - gap + 1)
    )


def my_kernel(S, T):
    F = DictVectorizer().fit_transform([gapped(s) for s in list(S) + list(T)])
    F = TfidfTransformer().fit_transform(F)
    return (F[: len(S)] @ F[len(S) :].T).toarray()


# %% wrong my_kernel: self-similarity set to zero, not PSD
def gapped(s, w=3):
    return Counter(
        f"{s[i : i + w]}{gap}{s[i + w + gap : i + 2 * w + gap]}"
        for gap in range(14)
        for i in range(len(s) - 2 * w - gap + 1)
    )


def my_kernel(S, T):
    F = DictVectorizer().fit_transform([gapped(s) for s in list(S) + list(T)])
    K = (F[: len(S)] @ F[len(S) :].T).toarray()
    K[np.array(S)[:, None] == np.array(T)[None, :]] = 0
    return K


# %% wrong my_kernel: normalises the rows only, not symmetric
def gapped(s, w=3):
    return Counter(
        f"{s[i : i + w]}{gap}{s[i + w + gap : i + 2 * w + gap]}"
        for gap in range(14)
        for i in range(len(s) - 2 * w - gap + 1)
    )


def my_kernel(S, T):
    F = DictVectorizer().fit_transform([gapped(s) for s in list(S) + list(T)])
    return (F[: len(S)] @ F[len(S) :].T).toarray() / np.array([sum(gapped(s).values()) for s in S])[
        :, None
    ]
