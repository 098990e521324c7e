"""A bot plays as its language is taught, and as editors save it."""

import asyncio
import codecs
import re
import subprocess
from contextlib import closing
from dataclasses import replace

import msgspec
import pytest

from pitch_arena.launch.build import compiler
from pitch_arena.launch.build.probe import starter_problem
from pitch_arena.launch.build.sources import as_utf8, changes_needed, package_of
from pitch_arena.launch.build.toolchain import BuildFailed
from pitch_arena.launch.languages import built_in_languages
from pitch_arena.launch.launcher import Launcher
from pitch_arena.launch.limits import Limits
from pitch_arena.launch.packaging.starters import starter_files
from pitch_arena.launch.spec import find_bot
from support.bots import faults_in, log_of, play_match
from support.commands import pitch
from support.languages import needs_toolchain
from support.servers import needs_sandbox

NOTE = "Zoë\u2019s café"
REQUIRE = 'const { PASS, KING, ACE, Bot, run, setting } = require("./pitch.js");'
IMPORT = 'import { PASS, KING, ACE, Bot, run, setting } from "./pitch.js";'


def saved(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def plays(tmp_path, *bots):
    records, _ = play_match(tmp_path, *bots, "--players", max(2, len(bots)), games=len(bots))
    assert records and faults_in(records) == set()


def prints_by_move(log):
    """What was printed in each tagged move."""
    moves = {}
    for tag, text in re.findall(r"(?m)^(\[.*?move \d+.*?\]) (.*)", log):
        moves.setdefault(tag, []).append(text)
    return list(moves.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_source_reads_the_same_in_any_usual_encoding(encoding):
    source = f"// {NOTE}\r\n" + starter_files("java")["Bot.java"]
    assert as_utf8(source.encode(encoding)) == source.encode()


def test_source_that_runs_as_it_is_stays_as_it_is(tmp_path):
    files = {
        "bot.py": "# coding: latin-1\nname = 'é'".encode("latin-1"),
        "helper.py": codecs.BOM_UTF8 + b"pass",
        "bot.js": f'/*\nimport x from "y"\n*/\n{REQUIRE}',
    }
    for name in "python", "javascript":
        assert changes_needed(saved(tmp_path, files), built_in_languages()[name]) == {}


@pytest.mark.parametrize(
    ("source", "package"),
    [
        ("/* class notes\npackage old; */ package a.b;", "a.b"),
        ("// package old;\nclass Bot {}", ""),
        ('class Bot { String s = "package x;"; }', ""),
    ],
)
def test_only_a_real_package_line_counts(tmp_path, source, package):
    assert package_of(saved(tmp_path, {"Bot.java": source}), built_in_languages()["java"]) == package


@pytest.mark.parametrize("how", [(), ("--in-process",)])
def test_python_may_use_relative_imports_a_package_called_bot_and_windows_1252(tmp_path, how):
    starter = starter_files("python")["bot.py"]
    relative = {
        "bot.py": f"{starter}\nfrom .notes import NOTE\nassert NOTE == {NOTE!a}",
        "notes.py": f"from .bot import MyBot\nNOTE = '{NOTE}'".encode("cp1252"),
    }
    package = {
        "bot.py": "from bot import MyBot",
        "bot/__init__.py": "from .brain import MyBot",
        "bot/brain.py": starter,
    }
    bare = {"bot.py": "from bot.brain import MyBot", "bot/brain.py": starter}
    bots = [saved(tmp_path / f"b{n}", files) for n, files in enumerate([relative, package, bare])]
    assert "b0" in pitch("match", *bots, "--players", 3, "--games", 3, *how).stdout


@pytest.mark.slow
def test_javascript_may_be_either_kind_of_module_whatever_its_package_json_says(tmp_path, data):
    needs_toolchain("javascript")
    files, declared = starter_files("javascript"), {"package.json": '{"type": "module"}'}
    source = files["bot.js"].replace("  play(view) {", '  play(view) { console.error("held");')
    module = {"bot.js": source.replace(REQUIRE, IMPORT)}
    kinds = [files | module, files | declared, files | module | declared]
    plays(tmp_path, *(saved(tmp_path / f"b{n}", kind) for n, kind in enumerate(kinds)))
    assert {tuple(lines) for lines in prints_by_move(log_of(data, "b0"))} == {("held",)}


@pytest.mark.slow
def test_java_may_have_packages_resources_and_any_encoding(tmp_path):
    needs_toolchain("java")
    files = {name: f"package my.bot; // {NOTE}\n{text}" for name, text in starter_files("java").items()}
    reads = 'static { my.bot.ai.Deep.check(Bot.class.getResource("weights.txt")); }'
    bot = files["Bot.java"].replace("extends Pitch.Player {", f"extends Pitch.Player {{ {reads}")
    deep = "package my.bot.ai; public class Deep { public static void check(Object o) { o.toString(); } }"
    files = {
        "Bot.java": bot.encode("utf-8-sig"),
        "Pitch.java": files["Pitch.java"].encode("cp1252"),
        "ai/Deep.java": deep,
        "test/BotTest.java": "import org.junit.Test;",
        "weights.txt": "1",
    }
    alone = {"Mine.java": "package my.bot;\n" + starter_files("java")["Bot.java"].replace("Bot", "Mine")}
    saved(tmp_path, {"Pitch.java": files["Pitch.java"], **alone})
    plays(tmp_path, saved(tmp_path / "folder", files), tmp_path / "Mine.java")


@pytest.mark.slow
def test_cpp_may_have_subfolders_and_each_way_of_printing_shows_beside_its_move(tmp_path, data):
    needs_toolchain("cpp")
    files = starter_files("cpp")
    prints = 'printf("a%d\\n", one()); std::cerr << "b\\n"; fprintf(stderr, "c\\n"); std::cout << "d\\n";'
    files["bot.cpp"] = "int one();\n" + files["bot.cpp"].replace("// Your turn", f"{prints} //")
    files |= {"ai/one.cpp": "int one() { return 1; }", "tools/train.cpp": "int main() {}"}
    plays(tmp_path, saved(tmp_path / "mine", files), "timid")
    assert {tuple(lines) for lines in prints_by_move(log_of(data, "mine"))} == {("a1", "b", "c", "d")}


def test_a_python_file_in_windows_1252_keeps_what_lies_beside_it(tmp_path):
    code = starter_files("python")["bot.py"] + f"\nimport notes\nopen('w.txt').close()\nNOTE = '{NOTE}'"
    saved(tmp_path / "a", {"mine.py": code.encode("cp1252"), "bot.py": "", "notes.py": "", "w.txt": ""})
    plays(tmp_path, tmp_path / "a/mine.py", "timid")


@pytest.mark.slow
def test_javascript_projects_find_their_main_file_their_helpers_and_their_data(tmp_path):
    needs_toolchain("javascript")
    starter = starter_files("javascript")
    source, helper = starter["bot.js"], starter["pitch.js"]
    module = source.replace(REQUIRE, IMPORT)
    projects = [
        {"a/bot.js": f"{source}\nrequire('fs').readFileSync('w')", "a/pitch.js": helper, "a/w": ""},
        {"index.js": f"{source}\nrequire('./lib/bot')", "pitch.js": helper, "lib/bot.js": ""},
        {"src/bot.js": module.replace("./pitch", "../lib/pitch"), "lib/pitch.js": helper},
        {"bot.mjs": module, "pitch.js": helper, "package.json": '{"type": "module"}'},
        {"bot.cjs": source, "pitch.js": helper},
    ]
    bots = [saved(tmp_path / f"b{n}", files) for n, files in enumerate(projects)]
    plays(tmp_path, *bots, saved(tmp_path / "alone", {"mine.mjs": module}) / "mine.mjs")


@pytest.mark.slow
def test_rust_may_have_a_module_called_bot_and_data_beside_src(tmp_path):
    needs_toolchain("rust")
    starter = starter_files("rust")
    files = {
        "Cargo.toml": "",
        "src/main.rs": f"#![allow(dead_code)]\n{starter['bot.rs']}\nmod bot;",
        "src/pitch.rs": starter["pitch.rs"],
        "src/bot.rs": 'const W: &str = include_str!("../data/w.txt");',
        "data/w.txt": "1",
    }
    plays(tmp_path, saved(tmp_path / "mine", files), "timid")


@pytest.mark.slow
def test_cpp_may_include_from_beside_src_repeat_a_file_name_and_play_with_ignored_files(tmp_path):
    needs_toolchain("cpp")
    starter = starter_files("cpp")
    project = {
        "src/main.cpp": starter["bot.cpp"].replace('"pitch.hpp"', '"../include/pitch.hpp"'),
        "include/pitch.hpp": starter["pitch.hpp"],
    }
    plays(tmp_path, saved(tmp_path / "project", project), "timid")
    files = {
        "bot.cpp": '#include "w.h"\nint main() { return one() + two(); }',
        "util.cpp": "int one() { return 20; }",
        "ai/util.cpp": "int two() { return 22; }",
        "w.h": "int one(); int two();",
        ".gitignore": "w.h",
    }
    with closing(Launcher()) as launcher:
        program = asyncio.run(launcher.prepare(find_bot(saved(tmp_path / "twice", files))))
        assert subprocess.call(program.built / "bot") == 42


@pytest.mark.slow
def test_a_build_past_its_size_limit_is_told_the_limit(tmp_path, monkeypatch):
    needs_toolchain("cpp")
    needs_sandbox()
    monkeypatch.setattr(compiler, "BUILD_LIMITS", replace(compiler.BUILD_LIMITS, file_mb=1))
    bot = find_bot(saved(tmp_path / "big", {"bot.cpp": "char big[9000000] = {1};\nint main() {}"}))
    with closing(Launcher()) as launcher, pytest.raises(BuildFailed, match="wrote a file of more than 1 MB"):
        asyncio.run(launcher.prepare(replace(bot, sandbox=Limits())))


@pytest.mark.slow
def test_a_compiler_too_old_for_the_starter_is_named_with_the_version_needed():
    needs_toolchain("java")
    java = built_in_languages()["java"]
    old = msgspec.structs.replace(java, build=(*java.build, "--release", "11"))
    assert "Java needs JDK 16 or later, and its starter fails" in starter_problem(old, sandboxed=False)
