"""A real server under a seeded schedule of faults, and what must be true afterwards."""

import contextlib
import os
import random
import shutil
import signal
import statistics
import subprocess
import threading
import time
from unittest import mock

import psutil

from pitch_arena.hosting.entries.queries import submissions_in
from pitch_arena.records.reading import read_records
from pitch_arena.store.competitions import competition_named
from pitch_arena.store.database import Store
from pitch_arena.store.search import latest_games
from support.bots import write_bot
from support.busy import busy_processes
from support.campaign_course import Course, StallingMailServer
from support.commands import pitch, pitch_json, wait_until
from support.proxy import Proxy
from support.servers import Server

_PAST_ITS_CHECK = "if time.time() > {until} and self.rng.random() < 0.01: "
_NAMED_VICTIM = "import ctypes; ctypes.CDLL(None).prctl(15, b'victim')"
_THINK_10_MS = "until = time.thread_time() + 0.01\nwhile time.thread_time() < until: pass"
KINDS = ("thinker", "victim", "far", "crasher", "honest", "loud", "hanger", "remote", "honest", "raiser")
HONEST = ("honest", "thinker", "loud", "far")
_ONE_WAY_DELAY = 0.125


class Campaign:
    def __init__(self, folder, bots, seed, tell=lambda _: None):
        self.folder, self._size, self._rng, self._tell = folder, bots, random.Random(seed), tell
        self._acknowledged, self._counted, self._remotes, self._seen = [], {}, [], set()
        self._remote_bots, self._lost_deals = [], set()

    def run(self, seconds):
        (scratch := self.folder / "tmp").mkdir()
        with (
            self._small_disk() as self._has_small_disk,
            mock.patch.dict(os.environ, TMPDIR=str(scratch)),
            StallingMailServer() as post,
        ):
            mail = "--smtp", post.url, "--mail-from", "pitch@school.example"
            self.server = Server(self.folder, "--workers", 2, *mail)
            self._course = Course(self.server, post, size=max(2, self._size // 5))
            self.cup = self.server.first
            limits = "--games", 10**6, "--final-games", 4, "--submissions-per-day", 1000
            self.server.organise("competition", "edit", self.cup, *limits)
            with self.server, contextlib.closing(Proxy(self.server.port)) as self._proxy:
                try:
                    self._course.teach()
                    self._enter_bots()
                    self._make_trouble(seconds * 0.75)
                    self._course.audit()
                    growth = self._growth_in_calm(seconds * 0.25)
                    self._play_the_final_twice()
                finally:
                    self._end_remotes()
            games = self._audit()
        wait_until(lambda: not any(map(_is_alive, self._seen)), 10)
        wait_until(lambda: not list(scratch.iterdir()), 10)
        return games, growth

    def _enter_bots(self):
        for number in range(self._size):
            kind, entrant = KINDS[number % len(KINDS)], self.server.entrant(self.cup)
            if kind in ("remote", "far"):
                slip = "assert self.rng.random() > 0.005" if kind == "remote" else "pass"
                self._remote_bots.append((entrant, write_bot(self.folder / f"{kind}{number}.py", bid=slip)))
            else:
                self._submit(entrant, kind, f"{kind}{number}")
        self._connect_remotes()

    def _connect_remotes(self):
        for entrant, bot in self._remote_bots:
            self._remotes.append(entrant.connect(bot, bot.stem, self._proxy.address))
            self._remotes[-1].stderr = _drained(self._remotes[-1].stderr)

    def _end_remotes(self):
        while self._remotes:
            remote = self._remotes.pop()
            if remote.poll() is None:
                self._seen.update(psutil.Process(remote.pid).children(recursive=True))
            remote.kill()
            remote.communicate()

    def _submit(self, entrant, kind, name):
        rarely = _PAST_ITS_CHECK.format(until=time.time() + 15)
        script = {
            "honest": {},
            "thinker": {"bid": _THINK_10_MS, "play": _THINK_10_MS},
            "victim": {"top": _NAMED_VICTIM},
            "loud": {"play": "print('x' * 2000)"},
            "crasher": {"play": rarely + "os._exit(1)"},
            "raiser": {"play": rarely + "1 / 0"},
            "hanger": {"bid": rarely + "time.sleep(99)"},
        }[kind]
        bot = write_bot(self.folder / f"{name}.py", methods=f"# {time.time()}", **script)
        if "is stored" in (done := entrant.run("submit", bot, status=None)).stderr:
            self._acknowledged.append((entrant, name))
            assert kind not in HONEST or done.returncode == 0, done.stdout + done.stderr

    def _make_trouble(self, seconds):
        troubles = [self._kill_a_bot, self._kill_a_worker, self._kill_the_server, self._pause, self._cut]
        troubles += [self._crowd_the_host, self._slow_the_link, self._restore, self._strike, self._reopen]
        troubles += [self._resubmit, *[self._fill_the_disk] * self._has_small_disk]
        troubles += [self._course.kill_the_server_as_it_grades, self._course.kill_the_server_as_it_mails]
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for trouble in self._rng.sample(troubles, len(troubles)):
                self._await_progress()
                self._tell(trouble.__name__.replace("_", " ").strip())
                trouble()

    def _await_progress(self):
        def has_new_games():
            with Store.open(self.server.data) as store, store.reading() as db:
                found = latest_games(db, competition_named(db, self.cup), limit=50).games
            ladder = [game.record for game in found if game.stage == "ladder"]
            fresh = {record.id: record for record in ladder if record.id not in self._counted}
            self._counted.update(fresh)
            return fresh

        has_new_games()
        wait_until(has_new_games)
        self._seen.update(self._family())

    def _family(self):
        return psutil.Process(self.server.process.pid).children(recursive=True)

    def _kill_one(self, is_wanted):
        for process in self._rng.sample(family := self._family(), len(family)):
            with contextlib.suppress(psutil.Error):
                if is_wanted(process):
                    return process.kill()
        return None

    def _kill_a_bot(self):
        self._kill_one(lambda process: process.name() == "victim")

    def _kill_a_worker(self):
        self._kill_one(
            lambda process: "run_pipe_worker" in process.cmdline()[-1] if process.cmdline() else False
        )

    def _kill_the_server(self):
        self.server.restart(signal.SIGKILL)

    def _pause(self):
        self.server.process.send_signal(signal.SIGSTOP)
        time.sleep(12)  # longer than a move and the bank
        self.server.process.send_signal(signal.SIGCONT)

    def _cut(self):
        self._proxy.cut()

    def _crowd_the_host(self):
        with busy_processes():
            self._resubmit(HONEST)
            self._await_progress()

    def _slow_the_link(self):
        self._proxy.delay = _ONE_WAY_DELAY
        for _ in range(5):
            self._await_progress()
        self._proxy.delay = 0

    def _restore(self):
        """Back up, play on, and go back. The games in between are gone, and their deals must not return."""
        backup = self.folder / "backup.db"
        pitch("db", "copy", self.server.data, backup)
        counted = dict(self._counted)
        self._await_progress()
        self.server.stop(signal.SIGKILL)
        later = {record.id: record.hands[0].cards for record in self._export()}
        for file in self.server.data.glob("pitch.db*"):
            shutil.rmtree(file) if file.is_dir() else file.unlink()
        shutil.move(backup, self.server.data / "pitch.db")
        kept = {record.id for record in self._export()}
        self._lost_deals.update(cards for game, cards in later.items() if game not in kept)
        self._counted = counted
        self.server.restart()

    def _strike(self):
        _, name = self._rng.choice(self._acknowledged)
        self.server.organise("competition", "strike", self.cup, name)
        self._await_progress()
        self.server.organise("competition", "reinstate", self.cup, name)

    def _reopen(self):
        self.server.organise("competition", "close", self.cup, "--no-wait")
        wait_until(lambda: self.server.ask("ratings", self.cup)["games"], 300)
        self._undo_the_close()

    def _undo_the_close(self):
        """A close sends remote bots away."""
        self._end_remotes()
        self.server.organise("competition", "reopen", self.cup)
        self._connect_remotes()

    def _play_the_final_twice(self):
        """The same field, on a quiet host and then on a busy one."""
        for host in contextlib.nullcontext(), busy_processes():
            self._tell("a final")
            wait_until(self._are_remotes_connected)
            with host:
                table = self.server.ask("competition", "close", self.cup)["bots"]
            faults = {row["name"]: row["faults"] for row in table if row["name"].startswith(HONEST)}
            assert (len(faults), sum(faults.values())) == (self._honest_bots(), 0), table
            self._undo_the_close()

    def _are_remotes_connected(self):
        """Those that are suspended cannot be."""
        connected = self.server.ask("status")["competitions"][0]["remote_bots"]
        return all(
            f"{bot.stem}@1" in connected for _, bot in self._remote_bots if bot.stem.startswith(HONEST)
        )

    def _honest_bots(self):
        return sum(KINDS[number % len(KINDS)] in HONEST for number in range(self._size))

    def _export(self):
        self.server.organise("export", self.cup, "--record", self.folder / "games.jsonl")
        return read_records(self.folder / "games.jsonl")

    def _resubmit(self, kinds=KINDS):
        entrant, name = self._rng.choice([each for each in self._acknowledged if each[1].startswith(kinds)])
        self._submit(entrant, name.rstrip("0123456789"), name)

    def _fill_the_disk(self):
        """The server stops with the cause, and is started again as its supervisor would."""
        ballast = self.server.data / "ballast"
        with ballast.open("wb", buffering=0) as file:

            def has_stopped():
                with contextlib.suppress(OSError):
                    while True:
                        file.write(bytes(1 << 20))
                return self.server.process.poll() is not None

            wait_until(has_stopped, 120)
        ballast.unlink()
        assert self.server.process.returncode == 1
        assert "space" in self.server.log().splitlines()[-1], self.server.log()
        self.server.restart()

    def _growth_in_calm(self, seconds):
        """The server's memory and open files in the last third of a quiet spell, over the middle third."""
        process, samples, end = psutil.Process(self.server.process.pid), [], time.monotonic() + seconds
        while time.monotonic() < end or len(samples) < 3:
            self._await_progress()
            samples.append((process.memory_info().rss, process.num_fds()))
        third = len(samples) // 3
        return [
            statistics.median(kind[-third:]) / statistics.median(kind[third:-third])
            for kind in zip(*samples, strict=True)
        ]

    def _audit(self):
        file = self.folder / "games.jsonl"
        self.server.organise("export", self.cup, "--record", file)
        pitch("verify", file)
        ids, deals, uncounted = [], set(), dict(self._counted)
        for record in read_records(file):
            assert uncounted.pop(record.id, record) == record
            ids.append(record.id)
            deals.add(record.hands[0].cards)
            for fault in record.faults:
                assert record.bots[fault.seat].startswith(
                    ("victim", "remote", "crasher", "raiser", "hanger")
                ), record
        assert (uncounted, len(set(ids)), len(deals)) == ({}, len(ids), len(ids))
        assert self._lost_deals
        assert deals.isdisjoint(self._lost_deals)
        log = self.server.ask("competition", "log", self.cup)["actions"]
        assert [
            each for each in log if each["action"] == "suspend" and each["summary"].startswith(HONEST)
        ] == []

        def figures(row):
            return row["name"], row.get("version"), row["games"], row["wins"], row["faults"]

        stored, fresh = self.server.ask("ratings", self.cup), pitch_json("ratings", file)
        assert stored["games"] == fresh["games"]
        fresh_mu = {figures(row): row["mu"] for row in fresh["bots"]}
        shifts = [row["mu"] - fresh_mu[figures(row)] for row in stored["bots"]]
        assert max(shifts) - min(shifts) < 0.001  # a ladder's scale is fixed to the bots in play

        with Store.open(self.server.data) as store, store.reading() as db:
            kept = [
                each.name for each in submissions_in(db, competition_named(db, self.cup)) if not each.remote
            ]
        assert kept == [name for _, name in self._acknowledged]
        return len(ids)

    @contextlib.contextmanager
    def _small_disk(self):
        """Whether the store could be put on one, which takes root."""
        (disk := self.folder / "store").mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=400m", "pitch-soak", disk]
        is_mounted = subprocess.run(mount, capture_output=True).returncode == 0
        if not is_mounted:
            self._tell("a small disk cannot be mounted here, so none is filled")
        try:
            yield is_mounted
        finally:
            if is_mounted:
                subprocess.run(["umount", "--lazy", disk], check=True)


def _is_alive(process):
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _drained(stream):
    """Nobody reads a remote bot's complaints, and a full pipe would stop it."""
    threading.Thread(target=stream.read, daemon=True).start()
