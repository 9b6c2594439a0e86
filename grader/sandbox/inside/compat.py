"""Let code run that is valid with another supported version of Python or of a library.

Each change accepts more than the installed version does, and is made only in a worker.
"""

import builtins
import ctypes
import dataclasses
import functools
import itertools
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

Function = Callable[..., Any]

_NUMPY = tuple(map(int, np.__version__.split(".")[:2]))
_IMMUTABLE_TYPE = 1 << 8
_WORDS_BEFORE_TYPE_FLAGS = 21


@functools.cache
def widen() -> None:
    """Libraries that the notebook imports have been loaded by now."""
    for path, function in _SUPPLIED.items():
        module, name = _place(path)
        if module and name not in vars(module):
            setattr(module, name, function)
    for path, (is_needed, wrap) in _WRAPPED.items():
        module, name = _place(path)
        if module and is_needed:
            original = getattr(module, name)
            setattr(module, name, functools.wraps(original)(wrap(original)))
    if _NUMPY >= (2, 2):
        truth = np.ndarray.__bool__
        _set_on_builtin_type(np.ndarray, "__bool__", lambda a: a.size > 0 and truth(a))
    if _NUMPY >= (2, 3):
        _set_on_builtin_type(np.bool_, "__index__", lambda flag: int(bool(flag)))
    if _NUMPY >= (2, 4):
        for name in ("__float__", "__int__", "__complex__"):
            _set_on_builtin_type(np.ndarray, name, _of_one_element(getattr(np.ndarray, name)))


def _place(path: str) -> tuple[types.ModuleType | None, str]:
    module, _, name = path.rpartition(".")
    return sys.modules.get(module), name


def _set_on_builtin_type(kind: type, name: str, method: Function) -> None:
    """`float(a)`, `math.exp(a)` and `K[i, j] = a` all go through the type, past any wrapper.

    Nothing is changed unless the type's flags are found where CPython keeps them.
    """
    place = id(kind) + _WORDS_BEFORE_TYPE_FLAGS * ctypes.sizeof(ctypes.c_void_p)
    if sys.implementation.name != "cpython":
        return
    if (flags := ctypes.c_ulong.from_address(place)).value == kind.__flags__:
        flags.value &= ~_IMMUTABLE_TYPE
        setattr(kind, name, method)
        flags.value |= _IMMUTABLE_TYPE


def _of_one_element(convert: Function) -> Function:
    return lambda a: convert(np.asarray(a).reshape(()) if a.ndim and a.size == 1 else a)


def _summing_generators(function: Function) -> Function:
    add_up = builtins.sum

    def wrapped(a: Any, *args: Any, **options: Any) -> Any:
        return add_up(a) if isinstance(a, types.GeneratorType) else function(a, *args, **options)

    return wrapped


def _renaming(**names: str) -> Callable[[Function], Function]:
    def wrap(function: Function) -> Function:
        return lambda *args, **options: function(
            *args, **{names.get(name, name): value for name, value in options.items()}
        )

    return wrap


def _with_optional_bounds(clip: Function) -> Function:
    def wrapped(a: Any, *args: Any, **options: Any) -> Any:
        if not args and not options.keys() & {"a_min", "a_max"}:
            args = options.pop("min", None), options.pop("max", None)
        return clip(a, *args, **options)

    return wrapped


def _with_descending(sort: Function) -> Function:
    def wrapped(a: Any, axis: Any = -1, *args: Any, descending: bool = False, **kw: Any) -> Any:
        if not descending:
            return sort(a, axis, *args, **kw)
        # Flipped before and after, so that equal entries keep their order.
        flipped = np.flip(sort(np.flip(a, axis), axis, *args, **kw), axis)
        last = np.size(a, axis) - 1
        return last - flipped if sort.__name__ == "argsort" else flipped

    return wrapped


def _real_if_it_was(solve: Function) -> Function:
    def wrapped(a: Any) -> Any:
        found = solve(a)
        is_pair = isinstance(found, tuple)
        if np.iscomplexobj(a) or np.any((found[0] if is_pair else found).imag):
            return found
        return type(found)(*(part.real for part in found)) if is_pair else found.real

    return wrapped


def _in_the_plane_too(cross: Function) -> Function:
    def wrapped(a: Any, b: Any, *args: Any, **options: Any) -> Any:
        if args or options or not np.shape(a)[-1:] == np.shape(b)[-1:] == (2,):
            return cross(a, b, *args, **options)
        a, b = np.asarray(a), np.asarray(b)
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]

    return wrapped


def _cumulative(ufunc: np.ufunc) -> Function:
    def supplied(x: Any, *, axis: int = 0, dtype: Any = None, include_initial: bool = False) -> Any:
        totals = ufunc.accumulate(np.atleast_1d(x), axis, dtype)
        return np.insert(totals, 0, ufunc.identity, axis) if include_initial else totals

    return supplied


def _batched(items: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError("n must be at least one")
    rest = iter(items)
    while batch := tuple(itertools.islice(rest, n)):
        if strict and len(batch) < n:
            raise ValueError("batched(): incomplete batch")
        yield batch


def _replace(record: Any, /, **changes: Any) -> Any:
    if isinstance(record, tuple):
        return record._replace(**changes)  # type: ignore[attr-defined]
    return dataclasses.replace(record, **changes)


_SUPPLIED: dict[str, Function] = {
    # Removed since the oldest supported version.
    "numpy.trapz": np.trapezoid,
    "numpy.in1d": lambda a, b, *args, **options: np.isin(a, b, *args, **options).ravel(),
    "numpy.row_stack": np.vstack,
    "scipy.linalg.kron": np.kron,
    "matplotlib.cm.get_cmap": lambda *a, **k: sys.modules["matplotlib.pyplot"].get_cmap(*a, **k),
    # Added since then.
    "numpy.matvec": lambda A, x: (np.asarray(A) @ np.asarray(x)[..., None])[..., 0],
    "numpy.vecmat": lambda x, A: (np.conj(x)[..., None, :] @ np.asarray(A))[..., 0, :],
    "numpy.unstack": lambda x, *, axis=0: tuple(np.moveaxis(x, axis, 0)),
    "numpy.cumulative_sum": _cumulative(np.add),
    "numpy.cumulative_prod": _cumulative(np.multiply),
    "math.sumprod": lambda p, q: sum(a * b for a, b in zip(p, q, strict=True)),
    "math.fma": lambda x, y, z: float(x) * float(y) + float(z),
    "itertools.batched": _batched,
    "copy.replace": _replace,
    "operator.is_none": lambda value: value is None,
    "operator.is_not_none": lambda value: value is not None,
    "typing.override": lambda method: method,
}
_WRAPPED: dict[str, tuple[bool, Callable[[Function], Function]]] = {
    "numpy.sum": (_NUMPY >= (2, 4), _summing_generators),
    "numpy.reshape": (
        not (2, 1) <= _NUMPY < (2, 4),
        _renaming(shape="newshape") if _NUMPY < (2, 1) else _renaming(newshape="shape"),
    ),
    "numpy.clip": (_NUMPY < (2, 1), _with_optional_bounds),
    "numpy.cross": (_NUMPY >= (2, 5), _in_the_plane_too),
    **{f"numpy.{name}": (_NUMPY < (2, 5), _with_descending) for name in ("sort", "argsort")},
    **{f"numpy.linalg.{name}": (_NUMPY >= (2, 5), _real_if_it_was) for name in ("eig", "eigvals")},
    **{
        f"numpy.{name}": (_NUMPY >= (2, 4), _renaming(interpolation="method"))
        for name in ("percentile", "quantile", "nanpercentile", "nanquantile")
    },
    "scipy.linalg.eigh": (True, _renaming(eigvals="subset_by_index")),
    "scipy.linalg.eigvalsh": (True, _renaming(eigvals="subset_by_index")),
    "scipy.linalg.pinv": (True, _renaming(cond="rtol", rcond="rtol")),
}
