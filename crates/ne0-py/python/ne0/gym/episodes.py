"""Scoring networks by episodes, wherever those are played."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from ne0._native import Batch
from ne0.gym import lanes, spaces
from ne0.gym.policy import Policy
from ne0.gym.sources import Source
from ne0.gym.spaces import Array
from ne0.scoring import Answer, Job

# NumPy's legacy seeding and EnvPool take no more.
_SEEDS = 2**31
# The resets that show how large the observations are.
_FIRST_RESETS = 8


class Episodes:
    """The scorer. It keeps its environments for the next call, and leaves them behind when it is
    sent to another process."""

    def __init__(self, source: Source, episodes: int) -> None:
        self._source, self._episodes = source, episodes
        self._idle: list[Any] = []

    def __call__(self, jobs: Sequence[Job]) -> list[Answer]:
        count, length = self._episodes, self._source.outline.length
        plays = [
            (network, (seed * count + index) % _SEEDS, horizon or length)
            for network, seed, horizon in jobs
            for index in range(count)
        ]
        networks, seeds, lengths = (list(column) for column in zip(*plays, strict=True))
        with self._borrow(seeds) as env:
            batch = Batch(networks + networks[:1] * lanes.spares(env))
            for network in batch:
                network._watch_inputs()
            if isinstance(env, VectorEnv):
                rewards = lanes.play(env, batch, seeds, lengths)
            else:
                # A brief episode takes less time than making a policy.
                policy, rewards = Policy(networks[0], env), []
                for network, seed, steps in zip(batch, seeds, lengths, strict=True):
                    policy.network = network
                    rewards.append(np.array(policy._rewards(env, seed, steps)))
        inputs = [network._take_inputs()[0] for network in batch]
        starts = range(0, len(plays), count)
        return [_answer(rewards[at : at + count], inputs[at : at + count]) for at in starts]

    def first_observations(self) -> Array:
        """A row for each of a few resets, which take no step."""
        space, seeds = self._source.outline.observation_space, list(range(_FIRST_RESETS))
        with self._borrow(seeds) as env:
            if not isinstance(env, VectorEnv):
                rows = [spaces.row_of(space, env.reset(seed=seed)[0]) for seed in seeds]
                return np.array(rows, float)
            waves = [seeds[at : at + env.num_envs] for at in range(0, len(seeds), env.num_envs)]
            parts = [spaces.rows_of(space, lanes.reset(env, it)[0])[: len(it)] for it in waves]
            return np.vstack(parts).astype(float)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._source, self._episodes)

    def close(self) -> None:
        while self._idle and not self._source.is_lent:
            self._idle.pop().close()

    # A worker's copy is closed when its batch is done.
    __del__ = close

    @contextmanager
    def _borrow(self, seeds: list[int]) -> Iterator[Any]:
        """An environment that no other thread is using."""
        if self._source.is_envpool:
            # A pool takes seeds only when it is made, which is quick.
            sizes = {"num_envs": len(seeds), "batch_size": len(seeds)}
            with closing(self._source.make(**sizes, env_seed=seeds)) as pool:
                yield pool
            return
        try:
            env = self._idle.pop()
        except IndexError:
            env = self._source.make()
        try:
            yield env
        finally:
            self._idle.append(env)


def _answer(episodes: Sequence[Array], inputs: Sequence[bytes]) -> Answer:
    rewards = np.zeros(max(map(len, episodes)))
    for episode in episodes:
        rewards[: len(episode)] += episode
    rewards /= len(episodes)
    fitness = sum(float(episode.sum()) for episode in episodes) / len(episodes)
    return Answer(fitness, False, sum(map(len, episodes)), rewards, inputs)
