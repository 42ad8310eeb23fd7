"""Takes the formula out of a report, and compares it with what `predict` wrote."""

import html
import inspect
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd

page = Path("run/report.html").read_text("utf-8")
formula = html.unescape(re.search("The formula.*?<pre>(.*?)</pre>", page, re.DOTALL)[1])
Path("formula.py").write_text(formula, "utf-8")
scope = runpy.run_path("formula.py")
names = inspect.signature(scope["predict"]).parameters
columns = json.loads(Path("fit.json").read_text("utf-8"))["front"][-1]["columns"]

table = pd.read_csv("t.csv")
table["when"] = (pd.to_datetime(table["when"]) - pd.Timestamp(0)).dt.days
written = pd.read_csv("all.csv", dtype={"prediction": str})
for cells, (prediction, *probabilities) in zip(table[columns].values, written.values, strict=True):
    found = scope["predict"](**dict(zip(names, cells, strict=True)))
    if probabilities:
        assert found[0] == prediction
        np.testing.assert_allclose(list(found[1].values()), probabilities, atol=1e-4)
    else:
        np.testing.assert_allclose(found, float(prediction), rtol=1e-4)
