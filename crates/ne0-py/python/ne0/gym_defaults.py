"""What `evolve_gym` lays over the preset. It goes by what an environment declares, not its name."""

from typing import Any

from ne0.options import Options

EPISODES = 12_000
"""The budget."""

DUEL_SEEDS = 30

# A linear controller for a continuous action is often a trap: any new node makes it worse before
# it makes it better. So founders get a hidden layer, and their weights get long steps and a head
# start. The steps stay long, since under noise they would learn to shrink.
_CONTINUOUS = {
    "population": 24,
    "elites": 3,
    "founders.hidden_nodes": 5,
    "hidden_activation": "relu",
    "weight_range": 8.0,
    "first_step": 1.0,
    "adapt_steps": False,
    "weights_first": {"generations": 300, "patience": 300},
    "noise.duel_every": 20,
}
_OPERATORS = ["shake", "graft", "remove-node", "add-connection", "remove-connection"]


def target(threshold: float | None) -> float | None:
    """A tenth past the threshold, since of many duels one will flatter its winner."""
    return None if threshold is None else threshold + abs(threshold) / 10


def settings(
    discrete: bool, memory: bool, episodes: int, threshold: float | None, options: Options
) -> dict[str, Any]:
    """The budget and the rule for stopping, and for continuous actions the search too."""
    chosen: dict[str, Any] = {
        "stop.evaluations": max(EPISODES // episodes, 1),
        "noise.duel_seeds": max(DUEL_SEEDS // episodes, 1),
        "noise.duel_every": 4,
    }
    if threshold is not None:
        chosen["stop.target"] = target(threshold)
    if not discrete and options.get("preset") != "paper":
        formula = ["modify-weight"] if options.get("weight_mutation") else []
        chosen |= {**_CONTINUOUS, "cycles": memory, "operators": _OPERATORS + formula}
    return chosen
