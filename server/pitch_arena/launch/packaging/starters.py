"""A new bot's files."""

import keyword
import re
import unicodedata
from pathlib import Path
from string import Template

from pitch_arena.errors import UsageError
from pitch_arena.folders import example_folder, starter_folder
from pitch_arena.launch.languages import language_named

STARTERS = {
    "python": ("bot.py", "test_bot.py"),
    "javascript": ("bot.js", "pitch.js"),
    "cpp": ("bot.cpp", "pitch.hpp"),
    "java": ("Bot.java", "Pitch.java"),
    "rust": ("bot.rs", "pitch.rs"),
}
"""Each language's files. The first is the one that its author edits."""

EXAMPLES = ("search", "learner")
"""The stronger Python bots that the manual explains."""

_TAKEN = {"Bot", "Card", "Suit", "View", "PASS", "KING", "ACE"}


def starter_files(language: str, bot_name: str = "") -> dict[str, str]:
    """The text of each file by its name, the main file first. A Python bot's class is named after the bot."""
    key = language_named(language).name
    if key not in STARTERS:
        raise UsageError(f"there is no starter in {language!r}: choose from {', '.join(STARTERS)}")
    folder = starter_folder(key)
    if key != "python":
        return {name: (folder / name).read_text("utf-8") for name in STARTERS[key]}
    templates = {name: Template((folder / f"{name}.txt").read_text("utf-8")) for name in STARTERS[key]}
    return {name: template.substitute(Class=_class_name(bot_name)) for name, template in templates.items()}


def example_files(name: str) -> dict[str, str]:
    if name not in EXAMPLES:
        raise UsageError(f"there is no example {name!r}: choose from {', '.join(EXAMPLES)}")
    return {file.name: file.read_text("utf-8") for file in sorted(example_folder(name).glob("*.py"))}


def write_starter(folder: Path, language: str = "python") -> list[Path]:
    """Returns the files that it wrote."""
    return write_new_folder(folder, starter_files(language, folder.resolve().name))


def write_new_folder(folder: Path, files: dict[str, str]) -> list[Path]:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already, and nothing in it was changed: choose another name")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return [folder / name for name in files]


def _class_name(name: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))
    joined = "".join(word[0].upper() + word[1:] for word in words)
    usable = joined.isidentifier() and not keyword.iskeyword(joined) and joined not in _TAKEN
    return joined if usable else "MyBot"
