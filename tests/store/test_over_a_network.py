"""PostgreSQL across a link that fails, and SQLite on a network file system."""

from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from sqlalchemy import make_url

from pitch_arena.store.database import Store
from pitch_arena.store.failures import StoreBusy
from support.commands import pitch, refusal
from support.postgres import shared_postgres
from support.proxy import Proxy


def test_postgresql_is_told_to_give_up_a_dead_link_within_25_seconds(data):
    with Store.open(data, shared_postgres().new_database()) as store:
        for _ in range(2):  # the settings outlast a transaction
            with store.reading() as db:
                idle, interval, count, unacknowledged_ms = [
                    int(db.exec_driver_sql(f"SHOW tcp_{name}").scalar())
                    for name in ("keepalives_idle", "keepalives_interval", "keepalives_count", "user_timeout")
                ]
            assert (idle + interval * count, unacknowledged_ms) == (25, 25_000)


def test_a_scheduler_takes_its_lock_back_from_its_own_lost_session(data):
    address = shared_postgres().new_database()
    with closing(Proxy(shared_postgres().port)) as proxy:
        far = make_url(address).set(port=proxy.port).render_as_string(hide_password=False)
        with Store.open(data, far) as store, store.sole_scheduler(), Store.open(data, address) as rival:
            proxy.cut_near_ends()
            assert store.revision()
            with pytest.raises(StoreBusy), rival.sole_scheduler(patience=0.3):
                pass


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_is_not_utf8_is_refused_with_the_way_out(store_file, encoding):
    address = shared_postgres().new_database(f"ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
    for command in ("user", "add", "李", "--db"), ("db", "upgrade", "--db"), ("db", "copy", store_file):
        said = refusal(*command, address, status=1)
        assert encoding in said
        assert "createdb --encoding UTF8" in said


def test_the_clients_own_encoding_does_not_matter(monkeypatch):
    address = shared_postgres().new_database()
    monkeypatch.setenv("PGCLIENTENCODING", "LATIN1")
    pitch("user", "add", "李", "--db", address)
    assert "李" in pitch("user", "list", "--db", address).stdout


@pytest.fixture
def store_file(data):
    with Store.open(data) as store:
        return store.file


def mount(monkeypatch, *mounts):
    table = [SimpleNamespace(mountpoint=str(folder), fstype=kind) for folder, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: table)


def uses_wal(file):
    return file.read_bytes()[18] == 2  # by SQLite's file format


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.sshfs"])
def test_no_store_on_a_network_disk_uses_wal(store_file, data, tmp_path, monkeypatch, short, kind):
    assert uses_wal(store_file)
    local = tmp_path / "local"
    mount(monkeypatch, ("/", "ext4"), (local, "ext4"), (tmp_path, "autofs"), (tmp_path, kind))
    pitch("tournament", "steady", "random", "--games", 20, *short, "--in-process")
    pitch("user", "add", "ann", "--data", tmp_path / "new")
    pitch("db", "copy", data, tmp_path / "copy.db")
    assert not any(map(uses_wal, [store_file, tmp_path / "new/pitch.db", tmp_path / "copy.db"]))
    assert "20 games" in pitch("db", "copy", data, local / "copy.db").stdout
    assert uses_wal(local / "copy.db")
