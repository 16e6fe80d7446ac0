import pytest


@pytest.fixture(autouse=True)
def no_containers(monkeypatch):
    """A test that takes the sandbox away must not set off this machine's Docker or Podman."""
    monkeypatch.setenv("TIGHTBOUND_CONTAINER", "none")
