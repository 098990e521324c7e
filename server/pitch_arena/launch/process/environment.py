"""What a launched bot finds in its environment."""

import os
import secrets
import signal
import subprocess
import sys

_HASH_SEED = "0"
_SETTINGS = {
    "PYTHONHASHSEED": _HASH_SEED,  # or a set of strings or suits has another order in each run
    "PYTHONBREAKPOINT": "0",  # nobody is there to answer a debugger
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "GRPC_ENABLE_FORK_SUPPORT": "0",  # or gRPC's handlers can hang a bot that forks
}
_UNLESS_SET = {"OPENBLAS_NUM_THREADS": "1"}  # or numpy's idle threads spin on the other bots' cores
_NOT_FOR_BOTS = ("PITCH_TOKEN", "PITCH_OIDC_SECRET", "PITCH_DB", "PITCH_SMTP_PASSWORD")


def new_ticket() -> str:
    return secrets.token_hex(16)


def bot_settings(address: str, ticket: str, marker: str) -> dict[str, str]:
    return {**_SETTINGS, "PITCH_ADDRESS": address, "PITCH_TICKET": ticket, "PITCH_MARKER": marker}


def inherited_environment() -> dict[str, str]:
    """The arena's own environment, which a bot outside the sandbox gets too."""
    return _UNLESS_SET | {name: value for name, value in os.environ.items() if name not in _NOT_FOR_BOTS}


def restart_with_bots_hash_seed() -> None:
    """Run this command again with the hash seed of launched bots. Python reads it only at start-up."""
    arguments = sys.argv[1:]
    is_the_whole_program = sys.orig_argv[-len(arguments) :] == arguments
    if os.environ.get("PYTHONHASHSEED") == _HASH_SEED or not is_the_whole_program:
        return
    command = [sys.executable, *sys.orig_argv[1:]]
    environment = {**os.environ, "PYTHONHASHSEED": _HASH_SEED}
    if sys.platform == "win32":  # where exec would give the shell its prompt back at once
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the new process too
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)
