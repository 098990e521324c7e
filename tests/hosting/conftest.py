import pytest

from support.servers import Server, needs_sandbox


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Shared by a file's tests, which each make their own competition."""
    needs_sandbox()
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
