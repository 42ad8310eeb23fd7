"""Evolving a network for a fitness function or a built-in task."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import SupportsFloat, TypeAlias, Unpack

import numpy as np

from ne0._native import Network, Run, Task
from ne0.driver import Callback, drive, tell
from ne0.options import Options, Path, open_run
from ne0.result import Result
from ne0.scoring import (
    BatchFitness,
    Candidate,
    Client,
    Fitness,
    Function,
    Score,
    Scorer,
    Spread,
    checked,
    with_inputs,
)

Names: TypeAlias = int | Sequence[str]
"""How many there are, or the name of each."""

Bounds: TypeAlias = Sequence[float] | Sequence[Sequence[float]]
"""The lowest and the highest value of all outputs, or of each."""

_MOST_NAMES = 2**20


def evolve(
    fitness: Fitness | BatchFitness | str,
    *,
    inputs: Names | None = None,
    outputs: Names | None = None,
    bounds: Bounds | None = None,
    minimise: bool = False,
    noisy: bool = False,
    episodes: int | None = None,
    memory: bool = False,
    normalise: bool | None = None,
    batched: bool = False,
    validation: Callable[[Network], SupportsFloat] | None = None,
    name: str | None = None,
    executor: Executor | Client | None = None,
    batches: int | None = None,
    threads: int | None = None,
    data_dir: Path = "datasets",
    progress: bool | None = None,
    callback: Callback | None = None,
    **options: Unpack[Options],
) -> Result:
    """Evolves a network, and returns the best one with the run's records.

    Args:
        fitness: A function that scores a `Network`, or the name of a built-in task.
        inputs: The number of the network's inputs, or their names.
        outputs: The same for its outputs.
        bounds: The lowest and the highest value of the outputs, or such a pair for each.
        minimise: Whether a lower fitness is better.
        noisy: Whether the score is random. `fitness` then gets a seed as its second argument.
        episodes: How many seeds one score is the mean of. The search meets noise without this.
        memory: Whether the network keeps its state from one row to the next.
        normalise: Whether to scale the search to the inputs that the networks are given. By
            default it is for a simulator: with `bounds`, `episodes` or `steps`, or noisy with memory.
        batched: Whether `fitness` takes a `Batch` of networks, and returns a score for each.
        validation: A fitness on cases that `fitness` does not see. It then chooses the winner.
        name: What the report calls the task.
        executor: A `concurrent.futures` executor or a Dask client, to call `fitness` in.
        batches: Into how many calls a generation is split. The default is one for each worker.
        threads: The most threads for a built-in task. The default, or -1, is one for each core.
        data_dir: Where the names of Proben1 tasks are looked up.
        progress: Whether to show a bar. By default it shows in terminals and notebooks.
        callback: Gets a `Progress` after each generation, and stops the run by returning True.
        options: The seed, the budget and the other settings. See `ne0.options.Options`.
    """
    if isinstance(fitness, str):
        described = [inputs, outputs, minimise, noisy, memory, normalise, batched, validation, name]
        if any(described) or bounds is not None or episodes or executor or batches:
            raise TypeError(
                "a built-in task describes itself and is scored on threads of this process; "
                "to spread its runs over an executor, use ne0.repeat"
            )
        return run_in_rust(Task.named(fitness, data_dir), options, threads, progress, callback)
    if not callable(fitness) or inputs is None or outputs is None:
        raise TypeError("evolve needs a task's name, or a function with inputs= and outputs=")
    if threads is not None:
        raise TypeError("threads= is for built-in tasks; give a function an executor=")
    if episodes is not None and (episodes < 1 or not noisy):
        raise ValueError(f"episodes must be 1 or more and needs noisy=True, not {episodes}")
    flags = minimise, noisy, memory, bool(validation), normalise
    run = _open(name, inputs, outputs, bounds, episodes, *flags, options)
    scorer = Function(fitness, noisy, batched, episodes or 1)
    validator = Function(validation) if validation else None
    return drive_with(
        run, scorer, executor, batches, progress, callback, validator, bool(normalise)
    )


class Evolution:
    """A run whose networks the caller scores. It takes the arguments of `evolve` that describe
    the task and the search, and with the same scores it gives the same result."""

    def __init__(
        self,
        *,
        inputs: Names,
        outputs: Names,
        bounds: Bounds | None = None,
        minimise: bool = False,
        noisy: bool = False,
        memory: bool = False,
        normalise: bool | None = None,
        validation: bool = False,
        name: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        flags = minimise, noisy, memory, validation, normalise
        self._run = _open(name, inputs, outputs, bounds, None, *flags, options)
        self._must_see = bool(normalise)
        self._watched: list[Network] = []
        self.validating = False
        """Whether the last `ask` wants validation scores. That needs `validation=True`."""

    @property
    def done(self) -> bool:
        """Whether the task is solved or the budget is spent."""
        return self._run.done

    def ask(self) -> list[Candidate]:
        """What the next round needs scores for. An empty round must be told too."""
        jobs, self.validating = self._run.ask()
        self._watched = [network for network, _, _ in jobs if self._run.watches]
        for network in self._watched:
            network._watch_inputs()
        return [Candidate(network, seed) for network, seed, _ in jobs]

    def tell(self, scores: Iterable[Score]) -> None:
        """Plays the round with a score for each candidate, in their order."""
        answers = [checked(each) for each in scores]
        if len(answers) == len(self._watched):
            answers = with_inputs(answers, self._watched)
        tell(self._run, answers, self._must_see)

    def result(self) -> Result:
        """The best so far. With `out=`, this also writes the run's folder."""
        try:
            return Result(**self._run.result())
        finally:
            self._run.release()


def run_in_rust(
    task: Task,
    options: Options,
    threads: int | None,
    progress: bool | None,
    callback: Callback | None = None,
) -> Result:
    """A whole run of a task that needs no Python."""
    threads = None if threads == -1 else threads
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, or -1 for all, not {threads}")
    run = open_run(task, options)
    return drive(run, lambda: run.advance(threads, callback is not None), progress, callback)


def drive_with(
    run: Run,
    scorer: Scorer,
    executor: Executor | Client | None,
    batches: int | None,
    progress: bool | None,
    callback: Callback | None,
    validator: Scorer | None = None,
    must_see: bool = False,
) -> Result:
    """Takes a run to its end by ask and tell."""
    spread = None if executor is None else Spread(executor, batches)

    def step() -> None:
        if batches is not None and batches < 1:
            raise ValueError(f"batches must be 1 or more, not {batches}")
        jobs, validating = run.ask()
        score = replace(scorer, watches=run.watches) if isinstance(scorer, Function) else scorer
        score = validator if validator and validating else score
        answers = [] if not jobs else spread.score(score, jobs) if spread else score(jobs)
        tell(run, answers, must_see)

    return drive(run, step, progress, callback)


def _open(
    name: str | None,
    inputs: Names,
    outputs: Names,
    bounds: Bounds | None,
    episodes: int | None,
    minimise: bool,
    noisy: bool,
    memory: bool,
    validation: bool,
    normalise: bool | None,
    options: Options,
) -> Run:
    if noisy and validation:
        raise TypeError("under noise, fresh seeds choose the winner; give noisy= or validation=")
    if options.get("max_failures") is not None and not noisy:
        raise TypeError("max_failures is a share of seeds, so it needs noisy=True")
    input_names, names = _named(inputs, "inputs", "x"), _named(outputs, "outputs", "y")
    is_simulator = any(it is not None for it in (bounds, episodes, options.get("steps")))
    task = Task.own(
        name or "Python task",
        input_names,
        names,
        bounds=None if bounds is None else _pairs(bounds, len(names)),
        episodes=(episodes or 1) if is_simulator else None,
        minimise=minimise,
        noisy=noisy,
        memory=memory,
        validation=validation,
        normalise=(is_simulator or (noisy and memory)) if normalise is None else normalise,
    )
    return open_run(task, options)


def _pairs(bounds: Bounds, count: int) -> list[list[float]]:
    pairs = np.asarray(bounds, float)
    pairs = np.tile(pairs, (count, 1)) if pairs.shape == (2,) else pairs
    if pairs.shape != (count, 2) or not np.all(np.isfinite(pairs) & (np.diff(pairs) > 0)):
        raise ValueError(
            f"bounds must be a finite (low, high), or one for each of {count} outputs, not {bounds}"
        )
    return [list(pair) for pair in pairs.tolist()]


def _named(names: Names, what: str, letter: str) -> list[str]:
    if isinstance(names, Iterable) and not isinstance(names, str):
        return [str(name) for name in names]
    if not isinstance(names, int | np.integer) or not 1 <= names <= _MOST_NAMES:
        raise ValueError(f"{what} must be names or a count from 1 to {_MOST_NAMES}, not {names!r}")
    return [f"{letter}{index}" for index in range(names)]
