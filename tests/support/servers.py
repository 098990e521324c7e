"""A real `pitch serve` on loopback, and the people who use it."""

import itertools
import json
import os
import signal
import subprocess
from contextlib import contextmanager, nullcontext
from unittest import mock

import pytest

from pitch_arena.cli.organiser.competition import settings
from pitch_arena.hosting.finals.strikes import strike
from pitch_arena.hosting.organising.changes import change_settings
from pitch_arena.launch.languages import built_in_languages
from pitch_arena.launch.sandbox.self_test import sandbox_problem
from pitch_arena.store.competitions import Phase, change_competition, list_competitions
from pitch_arena.store.database import Store
from support.commands import pitch, start_pitch, wait_until
from support.postgres import free_port

_numbers = itertools.count(3)  # the released stores have a cup1 and a cup2


def needs_sandbox():
    if problem := sandbox_problem():
        pytest.skip(problem)


def _languages_without_samples(folder):
    """Spares a server building a sample in each language as it starts, unless its test names another file."""
    names = [name for name, language in built_in_languages().items() if language.sample]
    file = folder / "no-samples.toml"
    file.write_text("".join(f'[{name}]\nsample = ""\n' for name in names))
    return file


def _and_no_master(db, competition, wanted):
    """In the transaction that creates the competition, or the server may start `master` before the strike."""
    edit = change_settings(db, competition, wanted)
    strike(db, edit.competition, "master")
    return edit


class Server:
    """Its first competition is made beforehand and is tiny, so that the house bots are soon idle."""

    def __init__(self, folder, *options, db=None):
        self.folder, self.data, self._options = folder, folder / "store", options
        self.store = ["--data", self.data, *(["--db", db] if db else [])]
        self.port, self.web_port = free_port(), free_port()
        self.address, self.pages = f"127.0.0.1:{self.port}", f"http://127.0.0.1:{self.web_port}"
        self.rules = folder / "short.toml"
        self.rules.write_text("target = 3\nmax_hands = 3")
        self.first = self.competition("--games", 1)
        self._log_start, self._tokens = 0, {}

    def __enter__(self):
        ports = "--port", self.port, "--web-port", self.web_port
        env = {"PITCH_LANGUAGES": str(_languages_without_samples(self.folder)), **os.environ}
        with (self.folder / "serve.log").open("a") as log:
            self.process = start_pitch("serve", *ports, *self.store, *self._options, stderr=log, env=env)
        assert self.process.stdout.readline().startswith("Arena: "), self.log()
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            assert self.stop() == 0, self.log()
        assert "Traceback" not in self.log(), self.log()

    @contextmanager
    def lent(self):
        """For one file's tests, which get a first competition and a log of their own."""
        self._log_start += len(self.log())
        with self.closing_new_competitions():
            self.first = self.competition("--games", 1)
            yield self
        assert self.process.poll() is None, self.log()
        assert "Traceback" not in self.log(), self.log()

    @contextmanager
    def closing_new_competitions(self):
        """An open one would go on playing, and be read again at every change that a later test makes."""
        with Store.open(self.data) as store, store.reading() as db:
            earlier = {each.id for each in list_competitions(db, "hosted")}
        yield
        with Store.open(self.data) as store, store.writing() as db:
            for each in list_competitions(db, "hosted"):
                if each.id not in earlier and each.state is Phase.OPEN:
                    change_competition(db, each, state=Phase.CLOSED)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            self.process.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            self.process.kill()
        return self.process.wait()

    def restart(self, how=signal.SIGKILL):
        self.stop(how)
        self.__enter__()

    def log(self):
        return (self.folder / "serve.log").read_text()[self._log_start :]

    def organise(self, *arguments, **options):
        return pitch(*arguments, *self.store, **options)

    def ask(self, *arguments):
        return json.loads(self.organise(*arguments, "--format", "json").stdout)

    def competition(self, *options, with_master=False):
        """`master` takes more time than all the rest, so it plays only where it is asked for."""
        name = f"cup{next(_numbers)}"
        with nullcontext() if with_master else mock.patch.object(settings, "change_settings", _and_no_master):
            self.organise("competition", "create", name, "--rules", self.rules, "--games", 8, *options)
        return name

    def entrant(self, competition, name=None):
        name = name or f"user{next(_numbers)}"
        return Entrant(self, competition, self.token_of(name), name)

    def token_of(self, name, *role):
        """The account is made at the first call."""
        if name not in self._tokens:
            self._tokens[name] = self.organise("user", "add", name, *role).stdout.strip()
        return self._tokens[name]

    def rows(self, competition):
        return {row["name"]: row for row in self.ask("ratings", competition)["bots"]}

    def games_of(self, competition, bot):
        return self.rows(competition).get(bot, {"games": 0})["games"]

    def await_games(self, competition, bot, games=8):
        wait_until(lambda: self.games_of(competition, bot) >= games)


class Entrant:
    def __init__(self, server, competition, token, name=""):
        self.server, self.competition, self.token, self.name = server, competition, token, name
        self._where = "--server", server.address, "--competition", competition

    def run(self, *arguments, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PITCH_TOKEN", self.token)
            return pitch(*arguments, *self._where, **options)

    def ask(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)

    def refusal(self, *arguments, status=1):
        return self.run(*arguments, status=status).stderr

    def states(self):
        return [(row["name"], row["state"]) for row in self.ask("submissions")["submissions"]]

    def connect(self, bot, name, address=None):
        """The running `pitch connect`, once the server has welcomed it."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PITCH_TOKEN", self.token)
            process = start_pitch(
                "connect", bot, "--name", name, *self._where, "--server", address or self.server.address
            )
        assert any("is connected" in line for line in process.stderr)
        return process
