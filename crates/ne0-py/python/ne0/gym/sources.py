"""Where environments come from, and what they declare."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import gymnasium
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import CloudpickleWrapper
from gymnasium.wrappers import TimeLimit

from ne0.gym import spaces

AnyEnvironment: TypeAlias = gymnasium.Env[Any, Any] | VectorEnv

# Where an environment declares no time limit, a policy might otherwise never finish.
_DEFAULT_LENGTH = 10_000


class Outline(NamedTuple):
    """What a search needs to know of an environment."""

    name: str
    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]
    length: int
    threshold: float | None


@dataclass(frozen=True)
class Source:
    outline: Outline
    make: Callable[..., Any]
    """Makes an environment. EnvPool's takes `num_envs` and `env_seed`."""
    is_envpool: bool = False
    is_lent: bool = False
    """Whether `make` only hands out the user's own, which is theirs to close."""


def source_of(
    env: str | AnyEnvironment | Callable[..., AnyEnvironment],
    keywords: dict[str, Any],
    envpool: bool,
    max_steps: int | None,
    is_spread: bool,
) -> Source:
    if envpool:
        if not isinstance(env, str):
            raise TypeError(f"envpool=True needs an ID, not {env}")
        return _from_envpool(env, keywords, max_steps)
    if isinstance(env, gymnasium.Env | VectorEnv):
        if keywords or is_spread:
            raise TypeError(
                "env_kwargs= and executor= need an ID, or a function that makes the environment"
            )
        return Source(_outline(env, max_steps, can_lengthen=False), lambda: env, is_lent=True)
    if not isinstance(env, str) and not callable(env):
        raise TypeError(
            f"env must be an ID, an environment or a function that makes one, not {env!r}"
        )
    make = (
        partial(gymnasium.make, env, **keywords)
        if isinstance(env, str)
        else partial(env, **keywords)
    )
    with closing(make()) as sample:
        outline = _outline(sample, max_steps, can_lengthen=not isinstance(sample, VectorEnv))
        if isinstance(env, str) and sample.unwrapped.spec:
            # A worker's registry may lack the ID.
            make = partial(gymnasium.make, gymnasium.spec(sample.unwrapped.spec.id), **keywords)
    return Source(outline, CloudpickleWrapper(partial(_with_time_limit, make, outline.length)))


def length_of(env: Any) -> int:
    """The most steps of an episode, unless the user says otherwise."""
    is_declared = isinstance(env, gymnasium.Env)
    return (is_declared and _declared(env)[1]) or _DEFAULT_LENGTH


def is_pool(env: Any) -> bool:
    """Whether it is one of EnvPool's, which need not be imported for that."""
    return hasattr(type(env), "all_env_ids")


def _with_time_limit(make: Callable[[], Any], length: int) -> Any:
    env = make()
    for limit in _time_limits(env):
        # TimeLimit has no public way to be lengthened.
        limit._max_episode_steps = max(limit._max_episode_steps, length)
    return env


def _time_limits(env: Any) -> Iterator[Any]:
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, TimeLimit):
            yield env
        env = env.env


def _from_envpool(name: str, keywords: dict[str, Any], max_steps: int | None) -> Source:
    import envpool

    if name not in envpool.list_all_envs():
        raise ValueError(f"EnvPool has no environment {name!r}")
    keywords = keywords if max_steps is None else {**keywords, "max_episode_steps": max_steps}
    spec = envpool.make_spec(name, **keywords)
    length = _pool_limit(spec) or _DEFAULT_LENGTH
    is_usual = _pool_limit(spec) == _pool_limit(envpool.make_spec(name))
    outline = Outline(
        name,
        spec.gymnasium_observation_space,
        spec.gymnasium_action_space,
        length,
        spec.reward_threshold if is_usual else None,
    )
    return Source(outline, partial(envpool.make_gymnasium, name, **keywords), is_envpool=True)


def _pool_limit(spec: Any) -> int | None:
    """EnvPool writes "no limit" as the largest 32-bit integer."""
    limit: int = spec.config.max_episode_steps
    return limit if limit < 2**31 - 1 else None


def _outline(env: Any, max_steps: int | None, can_lengthen: bool) -> Outline:
    """A threshold holds only for episodes of the length that it was registered with."""
    name, limit, registered, threshold = _declared(env)
    length = max_steps or limit or _DEFAULT_LENGTH
    if limit and length > limit and not can_lengthen:
        raise ValueError(
            f"max_steps is {length}, but this environment ends its episodes after {limit}"
        )
    is_usual = length == (registered or _DEFAULT_LENGTH)
    return Outline(name, *spaces.of(env), length, threshold if is_usual else None)


def _declared(env: Any) -> tuple[str, int | None, int | None, float | None]:
    """Its name, its time limit, the limit that it was registered with, and its threshold."""
    if is_pool(env):
        if env.is_async:
            raise ValueError("an EnvPool must have a batch_size equal to its num_envs")
        # A pool does not tell what length its threshold was registered for.
        name = type(env).__name__.removesuffix("GymnasiumEnvPool")
        return name, _pool_limit(env.spec), None, None
    core = env.unwrapped
    if is_pool(core):
        raise TypeError("an EnvPool cannot be wrapped")
    if isinstance(core, SyncVectorEnv):
        return _declared(core.envs[0])
    if isinstance(core, AsyncVectorEnv):
        if not core.shared_memory and core.autoreset_mode is AutoresetMode.NEXT_STEP:
            # Its workers would reset once more after `reset`, and drop the episode's seed.
            raise ValueError(
                "an AsyncVectorEnv needs shared_memory=True, or another autoreset_mode"
            )
        with closing(core.env_fns[0]()) as single:
            return _declared(single)
    spec = env.spec or core.spec
    own = getattr(core, "max_episode_steps", None) if isinstance(env, VectorEnv) else None
    limit = min((it._max_episode_steps for it in _time_limits(env)), default=own)
    if spec is None:
        return type(core).__name__, limit, None, None
    registered = gymnasium.registry.get(spec.id, spec).max_episode_steps
    return spec.id, limit or spec.max_episode_steps, registered, spec.reward_threshold
