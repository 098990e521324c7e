"""What the form for submitting takes and refuses."""

import html
import io
import re
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from pitch_arena.hosting.competitions.lookup import find_hosted
from pitch_arena.hosting.organising.changes import edit
from pitch_arena.launch.packaging.archive import MAX_FILES, content_hash, pack
from pitch_arena.launch.packaging.members import MAX_UPLOAD_BYTES
from pitch_arena.store.database import Store
from support.bots import write_bot
from support.browser import http_client
from support.commands import wait_until

pytestmark = pytest.mark.shared_server


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def newcomer(server, *options):
    entrant = server.entrant(cup := server.competition("--games", 1, *options))
    return entrant, http_client(server.pages, entrant.token), f"/c/{cup}/submit"


@pytest.fixture
def code(tmp_path):
    return write_bot(tmp_path / "bot.py").read_text()


def test_typed_or_chosen_code_is_stored_as_pitch_submit_would_send_it(server, code, tmp_path):
    ann, client, form = newcomer(server)
    client.post(form, data={"name": "typed", "code": code.replace("\n", "\r\n")})
    client.post(form, data={"name": "file"}, files={"file": ("C:\\My bots\\a (1).PY", code)})
    client.post(form, data={"name": "zip"}, files={"file": ("a.zip", zipped({"a/bot.py": code}))})
    hashes = [row["hash"] for row in ann.ask("submissions")["submissions"]]
    assert hashes == [content_hash(pack(tmp_path / "bot.py"))] * 3


def test_an_edited_version_keeps_its_other_files(server, code):
    ann, client, form = newcomer(server)
    client.post(form, data={"name": "kit"}, files={"file": ("a.zip", zipped({"bot.py": code, "w/x": "1"}))})
    assert 'name="base" value="kit@1"' in client.get(form).text
    page = client.post(form, data={"code": f"{code}# more\n", "base": "kit@1"}).headers["location"]
    stored = zipfile.ZipFile(io.BytesIO(client.get(f"{page}/code.zip").content))
    assert (stored.read("w/x"), stored.read("bot.py").decode()) == (b"1", f"{code}# more\n")

    other = http_client(server.pages, server.entrant(ann.competition).token)
    for reply in other.get(f"{form}?from=kit@1"), other.post(form, data={"code": "x", "base": "kit@1"}):
        assert "another entrant" in reply.text
        assert "Scripted" not in reply.text


@pytest.mark.slow
def test_every_language_that_is_offered_has_a_starter_that_passes(server):
    ann, client, form = newcomer(server)
    for language in re.findall(r"submit\?language=(\w+)", client.get(form).text) or ["python"]:
        editor = client.get(form, params={"language": language}).text
        code = html.unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", editor, re.DOTALL)[1])
        assert client.post(form, data={"code": code, "language": language}).status_code == 303
        wait_until(lambda: ann.states()[-1][1] != "checking")
        assert ann.states()[-1][1] == "active", language


def test_a_bad_upload_is_refused_with_its_cause(server):
    ann, client, form = newcomer(server)
    for name, content, status, cause in [
        ("bot.docx", b"x", 400, ".zip file"),
        ("bot.py", b"", 400, "is empty"),
        ("bot.zip", b"x", 400, "not a zip"),
        ("bot.zip", zipped({"main.py": ""}), 400, "no bot.py"),
        ("bot.zip", zipped({"../bot.py": ""}), 400, "leads out"),
        ("bot.zip", zipped({str(number): "" for number in range(MAX_FILES + 1)}), 413, "1,000 files"),
        ("bot.py", bytes(MAX_UPLOAD_BYTES + 1), 413, "50 MB"),
    ]:
        reply = client.post(form, files={"file": (name, io.BytesIO(content))})  # sent in parts
        assert reply.status_code == status, cause
        assert cause in re.search(r'class="refusal".*', reply.text)[0]
    assert ann.states() == []


def test_a_far_too_large_upload_is_refused_before_its_first_byte(server):
    with socket.create_connection(("127.0.0.1", server.web_port), timeout=60) as link:
        head = f"POST /c/{server.first}/submit HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {10**9}\r\n\r\n"
        link.sendall(head.encode())
        assert link.recv(100).startswith(b"HTTP/1.1 413")


def test_a_double_click_submits_once_even_with_the_days_last_submission(server, code):
    ann, client, form = newcomer(server, "--submissions-per-day", 1)
    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(lambda _: client.post(form, data={"code": code}), range(3)))
    assert {reply.headers["location"] for reply in replies} == {f"/me/{ann.competition}/bots/{ann.name}@1"}
    assert client.post(form, data={"code": f"{code}# more"}).status_code == 429
    assert "made today" in client.get(form).text
    assert len(ann.states()) == 1


def test_an_upload_is_in_time_if_its_last_byte_is(server):
    ann, client, form = newcomer(server)
    early_is_sent, deadline_has_passed = threading.Event(), threading.Event()

    def promptly():
        yield b"name=soon&code=x"
        early_is_sent.set()

    def slowly():
        yield b"name=late&code="
        deadline_has_passed.wait(120)
        yield b"x"

    headers = {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": "16"}
    with ThreadPoolExecutor() as threads:
        with Store.open(server.data) as store, store.writing() as db:  # so both wait until it has passed
            early = threads.submit(client.post, form, content=promptly(), headers=headers)
            late = threads.submit(client.post, form, content=slowly(), headers=headers)
            wait_until(early_is_sent.is_set)
            client.get(form)  # once this is answered, the server has read what was sent before it
            deadline = datetime.now(UTC) + timedelta(seconds=1)
            edit(db, find_hosted(db, ann.competition), print, "test", deadline=deadline)
            wait_until(lambda: datetime.now(UTC) > deadline)
            deadline_has_passed.set()
        assert (early.result().status_code, late.result().status_code) == (303, 409)
    assert "The deadline was" in late.result().text
