"""Where the arena keeps things."""

from __future__ import annotations

import os
from pathlib import Path


def data_folder(given: Path | None = None) -> Path:
    """The folder that was asked for, else `PITCH_DATA`, else the platform's folder for user data."""
    if chosen := given or os.environ.get("PITCH_DATA"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("pitch-arena", appauthor=False)
