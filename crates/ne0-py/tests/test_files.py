import math
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from problems import ROWS, SHAPE, assert_same, broken, noisy_xor, xor

import ne0

STORED = Path(__file__).parents[2] / "runner/tests/fixtures/2516992"


def test_the_arrays_are_the_columns_of_the_csv_files(tmp_path):
    result = ne0.evolve("ant", generations=10, out=tmp_path)
    for arrays, name in [(result.history, "history.csv"), (result.log, "lineage.csv")]:
        written = pd.read_csv(tmp_path / name).drop(columns="format")
        assert len(written) > 0
        pd.testing.assert_frame_equal(pd.DataFrame(arrays), written, check_dtype=False)
    assert ne0.Network.load(tmp_path) == result.network


def test_saving_later_writes_the_same_folder(tmp_path):
    ne0.evolve("ant", generations=5, out=tmp_path / "during").save(tmp_path / "after")
    assert contents(tmp_path / "during") == contents(tmp_path / "after")
    assert len(contents(tmp_path / "after")) == 6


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


def test_a_resume_with_an_edited_function_is_refused_and_loses_nothing(tmp_path):
    first = ne0.evolve(xor, **SHAPE, generations=5, out=tmp_path)
    for generations in [5, 9]:
        with pytest.raises(ValueError, match="not the one that this run began with") as caught:
            ne0.evolve(
                lambda it: 6 - xor(it), **SHAPE, generations=generations, out=tmp_path, resume=True
            )
        assert not hasattr(caught.value, "ne0_result")
    assert_same(ne0.evolve(xor, **SHAPE, generations=5, out=tmp_path, resume=True), first)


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


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    "failing",
    [{"fitness": broken}, {"fitness": lambda _: math.nan}, {"settings": {"max_edges": 1}}],
)
def test_a_forced_run_without_a_winner_leaves_the_earlier_one(failing, tmp_path):
    ne0.evolve("xor", out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises((KeyError, ValueError)):
        ne0.evolve(**{"fitness": xor, **SHAPE, **failing}, out=tmp_path, force=True)
    assert contents(tmp_path) == before
    ne0.evolve("xor", out=tmp_path, resume=True)


def test_an_output_replaces_only_its_own_kind_unless_forced(tmp_path):
    result = ne0.evolve("xor", out=tmp_path / "run")
    writers = [
        result.report,
        result.network.save,
        partial(ne0.learn, [result]),
        partial(result.network.export, format="c"),
        partial(result.network.export, format="onnx"),
        partial(result.network.export, format="dot"),
    ]
    file, run = tmp_path / "file", contents(tmp_path / "run")
    file.write_text("x,y\n1,2\n")
    for write in writers:
        before = file.read_bytes()
        for kept in [file, tmp_path / "run/model.json", tmp_path / "run/checkpoint.bin"]:
            with pytest.raises(FileExistsError, match="force=True"):
                write(kept)
        assert file.read_bytes() == before
        write(file, force=True)
        write(file)
        assert file.read_bytes() != before
    assert contents(tmp_path / "run") == run


def test_a_folder_has_one_writer_at_a_time(tmp_path):
    first = ne0.Evolution(**SHAPE, out=tmp_path)
    with pytest.raises(FileExistsError, match="in use"):
        ne0.evolve("xor", out=tmp_path, force=True)
    first.tell(xor(network) for network, _ in first.ask())
    first.result()
    first.tell(xor(network) for network, _ in first.ask())
    first.result()

    second = ne0.evolve("ant", generations=1, out=tmp_path, force=True)
    with pytest.raises(ValueError, match="another run has written"):
        first.result()
    assert ne0.Network.load(tmp_path) == second.network


def test_a_run_keeps_its_folder_when_the_directory_changes(tmp_path, monkeypatch):
    other = ne0.evolve("ant", generations=1, out=tmp_path / "b/run")
    monkeypatch.chdir(tmp_path)
    result = ne0.evolve(
        lambda it: monkeypatch.chdir(tmp_path / "b") or xor(it), **SHAPE, generations=2, out="run"
    )
    assert ne0.Network.load(tmp_path / "run") == result.network
    assert ne0.Network.load(tmp_path / "b/run") == other.network


def test_a_forked_worker_does_not_keep_a_killed_run_locked(tmp_path):
    program = """if True:
        import os, sys, ne0
        run = ne0.Evolution(inputs=1, outputs=1, out=sys.argv[1])
        ready, tell = os.pipe()
        if os.fork() == 0:
            os.write(tell, b"!")
            sys.stdin.read()
            os._exit(0)
        os.read(ready, 1)
        os.kill(os.getpid(), 9)
    """
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], stdin=subprocess.PIPE) as run:
        assert run.wait() == -9
        assert ne0.evolve("xor", out=tmp_path).solved


def test_a_small_precision_takes_ranges_and_says_what_it_cost(tmp_path):
    network = ne0.evolve(lambda it: float(it([1.0])[0]), inputs=1, outputs=1, generations=3).network
    with pytest.raises(ValueError, match="ranges="):
        network.export(tmp_path / "net.c", precision="i16")
    for ranges in [(0, 2), {"x0": (0, 2)}]:
        cost = network.export(tmp_path / "net.c", precision="i16", ranges=ranges)
        assert "i16 differs from the full model" in cost
    assert "int16_t inputs" in (tmp_path / "net.h").read_text()
    assert network.export(tmp_path / "net.py") is None


def test_an_idle_prior_and_a_stale_header_are_named(tmp_path, recwarn):
    xor = ne0.evolve("xor")
    ne0.learn([xor], tmp_path / "prior.json")
    with pytest.warns(UserWarning, match="changes nothing"):
        ne0.evolve("ant", generations=30, prior=tmp_path / "prior.json")
    (tmp_path / "net.h").write_text("// mine\n")
    with pytest.warns(UserWarning, match="left as it is"):
        xor.network.export(tmp_path / "net.c")
    xor.network.export(tmp_path / "fresh.c")
    assert not recwarn


def test_repeat_resumes_a_seed_that_was_killed_before_its_first_checkpoint(tmp_path):
    (tmp_path / "seed-1/.ne0-writing").mkdir(parents=True)
    (result,) = ne0.repeat(ne0.evolve, "xor", seeds=[1], out=tmp_path, resume=True)
    assert result.network == ne0.evolve("xor", seed=1).network
