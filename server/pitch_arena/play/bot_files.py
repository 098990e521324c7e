"""The files that make up a bot on this machine, and whether they have changed."""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import inspect
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pitch_arena.launch.build.sources import as_utf8
from pitch_arena.launch.languages import known_languages, language_of_file
from pitch_arena.launch.limits import MAX_FILES
from pitch_arena.launch.packaging.members import VENV_MARKER
from pitch_arena.launch.packaging.single_file import files_of
from pitch_arena.launch.spec import BotSpec
from pitch_arena.launch.system import split_command

OLDEST_PYTHON = (3, 11)
_FAILED_IMPORT = re.compile(
    r'File "([^"\n]+)", line (\d+), in .*\n(?: {4}.*\n){0,3} *'
    r"ModuleNotFoundError: No module named '([\w.]+)'"
)


def entry_file(bot: BotSpec) -> Path:
    """The file that is run, for a bot that is a file or a folder."""
    return Path(bot.target, bot.language.main) if bot.kind == "folder" else Path(bot.target)


def imported_files(entry: Path) -> list[Path]:
    """A Python file, and the modules and packages beside it that its imports lead to."""
    files = [entry]
    for file in files:
        for module in sorted(_imported_names(file)):
            own = [*entry.parent.glob(f"{module}.py"), *sorted(entry.parent.glob(f"{module}/**/*.py"))]
            files += [path for path in own if path not in files]
    return files


def unreadable_files(entry: Path, python: tuple[int, int]) -> Iterator[str]:
    """Each of the imported files that this version of Python cannot read, with the line and the cause."""
    for file in imported_files(entry):
        name = file.relative_to(entry.parent).as_posix()
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(as_utf8(file.read_bytes()), feature_version=python)
        except SyntaxError as error:
            yield f"{name}, line {error.lineno or 1}: {error.msg}"
        except ValueError as error:
            yield f"{name}, {error}"


def missing_module(place: str, line: int, module: str) -> str:
    return f"{place}, line {line}, imports {module}, which is neither on the server nor in the upload"


def missing_module_in(report: str) -> str | None:
    """The same words, from the traceback of a bot that ran on the server."""
    found = _FAILED_IMPORT.search(report)
    return missing_module(found[1].split("/bot/", 1)[-1], int(found[2]), found[3]) if found else None


def files_in(folder: Path, data: Path) -> list[Path]:
    """As many as an upload may have, without hidden files, caches, environments and the `data` folder."""
    return list(islice(_walk(folder, data.resolve()), MAX_FILES))


def write_times(folder: Path, data: Path) -> dict[str, int]:
    """When each file in a folder was last written, by its name there."""
    times = {}
    for file in files_in(folder, data):
        with suppress(OSError):
            times[file.relative_to(folder).as_posix()] = file.stat().st_mtime_ns
    return times


def fingerprints(bot: BotSpec, data: Path) -> dict[str, str]:
    """A hash of each file that the bot is made of, by its path."""
    if bot.bot_class:
        with suppress(OSError, TypeError):  # a class that was typed at a prompt has no source
            return {
                f"class {bot.name}": hashlib.sha256(inspect.getsource(bot.bot_class).encode()).hexdigest()
            }
    hashes = {}
    for path in _own_files(bot, data):
        with suppress(OSError), path.open("rb") as file:
            hashes[_lasting_name(path, bot)] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes


def changed_files(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """A new file counts only if it is code, since a bot may keep notes in its folder."""
    languages = known_languages().values()
    added = [name for name in now if name not in before and language_of_file(Path(name), languages)]
    return [name for name in before if now.get(name) != before[name]] + added


def _lasting_name(path: Path, bot: BotSpec) -> str:
    """The arena may be installed elsewhere next time, and a commit is copied to a new place."""
    folder = entry_file(bot).parent
    if bot.commit and path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    return path.name if bot.kind == "house" else str(path)


def _own_files(bot: BotSpec, data: Path) -> list[Path]:
    if bot.kind == "house":
        module = importlib.util.find_spec(bot.target.partition(":")[0])
        return [Path(module.origin)] if module and module.origin else []
    if bot.kind in ("command", "stdio"):
        return [Path(word).resolve() for word in split_command(bot.target) if os.path.isfile(word)]  # noqa: PTH113
    if bot.kind == "folder":
        return (_source_files(bot) if bot.has_main_at_top else []) + files_in(Path(bot.target), data)
    if bot.kind == "file":
        return _source_files(bot)
    return [Path(bot.target)] if bot.kind == "zip" else []


def _source_files(bot: BotSpec) -> list[Path]:
    if bot.is_python:
        return imported_files(entry_file(bot))
    return [file for file in files_of(entry_file(bot), bot.language).values() if isinstance(file, Path)]


def _imported_names(file: Path) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(as_utf8(file.read_bytes()))
    except (OSError, SyntaxError, ValueError):  # running it will say what is wrong
        return set()
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += (
                [node.module] if node.module else [alias.name for alias in node.names if alias.name != "*"]
            )
    return {name.partition(".")[0] for name in names}


def _walk(top: Path, data: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in sorted(subfolders) if not _is_a_tools(Path(folder, name), data)]
        paths = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
        yield from filter(os.path.isfile, paths)


def _is_a_tools(folder: Path, data: Path) -> bool:
    is_environment = os.path.exists(folder / VENV_MARKER)  # noqa: PTH110  (it may be unreadable)
    return folder == data or folder.name.startswith((".", "__pycache__")) or is_environment
