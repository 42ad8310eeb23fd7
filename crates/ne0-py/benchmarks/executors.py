"""The speed-up of two workers over one, and over no executor, as a fitness gets dearer.

The fitness sleeps, so that the figures show the cost of handing out work and not who else is using
the cores. Run it in a network namespace with nothing but loopback:

    unshare --net sh -c 'ip link set lo up && python benchmarks/executors.py'
"""

import socket
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from distributed import Client, LocalCluster

import ne0

MILLISECONDS = [1, 2, 5, 20]
REPEATS = 3


def fitness(milliseconds, network):
    time.sleep(milliseconds / 1000)
    return -abs(network([1.0, 2.0, 3.0, 4.0])[0] - 6)


def seconds(executor):
    """For each cost of a score, the median wall time of the same run."""

    def once(milliseconds):
        started = time.perf_counter()
        task = {"inputs": 4, "outputs": 1, "generations": 20, "progress": False}
        ne0.evolve(partial(fitness, milliseconds), **task, executor=executor)
        return time.perf_counter() - started

    once(0)  # The workers import ne0.
    return [statistics.median(once(cost) for _ in range(REPEATS)) for cost in MILLISECONDS]


@contextmanager
def dask(workers):
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=workers, **local) as cluster, Client(cluster) as client:
        yield client


def main():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit(__doc__)
    serial = seconds(None)
    print("executor,milliseconds,serial_s,one_worker_s,two_workers_s,two_over_one,two_over_serial")
    for name, start in [("processes", ProcessPoolExecutor), ("dask", dask)]:
        times = []
        for workers in [1, 2]:
            with start(workers) as executor:
                times.append(seconds(executor))
        for cost, alone, one, two in zip(MILLISECONDS, serial, *times, strict=True):
            figures = (f"{x:.2f}" for x in [alone, one, two, one / two, alone / two])
            print(name, cost, *figures, sep=",", flush=True)


if __name__ == "__main__":
    main()
