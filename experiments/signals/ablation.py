"""Takes one part at a time from the search on signals, and prints Markdown.

    python experiments/signals/ablation.py DATA

It runs on the tuning sets of `suites.py`, which hold no test rows of the reported ones.
"""

import argparse
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import methods
from run import ROOT
from suites import TUNING

SHARES = ["mixtures", "resonators", "extremes", "squares", "ramps", "clocks", "exaggeration"]
VARIANTS = {
    "All parts": "restarts=0",
    "Without Retune": 'operators=["add-filter","wire","prune"]',
    "Without Wire": 'operators=["add-filter","retune","prune"]',
    "With Grow": 'operators=["add-filter","retune","grow","wire","prune"]',
    **{f"Without {part}": f"filters.{part}=0" for part in SHARES},
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, names = parser.add_argument, list(TUNING)
    add("data", type=Path)
    add("--sets", nargs="+", choices=names, default=names, help="default: all")
    add("--seeds", type=int, nargs="+", default=[100], help="default: %(default)s")
    add("--part", type=int, nargs="+", default=range(1, len(VARIANTS)), help="by its row, from 1")
    add("--ne0", type=Path, default=ROOT / "target/release/ne0", help="default: %(default)s")
    arguments = parser.parse_args()
    variants = [list(VARIANTS)[at] for at in (0, *arguments.part)]
    errors: dict[str, dict[str, list[float]]] = {it: defaultdict(list) for it in variants}
    for name in arguments.sets:
        with TemporaryDirectory() as folder:
            case = TUNING[name](arguments.data, Path(folder))
            for variant, seed in product(variants, arguments.seeds):
                flags = "--set", VARIANTS[variant]
                found = methods.measure("ne0", arguments.ne0, case, seed, *flags)
                errors[variant][name.split("-")[0]].append(100 - found["right"])
    means = {it: {name: mean(folds) for name, folds in errors[it].items()} for it in variants}
    print("| Search | Mean error in % | Sets that lose; gain over a point | The worst loss |")
    print("|---|---|---|---|")
    for variant, found in means.items():
        losses = {name: error - means[variants[0]][name] for name, error in found.items()}
        worst = max(losses, key=losses.__getitem__)
        counts = (str(sum(sign * it > 1 for it in losses.values())) for sign in (1, -1))
        row = variant, f"{mean(found.values()):.1f}", "; ".join(counts)
        print("|", " | ".join(row), f"| {losses[worst]:.1f} points on {worst} |")


if __name__ == "__main__":
    main()
