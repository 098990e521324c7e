"""A refusal's way out for someone who has a browser, and perhaps no terminal."""

from typing import NamedTuple

from pitch_arena.errors import ArenaError
from pitch_arena.hosting.refusals import Cause, Refusal


class WayOut(NamedTuple):
    words: str
    path: str = ""
    """The page that the words link to, if one helps."""


_OWN_BOTS = WayOut("See your bots and their versions.", "/me")
WAYS_OUT = {
    Cause.UNKNOWN_ACCOUNT: WayOut("See all the accounts.", "/admin/accounts"),
    Cause.ACCOUNT_EXISTS: WayOut("If its token is lost, an organiser can give it a new one."),
    Cause.LAST_ORGANISER: WayOut("Ask whoever runs the server to add another organiser first."),
    Cause.NO_COMPETITION: WayOut("An organiser must create one first."),
    Cause.NO_SANDBOX: WayOut("Tell whoever runs the server."),
    Cause.ONLY_REMOTE_BOTS: WayOut("A remote bot runs on your own computer: ask the organiser how to start."),
    Cause.NOT_OWN_BOT: _OWN_BOTS,
    Cause.NOT_A_WHOLE_BOT: _OWN_BOTS,
    Cause.NOT_CHECKED: _OWN_BOTS,
    Cause.UNKNOWN_CHECK_GAME: _OWN_BOTS,
    Cause.UNKNOWN_BOT: WayOut("The standings list its bots."),
    Cause.BROKEN_REFERENCE: WayOut("Mend it, and add it again."),
    Cause.EXTENSION_RUNS: WayOut("To close now, tick Force it."),
    Cause.NO_HEADER: WayOut("You can name the columns in this form."),
    Cause.TWO_COLUMNS_FIT: WayOut("Name the right column in this form."),
    Cause.UNCLEAR_TEAMS: WayOut("Say in this form which groups are teams, or that none is."),
}
"""A cause is left out if the refusal's own words are enough on a page, or if no page meets it."""


def way_out_of(error: ArenaError) -> WayOut | None:
    return WAYS_OUT.get(error.cause) if isinstance(error, Refusal) and error.cause else None
