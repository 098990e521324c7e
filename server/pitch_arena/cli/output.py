"""Printing. Results go to standard output; progress and advice go to standard error."""

from __future__ import annotations

import contextlib
import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from pitch_arena.cli.options import Format
from pitch_arena.text import csv_text, printable, table_text

Row = Mapping[str, object]


def say(message: str = "", stream: TextIO | None = None) -> None:
    """Tell the user something that is not a result."""
    with contextlib.suppress(OSError):  # a full or closed log must not stop a run
        print(printable(message), file=stream or sys.stderr, flush=True)


def show(text: str = "") -> None:
    """Print a result that may hold users' text."""
    print(printable(text), flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, default=str))


def print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    print(csv_text(columns, rows), end="")


def print_rows(
    columns: Sequence[str], rows: Sequence[Row], style: Format, key: str, for_spreadsheet: bool = False
) -> None:
    """Print plain rows. As JSON, they are the list under `key`."""
    if style is Format.JSON:
        print_json({key: rows})
    elif style is Format.CSV:
        if for_spreadsheet and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
            sys.stdout.write("\ufeff")  # without the mark, Excel garbles accents
        print_csv(columns, rows)
    else:
        headers = [column.replace("_", " ").capitalize() for column in columns]
        show(table_text(headers, [[row.get(column) for column in columns] for row in rows]))
