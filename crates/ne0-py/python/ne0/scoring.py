"""Calling the user's fitness function, here or in an executor's workers."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, SupportsFloat, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ne0._native import Batch, Network

_SEEDS = 2**32

Score: TypeAlias = SupportsFloat | tuple[SupportsFloat, bool | np.bool_ | int | np.integer[Any]]
"""A fitness, alone or with whether it solves the task, or with the simulator steps that it took."""

Fitness: TypeAlias = Callable[[Network], Score] | Callable[[Network, int], Score]
"""On a noisy task it also gets the seed that all its randomness must come from."""


class Candidate(NamedTuple):
    """A network that needs a score, and the seed to score it with if the task is noisy."""

    network: Network
    seed: int


BatchFitness: TypeAlias = (
    Callable[[Batch], Iterable[Any]] | Callable[[Batch, list[int]], Iterable[Any]]
)
"""Scores many networks at once. On a noisy task it also gets a seed for each. It returns a `Score`
for each, or two arrays: the fitnesses, and the steps."""

Job: TypeAlias = tuple[Network, int, int | None]
"""A candidate, and after how many steps its episode may be cut."""


class Answer(NamedTuple):
    """A score as the engine takes it."""

    fitness: float
    solved: bool = False
    steps: int = 0
    """The simulator steps that it took."""
    rewards: NDArray[np.float64] | None = None
    inputs: Sequence[bytes] = ()
    """What the network saw in each episode, where inputs are watched."""


Scorer: TypeAlias = Callable[[Sequence[Job]], list[Answer]]


@runtime_checkable
class Client(Protocol):
    """The part of Dask's client that is used, so that Dask need not be imported."""

    def get_executor(self, **options: Any) -> Executor: ...

    def nthreads(self) -> dict[str, int]: ...


def as_executor(workers: Executor | Client) -> Executor:
    # Unless told otherwise, Dask hashes each call's arguments to look for an earlier result.
    return workers.get_executor(pure=False) if isinstance(workers, Client) else workers


def checked(score: Score) -> Answer:
    """What a fitness function returned, or an error that says what it may return."""
    fitness: Any = score
    more: object = False
    if isinstance(score, tuple) and len(score) == 2:
        fitness, more = score
    is_array = isinstance(fitness, np.ndarray)
    if fitness.size == 1 if is_array else hasattr(fitness, "__float__"):
        fitness = float(fitness.item() if is_array else fitness)
        if isinstance(more, bool | np.bool_):
            return Answer(fitness, bool(more))
        if isinstance(more, int | np.integer) and more >= 0:
            return Answer(fitness, steps=int(more))
    raise TypeError(
        "a score must be a number, a number and a bool, or a number and its steps as an int, "
        f"not {score!r}"
    )


@dataclass(frozen=True)
class Function:
    """A user's function as a scorer."""

    fitness: Callable[..., Any]
    noisy: bool = False
    batched: bool = False
    episodes: int = 1
    watches: bool = False

    def __call__(self, jobs: Sequence[Job]) -> list[Answer]:
        count = self.episodes
        if count == 1:
            return self._once([job[0] for job in jobs], [job[1] for job in jobs])
        networks = [copy(job[0]) for job in jobs for _ in range(count)]
        seeds = [(job[1] * count + at) % _SEEDS for job in jobs for at in range(count)]
        answers = self._once(networks, seeds)
        return [_pooled(answers[at : at + count]) for at in range(0, len(answers), count)]

    def _once(self, networks: list[Network], seeds: list[int]) -> list[Answer]:
        batch = Batch(networks) if self.batched else None
        networks = networks if batch is None else list(batch)
        for network in networks if self.watches else ():
            network._watch_inputs()
        rest = [seeds] if self.noisy else []
        scores = map(self.fitness, networks, *rest) if batch is None else self.fitness(batch, *rest)
        if not isinstance(scores, Iterable):
            raise TypeError(
                f"a batched fitness must return a score for each network, not {scores!r}"
            )
        shapes = [getattr(it, "shape", None) for it in scores] if isinstance(scores, tuple) else []
        if shapes == [(len(seeds),)] * 2:
            scores = zip(*scores, strict=True)
        answers = [checked(score) for score in scores]
        if len(answers) != len(seeds):
            raise ValueError(f"the fitness gave {len(answers)} scores for {len(seeds)} networks")
        return with_inputs(answers, networks) if self.watches else answers


def with_inputs(answers: Sequence[Answer], networks: Sequence[Network]) -> list[Answer]:
    """Where an answer has no steps, each run of its network counts as one."""
    found = []
    for answer, network in zip(answers, networks, strict=True):
        inputs, rows = network._take_inputs(answer.steps)
        found.append(answer._replace(inputs=[inputs], steps=answer.steps or rows or 1))
    return found


def _pooled(episodes: Sequence[Answer]) -> Answer:
    return Answer(
        sum(it.fitness for it in episodes) / len(episodes),
        all(it.solved for it in episodes),
        sum(it.steps for it in episodes),
        inputs=[inputs for it in episodes for inputs in it.inputs],
    )


class Spread:
    """Scores in an executor's workers, and gives what the scorer alone would."""

    # Dask grows an adaptive cluster only while it has more tasks than threads. So a round is cut into
    # tasks of about this many seconds, which still dwarfs what Dask spends on each.
    _TASK_SECONDS = 0.1

    def __init__(self, workers: Executor | Client, batches: int | None) -> None:
        self._workers, self._batches = workers, batches
        self._seconds_a_job = self._TASK_SECONDS

    def score(self, scorer: Scorer, jobs: Sequence[Job]) -> list[Answer]:
        """Of several errors, the first job's is raised."""
        count = min(self._batches or self._count(len(jobs)), len(jobs))
        bounds = [len(jobs) * index // count for index in range(count + 1)]
        executor = as_executor(self._workers)
        # As arguments, Dask before 2024.12 would take each job for a task and call its network.
        futures = [executor.submit(partial(_timed, scorer, jobs[a:b])) for a, b in pairwise(bounds)]
        try:
            parts = [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()
        self._seconds_a_job = sum(seconds for _, seconds in parts) / len(jobs)
        return [answer for answers, _ in parts for answer in answers]

    def _count(self, jobs: int) -> int:
        """Asked in every round, since a cluster grows and shrinks."""
        if isinstance(self._workers, Client):
            threads = sum(self._workers.nthreads().values())
            return max(threads, int(jobs * self._seconds_a_job / self._TASK_SECONDS), 1)
        # The standard pools have no public way to tell their size.
        return getattr(self._workers, "_max_workers", None) or os.cpu_count() or 1


def _timed(scorer: Scorer, jobs: Sequence[Job]) -> tuple[list[Answer], float]:
    started = time.perf_counter()
    answers = scorer(jobs)
    return answers, time.perf_counter() - started
