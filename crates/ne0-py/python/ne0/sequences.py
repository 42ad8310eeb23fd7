"""An estimator for logs, whose rows are consecutive moments, as in `ne0 fit --sequence`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from ne0._native import Task, simulate
from ne0.columns import cells, items
from ne0.estimators import _OF_LABELS, Column, Floats, _Estimator, _name
from ne0.evolution import run_in_rust
from ne0.options import Path, Preset

# The column that tells the recordings of a list apart.
_RECORDING = "recording of the list"


class SequenceRegressor(RegressorMixin, _Estimator):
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
        evaluations: int | None = None,
        settings: Mapping[str, Any] | None = None,
        prior: Path | None = None,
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
            pairs = _recordings(X, y)
            first_x, first_y = pairs[0]
            self.n_features_in_ = len(self._inputs(first_x, reset=True))
            self.target_names_ = _target_names(first_y)
            parts = [self._columns(*pair) for pair in pairs]
            columns = {name: _joined([part[name] for part in parts]) for name in parts[0]}
            recording = self._chosen(self.recording)
            if len(parts) > 1:
                labels = [
                    f"{at} {it}" for at, part in enumerate(parts) for it in _labels(part, recording)
                ]
                columns.pop(recording or "", None)
                recording, columns[_RECORDING] = _RECORDING, (labels, True)
            spelling = dict(self.reading or {})
            roles = {key: spelling.pop(key) for key in _OF_LABELS if key in spelling}
            roles |= {"targets": self.target_names_, "time": self._chosen(self.time)}
            roles |= {
                key: self._listed(getattr(self, key)) for key in ("ignore", "numbers", "categories")
            }
            warm_up = None if self.warm_up is None else int(self.warm_up)
            timing = {"recording": recording, "horizon": int(self.horizon), "warm_up": warm_up}
            options = json.dumps([spelling, roles, timing])
            task = Task.log(list(columns.items()), options, self.validation_fraction)
            self.result_ = result = run_in_rust(
                task, self._options(), self._threads(), self.progress
            )
            self.network_, self.front_ = result.network, result.front
            if result.stopped is None or result.scores is None:
                raise KeyboardInterrupt
            self.warm_up_: int = result.scores["warm_up"]
        return self

    def predict(
        self, X: Any, y: Any = None, *, warm_up: int | None = None
    ) -> Floats | list[Floats]:
        """A prediction for each row, or with a horizon the forecast that is made at each row.

        A simulation reads `y` only in the first `warm_up` rows of each recording. By default those
        are all of a `y` that is shorter than `X`, and otherwise as many as `warm_up_`.
        """
        check_is_fitted(self, "network_")
        if self.horizon and y is None:
            raise ValueError("a forecast reads the target's past, so it needs y")
        if warm_up and y is None:
            raise ValueError("a warm-up reads the target, so it needs y")
        found = [self._simulate(*pair, warm_up) for pair in _recordings(X, y)]
        return found if _is_list(X) or (X is None and _is_list(y)) else found[0]

    def score(self, X: Any, y: Any, sample_weight: None = None) -> float:
        """R² of the rows after the warm-up at the start of each array that have a measured target."""
        if sample_weight is not None:
            raise ValueError("the rows of a log have no weights")
        actual, predicted = [], []
        for inputs, targets in _recordings(X, y):
            values = _matrix(targets)
            found = _matrix(self.predict(inputs, targets))
            actual.append(values[self.warm_up_ + self.horizon :])
            predicted.append(found[self.warm_up_ : len(found) - self.horizon])
        pairs = zip(np.concatenate(actual).T, np.concatenate(predicted).T, strict=True)
        return float(np.mean([r2_score(a[~np.isnan(a)], p[~np.isnan(a)]) for a, p in pairs]))

    def _simulate(self, X: Any, y: Any, warm_up: int | None) -> Floats:
        columns = self._columns(X, y if self.horizon else None)
        labels = _labels(columns, self._chosen(self.recording))
        measured = np.empty((0, len(self.target_names_))) if y is None else _matrix(y)
        if warm_up is None:
            is_start = len(measured) < len(labels)
            warm_up = 0 if self.horizon else len(measured) if is_start else self.warm_up_
        found = simulate(self.network_, columns, labels, measured, warm_up)
        return found if len(self.target_names_) == 1 else found.reshape(len(labels), -1)

    def _inputs(self, X: Any, *, reset: bool = False) -> list[Any]:
        if X is None:
            return []
        given = self._validated(np.reshape(X, (-1, 1)) if np.ndim(X) == 1 else X, reset=reset)
        return given if isinstance(given, list) else list(given.T)

    def _columns(self, X: Any, y: Any) -> dict[str, Any]:
        labelled = [*self._listed(self.categories), self._chosen(self.recording)]
        pairs = zip(self._names(), self._inputs(X), strict=True)
        columns = {name: cells(it, "label" if name in labelled else None) for name, it in pairs}
        if y is not None:
            if both := set(columns) & set(self.target_names_):
                raise ValueError(f"X holds the target {both.pop()!r}")
            columns |= zip(self.target_names_, _matrix(y).T, strict=True)
        if len({_length(it) for it in columns.values()}) > 1:
            raise ValueError("X and y differ in their numbers of rows")
        return columns

    def _chosen(self, column: Column | None) -> str | None:
        return None if column is None else self._column(column)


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


def _matrix(y: Any) -> Floats:
    values = np.asarray(y, dtype=np.float64)
    return values[:, None] if values.ndim == 1 else values


def _target_names(y: Any) -> list[str]:
    if np.ndim(y) == 1:
        return [_name(y)]
    names = [str(name) for name, _ in items(y) or []]
    return names or [f"y{index}" for index in range(_matrix(y).shape[1])]


def _length(column: Any) -> int:
    return len(column[0] if isinstance(column, tuple) else column)


def _texts(column: Any) -> list[str]:
    if isinstance(column, tuple):
        return list(column[0])
    return ["" if np.isnan(it) else repr(float(it)) for it in column]


def _labels(columns: dict[str, Any], recording: str | None) -> list[str]:
    rows = _length(next(iter(columns.values())))
    return [""] * rows if recording is None else _texts(columns[recording])


def _joined(parts: list[Any]) -> Any:
    if not any(isinstance(it, tuple) for it in parts):
        return np.concatenate(parts)
    are_labels = any(isinstance(it, tuple) and it[1] for it in parts)
    return [text for it in parts for text in _texts(it)], are_labels
