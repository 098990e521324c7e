"""A bot is found among whatever is handed in with it."""

import io
import os
import subprocess
import sys
import zipfile

import pytest

from pitch_arena.errors import ArenaError
from pitch_arena.hosting.entries.submissions import Code
from pitch_arena.launch.packaging import members
from pitch_arena.launch.packaging.archive import inspect, pack, pack_whole, playable, unpack
from pitch_arena.launch.packaging.finding import find
from pitch_arena.launch.packaging.gitignore import IgnoreRules
from pitch_arena.launch.packaging.starters import starter_files
from pitch_arena.records.rules_file import load_rules
from support.commands import pitch


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        for name, text in files.items():
            packed.writestr(name, text)
    return buffer.getvalue()


def saved(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def empty(names):
    return dict.fromkeys(names.split(","), "")


PROJECTS = {
    "report": (empty("mybot/bot.py,report.pdf"), "bot.py,beside-the-bot/report.pdf"),
    "letter case": (empty("a/b/BOT.PY"), "bot.py"),
    "renamed": (empty("bot (1).cpp,pitch (2).hpp,w (1).txt"), "bot.cpp,pitch.hpp,w (1).txt"),
    "old copy inside": (empty("bot.py,bot (1).py,old/bot.py"), "bot.py,bot (1).py,old/bot.py"),
    "Eclipse": (empty("ws/.metadata/x,ws/M/.project,ws/M/src/Bot.java"), "Bot.java,.project"),
    "Maven": (
        empty("src/main/java/a/Bot.java,src/main/java/b/B.java,src/main/resources/w,src/test/java/T.java")
        | empty("target/classes/a/Bot.class")
        | {"pom.xml": "a b org.junit", "src/main/java/a/C.java": "import b.B;\nimport java.util.*;"},
        "Bot.java,C.java,b/B.java,w,pom.xml,beside-the-bot/src/test/java/T.java",
    ),
    "Cargo": (empty("Cargo.toml,src/main.rs,src/pitch.rs,target/debug/x"), "Cargo.toml,bot.rs,pitch.rs"),
    "CMake": (empty("src/main.cpp,include/a.h,cmake-build-debug/x.cpp"), "bot.cpp,a.h"),
    "npm": (
        empty("node_modules/a/bot.js")
        | {"package.json": '{"dependencies": {"a": "1", "fs": "1"}}'}
        | {"src/bot.js": "require('a');\nrequire('fs')"},
        "bot.js,package.json,node_modules/a/bot.js",
    ),
    "helper called bot": (
        empty("lib/bot.js") | {"index.js": "require('./lib/game')", "lib/game.js": "require('./bot.js')"},
        "bot.js,lib/bot.js,lib/game.js",
    ),
    "index of something else": (empty("index.js,mine/bot.js"), "bot.js,beside-the-bot/index.js"),
    "bot at the top": (empty("bot.js") | {"index.js": "require('./bot')"}, "bot.js,index.js"),
    "Java packages": (empty("b/B.java") | {"a/Bot.java": "package a;"}, "Bot.java,b/B.java"),
    "secrets": (empty("bot.py,.env,a/.env.local,my.env"), "bot.py,my.env"),
    "gitignore": (
        empty("bot.py,runs/keep.log,a.log,b/keep.log,b/c.log,old/bot.py")
        | {
            ".gitignore": "runs/\r\n*.log\r\n!\r\n[z-a]\r\n/old".encode("utf-16"),
            "b/.gitignore": "!keep.log",
        },
        "bot.py,.gitignore,b/.gitignore,b/keep.log",
    ),
}


@pytest.mark.parametrize(("files", "names"), PROJECTS.values(), ids=PROJECTS)
def test_a_project_gives_the_same_bot_as_a_folder_as_a_zip_and_packed_again(tmp_path, files, names):
    packed = pack(saved(tmp_path, files))
    assert set(inspect(packed).names) == set(names.split(","))
    assert pack(zipped(files)) == pack(packed) == packed


REFUSED = {
    "two bots": (empty("a/bot.py,b/c/Bot.java"), r"2 bots here \('a/bot.py', 'b/c/Bot.java'\): give just"),
    "two downloads": (empty("bot (1).py,bot (2).py"), "2 bots"),
    "ignored": ({"bot.py": "", ".gitignore": "bot*"}, ".gitignore leaves out 'bot.py'"),
    "crate": ({"Cargo.toml": 'rand = "1"', "src/main.rs": "use rand::Rng;"}, "outside package 'rand'"),
    "npm": ({"package.json": '"lodash"', "bot.js": "const _ = require('lodash')"}, "package 'lodash'"),
    "jar": (
        {"pom.xml": "com.google.code.gson", "Bot.java": "import com.google.gson.Gson;"},
        "'com.google.gson'",
    ),
    "many files": (
        empty("bot.py,a/b") | {f"a/runs/{n % 3}/{n}": "" for n in range(1001)},
        "1,000 files, and 'a/runs/' holds 1,001",
    ),
}


@pytest.mark.parametrize(("files", "reason"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(tmp_path, files, reason):
    for given in saved(tmp_path, files), zipped(files):
        with pytest.raises(ArenaError, match=reason):
            pack(given)


@pytest.mark.parametrize("limit", ["MAX_UPLOAD_BYTES", "MAX_UNPACKED_BYTES"])
def test_a_size_limit_names_the_folder_that_passes_it(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(members, limit, 10_000)
    files = {"bot.py": "", "data/a": os.urandom(9000), "data/b": os.urandom(9000)}
    with pytest.raises(ArenaError, match="'data/' holds"):
        pack(saved(tmp_path, files))


def test_a_stored_zip_keeps_its_bytes_and_its_files_whatever_its_gitignore_says(tmp_path):
    stored = zipped({"bot.py": "", ".gitignore": "*.npz", "w.npz": "1"})
    assert playable(stored) == Code.of(stored).archive == stored
    unpack(stored, tmp_path, to_play=True)
    assert (tmp_path / "w.npz").read_text() == "1"


def test_a_report_is_stored_for_staff_and_kept_from_the_running_bot(tmp_path):
    stored = Code.of(zipped({"mybot/bot.py": "", "report.pdf": "words"})).archive
    unpack(stored, tmp_path / "staff")
    unpack(stored, tmp_path / "play", to_play=True)
    assert (tmp_path / "staff/beside-the-bot/report.pdf").read_text() == "words"
    assert [path.name for path in (tmp_path / "play").iterdir()] == ["bot.py"]


def test_the_note_names_all_that_the_bot_plays_without():
    note = find(zipped(empty("mine/bot.cpp,mine/.env,mine/a.o,report.pdf"))).note()
    assert [line.split(": ")[1] for line in note.splitlines()] == [
        "'mine/.env'.",
        "'mine/a.o'.",
        "'report.pdf'.",
    ]
    assert find(zipped(empty("mine/bot.cpp"))).note() == ""


def test_an_authors_own_run_has_what_gitignore_lists_unless_that_is_too_much(tmp_path):
    saved(tmp_path, empty("bot.cpp,pitch (1).hpp,.env,runs/w") | {".gitignore": "runs/"})
    upload = inspect(pack(tmp_path))
    assert inspect(pack_whole(tmp_path, upload.language)).names == (*upload.names, "runs/w")
    saved(tmp_path, {f"runs/{n}": "" for n in range(1000)})
    assert pack_whole(tmp_path, upload.language) == pack(tmp_path)


def test_a_folder_is_matched_against_gitignore_once_for_all_its_files(monkeypatch):
    asked, matches = [], IgnoreRules._matches
    monkeypatch.setattr(
        IgnoreRules, "_matches", lambda rules, name: asked.append(name) or matches(rules, name)
    )
    files = empty("bot.py,a/runs/1,a/runs/2,a/runs/b/3") | {".gitignore": "runs/"}
    assert find(zipped(files)).left_out == ["a/runs/"]
    assert sorted(asked) == [".gitignore", "a/", "a/runs/", "bot.py"]


def test_a_java_file_that_a_browser_renamed_keeps_its_class(tmp_path):
    saved(tmp_path, {"Mine (1).java": "public class Mine {}"})
    assert set(inspect(pack(tmp_path / "Mine (1).java")).names) == {"Bot.java", "Mine.java"}


def test_check_fails_a_bot_that_needs_a_file_which_its_upload_leaves_out(tmp_path):
    code = starter_files("python")["bot.py"] + "\nopen('w.npz').close()\n"
    folder = saved(tmp_path / "work", {"mine/bot.py": code, "mine/w.npz": "", ".gitignore": "*.npz"})
    assert "what .gitignore lists: 'mine/w.npz'" in pitch("check", folder, status=1).stdout
    (folder / ".gitignore").unlink()
    pitch("match", folder, "random", "--games", 2)


def test_a_no_break_space_in_a_rules_file_is_named(tmp_path):
    saved(tmp_path, {"rules.toml": "# a\xa0note\nplayers =\xa02"})
    with pytest.raises(ArenaError, match=r"line 2.*no-break space"):
        load_rules(str(tmp_path / "rules.toml"))


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from pitch_arena.launch.packaging.archive import inspect, pack
from pitch_arena.records.rules_file import load_rules
print(inspect(pack(sys.argv[1])).names)
load_rules(sys.argv[2])
"""


def test_a_key_of_many_dots_and_a_pattern_of_many_stars_need_little_time_and_memory(tmp_path):
    saved(tmp_path, {"a/bot.py": "", "a/" + "a" * 200: "", "a/.gitignore": "*a" * 30 + "*b"})
    saved(tmp_path, {"rules.toml": "a." * 30_000 + "a = 1"})
    command = [sys.executable, "-c", CAPPED, tmp_path / "a", tmp_path / "rules.toml"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "a" * 200 in done.stdout
    assert "line 1 has 30,000 dots, and the limit is 50" in done.stderr
