"""What a course gives its students: the manual, a handout and the assignment."""

import html
import io
import random
import re
import shlex
import zipfile
from urllib.parse import urljoin

import pytest
from fastapi.testclient import TestClient

from pitch_arena.folders import manual_folder
from pitch_arena.hosting.accounts.accounts import add_user
from pitch_arena.hosting.accounts.sessions import sign_in
from pitch_arena.store.database import Store
from pitch_arena.web.app import build_app
from pitch_arena.web.site import Site
from pitch_arena.web.visits import SESSION_COOKIE
from support.commands import pitch, refusal
from support.references import cap_games

APP = build_app(None)
MAIN = "from scoring import worth  # the teacher's own\n"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("PITCH_DATA", str(data := tmp_path / "data"))
    pitch("competition", "create", "spring")
    with Store.open(data) as opened:
        APP.state.site = Site(opened, data, "127.0.0.1:7420", insecure=True)
        yield opened


@pytest.fixture
def handout(store, tmp_path):
    (folder := tmp_path / "handout").mkdir()
    (folder / "bot.py").write_text(MAIN)
    (folder / "scoring.py").write_text("worth = '<b>3</b>'\n")
    assert "scoring.py" in pitch("competition", "handout", "spring", folder).stdout
    return folder


def signed_in(store, name, **kind):
    with store.writing() as db:
        return TestClient(APP, cookies={SESSION_COOKIE: sign_in(db, add_user(db, name, **kind)[1])})


def files_in(reply):
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def test_the_manual_starts_with_the_tutorial_and_no_link_in_it_is_dead(store):
    client = TestClient(APP)
    listed = re.findall(r'<li><a href="([^"]+)"', client.get("/docs/").text)
    assert listed[0] == "/docs/tutorial"
    pages = {path: client.get(path).text for path in [*listed, "/sdk/"]}
    for path in listed:
        article = re.search(r"<article.*</article>", pages[path], re.DOTALL)[0]
        for link in re.findall(r'href="(?!https://)([^"]*)"', article):
            target, _, anchor = urljoin(path, link).partition("#")
            assert link and target in pages, (path, link)
            assert not anchor or f'id="{anchor}"' in pages[target], (path, link)
    assert [client.get(f"/docs/{name}").status_code for name in ("course", "..%2FREADME")] == [404, 404]


def test_a_handout_replaces_the_starter_and_its_other_files_go_along(store, handout):
    ann, teacher = signed_in(store, "ann"), signed_in(store, "teacher", organiser=True)
    given = files_in(ann.get("/c/spring/handout.zip"))
    assert given == {file.name: file.read_text() for file in handout.iterdir()}
    for query in "", "?language=python":
        editor = ann.get(f"/c/spring/submit{query}").text
        assert (MAIN in html.unescape(editor), "&lt;b&gt;3" in editor) == (True, True)
    assert "pitch new" not in ann.get("/c/spring").text

    base = re.search(r'name="base" value="([^"]*)"', editor)[1]
    ann.post("/c/spring/submit", data={"name": "mine", "code": "mine = 1\n", "base": base})
    stored = files_in(teacher.get("/admin/c/spring/submissions/mine@1/code.zip"))
    assert stored == given | {"bot.py": "mine = 1\n"}

    pitch("competition", "handout", "spring", "--remove")
    late = ann.post("/c/spring/submit", data={"name": "mine", "code": "kept = 2\n", "base": base})
    assert (late.status_code, "kept = 2" in late.text) == (404, True)
    assert "def best_suit" in ann.get("/c/spring/submit?language=python").text


def test_a_handout_goes_on_to_the_next_round_and_is_for_its_members_alone(store, handout):
    pitch("competition", "create", "summer", "--from", "spring", "--members-only")
    outsider, teacher = signed_in(store, "outsider"), signed_in(store, "teacher", organiser=True)
    assert files_in(teacher.get("/c/summer/handout.zip"))["bot.py"] == MAIN
    assert outsider.get("/c/summer/handout.zip").status_code == 403
    assert "scoring" not in outsider.get("/c/summer/submit").text
    assert "scoring" not in outsider.get("/c/summer/submit?from=(handout)").text

    teacher.post("/admin/c/summer/handout", files={"file": ("new.py", b"new = 1\n")})
    assert files_in(teacher.get("/c/summer/handout.zip")) == {"bot.py": "new = 1\n"}
    assert files_in(teacher.get("/c/spring/handout.zip"))["bot.py"] == MAIN


def test_a_handout_that_cannot_be_used_is_refused_and_the_old_one_stays(store, handout):
    pitch("competition", "edit", "spring", "--languages", "python")
    (handout / "weights.bin").write_bytes(random.Random(1).randbytes(6 << 20))
    assert "the limit is 5 MB" in refusal("competition", "handout", "spring", handout)
    (other := handout.with_name("bot.js")).write_text("// nothing yet\n")
    assert "takes only python" in refusal("competition", "handout", "spring", other)
    assert set(files_in(signed_in(store, "ann").get("/c/spring/handout.zip"))) == {"bot.py", "scoring.py"}


def test_the_manuals_assignment_runs_as_written_and_its_page_follows_the_settings(store, data):
    manual = (manual_folder() / "assignment.md").read_text("utf-8")
    commands, text = (re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("sh", "markdown"))
    for line in commands.splitlines():
        pitch(*[text if word == "$(cat assignment.md)" else word for word in shlex.split(line)[1:]])
        cap_games(data, "pitch-bot")
    page = TestClient(APP).get("/c/pitch-bot").text
    stated = ["Teach a computer", "beginner: 50 points", "up to 100 in all", "2099-05-03 23:59", "512 MB"]
    stated += ["3 days, until 2099-05-06 23:59", "costs 10% of your score", "may not import", "within 50 ms"]
    assert [each for each in stated if each not in words_of(page)] == []
    assert "nerve" not in page

    pitch("competition", "edit", "pitch-bot", "--late-days", 0, "--memory", 256)
    changed = words_of(TestClient(APP).get("/c/pitch-bot").text)
    assert ("It is not taken" in changed, "256 MB" in changed) == (True, True)
