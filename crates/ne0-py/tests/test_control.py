"""What a controller's result may claim, and what its networks and policies keep to."""

import copy
import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from problems import assert_same

import ne0


def uniform(seeds):
    return np.array([np.random.default_rng(seed).random() for seed in seeds])


def lap(batch, seeds):
    """Takes 2 - speed. Grip is uniform from 0.7 to 1.2, and a car that is faster crashes."""
    speed = batch(np.ones((len(batch), 1)))[:, 0]
    return np.where(speed > 0.7 + 0.5 * uniform(seeds), np.inf, 2 - speed)


LAP = {"inputs": 1, "outputs": 1, "minimise": True, "noisy": True, "batched": True}


@pytest.mark.parametrize("seed", range(100, 104))
def test_a_solution_does_not_crash(seed):
    result = ne0.evolve(lap, **LAP, target=1.4, evaluations=5000, seed=seed)
    assert (result.solved, result.failures, result.learned_nothing) == (True, 0, False)
    assert 0.6 <= result.network([1])[0] < 0.705


def test_the_result_and_the_reports_give_the_failures_and_an_interval(tmp_path):
    def flaky(batch, seeds):
        return np.where(np.array(seeds, np.uint64) % 4 == 0, np.nan, uniform(seeds))

    with pytest.warns(UserWarning) as warned:
        result = ne0.evolve(flaky, **LAP, target=2, generations=20, out=tmp_path)
    assert any("the winner failed on 2" in str(it.message) for it in warned)
    assert not result.solved and result.failures == pytest.approx(0.25, abs=0.05)
    low, high = result.interval
    # 225 of 300 scores, whose deviation is that of a uniform value.
    assert low < 0.5 < high and high - low == pytest.approx(2 * 1.97 / (12 * 225) ** 0.5, rel=0.1)
    page = (tmp_path / "report.html").read_text()
    assert "95% interval" in page and f"It failed on {100 * result.failures:.0f}"[:-1] in page
    assert "Failures in %" in str(ne0.compare({"a": [result], "b": [result]}))

    steady = ne0.evolve("xor")
    assert (steady.failures, steady.interval) == (None, None)


def test_no_policy_is_worse_than_always_sticking():
    result = ne0.evolve_gym("Blackjack-v1", evaluations=6000, seed=100)
    env = gymnasium.make("Blackjack-v1")
    policy = ne0.Policy(result.network, env)

    def stick(seed):
        env.reset(seed=seed)
        return env.step(0)[1]

    # The standard error is about 0.015.
    assert np.mean([policy.play(env, seed) - stick(seed) for seed in range(4000)]) > -0.05


def test_keeping_off_the_cliff_is_not_learning_and_a_play_ends():
    with pytest.warns(UserWarning, match="nothing was learned"):
        result = ne0.evolve_gym("CliffWalking-v1", max_steps=12, steps=10_000, seed=100)
    # The goal is 13 steps away.
    assert (result.learned_nothing, result.fitness) == (True, -12)

    env = gymnasium.make("CliffWalking-v1")
    always_up = ne0.Network.build([f"x{it}" for it in range(48)], list("urdl"))
    assert ne0.Policy(always_up, env).play(env, 0) == -10_000
    limited = gymnasium.make("CliffWalking-v1", max_episode_steps=10_050)
    assert ne0.Policy(always_up, env).play(limited, 0) == -10_050
    with pytest.raises(ValueError, match="max_steps must be 1 or more"):
        ne0.Policy(always_up, env).play(env, 0, max_steps=0)


PRESSURES = np.array([[99_900.0], [100_000.0], [100_100.0]])
GAUGE = {"inputs": 1, "outputs": 1, "minimise": True, "normalise": True, "generations": 100}


def gauge(network):
    return ((network(PRESSURES)[:, 0] - [-1, 0, 1]) ** 2).sum()


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda it: ne0.Batch(ne0.Batch([it, it]))[1]]
)
def test_what_a_copy_sees_is_normalised(copied):
    result = ne0.evolve(lambda network: gauge(copied(network)), **GAUGE)
    assert result.fitness < 1e-3
    assert_same(result, ne0.evolve(gauge, **GAUGE))


def test_a_normalised_search_that_is_shown_nothing_says_so():
    with pytest.warns(UserWarning, match="has seen no inputs"):
        ne0.evolve(lambda network: gauge(pickle.loads(pickle.dumps(network))), **GAUGE)


def test_no_two_lanes_or_policies_share_a_memory():
    edges = [("x", "sum", 1.0), ("sum", "sum", 1.0), ("sum", "y", 1.0)]
    adder = ne0.Network.build(["x"], ["y"], edges, nodes={"sum": "linear"}, memory=True)
    batch = ne0.Batch([adder] * 3)
    with pytest.raises(ValueError, match="may name it only once"):
        batch(np.ones((3, 1)), which=[0, 2, 0])
    assert batch(np.ones((3, 1)), which=[2, 1, 0]).ravel().tolist() == [1, 1, 1]

    env = Switches(spaces.Box(-9, 9, (1,)))
    policies = [ne0.Policy(adder, env) for _ in range(2)]
    assert [policy(np.ones(1))[0] for policy in policies * 2] == [1, 1, 2, 2]


class Switches(gymnasium.Env):
    """Checks each action, and pays its sum for two steps. Odd seeds have the mask, if any."""

    observation_space = spaces.Box(-1, 1, (1,))

    def __init__(self, actions, mask=None):
        self.action_space, self.mask = actions, mask

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        is_masked = self.mask is not None and self.np_random.random() < 0.5
        self.info, self.left = {"action_mask": self.mask} if is_masked else {}, 2
        return np.float32([1]), self.info

    def step(self, action):
        assert self.action_space.contains(action)
        assert not self.info or list(action[:2]) == [0, 1]
        self.left -= 1
        reward = np.sum(action) if self.mask is None else np.dot(action, [1, -1, 1])
        return np.float32([1]), float(reward), self.left == 0, False, self.info


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.uint16])
def test_actions_have_the_type_of_their_space(dtype):
    make = partial(Switches, spaces.MultiDiscrete([3], dtype=dtype))
    if "dtype" in spaces.Discrete.__init__.__code__.co_varnames:
        make = partial(Switches, spaces.Discrete(3, dtype=dtype))
    result = ne0.evolve_gym(gymnasium.vector.SyncVectorEnv([make] * 3), steps=1000)
    assert result.fitness == 4
    assert ne0.Policy(result.network, make())(np.ones((2, 1))).dtype == dtype


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_a_mask_fixes_switches_as_it_does_in_gymnasium(mode):
    make = partial(Switches, spaces.MultiBinary(3), np.int8([0, 1, 2]))
    result = ne0.evolve_gym(make, steps=2000)
    policy = ne0.Policy(result.network, make())
    assert policy(np.ones(1)).tolist() == [1, 0, 1]
    assert policy(np.ones(1), np.int8([0, 1, 2])).tolist() == [0, 1, 1]
    lanes = gymnasium.vector.SyncVectorEnv([make] * 4, autoreset_mode=mode)
    assert_same(ne0.evolve_gym(lanes, steps=2000), result)
