"""Measures `ne0 fit --sequence` on signals beside a forest and MiniRocket, and prints Markdown.

    cargo build --release && pip install -r experiments/signals/requirements.txt
    python experiments/signals/run.py DATA

DATA has the folders that `experiments/README.md` names. It needs cc, and arm-none-eabi-gcc with
newlib. Times are CPU time on one core. ne0's is its whole process.
"""

import argparse
import os
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import methods
from methods import Result
from suites import ARCHIVES, REPORTED

ROOT = Path(__file__).resolve().parents[2]
METHODS = ["ne0", "forest", "minirocket"]


def describe(results: list[Result], score: str) -> str:
    """The median score with its range, the most bytes of flash and RAM, and the median time."""
    scores, digits = [it[score] for it in results], 3 if score == "f1" else 1
    text = f"{median(scores):.{digits}f} ({min(scores):.{digits}f} to {max(scores):.{digits}f})"
    if "flash" in results[0]:
        text += "; {:,} + {:,}".format(
            *(max(it[key] for it in results) for key in ("flash", "ram"))
        )
    return f"{text}; {median(it['seconds'] for it in results):.2g} s"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, names = parser.add_argument, list(REPORTED)
    add("data", type=Path)
    add("--methods", nargs="+", choices=METHODS, default=METHODS, help="default: all")
    add("--sets", nargs="+", choices=names, default=names, help="default: all")
    add("--seeds", type=int, default=5, help="from 100 on; default: %(default)s")
    add("--ne0", type=Path, default=ROOT / "target/release/ne0", help="default: %(default)s")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| Set |", " | ".join(arguments.methods), "|\n|---|" + "---|" * len(arguments.methods))
    of_archives: dict[str, list[float]] = {method: [] for method in arguments.methods}
    estimates = []
    for name in arguments.sets:
        with TemporaryDirectory() as folder:
            case, cells = REPORTED[name](arguments.data, Path(folder)), []
            for method in arguments.methods:
                results = [
                    methods.measure(method, arguments.ne0, case, seed)
                    for seed in range(100, 100 + arguments.seeds)
                ]
                cells.append(describe(results, "f1" if name == "HAPT" else "right"))
                estimates += [it["estimate"] / it["flash"] for it in results if "estimate" in it]
                if name in ARCHIVES:
                    of_archives[method].append(median(it["right"] for it in results))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    if set(ARCHIVES) <= set(arguments.sets):
        means = (f"{mean(it):.1f}" for it in of_archives.values())
        print("| Mean of the last four |", " | ".join(means), "|")
    if estimates:
        low, middle, high = min(estimates), median(estimates), max(estimates)
        print(f"\nEstimated ÷ linked flash: {middle:.2f} ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
