"""Simulated plants to tune on, with delays, friction, hysteresis, saturation and noise.

`python plants.py FOLDER` writes a `train.csv` and a `test.csv` for each. The test's target has no
noise, so an error on it is the model's own.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import signal

Array = NDArray[np.float64]
Random = np.random.Generator
Plant = Callable[[Random, int], tuple[Array, Array]]


def steps(rng: Random, rows: int, hold: int, low: float = -1, high: float = 1) -> Array:
    """Random levels, each held for about `hold` rows."""
    holds = rng.integers(max(1, hold // 3), 2 * hold, rows)
    return np.repeat(rng.uniform(low, high, rows), holds)[:rows]


def band(rng: Random, rows: int, cutoff: float) -> Array:
    """Gaussian noise up to a share of the Nyquist frequency, with a deviation of 1."""
    noise: Array = signal.lfilter(*signal.butter(4, cutoff), rng.normal(size=rows))
    return noise / float(noise.std())


def lag(values: Array, time: float, delay: int = 0) -> Array:
    pole = np.exp(-1 / time)
    lagged: Array = signal.lfilter(np.r_[np.zeros(delay + 1), 1 - pole], [1, -pole], values)
    return lagged


def simulate(
    slope: Callable[[Array, float], Array], start: list[float], u: Array, parts: int
) -> Array:
    """The states at each row, by the midpoint rule. Time is in rows."""
    state, states = np.array(start), []
    for value in u:
        states.append(state)
        for _ in range(parts):
            state = state + slope(state + slope(state, value) / parts / 2, value) / parts
    return np.array(states)


def pendulum(rng: Random, rows: int) -> tuple[Array, Array]:
    """A softening spring with quadratic drag."""
    u = 0.022 * band(rng, rows, 0.3)

    def slope(x: Array, torque: float) -> Array:
        return np.array([x[1], torque - 0.09 * np.sin(x[0]) - (0.03 + 0.1 * abs(x[1])) * x[1]])

    return u, simulate(slope, [0, 0], u, 4)[:, 0]


def amplifier(rng: Random, rows: int) -> tuple[Array, Array]:
    """A filter, a one-sided clipper and another filter."""
    u = band(rng, rows, 0.45)
    inner = signal.lfilter(*signal.ellip(3, 1, 40, 0.22), u)
    clipped = inner - 0.12 * np.logaddexp(0, (inner - 0.4) / 0.15)
    return u, signal.lfilter(*signal.butter(3, 0.17), clipped)


def tachometer(rng: Random, rows: int) -> tuple[Array, Array]:
    """A motor on an elastic shaft, whose sensor cannot tell the direction."""
    u = steps(rng, rows, 5, -1.6, 2.2)
    shaft = signal.lfilter([0, 0.1, 0.08], [1, -1.68, 0.86], lag(u, 9))
    return u, np.abs(shaft)


def reservoirs(rng: Random, rows: int) -> tuple[Array, Array]:
    """One drains into another, and both can run over."""
    u = np.clip(1 + 0.42 * band(rng, rows, 0.03), 0, None)
    levels, found = np.array([0.8, 0.7]), []
    for inflow in u:
        found.append(levels[1])
        out = np.sqrt(levels)
        levels = np.clip(
            levels + [0.05 * (inflow - out[0]), 0.04 * (out[0] - out[1])], 0, [1.7, 1.35]
        )
    return u, np.array(found)


def stage(rng: Random, rows: int) -> tuple[Array, Array]:
    """A mass with dry friction, logged under a position controller. It integrates."""
    wanted = lag(lag(steps(rng, rows, 900), 150), 150)
    kicks = steps(rng, rows, 200, -0.1, 0.1)
    position, speed, forces, positions = 0.0, 0.0, [], []
    for target, kick in zip(wanted, kicks, strict=True):
        force = 30 * (target - position) - 1.5 * speed + kick
        forces.append(force)
        positions.append(position)
        speed += 0.02 * (force - 0.5 * speed - 0.2 * np.tanh(speed / 0.02) + 0.03)
        position += 0.002 * speed
    return np.array(forces), np.array(positions)


def damper(rng: Random, rows: int) -> tuple[Array, Array]:
    """A mass on a spring with Bouc-Wen hysteresis."""
    u = 0.08 * band(rng, rows, 0.25)

    def slope(x: Array, force: float) -> Array:
        loop = x[1] - 0.8 * abs(x[1]) * x[2] - 0.4 * x[1] * abs(x[2])
        return np.array([x[1], force - 0.05 * x[0] - 0.05 * x[2] - 0.01 * x[1], loop])

    return u, simulate(slope, [0, 0, 0], u, 4)[:, 0]


def pipeline(rng: Random, rows: int) -> tuple[Array, Array]:
    """A valve of equal percentage, a long dead time and two lags."""
    u = steps(rng, rows, 60, 0, 1)
    return u, lag(lag(8.0 ** (u - 1), 25, 37), 6)


def mixer(rng: Random, rows: int) -> tuple[Array, Array]:
    """Two flows set a temperature and a level, and a third input does nothing."""
    hot, cold, idle = (steps(rng, rows, hold, 0.3, 1) for hold in (40, 55, 30))
    temperature = lag(lag(hot / (hot + cold), 12, 8), 4)
    return np.c_[hot, cold, idle], np.c_[temperature, lag((hot + cold) ** 2, 40) / 6]


def column(rng: Random, rows: int) -> tuple[Array, Array]:
    """A product's quality follows three of five slow measurements."""
    u = np.column_stack([band(rng, rows, 0.01) for _ in range(5)])
    return u, lag(np.tanh(u[:, 0]), 60, 20) + 0.5 * lag(u[:, 1], 150) - 0.3 * lag(u[:, 2] ** 2, 30)


def gearbox(rng: Random, rows: int) -> tuple[Array, Array]:
    """A dead zone, a lag and backlash."""
    u = steps(rng, rows, 25)
    driven, load, found = lag(u - np.clip(u, -0.15, 0.15), 10), 0.0, []
    for position in driven:
        load = float(np.clip(load, position - 0.1, position + 0.1))
        found.append(load)
    return u, lag(np.array(found), 3)


def oven(rng: Random, rows: int) -> tuple[Array, Array]:
    """A linear plant, which needs no hidden node."""
    u = steps(rng, rows, 30)
    return u, lag(lag(u, 35, 3), 8)


# Each with its training rows, its noise as a share of its deviation, that noise's time constant,
# and the rows from one measurement to the next.
PLANTS: dict[str, tuple[Plant, int, float, float, int]] = {
    "pendulum": (pendulum, 30_000, 0.003, 0.1, 1),
    "amplifier": (amplifier, 40_000, 0.001, 0.1, 1),
    "stage": (stage, 20_000, 0.0005, 0.1, 1),
    "damper": (damper, 8_000, 0.01, 0.1, 1),
    "column": (column, 20_000, 0.05, 0.1, 100),
    "pipeline": (pipeline, 3_000, 0.08, 10, 1),
    "mixer": (mixer, 3_000, 0.03, 0.1, 1),
    "gearbox": (gearbox, 2_000, 0.02, 0.1, 1),
    "reservoirs": (reservoirs, 1_000, 0.04, 15, 1),
    "tachometer": (tachometer, 700, 0.05, 2, 1),
    "oven": (oven, 600, 0.15, 8, 1),
}
# Rows that are dropped, so that no log starts at rest.
LEAD = 500


def write(folder: Path, name: str, seed: int = 0) -> None:
    plant, rows, noise, colour, every = PLANTS[name]
    rng = np.random.default_rng([seed, *name.encode()])
    (folder / name).mkdir(parents=True, exist_ok=True)
    for part, count in (("train", rows), ("test", max(rows, 3000))):
        u, y = (np.column_stack([values])[LEAD:] for values in plant(rng, LEAD + count))
        if part == "train":
            disturbance = np.column_stack([lag(rng.normal(size=count), colour) for _ in y.T])
            y = y + noise * y.std(axis=0) * disturbance / disturbance.std()
            y[np.arange(count) % every > 0] = np.nan
        names = [
            f"{letter}{at + 1}" if it.shape[1] > 1 else letter
            for letter, it in (("u", u), ("y", y))
            for at in range(it.shape[1])
        ]
        lines = (",".join("" if np.isnan(it) else f"{it:.7g}" for it in row) for row in np.c_[u, y])
        (folder / name / f"{part}.csv").write_text("\n".join([",".join(names), *lines, ""]))


if __name__ == "__main__":
    for plant_name in PLANTS:
        write(Path(sys.argv[1]), plant_name)
