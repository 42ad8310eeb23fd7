import numpy as np
import pytest
from problems import ROWS, SHAPE, assert_same, broken, xor

import ne0


def halve(network, rng):
    edges = network.edges
    if edges:
        source, target, weight = edges.pop(rng.integers(len(edges)))
        return network.rewired([*edges, (source, target, weight / 2)])
    return None


@pytest.mark.parametrize("task", [{"fitness": "ant"}, {"fitness": xor, **SHAPE}])
def test_an_own_operator_is_in_the_log_and_every_file(task, tmp_path):
    settings = {
        "search": "tournament",
        "operators": ["graft"],
        "stop.when_solved": False,
    }
    options = {**task, "operators": {"halve": halve}, "settings": settings}
    result = ne0.evolve(**options, generations=30, out=tmp_path / "run")
    assert "own:halve" in result.log["operator"]
    assert "<td>halve</td>" in (tmp_path / "run/report.html").read_text()

    with pytest.raises(ValueError, match="own:halve"):
        ne0.evolve(**task, generations=40, out=tmp_path / "run", resume=True)
    resumed = ne0.evolve(**options, generations=40, out=tmp_path / "run", resume=True)
    assert_same(resumed, ne0.evolve(**options, generations=40))


@pytest.mark.parametrize(
    ("operators", "error", "message"),
    [
        ({"mine": lambda network, _: broken(network)}, KeyError, "no such key"),
        ({"mine": lambda network, _: network.edges}, TypeError, "a network or None"),
        ({"mine": lambda network, _: network.rewired([(0, 99, 1.0)])}, ValueError, "node 99"),
        ({"mine": lambda network, _: network.rewired([(0, 3, np.nan)])}, ValueError, "finite"),
        ({"=1+1": halve}, ValueError, "letters, digits"),
    ],
)
def test_a_faulty_operator_is_named(operators, error, message):
    with pytest.raises(error, match=message):
        ne0.evolve("xor", preset="paper", operators=operators)


def test_a_network_can_be_rewired_by_hand():
    blank = ne0.Evolution(**SHAPE).ask()[0].network
    both = [(0, 9, 1.0), (1, 9, 1.0), (2, 9, -1.0)]
    network = blank.rewired([(0, 3, 1.0), (1, 3, 1.0), *both, (9, 3, -2.0)], [(9, "relu")])
    assert network(ROWS)[:, 0].tolist() == [0, 1, 1, 0]
