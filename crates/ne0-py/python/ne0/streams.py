"""A model of a log stepping through named columns, as `ne0 predict` steps through a file."""

import json
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ne0._native import Network, simulate
from ne0.columns import Cells, cells, items


class Stream(NamedTuple):
    """Each but the last has a row for each row."""

    values: NDArray[np.float64]
    classes: NDArray[np.int64]
    recordings: NDArray[np.int64]
    """Numbered from 0. A gap in the clock starts another."""
    moments: NDArray[np.int64]
    """From the start of the recording, with lost rows counted."""
    unmeasured: list[list[float]]
    """For each target, the numbers that stand for no value."""


def length(column: Cells) -> int:
    return len(column[0] if isinstance(column, tuple) else column)


def texts(column: Cells) -> list[str]:
    if isinstance(column, tuple):
        return list(column[0])
    return ["" if np.isnan(it) else repr(float(it)) for it in column]


def clock_of(frame: Any) -> dict[str, Cells]:
    """A pandas index of times, as the column that it stands for."""
    index = getattr(frame, "index", None)
    if getattr(getattr(index, "dtype", None), "kind", "") not in ("M", "m"):
        return {}
    return {str(index.name or "index"): cells(index.to_series())}  # type: ignore[union-attr]


def run(
    network: Network,
    columns: dict[str, Cells],
    recording: str | None = None,
    measured: NDArray[np.float64] | None = None,
    warm_up: int = 0,
) -> Stream:
    sequence, rows = json.loads(network._sequence()), length(next(iter(columns.values())))
    names = recording or sequence.get("recording"), sequence.get("framing", {}).get("group")
    recordings, groups = (texts(columns[it]) if it in columns else [""] * rows for it in names)
    given = np.empty((0, len(network.outputs))) if measured is None else measured
    values, classes, places, notes, codes = simulate(
        network, columns, recordings, groups, given, warm_up
    )
    for note in notes:
        warnings.warn(note, stacklevel=4)
    shape = rows, len(network.outputs)
    return Stream(values.reshape(shape), classes, places[::2], places[1::2], codes)


def of_frame(network: Network, frame: Any) -> Stream | None:
    """From an empty state, if the frame has the model's clock or its recordings."""
    sequence = json.loads(network._sequence())
    clock = sequence.get("clock", {}).get("column", {}).get("name")
    kinds = dict(zip(network.inputs, network._kinds(), strict=True))
    named, index = {str(name): it for name, it in items(frame) or []}, clock_of(frame)
    marks = {clock, sequence.get("recording"), sequence.get("framing", {}).get("group")}
    is_whole = all(network.inputs[at] in named for at in network._used())
    if not is_whole or not marks & {*named, *index}:
        return None
    return run(network, index | {name: cells(it, kinds.get(name)) for name, it in named.items()})
