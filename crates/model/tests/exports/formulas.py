"""Runs every formula of `cases.json` on its rows. A missing value is an argument left out."""

import inspect
import json
import runpy
import struct
from functools import partial
from pathlib import Path

for formula, rows in json.loads(Path("cases.json").read_text("utf-8")):
    Path("formula.py").write_text(formula, "utf-8")
    scope = runpy.run_path("formula.py")
    predict = scope.get("predict") or partial(scope["step"], {})
    names = inspect.signature(predict).parameters
    for row in rows:
        given = {name: cell for name, cell in zip(names, row, strict=True) if cell is not None}
        match predict(**given):
            case (str(label), dict(values)):
                chosen, numbers = list(values).index(label), list(values.values())
            case int(action):
                chosen, numbers = action, []
            case numbers:
                chosen = -1
        print(f"<{struct.pack(f'<i{len(numbers)}d', chosen, *numbers).hex()}>")
