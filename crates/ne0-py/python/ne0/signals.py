"""An estimator that classifies recordings, or each row of a stream, as `ne0 fit --sequence` does."""

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from ne0 import streams
from ne0.columns import Cells, cells, items, present
from ne0.estimators import Column, _name
from ne0.options import Path, Preset
from ne0.sequences import _is_list, _OfLogs
from ne0.streams import length, texts

# The column that fit's groups become.
_GROUP = "group of the fit"
# Without a window, the rows of a plain matrix are recordings if they are at least this long.
_SHORTEST = 16
# No stream's label changes in more than this share of its rows.
_RESTLESS = 0.3


class SequenceClassifier(ClassifierMixin, _OfLogs):
    """A small network of evolved filters that classifies signals from their raw samples.

    With a label for each recording, `X` is as in aeon: an array of (recordings, channels, moments)
    or (recordings, moments), or a list of arrays of (channels, moments). It may also be a list of
    data frames. With a label for each row, where `None` or NaN is not scored, `X` is a data frame
    or an array of (moments, channels), or `X` and `y` are lists of such. Predictions come as `y` did.
    """

    def __init__(
        self,
        *,
        window: int | None = None,
        group: Column | None = None,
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

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Recordings or rows with the same label in `groups` stay on one side of the split."""
        with self._fitting():
            if y is None:
                raise ValueError("fit needs y, the labels")
            self._is_one_ = self._is_stream(X)
            self._by_row_ = self._is_one_ or np.ndim(next(iter(y), 0)) > 0
            recordings = self._recordings(X)
            self._inputs(recordings[0], reset=True)
            parts = [self._inputs(it) for it in recordings]
            labels = self._spread(y, parts, "y")
            known = np.concatenate([values for values, _ in labels])
            if self._is_one_ and items(X) is None and np.mean(known[1:] != known[:-1]) > _RESTLESS:
                raise ValueError(
                    f"X was taken for one stream of {np.shape(X)[-1]} channels, but its labels keep "
                    "changing. If each row is a recording, give X[:, None, :]"
                )
            # Blanks have made floats of whole numbers, or left them objects.
            known = np.array(known.tolist())
            check_classification_targets(known)
            self.classes_ = np.unique(known)
            name, names = _name(y), self._labels()
            if name in parts[0]:
                raise ValueError(f"X holds the target {name!r}")
            for part, (values, nulls) in zip(parts, labels, strict=True):
                column = np.full(len(nulls), "", object)
                column[~nulls] = np.array(names, object)[np.searchsorted(self.classes_, values)]
                part[name] = column.tolist(), True
            group = self._chosen(self.group)
            if groups is not None:
                if group is not None:
                    raise ValueError(
                        "give either the parameter group or fit's groups, and not both"
                    )
                group = _GROUP
                for part, (own, nulls) in zip(
                    parts, self._spread(groups, parts, "groups"), strict=True
                ):
                    if nulls.any():
                        raise ValueError("groups has a blank")
                    part[group] = texts(cells(own, "label")), True
            roles: dict[str, Any] = {"targets": [name], "categories": [name], "group": group}
            roles |= {
                "exact_labels": True,
                "not_missing": [*names, *(self.reading or {}).get("not_missing", ())],
            }
            scores = self._evolve_on(parts, roles, {"window": self.window})
            self.window_: int = scores["window"]
        if scores["error"] >= scores["constant"]:
            warnings.warn("The model does no better than the commonest class.", stacklevel=2)
        return self

    def predict(self, X: Any) -> Any:
        stream, ends = self._run(X)
        codes = np.argsort(self._order())[stream.classes]
        return self._shaped(self.classes_[codes], stream, ends, X)

    def predict_proba(self, X: Any) -> Any:
        """On a stream the predicted class lags these a little, so that it does not flicker."""
        stream, ends = self._run(X)
        shares = stream.values[:, self._order()]
        return self._shaped(shares / shares.sum(axis=1, keepdims=True), stream, ends, X)

    def score(self, X: Any, y: Any, sample_weight: None = None) -> float:
        """The share of the labels that are predicted."""
        if sample_weight is not None:
            raise ValueError("recordings have no weights")
        found = self.predict(X)
        pairs = zip(found, y, strict=True) if isinstance(found, list) else [(found, y)]
        hits = []
        for predicted, labels in pairs:
            values, nulls = _labelled(labels)
            if len(nulls) != len(predicted):
                raise ValueError(f"y has {len(nulls)} labels for {len(predicted)} predictions")
            hits.append(predicted[~nulls] == values)
        return float(np.concatenate(hits).mean())

    def _labels(self) -> list[str]:
        return [str(int(it) if isinstance(it, float) else it) for it in self.classes_.tolist()]

    def _order(self) -> list[int]:
        """The network's output for each class."""
        return [self.network_.outputs.index(it.strip()) for it in self._labels()]

    def _is_stream(self, X: Any) -> bool:
        """Whether this is one table with a row for each moment."""
        if _is_list(X):
            return False
        if np.ndim(X) == 2 and items(X) is None:
            by_row = getattr(self, "_by_row_", np.shape(X)[1] < (self.window or _SHORTEST))
            return bool(by_row)
        return bool(np.ndim(X) < 3)

    def _recordings(self, X: Any) -> list[Any]:
        """Each with a row for each moment."""
        if self._is_stream(X):
            return [X]
        given = [it if hasattr(it, "shape") else np.asarray(it) for it in X]
        if not given:
            raise ValueError("X has no recordings")
        if self._by_row_ or items(given[0]) is not None or given[0].ndim == 1:
            return given
        rows, columns = ({it.shape[axis] for it in given} for axis in (0, 1))
        channels = getattr(self, "n_features_in_", None)
        if len(rows) > 1 or (channels not in rows and columns == {channels}):
            return given
        if channels is None and min(rows) > 4 * max(columns):
            shape = given[0].shape
            raise ValueError(
                f"a recording has the shape (channels, moments), and the first is {shape}"
            )
        return [it.T for it in given]

    def _spread(
        self, labels: Any, parts: list[dict[str, Cells]], name: str
    ) -> list[tuple[NDArray[Any], NDArray[np.bool_]]]:
        """For each recording, the labels of its rows that have one, and which rows have none."""
        each = [labels] if self._is_one_ else list(labels)
        if len(each) != len(parts):
            raise ValueError(f"X and {name} differ in their numbers of recordings")
        found = []
        for own, part in zip(each, parts, strict=True):
            rows = length(next(iter(part.values())))
            values, nulls = _labelled(np.full(rows, own) if np.ndim(own) == 0 else own)
            if len(nulls) != rows:
                raise ValueError(f"X and {name} differ in their numbers of rows")
            found.append((values, nulls))
        return found

    def _run(self, X: Any) -> tuple[streams.Stream, NDArray[np.int64]]:
        """All rows, and where each recording ends among them."""
        check_is_fitted(self, "network_")
        parts = [self._inputs(it) for it in self._recordings(X)]
        ends = np.cumsum([length(next(iter(part.values()))) for part in parts])
        return streams.run(self.network_, *self._joined(parts)), ends

    def _shaped(self, rows: Any, stream: streams.Stream, ends: NDArray[np.int64], X: Any) -> Any:
        if not self._by_row_:
            return rows[ends - 1]
        if json.loads(self.network_._sequence())["framing"]["whole"]:
            # A recording's answer is that of its last row.
            last = np.zeros(stream.recordings.max(initial=0) + 1, np.int64)
            np.maximum.at(last, stream.recordings, np.arange(len(rows)))
            rows = rows[last[stream.recordings]]
        return rows if self._is_stream(X) else np.split(rows, ends[:-1])


def _labelled(labels: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The labels that there are, and which rows have none. In an array NaN is none too."""
    values, nulls = present(labels)
    if values.dtype.kind != "f":
        return values, nulls
    nulls = nulls.copy()
    nulls[~nulls] = np.isnan(values)
    return values[~np.isnan(values)], nulls
