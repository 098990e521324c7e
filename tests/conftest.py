import gc
import os
import sys
from contextlib import nullcontext
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

LONGEST = (
    *("test_misbehaving_bots", "test_restarts", "test_workers", "test_review", "test_pages"),
    *("test_hosted_stores", "test_languages", "test_manual", "test_submitting", "test_networks"),
    *("test_one_address", "test_selecting", "test_odd_values", "test_bad_uploads", "test_starters"),
    *("test_entering", "test_timing", "test_organising", "test_bridge", "test_final", "test_similarity"),
    *("test_access", "test_building", "test_event_loop", "test_loading", "test_enrolment", "test_viewer"),
    *("test_spreading", "test_authors_loop", "test_batch_bots", "test_tournament", "test_odd_forms"),
    *("test_sdk", "test_strict_courses", "test_erasure", "test_mail", "test_remote_bots", "test_signing_in"),
    *("test_tries", "test_batch", "test_reading", "test_backups", "test_private_tournaments", "test_points"),
    *("test_gradebook_page", "test_school_sign_in", "test_human_games", "test_results", "test_uploads"),
)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("support")

for name in [name for name in os.environ if name.startswith("PITCH_") and name != "PITCH_NO_SKIPS"]:
    del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Nothing that a test runs may touch the developer's own store or login."""
    home = tmp_path_factory.mktemp("home")
    os.environ.update(XDG_DATA_HOME=str(home / "data"), XDG_CONFIG_HOME=str(home / "config"))
    os.environ.update(XDG_CACHE_HOME=str(home / "cache"))


@pytest.fixture(scope="session", autouse=True)
def shared_setup():
    from support.shared_setup import share_setup  # after the asserts are set to be rewritten

    share_setup()


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("PITCH_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture(scope="session")
def short(tmp_path_factory):
    """A command's options for games of two hands."""
    (rules := tmp_path_factory.mktemp("rules") / "short.toml").write_text("max_hands = 2")
    return "--rules", rules


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with new_server(tmp_path_factory) as running:
        yield running


@pytest.fixture(scope="module")
def server(request, tmp_path_factory):
    """Shared by a file's tests, which each make their own competition.

    Files that are marked `shared_server` share one with each other too. They must not stop it, take a
    name that another file might, or count on what the whole server holds. With `quick_only=True`, a file
    shares only in a run that leaves its slow tests out.
    """
    if shares_its_server(request):
        context = request.getfixturevalue("shared_server").lent()
    else:
        context = new_server(tmp_path_factory)
    with context as running:
        yield running


@pytest.fixture(autouse=True)
def own_competitions(request):
    """On the shared server, those that a test opens end with it."""
    is_shared = "server" in request.fixturenames and shares_its_server(request)
    with request.getfixturevalue("server").closing_new_competitions() if is_shared else nullcontext():
        yield


def shares_its_server(request):
    marker = request.node.get_closest_marker("shared_server")
    slow_files = (item.path for item in request.session.items if item.get_closest_marker("slow"))
    return marker and not (marker.kwargs.get("quick_only") and request.path in slow_files)


def new_server(tmp_path_factory):
    from support.servers import Server, needs_sandbox  # after the asserts are set to be rewritten

    needs_sandbox()
    return Server(tmp_path_factory.mktemp("server"))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Every worker imports every file, so their rewritten asserts are kept, and no garbage is looked for."""
    gc.disable()
    try:
        with mock.patch.object(sys, "dont_write_bytecode", False):
            return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    """Whatever needs a browser is slow. The longest files go first, so that no core sits idle at the end."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("slow")
    items.sort(key=lambda item: LONGEST.index(item.path.stem) if item.path.stem in LONGEST else len(LONGEST))


def pytest_sessionfinish(session):
    """CI installs everything that the tests need, so there a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("PITCH_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
