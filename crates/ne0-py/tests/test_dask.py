import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from problems import SHAPE, assert_same, broken, fatal_xor, xor

import ne0


@pytest.fixture
def cluster(loopback_only, tmp_path):
    """A client of a scheduler, and its two worker processes, which nothing restarts."""
    from distributed import Client

    address = tmp_path / "scheduler.json"

    def start(program, *flags):
        command = [sys.executable, "-m", "dask", program, "--scheduler-file", address, *flags]
        command += ["--host", "127.0.0.1", "--protocol", "tcp", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(command, env={**os.environ, "PYTHONPATH": Path(__file__).parent})

    scheduler = start("scheduler", "--port", "0")
    workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with Client(scheduler_file=address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
    finally:
        for process in [*workers, scheduler]:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_serial_result_though_a_worker_dies(cluster, tmp_path):
    client, workers = cluster
    options = {**SHAPE, "generations": 20}
    serial = ne0.evolve(xor, **options)

    assert_same(ne0.repeat(ne0.evolve, xor, **options, seeds=[1, 2], executor=client)[0], serial)
    with pytest.raises(KeyError, match="no such key"):
        ne0.evolve(broken, **options, executor=client)

    spread = ne0.evolve(partial(fatal_xor, tmp_path / "killed"), **options, executor=client)
    assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
    assert_same(spread, serial)
