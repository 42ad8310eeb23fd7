"""Measures ne0 on an engineer's control loops, on fresh episodes, and prints Markdown.

    python experiments/control/loops.py PLANTS

PLANTS is a folder with the modules heater, swingup, docking, tmaze and environments.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import gymnasium
import ne0
import numpy as np
from numpy.typing import NDArray

Figures = dict[str, float]
FRESH = range(10**6, 10**6 + 2000)
# What thrust and a crash add to the mean distance from the dock.
THRUST, CRASH = 0.1, 5


def policy(batch: ne0.Batch) -> Callable[[NDArray[np.float64]], NDArray[np.float64]]:
    return lambda rows: batch(rows)[:, 0]


def copies(network: ne0.Network, count: int = len(FRESH)) -> Any:
    return policy(ne0.Batch([network] * count))


def evolve(plant: Any, **options: Any) -> ne0.Network:
    def fitness(batch: ne0.Batch, seeds: list[int]) -> Any:
        return plant.rollout(policy(batch), seeds)

    options = {"fitness": fitness, "inputs": plant.INPUTS, "outputs": 1} | options
    return ne0.evolve(**options, noisy=True, batched=True, progress=False).network


def heated(network: ne0.Network) -> Figures:
    """The offset is the mean error from 100 to 200 steps after an episode would have ended."""
    plant = import_module("heater")
    errors: list[NDArray[np.float64]] = []
    plant.rollout(copies(network), FRESH, 400, errors)
    offset = np.abs(np.mean(errors[300:], axis=0)).mean()
    return {"cost": plant.rollout(copies(network), FRESH).mean(), "offset": offset}


def heater(seed: int) -> Figures:
    options = {"bounds": (0, 1), "minimise": True, "memory": True, "steps": 600_000}
    return heated(evolve(import_module("heater"), **options, seed=seed))


def heater_in_gymnasium(seed: int) -> Figures:
    env = import_module("environments").Heater()
    result = ne0.evolve_gym(env, memory=True, max_steps=200, steps=600_000, seed=seed)
    return heated(result.network)


def heater_from_a_pi(seed: int) -> Figures:
    plant = import_module("heater")
    edges = [("error", "i", 0.01), ("i", "i", 1.0), ("i", "u", 0.15), ("error", "u", 0.04)]
    start = ne0.Network.build(plant.INPUTS, ["u"], edges, nodes={"i": "linear"}, memory=True)
    options = {"minimise": True, "memory": True, "evaluations": 10_000}
    return {"cost": heated(evolve(plant, **options, start=start, seed=seed))["cost"]}


def played(env: Any, episodes: int, **options: Any) -> Figures:
    play = ne0.Policy(ne0.evolve_gym(env, **options).network, env).play
    return {"return": float(np.mean([play(env, 10**6 + it) for it in range(episodes)]))}


def t_maze(seed: int) -> Figures:
    return played(import_module("tmaze").TMaze(), 2000, memory=True, steps=200_000, seed=seed)


def blackjack(seed: int) -> Figures:
    return played(gymnasium.make("Blackjack-v1"), 100_000, steps=2_500_000, seed=seed)


def swing_up(seed: int) -> Figures:
    plant = import_module("swingup")
    network = evolve(plant, bounds=(-1, 1), steps=2_000_000, seed=seed)
    return {"return": plant.rollout(copies(network), FRESH).mean()}


def swing_up_in_gymnasium(seed: int) -> Figures:
    env = import_module("environments").SwingUp()
    return played(env, 200, max_steps=250, steps=2_000_000, seed=seed)


def docking(seed: int) -> Figures:
    plant = import_module("docking")

    def fitness(batch: ne0.Batch, seeds: list[int]) -> Any:
        distance, thrust, has_hit = plant.rollout(policy(batch), seeds)
        return np.where(has_hit, np.nan, distance + THRUST * thrust)

    options = {"fitness": fitness, "bounds": (-1, 1), "minimise": True, "max_failures": 0.005}
    seeds = range(10**6, 10**6 + 20_000)
    network = evolve(plant, **options, seed=seed)
    distance, thrust, has_hit = plant.rollout(copies(network, len(seeds)), seeds)
    cost = distance + THRUST * thrust + CRASH * has_hit
    return {"cost": cost.mean(), "crashes in %": 100 * has_hit.mean()}


LOOPS = {
    it.__name__: it
    for it in (
        *(heater, heater_in_gymnasium, heater_from_a_pi, t_maze),
        *(swing_up, swing_up_in_gymnasium, docking, blackjack),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("plants", type=Path)
    add("--loops", nargs="+", choices=list(LOOPS), default=list(LOOPS), help="default: all")
    add("--seeds", type=int, default=5, help="how many, from 100; default: %(default)s")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.plants))
    warnings.simplefilter("ignore")
    print("| Loop | Median | Lowest | Highest |\n|---|---|---|---|")
    for name in arguments.loops:
        runs = [LOOPS[name](100 + it) for it in range(arguments.seeds)]
        for figure in runs[0]:
            ends = np.quantile([it[figure] for it in runs], [0.5, 0, 1])
            print(f"| {name}, {figure} |", *(f"{it:.4g} |" for it in ends), flush=True)


if __name__ == "__main__":
    main()
