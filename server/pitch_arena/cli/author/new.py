"""`pitch new`"""

from pathlib import Path
from typing import Annotated

import typer

from pitch_arena.cli.output import show
from pitch_arena.errors import UsageError
from pitch_arena.launch.languages import language_named
from pitch_arena.launch.packaging.starters import (
    EXAMPLES,
    STARTERS,
    example_files,
    write_new_folder,
    write_starter,
)
from pitch_arena.launch.spec import house_names
from pitch_arena.launch.system import join_command


def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
    language: Annotated[
        str, typer.Option("--language", metavar="LANGUAGE", help=f"One of {', '.join(STARTERS)}.")
    ] = "python",
    example: Annotated[
        str | None,
        typer.Option(
            "--example", metavar="EXAMPLE", help=f"Copy one of the manual's: {', '.join(EXAMPLES)}."
        ),
    ] = None,
) -> None:
    """Start a bot: a folder with one that plays already.

    Example: pitch new mybot --language java
    """
    if example is None:
        files = write_starter(name, language)
    elif language_named(language).name == "python":
        files = write_new_folder(name, example_files(example))
    else:
        raise UsageError(f"the examples are in Python, not {language}: leave out --language or --example")
    mistakable = str(name) in house_names() or str(name).startswith(("-", "cmd:", "stdio:"))
    show(f"Wrote {' and '.join(map(str, files))}. To see it play:\n")
    if (script := name / "train.py") in files:
        show("    " + join_command(["python", f"./{script}" if mistakable else str(script)]))
    show("    " + join_command(["pitch", "match", f"./{name}" if mistakable else str(name)]))
