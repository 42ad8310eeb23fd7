"""The environments, and what is measured on each."""

from typing import NamedTuple


class Trial(NamedTuple):
    """Steps until the mean return reaches `goal`, or without a goal the return after `budget`."""

    env: str
    goal: float | None
    budget: int
    seeds: range


GOALS = {
    "CartPole-v1": 475,
    "Acrobot-v1": -100,
    "InvertedPendulum-v5": 950,
    "MountainCar-v0": -110,
    "LunarLander-v3": 200,
    "InvertedDoublePendulum-v5": 9100,
    "Pendulum-v1": -200,
    "FrozenLake-v1": 0.6,
}
HELD_OUT = ["Swimmer-v5", "Hopper-v5", "HalfCheetah-v5", "BipedalWalker-v3"]

SUITES = {
    "goals": [Trial(env, goal, 2_500_000, range(100, 105)) for env, goal in GOALS.items()],
    "held-out": [Trial(env, None, 1_000_000, range(100, 103)) for env in HELD_OUT],
}
