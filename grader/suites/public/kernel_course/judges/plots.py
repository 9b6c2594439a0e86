"""Judge a picture of a fitted SVM by what can be seen in it: points, boundary and rings."""

import base64
import contextlib
import dataclasses
import functools
import io
import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grader.check.errors import Unfit
from grader.check.judges import Args, Judge, as_floats
from grader.check.judges.models import fitted_svc, show_svc
from grader.check.judges.zero_line import Function, boundary_finding, roots_inside, sample_inside
from grader.check.text import show
from grader.sandbox import plain

PARTS = ("points", "boundary", "rings")
MOST_MARKS = 5000
_PNG_START = "iVBORw0KGgo"
_FAULTS = {
    "points missing": (
        "Not every row of X is drawn on ax, at (first column, second column). "
        "The classes to draw are -1 and +1."
    ),
    "points hidden": "Some points are drawn, but are covered up or outside the axis limits.",
    "points alike": (
        "The two classes of y cannot be told apart. Give each its own marker or colour."
    ),
    "points predicted": "A point that the model gets wrong is drawn as the other class.",
    "boundary missing": (
        "No line, and no border between two shades, runs through the points. Whatever the "
        "kernel, the boundary is the zero contour of the model's decision values on a grid, "
        "each drawn at the coordinates for which it was computed."
    ),
    "boundary partial": "Only a part of the boundary is drawn.",
    "boundary level": "The curves that are drawn follow values of f other than 0.",
    "boundary elsewhere": (
        "No curve that is drawn follows this model's f(x) = 0. Whatever the kernel, that is the "
        "zero contour of its decision values on a grid."
    ),
    "rings missing": (
        "The support vectors look just like the other points. Ring each of the model's "
        "`support_vectors_`."
    ),
    "rings everywhere": "Every point is ringed, so the support vectors do not stand out.",
    "rings partial": (
        "Only some of the support vectors are ringed. They include the points on and inside the "
        "margins, of both classes: the model lists them all in `support_vectors_`."
    ),
    "rings elsewhere": (
        "The ringed points are not the support vectors. Those are the rows of X whose numbers "
        "are in the model's `support_`."
    ),
}


class Mark(NamedTuple):
    """One marker drawn at a point. Colours are integers, negative where there is none."""

    point: float
    shape: float
    size: float
    face: float
    edge: float
    edge_width: float
    hidden: float


@dataclasses.dataclass(frozen=True)
class BoundaryPlot(Judge):
    """For `function(ax, model, X, y)`. A case gives (SVC settings, X, y, parts, with_picture).

    Only the `parts` named are judged, so that a picture with one part wrong earns some marks.
    The view maps each to "right" or to a word for what is wrong.
    """

    def imports(self) -> list[str]:
        return [
            "matplotlib.pyplot",
            "sklearn.svm",
            "grader.check.judges.blank_axes",
            "grader.check.judges.drawing",
        ]

    def probe(self, function: Callable[..., Any], args: Args) -> dict[str, Any]:
        from grader.check.judges.blank_axes import current_axes
        from grader.check.judges.drawing import describe

        settings, X, y, _, with_picture = args
        points = X.copy()
        with current_axes() as ax:
            function(ax, fitted_svc(settings, X, y), X, y)
            if ax not in getattr(ax.figure, "axes", ()):  # The answer cleared the figure.
                return {"marks": [], "curves": [], "picture": None}
            marks, lines = describe(ax, points)
            return {
                "marks": np.array([Mark(**mark) for mark in marks[:MOST_MARKS]], dtype=float),
                "curves": sample_inside(lines, points),
                "picture": _png(ax.figure) if with_picture else None,
            }

    def view(self, args: Args, value: Any) -> dict[str, str]:
        settings, X, y, parts, _ = args
        marks, curves = _read(value)
        if not marks and not curves:
            raise Unfit("None of the picture is on ax.")
        subject = _subject(json.dumps(plain.encode([settings, X, y])))
        stacks = [[mark for mark in marks if mark.point == row] for row in range(len(X))]
        findings = {
            "points": lambda: _points_finding(stacks, y, subject.predicted),
            "boundary": lambda: boundary_finding(curves, subject.f, X, subject.roots),
            "rings": lambda: _rings_finding(stacks, y, subject.is_support),
        }
        return {part: findings[part]() for part in parts}

    def fault(self, args: Args, expected: dict[str, str], got: dict[str, str]) -> str | None:
        faults = [_FAULTS[f"{part} {word}"] for part, word in got.items() if word != "right"]
        return " ".join(faults) or None

    def alike(self, args: Args, known: dict[str, str], got: dict[str, str]) -> bool:
        # A misplaced straight line may be parallel to the boundary, and so pass for a level of f.
        same = {"level": "elsewhere"} if args[0].get("kernel") == "linear" else {}
        return all(same.get(w, w) == same.get(got[part], got[part]) for part, w in known.items())

    def show(self, view: Any) -> str:
        return ""

    def show_call(self, name: str, args: Args) -> str:
        settings, X, *_ = args
        span = f"{len(X)} points from {show(X.min(axis=0), 2)} to {show(X.max(axis=0), 2)}"
        return f"{name}(ax, {show_svc(settings)}.fit(X, y), X, y), with {span}"

    def picture(self, value: Any) -> str | None:
        text = value.get("picture") if isinstance(value, dict) else None
        if isinstance(text, str) and text.startswith(_PNG_START):
            with contextlib.suppress(ValueError):
                return base64.b64encode(base64.b64decode(text, validate=True)).decode()
        return None


class _Subject(NamedTuple):
    """What a case's pictures should show."""

    f: Function
    predicted: np.ndarray
    is_support: np.ndarray
    roots: np.ndarray


@functools.lru_cache(maxsize=64)
def _subject(case: str) -> _Subject:
    """Fit a case's model, once for the whole class. `case` is (settings, X, y) as JSON."""
    settings, X, y = plain.decode(json.loads(case))
    model = fitted_svc(settings, X, y)
    f, is_support = model.decision_function, np.isin(range(len(X)), model.support_)
    return _Subject(f, model.predict(X), is_support, roots_inside(f, X))


def _png(figure: Any) -> str:
    file = io.BytesIO()
    figure.set_size_inches(4.8, 3.6)
    figure.canvas.print_figure(file, format="png", dpi=80)
    return base64.b64encode(file.getvalue()).decode()


def _read(value: Any) -> tuple[list[Mark], list[np.ndarray]]:
    try:
        table = as_floats(value["marks"]).reshape(-1, len(Mark._fields))[:MOST_MARKS]
        curves = [as_floats(curve).reshape(-1, 2) for curve in value["curves"]]
    except (TypeError, LookupError, ValueError):
        raise Unfit("The picture could not be read.") from None
    usable = [curve for curve in curves if curve.size and (np.abs(curve) < 1e9).all()]
    return [Mark(*row) for row in table.tolist()], usable


def _visible(stacks: list[list[Mark]]) -> list[list[Mark]]:
    return [[mark for mark in stack if not mark.hidden] for stack in stacks]


def _points_finding(stacks: list[list[Mark]], y: np.ndarray, predicted: np.ndarray) -> str:
    if not all(stacks):
        return "missing"
    visible = _visible(stacks)
    if all(visible) and _tells_apart(visible, y):
        return "right"
    if not all(visible) or _tells_apart(stacks, y):
        return "hidden"
    return "predicted" if _tells_apart(visible, predicted) else "alike"


def _tells_apart(stacks: list[list[Mark]], labels: np.ndarray) -> bool:
    """Whether some trait belongs to every point of one class and to no point of the other."""
    traits = [set().union(*map(_traits, stack)) for stack in stacks]
    for label in set(labels):
        ours = [own for own, other in zip(traits, labels, strict=True) if other == label]
        theirs = [own for own, other in zip(traits, labels, strict=True) if other != label]
        if theirs and set.intersection(*ours).difference(*theirs):
            return True
    return False


def _traits(mark: Mark) -> set[tuple[Any, ...]]:
    hollow = mark.face < 0
    colour = mark.edge if hollow else mark.face
    return {
        ("colour", colour, hollow),
        ("shape", mark.shape, hollow),
        ("edge", mark.edge, hollow),
        ("all", mark.shape, colour, hollow),
    }


def _rings_finding(stacks: list[list[Mark]], y: np.ndarray, is_support: np.ndarray) -> str:
    """Judge the rings: larger marks, or outlines, that the rest of a point's class lacks."""
    visible = _visible(stacks)
    stands_out, classes_uniform, rest_uniform = [], True, True
    for label in set(y):
        rest = [visible[row] for row in np.flatnonzero((y == label) & ~is_support)]
        support = [visible[row] for row in np.flatnonzero((y == label) & is_support)]
        largest = max((mark.size for stack in rest for mark in stack), default=0.0)
        outlines = set().union(*map(_outlines, rest))
        stands_out += [
            any(mark.size > 1.1 * largest for mark in stack) or bool(_outlines(stack) - outlines)
            for stack in support
        ]
        rest_uniform &= _uniform(rest)
        classes_uniform &= _uniform(rest + support)
    if all(stands_out):
        return "right"
    if classes_uniform:
        return "everywhere" if all(len(stack) > 1 for stack in visible) else "missing"
    return "partial" if rest_uniform and any(stands_out) else "elsewhere"


def _outlines(stack: list[Mark]) -> set[tuple[float, float]]:
    return {(mark.edge, mark.edge_width) for mark in stack if 0 <= mark.edge != mark.face}


def _uniform(stacks: list[list[Mark]]) -> bool:
    return len({frozenset(round(mark.size) for mark in stack) for stack in stacks}) <= 1
