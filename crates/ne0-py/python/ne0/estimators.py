"""scikit-learn estimators. Columns are read and coded, and rows are split, as by `ne0 fit`."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from joblib import cpu_count, effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ne0._native import Task, gives_probabilities
from ne0.columns import cells, chunked, is_series, items, may_hold_floats, present
from ne0.evolution import run_in_rust
from ne0.options import Effort, Options, Path, Preset, changes

# The keys of `reading` that are about labels, and not about how cells are written.
_OF_LABELS = ["exact_labels", "not_missing"]

Floats: TypeAlias = NDArray[np.float64]
Trend: TypeAlias = Literal["carry", "hold", "drop"]
Column: TypeAlias = str | int
"""A name, or a position from 0."""
SplitBy: TypeAlias = Column | bool
"""A column, `True` to look for such a column, or `False` for none."""


class _Estimator(BaseEstimator):
    """All that is the same for classes and numbers. A subclass sets the parameters."""

    def _keep(self, arguments: dict[str, Any]) -> None:
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        """Nothing of an earlier fit is left, and nothing of this one unless it has a network."""
        self._forget()
        try:
            yield
        finally:
            if not hasattr(self, "network_"):
                self._forget()

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _names(self) -> list[str]:
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", numbered))

    def _validated(self, X: Any, *, reset: bool) -> list[Any] | Floats:
        """A matrix if it has only numbers without names, and otherwise each column."""
        named = items(X) if len(getattr(X, "shape", ())) == 2 else None
        if named:
            validate_data(self, chunked(X), reset=reset, skip_check_array=True)
            return [column for _, column in named]
        checks = {"dtype": None, "ensure_all_finite": False, "ensure_min_samples": 1 + reset}
        rows = validate_data(self, X, reset=reset, accept_sparse="csr", **checks)
        rows = rows.toarray() if hasattr(rows, "toarray") else rows
        return rows if rows.dtype.kind in "iufb" else list(rows.T)

    def _table(self, X: Any, y: Any, groups: Any) -> dict[str, Any]:
        """The columns, the groups, and whether the columns are more than nameless numbers."""
        if y is None:
            validate_data(self, X, y, skip_check_array=True)
        given, names = self._validated(X, reset=True), self._names()
        labelled, is_named = self._roles()["categories"], hasattr(self, "feature_names_in_")
        if not isinstance(given, list):
            given = list(given.T.astype(np.float64) if given.dtype.kind == "b" else given.T)
        pairs = zip(names, given, strict=True)
        columns = [cells(column, "label" if name in labelled else None) for name, column in pairs]
        _refuse_infinity(it for it in columns if isinstance(it, np.ndarray))
        if groups is not None:
            check_consistent_length(X, groups)
        return {
            "columns": list(zip(names, columns, strict=True)),
            "groups": None if groups is None else _codes(groups),
            "infer": is_named or not all(isinstance(it, np.ndarray) for it in columns),
        }

    def _evolve(
        self,
        table: dict[str, Any],
        targets: list[tuple[str, Floats]],
        weights: Floats | None,
        modelling: dict[str, Any],
        labels: list[str] | None = None,
    ) -> None:
        if not 0 <= self.validation_fraction < 1:
            raise ValueError(f"validation_fraction must be in [0, 1): {self.validation_fraction}")
        names, spelling, roles = self._names(), dict(self.reading or {}), self._roles()
        if table["groups"] is not None:
            if roles["group"] is not None:
                raise ValueError("give either the parameter group or fit's groups, and not both")
            roles["no_group"] = True
        roles |= {key: spelling.pop(key) for key in _OF_LABELS if key in spelling}
        modelling |= {
            "keep_outliers": bool(self.keep_outliers),
            "no_warp": not self.warp,
            "no_calendar": not self.calendar,
            "trend": self.trend,
            "increasing": self._monotone(self.increasing),
            "decreasing": self._monotone(self.decreasing),
        }
        table |= {
            "targets": targets,
            "labels": labels,
            "weights": weights,
            "infer": table["infer"]
            or bool(spelling)
            or any(it and it is not True for it in roles.values()),
            "options": json.dumps([spelling, roles, modelling]),
        }
        task = Task.table(table, self.validation_fraction)
        self.result_ = result = run_in_rust(task, self._options(), self._threads(), self.progress)
        self.network_, self.front_ = result.network, result.front
        self.feature_importances_ = np.array([result.importances.get(it, 0.0) for it in names])
        # Otherwise a grid search would go on, and rank this half-fitted model among the others.
        if result.stopped is None:
            raise KeyboardInterrupt
        varies = any(np.ptp(values) > 0 for _, values in targets)
        if varies and result.scores and result.scores["against_constant"] == "no-better":
            warnings.warn(result.scores["verdict"], stacklevel=3)

    def _column(self, column: Column) -> str:
        names = self._names()
        if isinstance(column, str):
            # Rust would take it for a position from 1, as the command line does.
            if column.lstrip("+").isdigit() and column not in names:
                raise ValueError(
                    f"no column is called {column!r}; a position is an integer, counted from 0"
                )
            return column
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if not is_position or not -len(names) <= column < len(names):
            raise ValueError(f"{column!r} is no name, and no position from 0 to {len(names) - 1}")
        return names[column]

    def _listed(self, columns: Any) -> list[str]:
        columns = [columns] if np.isscalar(columns) else () if columns is None else columns
        return [self._column(it) for it in columns]

    def _monotone(self, columns: Any) -> list[str]:
        """Refuses scikit-learn's sign for each column, which would pass for columns."""
        names = self._listed(columns)
        if isinstance(columns, Mapping) or len(set(names)) < len(names):
            raise ValueError("increasing and decreasing are lists of columns, and not of signs")
        return names

    def _roles(self) -> dict[str, Any]:
        def chosen(by: SplitBy | None) -> str | None:
            return None if by is None or isinstance(by, bool | np.bool_) else self._column(by)

        group, time = chosen(self.group), chosen(self.time)
        return {
            "ignore": self._listed(self.ignore),
            "numbers": self._listed(self.numbers),
            "categories": self._listed(self.categories),
            "group": group,
            "no_group": group is None and not self.group,
            "time": time,
            "no_time_order": time is None and not self.time,
        }

    def _threads(self) -> int:
        if self.threads is not None:
            return int(self.threads)
        if self.n_jobs is None:
            return int(effective_n_jobs(None))
        if not isinstance(self.n_jobs, Integral) or self.n_jobs == 0:
            raise ValueError(f"n_jobs must be None or an integer other than 0: {self.n_jobs!r}")
        jobs = int(self.n_jobs)
        return jobs if jobs >= -1 else max(1, int(cpu_count()) + 1 + jobs)

    def _options(self) -> Options:
        state = self.random_state
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        return Options(
            seed=int(seed),
            preset=self.preset,
            effort=getattr(self, "effort", None),
            max_edges=self.max_edges,
            max_inputs=self.max_inputs,
            max_bytes=self.max_bytes,
            evaluations=self.evaluations,
            settings=self.settings,
            prior=getattr(self, "prior", None),
            weight_mutation=self.weight_mutation,
        )

    def _rows(self, X: Any) -> Any:
        """The columns, by the names that the network knows."""
        check_is_fitted(self, "network_")
        given, names = self._validated(X, reset=False), self._names()
        if isinstance(given, list):
            _refuse_infinity(present(it)[0] for it in given if may_hold_floats(it))
            return dict(zip(names, given, strict=True))
        _refuse_infinity([given])
        is_ready = self.network_.inputs == names and self.network_._takes_numbers()
        return given if is_ready else dict(zip(names, given.T, strict=True))

    def outside(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row has a value outside the training range, in a column that is read."""
        rows = self._rows(X)
        return self.network_.outside(rows)


def _refuse_infinity(columns: Iterable[NDArray[Any]]) -> None:
    for values in columns:
        is_object = values.dtype.kind == "O"
        if (np.isin(values, [np.inf, -np.inf]) if is_object else np.isinf(values)).any():
            raise ValueError("Input X contains infinity")


def _without_nulls(y: Any) -> Any:
    """A series in its own type. scikit-learn would make floats of pandas's booleans."""
    if not is_series(y):
        return y
    values, nulls = present(y)
    if nulls.any():
        raise ValueError("Input y contains NaN or a null")
    return values


def _codes(groups: Any) -> Floats:
    """A number for each label, and NaN for a row without one."""
    values, nulls = present(groups)
    codes, known = np.full(len(nulls), np.nan), dict[Any, int]()
    codes[~nulls] = [known.setdefault(it, len(known)) for it in values.tolist()]
    return codes


def _weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(
        given, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and not {(rows,)}")
    return np.asarray(weights)


def _name(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def _target_names(y: Any, values: Any) -> list[str]:
    """A name for each column of `values`, which were made of `y`."""
    if np.ndim(values) == 1:
        return [_name(y)]
    names = [str(name) for name, _ in items(y) or []]
    return names or [f"y{index}" for index in range(np.shape(values)[1])]


def _gives_probabilities(classifier: "Classifier") -> bool:
    if hasattr(classifier, "network_"):
        return classifier.network_.probabilities
    options = Options(preset=classifier.preset, settings=classifier.settings)
    try:
        return gives_probabilities(changes(options))
    except (TypeError, ValueError):
        # scikit-learn leaves it to `fit` to refuse a parameter.
        return True


class Classifier(ClassifierMixin, _Estimator):
    """A small evolved network that chooses among classes.

    A data frame may hold text, categories, dates and blanks, and is read as `ne0 fit` reads a file.
    The parameters from `ignore` on are that command's flags, and the search's are `ne0.evolve`'s.
    `validation_fraction` of the rows are held back to choose the winner, and `random_state` is the
    seed. A column is given by its name or by its position from 0. `n_jobs` counts threads as
    scikit-learn does, unless `threads` is given. Fitting sets `network_`, `front_`, `feature_importances_` and `result_`.
    """

    def __init__(
        self,
        *,
        preset: Preset = "adaptive",
        effort: Effort = "normal",
        max_edges: int | None = None,
        max_inputs: int | None = None,
        max_bytes: int | None = None,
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
        group: SplitBy = True,
        time: SplitBy = True,
        trend: Trend | None = None,
        calendar: bool = True,
        warp: bool = True,
        keep_outliers: bool = False,
        increasing: Sequence[Column] | None = None,
        decreasing: Sequence[Column] | None = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        positive: Any = None,
        threshold: float | None = None,
    ) -> None:
        self._keep(locals())

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows with the same label in `groups` stay on one side of the validation split."""
        with self._fitting():
            table = self._table(X, y, groups)
            labels = check_array(
                column_or_1d(_without_nulls(y), warn=True),
                ensure_2d=False,
                dtype=None,
                input_name="y",
            )
            check_consistent_length(X, labels)
            check_classification_targets(labels)
            self.classes_, codes = np.unique(labels, return_inverse=True)
            weights, balance = _weights(sample_weight, len(codes)), self.class_weight == "balanced"
            if self.class_weight is not None and not balance:
                of_classes = compute_sample_weight(self.class_weight, labels)
                weights = of_classes * (1.0 if weights is None else weights)
            positive = next((it for it in self.classes_ if it == self.positive), self.positive)
            modelling = {
                "balance": balance,
                "positive": None if self.positive is None else str(positive),
                "threshold": None if self.threshold is None else float(self.threshold),
            }
            target = (_name(y), codes.astype(np.float64))
            self._evolve(table, [target], weights, modelling, [str(it) for it in self.classes_])
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        rows = self._rows(X)
        return np.asarray(self.classes_[self.network_.classify(rows)])

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Absent under squared error, which `preset="paper"` has."""
        rows = self._rows(X)
        shares = self.network_(rows)
        # The network's softmax is in single precision, and scikit-learn checks sums in double.
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))


class Regressor(RegressorMixin, _Estimator):
    """A small evolved network that predicts one number or several. See `Classifier`."""

    def __init__(
        self,
        *,
        preset: Preset = "adaptive",
        effort: Effort = "normal",
        max_edges: int | None = None,
        max_inputs: int | None = None,
        max_bytes: int | None = None,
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
        group: SplitBy = True,
        time: SplitBy = True,
        trend: Trend | None = None,
        calendar: bool = True,
        warp: bool = True,
        keep_outliers: bool = False,
        increasing: Sequence[Column] | None = None,
        decreasing: Sequence[Column] | None = None,
        log: bool = True,
        floor: bool = True,
        loss: Literal["squared_error", "poisson"] = "squared_error",
        exposure: Column | None = None,
        quantile: float | None = None,
    ) -> None:
        self._keep(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows with the same label in `groups` stay on one side of the validation split."""
        with self._fitting():
            table = self._table(X, y, groups)
            values = check_array(
                _without_nulls(y), ensure_2d=False, dtype=np.float64, order="C", input_name="y"
            )
            check_consistent_length(X, values)
            columns = values.reshape(len(values), -1).T
            targets = list(zip(_target_names(y, values), columns, strict=True))
            if self.loss not in ("squared_error", "poisson"):
                raise ValueError(f'loss must be "squared_error" or "poisson", not {self.loss!r}')
            modelling = {
                "no_log": not self.log,
                "no_floor": not self.floor,
                "poisson": self.loss == "poisson",
                "exposure": None if self.exposure is None else self._column(self.exposure),
                "quantile": None if self.quantile is None else float(self.quantile),
            }
            self._evolve(table, targets, _weights(sample_weight, len(values)), modelling)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        rows = self._rows(X)
        return _without_lone_target(self.network_(rows))

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> Floats:
        """The low and the high end, on the last axis, that hold this share of new values."""
        rows = self._rows(X)
        return _without_lone_target(self.network_.interval(rows, level))


def _without_lone_target(values: Floats) -> Floats:
    return values[:, 0] if values.shape[1] == 1 else values
