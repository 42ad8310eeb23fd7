"""Measures `ne0 fit` beside its peers on public tables, and prints a summary in Markdown.

    cargo build --release
    cargo xtask fetch-data uci
    pip install --no-deps -r experiments/tables/requirements.txt
    python experiments/tables/run.py

Each measurement is stored as it finishes, and a rerun goes on where the last one stopped.
"""

import os

# One thread for BLAS and OpenMP, which read these when they are loaded.
os.environ.update(
    OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1"
)

import argparse
import sys
from itertools import groupby, product
from pathlib import Path

import race
import results
import suites
from commands import CommandError
from methods import METHODS, measure
from results import Key
from suites import ROOT, TABLES, UCI_FOLDER, UCI_SPLITS
from summary import summary


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    tables = [table for names in TABLES.values() for table in names]
    add("--suites", nargs="+", choices=list(TABLES), default=list(TABLES), help="default: all")
    add("--methods", nargs="+", choices=METHODS["uci"], default=METHODS["uci"], help="default: all")
    add("--tables", nargs="+", choices=tables, default=tables, metavar="TABLE", help="default: all")
    add(
        "--splits",
        type=int,
        choices=range(1, UCI_SPLITS + 1),
        default=5,
        metavar="N",
        help=f"how many of UCI's {UCI_SPLITS} splits (default: 5)",
    )
    add("--ne0", type=Path, default=ROOT / "target/release/ne0", help="default: %(default)s")
    add("--out", type=Path, default=ROOT / "experiments/out/tables", help="default: %(default)s")
    add(
        "--race",
        action="store_true",
        help="also time ne0 to the dense network's and Operon's error",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--fresh", action="store_true", help="measure what is selected again")
    mode.add_argument("--summary", action="store_true", help="measure nothing")
    return parser


def selected(arguments: argparse.Namespace) -> list[Key]:
    """A split's methods are neighbours, so that they are timed under the same load."""
    return [
        Key(suite, table, split, method)
        for suite, tables in TABLES.items()
        if suite in arguments.suites
        for table in tables
        if table in arguments.tables
        for split in range(suites.split_count(suite, arguments.splits))
        for method in METHODS[suite]
        if method in arguments.methods
    ]


def require_files(keys: list[Key], ne0: Path) -> None:
    if any(key.method.startswith("ne0") for key in keys) and not ne0.is_file():
        sys.exit(f"There is no {ne0}. Run `cargo build --release`, or pass --ne0.")
    if any(key.suite == "uci" and not (UCI_FOLDER / key.table).is_dir() for key in keys):
        sys.exit("The UCI tables are missing. Run `cargo xtask fetch-data uci`.")


def measure_all(keys: list[Key], ne0: Path, store: Path) -> int:
    """Returns how many failed. A failure is not stored, so a rerun tries it again."""
    failures = 0
    for (suite, table, index), group in groupby(keys, lambda k: (k.suite, k.table, k.split)):
        split = suites.load(suite, table, index)
        for key in group:
            try:
                run = measure(key.method, split, ne0)
            except CommandError as error:
                failures += 1
                outcome = f"FAILED: {error}"
            else:
                results.add(store, key, run)
                outcome = f"error {run.error:.4g} in {run.cpu_seconds:.2f} s"
            print(f"{table} {index} {key.method}: {outcome}", file=sys.stderr)
    return failures


def run_races(tables: set[tuple[str, str]], ne0: Path, store: Path) -> int:
    """Measures one rung after another, on each table until ne0 has arrived."""
    for (suite, table), rival in product(sorted(tables), race.RIVALS):
        while (
            isinstance(keys := race.climb(results.read(store), suite, table, rival), list) and keys
        ):
            if failures := measure_all(keys, ne0, store):
                return failures
    return 0


def main() -> None:
    arguments = argument_parser().parse_args()
    store, ne0 = arguments.out / "results.jsonl", arguments.ne0.resolve()
    failures = 0
    if not arguments.summary:
        keys, stored = selected(arguments), results.read(store)
        if not keys:
            sys.exit("None of those methods runs on those suites and tables.")
        pending = [key for key in keys if arguments.fresh or key not in stored]
        require_files(pending, ne0)
        # Discarded first, so that an interrupted --fresh leaves no old figure among the new.
        results.discard(store, [key for key in pending if key in stored])
        failures = measure_all(pending, ne0, store)
        if arguments.race:
            tables = {(key.suite, key.table) for key in keys}
            rungs = [key for key in stored if "@" in key.method and key[:2] in tables]
            results.discard(store, rungs if arguments.fresh else [])
            failures += run_races(tables, ne0, store)
    text = summary(results.read(store))
    print(text, end="")
    if store.exists():
        (arguments.out / "summary.md").write_text(text, encoding="utf-8")
    if failures:
        sys.exit(f"Measurements that failed: {failures}")


if __name__ == "__main__":
    main()
