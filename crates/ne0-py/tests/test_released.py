"""Runs that earlier releases stored from Python."""

import io
import json
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from problems import SHAPE, noisy_xor, xor

import ne0

FIXTURES = Path(__file__).parents[2] / "runner/tests/fixtures"
CALLS = {
    "python": partial(ne0.evolve, xor, **SHAPE),
    "noisy": partial(ne0.evolve, noisy_xor, noisy=True, **SHAPE),
    "cart-pole": partial(ne0.evolve_gym, "CartPole-v1"),
    "pendulum": partial(ne0.evolve_gym, "Pendulum-v1", max_steps=50),
}

pytestmark = [
    pytest.mark.parametrize("name", CALLS),
    pytest.mark.parametrize("release", ["2516992", "b4acd06"]),
]


def test_a_stored_network_gives_the_same_outputs(release, name):
    run = FIXTURES / release / name
    expected = json.loads((run / "expected.json").read_text())["predictions"]
    expected = pd.read_csv(io.StringIO(expected))
    outputs = ne0.Network.load(run)(pd.read_csv(run / "rows.csv").to_numpy())
    assert outputs == pytest.approx(expected.to_numpy()[:, -outputs.shape[1] :], rel=1e-7)


def test_a_stored_run_keeps_its_winner_and_goes_on(release, name, tmp_path):
    run = shutil.copytree(FIXTURES / release / name, tmp_path / "run")
    stored = CALLS[name](out=run, resume=True)
    original = ne0.Network.load(FIXTURES / release / name)
    rows = pd.read_csv(run / "rows.csv").to_numpy()
    assert stored.network.edges == original.edges
    assert stored.network(rows).tolist() == original(rows).tolist()
    stored.report(tmp_path / "report.html")

    more = stored.generations + 3
    resumed = CALLS[name](
        out=run, resume=True, generations=more, settings={"stop.when_solved": False}
    )
    assert resumed.generations == more
    earlier = resumed.history["leader"][: stored.generations + 1]
    assert earlier.tolist() == stored.history["leader"].tolist()
