"""Works out a fit's scores again from its test predictions, with scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics

scores = json.loads(Path("fit.json").read_text("utf-8"))["scores"]
rows = pd.read_csv("run/test-predictions.csv", dtype={"actual": str, "prediction": str})
table = pd.read_csv("t.csv")
weighted = {"sample_weight": table.w[rows.row - 1].to_numpy() if "w" in table else None}
found = scores["model"]

if "rmse" in found:
    pair = rows.actual.astype(float), rows.prediction.astype(float)
    found.pop("coverage")
    expected = {
        "rmse": metrics.root_mean_squared_error(*pair),
        "mae": metrics.mean_absolute_error(*pair),
        "r2": metrics.r2_score(*pair),
    }
else:
    pair, values = (rows.actual, rows.prediction), rows.iloc[:, 4:]
    labels = [name.split("_", 1)[1] for name in values]
    has_probabilities = values.columns[0].startswith("probability")
    expected = {"error": 100 * (1 - metrics.accuracy_score(*pair, **weighted))}
    for name, score in [("recall", metrics.recall_score), ("precision", metrics.precision_score)]:
        each = score(*pair, labels=labels, average=None, zero_division=np.nan, **weighted)
        expected[name] = pd.Series(each, labels).dropna().to_dict()
    if has_probabilities:
        expected["log_loss"] = metrics.log_loss(rows.actual, values, labels=labels, **weighted)
    if len(labels) == 2:
        at = labels.index(scores["positive"])
        ranking = values.iloc[:, at] - (0 if has_probabilities else values.iloc[:, 1 - at])
        ranked = rows.actual == scores["positive"], ranking
        expected["auc"] = metrics.roc_auc_score(*ranked, **weighted)
        expected["average_precision"] = metrics.average_precision_score(*ranked, **weighted)

found, expected = (pd.json_normalize(it).iloc[0].sort_index() for it in [found, expected])
pd.testing.assert_series_equal(found, expected, rtol=1e-6)
