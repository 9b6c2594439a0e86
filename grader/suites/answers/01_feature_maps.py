"""Synthetic, model-labelled answers to 01_feature_maps, which `ksvm audit` reads."""


# %% right lift_1d: a list of tuples
def lift_1d(x):
    return [(value, value * value) for value in x]


# %% right lift_1d: stack and transpose
def lift_1d(x):
    return np.vstack((x, np.square(x))).T


# %% right lift_1d: powers by broadcasting
def lift_1d(x):
    return x[:, None] ** [1, 2]


# %% right lift_1d: a Vandermonde matrix
def lift_1d(x):
    return np.vander(x, 3, increasing=True)[:, 1:]


# %% right lift_1d: a sympy Matrix
def lift_1d(x):
    return sp.Matrix([[value, value**2] for value in x])


# %% right lift_1d: zip
def lift_1d(x):
    return list(zip(x, x**2))


# %% wrong lift_1d [points_as_columns]: a pair of arrays
def lift_1d(x):
    return x, x * x


# %% wrong lift_1d: absolute value for the square
def lift_1d(x):
    return np.c_[x, np.abs(x)]


# %% wrong lift_1d: sorts the points
def lift_1d(x):
    x = np.sort(x)
    return np.c_[x, x**2]


# %% wrong lift_1d: an integer table
def lift_1d(x):
    return np.c_[x, x**2].astype(int)


# %% right phi_quadratic: the cross term twice
def phi_quadratic(x1, x2):
    return (x1 * x1, x1 * x2, x2 * x1, x2 * x2)


# %% right phi_quadratic: a float root, in an array
def phi_quadratic(x1, x2):
    return np.array([x2**2, x1**2, -np.sqrt(2) * x1 * x2])


# %% right phi_quadratic: a sympy column
def phi_quadratic(x1, x2):
    return sp.Matrix([x1**2, 2**0.5 * x1 * x2, x2**2])


# %% right phi_quadratic: a sympy row with a zero
def phi_quadratic(x1, x2):
    return sp.Matrix([[0, x1**2.0, math.sqrt(2) * x1 * x2, x2**2]])


# %% right phi_quadratic: rotated
def phi_quadratic(x1, x2):
    return [f / sp.sqrt(2) for f in (x1**2 - x2**2, 2 * x1 * x2, x1**2 + x2**2)]


# %% right phi_quadratic: rotated by one radian
def phi_quadratic(x1, x2):
    a, b = x1**2, sp.sqrt(2) * x1 * x2
    return [sp.cos(1) * a - sp.sin(1) * b, sp.sin(1) * a + sp.cos(1) * b, x2**2]


# %% right phi_quadratic: not multiplied out
def phi_quadratic(x1, x2):
    return [x1**2, ((x1 + x2) ** 2 - (x1 - x2) ** 2) / sp.sqrt(8), sp.Abs(x2) ** 2]


# %% wrong phi_quadratic [two_for_root_two]: reordered
def phi_quadratic(x1, x2):
    return (2 * x2 * x1, x2**2, x1**2)


# %% wrong phi_quadratic [root_rounded]: negated
def phi_quadratic(x1, x2):
    return [x1**2, x2**2, -1.41 * x1 * x2]


# %% wrong phi_quadratic: a root to three places
def phi_quadratic(x1, x2):
    return [x1**2, 1.414 * x1 * x2, x2**2]


# %% wrong phi_quadratic: right only in the first quadrant
def phi_quadratic(x1, x2):
    return [x1**2, sp.sqrt(2) * sp.Abs(x1 * x2), x2**2]


# %% wrong phi_quadratic: complex features that cancel
def phi_quadratic(x1, x2):
    return [x1**2, sp.sqrt(3) * x1 * x2, sp.I * x1 * x2, x2**2]


# %% wrong phi_quadratic: symbols of its own
def phi_quadratic(x1, x2):
    x1, x2 = sp.symbols("x1 x2", real=True)
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2]


# %% wrong phi_quadratic: a sum in place of a list
def phi_quadratic(x1, x2):
    return x1**2 + sp.sqrt(2) * x1 * x2 + x2**2


# %% right circle_hyperplane: plain integers
def circle_hyperplane(radius):
    return (1, 0, 1), -radius * radius


# %% right circle_hyperplane: b scaled to -1
def circle_hyperplane(radius):
    return [radius**-2, 0, radius**-2], -1


# %% right circle_hyperplane: a unit normal
def circle_hyperplane(radius):
    return np.array([1, 0, 1]) / np.sqrt(2), -(radius**2) / np.sqrt(2)


# %% right circle_hyperplane: sympy values
def circle_hyperplane(radius):
    return sp.Matrix([sp.sqrt(3), 0, sp.sqrt(3)]), -sp.sqrt(3) * radius**2


# %% right circle_hyperplane: a column and a one-element array
def circle_hyperplane(radius):
    return [np.array([[2.0], [0.0], [2.0]]), np.array([-2 * radius**2])]


# %% right circle_hyperplane: solved from three points on the circle
def circle_hyperplane(radius):
    t = np.array([0.1, 0.9, 2.0])
    u, v = radius * np.cos(t), radius * np.sin(t)
    return np.linalg.solve(np.c_[u * u, 2**0.5 * u * v, v * v], np.ones(3)), -1.0


# %% wrong circle_hyperplane [radius_not_squared]: scaled
def circle_hyperplane(radius):
    return [1 / radius, 0, 1 / radius], -1


# %% wrong circle_hyperplane: only w is normalised
def circle_hyperplane(radius):
    return np.array([1, 0, 1]) / np.sqrt(2), -(radius**2)


# %% wrong circle_hyperplane: b before w
def circle_hyperplane(radius):
    return -(radius**2), [1, 0, 1]


# %% wrong circle_hyperplane [plane_of_two_coordinates]: two weights
def circle_hyperplane(radius):
    return [1, 1], -(radius**2)


# %% wrong circle_hyperplane: all zeros
def circle_hyperplane(radius):
    return [0, 0, 0], 0


# %% right phi_inhomogeneous: extends phi_quadratic
def phi_inhomogeneous(x1, x2, c):
    return [*phi_quadratic(x1, x2), sp.sqrt(2 * c) * x1, sp.sqrt(2 * c) * x2, c]


# %% right phi_inhomogeneous: all nine products
def phi_inhomogeneous(x1, x2, c):
    u = [x1, x2, sp.sqrt(c)]
    return [a * b for a in u for b in u]


# %% right phi_inhomogeneous: float powers
def phi_inhomogeneous(x1, x2, c):
    return (c, (2 * c) ** 0.5 * x1, (2 * c) ** 0.5 * x2, x1**2, 2**0.5 * x1 * x2, x2**2)


# %% right phi_inhomogeneous: a sympy Matrix with mixed roots
def phi_inhomogeneous(x1, x2, c):
    r = np.sqrt(2)
    return sp.Matrix(
        [x1**2, x2**2, r * x1 * x2, r * sp.sqrt(c) * x1, r * c**0.5 * x2, sp.sqrt(c**2)]
    )


# %% right phi_inhomogeneous: rotated
def phi_inhomogeneous(x1, x2, c):
    r = sp.sqrt(c)
    return [x1**2, x2**2, sp.sqrt(2) * x1 * x2, r * (x1 + x2), r * (x1 - x2), -c]


# %% right phi_inhomogeneous: a constant split by an angle that depends on c
def phi_inhomogeneous(x1, x2, c):
    r = sp.sqrt(2 * c)
    return [*phi_quadratic(x1, x2), r * x1, r * x2, c * sp.cos(c), c * sp.sin(c)]


# %% wrong phi_inhomogeneous [c_taken_as_one]: from nine products
def phi_inhomogeneous(x1, x2, c):
    u = [x1, x2, 1]
    return [a * b for a in u for b in u]


# %% wrong phi_inhomogeneous: c in place of its root
def phi_inhomogeneous(x1, x2, c):
    u = [x1, x2, c]
    return [a * b for a in u for b in u]


# %% wrong phi_inhomogeneous: one linear term for both coordinates
def phi_inhomogeneous(x1, x2, c):
    return [*phi_quadratic(x1, x2), sp.sqrt(2 * c) * (x1 + x2), c]


# %% wrong phi_inhomogeneous: numpy's root of a symbol
def phi_inhomogeneous(x1, x2, c):
    return [*phi_quadratic(x1, x2), np.sqrt(2 * c) * x1, np.sqrt(2 * c) * x2, c]


# %% right feature_count: a sum over degrees
def feature_count(d, p, homogeneous):
    return sum(math.comb(d + k - 1, k) for k in ([p] if homogeneous else range(p + 1)))


# %% right feature_count: factorials and true division
def feature_count(d, p, homogeneous):
    d = d if homogeneous else d + 1
    return math.factorial(d + p - 1) / (math.factorial(p) * math.factorial(d - 1))


# %% right feature_count: sympy
def feature_count(d, p, homogeneous):
    return sp.binomial(d + p - int(homogeneous), p)


# %% right feature_count: scipy, in floats
def feature_count(d, p, homogeneous):
    from scipy.special import comb

    return comb(d + p - 1, d - 1) if homogeneous is True else comb(d + p, d)


# %% right feature_count: running sums
def feature_count(d, p, homogeneous):
    counts = np.ones(p + 1, dtype=np.int64)
    for _ in range(d - 1):
        counts = counts.cumsum()
    return counts[-1] if homogeneous else counts.sum()


# %% right feature_count: a running product of floats
def feature_count(d, p, homogeneous):
    top = d + p - homogeneous
    return math.prod((top - k) / (k + 1) for k in range(p))


# %% wrong feature_count [constant_not_counted]: a sum from degree 1
def feature_count(d, p, homogeneous):
    return sum(math.comb(d + k - 1, k) for k in ([p] if homogeneous else range(1, p + 1)))


# %% wrong feature_count [no_repeats]: no repeated variables
def feature_count(d, p, homogeneous):
    return math.comb(d, p) if homogeneous else sum(math.comb(d, k) for k in range(p + 1))


# %% wrong feature_count: permutations
def feature_count(d, p, homogeneous):
    return math.perm(d + p - homogeneous, p)


# %% right cover_fraction: an exact fraction
def cover_fraction(n, d):
    from fractions import Fraction

    return Fraction(sum(math.comb(n - 1, k) for k in range(d)), 2 ** (n - 1))


# %% right cover_fraction: sympy
def cover_fraction(n, d):
    return 2 * sum(sp.binomial(n - 1, k) for k in range(d)) / sp.Integer(2) ** n


# %% right cover_fraction: Pascal's triangle in floats
def cover_fraction(n, d):
    row = np.ones(1)
    for _ in range(n - 1):
        row = np.convolve(row, [0.5, 0.5])
    return row[:d].sum()


# %% right cover_fraction: factorials, with a guard
def cover_fraction(n, d):
    if d >= n:
        return 1
    f = math.factorial
    return sum(f(n - 1) / (f(k) * f(n - 1 - k)) for k in range(d)) * 0.5 ** (n - 1)


# %% right cover_fraction: one minus the tail
def cover_fraction(n, d):
    return 1 - sum(math.comb(n - 1, k) for k in range(d, n)) / 2 ** (n - 1)


# %% right cover_fraction: the binomial distribution
def cover_fraction(n, d):
    from scipy.special import bdtr

    return bdtr(min(d, n) - 1, n - 1, 0.5)


# %% wrong cover_fraction [sum_runs_to_d]: a loop
def cover_fraction(n, d):
    total = 0
    for k in range(d + 1):
        total += math.comb(n - 1, k)
    return total / 2 ** (n - 1)


# %% wrong cover_fraction: overflows a numpy integer
def cover_fraction(n, d):
    return 2 * sum(math.comb(n - 1, k) for k in range(d)) / np.power(2, n)


# %% wrong cover_fraction: all labellings from n = 2d down
def cover_fraction(n, d):
    return 1.0 if n <= 2 * d else 2 * sum(math.comb(n - 1, k) for k in range(d)) / 2**n


# %% wrong cover_fraction: a percentage
def cover_fraction(n, d):
    return 200 * sum(math.comb(n - 1, k) for k in range(d)) / 2**n


# %% right lift_1d: Vandermonde matrix without its constant column
def lift_1d(x):
    return np.vander(x, 3, increasing=True)[:, 1:]


# %% right lift_1d: validation, a print and a preallocated array
def lift_1d(x):
    if not isinstance(x, np.ndarray) or x.ndim != 1:
        raise ValueError("x must be a 1-D array")
    out = np.empty((x.size, 2))
    for i, value in enumerate(x):
        out[i] = value, math.pow(value, 2)
    print("lifted", out.shape)
    return out


# %% right lift_1d: scikit-learn's PolynomialFeatures
from sklearn.preprocessing import PolynomialFeatures


def lift_1d(x):
    return PolynomialFeatures(2, include_bias=False).fit_transform(x.reshape(-1, 1))


# %% right lift_1d: running product over a broadcast view
def lift_1d(x):
    return np.cumprod(np.broadcast_to(x, (2, len(x))), axis=0).T


# %% wrong lift_1d: squeeze gives shape (2,) when n = 1
def lift_1d(x):
    return np.squeeze(np.dstack([x, x**2]))


# %% wrong lift_1d: sorts the points, so rows are out of order for unsorted x
def lift_1d(x):
    return np.array([[t, t * t] for t in sorted(x)])


# %% wrong lift_1d: a dict drops repeated numbers, e.g. x = [1, 1, 2]
def lift_1d(x):
    squares = {t: t**2 for t in x}
    return np.array(list(squares.items()))


# %% wrong lift_1d: transposes only if the shape looks wrong, so n = 2 comes out transposed
def lift_1d(x):
    out = np.array([x, x**2])
    if out.shape != (len(x), 2):
        out = out.T
    return out


# %% wrong lift_1d: rounds squares to 6 decimals; 1e-4 gets the square 0
def lift_1d(x):
    return np.column_stack([x, np.round(x**2, 6)])


# %% right phi_quadratic: rotated features, as a tuple
def phi_quadratic(x1, x2):
    r = 1 / sp.sqrt(2)
    return (r * (x1**2 + x2**2), r * (x1 - x2) * (x1 + x2), 2 * r * x1 * x2)


# %% right phi_quadratic: all ordered pairs by itertools
from itertools import product


def phi_quadratic(x1, x2):
    return [a * b for a, b in product((x1, x2), repeat=2)]


# %% right phi_quadratic: full-precision float root with a minus sign, and a print
def phi_quadratic(x1, x2):
    features = [x2 * x2, -(2**0.5) * x1 * x2, x1 * x1]
    print(features)
    return features


# %% right phi_quadratic: squares of three projections 60 degrees apart, with a correction of the trace part
def phi_quadratic(x1, x2):
    squares = [(sp.cos(k * sp.pi / 3) * x1 + sp.sin(k * sp.pi / 3) * x2) ** 2 for k in range(3)]
    norm = x1**2 + x2**2
    return [2 / sp.sqrt(3) * (s - norm / 2) for s in squares] + [norm / sp.sqrt(2)]


# %% wrong phi_quadratic: typed rounded decimal 1.41421
def phi_quadratic(x1, x2):
    return [x1**2, 1.41421 * x1 * x2, x2**2]


# %% wrong phi_quadratic: root of the square loses the sign of x1*x2; fails for x = (1, -1), z = (1, 1)
def phi_quadratic(x1, x2):
    return [x1**2, sp.sqrt(2 * x1**2 * x2**2), x2**2]


# %% wrong phi_quadratic [cross_term_unweighted]: a set merges the two cross terms, so the coefficient is 1
def phi_quadratic(x1, x2):
    return list({a * b for a in (x1, x2) for b in (x1, x2)})


# %% wrong phi_quadratic [cross_term_unweighted]: 2**1/2 is 1, not the root of 2
def phi_quadratic(x1, x2):
    return [x1**2, 2**1 / 2 * x1 * x2, x2**2]


# %% right circle_hyperplane: divided by the radius squared
def circle_hyperplane(radius):
    return np.array([1, 0, 1]) / radius**2, -1


# %% right circle_hyperplane: coefficients read off by SymPy
def circle_hyperplane(radius):
    a, b = sp.symbols("a b")
    poly = sp.Poly(a**2 + b**2 - radius**2, a, b)
    w = [
        poly.coeff_monomial(a**2),
        poly.coeff_monomial(a * b) / sp.sqrt(2),
        poly.coeff_monomial(b**2),
    ]
    return w, poly.coeff_monomial(1)


# %% right circle_hyperplane: named tuple, unit normal and validation
from collections import namedtuple

Plane = namedtuple("Plane", "w b")


def circle_hyperplane(radius):
    assert radius > 0
    s = math.sqrt(0.5)
    return Plane((s, 0.0, s), -s * radius * radius)


# %% right circle_hyperplane: solves for the plane through three lifted points of the circle
def circle_hyperplane(radius):
    t = np.array([0, np.pi / 3, 2 * np.pi / 3])
    a, b = radius * np.cos(t), radius * np.sin(t)
    F = np.column_stack([a * a, np.sqrt(2) * a * b, b * b])
    return [np.linalg.solve(F, np.full(3, float(radius) ** 2)), -(float(radius) ** 2)]


# %% wrong circle_hyperplane [radius_not_squared]: radius not squared; right only for radius 1
def circle_hyperplane(radius):
    return [1 / radius, 0, 1 / radius], -1


# %% wrong circle_hyperplane: integer array truncates b, e.g. radius 1.4
def circle_hyperplane(radius):
    plane = np.array([1, 0, 1, 0])
    plane[3] = -(radius**2)
    return plane[:3], plane[3]


# %% wrong circle_hyperplane: rounds b to 4 decimals; radius 0.001 gives b = 0
def circle_hyperplane(radius):
    return (1, 0, 1), -round(radius**2, 4)


# %% wrong circle_hyperplane [inside_positive]: the inside is the positive side
def circle_hyperplane(radius):
    return np.array([-1.0, 0.0, -1.0]), radius**2


# %% wrong circle_hyperplane: a guard of 1e-6 in the divisor moves small circles, e.g. radius 0.001
def circle_hyperplane(radius):
    return np.array([1.0, 0.0, 1.0]) / (radius**2 + 1e-6), -1.0


# %% right phi_inhomogeneous: nine products of the augmented point
def phi_inhomogeneous(x1, x2, c):
    v = sp.Matrix([x1, x2, sp.sqrt(c)])
    return list(v * v.T)


# %% right phi_inhomogeneous: reuses phi_quadratic, with float powers
def phi_inhomogeneous(x1, x2, c):
    return [*phi_quadratic(x1, x2), (2 * c) ** 0.5 * x1, (2 * c) ** 0.5 * x2, c]


# %% right phi_inhomogeneous: multinomial coefficients
from sympy.ntheory.multinomial import multinomial_coefficients


def phi_inhomogeneous(x1, x2, c):
    return [
        sp.sqrt(m * c**k) * x1**i * x2**j for (i, j, k), m in multinomial_coefficients(3, 2).items()
    ]


# %% right phi_inhomogeneous: rotated linear part and a constant split 3-4-5
def phi_inhomogeneous(x1, x2, c):
    return (
        3 * c / 5,
        -4 * c / 5,
        sp.sqrt(c) * (x1 + x2),
        sp.sqrt(c) * (x1 - x2),
        x1**2,
        x2**2,
        np.sqrt(2) * x1 * x2,
    )


# %% wrong phi_inhomogeneous [constant_rooted]: constant feature sqrt(c); right only for c = 1
def phi_inhomogeneous(x1, x2, c):
    return [
        x1**2,
        x2**2,
        sp.sqrt(2) * x1 * x2,
        sp.sqrt(2 * c) * x1,
        sp.sqrt(2 * c) * x2,
        sp.sqrt(c),
    ]


# %% wrong phi_inhomogeneous: c for sqrt(2c); right only for c = 2, the worked example
def phi_inhomogeneous(x1, x2, c):
    return [x1**2, x2**2, sp.sqrt(2) * x1 * x2, c * x1, c * x2, c]


# %% wrong phi_inhomogeneous: roots of whole terms lose the signs of negative coordinates
def phi_inhomogeneous(x1, x2, c):
    return [sp.sqrt(t) for t in sp.expand((x1**2 + x2**2 + c) ** 2).args]


# %% wrong phi_inhomogeneous: constants cut to four digits by evalf
def phi_inhomogeneous(x1, x2, c):
    r = sp.sqrt(2).evalf(4)
    return [x1**2, x2**2, r * x1 * x2, r * sp.sqrt(c) * x1, r * sp.sqrt(c) * x2, c]


# %% right feature_count: SymPy's binomial, summed over degrees
def feature_count(d, p, homogeneous):
    degrees = [p] if homogeneous else range(p + 1)
    return sum(sp.binomial(d + k - 1, k) for k in degrees)


# %% right feature_count: running sums in Python integers
from itertools import accumulate


def feature_count(d, p, homogeneous):
    ways = [1] * (p + 1)
    for _ in range(d - 1):
        ways = list(accumulate(ways))
    return ways[-1] if homogeneous else sum(ways)


# %% right feature_count: SciPy, exact with repetition
from scipy.special import comb


def feature_count(d, p, homogeneous=True):
    if min(d, p) < 1:
        raise ValueError("d and p must be at least 1")
    return comb(d + (not homogeneous), p, exact=True, repetition=True)


# %% right feature_count: a product of Fractions, and recursion
from fractions import Fraction


def feature_count(d, p, homogeneous):
    if not homogeneous:
        return feature_count(d + 1, p, True)
    return math.prod(Fraction(int(d) - 1 + i, i) for i in range(1, p + 1))


# %% wrong feature_count: the int64 running product overflows, e.g. d = 100, p = 10
def feature_count(d, p, homogeneous):
    top = d + p - 1 if homogeneous else d + p
    return int(np.prod(np.arange(top - p + 1, top + 1))) // math.factorial(p)


# %% wrong feature_count: shortcut for p = 1 forgets the constant when not homogeneous
def feature_count(d, p, homogeneous):
    if p == 1:
        return d
    return math.comb(d + p - 1, p) if homogeneous else math.comb(d + p, p)


# %% right cover_fraction: binomial distribution function
from scipy.stats import binom


def cover_fraction(n, d):
    return binom.cdf(d - 1, n - 1, 0.5)


# %% right cover_fraction: memoised recurrence, exact Fraction
from fractions import Fraction
from functools import lru_cache


@lru_cache(maxsize=None)
def _S(n, d):
    if d == 0:
        return 0
    return 2 if n == 1 else _S(n - 1, d) + _S(n - 1, d - 1)


def cover_fraction(n, d):
    return Fraction(_S(n, d), 2 ** int(n))


# %% right cover_fraction: convolves a fair coin
def cover_fraction(n, d):
    pmf = np.array([1.0])
    for _ in range(n - 1):
        pmf = np.convolve(pmf, [0.5, 0.5])
    return min(1.0, pmf[:d].sum())


# %% right cover_fraction: log-gamma terms
def cover_fraction(n, d):
    if d >= n:
        return 1
    logs = [
        math.lgamma(n) - math.lgamma(k + 1) - math.lgamma(n - k) - (n - 1) * math.log(2)
        for k in range(d)
    ]
    return min(1.0, math.fsum(map(math.exp, logs)))


# %% wrong cover_fraction: np.sum overflows int64 when every term fits but the total does not, e.g. n = 66, d = 40
def cover_fraction(n, d):
    return np.sum([math.comb(n - 1, k) for k in range(d)]) / 2.0 ** (n - 1)


# %% wrong cover_fraction: shortcut is off by one; d = n - 1 gives 1, e.g. n = 4, d = 3
def cover_fraction(n, d):
    if d >= n - 1:
        return 1.0
    return sum(math.comb(n - 1, k) for k in range(d)) / 2 ** (n - 1)


# %% wrong cover_fraction: factorial of a negative number when d > n
def cover_fraction(n, d):
    f = math.factorial
    return 2 * sum(f(n - 1) // (f(k) * f(n - 1 - k)) for k in range(d)) / 2**n


# %% wrong feature_count: cache key forgets homogeneous
_counts = {}


def feature_count(d, p, homogeneous):
    if (d, p) not in _counts:
        _counts[d, p] = math.comb(d + p - 1, p) if homogeneous else math.comb(d + p, p)
    return _counts[d, p]


# %% wrong feature_count: shortcut for one variable
def feature_count(d, p, homogeneous):
    if d == 1:
        return 1 if homogeneous else p
    return math.comb(d + p - bool(homogeneous), p)
