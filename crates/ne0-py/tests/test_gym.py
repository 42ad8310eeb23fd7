import copy
import itertools
import multiprocessing
import pickle
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import gymnasium
import numpy as np
import onnxruntime
import pytest
from gymnasium import spaces
from problems import assert_same

import ne0
from ne0.gym.sources import source_of


class Probe(gymnasium.Env):
    """Checks each action, pays 1 a step, and ends in the given way after three steps."""

    def __init__(self, observations=None, actions=None, ending=(True, False)):
        # A copy, so that lanes do not share its random numbers.
        self.observation_space = copy.deepcopy(observations) or spaces.Box(-1, 1, (2,))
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
        (spaces.MultiDiscrete([2, 3]), spaces.MultiDiscrete([[2, 3]], start=[[-1, 4]]), 5),
        (None, spaces.MultiDiscrete([3]), 2),
        (None, spaces.MultiBinary([2, 2]), 2),
        (spaces.Box(-1, 1, (348,)), spaces.Box(-0.4, 0.4, (17,)), 348),
    ],
)
def test_actions_lie_in_their_space(observations, actions, inputs):
    result = ne0.evolve_gym(lambda: Probe(observations, actions), generations=5)
    assert (result.fitness, len(result.network.inputs)) == (3, inputs)
    lanes = gymnasium.vector.SyncVectorEnv([lambda: Probe(observations, actions)] * 3)
    assert_same(ne0.evolve_gym(lanes, generations=5), result)


@pytest.mark.parametrize(
    ("observations", "actions", "message"),
    [
        (spaces.Dict(word=spaces.Text(5)), None, r"observation space Text\("),
        (None, spaces.Tuple([spaces.Text(5)]), r"action space Text\("),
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
    np.testing.assert_allclose(result.network(rows), plain(rows).clip(-2, 2), rtol=1e-6)
    with pytest.raises(ValueError, match="scales or codes its values otherwise"):
        ne0.evolve(
            "xor",
            start=ne0.evolve_gym(lambda: Probe(None, spaces.Box(0, 9)), generations=0).network,
        )


class Aim(gymnasium.Env):
    """One step, in which each of four actions is best three quarters of the way up its range."""

    def __init__(self, low=-1.0, high=1.0):
        self.observation_space = spaces.Box(low, high, (1,))
        self.action_space = spaces.Box(low, high, (4,))
        self.low, self.width = low, high - low

    def reset(self, *, seed=None, options=None):
        np.random.seed(seed)
        return np.float32([self.low + 0.6 * self.width]), {}

    def step(self, action):
        miss = (action - self.low) / self.width - 0.75
        return np.float32([self.low]), -float(miss @ miss), True, False, {}


class Riddle(gymnasium.Env):
    """Pays for the highest action that its mask allows, and refuses any that it does not."""

    observation_space = spaces.Box(-1, 1, (1,))

    def __init__(self, actions):
        self.action_space = actions

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.mask = np.int8(self.np_random.permutation([1, 1, 0]))
        whole = (self.mask, self.mask) if self.action_space.shape else self.mask
        return np.float32([1]), {"action_mask": whole}

    def step(self, action):
        assert self.mask[action].all()
        return np.float32([1]), float(np.all(action == self.mask.nonzero()[0][-1])), True, False, {}


@pytest.mark.parametrize("bounds", [(-1.0, 1.0), (0.0, 2e6)])
def test_actions_settle_inside_their_bounds_whatever_those_are(bounds):
    env = Aim(*bounds)
    result = ne0.evolve_gym(Aim, env_kwargs={"low": bounds[0], "high": bounds[1]}, steps=3000)
    action = ne0.Policy(result.network, env)(env.reset(seed=0)[0])
    np.testing.assert_allclose((action - env.low) / env.width, 0.75, atol=0.02)


@pytest.mark.parametrize(("unit", "offset"), [(1e-7, 0), (1e9, 0), (1, 1e9)])
def test_observations_may_come_in_any_unit(unit, offset):
    def make():
        space = spaces.Box(-np.inf, np.inf, (4,), np.float64)
        convert = lambda seen: offset + unit * seen.astype(float)
        return gymnasium.wrappers.TransformObservation(
            gymnasium.make("CartPole-v1"), convert, space
        )

    assert mean_return(ne0.evolve_gym(make, steps=60_000), make(), 10) > 450


@pytest.mark.parametrize("actions", [spaces.Discrete(3), spaces.MultiDiscrete([3, 3])])
def test_masks_are_kept_to(actions):
    result = ne0.evolve_gym(lambda: Riddle(actions), steps=3000)
    assert result.fitness == 1
    lanes = gymnasium.vector.SyncVectorEnv([lambda: Riddle(actions)] * 5)
    assert_same(ne0.evolve_gym(lanes, steps=3000), result)


@pytest.mark.parametrize("actions", [spaces.Discrete(3, start=5), spaces.Box(-3, 0.1, (2,))])
def test_an_export_gives_the_policys_action(actions, tmp_path):
    env = Probe(None, actions)
    network = ne0.evolve_gym(lambda: env, generations=0, preset="paper").network
    network.export(tmp_path / "policy.onnx", "onnx")
    rows = np.random.default_rng(1).normal(size=(50, 2)) * 100
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    (exported,) = session.run(["outputs" if actions.shape else "class"], {"inputs": rows})
    wanted = ne0.Policy(network, env)(rows)
    np.testing.assert_allclose(exported, wanted, rtol=1e-5)
    assert len(np.unique(wanted)) > 1 and all(actions.contains(action) for action in wanted)


def test_a_policy_refuses_a_network_of_another_shape():
    network = ne0.evolve_gym("CartPole-v1", generations=0).network
    with pytest.raises(ValueError, match="needs a network with 3 outputs, and this one has 2"):
        ne0.Policy(network, Probe(spaces.Box(-1, 1, (4,)), spaces.Discrete(3)))
    with pytest.raises(ValueError, match="needs a network with 2 inputs, and this one has 4"):
        ne0.Policy(network, Probe())


def test_episodes_last_as_long_as_asked_and_a_threshold_holds_for_one_length():
    def length(env, **options):
        return ne0.evolve_gym(env, generations=0, settings={"noise.final_seeds": 1}, **options)

    short = length("Acrobot-v1", max_steps=20)
    assert (short.fitness, short.solved) == (-20, False)
    assert not length("Acrobot-v1", env_kwargs={"max_episode_steps": 20}).solved
    assert (
        length(
            "MountainCar-v0", max_steps=1000, start=ne0.Network.build(["x", "v"], ["a", "b", "c"])
        ).fitness
        == -1000
    )
    endless = lambda: gymnasium.wrappers.TimeLimit(Probe(ending=(False, False)), 10_500)
    assert length(endless).fitness == 10_500


def test_a_callback_sees_each_generation_and_stops_the_run():
    seen = []
    names = ["position", "speed", "angle", "spin"]
    watch = lambda now: seen.append(now) or now.generation == 3
    result = ne0.evolve_gym("CartPole-v1", observations=names, callback=watch)
    assert [now.generation for now in seen] == [0, 1, 2, 3]
    assert (result.stopped, result.steps, result.network) == (
        "callback",
        seen[3].steps,
        seen[3].network,
    )
    assert result.network.inputs == names


def test_a_budget_holds_the_final_figure_too():
    assert 15_000 < ne0.evolve_gym("Pendulum-v1", steps=2e4).steps <= 20_000

    class Slow(Probe):
        def step(self, action):
            time.sleep(0.01)
            return super().step(action)

    # A hundred final episodes would take three seconds more.
    assert ne0.evolve_gym(Slow, seconds=1).evaluations < 40


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_a_vector_environment_makes_the_same_run(mode):
    options = {"steps": 6000, "episodes": 2, "memory": True}
    lanes = gymnasium.make_vec("CartPole-v1", 5, "sync", vector_kwargs={"autoreset_mode": mode})
    assert_same(ne0.evolve_gym(lanes, **options), ne0.evolve_gym("CartPole-v1", **options))


def test_envpool_is_seeded_episode_by_episode():
    envpool = pytest.importorskip("envpool")
    options = {"envpool": True, "steps": 30_000}
    result = ne0.evolve_gym("CartPole-v1", **options)
    assert mean_return(result, gymnasium.make("CartPole-v1"), 10) > 450
    with ThreadPoolExecutor(2) as executor:
        assert_same(ne0.evolve_gym("CartPole-v1", **options, executor=executor), result)
    pool = envpool.make_gymnasium("CartPole-v1", num_envs=4)
    assert ne0.evolve_gym(pool, steps=30_000).fitness > 450


def test_spawned_workers_play_an_environment_that_only_this_process_has_registered():
    gymnasium.register("Aim-v0", entry_point=lambda: Aim())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert ne0.evolve_gym("Aim-v0", generations=2, executor=executor).generations == 2


def test_a_run_that_learns_nothing_says_so():
    with pytest.warns(UserWarning, match="nothing was learned"):
        assert ne0.evolve_gym(Probe, generations=12).learned_nothing


def test_a_small_part_of_a_wide_action_space_is_found():
    class Fine(Probe):
        def reset(self, *, seed=None, options=None):
            self.seen, info = super().reset(seed=seed)
            return self.seen, info

        def step(self, action):
            miss = abs(action - self.seen[0])
            self.seen, _, *rest = super().step(action)
            return self.seen, -miss, *rest

    # Doing nothing scores -1.5.
    assert (
        ne0.evolve_gym(lambda: Fine(None, spaces.Box(-300, 300, (1,))), steps=15_000).fitness > -0.3
    )


def test_one_glitch_does_not_silence_a_sensor():
    calls = itertools.count()

    def make():
        env = gymnasium.make("CartPole-v1")
        glitchy = lambda seen: np.full_like(seen, 1e6) if next(calls) in (12, 90) else seen
        return gymnasium.wrappers.TransformObservation(env, glitchy, env.observation_space)

    assert ne0.evolve_gym(make, steps=60_000).fitness > 450


def test_a_dicts_values_go_by_their_keys_and_a_policy_keeps_to_its_actions():
    env = Probe(spaces.Dict(goal=spaces.Box(0, 1, (2,)), mode=spaces.Discrete(2)), spaces.Box(0, 1))
    with pytest.warns(UserWarning, match="no room for a generation"):
        network = ne0.evolve_gym(env, steps=5).network
    assert network.inputs == ["goal 0", "goal 1", "mode 0", "mode 1"]
    seen = env.reset(seed=0)[0]
    assert pickle.loads(pickle.dumps(ne0.Policy(network, env)))(seen) == ne0.Policy(network, env)(
        seen
    )
    with pytest.raises(ValueError, match="made for other actions"):
        ne0.Policy(network, Probe(env.observation_space, spaces.Box(0, 2)))


def test_a_controller_knows_the_range_of_what_it_saw(tmp_path):
    network = ne0.evolve_gym("CartPole-v1", seed=100).network
    cost = network.export(tmp_path / "cart.c", precision="i16")
    assert float(cost.split(" in ")[-1].split("%")[0]) < 0.5


class LongRiddle(Riddle):
    """The same riddle for one to five steps."""

    def reset(self, *, seed=None, options=None):
        first = super().reset(seed=seed)
        self.left = self.np_random.integers(1, 6)
        return first

    def step(self, action):
        observation, reward, *_ = super().step(action)
        self.left -= 1
        return observation, reward, self.left == 0, False, {"action_mask": self.mask}


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_a_lane_keeps_its_mask_when_another_ends(mode):
    make = lambda: LongRiddle(spaces.Discrete(3))
    lanes = gymnasium.vector.SyncVectorEnv([make] * 5, autoreset_mode=mode)
    assert_same(ne0.evolve_gym(lanes, steps=2000), ne0.evolve_gym(make, steps=2000))


def test_an_entry_point_may_add_wrappers():
    wrap = lambda: gymnasium.wrappers.TransformReward(Aim(), lambda reward: 2 * reward)
    gymnasium.register("WrappedAim-v0", entry_point=wrap)
    assert ne0.evolve_gym("WrappedAim-v0", generations=2).generations == 2


def test_an_envpool_without_a_limit_has_the_default_one():
    pytest.importorskip("envpool")
    assert source_of("CliffWalking-v0", {}, True, None, False).outline.length == 10_000


def test_duels_of_tournaments_keep_to_the_steps():
    result = ne0.evolve_gym("Pendulum-v1", preset="paper", steps=60_000)
    # One generation is 50 episodes of 200 steps.
    assert result.steps <= 70_000
