"""Times each command on generated files, and on ten times as much of each kind. Prints Markdown.

    cargo build --release && pip install './crates/ne0-py[sklearn]' pandas
    python experiments/tables/features.py

Searches get ten generations. Times are CPU time on one thread. The pipe needs cc.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ne0
import numpy as np
import pandas as pd

from suites import FIRST_SEED, ROOT

NE0 = ROOT / "target/release/ne0"
BUDGET = {"stop.generations": 10}
HEADER = "Ten times the | `fit`: ms, MB | Its work | `predict`: ms, MB | `report` | `export`"


def table(rows: int = 20_000, columns: int = 10, classes: int = 3) -> pd.DataFrame:
    rng = np.random.default_rng(FIRST_SEED)
    inputs = rng.normal(size=(rows, columns)).round(4)
    scores = np.sin(inputs[:, :5] @ rng.normal(size=(5, classes))) + inputs[:, :1] * inputs[:, 1:2]
    labels = (scores + 0.3 * rng.gumbel(size=scores.shape)).argmax(axis=1)
    return pd.DataFrame(inputs).add_prefix("x").assign(y=[f"class {it}" for it in labels])


def plant(length: int = 10_000, channels: int = 2) -> pd.DataFrame:
    rng = np.random.default_rng(FIRST_SEED)
    inputs = pd.DataFrame(rng.normal(size=(length // 10, channels)).repeat(10, axis=0))
    level = np.tanh(inputs[0] + inputs[1].shift(3, fill_value=0)).ewm(alpha=0.1).mean()
    return inputs.add_prefix("u").assign(y=level + 0.01 * rng.normal(size=length)).round(4)


def signals(length: int = 50, channels: int = 2, classes: int = 3) -> pd.DataFrame:
    rng = np.random.default_rng(FIRST_SEED)
    takes, moments = np.divmod(np.arange(300 * length), length)
    tone = np.sin(2.5 * (1 + takes % classes) / classes * moments)
    values = rng.normal(size=(len(takes), channels)) + tone[:, None]
    rows = pd.DataFrame(values.round(4)).add_prefix("s")
    return rows.assign(take=takes, y=[f"class {it % classes}" for it in takes])


# Each with its flags, its estimator, and its sizes at ten times the usual.
JOBS: dict[Callable[..., pd.DataFrame], tuple[str, Callable[..., Any], dict[str, int]]] = {
    table: ("", ne0.Classifier, {"rows": 200_000, "columns": 100, "classes": 30}),
    plant: ("--sequence", ne0.SequenceRegressor, {"length": 100_000, "channels": 20}),
    signals: (
        "--sequence --recording take",
        lambda **it: ne0.SequenceClassifier(recording="take", **it),
        {"length": 500, "channels": 20, "classes": 30},
    ),
}


def usage(folder: str, command: str) -> tuple[float, float, str]:
    """Its milliseconds, its megabytes, and what it has logged."""
    line = [sys.executable, "-I", "-S", str(Path(__file__).with_name("usage.py")), str(NE0)]
    done = subprocess.run(line + command.split(), cwd=folder, check=True, capture_output=True)
    used = json.loads(done.stdout.splitlines()[-1])
    return 1000 * used["cpu_seconds"], used["peak_megabytes"], done.stderr.decode()


def measure(rows: pd.DataFrame, flags: str, estimator: Callable[..., Any]) -> list[float]:
    with TemporaryDirectory() as folder:
        rows.to_csv(Path(folder, "rows.csv"), index=False)
        fit = f"fit rows.csv --target y --generations 10 --threads 1 --out run --force {flags}"
        work = max(
            map(float, re.findall(r"generation .* work=(\d+)", usage(folder, f"{fit} -vv")[2]))
        )
        figures = [*usage(folder, fit)[:2], work / 1e9, *usage(folder, "predict run rows.csv")[:2]]
        figures += [
            usage(folder, it)[0] for it in ("report run", "export run -o m.c --precision i16")
        ]
    model, inputs = estimator(threads=1, settings=BUDGET), rows.drop(columns="y")
    started = time.process_time()
    model.fit(inputs, rows["y"])
    fitted = time.process_time()
    model.predict(inputs)
    return [*figures, 1000 * (fitted - started), 1000 * (time.process_time() - fitted)]


def pipe() -> float:
    """Steps a second, by the wall clock."""
    with TemporaryDirectory() as folder:
        source = ROOT / "crates/ne0-cli/examples/oven.c"
        subprocess.run(["cc", "-O2", source, "-o", "oven", "-lm"], cwd=folder, check=True)
        started = time.perf_counter()
        usage(folder, "run --command ./oven --memory --steps 300000 --threads 1")
        return 300_000 / (time.perf_counter() - started)


def main() -> None:
    print(f"| {HEADER} | Python: `fit`, `predict` |\n" + "|---" * 7 + "|")
    for make, (flags, estimator, sizes) in JOBS.items():
        cases: dict[str, dict[str, int]] = {make.__name__: {}}
        cases |= {name: {name: size} for name, size in sizes.items()}
        for name, size in cases.items():
            found = measure(make(**size), flags, estimator)
            cells = (f"{it:,.0f}" if it >= 10 else f"{it:.2g}" for it in found)
            print(
                "| {} | {}, {} | {} | {}, {} | {} | {} | {}, {} |".format(name, *cells), flush=True
            )
    print(f"\nThe pipe takes {pipe():,.0f} steps a second.")


if __name__ == "__main__":
    main()
