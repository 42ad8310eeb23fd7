"""A data frame's columns, in the form in which Rust reads them.

narwhals gives each library's nulls, zones and types. Only bare Python objects are judged here.
"""

import re
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_pyarrow
from numpy.typing import NDArray

from ne0._native import Network

Cells: TypeAlias = NDArray[np.float64] | tuple[list[str], bool]
"""Numbers, or texts and whether those are known to be labels."""

# What inputs are called when nobody has named them.
_UNNAMED = re.compile(r"(x|column|observation )\d+")


def chunked(values: Any) -> Any:
    """Arrow's batches and arrays as the tables and columns that other libraries know."""
    if (arrow := get_pyarrow()) and isinstance(values, arrow.RecordBatch):
        return arrow.table(values)
    return arrow.chunked_array([values]) if arrow and isinstance(values, arrow.Array) else values


def _wrapped(values: Any) -> Any:
    """A frame or a series of any library as narwhals's, and anything else as it is."""
    if isinstance(values, np.ndarray | np.generic | float | int | str | list):
        return values
    return nw.from_native(chunked(values), pass_through=True, eager_only=True, allow_series=True)


def items(values: Any) -> list[tuple[Any, Any]] | None:
    """The names and the columns of a data frame, or the entries of a series or a mapping."""
    # This lets pandas repeat a name, which narwhals would refuse.
    if hasattr(type(values), "items") and not hasattr(type(values), "toarray"):
        return [(name, _wrapped(column)) for name, column in values.items()]
    frame = _wrapped(values)
    return [(it.name, it) for it in frame.iter_columns()] if type(frame) is nw.DataFrame else None


def is_series(values: Any) -> bool:
    return isinstance(_wrapped(values), nw.Series)


def may_hold_floats(column: Any) -> bool:
    if isinstance(column, nw.Series):
        return column.dtype.is_float() or column.dtype == nw.Object
    return bool(column.dtype.kind in "fO")


def present(column: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """A column's values without its nulls, so that they keep their type, and which rows are null."""
    column = _wrapped(column)
    if isinstance(column, nw.Series):
        nulls = column.is_null().to_numpy()
        try:
            return (column.filter(~column.is_null()) if nulls.any() else column).to_numpy(), nulls
        except NotImplementedError:  # Arrow cannot filter every type.
            return column.to_numpy()[~nulls], nulls
    values = np.asarray(column).ravel()
    if values.dtype.kind not in "OMm":
        nulls = np.zeros(len(values), bool)
    elif pandas := get_pandas():
        nulls = pandas.isna(values)
    else:
        nulls = np.array([it is None or it != it for it in values], bool)  # noqa: PLR0124
    return values[~nulls] if nulls.any() else values, nulls


def cells(column: Any, kind: str | None = None) -> Cells:
    """A column as numbers if it holds them, and otherwise as a file would write it.

    `kind` is what it is to be read as, if that is known: a number, a date, a time or a label.
    """
    # A fitness function may pass one row, a great many times.
    if isinstance(column, float) or (type(column) is int and abs(column) < 2**53):
        return np.array([column], np.float64)
    column = _wrapped(column)
    if kind in (None, "date"):
        column = _without_periods(column)
    dtype = column.dtype if isinstance(column, nw.Series) else None
    are_labels = isinstance(dtype, nw.Categorical | nw.Enum)
    values, nulls = present(column)
    if isinstance(dtype, nw.Datetime) and values.dtype.kind != "M":
        values = values.astype("datetime64[us]")
    if values.dtype.kind == "f" and values.itemsize < 8 and (are_labels or kind == "label"):
        # The label is 0.1, and not the 0.10000000149 that single precision makes of it.
        distinct, places = np.unique(values, return_inverse=True)
        values = np.where(distinct % 1, distinct.astype(str).astype(np.float64), distinct)[places]

    if not are_labels and (numbers := _numbers(values, kind)) is not None:
        return _spread(numbers, nulls, np.nan)
    if values.dtype.kind == "M":
        # With a zone, every library gives the time in UTC.
        is_zoned = isinstance(dtype, nw.Datetime) and dtype.time_zone is not None
        texts = np.datetime_as_string(values, timezone="UTC" if is_zoned else "naive").tolist()
    elif values.dtype.kind == "m":
        texts = [_duration(it) for it in (values / np.timedelta64(1, "s")).tolist()]
    elif values.dtype.kind == "c":
        raise ValueError("complex numbers are not supported")
    else:
        texts = [it if type(it) is str else _text(it, kind) for it in values.tolist()]
    texts = _spread(np.array(texts, object), nulls, "").tolist() if nulls.any() else texts
    return texts, are_labels and values.dtype.kind not in "Mm"


def _without_periods(column: Any) -> Any:
    """A period, which narwhals has no type for, is the date on which it starts."""
    if not isinstance(column, nw.Series) or column.dtype != nw.Unknown:
        return column
    native, is_arrow = column.to_native(), column.implementation.is_pyarrow()
    if not hasattr(native.type if is_arrow else native.dtype, "freq"):
        return column
    return _wrapped((native.to_pandas() if is_arrow else native).dt.to_timestamp())


def _numbers(values: NDArray[Any], kind: str | None) -> NDArray[np.float64] | None:
    types = set(map(type, values)) if values.dtype.kind == "O" else {values.dtype.type}
    if types <= {bool, np.bool_} and kind == "number":
        return values.astype(np.float64)
    if types & {bool, np.timedelta64} or not all(issubclass(it, Real | Decimal) for it in types):
        return None
    numbers = values.astype(np.float64, copy=False)
    # A float cannot tell long codes apart.
    may_be_codes = any(issubclass(it, Integral | Decimal) for it in types)
    return None if may_be_codes and (np.abs(numbers) >= 2**53).any() else numbers


def _spread(values: NDArray[Any], nulls: NDArray[np.bool_], blank: object) -> NDArray[Any]:
    if len(values) == len(nulls):
        return values
    rows = np.full(len(nulls), blank, values.dtype)
    rows[~nulls] = values
    return rows


def _text(value: Any, kind: str | None) -> str:
    match value:
        case None:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case bytes():
            return value.decode(errors="backslashreplace")
        case timedelta():
            return _duration(value.total_seconds())
    return str(getattr(value, "start_time", value) if kind in (None, "date") else value)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds) * 1e6), 60_000_000)
    return f"{'-' * int(seconds < 0)}{minutes // 60}:{minutes % 60:02}:{rest / 1e6:09.6f}"


def in_order(values: Any, network: Network) -> Any:
    """The rows for a network, picked by name from a data frame, a series or a mapping.

    The order is trusted only where one side has no names of its own. Inputs that the network does
    not read may be absent.
    """
    inputs, used, kinds = network.inputs, network._used(), network._kinds()
    if (named := items(values)) is None:
        rows = np.asarray(values.toarray() if hasattr(type(values), "toarray") else values)
        if rows.dtype.kind not in "OUSMm":
            return rows
        if isinstance(numbers := cells(rows, "number"), np.ndarray):
            return numbers.reshape(rows.shape)
        named = list(enumerate(np.atleast_1d(rows).T))
    names = [str(name) for name, _ in named]
    by_name = dict(zip(names, (column for _, column in named), strict=True))
    absent = [name for name in inputs if name not in by_name]
    numbered = not any(isinstance(name, str) for name, _ in named)
    unnamed = all(_UNNAMED.fullmatch(name) for name in inputs) and absent == inputs
    if absent and (numbered or unnamed) and not isinstance(values, Mapping):
        if len(named) != len(inputs):
            raise ValueError(f"the network takes the shape (rows, {len(inputs)}): {inputs}")
        columns = [column for _, column in named]
    else:
        needed = inputs if absent == inputs else [inputs[index] for index in used]
        if missing := [name for name in needed if name not in by_name]:
            raise ValueError(
                f"the network's input {missing[0]!r} is not among the columns {list(by_name)}; "
                "an array is taken by position"
            )
        if len(by_name) < len(names) and (twice := [it for it in inputs if names.count(it) > 1]):
            raise ValueError(f"more than one column is called {twice[0]!r}")
        columns = [by_name.get(name, np.nan) for name in inputs]

    takes_numbers = network._takes_numbers()

    def read(index: int, column: Any) -> NDArray[np.float64]:
        if index not in used:
            return np.broadcast_to(np.nan, np.shape(column))
        found = cells(column, kinds[index])
        is_ready = takes_numbers and isinstance(found, np.ndarray)
        return np.reshape(found if is_ready else network._read(index, found), np.shape(column))

    # Column-major, since the predictor reads a column at a time.
    stacked = np.stack(np.broadcast_arrays(*(read(*it) for it in enumerate(columns))))
    return np.moveaxis(stacked, 0, -1)
