"""Evolving a controller for a Gymnasium environment."""

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import Any, Unpack

from ne0._native import Task
from ne0.driver import Callback
from ne0.evolution import drive_with
from ne0.gym import spaces
from ne0.gym.episodes import Episodes
from ne0.gym.policy import Policy
from ne0.gym.sources import AnyEnvironment, source_of
from ne0.options import Options, open_run
from ne0.result import Result
from ne0.scoring import Client

__all__ = ["Policy", "evolve_gym"]


def evolve_gym(
    env: str | AnyEnvironment | Callable[..., AnyEnvironment],
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    envpool: bool = False,
    observations: Sequence[str] | None = None,
    memory: bool = False,
    episodes: int = 1,
    max_steps: int | None = None,
    executor: Executor | Client | None = None,
    batches: int | None = None,
    progress: bool | None = None,
    callback: Callback | None = None,
    **options: Unpack[Options],
) -> Result:
    """Evolves a network that maximises an episode's return. `Policy` puts it to work.

    Args:
        env: A registered ID, an environment or a vector environment, or a function that makes one.
        env_kwargs: Keywords for making it.
        envpool: Whether the ID is one of EnvPool's, which then plays a whole generation at once.
        observations: A name for each value of a flattened observation.
        memory: Whether the network keeps its state through an episode.
        episodes: The episodes that one score is the mean of.
        max_steps: The length of an episode. The default is the environment's limit, or 10,000.
        executor, batches, progress, callback, options: As for `evolve`.
    """
    if episodes < 1 or (max_steps is not None and max_steps < 1):
        raise ValueError(f"episodes and max_steps must be 1 or more, not {episodes}, {max_steps}")
    source = source_of(env, dict(env_kwargs or {}), envpool, max_steps, executor is not None)
    with closing(Episodes(source, episodes)) as scorer:
        outline = source.outline
        task = Task.control(
            outline.name,
            spaces.sensors(outline.observation_space, observations, scorer.first_observations),
            json.dumps(spaces.actions(outline.action_space)),
            memory=memory,
            episodes=episodes,
            horizon=outline.length,
            threshold=outline.threshold,
        )
        return drive_with(open_run(task, options), scorer, executor, batches, progress, callback)
