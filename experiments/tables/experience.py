"""What a search could gain from the logs of other tables, and prints Markdown.

    python experiments/tables/experience.py FOLDER

FOLDER is as for `real.py`. Three choices are replayed on the logs of `ne0 fit -vv`: when to drop a
child, when to stop, and which nodes to draw. An oracle knows what happened next. A model is fitted
by ne0, and it and the rules are tuned on four fifths of the tables and judged on the others.
"""

import argparse
import io
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t

from real import fold
from suites import FIRST_SEED, ROOT

SEEDS, FOLDS = 3, 5
# A search may take e times the work for this many percent less loss.
EXCHANGE = 1.0
# Reading and reporting take as long as this much work for each cell.
OVERHEAD = 30_000
LONG = ["stop.stall=60", "training.least_gain=0.005", "stop.work=100"]
KINDS = {
    "all": [],
    "smooth": ["training.sharp=0"],
    "sharp": ["training.sharp=1"],
    "tanh": ['activations=["tanh"]'],
    "silu": ['activations=["silu"]'],
}
RUN = ["table", "seed"]

# From rows of a log and a rule's verdict on each, the logarithm of each table's cost.
Cost = Callable[[pd.DataFrame, pd.Series], pd.Series]


def logs(arguments: argparse.Namespace, name: str, settings: list[str]) -> pd.DataFrame:
    """A row for each event of each fit. They are kept, so a rerun makes only what is missing."""
    runs = []
    for file, seed in product(sorted(arguments.folder.glob("*.csv")), range(SEEDS)):
        path, seed = arguments.out / f"{file.stem} {name} {seed}.log", FIRST_SEED + seed
        rows = fold(file, seed)
        if not path.exists():
            flags = [f"--set={it}" for it in settings] + [f"--seed={seed}", "--test-share=0"]
            flags += ["--category" if rows.labels else "--number", "target", "--threads=1", "-vv"]
            with TemporaryDirectory() as folder:
                path.write_text(fit(arguments.ne0, folder, rows.train, flags))
        events = re.findall(r"TRACE (\w+) (.*)", path.read_text())
        fields = (dict(re.findall(r"(\w+)=(\S+)", text)) for _, text in events)
        run = pd.DataFrame(fields).astype(float)
        run["event"], run["overhead"] = [it[0] for it in events], OVERHEAD * rows.train.size
        runs.append(run.assign(table=file.stem, seed=seed))
    return pd.concat(runs, ignore_index=True)


def fit(ne0: Path, folder: str, rows: pd.DataFrame, flags: list[str]) -> str:
    rows.to_csv(Path(folder, "rows.csv"), index=False)
    command = [str(ne0), "fit", "rows.csv", "--target=target", "--out=run", *flags]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr


def predictions(ne0: Path, known: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    with TemporaryDirectory() as folder:
        fit(ne0, folder, known, ["--number=target", "--test-share=0", "--no-group"])
        rows.to_csv(Path(folder, "new.csv"), index=False)
        command = [str(ne0), "predict", "run", "new.csv"]
        text = subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.DEVNULL)
    return pd.read_csv(io.StringIO(text))["prediction"].set_axis(rows.index)


def steps(log: pd.DataFrame) -> pd.DataFrame:
    """A row for each step that a child tried, or one if it tried none, with what came of it."""
    is_child, is_generation = log["event"] == "child", log["event"] == "generation"
    of_child = log[["operator", "edges", "score", "work"]].where(is_child).bfill()
    leader = log["score"].where(is_generation).groupby([log["table"], log["seed"]]).ffill()
    rows = log.assign(
        child=is_child.cumsum() - is_child,
        operator=of_child["operator"],
        edges=of_child["edges"],
        whole=of_child["work"],
        leads=of_child["score"] > leader + 1,
    )[is_child | (np.isfinite(log["needed"]) & leader.notna())]
    by_child = rows.groupby("child")
    return rows.assign(number=by_child.cumcount(), gain=-by_child["needed"].diff().fillna(0))


def cost_of_dropping(rows: pd.DataFrame, drops: pd.Series) -> pd.Series:
    """The work for each child that takes the lead."""
    first = rows["work"].where(drops & (rows["event"] == "step")).groupby(rows["child"]).min()
    children = rows[rows["event"] == "child"].set_index("child")
    work = first.fillna(children["whole"]).groupby(children["table"]).sum()
    leaders = (children["leads"] & first.isna()).groupby(children["table"]).sum()
    return np.log(work / (leaders + 1))


def generations(log: pd.DataFrame) -> pd.DataFrame:
    rows = log[log["event"] == "generation"].copy()
    run = rows.groupby(RUN)
    rows["age"], rows["work"] = run.cumcount(), run["work"].shift(-1) + rows["overhead"]
    rows["regret"] = (run["score"].transform("last") - rows["score"]) / run[
        "one_percent"
    ].transform("last")
    rows = rows.dropna(subset="work")
    rows["cost"] = np.log(rows["work"]) + rows["regret"] / EXCHANGE
    return rows


def stalls(rows: pd.DataFrame, least_gain: float) -> pd.Series:
    """The generations since the last gain of this many percent, as the search counts them."""
    found, mark, since = [], -np.inf, 0
    for age, score, percent in rows[["age", "score", "one_percent"]].itertuples(index=False):
        is_gain = age == 0 or score - mark > max(least_gain * percent, 3)
        mark, since = (score, 0) if is_gain else (mark, since + 1)
        found.append(since)
    return pd.Series(found, rows.index)


def cost_of_stopping(rows: pd.DataFrame, stops: pd.Series) -> pd.Series:
    is_last = rows["age"] == rows.groupby(RUN)["age"].transform("max")
    return rows[stops | is_last].groupby(RUN)["cost"].first().groupby("table").mean()


def held_out(
    rows: pd.DataFrame, cost: Cost, rules: Callable[[pd.Series], Iterator[pd.Series]]
) -> pd.Series:
    """Each table's cost under the best of the rules that the other folds give."""
    tables, found = rows["table"].unique(), []
    for own in (tables[at::FOLDS] for at in range(FOLDS)):
        costs = [cost(rows, it) for it in rules(~rows["table"].isin(own))]
        found.append(min(costs, key=lambda it: it.drop(own).mean())[own])
    return pd.concat(found)


def below_thresholds(ne0: Path, examples: pd.DataFrame, is_known: pd.Series) -> Iterator[pd.Series]:
    usable = examples.dropna()
    predicted = predictions(ne0, usable[is_known[usable.index]], usable).reindex(examples.index)
    return (predicted < it for it in predicted.quantile(np.linspace(0, 0.9, 37)))


def dropping(ne0: Path, rows: pd.DataFrame) -> list[pd.Series]:
    def by_hand(_: Any) -> Iterator[pd.Series]:
        for hope, first in product([3, 2, 1.5, 1, 0.7, 0.5], range(4)):
            yield (hope * rows["promise"] < rows["needed"]) & (rows["number"] >= first)

    seen = np.arcsinh(rows[["needed", "promise", "gain", "edges", "number"]])
    seen["share"] = np.arcsinh(rows["needed"] / (rows["promise"].abs() + 0.1))
    seen["damping"] = np.log(rows["damping"])
    seen = seen.join(pd.get_dummies(rows["operator"], prefix="operator", dtype=int))
    learned = partial(below_thresholds, ne0, seen.assign(target=rows["leads"].astype(int)))
    tuned = [held_out(rows, cost_of_dropping, it) for it in (by_hand, learned)]
    return [*tuned, cost_of_dropping(rows, ~rows["leads"])]


def stopping(ne0: Path, rows: pd.DataFrame) -> list[pd.Series]:
    since = {f"since {it}": stalls(rows, it) for it in (0.5, 1, 1.5, 3)}

    def by_hand(_: Any) -> Iterator[pd.Series]:
        for stalled, least, share in product(since.values(), [5, 10, 15, 25], [0, 0.4, 0.6]):
            yield stalled >= np.maximum(least, share * rows["age"])

    run = rows.groupby(RUN)
    gains = {
        f"gain {it}": (
            rows["score"] - run["score"].shift(it).fillna(run["score"].transform("first"))
        )
        / rows["one_percent"]
        for it in (3, 10, 30)
    }
    seen = np.arcsinh(rows[["age", "edges", "one_percent"]].assign(**since, **gains))
    later = rows[::-1].groupby(RUN)["cost"].cummin()
    examples = seen.assign(target=np.log1p(rows["cost"] - later))

    def learned(is_known: pd.Series) -> Iterator[pd.Series]:
        for stops, least in product(below_thresholds(ne0, examples, is_known), [0, 3, 6, 10]):
            yield stops & (since["since 1.5"] >= least)

    tuned = [held_out(rows, cost_of_stopping, it) for it in (by_hand, learned)]
    return [*tuned, run["cost"].min().groupby("table").mean()]


def choosing(ends: dict[str, pd.DataFrame]) -> list[pd.Series]:
    """A table's own other seeds choose in place of a model, which could not know more."""
    usual = ends["all"]

    def cost(own: pd.DataFrame) -> pd.Series:
        loss = (usual["score"] - own["score"]) / usual["one_percent"]
        return np.log(own["work"]) + loss / EXCHANGE

    costs = pd.DataFrame({kind: cost(it) for kind, it in ends.items()})
    best = (costs.groupby("table").transform("sum") - costs).idxmin(axis=1)
    chosen = costs.apply(lambda row: row[best[row.name]], axis=1).groupby("table").mean()
    means = costs.groupby("table").mean()
    return [means["all"], chosen, means.min(axis=1)]


def speed(savings: pd.Series) -> str:
    """The geometric mean over the tables with its 95% interval, and how many gain. No table
    counts for more than a factor of 10."""
    savings = savings.clip(-np.log(10), np.log(10))
    low, high = np.exp(t.interval(0.95, len(savings) - 1, savings.mean(), savings.sem()))
    gained = f"{(savings > 0).sum()} of {len(savings)}"
    return f"{np.exp(savings.mean()):.2f} [{low:.2f}, {high:.2f}]; {gained}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("--ne0", type=Path, default=ROOT / "target/release/ne0", help="default: %(default)s")
    add("--out", type=Path, default=ROOT / "experiments/out/logs", help="default: %(default)s")
    arguments = parser.parse_args()
    ne0 = arguments.ne0 = arguments.ne0.resolve()
    arguments.out.mkdir(parents=True, exist_ok=True)
    ends = {name: generations(logs(arguments, name, it)) for name, it in KINDS.items()}
    print("| Choice | An oracle | A model |\n|---|---|---|")
    for name, (by_hand, learned, oracle) in {
        "Dropping a child": dropping(ne0, steps(logs(arguments, "all", []))),
        "Stopping": stopping(ne0, generations(logs(arguments, "long", LONG))),
        "Kinds of node": choosing({name: it.groupby(RUN).last() for name, it in ends.items()}),
    }.items():
        print(f"| {name} | {speed(by_hand - oracle)} | {speed(by_hand - learned)} |")


if __name__ == "__main__":
    main()
