"""scikit-learn estimators. Columns are coded and rows are split as by `ne0 fit`."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ne0._native import Task
from ne0.evolution import run_in_rust
from ne0.options import Options, Path, Preset

_ROWS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Estimator(BaseEstimator):
    def __init__(
        self,
        *,
        preset: Preset = "adaptive",
        max_edges: int | None = None,
        max_inputs: int | None = None,
        evaluations: int | None = None,
        settings: Mapping[str, Any] | None = None,
        prior: Path | None = None,
        weight_mutation: Path | None = None,
        validation_fraction: float = 0.15,
        threads: int | None = None,
        progress: bool | None = False,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.preset = preset
        self.max_edges = max_edges
        self.max_inputs = max_inputs
        self.evaluations = evaluations
        self.settings = settings
        self.prior = prior
        self.weight_mutation = weight_mutation
        self.validation_fraction = validation_fraction
        self.threads = threads
        self.progress = progress
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _evolve(self, X: NDArray[np.float64], y: ArrayLike, labels: Sequence[str] | None) -> None:
        if not 0 <= self.validation_fraction < 1:
            raise ValueError(f"validation_fraction must be in [0, 1): {self.validation_fraction}")
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(X.shape[1])])
        targets = np.asarray(y, dtype=np.float64)
        task = Task.table(list(names), X, targets, labels, self.validation_fraction)
        state = self.random_state
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        options = Options(
            seed=int(seed),
            preset=self.preset,
            max_edges=self.max_edges,
            max_inputs=self.max_inputs,
            evaluations=self.evaluations,
            settings=self.settings,
            prior=self.prior,
            weight_mutation=self.weight_mutation,
        )
        self.result_ = run_in_rust(task, options, self.threads, self.progress)
        self.network_ = self.result_.network
        # Otherwise a grid search would go on, and rank this half-fitted model among the others.
        if self.result_.stopped is None:
            raise KeyboardInterrupt

    def _outputs(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "network_")
        return self.network_(validate_data(self, X, reset=False, **_ROWS))


class Classifier(ClassifierMixin, _Estimator):
    """A small evolved network that chooses among classes. NaN is a missing value.

    `validation_fraction` of the rows are held back to choose the winner, and `random_state` is the
    seed. The other parameters are those of `ne0.evolve`. Fitting sets `network_` and `result_`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, ensure_min_samples=2, **_ROWS)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"there is nothing to learn from one class, {classes[0]}")
        self.classes_ = classes
        self._evolve(rows, codes, [str(label) for label in classes])
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        odds = self._outputs(X)
        if not self.network_.probabilities:
            raise ValueError(
                "a network fitted to squared error gives no probabilities; "
                'use settings={"task.loss": "suitable"}'
            )
        # The network's softmax is in single precision, and scikit-learn checks sums in double.
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class Regressor(RegressorMixin, _Estimator):
    """A small evolved network that predicts one number. It has the parameters of `Classifier`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, ensure_min_samples=2, y_numeric=True, **_ROWS)
        self._evolve(rows, y, None)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        return self._outputs(X)[:, 0]
