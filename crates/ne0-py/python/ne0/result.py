"""What a run has found, and the files that can be made from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from ne0 import _native
from ne0.options import Path


class FrontMember(NamedTuple):
    """One network of a Pareto front."""

    network: _native.Network
    edges: int
    columns: list[str]
    """The inputs that it reads."""
    fitness: float
    validation: float | None
    """Its RMSE, or its loss for classes, counts and quantiles, on rows it had not learned yet."""
    test: float | None
    """Its RMSE, or its percentage of wrong classes, on the test rows if there are any."""


@dataclass(frozen=True, eq=False)
class Result:
    """The winner of a run and the records of how it was found. It can be pickled."""

    network: _native.Network
    fitness: float
    """On a noisy task that has run to its end, the mean over fresh seeds on which it did not fail."""
    interval: tuple[float, float] | None
    """Under noise, the 95% interval of that mean."""
    failures: float | None
    """Under noise, the share of those seeds on which the winner's score was NaN or infinite."""
    failure_bound: float | None
    """The share that those seeds prove it to stay under, at 95% confidence."""
    max_failures: float | None = field(repr=False)
    """The limit that the run had on that share."""
    solved: bool
    """Whether it solves the task or reaches the target, and has failed on no seed or within the limit."""
    stopped: (
        Literal[
            "solved",
            "generations",
            "evaluations",
            "time",
            "frozen",
            "stalled",
            "work",
            "steps",
            "callback",
        ]
        | None
    )
    """Why the run ended, or `None` if it was interrupted."""
    seed: int
    generations: int
    evaluations: int
    non_finite: int
    """How many scores of the whole search were NaN or infinite."""
    test_error: float | None
    """On a Proben1 task with classes, the percentage of test rows that the winner gets wrong."""
    history: dict[str, NDArray[Any]] = field(repr=False)
    """The columns of history.csv: a row for each generation."""
    log: dict[str, NDArray[Any]] = field(repr=False)
    """The columns of lineage.csv: a row for each mutation from an initial network to the winner."""
    config: str = field(repr=False)
    """The text of config.toml."""
    gradients: int
    """Passes over a data set for its derivatives."""
    steps: int | None
    """Simulator steps, on an environment or a built-in task that has episodes."""
    found_noise: bool
    """Whether a score failed to repeat, so that the task was treated as noisy."""
    learned_nothing: bool
    """Whether the winner is no better than a constant output or than what the search began with."""
    front: tuple[FrontMember, ...] = field(repr=False)
    """On a data set, the best network of each size, from the smallest to the winner."""
    scores: dict[str, Any] | None = field(repr=False)
    """On a table or a log, the winner's scores beside the baselines', as `ne0 fit --json` has them."""
    importances: dict[str, float] = field(repr=False)
    """On a table, each column that the winner reads with its share of the effect."""
    notes: tuple[str, ...] = field(repr=False)
    """On a table, the columns that were left out and the choices that were made."""
    _checkpoint: bytes = field(repr=False)

    def report(self, path: Path, *, force: bool = False) -> None:
        """Writes the HTML report. Unless forced, it replaces only an earlier report."""
        report([self], path, force=force)

    def save(self, folder: Path, *, force: bool = False) -> None:
        """Writes the run's folder, as `out=` would have."""
        _native.save_run(self._checkpoint, folder, force)


def report(results: Iterable[Result], path: Path, *, force: bool = False) -> None:
    """Writes one HTML report for several runs of one task."""
    _native.write_report([result._checkpoint for result in results], path, force)


def learn(results: Iterable[Result], path: Path, *, force: bool = False) -> None:
    """Writes a prior: where the weights of these runs' winners ended up, for `prior=` or `--prior`."""
    _native.write_prior([result._checkpoint for result in results], path, force)
