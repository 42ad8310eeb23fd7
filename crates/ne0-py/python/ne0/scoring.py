"""Calling the user's fitness function, here or in an executor's workers."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, SupportsFloat, TypeAlias, runtime_checkable

import numpy as np

from ne0._native import Network

Score: TypeAlias = SupportsFloat | tuple[SupportsFloat, bool | np.bool_]
"""A fitness, or a fitness and whether it solves the task."""

Fitness: TypeAlias = Callable[[Network], Score] | Callable[[Network, int], Score]
"""On a noisy task it also gets the seed that all its randomness must come from."""


class Candidate(NamedTuple):
    """A network that needs a score, and the seed to score it with if the task is noisy."""

    network: Network
    seed: int


class Answer(NamedTuple):
    """A score as the engine takes it."""

    fitness: float
    solved: bool = False
    steps: int = 0
    """The simulator steps that it took."""


Scorer: TypeAlias = Callable[..., Score | Answer]


@runtime_checkable
class Client(Protocol):
    """The part of Dask's client that is used, so that Dask need not be imported."""

    def get_executor(self, **options: Any) -> Executor: ...

    def nthreads(self) -> dict[str, int]: ...


def as_executor(workers: Executor | Client) -> Executor:
    # Unless told otherwise, Dask hashes each call's arguments to look for an earlier result.
    return workers.get_executor(pure=False) if isinstance(workers, Client) else workers


def checked(score: Score | Answer) -> Answer:
    """What a fitness function returned, or an error that says what it may return."""
    if isinstance(score, Answer):
        return score
    fitness: Any = score
    solved: object = False
    if isinstance(score, tuple) and len(score) == 2:
        fitness, solved = score
    is_number = (
        fitness.size == 1 if isinstance(fitness, np.ndarray) else hasattr(fitness, "__float__")
    )
    if not is_number or not isinstance(solved, bool | np.bool_):
        raise TypeError(f"a score must be a number, or a number and a bool, not {score!r}")
    return Answer(
        float(fitness.item() if isinstance(fitness, np.ndarray) else fitness), bool(solved)
    )


def score(fitness: Scorer, noisy: bool, candidates: Sequence[Candidate]) -> list[Answer]:
    """Scores the candidates in turn."""
    return [
        checked(fitness(network, seed) if noisy else fitness(network))
        for network, seed in candidates
    ]


def score_in_batches(
    fitness: Scorer,
    noisy: bool,
    candidates: Sequence[Candidate],
    workers: Executor | Client,
    batches: int | None,
) -> list[Answer]:
    """Gives what `score` gives. Of several errors, the first candidate's is raised."""
    if not candidates:
        return []
    count = min(batches or _count(workers), len(candidates))
    bounds = [len(candidates) * index // count for index in range(count + 1)]
    executor = as_executor(workers)
    futures = [executor.submit(score, fitness, noisy, candidates[a:b]) for a, b in pairwise(bounds)]
    try:
        return [scored for future in futures for scored in future.result()]
    finally:
        for future in futures:
            future.cancel()


def _count(workers: Executor | Client) -> int:
    """Asked in every round, since a cluster grows and shrinks."""
    if isinstance(workers, Client):
        return sum(workers.nthreads().values()) or 1
    # The standard pools have no public way to tell their size.
    return getattr(workers, "_max_workers", None) or os.cpu_count() or 1
