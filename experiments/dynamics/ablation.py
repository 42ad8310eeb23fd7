"""Takes one part at a time from the search on recordings, and prints Markdown.

    python experiments/dynamics/ablation.py

It runs on the plants of `plants.py`, on none of which a benchmark's figure is reported.
"""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import plants

ROOT = Path(__file__).resolve().parents[2]
WARM_UP = 50
VARIANTS = {
    "+State": 'operators=["train","grow","wire","delay","prune"]',
    "Delay": 'operators=["train","grow","wire","add-state","prune"]',
    "Further starts": "restarts=0",
    "Tanh": 'activations=["silu","relu"]',
    "SiLU": 'activations=["tanh","relu"]',
    "ReLU": 'activations=["tanh","silu"]',
}


def error(program: Path, folder: Path, seed: int, *flags: str) -> float:
    """The free-run RMSE on the plant's test file, in deviations of its targets."""

    def call(*arguments: object) -> str:
        command = [str(it) for it in (program, *arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    test = np.genfromtxt(folder / "test.csv", delimiter=",", names=True)
    targets = [name for name in test.dtype.names or () if name.startswith("y")]
    options = [f"--target={name}" for name in targets] + ["--sequence", "--json", "--force"]
    call("fit", folder / "train.csv", *options, "--seed", seed, *flags, "--out", folder / "run")
    lines = call("predict", folder / "run", folder / "test.csv", "--warm-up", WARM_UP).split()
    found = np.array(list(csv.reader(lines[1:])), dtype=np.float64)
    measured = np.column_stack([test[name] for name in targets])
    return float(np.sqrt(np.mean(((found - measured) / measured.std(axis=0))[WARM_UP:] ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, names = parser.add_argument, list(plants.PLANTS)
    add("--plants", nargs="+", choices=names, default=names, help="default: all")
    add("--seeds", type=int, default=2, help="for each plant, each with a log of its own")
    add("--ne0", type=Path, default=ROOT / "target/release/ne0", help="default: %(default)s")
    arguments = parser.parse_args()
    ratios: dict[str, list[float]] = {part: [] for part in VARIANTS}
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.plants:
            for seed in range(100, 100 + arguments.seeds):
                plants.write(Path(temporary), name, seed)
                case = arguments.ne0, Path(temporary, name), seed
                whole = error(*case)
                for part, setting in VARIANTS.items():
                    ratios[part].append(error(*case, "--set", setting) / whole)
    print("| Without | Error ÷ the whole search's: median | Geometric mean | Worse in |")
    print("|---|---|---|---|")
    for part, found in ratios.items():
        middle, worse = np.exp(np.mean(np.log(found))), sum(it > 1 for it in found)
        print(f"| {part} | {np.median(found):.2f} | {middle:.2f} | {worse} of {len(found)} |")


if __name__ == "__main__":
    main()
