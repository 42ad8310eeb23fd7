"""Gymnasium's spaces as a network's inputs and outputs."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

Channel: TypeAlias = tuple[str, tuple[float, float] | None]
"""A name, and the bounds that the space declares."""


def inputs(space: Space[Any]) -> list[Channel]:
    """An input for each value of a flattened observation."""
    _check_observations(space)
    flat = spaces.flatten_space(space)
    assert isinstance(flat, spaces.Box)
    bounds = enumerate(zip(flat.low.tolist(), flat.high.tolist(), strict=True))
    return [(f"observation {index}", pair) for index, pair in bounds]


def outputs(space: Space[Any]) -> list[Channel]:
    """An output for each discrete action, or for each value of a continuous one."""
    if isinstance(space, spaces.Discrete):
        return [(str(space.start + index), None) for index in range(space.n)]
    if not isinstance(space, spaces.Box) or not np.issubdtype(space.dtype, np.floating):
        raise ValueError(
            f"the action space {space} is not supported: use Discrete or a bounded Box of floats"
        )
    if not space.is_bounded():
        raise ValueError(f"the action space {space} is not supported: a Box must have bounds")
    bounds = enumerate(zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True))
    return [(f"action {index}", pair) for index, pair in bounds]


def flattener(space: Space[Any]) -> Callable[[Any], Any] | None:
    """What turns an observation into a row, unless it is one already."""
    is_row = isinstance(space, spaces.Box) and len(space.shape) == 1
    return None if is_row else partial(spaces.flatten, space)


def actor(space: Space[Any]) -> Callable[[NDArray[np.float64]], Any]:
    """What turns the network's outputs into an action."""
    return (
        partial(_choose, int(space.start))
        if isinstance(space, spaces.Discrete)
        else partial(_clip, space)
    )


def _choose(first: int, outputs: NDArray[np.float64]) -> int:
    return first + int(outputs.argmax())


def _clip(space: Any, outputs: NDArray[np.float64]) -> Any:
    # np.clip takes several times as long on so few values.
    action = outputs.astype(space.dtype).reshape(space.shape)
    return np.minimum(np.maximum(action, space.low), space.high)


def _check_observations(space: Space[Any]) -> None:
    match space:
        case spaces.Box() | spaces.Discrete() | spaces.MultiBinary() | spaces.MultiDiscrete():
            pass
        case spaces.Dict() | spaces.Tuple():
            for part in space.values() if isinstance(space, spaces.Dict) else space:
                _check_observations(part)
        case _:
            raise ValueError(
                f"the observation space {space} is not supported: use Box, Discrete, "
                "MultiBinary, MultiDiscrete, or a Dict or Tuple of those"
            )
