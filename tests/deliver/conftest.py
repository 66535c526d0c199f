import socket

import pytest

from monitor.deliver import network
from tests.deliver.servers import HOST


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("MONITOR_SMTP_PASSWORD", raising=False)


@pytest.fixture
def silent_port(monkeypatch):
    """A port that takes a connection and never answers."""
    monkeypatch.setattr(network, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server((HOST, 0)) as listener:
        yield listener.getsockname()[1]
