"""01_feature_maps: lifts, symbolic feature maps, and counts of features and labellings."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp

from grader.check.judges import Numbers
from grader.exercise import Case, Exercise
from kernel_course.judges.feature_maps import Hyperplane, KernelIdentity
from kernelsvm_ref import features

Array = np.ndarray
Rng = np.random.Generator


def number_lines(rng: Rng) -> Iterator[Case]:
    def unsorted(n: int) -> Array:
        """Signs alternate from +, so two or more numbers are never in ascending order."""
        return rng.uniform(1.2, 4.0, size=n) * (-1) ** np.arange(n)

    yield Case("one negative number", -unsorted(1))
    yield Case("two numbers", unsorted(2))
    yield Case("seven numbers", unsorted(7))
    yield Case("a repeated number", unsorted(3)[[0, 1, 0, 2]])
    yield Case("small numbers", 0.01 * unsorted(3))
    yield Case("large numbers", 100 * unsorted(12))


lift_1d = Exercise(
    reference=features.lift_1d,
    public=[
        Case("the worked example", [-2.0, -1.0, 0.0, 1.0, 2.0]),
        Case("three numbers, out of order", [3.0, -0.125, 1.5]),
        Case("one number", [-3.0]),
    ],
    hidden=number_lines,
)


@lift_1d.mistake("Your points are columns. Each lifted point should be a row.")
def points_as_columns(x: Array) -> Array:
    return np.array([x, x**2])


@lift_1d.mistake("The columns are in the wrong order: the number comes first, then its square.")
def columns_swapped(x: Array) -> Array:
    return np.column_stack([x**2, x])


@lift_1d.mistake("These are the squares alone. The lift keeps the original number as well.")
def squares_only(x: Array) -> Array:
    return x**2


@lift_1d.mistake("The numbers and their squares are joined end to end. Set them side by side.")
def joined_end_to_end(x: Array) -> Array:
    return np.hstack([x, x**2])


@lift_1d.mistake("Reshaping refills the rows in order, which parts each number from its square.")
def reshaped_not_transposed(x: Array) -> Array:
    return np.array([x, x**2]).reshape(-1, 2)


@lift_1d.mistake("The second column is twice the number, not its square.")
def doubled_not_squared(x: Array) -> Array:
    return np.column_stack([x, x * 2])


@lift_1d.milestone("the squares of the numbers in x", "Each row is a number and its square.")
def no_squares(x: Array) -> Any:
    return x**2


def other_symbols(rng: Rng) -> tuple[Any, Any, Any]:
    """Fresh names, so that an answer has to use its arguments."""
    tag = rng.integers(3, 100)
    return (*sp.symbols(f"u{tag} v{tag}", real=True), sp.Symbol(f"c{tag}", positive=True))


COORDINATES = sp.symbols("x1 x2", real=True)

phi_quadratic = Exercise(
    reference=features.phi_quadratic,
    public=[Case("the identity, multiplied out", *COORDINATES)],
    hidden=lambda rng: [Case("symbols with other names", *other_symbols(rng)[:2])],
    judge=KernelIdentity(),
)


@phi_quadratic.mistake("The cross term appears twice in (x·z)², and your features give it once.")
def cross_term_unweighted(x1: Any, x2: Any) -> list[Any]:
    return [x1**2, x1 * x2, x2**2]


@phi_quadratic.mistake(
    "Your features give the cross term four times, and (x·z)² has it twice. Each feature's weight "
    "enters the dot product squared."
)
def two_for_root_two(x1: Any, x2: Any) -> list[Any]:
    return [x1**2, 2 * x1 * x2, x2**2]


@phi_quadratic.mistake("The square of a sum has a cross term, and no feature of yours gives it.")
def cross_term_missing(x1: Any, x2: Any) -> list[Any]:
    return [x1**2, x2**2]


@phi_quadratic.mistake("The idea is right, but a rounded root breaks the identity. Keep it exact.")
def root_rounded(x1: Any, x2: Any) -> list[Any]:
    return [x1**2, 1.41 * x1 * x2, x2**2]


@phi_quadratic.mistake("Only the coefficient is shared out by a root, not the coordinates.")
def root_of_whole_term(x1: Any, x2: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2 * x1 * x2), x2**2]


@phi_quadratic.mistake("These features give (x·z + 1)². Here there are no terms of lower degree.")
def lower_degrees_included(x1: Any, x2: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2, sp.sqrt(2) * x1, sp.sqrt(2) * x2, 1]


@phi_quadratic.mistake("These features give x·z itself. Its square has terms of degree 2 in x.")
def coordinates_as_features(x1: Any, x2: Any) -> list[Any]:
    return [x1, x2]


def circles(rng: Rng) -> Iterator[Case]:
    yield Case("a tiny circle", rng.uniform(0.01, 0.03))
    yield Case("a radius below 1", rng.uniform(0.3, 0.8))
    yield Case("a radius above 2", rng.uniform(2.2, 5.0))
    yield Case("a whole-number radius", int(rng.integers(6, 12)))
    yield Case("a large circle", rng.uniform(50, 300))


circle_hyperplane = Exercise(
    reference=features.circle_hyperplane,
    needs=["phi_quadratic"],
    public=[Case("radius 3", 3.0), Case("radius √1.5", math.sqrt(1.5)), Case("radius 0.25", 0.25)],
    hidden=circles,
    judge=Hyperplane(dimension=3),
)


@circle_hyperplane.mistake(
    "Your plane is where the squared length equals the radius. The features are squared lengths, "
    "so they have to meet its square."
)
def radius_not_squared(radius: float) -> tuple[Array, float]:
    return np.array([1.0, 0.0, 1.0]), -radius


@circle_hyperplane.mistake("With this b the value is positive everywhere. Check it at the origin.")
def offset_sign_lost(radius: float) -> tuple[Array, float]:
    return np.array([1.0, 0.0, 1.0]), radius**2


@circle_hyperplane.mistake("That is the right plane, but it is the outside that must be positive.")
def inside_positive(radius: float) -> tuple[Array, float]:
    return np.array([-1.0, 0.0, -1.0]), radius**2


@circle_hyperplane.mistake("The equation of a circle has no term in x1·x2.")
def cross_feature_weighted(radius: float) -> tuple[Array, float]:
    return np.array([1.0, 1.0, 1.0]), -(radius**2)


@circle_hyperplane.mistake("Check the order of the features: the cross term is the middle one.")
def features_out_of_order(radius: float) -> tuple[Array, float]:
    return np.array([1.0, 1.0, 0.0]), -(radius**2)


@circle_hyperplane.mistake(
    "w gives the cross feature a weight of √2 times the others', but the equation of a circle has "
    "no term in x1·x2."
)
def root_two_in_w(radius: float) -> tuple[Array, float]:
    return np.array([1.0, math.sqrt(2), 1.0]), -(radius**2)


@circle_hyperplane.mistake(
    "w points along the features of one point on the circle. Its entries have to be the "
    "coefficients of the features in the equation of the circle."
)
def point_as_normal(radius: float) -> tuple[Array, float]:
    return np.array([1.0, math.sqrt(2), 1.0]), -2 * radius**2


@circle_hyperplane.mistake(
    "w has two entries, as for a line in the plane. The plane lies in feature space, so w needs "
    "one entry for each of the three features."
)
def plane_of_two_coordinates(radius: float) -> tuple[Array, float]:
    return np.ones(2), -(radius**2)


phi_inhomogeneous = Exercise(
    reference=features.phi_inhomogeneous,
    needs=["phi_quadratic"],
    public=[Case("the identity, multiplied out", *COORDINATES, sp.Symbol("c", positive=True))],
    hidden=lambda rng: [Case("symbols with other names", *other_symbols(rng))],
    judge=KernelIdentity(),
)


@phi_inhomogeneous.mistake("These features give (x·z)² alone. The terms with c are missing.")
def lower_degrees_missing(x1: Any, x2: Any, c: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2]


@phi_inhomogeneous.mistake("This gives (x·z)² + c², but the square of a sum has a middle term.")
def linear_terms_missing(x1: Any, x2: Any, c: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2, c]


@phi_inhomogeneous.mistake("The term without x or z is missing. A feature may be a constant.")
def constant_missing(x1: Any, x2: Any, c: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2, sp.sqrt(2 * c) * x1, sp.sqrt(2 * c) * x2]


@phi_inhomogeneous.mistake("Your map is right only for c = 1. It has to hold for every positive c.")
def c_taken_as_one(x1: Any, x2: Any, c: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2, sp.sqrt(2) * x1, sp.sqrt(2) * x2, 1]


@phi_inhomogeneous.mistake("Your constant feature contributes c to the kernel, which needs c².")
def constant_rooted(x1: Any, x2: Any, c: Any) -> list[Any]:
    root = sp.sqrt(2 * c)
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2, root * x1, root * x2, sp.sqrt(c)]


@phi_inhomogeneous.mistake("In the linear terms, c must be shared between φ(x) and φ(z) as well.")
def c_not_shared(x1: Any, x2: Any, c: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2, sp.sqrt(2) * c * x1, sp.sqrt(2) * c * x2, c]


@phi_inhomogeneous.mistake("The middle term of the square comes twice, and yours comes once.")
def linear_terms_not_doubled(x1: Any, x2: Any, c: Any) -> list[Any]:
    return [x1**2, sp.sqrt(2) * x1 * x2, x2**2, sp.sqrt(c) * x1, sp.sqrt(c) * x2, c]


@phi_inhomogeneous.mistake("The terms with c are right, but (x·z)² has its cross term twice.")
def quadratic_part_unweighted(x1: Any, x2: Any, c: Any) -> list[Any]:
    return [x1**2, x1 * x2, x2**2, sp.sqrt(2 * c) * x1, sp.sqrt(2 * c) * x2, c]


def count_cases(rng: Rng) -> Iterator[Case]:
    few, many, high = (int(rng.integers(*span)) for span in [(3, 6), (40, 100), (7, 13)])
    for homogeneous, degrees in [(True, "exactly p"), (False, "at most p")]:
        yield Case(f"degree {degrees}, with d above p", high, few, homogeneous)
        yield Case(f"degree {degrees}, with p above d", few, high + 10, homogeneous)
        yield Case(f"degree {degrees}, with many variables", many, few, homogeneous)
        yield Case(f"degree {degrees}, with p = 1", many, 1, homogeneous)
    yield Case("degree at most p, in one variable", 1, high, False)
    # The count is modest, but the products on the way to it pass 64 bits.
    yield Case("d and p both large", int(rng.integers(18, 24)), int(rng.integers(15, 18)), False)


feature_count = Exercise(
    reference=features.feature_count,
    public=[
        Case("degree exactly 4 in three variables", 3, 4, True),
        Case("degree at most 3 in two variables", 2, 3, False),
        Case("one variable", 1, 5, True),
        Case("degree exactly 5 in a hundred variables", 100, 5, True),
        Case("degree at most 3 in a hundred variables", 100, 3, False),
    ],
    hidden=count_cases,
    # Off by one in a hundred million must fail, while a count worked out in floats passes.
    judge=Numbers(rtol=1e-11, floor=0.0),
    equivalent={"math.comb(d + p, p) -> math.comb(d + p, d)": "C(d + p, p) equals C(d + p, d)."},
)


@feature_count.mistake("The two cases are swapped. Homogeneous means degree exactly p.")
def cases_swapped(d: int, p: int, homogeneous: bool) -> int:
    return math.comb(d + p, p) if homogeneous else math.comb(d + p - 1, p)


@feature_count.mistake("You always count degree exactly p, even when homogeneous is false.")
def always_homogeneous(d: int, p: int, homogeneous: bool) -> int:
    return math.comb(d + p - 1, p)


@feature_count.mistake("You always count every degree up to p, even when homogeneous is true.")
def never_homogeneous(d: int, p: int, homogeneous: bool) -> int:
    return math.comb(d + p, p)


@feature_count.mistake("The constant 1 is a monomial too, of degree 0, and you have left it out.")
def constant_not_counted(d: int, p: int, homogeneous: bool) -> int:
    return math.comb(d + p - 1, p) if homogeneous else math.comb(d + p, p) - 1


@feature_count.mistake("Your count for 'at most p' stops one degree short: p itself is included.")
def top_degree_not_counted(d: int, p: int, homogeneous: bool) -> int:
    return math.comb(d + p - 1, p) if homogeneous else math.comb(d + p - 1, p - 1)


@feature_count.mistake("This counts ordered products, but x1·x2 and x2·x1 are the same monomial.")
def order_counted(d: int, p: int, homogeneous: bool) -> int:
    return d**p if homogeneous else (d + 1) ** p


@feature_count.mistake("Stars and bars are mixed up: there are p stars and only d − 1 bars.")
def stars_and_bars_swapped(d: int, p: int, homogeneous: bool) -> int:
    return math.comb(d + p - 1, d) if homogeneous else math.comb(d + p, p)


@feature_count.mistake(
    "These are the counts of ordered products, but x1·x2 and x2·x1 are the same monomial."
)
def ordered_products_summed(d: int, p: int, homogeneous: bool) -> int:
    return d**p if homogeneous else sum(d**k for k in range(p + 1))


@feature_count.mistake(
    "These counts leave out monomials such as x1², in which a variable comes more than once."
)
def no_repeats(d: int, p: int, homogeneous: bool) -> int:
    return math.comb(d, p) if homogeneous else sum(math.comb(d, k) for k in range(p + 1))


@feature_count.mistake(
    "These counts have only the powers of single variables. Products such as x1·x2 are monomials "
    "too."
)
def pure_powers_only(d: int, p: int, homogeneous: bool) -> int:
    return d if homogeneous else d * p + 1


def cover_cases(rng: Rng) -> Iterator[Case]:
    few, some, many = (int(rng.integers(*span)) for span in [(11, 16), (21, 30), (90, 140)])
    yield Case("one dimension", few, 1)
    yield Case("far more points than dimensions", few, 3)
    yield Case("one point more than dimensions", few, few - 1)
    yield Case("under half as many dimensions as points", some, some // 2 - 2)
    yield Case("over half as many dimensions as points", some, some // 2 + 3)
    yield Case("many points", many, many // 2 - 3)
    yield Case("each term fits in 64 bits, and their sum does not", 66, int(rng.integers(35, 40)))


cover_fraction = Exercise(
    reference=features.cover_fraction,
    public=[
        Case("the worked example", 8, 3),
        Case("four points in the plane", 4, 2),
        Case("more dimensions than points", 3, 5),
        Case("one point", 1, 1),
        Case("thirty points", 30, 17),
        Case("a hundred points", 100, 45),
    ],
    hidden=cover_cases,
)


@cover_fraction.mistake("This is the number of separable labellings. Return their share of all.")
def count_not_share(n: int, d: int) -> float:
    return 2 * sum(math.comb(n - 1, k) for k in range(d))


@cover_fraction.mistake("You have half the share: flipping a plane gives a second labelling.")
def factor_two_lost(n: int, d: int) -> float:
    return sum(math.comb(n - 1, k) for k in range(d)) / 2**n


@cover_fraction.mistake("The sum has one term too many. Its last k is d − 1.")
def sum_runs_to_d(n: int, d: int) -> float:
    return 2 * sum(math.comb(n - 1, k) for k in range(d + 1)) / 2**n


@cover_fraction.mistake("The sum has one term too few: the term for k = d − 1 belongs in it.")
def sum_stops_early(n: int, d: int) -> float:
    return 2 * sum(math.comb(n - 1, k) for k in range(d - 1)) / 2**n


@cover_fraction.mistake("The sum starts at k = 0, and that term is missing.")
def sum_starts_at_one(n: int, d: int) -> float:
    return 2 * sum(math.comb(n - 1, k) for k in range(1, d)) / 2**n


@cover_fraction.mistake("The binomial coefficients choose from n − 1, and yours choose from n.")
def chooses_from_n(n: int, d: int) -> float:
    return 2 * sum(math.comb(n, k) for k in range(d)) / 2**n


@cover_fraction.milestone(
    "the binomial coefficients C(n − 1, k) for k from 0 to d − 1",
    "Cover's count is twice their sum.",
)
def no_binomials(n: int, d: int) -> Iterator[Any]:
    terms = [float(math.comb(n - 1, k)) for k in range(d)]
    yield from (terms, sum(terms))


@cover_fraction.milestone(
    "the number of all labellings of n points", "The count has to be divided by that."
)
def no_count_of_labellings(n: int, d: int) -> Iterator[Any]:
    yield from (2.0**n, 2.0 ** (n - 1), 0.5**n, 0.5 ** (n - 1))
