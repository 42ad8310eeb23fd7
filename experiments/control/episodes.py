"""Playing episodes in EnvPool, for the peers and for the judge."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import envpool
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

Act = Callable[[Array, Array], Array]
"""From the rows of the episodes that still run, and those episodes' indices, to their actions."""


class Shape(NamedTuple):
    inputs: int
    outputs: int
    # The highest of a continuous action, whose lowest is its negative. None for a discrete one.
    reach: Array | None


def shape_of(env: str) -> Shape:
    spec = envpool.make_spec(env)
    seen, acted = spec.gymnasium_observation_space, spec.gymnasium_action_space
    inputs = int(seen.shape[0] if seen.shape else seen.n)
    if acted.shape:
        return Shape(inputs, acted.shape[0], acted.high)
    return Shape(inputs, int(acted.n), None)


def play(env: str, act: Act, seeds: Sequence[int]) -> tuple[Array, Array]:
    """The return and the length of one episode for each seed."""
    count, one_hot = len(seeds), np.eye(shape_of(env).inputs)
    returns, lengths = np.zeros(count), np.zeros(count, dtype=int)
    # EnvPool takes seeds only when it makes a pool.
    pool = envpool.make_gymnasium(env, num_envs=count, num_threads=1, env_seed=list(seeds))
    with closing(pool):
        running, (seen, _) = np.arange(count), pool.reset()
        while len(running):
            rows = seen if seen.ndim == 2 else one_hot[seen]
            seen, rewards, terminated, truncated, _ = pool.step(act(rows, running), running)
            returns[running] += rewards
            lengths[running] += 1
            go_on = ~(terminated | truncated)
            running, seen = running[go_on], seen[go_on]
    return returns, lengths
