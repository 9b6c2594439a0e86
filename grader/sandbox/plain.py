"""Plain data: the only kind that leaves a student's process, and its JSON form.

`encode` runs beside the student's code and flattens whatever was returned. `decode` runs in the
process that judges, trusts nothing, and yields None, bool, int, float, complex, str, dates, list,
dict, ndarray, sympy expressions and `Opaque`. Iterators and sympy matrices arrive as lists, and
sympy numbers as Python numbers. Tuples, sets, arrays of text and pandas tables arrive as they are
if containers are to be kept, and otherwise as lists and arrays of numbers.
"""

import datetime
import itertools
import math
import numbers
import sys
from collections.abc import Iterator, Mapping, Set, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.common.errors import NotPlain
from grader.sandbox import expressions, frames

MAX_ITEMS = 250_000
MAX_DEPTH = 16
MAX_TEXT = 500_000
MAX_INTEGER_BITS = 4096
_MAX_TEXT_ARRAY = 10_000_000
_COST_OF_A_COLUMN = 25
_SCALARS = (float, int, str, type(None))
_DTYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing that is expected."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


class _Walk:
    """One pass over a value, which stops when the value proves too large."""

    def __init__(self, keep_containers: bool = False) -> None:
        self.left, self.keep_containers = MAX_ITEMS, keep_containers
        self.opaque: list[str] = []
        self.in_frame = False

    def spend(self, items: int, depth: int) -> None:
        self.left -= items
        if self.left < 0:
            raise NotPlain(f"it has more than {MAX_ITEMS:,} entries")
        if depth > MAX_DEPTH:
            raise NotPlain(f"it is nested more than {MAX_DEPTH} deep")


def encode(value: Any, keep_containers: bool = False) -> Any:
    """Flatten a value to JSON-ready data. Raises `NotPlain` if it is too large."""
    return _encode(value, _Walk(keep_containers), 0)


def first_opaque(value: Any) -> str:
    """Name the type of the first part of a value that is not plain data, if there is one."""
    walk = _Walk(keep_containers=True)
    _encode(value, walk, 0)
    return walk.opaque[0] if walk.opaque else ""


def decode(tree: Any) -> Any:
    """Rebuild a value from untrusted data. Raises `NotPlain` if that is malformed or too large."""
    try:
        return _decode(tree, _Walk(), 0)
    except NotPlain:
        raise
    except Exception as error:  # pandas refuses malformed parts in many ways.
        raise NotPlain("it is not well-formed data") from error


def _encode(value: Any, walk: _Walk, depth: int) -> Any:
    walk.spend(1, depth)
    if isinstance(value, np.generic):
        if value.dtype.kind in "Mm":  # In nanoseconds, a time's item is a number.
            value = value.astype(f"{value.dtype.char}8[us]")
        value = float(value) if isinstance(value, np.floating) else value.item()
    if isinstance(value, _SCALARS):
        return _scalar(value)
    if isinstance(value, Opaque):
        walk.opaque.append(value.type_name)
        return {"opaque": value.type_name}
    if isinstance(value, np.ndarray):
        return _encode_array(np.asarray(value), walk, depth)
    if isinstance(value, Mapping):
        return {"dict": [_encode([k, v], walk, depth + 1) for k, v in value.items()]}
    if isinstance(value, list | tuple | Set | range | Iterator | ValuesView):
        items = [_encode(item, walk, depth + 1) for item in itertools.islice(value, MAX_ITEMS)]
        if walk.keep_containers and isinstance(value, tuple):
            return {"tuple": items}
        if walk.keep_containers and isinstance(value, Set):
            return {"set": sorted(items, key=repr)}
        return items
    if frames.is_missing_marker(value):
        return None
    if walk.keep_containers and frames.is_frame(value):
        if value.size > MAX_ITEMS:
            walk.spend(value.size, depth)
        return {"frame": _encode(frames.to_parts(value), walk, 0)}
    if isinstance(value, datetime.date):
        return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
    if isinstance(value, datetime.timedelta):
        return {"timedelta": value.total_seconds()}
    sympy = sys.modules.get("sympy")
    if sympy and isinstance(value, sympy.Basic | sympy.MatrixBase | sympy.NDimArray):
        value = expressions.simplest_form(value)
        if isinstance(value, sympy.Basic):
            return {"sympy": expressions.to_tree(value)}
        return _encode(value, walk, depth + 1)
    if isinstance(value, numbers.Number):
        number = complex(value)  # type: ignore[call-overload]
        return {"complex": [number.real, number.imag]} if number.imag else number.real
    if hasattr(value, "toarray") and hasattr(value, "shape"):
        walk.spend(math.prod(value.shape), depth)
        return _encode_array(value.toarray(), walk, depth)
    if hasattr(value, "__array__") and not isinstance(value, type):
        return _encode_array(np.asarray(value), walk, depth)
    walk.opaque.append(type(value).__name__)
    return {"opaque": type(value).__name__}


def _encode_array(array: np.ndarray, walk: _Walk, depth: int) -> Any:
    if array.dtype.kind not in _DTYPES and array.size <= MAX_ITEMS:
        if array.dtype.kind in "Mm":
            array = array.astype(f"{array.dtype.char}8[us]")
        if walk.keep_containers and array.dtype.kind in "UO" and array.ndim:
            entries = _encode(array.ravel().tolist(), walk, depth)
            return {"objects": [array.dtype.kind == "U", list(array.shape), entries]}
        return _encode(array.tolist(), walk, depth + 1)
    walk.spend(array.size, depth)
    dtype = _DTYPES[array.dtype.kind]
    return {"array": [dtype, list(array.shape), array.astype(dtype).ravel().tolist()]}


def _scalar(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MAX_TEXT:
        raise NotPlain(f"it is a text of more than {MAX_TEXT:,} characters")
    if isinstance(value, int) and value.bit_length() > MAX_INTEGER_BITS:
        raise NotPlain(f"it is an integer of more than {MAX_INTEGER_BITS} bits")
    return value


def _decode(tree: Any, walk: _Walk, depth: int) -> Any:
    walk.spend(1, depth)
    if isinstance(tree, _SCALARS):
        return _scalar(tree)
    if isinstance(tree, list):
        return [_decode(item, walk, depth + 1) for item in tree]
    match tree:
        case {"array": [str(dtype), list(shape), list(entries)]} if dtype in _DTYPES.values():
            walk.spend(len(entries), depth + len(shape))
            return _shaped(np.fromiter(entries, dtype, len(entries)), shape)
        case {"objects": [bool(is_text), list(shape), list(entries)]}:
            array = np.fromiter(_decode(entries, walk, depth), object, len(entries))
            # An array of text gives every entry the room of the longest.
            if is_text and len(array) * max(map(len, array), default=0) <= _MAX_TEXT_ARRAY:
                array = array.astype(str)
            return _shaped(array, shape)
        case {"frame": dict(parts)} if not walk.in_frame:
            walk.in_frame = True  # Its parts have a depth of their own, so it may hold no other.
            decoded = _decode(parts, walk, 0)
            walk.in_frame = False
            walk.spend(_COST_OF_A_COLUMN * len(decoded["data"]), depth)
            return frames.from_parts(decoded)
        case {"datetime": str(text)}:
            return datetime.datetime.fromisoformat(text)
        case {"date": str(text)}:
            return datetime.date.fromisoformat(text)
        case {"timedelta": int(seconds) | float(seconds)}:
            return datetime.timedelta(seconds=seconds)
        case {"dict": list(pairs)}:
            items = _decode(pairs, walk, depth)
            return {tuple(k) if isinstance(k, list) else k: v for k, v in items}
        case {"tuple": list(items)}:
            return tuple(_decode(items, walk, depth))
        case {"set": list(items)}:
            return set(_decode(items, walk, depth))
        case {"complex": [real, imaginary]}:
            return complex(float(real), float(imaginary))
        case {"sympy": expression}:
            expression, nodes = expressions.from_tree(expression)
            walk.spend(nodes * 25, depth)  # Building a node costs far more than a number.
            return expression
        case {"opaque": str(type_name)}:
            return Opaque(type_name[:80])
    raise ValueError("unknown node")


def _shaped(entries: np.ndarray, shape: list[Any]) -> np.ndarray:
    # An empty array can claim any length along its other axes.
    if not len(entries) and math.prod(max(int(size), 1) for size in shape) > MAX_ITEMS:
        raise NotPlain(f"it has more than {MAX_ITEMS:,} entries")
    return entries.reshape(shape)
