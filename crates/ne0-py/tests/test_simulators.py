"""One's own simulator through `evolve`, and actions that have parts."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from problems import assert_same

import ne0

TANK = {
    "inputs": ["level"],
    "outputs": ["flow"],
    "bounds": (0, 4),
    "minimise": True,
    "noisy": True,
}


def tank(network, seed):
    """The level, in millimetres, is to stay at 1,000. An episode has 10 to 19 steps."""
    level, cost, steps = 900.0 + seed % 200, 0.0, 10 + seed % 10
    for _ in range(steps):
        (flow,) = network([level])
        assert 0 <= flow <= 4
        level += 20 * (flow - 3)
        cost += abs(level - 1000) / steps
    return cost, steps


def test_bounds_and_units_need_no_scaling_and_every_step_is_counted(tmp_path):
    played = []

    def counted(network, seed):
        played.append(tank(network, seed))
        return played[-1]

    result = ne0.evolve(counted, **TANK, steps=40_000, out=tmp_path)
    assert 36_000 < result.steps == sum(steps for _, steps in played) <= 40_000
    assert result.network([1000])[0] == pytest.approx(3, abs=0.3) and result.fitness < 12
    page = (tmp_path / "report.html").read_text()
    assert all(it in page for it in ["Fresh episodes", "median", "level", "flow"])
    # Without a count, each run of the network is a step.
    assert_same(result, ne0.evolve(lambda *it: tank(*it)[0], **TANK, steps=40_000))


def test_what_a_batch_sees_after_an_episodes_end_does_not_count():
    def batched(batch, seeds):
        costs, steps = map(np.array, zip(*map(tank, batch, seeds), strict=True))
        batch(np.full((len(batch), 1), 1e9))
        return costs, steps

    options = {**TANK, "steps": 10_000}
    assert_same(ne0.evolve(batched, **options, batched=True), ne0.evolve(tank, **options))


def test_a_score_is_the_mean_of_its_episodes():
    seeds = []

    def parity(_, seed):
        seeds.append(seed)
        return seed % 2, 5

    with pytest.warns(UserWarning, match="nothing was learned"):
        result = ne0.evolve(parity, **TANK, episodes=4, generations=3)
    assert result.fitness == 0.5
    assert (len(seeds), result.steps) == (4 * result.evaluations, 20 * result.evaluations)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bounds": (1, 0)}, "bounds must be"),
        ({"bounds": [(0, 1), (0, 1)]}, "one for each of 1"),
        ({"bounds": (0, np.inf)}, "finite"),
        ({"episodes": 0}, "episodes must be"),
        ({"max_failures": 2}, "max_failures"),
        ({"max_failures": 0.1, "noisy": False}, "needs noisy"),
    ],
)
def test_wrong_arguments_are_named(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ne0.evolve(tank, **{**TANK, **change})


def test_the_result_says_what_fresh_seeds_prove_of_failures():
    result = ne0.evolve(tank, **TANK, max_failures=0.02, generations=10)
    assert result.failures == 0
    assert result.failure_bound == pytest.approx(1 - 0.05 ** (1 / 300))


class Panel(gymnasium.Env):
    """Pays for gear 3, a lamp that is on, and a dial at 7."""

    observation_space = spaces.Box(-1, 1, (1,))

    def __init__(self, space):
        self.action_space = space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        assert self.action_space.contains(action)
        gear = action["gear"]
        lamp, dial = action.get("rest", ([1], [7]))
        return np.zeros(1, np.float32), (gear == 3) + lamp[0] - abs(dial[0] - 7), True, False, {}


GEAR = spaces.Discrete(3, start=1)
REST = spaces.Tuple([spaces.MultiBinary(1), spaces.Box(0, 10, (1,))])


@pytest.mark.filterwarnings("ignore:nothing was learned")
@pytest.mark.parametrize("parts", [{"gear": GEAR, "rest": REST}, {"gear": GEAR}])
def test_dict_and_tuple_actions(parts):
    env = Panel(spaces.Dict(parts))
    result = ne0.evolve_gym(env, generations=60)
    policy = ne0.Policy(result.network, env)
    assert policy.play(env, seed=0) > 1.8
    assert policy(np.zeros((2, 1)))["gear"].tolist() == [3, 3]
    lanes = gymnasium.vector.SyncVectorEnv([lambda: Panel(env.action_space)] * 3)
    assert ne0.evolve_gym(lanes, generations=60).network == result.network


def test_a_controller_that_was_cloned_from_its_log_is_a_start():
    level = 1000 + 30 * np.sin(np.arange(600) / 9) + np.random.default_rng(1).normal(0, 9, 600)
    lagged = np.convolve(level - 1000, 0.3 * 0.7 ** np.arange(40))[:600]
    clone = ne0.SequenceRegressor().fit(level[:, None], 3 - 0.005 * lagged).network_

    def cost(network):
        return np.mean([network.reset() or tank(network, seed)[0] for seed in range(200)])

    options = {**TANK, "inputs": 1, "start": clone}
    kept = ne0.evolve(tank, **options, memory=True, generations=0).network
    assert kept(level[:, None]).ravel() == pytest.approx(clone(level[:, None]).ravel(), abs=1e-4)
    assert cost(ne0.evolve(tank, **options, memory=True, steps=40_000).network) < 0.7 * cost(kept)
    with pytest.raises(ValueError, match="whether it has memory"):
        ne0.evolve(tank, **options)


def test_a_task_without_episodes_has_no_steps():
    fitness = lambda network: -abs(network([500.0])[0] - 1)
    seen = []
    ne0.evolve(fitness, inputs=1, outputs=1, normalise=True, generations=3, callback=seen.append)
    assert {it.steps for it in seen} == {0}
