"""Values that carry names, such as a data frame's, in the order of a network's inputs."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

# What inputs are called when nobody has named them.
_UNNAMED = re.compile(r"(x|column|observation )\d+")


def in_order(values: Any, inputs: list[str], used: list[int]) -> Any:
    """Picks the inputs by name from a data frame, a series or a mapping.

    The order is trusted only where one side has no names of its own. Inputs that the network does
    not read may be absent.
    """
    labels = _labels(values)
    if labels is None:
        return values
    by_name = {str(label): label for label in labels}
    absent = [name for name in inputs if name not in by_name]
    numbered = not any(isinstance(label, str) for label in labels)
    unnamed = all(_UNNAMED.fullmatch(name) for name in inputs) and absent == inputs
    if absent and (numbered or unnamed) and not isinstance(values, Mapping):
        return np.asarray(values, dtype=np.float64)
    needed = inputs if absent == inputs else [inputs[index] for index in used]
    if missing := [name for name in needed if name not in by_name]:
        raise ValueError(
            f"the network's input {missing[0]!r} is not among the columns {list(by_name)}; "
            "an array is taken by position"
        )
    names = [str(label) for label in labels]
    if len(by_name) < len(names) and (twice := [name for name in inputs if names.count(name) > 1]):
        raise ValueError(f"more than one column is called {twice[0]!r}")
    columns = [np.nan if name in absent else values[by_name[name]] for name in inputs]
    return np.stack(np.broadcast_arrays(*[np.asarray(it, np.float64) for it in columns]), axis=-1)


def _labels(values: Any) -> list[Any] | None:
    for attribute in ["column_names", "columns"]:
        # On the type, since a series also answers to the names of its entries.
        if hasattr(type(values), attribute):
            return list(getattr(values, attribute))
    return list(values.keys()) if hasattr(type(values), "keys") else None
