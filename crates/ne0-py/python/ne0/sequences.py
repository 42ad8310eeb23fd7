"""An estimator for logs, whose rows are consecutive moments, as in `ne0 fit --sequence`."""

import json
import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from ne0 import streams
from ne0._native import Task
from ne0.columns import Cells, cells, items
from ne0.estimators import _OF_LABELS, Column, Floats, _Estimator, _target_names
from ne0.evolution import run_in_rust
from ne0.options import Path, Preset
from ne0.streams import length, texts

# The column that tells the recordings of a list apart.
_RECORDING = "recording of the list"


class _OfLogs(_Estimator):
    """All that is the same for plants and for signals."""

    def _evolve_on(
        self, parts: list[dict[str, Cells]], roles: dict[str, Any], timing: dict[str, Any]
    ) -> dict[str, Any]:
        """Fits the columns of some recordings, and returns the scores."""
        columns, recording = self._joined(parts)
        spelling = dict(self.reading or {})
        roles = {key: spelling.pop(key) for key in _OF_LABELS if key in spelling} | roles
        roles["time"] = self._chosen(self.time)
        for key in ("ignore", "numbers", "categories"):
            roles[key] = self._listed(getattr(self, key)) + roles.get(key, [])
        for name, rows in timing.items():
            if rows is not None and not (isinstance(rows, Integral) and int(rows) >= 0):
                raise ValueError(f"{name} must be a whole number of rows: {rows!r}")
        options = json.dumps([spelling, roles, timing | {"recording": recording}], default=int)
        task = Task.log(list(columns.items()), options, self.validation_fraction)
        self.result_ = result = run_in_rust(task, self._options(), self._threads(), self.progress)
        self.network_, self.front_ = result.network, result.front
        if result.stopped is None or result.scores is None:
            raise KeyboardInterrupt
        return result.scores

    def _joined(self, parts: list[dict[str, Cells]]) -> tuple[dict[str, Cells], str | None]:
        """The columns of all the recordings, and the one that tells those apart."""
        if any(part.keys() != parts[0].keys() for part in parts):
            raise ValueError("the recordings differ in their columns")
        columns = {name: _concatenated([part[name] for part in parts]) for name in parts[0]}
        recording = self._chosen(self.recording)
        if len(parts) == 1:
            return columns, recording
        labels = []
        for at, part in enumerate(parts):
            own = texts(part[recording]) if recording else [""] * length(next(iter(part.values())))
            labels += [f"{at} {it}" for it in own]
        columns.pop(recording or "", None)
        return columns | {_RECORDING: (labels, True)}, _RECORDING

    def _inputs(self, X: Any, *, reset: bool = False) -> dict[str, Cells]:
        """The columns of one recording. A pandas index of times is its clock."""
        given = self._validated(np.reshape(X, (-1, 1)) if np.ndim(X) == 1 else X, reset=reset)
        labelled = [*self._listed(self.categories), self._chosen(self.recording)]
        pairs = zip(self._names(), given if isinstance(given, list) else given.T, strict=True)
        columns = {name: cells(it, "label" if name in labelled else None) for name, it in pairs}
        return (streams.clock_of(X) if self.time is None else {}) | columns

    def _chosen(self, column: Column | None) -> str | None:
        return None if column is None else self._column(column)


class SequenceRegressor(RegressorMixin, _OfLogs):
    """A small recurrent network that simulates a plant from its inputs, or forecasts a series.

    `X` is an array or a data frame with a row for each moment, and `y` has NaN where nothing was
    measured. For several recordings, give a list of each, or name a column as `recording`. With a
    `horizon`, the model reads `y` too and forecasts it that many rows ahead, and `X` may be `None`.
    """

    def __init__(
        self,
        *,
        horizon: int = 0,
        warm_up: int | None = None,
        time: Column | None = None,
        recording: Column | None = None,
        preset: Preset = "adaptive",
        max_edges: int | None = None,
        max_inputs: int | None = None,
        max_bytes: int | None = None,
        evaluations: int | None = None,
        settings: Mapping[str, Any] | None = None,
        weight_mutation: Path | None = None,
        validation_fraction: float = 0.15,
        n_jobs: int | None = -1,
        threads: int | None = None,
        progress: bool | None = False,
        random_state: int | np.random.RandomState | None = 1,
        ignore: Sequence[Column] | None = None,
        numbers: Sequence[Column] | None = None,
        categories: Sequence[Column] | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any) -> Self:
        with self._fitting():
            if y is None:
                raise ValueError("fit needs y, the values that were measured")
            pairs, self.n_features_in_ = _recordings(X, y), 0
            first_x, first_y = pairs[0]
            if first_x is not None:
                self._inputs(first_x, reset=True)
            self.target_names_ = names = _target_names(first_y, first_y)
            parts = [self._columns(*pair) for pair in pairs]
            timing = {"horizon": self.horizon, "warm_up": self.warm_up}
            scores = self._evolve_on(parts, {"targets": names, "numbers": names}, timing)
            self.warm_up_: int = scores["warm_up"]
        if all(it["model"] > 0.95 * it["naive"] for it in scores["targets"]):
            naive = "the last value" if self.horizon else "the training mean"
            warnings.warn(f"The model does no better than {naive}.", stacklevel=2)
        return self

    def predict(
        self, X: Any, y: Any = None, *, warm_up: int | None = None
    ) -> Floats | list[Floats]:
        """A prediction for each row, or with a horizon the forecast that is made at each row.

        A simulation reads `y` only in the first `warm_up` rows of each recording. By default those
        are all of a `y` that is shorter than `X`, and otherwise as many as `warm_up_`.
        """
        runs = [self._simulate(*pair, warm_up).values for pair in _recordings(X, y)]
        found = [it[:, 0] if it.shape[1] == 1 else it for it in runs]
        return found if _is_list(X) or (X is None and _is_list(y)) else found[0]

    def score(self, X: Any, y: Any, sample_weight: None = None) -> float:
        """R² of the rows that follow each recording's warm-up, and have a measured target."""
        if sample_weight is not None:
            raise ValueError("the rows of a log have no weights")
        actual, predicted = [], []
        for inputs, targets in _recordings(X, y):
            stream, values = self._simulate(inputs, targets, None), self._measured(targets)
            if len(values) != len(stream.values):
                raise ValueError("X and y differ in their numbers of rows")
            for column, codes in zip(values.T, stream.unmeasured, strict=True):
                column[np.isin(column, codes)] = np.nan
            places = stream.recordings * 2**32 + stream.moments
            _, made, due = np.intersect1d(places + self.horizon, places, return_indices=True)
            is_warm = stream.moments[made] >= self.warm_up_
            actual.append(values[due[is_warm]])
            predicted.append(stream.values[made[is_warm]])
        pairs = zip(np.concatenate(actual).T, np.concatenate(predicted).T, strict=True)
        scored = [(a[~np.isnan(a)], p[~np.isnan(a)]) for a, p in pairs]
        if any(len(a) < 2 for a, _ in scored):
            raise ValueError(f"too few measured rows follow the warm-up of {self.warm_up_}")
        return float(np.mean([r2_score(*pair) for pair in scored]))

    def _simulate(self, X: Any, y: Any, warm_up: int | None) -> streams.Stream:
        check_is_fitted(self, "network_")
        if self.horizon and y is None:
            raise ValueError("a forecast reads the target's past, so it needs y")
        if warm_up and y is None:
            raise ValueError("a warm-up reads the target, so it needs y")
        columns = self._columns(X, y if self.horizon else None)
        measured = None if y is None else self._measured(y)
        if warm_up is None and measured is not None and not self.horizon:
            is_start = len(measured) < length(next(iter(columns.values())))
            warm_up = len(measured) if is_start else self.warm_up_
        recording = self._chosen(self.recording)
        return streams.run(self.network_, columns, recording, measured, warm_up or 0)

    def _columns(self, X: Any, y: Any) -> dict[str, Cells]:
        if X is None and (self.n_features_in_ or y is None):
            raise ValueError("the model has inputs, so it needs X")
        columns = streams.clock_of(y) if X is None else self._inputs(X)
        if y is not None:
            if both := set(columns) & set(self.target_names_):
                raise ValueError(f"X holds the target {both.pop()!r}")
            columns |= zip(self.target_names_, self._measured(y).T, strict=True)
        if len({length(it) for it in columns.values()}) > 1:
            raise ValueError("X and y differ in their numbers of rows")
        return columns

    def _measured(self, y: Any) -> Floats:
        """A column for each target, by name if `y` has names."""
        named, wanted = items(y) if np.ndim(y) == 2 else None, self.target_names_
        if named is None:
            columns = [y] if np.ndim(y) == 1 else list(np.asarray(y).T)
        else:
            by_name = {str(name): column for name, column in named}
            is_by_name = by_name.keys() == set(wanted)
            if not is_by_name and not all(it.rstrip("0123456789") == "y" for it in wanted):
                raise ValueError(f"y has the columns {list(by_name)}, and the targets are {wanted}")
            columns = [by_name[it] for it in wanted] if is_by_name else list(by_name.values())
        if len(columns) != len(wanted):
            raise ValueError(f"y has {len(columns)} columns, and the targets are {wanted}")
        numbers = [cells(it, "number") for it in columns]
        values = np.column_stack([it[0] if isinstance(it, tuple) else it for it in numbers])
        if values.dtype.kind != "f" or np.isinf(values).any():
            raise ValueError("y must hold finite numbers, and NaN where nothing was measured")
        return values


def _is_list(values: Any) -> bool:
    """Whether these are several recordings. A list of plain lists is one, by rows."""
    return (
        isinstance(values, list | tuple)
        and bool(values)
        and hasattr(values[0], "shape")
        and values[0].shape != ()
    )


def _recordings(X: Any, y: Any) -> list[tuple[Any, Any]]:
    if not _is_list(y if X is None else X):
        return [(X, y)]
    count = len(y if X is None else X)
    xs, ys = ([None] * count if it is None else it for it in (X, y))
    if len(xs) != len(ys):
        raise ValueError("X and y differ in their numbers of recordings")
    return list(zip(xs, ys, strict=True))


def _concatenated(parts: list[Cells]) -> Cells:
    if not any(isinstance(it, tuple) for it in parts):
        return np.concatenate(parts)
    are_labels = any(isinstance(it, tuple) and it[1] for it in parts)
    return [text for it in parts for text in texts(it)], are_labels
