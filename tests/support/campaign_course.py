"""A course on the fault campaign's server, whose grading and mail are cut short."""

import asyncio
import itertools
import signal

from pitch_arena.hosting.competitions.lookup import find_hosted
from pitch_arena.hosting.grading.playing import request_grading
from pitch_arena.hosting.grading.results import GradingPlan, GradingResults, latest_grading
from pitch_arena.store.database import Store
from support.bots import write_bot
from support.browser import http_client
from support.commands import wait_until
from support.mail import MailServer, link_in

_NAME, _GAMES = "course", 20
_SLOW = "time.sleep(0.03)"  # so that the grading is still going on when the quick bots have their grades


class StallingMailServer(MailServer):
    """While it `stalls`, it neither takes a mail nor answers."""

    stalls = has_stalled = False

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.stalls:
            self.has_stalled = True
            await asyncio.Event().wait()
        return await super().handle_DATA(server, session, envelope)


class Course:
    def __init__(self, server, post, size):
        self._server, self._post, self._size = server, post, size
        self._students, self._grades_seen = 0, {}
        # Other opponents mean new grades.
        self._opponents = itertools.combinations_with_replacement(("steady", "bold", "timid", "random"), 3)

    def teach(self):
        """From nothing to the close."""
        organise = self._server.organise
        organise(
            "competition", "create", _NAME, "--rules", self._server.rules, "--games", 1, "--final-games", 1
        )
        organise("competition", "strike", _NAME, "master")
        organise("competition", "reference", _NAME, "steady", "--points", 100)
        self._enrol(self._size)
        for number in range(self._size):
            script = {"bid": _SLOW, "play": _SLOW} if number == 0 else {}
            bot = write_bot(self._server.folder / f"student{number}.py", methods=f"# {number}", **script)
            organise("competition", "submit", _NAME, f"s{number}", bot, "--name", f"student{number}")
        organise("competition", "close", _NAME, "--force")

    def kill_the_server_as_it_grades(self):
        self._await_grades()
        with Store.open(self._server.data) as store, store.writing() as db:
            request_grading(db, find_hosted(db, _NAME), GradingPlan(next(self._opponents), _GAMES), print)
        wait_until(lambda: self._grading()[1], 600)
        self._server.stop(signal.SIGKILL)
        job, self._grades_seen = self._grading()
        assert job.is_waiting
        self._server.restart()

    def kill_the_server_as_it_mails(self):
        self._post.stalls, self._post.has_stalled = True, False
        self._enrol(3)
        wait_until(lambda: self._post.has_stalled)
        self._server.stop(signal.SIGKILL)
        self._post.stalls = False
        self._server.restart()

    def audit(self):
        assert self._grades_seen
        self._await_grades()
        rows = self._server.ask("competition", "report", _NAME, "--games", _GAMES)["entrants"]
        graded = [(row["house_games"], row["score"] is not None) for row in rows if row["bot"]]
        assert graded == [(_GAMES, True)] * self._size, rows
        for number in range(self._students):
            address = f"s{number}@example.org"
            self._post.wait_for(address)
            token = link_in(self._post.to(address)[-1]).partition("#")[2]
            http_client(self._server.pages, token).close()

    def _enrol(self, count):
        self._students += count
        rows = [f"Student {number},s{number},s{number}@example.org" for number in range(self._students)]
        (roster := self._server.folder / "class.csv").write_text("\n".join(["Name,Id,Email", *rows]))
        self._server.organise("user", "import", roster, "--competition", _NAME, "--mail")

    def _grading(self):
        with Store.open(self._server.data) as store, store.reading() as db:
            job = latest_grading(db, course := find_hosted(db, _NAME))
            return job, GradingResults(db, course, job.details).grades

    def _await_grades(self):
        """Those that were stored before the kill must not have changed."""
        wait_until(lambda: not self._grading()[0].is_waiting, 600)
        job, grades = self._grading()
        assert job.state == "done", job.failure
        assert {upload: grades[upload] for upload in self._grades_seen} == self._grades_seen
