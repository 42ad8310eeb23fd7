"""Gymnasium's spaces as a network's inputs and outputs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bounds: TypeAlias = tuple[float, float] | None

MASK = "action_mask"
"""The key of the allowed actions, in `info` or in an observation that is a dict."""
_FREE = 2


def sensors(
    space: Space[Any], names: Sequence[str] | None, sample: Callable[[], Array]
) -> list[tuple[str, Bounds, list[float]]]:
    """Each value of a flattened observation: its name, its bounds unless it is a flag, and its
    column of the rows that `sample` gives."""
    bounds = list(_bounds(space))
    if names is None:
        names = list(_names(space, "observation"))
    elif isinstance(names, str) or len(names) != len(bounds) or len(set(names)) < len(names):
        problem = f"observations needs {len(bounds)} different names for {space}, not {names!r}"
        raise ValueError(problem)
    rows = sample()
    if rows.shape[1:] != (len(bounds),):
        raise ValueError(
            f"the environment's observations have {rows[0].size} values, unlike its space {space}"
        )
    return list(zip(map(str, names), bounds, rows.T.tolist(), strict=True))


def actions(space: Space[Any], name: str = "action") -> list[dict[str, Any]]:
    """The actions as a model's file describes them."""

    def choice(name: str, first: int, count: int, prefix: str) -> dict[str, Any]:
        labels = [f"{prefix}{first + index}" for index in range(count)]
        return {"choice": {"name": name, "first": first, "labels": labels}}

    match space:
        case spaces.Discrete():
            prefix = "" if name == "action" else f"{name} = "
            return [choice(name, int(space.start), int(space.n), prefix)]
        case spaces.MultiDiscrete():
            parts = enumerate(
                zip(space.start.ravel().tolist(), space.nvec.ravel().tolist(), strict=True)
            )
            return [choice(f"{name} {i}", first, n, f"{name} {i} = ") for i, (first, n) in parts]
        case spaces.MultiBinary():
            return [{"switch": {"name": f"{name} {i}"}} for i in range(spaces.flatdim(space))]
        case spaces.Box() if np.issubdtype(space.dtype, np.floating):
            if not space.is_bounded():
                raise ValueError(
                    f"the action space {space} is not supported: a Box must have bounds"
                )
            bounds = enumerate(filter(None, _bounds(space)))
            return [{"range": {"name": f"{name} {i}", "bounds": list(pair)}} for i, pair in bounds]
        case spaces.Dict() if len(space):
            prefix = "" if name == "action" else f"{name}."
            return [it for key, part in space.items() for it in actions(part, f"{prefix}{key}")]
        case spaces.Tuple() if len(space):
            return [it for i, part in enumerate(space) for it in actions(part, f"{name} {i}")]
    raise ValueError(
        f"the action space {space} is not supported: use Discrete, MultiDiscrete, MultiBinary, "
        "a bounded Box of floats, or a Dict or Tuple of those"
    )


def row_of(space: Space[Any], observation: Any) -> Any:
    is_row = isinstance(space, spaces.Box) and len(space.shape) == 1
    return observation if is_row else spaces.flatten(space, observation)


def rows_of(space: Space[Any], observations: Any) -> Array:
    """The same for observations that are stacked, as a vector environment gives them."""
    match space:
        case spaces.Box() | spaces.MultiBinary():
            return np.asarray(observations).reshape(len(observations), -1)
        case spaces.Discrete():
            return np.asarray(np.equal.outer(observations, space.start + np.arange(space.n)))
        case spaces.Dict():
            return np.hstack([rows_of(part, observations[key]) for key, part in space.items()])
        case spaces.Tuple():
            return np.hstack([rows_of(*pair) for pair in zip(space, observations, strict=True)])
    return np.array([spaces.flatten(space, observation) for observation in observations])


def mask_in(observation: Any, info: Mapping[str, Any]) -> Any:
    """The allowed actions, if the environment names any."""
    return (
        observation.get(MASK, info.get(MASK)) if isinstance(observation, dict) else info.get(MASK)
    )


def masks_in(observations: Any, info: Mapping[str, Any] | list[dict[str, Any]]) -> Any:
    """The same for each of several lanes, with None for one that names no mask."""
    if isinstance(observations, dict) and MASK in observations:
        masks = observations[MASK]
        # A Tuple space is stacked part by part.
        return list(zip(*masks, strict=True)) if isinstance(masks, tuple) else masks
    if isinstance(info, list):
        return [each.get(MASK) for each in info]
    if MASK not in info or f"_{MASK}" not in info:
        return info.get(MASK)
    return [mask if has else None for mask, has in zip(info[MASK], info[f"_{MASK}"], strict=True)]


def flat_mask(space: Space[Any], mask: Any) -> Array:
    """Gymnasium gives MultiDiscrete a mask for each choice, and MultiBinary a 0 or a 1 for each
    switch that must have that value, or else a 2."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        raise TypeError(f"masks are not supported for the action space {space}")
    if isinstance(mask, tuple | list) and not np.isscalar(mask[0]):
        return np.concatenate([flat_mask(space, part) for part in mask])
    flat = np.ravel(mask)
    if not isinstance(space, spaces.MultiBinary):
        return flat.astype(bool)
    return flat * _FREE if flat.dtype == bool else flat


def unmasked(space: Space[Any]) -> int:
    """The entry of a flat mask that rules nothing out."""
    return _FREE if isinstance(space, spaces.MultiBinary) else True


def actor(space: Space[Any], values: int) -> Callable[[Array, Array | None], Any]:
    """What turns a network's predictions and their masks into actions, along the last axis. A
    prediction has this many values."""
    match actions(space):
        case [{"choice": choice}]:
            needed, first = len(choice["labels"]), choice["first"]
        case several:
            needed, first = len(several), None
    if values != needed:
        raise ValueError(
            f"{space} needs a network with {needed} outputs, and this one has {values}"
        )
    if isinstance(space, spaces.Dict | spaces.Tuple):
        build = _builder(space)
        if first is None:
            return lambda values, _: build(values)
        return lambda scores, _: build(scores.argmax(-1, keepdims=True) + first)
    shape, dtype = space.shape or (), space.dtype

    def check(mask: Array, values: Array) -> None:
        if mask.shape != values.shape:
            raise ValueError(f"a mask for {space} needs {needed} entries, not {mask.shape[-1]}")

    def choose(scores: Array, allowed: Array | None) -> Any:
        if allowed is not None:
            check(allowed, scores)
            scores = np.where(allowed | ~allowed.any(-1, keepdims=True), scores, -np.inf)
        chosen = scores.argmax(-1) + first if first else scores.argmax(-1)
        return (np.reshape(chosen, scores.shape[:-1] + shape) if shape else chosen).astype(dtype)

    def cast(values: Array, mask: Array | None) -> Any:
        if mask is not None and isinstance(space, spaces.MultiBinary):
            check(mask, values)
            values = np.where(mask == _FREE, values, mask)
        action = values.astype(dtype).reshape(values.shape[:-1] + shape)
        # A network that was not made for this space has no bounds of its own. np.clip is slower.
        if isinstance(space, spaces.Box):
            return np.minimum(np.maximum(action, space.low), space.high)
        return action

    return cast if first is None else choose


def _builder(space: Space[Any]) -> Callable[[Array], Any]:
    """What makes an action of a space from the number of each of its parts."""
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        shape = space.shape or ()
        return lambda values: values.astype(space.dtype).reshape(values.shape[:-1] + shape)[()]
    parts = list(space.values() if isinstance(space, spaces.Dict) else space)
    builders, ends = list(map(_builder, parts)), np.cumsum([len(actions(it)) for it in parts])

    def build(values: Array) -> Any:
        pairs = zip(builders, np.split(values, ends[:-1], axis=-1), strict=True)
        built = tuple(builder(own) for builder, own in pairs)
        return dict(zip(space, built, strict=True)) if isinstance(space, spaces.Dict) else built

    return build


def _names(space: Space[Any], name: str) -> Iterator[str]:
    """A dict's values go by its keys, and all others by their places."""
    if not isinstance(space, spaces.Dict):
        yield from (f"{name} {index}" for index in range(spaces.flatdim(space)))
        return
    for key, part in space.items():
        yield from _names(part, str(key) if name == "observation" else f"{name}.{key}")


def _bounds(space: Space[Any]) -> Iterator[Bounds]:
    match space:
        case spaces.Box():
            yield from zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
        case spaces.Discrete() | spaces.MultiBinary() | spaces.MultiDiscrete():
            yield from [None] * spaces.flatdim(space)
        case spaces.Dict() | spaces.Tuple():
            for part in space.values() if isinstance(space, spaces.Dict) else space:
                yield from _bounds(part)
        case _:
            raise ValueError(
                f"the observation space {space} is not supported: use Box, Discrete, "
                "MultiBinary, MultiDiscrete, or a Dict or Tuple of those"
            )


def of(env: Any) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """The observation and the action space of an environment, or of one lane of a vector one."""
    return (
        getattr(env, "single_observation_space", env.observation_space),
        getattr(env, "single_action_space", env.action_space),
    )
