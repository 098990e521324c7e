import pytest

from pitch_arena.store.database import Store
from support.postgres import shared_postgres


@pytest.fixture(params=["sqlite", "postgres"])
def address(request, data):
    """The address of an empty database, once of each kind."""
    return str(data / "pitch.db") if request.param == "sqlite" else shared_postgres().new_database()


@pytest.fixture
def store(address, data):
    with Store.open(data, address) as opened:
        yield opened
