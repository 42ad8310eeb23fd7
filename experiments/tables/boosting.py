"""Boosted trees on a table with categories and blanks: the defaults, and trees that fit a budget."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.typing import NDArray

Array = NDArray[np.float64]
DEPTHS, RATES = (2, 3, 4, 5), (0.15, 0.5)
# Counted and not linked, which favours the trees.
CODE_BYTES, SPLIT_BYTES, TREE_BYTES = 150, 3, 1
CATBOOST = {"thread_count": 1, "verbose": False, "allow_writing_files": False}


@dataclass(frozen=True)
class Fold:
    """The target is the last column. `labels` are its classes, if it has any."""

    train: pd.DataFrame
    test: pd.DataFrame
    labels: list[str]
    seed: int

    def target(self, rows: pd.DataFrame) -> NDArray[Any]:
        values = rows.iloc[:, -1]
        return np.asarray(np.searchsorted(self.labels, values) if self.labels else values)

    def loss(self, predicted: Array, rows: pd.DataFrame | None = None) -> float:
        """The log loss of each class's probability, or the RMSE."""
        actual = self.target(self.test if rows is None else rows)
        if self.labels:
            return -float(
                np.log(np.maximum(predicted[np.arange(len(actual)), actual], 5e-5)).mean()
            )
        return float(np.sqrt(np.mean((predicted.ravel() - actual) ** 2)))


def texts(rows: pd.DataFrame) -> list[str]:
    return list(rows.iloc[:, :-1].select_dtypes(exclude="number"))


def inputs(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.iloc[:, :-1].fillna(dict.fromkeys(texts(rows), ""))


def predict(model: Any, fold: Fold, rows: pd.DataFrame) -> Array:
    return np.asarray((model.predict_proba if fold.labels else model.predict)(rows))


def fit_catboost(fold: Fold, rows: pd.DataFrame, **settings: Any) -> Any:
    kind = CatBoostClassifier if fold.labels else CatBoostRegressor
    model = kind(**CATBOOST, cat_features=texts(rows), random_seed=fold.seed, **settings)
    return model.fit(inputs(rows), fold.target(rows))


def catboost(fold: Fold) -> dict[str, float]:
    started = time.process_time()
    predicted = predict(fit_catboost(fold, fold.train), fold, inputs(fold.test))
    return {"loss": fold.loss(predicted), "seconds": time.process_time() - started}


def lightgbm(fold: Fold) -> dict[str, float]:
    both = inputs(pd.concat([fold.train, fold.test]))
    both = both.astype(dict.fromkeys(texts(fold.train), "category"))
    both.columns = [f"x{it}" for it in range(both.shape[1])]
    started, count = time.process_time(), len(fold.train)
    model = (LGBMClassifier if fold.labels else LGBMRegressor)(n_jobs=1, verbose=-1)
    predicted = predict(model.fit(both[:count], fold.target(fold.train)), fold, both[count:])
    return {"loss": fold.loss(predicted), "seconds": time.process_time() - started}


def small_trees(fold: Fold, most_bytes: int) -> dict[str, float]:
    """Oblivious trees with 8-bit leaves. A fifth of the rows choose their depth, rate and number."""
    held = fold.train.sample(frac=0.2, random_state=fold.seed)
    rest, values = fold.train.drop(held.index), len(fold.labels) if len(fold.labels) > 2 else 1

    def size(depth: int) -> int:
        return SPLIT_BYTES * depth + (values << depth) + TREE_BYTES

    def fit(rows: pd.DataFrame, depth: int, rate: float, count: int) -> Any:
        settings = {"depth": depth, "learning_rate": rate, "iterations": count}
        return fit_catboost(fold, rows, **settings, one_hot_max_size=255)

    def trials() -> Iterator[tuple[float, int, float, int]]:
        for depth, rate in product(DEPTHS, RATES):
            if most := (most_bytes - CODE_BYTES) // size(depth):
                model = fit(rest, depth, rate, most)
                stages = model.staged_predict_proba if fold.labels else model.staged_predict
                for count, predicted in enumerate(stages(inputs(held)), 1):
                    yield fold.loss(predicted, held), depth, rate, count

    _, depth, rate, count = min(trials())
    model = fit(fold.train, depth, rate, count)
    trees = np.split(model.get_leaf_values(), np.cumsum(model.get_tree_leaf_counts() * values)[:-1])
    steps = [max(np.abs(it).max(), 1e-300) / 127 for it in trees]
    rounded = [np.round(it / step) * step for it, step in zip(trees, steps, strict=True)]
    model.set_leaf_values(np.concatenate(rounded))
    loss = fold.loss(predict(model, fold, inputs(fold.test)))
    return {"loss": loss, "bytes": CODE_BYTES + count * size(depth)}
