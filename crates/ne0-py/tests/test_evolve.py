import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from problems import ROWS, SHAPE, XOR, assert_same, noisy_xor, xor

import ne0


def test_a_function_is_solved_and_reported_as_it_scores():
    result = ne0.evolve(xor, **SHAPE, target=0.01)
    assert (result.solved, result.stopped) == (True, "solved")
    assert result.fitness == xor(result.network) <= 0.01
    np.testing.assert_array_equal(result.network(ROWS)[:, 0].round(), XOR)


def test_a_score_can_say_that_it_solves():
    result = ne0.evolve(lambda network: (xor(network), xor(network) < 0.2), **SHAPE)
    assert result.stopped == "solved"
    assert result.fitness < 0.2


def test_minimising_is_maximising_the_negative():
    low = ne0.evolve(xor, **SHAPE, generations=20)
    high = ne0.evolve(lambda network: -xor(network), inputs=2, outputs=1, generations=20)
    assert (low.network, low.fitness) == (high.network, -high.fitness)


@pytest.mark.parametrize("preset", ["adaptive", "paper"])
@pytest.mark.parametrize("noisy", [False, True])
def test_ask_and_tell_gives_the_same_result(preset, noisy):
    options = {**SHAPE, "noisy": noisy, "preset": preset, "generations": 25, "seed": 3}
    evolution, scored = ne0.Evolution(**options), 0
    while not evolution.done:
        candidates = evolution.ask()
        scored += len(candidates)
        evolution.tell(noisy_xor(*each) if noisy else xor(each.network) for each in candidates)
    assert_same(evolution.result(), ne0.evolve(noisy_xor if noisy else xor, **options))
    assert evolution.result().evaluations == scored


def test_a_built_in_task_is_the_same_as_its_python_copy():
    def copy_of_xor(network):
        outputs = network(ROWS)[:, 0]
        return xor(network), bool(np.all((outputs > 0.5) == (XOR > 0.5)))

    options = {"preset": "paper", "generations": 30}
    built_in, copy = ne0.evolve("xor", **options), ne0.evolve(copy_of_xor, **SHAPE, **options)
    assert built_in.network.edges == copy.network.edges
    assert built_in.fitness == pytest.approx(copy.fitness)


def test_threads_change_nothing():
    assert_same(*(ne0.evolve("ant", generations=20, threads=count) for count in [1, 3]))


def test_rows_and_batches_agree_with_the_edges_in_any_layout():
    network = ne0.Evolution(inputs=["a", "b", "c"], outputs=2).ask()[0].network
    weights = np.zeros((4, 2))
    for source, target, weight in network.edges:
        weights[source, target - 4] = weight
    rows = np.arange(12).reshape(4, 3)
    strided = np.repeat(rows, 2, axis=1).astype(float)[:, ::2]
    for batch in [rows, rows.tolist(), np.asfortranarray(rows, float), np.float32(rows), strided]:
        np.testing.assert_allclose(network(batch), rows @ weights[:3] + weights[3], atol=1e-5)
        np.testing.assert_array_equal(network(batch[2]), network(rows)[2])
    assert network(np.empty((0, 3))).shape == (0, 2)
    assert network.inputs == ["a", "b", "c"]
    with pytest.raises(ValueError, match=r"\(3,\) or \(rows, 3\), not \(3, 4\)"):
        network(rows.T)


def test_values_with_names_are_matched_by_name():
    network = ne0.Evolution(inputs=["a", "b"], outputs=1).ask()[0].network
    frame = pd.DataFrame({"note": ["x", "y"], "b": [1.0, 2.0], "a": [30.0, 40.0]})
    expected = network([[30, 1], [40, 2]])
    for rows in [frame, frame[["b", "a"]], frame.to_dict("list"), pd.DataFrame([[30, 1], [40, 2]])]:
        np.testing.assert_array_equal(network(rows), expected)
    for row in [frame.iloc[1], {"b": 2, "a": 40}, pd.Series([40, 2])]:
        np.testing.assert_array_equal(network(row), expected[1])
    with pytest.raises(ValueError, match="input 'a' is not among"):
        network(frame[["b", "a"]].rename(columns={"a": "A"}))
    with pytest.raises(ValueError, match="more than one column is called 'a'"):
        network(frame[["a", "b", "a"]])

    with pytest.raises(ValueError, match="in another place"):
        ne0.Evolution(inputs=["b", "a"], outputs=1, start=network)

    unnamed = ne0.Evolution(inputs=2, outputs=1).ask()[0].network
    np.testing.assert_array_equal(unnamed(frame[["a", "b"]]), expected)


def test_memory_lasts_until_a_reset():
    network = ne0.Evolution(inputs=1, outputs=1, memory=True).ask()[0].network
    first, second = network([1.0]), network([1.0])
    assert first != second
    network.reset()
    np.testing.assert_array_equal(network([[1.0], [1.0]]), [first, second])


def test_a_result_survives_pickling(tmp_path):
    result = ne0.evolve("ant", generations=5)
    copy = pickle.loads(pickle.dumps(result))
    assert_same(result, copy)
    copy.report(tmp_path / "report.html")
    assert "Pellets eaten" in (tmp_path / "report.html").read_text()


def test_nan_never_wins_and_is_counted():
    def holed(network):
        return np.nan if network([1.0, 1.0])[0] > 0 else xor(network)

    result = ne0.evolve(holed, **SHAPE, generations=10)
    assert np.isfinite(holed(result.network))
    assert result.non_finite > 0
    with pytest.raises(ValueError, match="NaN or infinite"):
        ne0.evolve(lambda _: np.nan, **SHAPE, generations=3)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"fitness": lambda _: None}, TypeError, "must be a number.*not None"),
        ({"fitness": lambda _: "1"}, TypeError, "must be a number"),
        ({"fitness": lambda _: (1.0, 2.0)}, TypeError, "must be a number"),
        ({"fitness": lambda network: network(ROWS)}, TypeError, "must be a number"),
        ({"fitness": "xor"}, TypeError, "describes itself"),
        ({"inputs": None}, TypeError, "inputs= and outputs="),
        ({"inputs": 0}, ValueError, "inputs must be"),
        ({"outputs": "y"}, ValueError, "outputs must be"),
        ({"minimize": True}, TypeError, "no option 'minimize'; ne0 spells it minimise"),
        ({"batch_size": 5}, TypeError, "no option 'batch_size'; there are"),
        ({"seed": -1}, ValueError, "seed must be"),
        ({"target": np.nan}, ValueError, "finite"),
        ({"preset": "papers"}, ValueError, "did you mean `paper`"),
        ({"settings": {"populaton": 5}}, ValueError, "did you mean `population`"),
        ({"settings": {"population": 0}}, ValueError, "population"),
        ({"weight_mutation": "WEIGHT +"}, ValueError, "weight_mutation"),
        ({"prior": "absent.json"}, FileNotFoundError, "absent.json"),
        ({"resume": True}, TypeError, "needs out="),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        ne0.evolve(**{"fitness": xor, **SHAPE, "generations": 1, **arguments})


def test_a_wrong_number_of_scores_changes_nothing():
    evolution = ne0.Evolution(**SHAPE)
    candidates = evolution.ask()
    with pytest.raises(ValueError, match="2 scores were told"):
        evolution.tell([0.0, 0.0])
    assert evolution.ask() == candidates


def test_the_extras_are_not_imported():
    program = "import sys, ne0; ne0.evolve('xor'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"gymnasium", "sklearn", "distributed"} & set(modules)


@pytest.mark.parametrize("preset", ["adaptive", "paper"])
def test_noise_that_was_not_declared_does_not_win(preset):
    rng = np.random.default_rng(0)
    options = {"target": -0.1, "generations": 30, "preset": preset}
    with pytest.warns(UserWarning, match="treated as noisy"):
        result = ne0.evolve(lambda network: xor(network) + rng.normal(0, 0.2), **SHAPE, **options)
    assert (result.found_noise, result.solved, result.generations) == (True, False, 30)
    assert result.fitness == pytest.approx(xor(result.network), abs=0.07)


def test_validation_chooses_the_winner_whoever_scores():
    def held_out(network):
        return abs(network([0.5, 0.5])[0] - 0.2)

    result = ne0.evolve(xor, **SHAPE, validation=held_out, generations=40)
    assert result.history["validation"][-1] == held_out(result.network)
    assert held_out(result.network) < held_out(ne0.evolve(xor, **SHAPE, generations=40).network)

    paper = ne0.evolve(xor, **SHAPE, validation=held_out, generations=5, preset="paper")
    assert paper.history["validation"][-1] == held_out(paper.network)

    evolution = ne0.Evolution(**SHAPE, validation=True, generations=40)
    while not evolution.done:
        candidates = evolution.ask()
        evolution.tell((held_out if evolution.validating else xor)(each) for each, _ in candidates)
    assert_same(evolution.result(), result)
