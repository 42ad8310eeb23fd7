"""Playing many episodes side by side, with one call a step for all their networks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv

from ne0._native import Batch
from ne0.gym import spaces
from ne0.gym.sources import is_pool
from ne0.gym.spaces import Array


def spares(env: Any) -> int:
    """How many networks a batch needs at its end, to steer the lanes that are idle."""
    return env.num_envs if isinstance(env, VectorEnv) and not is_pool(env) else 0


def play(env: Any, batch: Batch, seeds: Sequence[int], lengths: Sequence[int]) -> list[Array]:
    """The rewards of an episode for each seed, played by the network at the same index."""
    rewards: list[Array] = []
    lanes = env.num_envs
    for start in range(0, len(seeds), lanes):
        wave = slice(start, start + lanes)
        rewards += _wave(env, batch, start, seeds[wave], np.array(lengths[wave]))
    return rewards


def reset(env: Any, seeds: Sequence[int]) -> Any:
    """Resets at least one lane for each seed, with that seed if the environment can take it."""
    if is_pool(env):
        return env.reset(np.arange(len(seeds)))
    if isinstance(env.unwrapped, SyncVectorEnv | AsyncVectorEnv):
        return env.reset(seed=[*seeds, *[0] * (env.num_envs - len(seeds))])
    return env.reset(seed=seeds[0])


def _wave(env: Any, batch: Batch, first: int, seeds: Sequence[int], lengths: Array) -> list[Array]:
    """EnvPool steps only the lanes that still play. Any other environment steps them all, and the
    batch's spare networks steer the idle ones."""
    (observed, acted), pooled = spaces.of(env), is_pool(env)
    act = spaces.actor(acted, len(batch[0].outputs))
    chooses = isinstance(acted, Discrete | MultiDiscrete)
    # In Gymnasium 1.2, all vector environments of one class share their metadata.
    mode = getattr(env.unwrapped, "autoreset_mode", None) or env.metadata.get("autoreset_mode")
    resets_itself = getattr(mode, "name", None) != "DISABLED"
    observations, info = reset(env, seeds)

    # Each row's lane, its network, and whether it still plays.
    lanes = np.arange(len(seeds) if pooled else env.num_envs)
    playing = lanes < len(seeds)
    which = np.where(playing, first + lanes, len(batch) - 1 - lanes)
    limits = np.zeros(len(lanes), int)
    limits[: len(seeds)] = lengths
    ends, cuts = limits.copy(), set(lengths.tolist())
    history: list[tuple[Array, Array]] = []
    # Most environments give rows, and this loop is all that ne0 adds to their steps.
    is_row = isinstance(observed, Box) and len(observed.shape) == 1
    rows = spaces.rows_of(observed, observations)
    allowed = _masks(acted, observations, info)
    while True:
        actions = act(batch(rows, which, allowed if chooses else None), allowed)
        observations, rewards, terminated, truncated, info = (
            env.step(actions, lanes) if pooled else env.step(actions)
        )
        history.append((lanes, np.array(rewards)))
        over = terminated | truncated
        rows = observations if is_row else spaces.rows_of(observed, observations)
        allowed = _masks(acted, observations, info)
        if not resets_itself and over.any():
            # The info of this reset covers only the lanes that it resets.
            observations, info = env.reset(options={"reset_mask": over.copy()})
            rows = spaces.rows_of(observed, observations)
            if (fresh := _masks(acted, observations, info)) is not None:
                kept = spaces.unmasked(acted) if allowed is None else allowed
                allowed = np.where(over[:, None], fresh, kept)
        if len(history) in cuts:
            over = over | (limits[lanes] == len(history))
        if not np.count_nonzero(over):
            continue
        ends[lanes[over & playing]] = len(history)
        playing = playing & ~over
        if not playing.any():
            break
        which = np.where(playing, which, len(batch) - 1 - lanes)
        if pooled:
            allowed = None if allowed is None else allowed[playing]
            lanes, which, rows = lanes[playing], which[playing], rows[playing]
            playing = playing[playing]

    table = np.zeros((len(limits), len(history)))
    played, earned = zip(*history, strict=True)
    times = np.repeat(np.arange(len(history)), [len(it) for it in played])
    table[np.concatenate(played), times] = np.concatenate(earned)
    return [table[lane, : ends[lane]] for lane in range(len(seeds))]


def _masks(
    space: Any, observations: Any, info: dict[str, Any] | list[dict[str, Any]]
) -> Array | None:
    masks = None if isinstance(space, Box) else spaces.masks_in(observations, info)
    if masks is None:
        return None
    flat = [None if mask is None else spaces.flat_mask(space, mask) for mask in masks]
    if (known := next((mask for mask in flat if mask is not None), None)) is None:
        return None
    unmasked = np.full_like(known, spaces.unmasked(space))
    return np.array([unmasked if mask is None else mask for mask in flat])
