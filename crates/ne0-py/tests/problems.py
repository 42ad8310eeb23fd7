"""Fitness functions, in a module so that other processes can import them."""

import itertools
import os
import signal
from contextlib import suppress

import numpy as np

ROWS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
XOR = np.array([0.0, 1.0, 1.0, 0.0])
SHAPE = {"inputs": 2, "outputs": 1, "minimise": True}

calls = itertools.count(1)


def xor(network):
    return np.mean((network(ROWS)[:, 0] - XOR) ** 2)


def noisy_xor(network, seed):
    return xor(network) + np.random.default_rng(seed).uniform(0, 0.01)


def fatal_xor(marker, network):
    """Kills the first process that gets to its 40th call, in the middle of its batch."""
    if next(calls) == 40:
        with suppress(FileExistsError):
            marker.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
    return xor(network)


def broken(network):
    return {}["no such key"]


def assert_same(one, other):
    assert one.network == other.network
    for figure in ["fitness", "evaluations", "generations", "stopped", "config"]:
        assert getattr(one, figure) == getattr(other, figure)
    np.testing.assert_equal(one.history, other.history)
    np.testing.assert_equal(one.log, other.log)
