"""Whole runs over many seeds."""

import os
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, as_completed
from functools import partial
from typing import Any

from ne0.driver import progress_bar
from ne0.options import Path
from ne0.result import Result
from ne0.scoring import Client, as_executor


def repeat(
    evolve: Callable[..., Result],
    /,
    *arguments: Any,
    seeds: Iterable[int],
    executor: Executor | Client | None = None,
    out: Path | None = None,
    progress: bool | None = None,
    **keywords: Any,
) -> list[Result]:
    """Calls `evolve` or `evolve_gym` once for each seed, and returns the results in that order.

    An executor gets one whole run a call. With `out`, each run has the subfolder `seed-N`. After
    Ctrl-C, the results that have arrived are returned.
    """
    seeds = list(seeds)
    if len(set(seeds)) < len(seeds):
        raise ValueError(f"a seed is given twice in {seeds}")
    if "seed" in keywords:
        raise TypeError("repeat takes seeds=, not seed=")

    def call(seed: int) -> Callable[[], Result]:
        folder = None if out is None else os.path.join(out, f"seed-{seed}")
        own = dict(keywords)
        if folder is not None and not _has_begun(folder):
            # An interruption came before this seed's first checkpoint.
            own.pop("resume", None)
        return partial(evolve, *arguments, **own, seed=seed, out=folder, progress=False)

    futures = [as_executor(executor).submit(call(seed)) for seed in seeds] if executor else []
    arrivals = (
        (future.result() for future in as_completed(futures))
        if executor
        else (call(seed)() for seed in seeds)
    )
    results: dict[int, Result] = {}
    try:
        for result in progress_bar(progress, iterable=arrivals, total=len(seeds), unit="run"):
            results[result.seed] = result
            if result.stopped is None:
                break
    except KeyboardInterrupt:
        if not results:
            raise
        warnings.warn(f"interrupted after {len(results)} of {len(seeds)} runs", stacklevel=2)
    finally:
        for future in futures:
            future.cancel()
    return [results[seed] for seed in seeds if seed in results]


def _has_begun(folder: str) -> bool:
    return os.path.isdir(folder) and any(it != ".ne0-writing" for it in os.listdir(folder))
