from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from problems import assert_same

import ne0


class Probe(gymnasium.Env):
    """Checks each action, pays 1 a step, and ends in the given way after three steps."""

    def __init__(self, observations=None, actions=None, ending=(True, False)):
        self.observation_space = observations or spaces.Box(-1, 1, (2,))
        self.action_space = actions or spaces.Discrete(2)
        self.ending = ending

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        self.steps = 0
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.steps += 1
        ending = self.ending if self.steps == 3 else (False, False)
        return self.observation_space.sample(), 1.0, *ending, {}


class Recall(gymnasium.Env):
    """Shows a sign, then nothing, and pays for naming the sign."""

    observation_space, action_space = spaces.Box(-1, 1, (1,)), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.sign, self.hidden = self.np_random.integers(2), False
        return np.float32([2 * self.sign - 1]), {}

    def step(self, action):
        over, self.hidden = self.hidden, True
        return np.float32([0]), float(over and action == self.sign), over, False, {}


def mean_return(result, env, episodes):
    policy = ne0.Policy(result.network, env)
    return np.mean([policy.play(env, seed) for seed in range(episodes)])


def test_cart_pole_is_solved_on_new_episodes():
    result = ne0.evolve_gym("CartPole-v1", settings={"noise.final_seeds": 10})
    assert result.stopped == "solved"
    assert mean_return(result, gymnasium.make("CartPole-v1"), 20) >= 475


@pytest.mark.parametrize(
    ("ending", "max_steps", "steps"),
    [((True, False), None, 3), ((False, True), None, 3), ((False, False), 7, 7)],
)
def test_every_ending_ends_an_episode(ending, max_steps, steps):
    result = ne0.evolve_gym(lambda: Probe(ending=ending), max_steps=max_steps, generations=1)
    assert result.fitness == steps


@pytest.mark.parametrize(
    ("observations", "actions", "inputs"),
    [
        (spaces.Discrete(4, start=2), spaces.Discrete(3, start=-1), 4),
        (spaces.Box(0, 255, (2, 3), np.uint8), spaces.Box(0.1, 0.3, (2, 2)), 6),
        (spaces.Box(-np.inf, np.inf, (2,)), spaces.Box(5, 5, (1,), np.float64), 2),
        (spaces.Dict(a=spaces.MultiBinary(2), b=spaces.Tuple([spaces.Discrete(3)])), None, 5),
    ],
)
def test_actions_lie_in_their_space(observations, actions, inputs):
    result = ne0.evolve_gym(lambda: Probe(observations, actions), generations=5)
    assert (result.fitness, len(result.network.inputs)) == (3, inputs)


@pytest.mark.parametrize(
    ("observations", "actions", "message"),
    [
        (spaces.Dict(word=spaces.Text(5)), None, r"observation space Text\("),
        (None, spaces.MultiDiscrete([2, 2]), r"action space MultiDiscrete\("),
        (None, spaces.Box(0, np.inf, (1,)), r"action space Box\(.*must have bounds"),
    ],
)
def test_an_unsupported_space_is_refused_by_name(observations, actions, message):
    with pytest.raises(ValueError, match=message):
        ne0.evolve_gym(lambda: Probe(observations, actions))


def test_only_memory_recalls():
    options = {"episodes": 4, "target": 1.0, "evaluations": 2000}
    assert mean_return(ne0.evolve_gym(Recall, memory=True, **options), Recall(), 100) == 1
    assert mean_return(ne0.evolve_gym(Recall, **options), Recall(), 100) < 0.7


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_episodes_are_seeded_wherever_they_run(pool, tmp_path):
    options = {"max_steps": 20, "generations": 4}
    ne0.evolve_gym("Pendulum-v1", max_steps=20, generations=2, out=tmp_path)
    with pool(2) as executor:
        spread = ne0.evolve_gym(
            "Pendulum-v1", **options, executor=executor, out=tmp_path, resume=True
        )
    assert_same(spread, ne0.evolve_gym("Pendulum-v1", **options))


def test_one_count_of_the_cost_reaches_the_result_and_the_report(tmp_path):
    result = ne0.evolve_gym(Probe, episodes=2, generations=3, out=tmp_path)
    assert result.steps == result.evaluations * 2 * 3
    totals = f"<td>All</td><td>{result.evaluations}</td><td>{result.steps:,}</td>"
    assert totals in (tmp_path / "report.html").read_text()


def test_the_papers_preset_is_the_papers_however_it_is_named():
    options = {"max_steps": 5, "generations": 2}
    by_setting = ne0.evolve_gym("Pendulum-v1", settings={"preset": "paper"}, **options)
    assert_same(by_setting, ne0.evolve_gym("Pendulum-v1", preset="paper", **options))
    assert "graft" not in by_setting.config


def test_a_starting_network_keeps_its_scaling(tmp_path):
    scaled = ne0.evolve_gym("Pendulum-v1", max_steps=5, generations=1).network
    rows = np.random.default_rng(1).normal(size=(5, 3))
    task = {"fitness": lambda it: it(rows).sum(), "inputs": 3, "outputs": 1, "out": tmp_path}
    result = ne0.evolve(**task, start=scaled, generations=0)
    np.testing.assert_array_equal(result.network(rows), scaled(rows))
    resumed = ne0.evolve(**task, generations=3, resume=True)
    assert resumed.fitness == resumed.network(rows).sum() > result.fitness

    plain = ne0.Evolution(inputs=3, outputs=1).ask()[0].network
    result = ne0.evolve_gym("Pendulum-v1", max_steps=5, start=plain, generations=0)
    np.testing.assert_array_equal(result.network(rows), plain(rows))
    with pytest.raises(ValueError, match="scales or codes its values otherwise"):
        ne0.evolve(
            "xor",
            start=ne0.evolve_gym(lambda: Probe(None, spaces.Box(0, 9)), generations=0).network,
        )
