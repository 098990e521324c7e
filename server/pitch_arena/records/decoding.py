"""Text files as people save them: UTF-8, UTF-16 or Windows-1252, with any line ending, perhaps gzipped."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pitch_arena.errors import ArenaError

MEGABYTE = 2**20
LONGEST_LINE = 16 * MEGABYTE

_GZIP_MARK = b"\x1f\x8b"
_ZIP_MARK = b"PK\x03\x04"
# UTF-32 comes first because its mark begins with that of UTF-16.
_ENCODINGS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


def read_text(path: Path | str, most: int = LONGEST_LINE) -> str:
    """A whole file of at most `most` characters, its lines ending in `\\n`."""
    text = io.StringIO()
    for line in read_lines(path):
        text.write(line)
        if text.tell() > most:
            raise ArenaError(f"{path} holds over {most:,} characters: check that it is the right file")
    return text.getvalue()


def read_lines(path: Path | str) -> Iterator[str]:
    """A file's lines, one at a time, each with its `\\n`. The path `-` is standard input."""
    try:
        with ExitStack() as stack:
            text = _open_text(path, stack)
            number = 0
            while line := text.readline(LONGEST_LINE + 1):
                number += 1
                size = len(line) if line.isascii() else len(line.encode(errors="replace"))
                if size - line.endswith("\n") > LONGEST_LINE:
                    raise ArenaError(
                        f"{path}:{number}: the line is over {LONGEST_LINE // MEGABYTE} MB long: "
                        "check that it is the right file, with one entry a line"
                    )
                yield line if line.isascii() else _mended(line)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ArenaError(f"{path} is a damaged or unfinished gzip file: copy or write it again") from None
    except UnicodeError:
        raise ArenaError(f"{path} is not text, or is cut short: save it again as UTF-8") from None
    except OSError as error:
        raise ArenaError(f"cannot read {path} ({error.strerror}): check the path") from None


def _open_text(path: Path | str, stack: ExitStack) -> io.TextIOWrapper:
    source: Any = sys.stdin.fileno() if str(path) == "-" else path
    file: Any = stack.enter_context(open(source, "rb", closefd=source is path))  # noqa: SIM115
    if file.peek(2).startswith(_GZIP_MARK):
        file = stack.enter_context(gzip.GzipFile(fileobj=file))
    start = file.peek(4)[:4]
    if start == _ZIP_MARK:
        raise ArenaError(f"{path} is a zip archive or a workbook: unpack it, or save it as plain text")
    encoding = _encoding_of(start)
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    return stack.enter_context(io.TextIOWrapper(file, encoding, errors))


def _encoding_of(start: bytes) -> str:
    for encoding, marks in _ENCODINGS.items():
        if start.startswith(marks):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its first character.
    return {0: "utf-16-be", 1: "utf-16-le"}.get(start.find(0), "utf-8")


def _mended(line: str) -> str:
    """Any line may begin with a byte-order mark, or be in the Windows code page: files get joined."""
    line = line.removeprefix("\ufeff")
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode("cp1252")
    return line
