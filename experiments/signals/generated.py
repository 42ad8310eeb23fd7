"""Recordings whose classes each differ in one way, so that each kind of filter has a job."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float64]
Maker = Callable[[np.random.Generator, int], Signal]
TIME = np.arange(128)


def bump(centre: float, width: float) -> Signal:
    return np.asarray(np.exp(-0.5 * ((TIME - centre) / width) ** 2))


def tones(random: np.random.Generator, kind: int) -> Signal:
    """A tone in noise, at one of three close frequencies."""
    angle = (0.8 + 0.15 * kind) * random.uniform(0.97, 1.03)
    return np.sin(angle * TIME + random.uniform(0, 7))[:, None] + random.normal(0, 1, (128, 1))


def phases(random: np.random.Generator, kind: int) -> Signal:
    """Two channels whose spectra never differ, and that move together, apart or on their own."""
    first, other = random.normal(0, random.uniform(0.5, 2), (2, 128))
    shared = 0.45 * (kind - 1)
    return np.column_stack([first, shared * first + np.sqrt(1 - shared**2) * other])


def knocks(random: np.random.Generator, kind: int) -> Signal:
    """Noise of any loudness, with a knock up, a knock down or none."""
    values = random.normal(0, random.uniform(0.5, 1), 128)
    values[random.integers(8, 120)] += 6 * (kind - 1)
    return values[:, None]


def orders(random: np.random.Generator, kind: int) -> Signal:
    """The same burst early, halfway or late, on a level that drifts."""
    burst = bump(32 * (kind + 1) + random.normal(0, 6), 7) * random.normal(0, 1.5, 128)
    return (burst + np.cumsum(random.normal(0, 0.1, 128)) + random.normal(0, 0.3, 128))[:, None]


def shapes(random: np.random.Generator, kind: int) -> Signal:
    """A plateau, a rise or a fall, anywhere and of any length."""
    start, length = random.uniform(16, 32), random.uniform(32, 96)
    along = (TIME - start) / length
    shape = np.where((along >= 0) & (along <= 1), [1 + 0 * along, along, 1 - along][kind], 0)
    return (random.normal(6, 1) * shape + random.normal(0, 1.5, 128))[:, None]


def examples(make: Maker, seed: int, count: int) -> Iterator[tuple[Signal, str]]:
    random = np.random.default_rng(seed)
    return ((make(random, at % 3).round(4), "abc"[at % 3]) for at in range(count))


SETS = {it.__name__: partial(examples, it) for it in (tones, phases, knocks, orders, shapes)}
