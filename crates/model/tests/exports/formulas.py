"""Runs every formula in this folder on its rows. A missing value is an argument left out."""

import inspect
import json
import runpy
from array import array
from pathlib import Path

for path in Path().glob("*.json"):
    formula, rows = json.loads(path.read_text("utf-8"))
    path.with_suffix(".py").write_text(formula, "utf-8")
    scope = runpy.run_path(path.with_suffix(".py"))
    names, records = inspect.signature(scope["predict"]).parameters, array("d")
    for row in rows:
        given = {name: cell for name, cell in zip(names, row, strict=True) if cell is not None}
        match scope["predict"](**given):
            case (str(label), dict(values)):
                record = [list(values).index(label), *values.values()]
            case numbers:
                record = [-1, *numbers]
        records.extend(record + [0] * (4 - len(record)))
    path.with_suffix(".out").write_bytes(records.tobytes())
