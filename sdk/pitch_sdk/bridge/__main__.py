"""`python -m pitch_sdk.bridge [--set=NAME=VALUE...] PROGRAM [ARGUMENT...]`"""

import os
import signal
import sys
from contextlib import suppress
from itertools import takewhile
from threading import Timer
from typing import NoReturn

from pitch_sdk.bridge.line_bot import LineBot
from pitch_sdk.bridge.program import SECONDS_BEFORE_HINT, Program, ProgramEnded, note
from pitch_sdk.bridge.settings import ask_defaults, settings_line
from pitch_sdk.client.channel import PROTOCOL_VERSION
from pitch_sdk.client.program import open_marker
from pitch_sdk.client.settings import BadSetting
from pitch_sdk.client.stream import play
from pitch_sdk.v1.referee_pb2 import Hello


def main(words: list[str]) -> NoReturn:
    settings = [
        word.removeprefix("--set=") for word in takewhile(lambda word: word.startswith("--set="), words)
    ]
    command = words[len(settings) :]
    if not command or "PITCH_TICKET" not in os.environ:
        sys.exit('The arena starts this bridge by itself. Try: pitch match "stdio:COMMAND"')
    marker = open_marker()
    try:
        program = Program(command, _checked(settings, command) if settings else b"")
    except BadSetting as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    hello = Hello(
        version=PROTOCOL_VERSION,
        ticket=os.environ["PITCH_TICKET"],
        wants_hand_results=True,
        wants_game_results=True,
    )
    try:
        program.wait_until_reading()  # the referee counts the time up to Hello as start-up
        play(os.environ["PITCH_ADDRESS"], hello, LineBot(program, marker))
    except ProgramEnded:
        if program.finish() == 0:
            note("The program ended early. It must keep reading lines until its input ends.")
    except ConnectionError as error:
        note(str(error))
    _exit_with(program.finish())


def _checked(settings: list[str], command: list[str]) -> bytes:
    hint = Timer(SECONDS_BEFORE_HINT, note, ["Waiting for the program to list its settings, and to exit."])
    hint.start()
    try:
        return settings_line(settings, ask_defaults(command))
    finally:
        hint.cancel()


def _exit_with(status: int) -> NoReturn:
    """End as the program did, since that is what the arena reports."""
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status if status < 2**31 else status - 2**32)  # Windows gives a crash's code unsigned


if __name__ == "__main__":
    main(sys.argv[1:])
