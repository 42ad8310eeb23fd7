"""The keywords that every kind of run takes, and how they open one."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict
from weakref import WeakSet

import numpy as np

from ne0._native import Network, Run, Task

Path: TypeAlias = str | PathLike[str]
Preset: TypeAlias = Literal["adaptive", "paper"]
Effort: TypeAlias = Literal["normal", "high"]
Operator: TypeAlias = Callable[[Network, np.random.Generator], Network | None]
"""Makes a child of a network with the given randomness, or returns `None` to leave it as it is."""


class Options(TypedDict, total=False):
    """The command line's flags as keywords. `None` is the same as leaving one out."""

    seed: int | None
    """Fixes every bit of the result. The default is 1."""
    preset: Preset | None
    effort: Effort | None
    """On a table, "high" merges several searches and boosts the result."""
    config: Path | None
    """A TOML file of changes to the preset, such as a run's config.toml."""
    settings: Mapping[str, Any] | None
    """Changes to keys of config.toml, nested or dotted: `{"population": 50}`."""
    generations: int | None
    evaluations: int | None
    steps: int | None
    seconds: float | None
    """Any of these four replaces the whole earlier budget."""
    target: float | None
    """A fitness that is good enough."""
    max_failures: float | None
    """Under noise, the share of seeds on which the winner may fail, with NaN or an infinity."""
    max_edges: int | None
    max_inputs: int | None
    """The most edges, and on a data set the most columns, that a network may have."""
    max_bytes: int | None
    """On a data set, the most flash that the `i16` export may take on a Cortex-M0."""
    prior: Path | None
    """A file that `learn` wrote. Data sets make no use of it."""
    weight_mutation: Path | None
    """A formula such as "WEIGHT + RAND", or the `pathlib.Path` of a file that holds one."""
    start: Network | None
    """A network that the search begins at."""
    operators: Mapping[str, Operator] | None
    """Mutation operators of your own, by name, in addition to the preset's."""
    out: Path | None
    """A folder for checkpoints, the model, the logs and the report."""
    force: bool
    """Whether to replace an earlier run in `out`."""
    resume: bool
    """Whether to go on with the run in `out`."""


def open_run(task: Task, options: Options) -> Run:
    """A new or resumed run."""
    if unknown := options.keys() - Options.__optional_keys__:
        name, known = min(unknown), ", ".join(Options.__annotations__)
        ours = {"minimize": "minimise", "normalize": "normalise"}.get(name)
        hint = f"ne0 spells it {ours}" if ours else f"there are {known}"
        raise TypeError(f"there is no option {name!r}; {hint}")
    seed, out = options.get("seed"), options.get("out")
    # The working directory may change during the run.
    out = None if out is None else os.path.abspath(out)
    if seed is not None and not 0 <= seed < 2**64:
        raise ValueError(f"seed must be from 0 to 2**64 - 1, not {seed}")
    if isinstance(options.get("start"), str | PathLike):
        raise TypeError("start must be a network, such as ne0.Network.load(path) gives")
    if not options.get("resume"):
        start, force = options.get("start"), options.get("force", False)
        run = Run.begin(task, changes(options), 1 if seed is None else seed, start, out, force)
    elif out is None or options.get("force"):
        raise TypeError("resume=True needs out=, the folder of the run, and excludes force=True")
    else:
        run = Run.resume(task, changes(options), seed, out)
    _open_runs.add(run)
    try:
        for name, operator in (options.get("operators") or {}).items():
            run.add_operator(name, partial(_mutate, operator))
    except Exception:
        run.release()
        raise
    return run


def _mutate(operator: Operator, network: Network, seed: int) -> Network | None:
    child = operator(network, np.random.default_rng(seed))
    if not isinstance(child, Network | None):
        raise TypeError(f"an operator must return a network or None, not {child!r}")
    return child


_open_runs: WeakSet[Run] = WeakSet()


def _disown_runs() -> None:
    """A pool's workers can outlive a killed parent, and must not keep its folders locked."""
    for run in _open_runs:
        # Raised for a run that another thread was stepping.
        with suppress(RuntimeError):
            run.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_runs)


def changes(options: Options) -> dict[str, Any]:
    """What Rust makes a run's settings from."""
    formula = options.get("weight_mutation")
    keywords = {
        "preset": options.get("preset"),
        "effort": options.get("effort"),
        "weight_mutation": formula if isinstance(formula, str) else None,
        "max_failures": options.get("max_failures"),
        "max_edges": options.get("max_edges"),
        "max_inputs": options.get("max_inputs"),
        "max_bytes": options.get("max_bytes"),
        "stop.generations": options.get("generations"),
        "stop.evaluations": options.get("evaluations"),
        "stop.steps": _whole(options.get("steps")),
        "stop.seconds": options.get("seconds"),
        "stop.target": options.get("target"),
    }
    given = {key: value for key, value in keywords.items() if value is not None}
    return {
        "config": options.get("config"),
        "arguments": _json({**(options.get("settings") or {}), **given}),
        "formula_file": None if isinstance(formula, str) else formula,
        "prior": options.get("prior"),
    }


def _whole(count: float | None) -> float | None:
    """Budgets of steps are usually written as 1e6."""
    return int(count) if isinstance(count, float) and count.is_integer() else count


def _json(settings: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        if not isinstance(value, np.generic | np.ndarray):
            raise TypeError(f"a setting cannot be {value!r}")
        return value.tolist()

    try:
        return json.dumps(dict(settings), default=plain, allow_nan=False)
    except ValueError as error:
        raise ValueError(f"settings must be finite: {settings}") from error
