"""A network at work in an environment."""

import copy
import json
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Tuple, flatdim
from gymnasium.vector.utils import concatenate, create_empty_array

from ne0._native import Network
from ne0.gym import spaces
from ne0.gym.sources import length_of


class Policy:
    """A network as a function from an environment's observations to its actions."""

    def __init__(self, network: Network, env: Any) -> None:
        """`env` may be a vector environment too. Each policy has a memory of its own."""
        self.network = copy.copy(network)
        self._observed, self._acted = spaces.of(env)
        self._act = spaces.actor(self._acted, len(network.outputs))
        self._chooses = isinstance(self._acted, Discrete | MultiDiscrete)
        needed, found = flatdim(self._observed), len(network.inputs)
        if found != needed:
            raise ValueError(
                f"{self._observed} needs a network with {needed} inputs, and this one has {found}"
            )
        made_for = network._actions()
        if made_for and json.loads(made_for) != spaces.actions(self._acted):
            raise ValueError(f"the network was made for other actions than those of {self._acted}")

    def __reduce__(self) -> tuple[Any, ...]:
        env = SimpleNamespace(observation_space=self._observed, action_space=self._acted)
        return type(self), (self.network, env)

    def reset(self) -> None:
        """Empties the network's memory. Call it between episodes."""
        self.network.reset()

    def __call__(self, observation: Any, mask: Any = None) -> Any:
        """The action for an observation, or an action for each of several that are stacked. A
        `mask` is as Gymnasium's `sample` takes it."""
        if not _is_stacked(self._observed, observation):
            mask = spaces.mask_in(observation, {}) if mask is None else mask
            return self._one(spaces.row_of(self._observed, observation), mask)
        if self.network.memory:
            raise ValueError("a network with memory takes one observation at a time; see ne0.Batch")
        rows = spaces.rows_of(self._observed, observation)
        masks = spaces.masks_in(observation, {}) if mask is None else mask
        pairs = zip(rows, [None] * len(rows) if masks is None else masks, strict=True)
        actions = [self._one(*pair) for pair in pairs]
        if not isinstance(self._acted, Dict | Tuple):
            return np.array(actions, self._acted.dtype)
        empty: Any = create_empty_array(self._acted, len(rows))
        return concatenate(self._acted, actions, empty)

    def play(self, env: gymnasium.Env[Any, Any], seed: int, max_steps: int | None = None) -> float:
        """The return of one episode, begun with an empty memory. As in the search, it ends after
        `max_steps`, which is by default the environment's limit or else 10,000."""
        if isinstance(env, gymnasium.vector.VectorEnv):
            raise TypeError("play needs a single environment, not a vector environment")
        if max_steps is not None and max_steps < 1:
            raise ValueError(f"max_steps must be 1 or more, not {max_steps}")
        return float(np.sum(self._rewards(env, seed, max_steps or length_of(env))))

    def _rewards(self, env: gymnasium.Env[Any, Any], seed: int, max_steps: int) -> list[float]:
        self.reset()
        observation, info = env.reset(seed=seed)
        rewards: list[float] = []
        over = False
        while not over:
            action = self._one(
                spaces.row_of(self._observed, observation), spaces.mask_in(observation, info)
            )
            observation, reward, terminated, truncated, info = env.step(action)
            rewards.append(reward.item() if isinstance(reward, np.ndarray) else float(reward))
            over = terminated or truncated or len(rewards) >= max_steps
        return rewards

    def _one(self, row: Any, mask: Any) -> Any:
        is_masked = mask is not None and not isinstance(self._acted, Box)
        allowed = spaces.flat_mask(self._acted, mask) if is_masked else None
        if allowed is None or not self._chooses:
            action = self._act(self.network(row), allowed)
        else:
            values = self.network._among(np.asarray(row, float).tolist(), allowed.tolist())
            action = self._act(np.array(values), allowed)
        return int(action) if isinstance(action, np.integer) else action


def _is_stacked(space: Any, observation: Any) -> bool:
    if isinstance(space, Dict):
        return any(_is_stacked(part, observation[key]) for key, part in space.items())
    if isinstance(space, Tuple):
        return any(map(_is_stacked, space, observation))
    return np.ndim(observation) > len(space.shape)
