"""Where the arena keeps things."""

from __future__ import annotations

import os
from pathlib import Path


def starter_folder(language: str) -> Path:
    return _shipped("starters", "bots/starters") / language


def example_folder(name: str) -> Path:
    return _shipped("examples", "bots/examples") / name


def manual_folder() -> Path:
    """The manual's Markdown files, and their images."""
    return _shipped("docs", "docs")


def _shipped(in_wheel: str, in_repository: str) -> Path:
    """An editable install has these folders only in the repository."""
    package = Path(__file__).parent
    return package / in_wheel if (package / in_wheel).is_dir() else package.parents[1] / in_repository


def data_folder(given: Path | None = None) -> Path:
    """The folder that was asked for, else `PITCH_DATA`, else the platform's folder for user data."""
    if chosen := given or os.environ.get("PITCH_DATA"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("pitch-arena", appauthor=False)
