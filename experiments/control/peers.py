"""pycma and ARS on policies of a fixed shape, with running normalisation of the observations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cma
import numpy as np

from episodes import Act, Array, play, shape_of

Progress = Iterator[tuple[int, Act]]
"""After each generation, the steps so far and the present winner."""


class Policies:
    """Networks of one shape, each given by a vector, that share their normalisation."""

    def __init__(self, env: str, hidden: int, bias: bool, shrink: bool) -> None:
        self.env, self.shape, self.bias = env, shape_of(env), int(bias)
        widths = [self.shape.inputs, *([hidden] if hidden else []), self.shape.outputs]
        self.layers = [(b, a + self.bias) for a, b in pairwise(widths)]
        self.size = sum(rows * columns for rows, columns in self.layers)
        self.shrink, self.steps = shrink, 0
        self.mean, self.squares = np.zeros((2, self.shape.inputs))

    def actor(self, vectors: Array) -> Act:
        """Episode i is played by vector i, or all by the only one."""
        deviation = np.sqrt(self.squares / max(self.steps, 1))
        shift, scale = self.mean.copy(), np.where(deviation > 1e-7, deviation, 1.0)
        parts = np.split(vectors, np.cumsum([a * b for a, b in self.layers])[:-1], axis=1)
        matrices = [it.reshape(-1, *size) for it, size in zip(parts, self.layers, strict=True)]

        def act(rows: Array, running: Array) -> Array:
            values = (rows - shift) / scale
            for depth, matrix in enumerate(matrices):
                weights, width = matrix[running % len(vectors)], values.shape[1]
                values = np.tanh(values) if depth else values
                values = values / np.sqrt(width) if self.shrink else values
                values = np.einsum("eoi,ei->eo", weights[:, :, :width], values)
                values = values + weights[:, :, width] if self.bias else values
            reach = self.shape.reach
            return np.asarray(values.argmax(1) if reach is None else reach * values.clip(-1, 1))

        return act

    def score(self, vectors: Array, seeds: list[int]) -> tuple[Array, Array]:
        """Plays an episode with each vector, and then brings the normalisation up to date."""
        act, seen = self.actor(vectors), []

        def watched(rows: Array, running: Array) -> Array:
            seen.append(rows)
            return act(rows, running)

        played = play(self.env, watched, seeds)
        rows = np.concatenate(seen).astype(float)
        self.steps += len(rows)
        before = rows - self.mean
        self.mean += before.sum(0) / self.steps
        self.squares += (before * (rows - self.mean)).sum(0)
        return played


def cma_es(env: str, seed: int, hidden: int) -> Progress:
    """Twice the default population up to 32, one episode seed a generation, and restarts with a
    doubled population (IPOP) when it has converged."""
    policies, rng = Policies(env, hidden, bias=True, shrink=True), np.random.default_rng(seed)
    population = min(32, 2 * (4 + int(3 * np.log(policies.size))))
    # Flat or noisy returns are no reason to stop.
    patient = {"tolflatfitness": np.inf, "tolfun": 0, "tolfunhist": 0, "tolstagnation": 0}
    while True:
        options = {"popsize": population, "seed": int(rng.integers(1, 2**31)), "tolx": 1e-4}
        search = cma.CMAEvolutionStrategy(
            np.zeros(policies.size), 0.5, {**options, **patient, "verbose": -9}
        )
        while not search.stop():
            vectors = search.ask()
            seeds = [int(rng.integers(2**31))] * population
            search.tell(vectors, list(-policies.score(np.array(vectors), seeds)[0]))
            yield policies.steps, policies.actor(np.array([search.mean]))
        population *= 2


@dataclass(frozen=True)
class ArsSettings:
    """The defaults are those of Stable-Baselines3's ARS."""

    step: float = 0.02
    noise: float = 0.05
    directions: int = 8
    best: int = 8
    # The reward for each step of staying up, which ARS leaves out of its training.
    survival_bonus: float = 0.0


# What Mania, Guy and Recht (2018) tuned for these environments.
ARS_TUNED = {
    "Swimmer-v5": ArsSettings(0.02, 0.01, 1, 1),
    "Hopper-v5": ArsSettings(0.01, 0.025, 8, 4, survival_bonus=1.0),
    "HalfCheetah-v5": ArsSettings(0.02, 0.03, 32, 4),
}


def ars(env: str, seed: int) -> Progress:
    """Augmented Random Search, version V2-t, on a linear policy. Both signs of a direction meet the
    same episode seed."""
    settings, rng = ARS_TUNED.get(env, ArsSettings()), np.random.default_rng(seed)
    policies = Policies(env, hidden=0, bias=False, shrink=False)
    weights = np.zeros(policies.size)
    while True:
        directions = rng.normal(size=(settings.directions, policies.size))
        vectors = weights + settings.noise * np.concatenate([directions, -directions])
        seeds = rng.integers(2**31, size=settings.directions).tolist()
        returns, lengths = policies.score(vectors, 2 * seeds)
        pairs = (returns - settings.survival_bonus * lengths).reshape(2, -1)
        best = np.argsort(-pairs.max(0), kind="stable")[: settings.best]
        if spread := pairs[:, best].std():
            slope = (pairs[0, best] - pairs[1, best]) @ directions[best] / len(best)
            weights = weights + settings.step / spread * slope
        yield policies.steps, policies.actor(weights[None])
