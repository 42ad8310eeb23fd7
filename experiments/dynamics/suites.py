"""The five standard benchmarks, with their official splits and warm-ups, and the peers' orders."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Benchmark:
    folder: str
    training: list[str]
    tests: list[str]
    warm_up: int
    unit: str
    per_unit: float
    """How many of that unit make one of the file's."""
    network: tuple[int, int]
    """jax-sysid's states and hidden nodes."""
    narx: tuple[int, int]
    """SysIdentPy's lags and degree."""

    def paths(self, data: Path, names: list[str]) -> list[Path]:
        return [data / self.folder / f"{name}.csv" for name in names]

    def error(self, measured: Array, simulated: Array) -> float:
        errors = np.nan_to_num((measured - simulated)[self.warm_up :], nan=np.inf)
        return float(self.per_unit * np.sqrt(np.mean(errors**2)))


BENCHMARKS = [
    Benchmark("silverbox", ["train"], ["test-multisine"], 50, "mV", 1000, (4, 8), (10, 3)),
    Benchmark("wiener-hammerstein", ["train"], ["test"], 50, "mV", 1000, (6, 8), (10, 2)),
    Benchmark(
        "ced", ["train-low", "train-high"], ["test-low", "test-high"], 10, "V", 1, (4, 5), (7, 2)
    ),
    Benchmark("cascaded-tanks", ["train"], ["test"], 50, "V", 1, (2, 5), (8, 1)),
    Benchmark("emps", ["train"], ["test"], 20, "mm", 1000, (2, 8), (10, 1)),
]


def read(path: Path) -> tuple[Array, Array]:
    """The columns u and y."""
    u, y = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    return u, y
