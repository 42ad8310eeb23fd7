import itertools
import os
import signal
import threading
import traceback

import pytest
from problems import SHAPE, assert_same, broken, xor

import ne0


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell starts background jobs with SIGINT ignored, and Python then leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def failing_after(calls, fail):
    counter = itertools.count()
    return lambda network: xor(network) if next(counter) < calls else fail(network)


def press_ctrl_c(*_):
    os.kill(os.getpid(), signal.SIGINT)


def test_an_error_keeps_its_traceback_and_the_best_so_far(tmp_path):
    with pytest.raises(KeyError, match="no such key") as caught:
        ne0.evolve(failing_after(100, broken), **SHAPE, out=tmp_path)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"
    kept = caught.value.ne0_result
    assert kept.fitness == xor(kept.network) == xor(ne0.Network.load(tmp_path))


def test_ctrl_c_in_a_function_returns_the_best_and_can_be_resumed(tmp_path):
    options = {**SHAPE, "generations": 30}
    with pytest.warns(UserWarning, match="interrupted"):
        result = ne0.evolve(failing_after(100, press_ctrl_c), **options, out=tmp_path)
    assert result.stopped is None
    assert 0 < result.evaluations <= 100
    assert_same(ne0.evolve(xor, **options, out=tmp_path, resume=True), ne0.evolve(xor, **options))


def test_another_thread_runs_and_can_interrupt_while_rust_works():
    threading.Timer(0.5, press_ctrl_c).start()
    with pytest.warns(UserWarning, match="interrupted"):
        result = ne0.evolve("ant", seconds=60, settings={"stop.when_solved": False})
    assert result.stopped is None
    assert result.generations > 0


def test_ctrl_c_ends_all_seeds():
    fitness = failing_after(100, press_ctrl_c)
    with pytest.warns(UserWarning, match="interrupted"):
        results = ne0.repeat(ne0.evolve, fitness, **SHAPE, seeds=range(9))
    assert [result.stopped for result in results] == [None]


def test_the_bar_stays_out_of_logs_unless_asked_for(capsys):
    ne0.evolve("xor")
    assert capsys.readouterr() == ("", "")
    ne0.evolve("ant", seconds=0.5, settings={"stop.when_solved": False}, progress=True)
    assert "evaluations" in capsys.readouterr().err
