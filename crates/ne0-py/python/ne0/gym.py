"""Evolving a controller for a Gymnasium environment."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, Unpack

import gymnasium

from ne0 import gym_defaults, spaces
from ne0._native import Network, Task
from ne0.evolution import drive_with
from ne0.options import Options, open_run
from ne0.result import Result
from ne0.scoring import Client

Environment: TypeAlias = gymnasium.Env[Any, Any]

# Where an environment declares no time limit, a policy might otherwise never finish.
_DEFAULT_MAX_STEPS = 10_000


def evolve_gym(
    env: str | Callable[[], Environment],
    *,
    memory: bool = False,
    episodes: int = 1,
    max_steps: int | None = None,
    executor: Executor | Client | None = None,
    batches: int | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Result:
    """Evolves a network that maximises an episode's return. `Policy` puts it to work.

    Args:
        env: The ID of a registered environment, or a function that makes an environment.
        memory: Whether the network keeps its state through an episode.
        episodes: The episodes that one score is the mean of.
        max_steps: Where episodes are cut. The default is the environment's limit, or 10,000.
        executor, batches, progress, options: As for `evolve`.
    """
    make = partial(gymnasium.make, env) if isinstance(env, str) else env
    if not callable(make):
        raise TypeError(f"env must be an ID or a function that makes an environment, not {env}")
    with closing(make()) as sample:
        inputs = spaces.inputs(sample.observation_space)
        outputs = spaces.outputs(sample.action_space)
        choice = isinstance(sample.action_space, gymnasium.spaces.Discrete)
        spec = sample.spec
        name = spec.id if spec else type(sample.unwrapped).__name__
    if max_steps is None:
        max_steps = (spec and spec.max_episode_steps) or _DEFAULT_MAX_STEPS
    if episodes < 1 or max_steps < 1:
        raise ValueError(f"episodes and max_steps must be 1 or more, not {episodes}, {max_steps}")

    label = "Return" if episodes == 1 else f"Mean return of {episodes} episodes"
    task = Task.own(
        name, label, inputs, outputs, choice=choice, minimise=False, noisy=True, memory=memory
    )
    threshold = spec.reward_threshold if spec else None
    run = open_run(
        task, options, gym_defaults.settings(choice, memory, episodes, threshold, options)
    )
    if run.target != gym_defaults.target(threshold):
        # The user has a target of their own, which the environment's must not cut short.
        threshold = None
    with closing(_Episodes(make, episodes, max_steps, threshold)) as fitness:
        result = drive_with(run, fitness, executor, batches, progress)
    return result if threshold is None else replace(result, solved=result.fitness >= threshold)


class Policy:
    """A network as a function from an environment's observations to its actions."""

    def __init__(self, network: Network, env: Environment) -> None:
        self.network = network
        self._flatten = spaces.flattener(env.observation_space)
        self._act = spaces.actor(env.action_space)

    def __call__(self, observation: Any) -> Any:
        return self._act(self.network(self._flatten(observation) if self._flatten else observation))

    def play(self, env: Environment, seed: int, max_steps: int | None = None) -> float:
        """The return of one episode, begun with an empty memory."""
        self.network.reset()
        observation, _ = env.reset(seed=seed)
        total, steps, over = 0.0, 0, False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(self(observation))
            total += float(reward)
            steps += 1
            over = terminated or truncated or steps == max_steps
        return total


class _Episodes:
    """The fitness. It keeps its environments for the next call, and leaves them behind when it is
    sent to another process."""

    def __init__(
        self,
        make: Callable[[], Environment],
        episodes: int,
        max_steps: int,
        threshold: float | None,
    ) -> None:
        self._make, self._episodes, self._max_steps = make, episodes, max_steps
        self._threshold = threshold
        self._idle: list[Environment] = []

    def __call__(self, network: Network, seed: int) -> tuple[float, bool]:
        seeds = range(seed * self._episodes, (seed + 1) * self._episodes)
        with self._borrow() as env:
            policy = Policy(network, env)
            mean = sum(policy.play(env, each, self._max_steps) for each in seeds) / len(seeds)
        return mean, self._threshold is not None and mean >= self._threshold

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._make, self._episodes, self._max_steps, self._threshold)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    # A worker's copy is closed when its batch is done.
    __del__ = close

    @contextmanager
    def _borrow(self) -> Iterator[Environment]:
        """An environment that no other thread is using."""
        try:
            env = self._idle.pop()
        except IndexError:
            env = self._make()
        try:
            yield env
        finally:
            self._idle.append(env)
