"""`pitch submit`"""

from pathlib import Path
from typing import Annotated

import typer

from pitch_arena.cli import options
from pitch_arena.cli.output import say, show
from pitch_arena.client.upload_check import languages_for
from pitch_arena.hosting.competitions.house_bots import checked_bot_name
from pitch_arena.launch.packaging.finding import find
from pitch_arena.launch.packaging.layout import without_copy_number
from pitch_arena.launch.spec import refuse_settings
from pitch_arena.launch.system import join_command


def submit(
    bot: Annotated[Path, typer.Argument(metavar="BOT", help="A source file, or a bot's folder or zip.")],
    name: Annotated[str | None, typer.Option(help="Its name (the file's). An old name is replaced.")] = None,
    auto_name: options.AutoNameOption = False,
    competition: options.CompetitionOption = None,
    *,
    server: options.ServerOptions,
) -> None:
    """Send a bot to a competition, and wait for its check.

    If it passes, it is the bot that counts for you.
    If the check fails, the previous version plays on, and the exit status is 1.

    Example: pitch submit mybot --name ace
    """
    if named_after_file := name is None and not auto_name:
        name = without_copy_number(bot.resolve().name if bot.is_dir() else bot.stem)
    refuse_settings(str(bot))
    called = None if name is None else checked_bot_name(name)
    with server.calling(competition) as arena:
        entered, so_far = arena.competition(), arena.submissions()
        if so_far.late_notice:
            say(so_far.late_notice)
        found = find(bot, languages_for(entered.platform))
        if note := found.note():
            say(note)
        received = arena.submit(
            called or so_far.suggested_name,
            found.packed(),
            named_after_file=named_after_file,
        )
        if named_after_file and received.name != called:
            say(f"The file's name would tell everyone who you are, so the bot is called {received.name}.")
        say(f"{received.name} version {received.version} is stored, and is being checked. You need not wait.")
        checked = arena.await_check(received)
        faults = arena.logs(checked.name, checked.version).faults if checked.state == "rejected" else ()
    show(checked.report)
    if faults:
        replay = ["pitch", "replay", "--server", str(arena.login.server), "--game", faults[0].game]
        show(f"\nTo see that game: {join_command([*replay, '--bot', str(bot)])}")
    if checked.state != "active":
        plays_on = (
            f"Version {checked.active_version} plays on." if checked.active_version else "None is in play."
        )
        show(f"\nVersion {checked.version} is {checked.state}. {plays_on} {checked.what_counts}")
        raise typer.Exit(1)
    show(f"\n{checked.what_counts}")
    show(f"{checked.name} version {checked.version} is playing in {checked.competition}. Follow it with:")
    show(f"  pitch ratings {checked.competition} --server {arena.login.server}")
    show(f"  pitch logs {checked.name} --server {arena.login.server} --competition {checked.competition}")
    show(f"  {arena.reachable(entered.page)}")
