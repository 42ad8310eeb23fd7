"""Evolving a controller for a Gymnasium environment."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, TypeAlias, Unpack

import gymnasium

from ne0 import spaces
from ne0._native import Network, Task
from ne0.evolution import drive_with
from ne0.options import Options, open_run
from ne0.result import Result
from ne0.scoring import Answer, Client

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
        name,
        label,
        inputs,
        outputs,
        choice=choice,
        minimise=False,
        noisy=True,
        memory=memory,
        episodes=episodes,
        threshold=spec.reward_threshold if spec else None,
    )
    with closing(_Episodes(make, episodes, max_steps)) as fitness:
        return drive_with(open_run(task, options), fitness, executor, batches, progress)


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
        return self._episode(env, seed, max_steps)[0]

    def _episode(self, env: Environment, seed: int, max_steps: int | None) -> tuple[float, int]:
        self.network.reset()
        observation, _ = env.reset(seed=seed)
        total, steps, over = 0.0, 0, False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(self(observation))
            total += float(reward)
            steps += 1
            over = terminated or truncated or steps == max_steps
        return total, steps


class _Episodes:
    """The fitness. It keeps its environments for the next call, and leaves them behind when it is
    sent to another process."""

    def __init__(
        self,
        make: Callable[[], Environment],
        episodes: int,
        max_steps: int,
    ) -> None:
        self._make, self._episodes, self._max_steps = make, episodes, max_steps
        self._idle: list[Environment] = []

    def __call__(self, network: Network, seed: int) -> Answer:
        seeds = range(seed * self._episodes, (seed + 1) * self._episodes)
        with self._borrow() as env:
            policy = Policy(network, env)
            played = [policy._episode(env, each, self._max_steps) for each in seeds]
        returns, steps = zip(*played, strict=True)
        return Answer(sum(returns) / len(seeds), steps=sum(steps))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._make, self._episodes, self._max_steps)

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
