"""The peers' settings. Each is timed over its fit and its predictions, on one thread."""

import time
import warnings
from typing import Any

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from pyoperon.sklearn import SymbolicRegressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from results import Measurement
from suites import Split


def lightgbm(split: Split) -> Measurement:
    kind = LGBMClassifier if split.has_classes else LGBMRegressor
    return measure(kind(n_jobs=1, verbose=-1), split)


def catboost(split: Split) -> Measurement:
    kind = CatBoostClassifier if split.has_classes else CatBoostRegressor
    return measure(kind(thread_count=1, verbose=False, allow_writing_files=False), split)


def dense_network(split: Split, max_weights: int) -> tuple[Any, int]:
    """One tanh layer, as wide as `max_weights` allow, and its weights. Biases count, as in ne0."""
    inputs, outputs = shape(split)
    weights_per_node = inputs + 1 + outputs
    width = max(1, (max_weights - outputs) // weights_per_node)
    kind, alpha = (MLPClassifier, 1.0) if split.has_classes else (MLPRegressor, 0.1)
    network = kind(
        hidden_layer_sizes=(width,),
        activation="tanh",
        solver="lbfgs",
        max_iter=1000,
        alpha=alpha,
        random_state=split.seed,
    )
    return network, width * weights_per_node + outputs


def dense(split: Split, max_weights: int) -> Measurement:
    network, edges = dense_network(split, max_weights)
    model = make_pipeline(StandardScaler(), network)
    if not split.has_classes:
        model = TransformedTargetRegressor(model, transformer=StandardScaler())
    return measure(model, split, edges=edges)


def linear(split: Split) -> Measurement:
    inputs, outputs = shape(split)
    model = LogisticRegression(max_iter=1000) if split.has_classes else LinearRegression()
    return measure(make_pipeline(StandardScaler(), model), split, edges=(inputs + 1) * outputs)


def operon(split: Split) -> Measurement:
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,aq,exp,tanh,constant,variable",
        population_size=500,
        max_length=50,
        optimizer="lm",
        optimizer_iterations=5,
        max_evaluations=200_000,
        n_threads=1,
        random_state=split.seed,
    )
    return measure(model, split, dtype=np.float32)


def shape(split: Split) -> tuple[int, int]:
    """The inputs and outputs of scikit-learn's model, in which two classes share one output."""
    classes = len(np.unique(split.train.target)) if split.has_classes else 0
    return split.train.inputs.shape[1], classes if classes > 2 else 1


def measure(
    model: Any, split: Split, edges: int | None = None, dtype: type[np.floating] = np.float64
) -> Measurement:
    # Given rows in C order, pyoperon 0.6.2 predicts from a copy that it has already freed.
    train, test = split.train.inputs.astype(dtype), split.test.inputs.astype(dtype, order="F")
    target = split.train.target if split.has_classes else split.train.target.astype(dtype)
    with warnings.catch_warnings():
        # The limit on iterations is part of the set-up.
        warnings.simplefilter("ignore", ConvergenceWarning)
        start = time.process_time()
        model.fit(train, target)
        predicted = model.predict(test)
        seconds = time.process_time() - start
    return Measurement(split.error(predicted), seconds, edges)
