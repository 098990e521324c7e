"""The reaper's own program. Every run starts it, so it loads nothing until there is something to end."""

import os
import sys


def _reap(scratch: str) -> None:
    bots: dict[str, int] = {}
    for line in sys.stdin:  # ends when the arena does, however it does
        ticket, *pid = line.split()
        if pid:
            bots[ticket] = int(pid[0])
        else:
            bots.pop(ticket, None)
    if bots or os.path.exists(scratch):  # noqa: PTH110
        import shutil

        from pitch_arena.launch.system import kill_escaped_children, kill_process_group

        for leader in filter(None, bots.values()):
            kill_process_group(leader)
        kill_escaped_children(list(bots))
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _reap(sys.argv[1])
