"""Measures `ne0 fit --sequence` beside jax-sysid and SysIdentPy, and prints Markdown.

    cargo build --release && pip install -r experiments/dynamics/requirements.txt
    python experiments/dynamics/run.py DATA

DATA has a folder for each benchmark, as `experiments/README.md` describes. Results are kept, so a rerun
measures only what is missing. Times are CPU time on one core. ne0's is its whole process.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import peers
from suites import BENCHMARKS, Benchmark, read

ROOT = Path(__file__).resolve().parents[2]
FIRST_SEED = 100
SEEDS = {"ne0": 5, "jax-sysid": 5, "SysIdentPy": 1, "race": 5}

Result = dict[str, Any]


def ne0(program: Path, benchmark: Benchmark, data: Path, seed: int, *flags: str) -> Result:
    def call(*arguments: object) -> str:
        return subprocess.run(
            [program, *map(str, arguments)], check=True, capture_output=True, text=True
        ).stdout

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryDirectory() as folder:
        run, files, start = Path(folder, "run"), benchmark.paths(data, benchmark.training), spent()
        options = f"--target y --sequence --json --threads 1 --seed {seed}".split()
        summary = json.loads(call("fit", *files, *options, *flags, "--out", run))
        seconds, errors = spent() - start, []
        for test in benchmark.paths(data, benchmark.tests):
            found = call("predict", run, test, "--warm-up", benchmark.warm_up).split()[1:]
            errors.append(benchmark.error(read(test)[1], np.array(found, dtype=np.float64)))
    return {
        "errors": errors,
        "size": summary["edges"],
        "seconds": seconds,
        "stopped": summary["stopped"],
    }


def race(
    program: Path, at: int, goal: float, benchmark: Benchmark, data: Path, seed: int
) -> Result:
    """The first of ever longer fits whose error on a test is at most the goal, or the whole fit."""
    generations = 1
    while True:
        flags = f"--set stop.generations={generations} --set stop.stall=60 --set stop.work=700"
        result = ne0(program, benchmark, data, seed, *flags.split())
        result["reached"] = result["errors"][at] <= goal
        if result["reached"] or result["stopped"] != "generations":
            return result
        generations *= 2


def kept(out: Path, label: str, method: str, measure: Callable[[int], Result]) -> list[Result]:
    results = []
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS[method]):
        path = out / f"{label} {method} {seed}.json"
        if not path.exists():
            path.write_text(json.dumps(measure(seed)))
        results.append(json.loads(path.read_text()))
    return results


def describe(results: list[Result]) -> str:
    """The median error with its range, the size and the time."""
    errors = [it["error"] for it in results]
    spread = f" ({min(errors):.3g} to {max(errors):.3g})" if len(errors) > 1 else ""
    size, seconds = (median(it[key] for it in results) for key in ("size", "seconds"))
    return f"{median(errors):.3g}{spread}; {size:.0f}; {seconds:.2g} s"


def cell(method: str, benchmark: Benchmark, at: int, arguments: argparse.Namespace) -> str:
    out, data, label = arguments.out, arguments.data, f"{benchmark.folder} {benchmark.tests[at]}"
    paths = (
        benchmark.paths(data, benchmark.training)[at],
        benchmark.paths(data, benchmark.tests)[at],
    )
    if method == "ne0":
        runs = kept(out, benchmark.folder, method, partial(ne0, arguments.ne0, benchmark, data))
        return describe([it | {"error": it["errors"][at]} for it in runs])
    if method == "SysIdentPy":
        return describe(kept(out, label, method, partial(peers.sysidentpy, benchmark, paths)))
    # As a user would, this takes the start with the lowest training loss.
    starts = kept(out, label, "jax-sysid", partial(peers.jax_sysid, benchmark, paths))
    best = min(starts, key=lambda it: it["loss"])
    if method == "jax-sysid":
        return describe([best])
    runs = kept(
        out, label, method, partial(race, arguments.ne0, at, best["error"], benchmark, data)
    )
    share = median(it["seconds"] for it in runs) / best["seconds"]
    return f"{share:.2g}; {sum(it['reached'] for it in runs)} of {len(runs)}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, folders = parser.add_argument, [it.folder for it in BENCHMARKS]
    add("data", type=Path)
    add("--methods", nargs="+", choices=list(SEEDS), default=list(SEEDS), help="default: all")
    add("--sets", nargs="+", choices=folders, default=folders, help="default: all")
    add("--ne0", type=Path, default=ROOT / "target/release/ne0", help="default: %(default)s")
    add("--out", type=Path, default=ROOT / "experiments/out/dynamics", help="default: %(default)s")
    arguments = parser.parse_args()
    # JAX would spread over all cores, and count their idle spinning.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    arguments.out.mkdir(parents=True, exist_ok=True)
    print("| Test |", " | ".join(arguments.methods), "|\n|---|" + "---|" * len(arguments.methods))
    for benchmark in (it for it in BENCHMARKS if it.folder in arguments.sets):
        for at, test in enumerate(benchmark.tests):
            cells = " | ".join(cell(it, benchmark, at, arguments) for it in arguments.methods)
            print(f"| {benchmark.folder} {test}, {benchmark.unit} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
