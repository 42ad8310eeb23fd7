import socket

import pytest


@pytest.fixture
def loopback_only():
    """Dask probes a public address when it looks for its own, so it may not have a way out."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("Dask runs only in a network namespace with nothing but loopback")
