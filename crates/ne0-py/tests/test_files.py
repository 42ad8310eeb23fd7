import tomllib
from pathlib import Path

import pandas as pd
import pytest
from problems import ROWS, SHAPE, assert_same, noisy_xor, xor

import ne0

STORED = Path(__file__).parents[2] / "runner/tests/fixtures/format-1"


def test_the_arrays_are_the_columns_of_the_csv_files(tmp_path):
    result = ne0.evolve("ant", generations=10, out=tmp_path)
    for arrays, name in [(result.history, "history.csv"), (result.log, "lineage.csv")]:
        written = pd.read_csv(tmp_path / name).drop(columns="format")
        assert len(written) > 0
        pd.testing.assert_frame_equal(pd.DataFrame(arrays), written, check_dtype=False)
    assert ne0.Network.load(tmp_path) == result.network


def test_saving_later_writes_the_same_folder(tmp_path):
    ne0.evolve("ant", generations=5, out=tmp_path / "during").save(tmp_path / "after")
    contents = [{f.name: f.read_bytes() for f in run.iterdir()} for run in tmp_path.iterdir()]
    assert contents[0] == contents[1]
    assert len(contents[0]) == 6


def test_an_earlier_run_is_replaced_only_by_force(tmp_path):
    ne0.evolve("xor", generations=1, out=tmp_path)
    with pytest.raises(FileExistsError, match="force=True"):
        ne0.evolve("xor", out=tmp_path)
    result = ne0.evolve("ant", generations=1, out=tmp_path, force=True)
    assert ne0.Network.load(tmp_path) == result.network


@pytest.mark.parametrize(
    "task",
    [{"fitness": "ant"}, {"fitness": xor, **SHAPE}, {"fitness": noisy_xor, "noisy": True, **SHAPE}],
)
def test_resuming_equals_never_stopping(task, tmp_path):
    ne0.evolve(**task, seed=5, generations=7, out=tmp_path)
    resumed = ne0.evolve(**task, generations=25, out=tmp_path, resume=True)
    assert_same(resumed, ne0.evolve(**task, seed=5, generations=25))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "another `seed`"),
        ({"minimise": False}, "`minimise`"),
        ({"settings": {"population": 3}}, "`population` cannot change"),
        ({"prior": STORED / "prior.json"}, "another `prior`"),
    ],
)
def test_a_resume_that_changes_the_run_is_refused(change, message, tmp_path):
    ne0.evolve(xor, **SHAPE, generations=2, out=tmp_path)
    with pytest.raises(ValueError, match=message):
        ne0.evolve(xor, **{**SHAPE, **change}, out=tmp_path, resume=True)


def test_a_config_repeats_its_run_and_keywords_win_over_it(tmp_path):
    settings = {"population": 7, "restart": {"patience": 3}}
    result = ne0.evolve("ant", settings=settings, generations=9, out=tmp_path)
    assert_same(result, ne0.evolve("ant", config=tmp_path / "config.toml"))
    config = tomllib.loads(ne0.evolve("ant", config=tmp_path / "config.toml", evaluations=9).config)
    assert (config["population"], config["stop"]["evaluations"]) == (7, 9)
    assert "generations" not in config["stop"]


def test_priors_formulas_and_starting_networks_take_effect(tmp_path):
    def run(**options):
        return ne0.evolve(xor, **SHAPE, generations=30, **options)

    plain = run()
    ne0.learn([plain, run(seed=2)], tmp_path / "prior.json")
    # The first founders follow the prior; the winner may come from a population that does not.
    guided = run(prior=tmp_path / "prior.json")
    assert guided.history["mean"][0] != plain.history["mean"][0]

    (tmp_path / "formula.txt").write_text("WEIGHT + RAND * RAND\n")
    from_file = run(weight_mutation=tmp_path / "formula.txt")
    assert_same(from_file, run(weight_mutation="WEIGHT + RAND * RAND"))
    assert from_file.network != plain.network

    assert run(start=plain.network).history["best"][0] == plain.fitness


def test_an_exported_network_gives_the_same_outputs(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    network = ne0.evolve("xor").network
    network.export(tmp_path / "xor.onnx", "onnx")
    session = onnxruntime.InferenceSession(tmp_path / "xor.onnx")
    exported = session.run(None, {session.get_inputs()[0].name: ROWS})[0]
    assert exported == pytest.approx(network(ROWS), abs=1e-5)


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "model.json").write_text((STORED / "model.json").read_text()[:100])
    with pytest.raises(ValueError, match=r"model\.json: not an ne0 model"):
        ne0.Network.load(tmp_path)
