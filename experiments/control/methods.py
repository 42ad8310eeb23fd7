"""Running each method under the judge's eye."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import ne0

import peers
from episodes import Act, shape_of
from judge import Judge
from suites import Trial


class Run(NamedTuple):
    curve: list[tuple[int, float]]
    steps_to_goal: int | None
    edges: int


def run_peer(hidden: int | None, trial: Trial, seed: int) -> Run:
    """CMA-ES with this many hidden nodes, or ARS."""
    env, judge = trial.env, Judge(trial, seed)
    progress = peers.ars(env, seed) if hidden is None else peers.cma_es(env, seed, hidden)
    last = next(progress)
    for steps, winner in progress:
        if steps > trial.budget or judge.is_satisfied(steps, winner):
            break
        last = steps, winner
    judge.conclude(*last)
    edges = peers.Policies(env, hidden or 0, bias=hidden is not None, shrink=False).size
    return Run(judge.curve, judge.steps_to_goal, edges)


def run_ne0(trial: Trial, seed: int) -> Run:
    """With its defaults. Its steps include those that choose, prune and measure its winner."""
    judge = Judge(trial, seed)
    is_discrete = shape_of(trial.env).reach is None

    def actor(network: ne0.Network) -> Act:
        return lambda rows, _: network(rows).argmax(1) if is_discrete else network(rows)

    result = ne0.evolve_gym(
        trial.env,
        envpool=True,
        env_kwargs={"num_threads": 1},
        seed=seed,
        steps=trial.budget,
        progress=False,
        callback=lambda now: judge.is_satisfied(now.steps, actor(now.network)),
    )
    judge.conclude(result.steps, actor(result.network))
    return Run(judge.curve, judge.steps_to_goal, len(result.network.edges))


METHODS: dict[str, Callable[[Trial, int], Run]] = {
    "ne0": run_ne0,
    "cma-linear": partial(run_peer, 0),
    "cma-hidden": partial(run_peer, 6),
    "ars": partial(run_peer, None),
}
