"""Two ratios of speed.

    python experiments/tables/speed.py predict    # needs `pip install ./crates/ne0-py`
    python experiments/tables/speed.py threads FILE --target COLUMN    # needs two idle cores

It needs all that `run.py` does. `predict` uses the first split of each of its tables.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import subprocess
import time
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor

import suites
from suites import FIRST_SEED, ROOT, TABLES, Split
from summary import markdown_table

PREDICTED_ROWS = 1_000_000
TURNS = 3


def quickest(jobs: list[Callable[[], object]], clock: Callable[[], float]) -> list[float]:
    """Each job's least time. They take turns, so that a slow spell falls on all alike."""

    def seconds(job: Callable[[], object]) -> float:
        start = clock()
        job()
        return clock() - start

    turns = [[seconds(job) for job in jobs] for _ in range(TURNS)]
    return [min(times) for times in zip(*turns, strict=True)]


def predict(split: Split) -> list[float]:
    """The CPU seconds that LightGBM's estimator and ne0's take on rows drawn from the table."""
    import ne0

    inputs, target = split.train.inputs, split.train.target
    theirs = (LGBMClassifier if split.has_classes else LGBMRegressor)(n_jobs=1, verbose=-1)
    ours = (ne0.Classifier if split.has_classes else ne0.Regressor)(
        threads=1, random_state=split.seed
    )
    theirs.fit(inputs, target)
    ours.fit(inputs, target)
    rows = inputs[np.random.default_rng(0).integers(len(inputs), size=PREDICTED_ROWS)]
    return quickest([lambda: theirs.predict(rows), lambda: ours.predict(rows)], time.process_time)


def predictions() -> str:
    rows, ratios = [], []
    for suite in ["uci", "keel"]:
        for table in TABLES[suite]:
            slow, quick = predict(suites.load(suite, table, 0))
            ratios.append(slow / quick)
            rows.append([table, f"{slow:.3f}", f"{quick:.3f}", f"{slow / quick:.3g}"])
    rows.append(["Median", "", "", f"{median(ratios):.3g}"])
    return markdown_table(["Table", "LightGBM, s", "ne0, s", "Ratio"], rows)


def threads(arguments: list[str]) -> str:
    """The wall time of a whole `ne0 fit` on one thread and on two."""
    with TemporaryDirectory() as folder:

        def fit(count: str) -> None:
            line = [str(ROOT / "target/release/ne0"), "fit", *arguments, "--seed", str(FIRST_SEED)]
            line += ["--threads", count, "--out", f"{folder}/run", "--force"]
            subprocess.run(line, capture_output=True, check=True)

        one, two = quickest([lambda: fit("1"), lambda: fit("2")], time.perf_counter)
    return f"{one:.2f} s on one thread and {two:.2f} s on two: {one / two:.2f} times as quick"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("section", choices=["predict", "threads"])
    parser.add_argument("fit", nargs=argparse.REMAINDER, help="the arguments of `ne0 fit`")
    arguments = parser.parse_args()
    print(predictions() if arguments.section == "predict" else threads(arguments.fit))


if __name__ == "__main__":
    main()
