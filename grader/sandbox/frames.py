"""pandas DataFrames and Series as plain data, with their labels and their columns' types.

pandas is imported only once such a value is met, so a course that has none does not need it.
"""

import re
import sys
from typing import Any

import numpy as np

# A type's name is untrusted, and could otherwise ask for any amount of memory.
_PLAIN_TYPE = re.compile(r"bool(ean)?|[uU]?[iI]nt\d\d?|[fF]loat(32|64)|string|period\[[\w-]+\]")
_TIME_TYPE = re.compile(r"((?:datetime|timedelta)64\[[mun]?s)(?:, ([\w/+:-]+))?\]")


def is_frame(value: Any) -> bool:
    """Say whether this is a DataFrame or a Series."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def is_missing_marker(value: Any) -> bool:
    """Say whether this is `pd.NA` or `pd.NaT`."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def to_parts(frame: Any) -> dict[str, Any]:
    """Take a DataFrame or Series apart into lists of Python values."""
    if frame.ndim == 1:
        return {"name": frame.name, "index": _label_parts(frame.index), "data": _column(frame)}
    return {
        "columns": _label_parts(frame.columns),
        "index": _label_parts(frame.index),
        "data": [_column(column) for _, column in frame.items()],
    }


def from_parts(parts: dict[str, Any]) -> Any:
    """Put together what `to_parts` took apart."""
    import pandas as pd

    index = _labels(parts["index"])
    if "name" in parts:
        frame = _series(_entries(parts["data"]), parts["name"])
    else:
        arrays = map(_entries, parts["data"])
        # From a bare array of objects, pandas would guess another type.
        columns = dict(enumerate(_series(a) if a.dtype == object else a for a in arrays))
        frame = pd.DataFrame(columns, index=None if columns else index)
        frame.columns = _labels(parts["columns"])
    frame.index = index
    return frame


def _label_parts(index: Any) -> dict[str, Any]:
    levels = [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return {"names": list(index.names), "levels": levels}


def _labels(parts: dict[str, Any]) -> Any:
    import pandas as pd

    levels = list(map(_entries, parts["levels"]))
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(list(map(_series, levels)), names=parts["names"])
    return pd.Index(levels[0], name=parts["names"][0], dtype=levels[0].dtype, tupleize_cols=False)


def _column(values: Any) -> list[Any]:
    """Describe a Series or an Index as the name of its type, and then its entries."""
    kind = str(values.dtype)
    if kind == "category":
        array = values.array
        return [kind, array.codes, _column(array.categories), bool(array.ordered)]
    if _TIME_TYPE.fullmatch(kind):
        return [kind, values.array.asi8]
    if kind.startswith(("period", "interval")):
        return [kind, list(map(str, values))]
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "bif":
        return [kind, values.to_numpy()]
    return [kind, values.tolist()]


def _series(entries: Any, name: Any = None) -> Any:
    import pandas as pd

    return pd.Series(entries, dtype=entries.dtype, name=name)


def _entries(column: list[Any]) -> Any:
    """Rebuild what `_column` described. The usual kinds give arrays, which are quicker to make."""
    import pandas as pd

    kind, entries, *categories = column
    if not isinstance(entries, list | np.ndarray):
        raise ValueError("a column must be a sequence")
    if kind == "category":
        labels, is_ordered = categories
        return pd.Categorical.from_codes(entries, _series(_entries(labels)), bool(is_ordered))
    if time := _TIME_TYPE.fullmatch(kind):
        times = pd.array(np.asarray(entries, "int64").view(f"{time[1]}]"))
        return times.tz_localize("UTC").tz_convert(time[2]) if time[2] else times
    if isinstance(entries, np.ndarray) and entries.ndim == 1 and entries.dtype.name == kind:
        return entries
    if kind == "str" and int(pd.__version__.partition(".")[0]) >= 3:  # Its default for text.
        return pd.array(entries, dtype=pd.StringDtype(na_value=np.nan))
    return pd.Series(entries, dtype=kind if _PLAIN_TYPE.fullmatch(kind) else object)
