"""Synthetic, model-labelled answers to 01_feature_maps. `grader.audit.answers` reads them."""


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


# %% wrong circle_hyperplane: two weights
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


# %% wrong feature_count: no repeated variables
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
