"""Measures ne0 beside boosted trees at several numbers of bytes, and prints Markdown.

    python experiments/tables/real.py FOLDER

FOLDER holds CSV files whose last column is the target. It holds classes if it is text or has two
values. Each measurement is stored as it finishes, and a rerun goes on where the last one stopped.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import io
import json
import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import boosting
from boosting import Array, Fold
from firmware import Firmware
from suites import FIRST_SEED, ROOT

Figures = dict[str, float]
HIGH = ["--effort", "high", "--max-bytes"]
FLAGS = {"ne0": [], "1 kB": [*HIGH, "1024"], "4 kB": [*HIGH, "4096"], "16 kB": [*HIGH, "16384"]}
# The defaults without one part, and high effort without one of its steps.
STEPS = ["merge", "distil", "boost", "fine-tune"]
ABLATIONS = {"ne0, no sharp nodes": ["--set", "training.sharp=0"]} | {
    f"{size}, no {step}": [
        *FLAGS[size],
        "--set",
        f"operators={['train', 'grow', 'wire', 'prune', *(it for it in STEPS if it != step)]}",
    ]
    for size, step in zip(["16 kB", "1 kB", "16 kB", "16 kB"], STEPS, strict=True)
}
LARGE_ROWS = 8000


def fold(file: Path, seed: int) -> Fold:
    """A random fifth of the rows test. Copies of a row would flatter the larger models."""
    rows = pd.read_csv(file).drop_duplicates().sample(frac=1, random_state=seed)
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("bool"), str)).reset_index(drop=True)
    target = rows.pop(rows.columns[-1])
    has_classes = target.nunique() == 2 or not pd.api.types.is_numeric_dtype(target)
    rows["target"] = target.astype(str) if has_classes else target
    labels = sorted(rows["target"].unique()) if has_classes else []
    return Fold(rows[len(rows) // 5 :], rows[: len(rows) // 5], labels, seed)


def ports(comment: str) -> list[tuple[str, str]]:
    """The name and the description of each input or output that an export's comment lists."""
    return re.findall(r'\[\d+\] "(.*?)"(.*(?:\n//\s+\d+ for .*)*)', comment)


def unit(description: str) -> tuple[float, int]:
    [(decimals, offset)] = re.findall(r"decimals (-?\d+) and offset (-?\d+)", description)
    return 10.0 ** int(decimals), int(offset)


def on_device(source: str, fold: Fold) -> tuple[Array, Figures]:
    """What the compiled `i16` export predicts, fed as its comment says, and what that takes."""
    inputs, outputs = map(ports, source.split("#ifndef")[0].split("// Outputs"))

    def coded(name: str, description: str) -> Any:
        values = fold.test[name]
        if labels := re.findall(r'(\d+) for "(.*)"', description):
            codes = values.astype(str).map({label: int(code) for code, label in labels}).fillna(-1)
        else:
            scale, offset = unit(description)
            codes = (values * scale - offset).round().clip(-32767, 32767)
        return codes.where(values.notna(), -32768)

    rows = np.column_stack([coded(*it) for it in inputs])
    predicted = {}
    for at, (name, description) in enumerate(outputs):
        body = f"int16_t out[MODEL_OUTPUTS]; model_predict(row, out); return out[{at}];"
        answer = f"double answer(const void *row) {{ {body} }}"
        firmware = Firmware(source, "model_predict", answer, lambda it: it.astype(np.int16))
        scale, offset = unit(description)
        predicted[name] = (firmware.predict(rows) + offset) / scale
    columns = [predicted[it] for it in fold.labels or ["target"]]
    return np.column_stack(columns), {
        "bytes": firmware.flash("Cortex-M0"),
        "instructions": firmware.instructions(rows[:20]),
    }


def ne0(fold: Fold, executable: Path, flags: list[str]) -> Figures:
    with TemporaryDirectory() as folder:

        def run(*command: str | Path) -> str:
            return subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.PIPE)

        fold.train.to_csv(Path(folder, "train.csv"), index=False)
        fold.test.to_csv(Path(folder, "test.csv"), index=False)
        fit = (
            f"fit train.csv --test test.csv --target target --threads 1 --seed {fold.seed}".split()
        )
        fit += ["--json", "--out", "run", "--category" if fold.labels else "--number", "target"]
        launcher = Path(__file__).with_name("usage.py")
        printed = run(sys.executable, "-I", "-S", launcher, executable, *fit, *flags)
        report, usage = map(json.loads, printed.splitlines())
        source = run(executable, "export", "run", "--format", "c", "--precision", "i16")
        predicted, figures = on_device(source, fold)
        figures |= {"loss": fold.loss(predicted), "seconds": usage["cpu_seconds"]}
        scores = report["scores"]["model"]
        figures["loss in f64"] = scores["log_loss" if fold.labels else "rmse"]
        if not fold.labels and len(fold.train) + len(fold.test) >= LARGE_ROWS:
            text = run(executable, "predict", "run", "test.csv", "--interval", "0.9")
            ends = pd.read_csv(io.StringIO(text))
            is_held = (ends["low"] <= fold.target(fold.test)) & (
                fold.target(fold.test) <= ends["high"]
            )
            fifths = pd.qcut(ends["prediction"].rank(method="first"), 5, labels=False)
            shares = is_held.groupby(fifths).mean()
            figures |= {"lowest cover": shares.min(), "highest cover": shares.max()}
        return figures


def summary(stored: pd.DataFrame) -> str:
    """A table's figure is the geometric mean over its seeds."""
    logs = np.log(stored.set_index(["table", "method"]).drop(columns="seed"))
    figures = np.exp(logs.groupby(["table", "method"]).mean()).unstack()
    best = "CatBoost" if "CatBoost" in figures["loss"] else "LightGBM"
    loss = figures["loss"].div(figures["loss"][best], axis=0)
    seconds = figures["seconds"].div(figures["seconds"]["LightGBM"], axis=0)
    overall = pd.DataFrame(
        {
            f"Loss ÷ {best}'s: median": loss.median(),
            "Geometric mean": np.exp(np.log(loss).mean()),
            "Worst": loss.max(),
            "Median bytes": figures["bytes"].median(),
            "Instructions": figures["instructions"].median(),
            "CPU time ÷ LightGBM's: median": seconds.median(),
            "Tables quicker": (seconds < 1).sum(),
        }
    )
    wins = [
        f"Tables won at {size}: {(loss[size] < loss[trees]).sum()} of {len(loss)}."
        for size in FLAGS
        if size in loss and (trees := f"Trees, {size}") in loss
    ]
    covers = [it for it in ("lowest cover", "highest cover") if it in figures]
    cover = figures[covers].xs("ne0", axis=1, level=1).dropna() if covers else pd.DataFrame()
    return "\n\n".join([markdown(loss), markdown(overall), *wins, markdown(cover)])


def markdown(table: pd.DataFrame) -> str:
    cells = table.map(lambda it: "" if np.isnan(it) else f"{it:,.0f}" if it > 99 else f"{it:.3f}")
    rows = [["", *table], ["---"] * (table.shape[1] + 1), *cells.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("--seeds", type=int, default=1, help="how many folds, from seed 100; default: %(default)s")
    add("--ablation", action="store_true", help="also measure ne0 without each of its parts")
    add("--only", nargs="+", metavar="METHOD", help="measure no others, such as LightGBM and ne0")
    add("--ne0", type=Path, default=ROOT / "target/release/ne0", help="default: %(default)s")
    add(
        "--out", type=Path, default=ROOT / "experiments/out/real.jsonl", help="default: %(default)s"
    )
    arguments = parser.parse_args()
    methods: dict[str, Callable[[Fold], Figures]] = {
        "CatBoost": boosting.catboost,
        "LightGBM": boosting.lightgbm,
        "Trees, 1 kB": partial(boosting.small_trees, most_bytes=1024),
        "Trees, 4 kB": partial(boosting.small_trees, most_bytes=4096),
    }
    for name, flags in (FLAGS | ABLATIONS if arguments.ablation else FLAGS).items():
        methods[name] = partial(ne0, executable=arguments.ne0.resolve(), flags=flags)

    methods = {name: methods[name] for name in arguments.only or methods}
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    arguments.out.touch()
    stored = [json.loads(it) for it in arguments.out.read_text().splitlines()]
    for seed in range(FIRST_SEED, FIRST_SEED + arguments.seeds):
        for file in sorted(arguments.folder.glob("*.csv")):
            for name, method in methods.items():
                key = {"table": file.stem, "seed": seed, "method": name}
                if not any(key.items() <= it.items() for it in stored):
                    stored.append(key | method(fold(file, seed)))
                    with arguments.out.open("a") as out:
                        print(json.dumps(stored[-1]), file=out)
    print(summary(pd.DataFrame(stored)))


if __name__ == "__main__":
    main()
