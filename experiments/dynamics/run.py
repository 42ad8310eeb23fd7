"""Measures `ne0 fit --sequence` beside jax-sysid and SysIdentPy, and prints Markdown.

    cargo build --release && pip install -r experiments/dynamics/requirements.txt
    python experiments/dynamics/run.py DATA

DATA has a folder for each benchmark, as `docs/dynamics.md` describes. Results are kept, so a rerun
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
SEEDS = {"ne0": 5, "jax-sysid": 3, "SysIdentPy": 1, "race": 5}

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


def race(program: Path, goal: list[float], benchmark: Benchmark, data: Path, seed: int) -> Result:
    """The first of ever longer fits whose errors are at most the goal's, or else the whole fit."""
    generations = 1
    while True:
        result = ne0(
            program,
            benchmark,
            data,
            seed,
            "--set",
            f"stop.generations={generations}",
            "--set",
            "stop.stall=60",
            "--set",
            "stop.work=700",
        )
        result["reached"] = all(
            own <= theirs for own, theirs in zip(result["errors"], goal, strict=True)
        )
        if result["reached"] or result["stopped"] != "generations":
            return result
        generations *= 2


def kept(
    out: Path, name: str, measure: Callable[..., Result], benchmark: Benchmark, data: Path
) -> list[Result]:
    results = []
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS[name]):
        path = out / f"{benchmark.folder} {name} {seed}.json"
        if not path.exists():
            path.write_text(json.dumps(measure(benchmark, data, seed)))
        results.append(json.loads(path.read_text()))
    return results


def describe(results: list[Result], at: int) -> str:
    """The median error with its range, the size and the time."""
    errors = [it["errors"][at] for it in results]
    spread = f" ({min(errors):.3g} to {max(errors):.3g})" if len(errors) > 1 else ""
    size, seconds = (median(it[key] for it in results) for key in ("size", "seconds"))
    return f"{median(errors):.3g}{spread}; {size:.0f}; {seconds:.2g} s"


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
        measured = partial(kept, arguments.out, benchmark=benchmark, data=arguments.data)
        for at, test in enumerate(benchmark.tests):
            cells = []
            for method in arguments.methods:
                if method == "ne0":
                    cells.append(describe(measured(method, partial(ne0, arguments.ne0)), at))
                elif method == "SysIdentPy":
                    cells.append(describe(measured(method, peers.sysidentpy), at))
                else:
                    # As a user would, this takes the start with the lowest training loss.
                    best = min(measured("jax-sysid", peers.jax_sysid), key=lambda it: it["loss"])
                    if method == "jax-sysid":
                        cells.append(describe([best], at))
                        continue
                    runs = measured(method, partial(race, arguments.ne0, best["errors"]))
                    share = median(it["seconds"] for it in runs) / best["seconds"]
                    cells.append(f"{share:.2g}; {sum(it['reached'] for it in runs)} of {len(runs)}")
            print(
                f"| {benchmark.folder} {test}, {benchmark.unit} |",
                " | ".join(cells),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
