import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from problems import SHAPE, assert_same, broken, noisy_xor, xor

import ne0


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
@pytest.mark.parametrize("batches", [None, 5, 1000])
def test_an_executor_gives_the_serial_result(pool, batches):
    options = {**SHAPE, "noisy": True, "generations": 12}
    with pool(2) as executor:
        spread = ne0.evolve(noisy_xor, **options, executor=executor, batches=batches)
    assert_same(spread, ne0.evolve(noisy_xor, **options))


def test_a_workers_error_comes_back_with_its_traceback():
    with ProcessPoolExecutor(1) as executor, pytest.raises(KeyError) as caught:
        ne0.evolve(broken, **SHAPE, executor=executor)
    assert "in broken" in str(caught.value.__cause__)


@pytest.mark.parametrize("task", [{"fitness": "ant"}, {"fitness": xor, **SHAPE}])
def test_whole_runs_spread_over_processes(task, tmp_path):
    # First, so that the workers are forked from a process that has used threads.
    serial = [ne0.evolve(**task, generations=10, seed=seed) for seed in [4, 2, 3]]
    with ProcessPoolExecutor(2) as executor:
        options = {"generations": 10, "seeds": [4, 2, 3], "executor": executor, "out": tmp_path}
        spread = ne0.repeat(ne0.evolve, **task, **options)
    for pair in zip(spread, serial, strict=True):
        assert_same(*pair)
    assert ne0.Network.load(tmp_path / "seed-2") == serial[1].network
    ne0.report(spread, tmp_path / "report.html")
    assert "3 runs" in (tmp_path / "report.html").read_text()


def test_a_cluster_gets_more_tasks_than_it_has_threads_if_they_are_slow():
    class Cluster(ThreadPoolExecutor):
        tasks = 0

        def nthreads(self):
            return {"worker": 1}

        def get_executor(self, **options):
            return self

        def submit(self, *arguments):
            self.tasks += 1
            return super().submit(*arguments)

    def slow(network):
        time.sleep(0.06)
        return 0

    with Cluster(4) as cluster:
        ne0.evolve(slow, **SHAPE, generations=1, executor=cluster)
    assert cluster.tasks >= 1 + 4 + 1
