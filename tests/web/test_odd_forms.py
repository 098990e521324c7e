"""Every form, sent with odd and missing values. Each has its right answer, and a refusal changes nothing."""

import random
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from pitch_arena.hosting.accounts.accounts import add_user, new_invite
from pitch_arena.hosting.accounts.sessions import sign_in
from pitch_arena.hosting.competitions.announcements import announce
from pitch_arena.hosting.competitions.staff_bots import Reference
from pitch_arena.hosting.grading.references import set_reference
from pitch_arena.rpc.messages import competition_message
from pitch_arena.store.competitions import list_competitions
from pitch_arena.store.database import Store
from pitch_arena.web.app import build_app
from pitch_arena.web.site import Site
from pitch_arena.web.visits import SESSION_COOKIE
from support.classes import Class
from support.references import cap_games

APP = build_app(None)
POSTS = [route.path for route in iter_route_contexts(APP.routes) if "POST" in (route.methods or ())]
TRIES_A_FIELD = 5
MISSING = None
FILE = b"a file where text belongs"
BLANKS = [MISSING, "", " "]
NUMBERS = ["1.5", "1e308", "9" * 30]
NAMES = ["0", *NUMBERS, "nan", "inf", "٣", "0001-01-01"]
LINES = [*NAMES, "-1", "²", "<b>'\"", "../..", "a@0", "%s{0}", "a\r\nb", "\u202e😀", "9999-12-31 -12:00"]
TEXTS = [*LINES, "9" * 5000]
ODD = [*BLANKS, *TEXTS, "a\0", FILE]
CLASS_LIST = b"Name,Id,Bot\nAda,001,\n"
CONFIRMED = {"confirmed": "yes"}
COLUMNS = {"name_column": "Name", "id_column": "Id"}
RULES = {"preset": "", "players": "4", "target": "7", "max_hands": "50", "low": "holder"}
SETTINGS = {"deadline": "2999-05-03", "description": "Hi", "takes": "both", "games_per_bot": "8"}
SETTINGS |= {"memory_mb": "512", "move_time": "1", "bank": "1", "start_time": "9", "mean_move_time": "1"}
# A form that each route would take. Bytes are a file.
FORMS = {
    "/admin/new": {"name": "autumn", "old": "", **RULES, **SETTINGS},
    "/admin/c/{name}/settings": SETTINGS,
    "/admin/invite": {"uses": "5", "days": "2"},
    "/admin/c/{name}/projector": {"uses": "5", "days": "2"},
    "/admin/token": {"who": "001"},
    "/admin/revoke": {"who": "001"},
    "/admin/erase": {"who": "001"},
    "/admin/roster": {"file": CLASS_LIST, "competition": "spring", "teams": "", "sync": "on", **COLUMNS},
    "/admin/c/{name}/entrants/{entrant}": {"deadline": "2999-06-01"},
    "/admin/c/{name}/strike": {"bot": "mine", "reason": "copied"},
    "/admin/c/{name}/reinstate": {"bot": "mine", "reason": "a slip"},
    "/admin/c/{name}/announcements": {"text": "News"},
    "/admin/c/{name}/announcements/remove": {"number": "1"},
    "/admin/c/{name}/handout": {"file": CLASS_LIST},
    "/admin/c/{name}/close": {"force": "on"},
    "/admin/c/{name}/reopen": {"reason": "too early"},
    "/admin/c/{name}/report": {"games": "8", "against0": "steady"},
    "/admin/c/{name}/grades/{entrant}": {"change": "add", "points": "2", "comment": "Neat"},
    "/admin/c/{name}/gradebook": {"file": CLASS_LIST, "column": "Bot", **COLUMNS},
    "/admin/c/{name}/references": {"label": "hard", "points": "5", "house_bot": "bold", "file": MISSING},
    "/admin/c/{name}/references/remove": {"label": "easy"},
    "/c/{name}/play": {"rival": "steady"},
    "/c/{name}/submit": {"name": "mine", "code": "pass", "language": "", "base": "", "file": MISSING},
    "/me/{name}/challenges": {"bot0": "mine", "bot1": "bold", "games": "4"},
    "/login": {"token": "pitch_0"},
    "/join/{code}": {"name": "Grace"},
}
# The answer to a sound form, where it is not a redirect.
SOUND = {
    **{f"/admin/c/{{name}}/{page}": 409 for page in ("reinstate", "reopen", "gradebook")},  # too early
    **{f"/c/{{name}}/play/{{table_id}}/{action}": 404 for action in ("move", "hint", "leave")},
    **{f"/admin/c/{{name}}/{page}": 409 for page in ("publish", "unpublish")},
    "/c/{name}/play": 400,  # one rival is too few for four seats
    "/login": 401,
    "/c/{name}/draft": 200,
    "/admin/c/{name}/handout": 400,  # a class list is no bot
    "/admin/c/{name}/handout/remove": 409,
    "/me/{name}/tries/{try_id}/review": 404,
    "/me/{name}/bots/{bot_name}/review": 409,  # it has no games yet
    "/login/link": 400,  # with no address
    "/admin/c/{name}/entrants/{entrant}/submit": 400,  # with no file
    "/admin/c/{name}/entrants/{entrant}/select": 400,  # with no version
}
# The odd values that are sound, by field, or by the last word of a route and a field.
TAKEN = {
    **dict.fromkeys([*RULES, *SETTINGS, "old", "competition", "teams", "references file"], BLANKS),
    **dict.fromkeys(["move_time", "start_time", "mean_move_time"], (*BLANKS, *NUMBERS)),
    **dict.fromkeys(["sync", "force"], (*BLANKS, "0")),
    **dict.fromkeys(["days", "points"], ("0", "1.5")),
    **dict.fromkeys(["description", "reopen reason", "submit file", "token"], (*BLANKS, *TEXTS)),
    **dict.fromkeys(["text", "code"], TEXTS),
    **dict.fromkeys(["new name", "label"], NAMES),
    **dict.fromkeys(COLUMNS, (*BLANKS, FILE)),
    **dict.fromkeys(["language", "base", "bot1"], (MISSING, "", FILE)),
    "bank": [*BLANKS, *NUMBERS, "0"],
    "reason": [*BLANKS, *LINES],
    "challenges games": [MISSING, ""],
    "report games": BLANKS,  # no cap
    "submit name": [*BLANKS, *NAMES, FILE],
    "{code} name": [*NAMES, "a\r\nb"],
    "{entrant} deadline": [],
    "{entrant} points": ["0", "1.5", "-1"],
    "comment": [*BLANKS, *LINES],
    "remove label": [],
}
# Those that could name something, and do not. Any other odd value gets 400.
NOT_FOUND = {
    **dict.fromkeys(["old", "competition", "remove label"], TEXTS),
    **dict.fromkeys(["base", "bot0", "bot1"], frozenset(ODD) - {"a@0", "a\0"}),
    "who": [*NAMES, "a\r\nb"],
}
NO_LONGER_THERE = {"number": ["0", "-1", "9" * 30]}
PAGES = ["/", "/c/spring", "/c/spring/rules", "/me", "/admin/log", "/admin/c/spring", "/admin/c/spring/close"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A store in which an organiser has a bot too, with the secret of their session, and an invite."""
    data = tmp_path_factory.mktemp("odd") / "data"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PITCH_DATA", str(data))
        course = Class(data, "--deadline", "2999-05-03 23:59 Europe/Oslo")
        course.load(CLASS_LIST.decode())
    with course.writing() as (db, competition):
        _, token = add_user(db, "teacher", organiser=True)
        announce(db, competition, "Welcome")
        set_reference(db, competition, Reference("easy", 5, None, "timid"))
        session, invite = sign_in(db, token), new_invite(db, 100, 1)
    course.enter("teacher", "mine")
    cap_games(data, "spring")
    return data, session, invite


@pytest.fixture
def client(original, tmp_path):
    """The organiser's, on a copy of the store."""
    folder, session, _ = original
    copy = shutil.copytree(folder, tmp_path / "copy")
    with Store.open(copy) as store:
        APP.state.site = Site(store, copy, "127.0.0.1:7420", insecure=True)
        yield TestClient(APP, cookies={SESSION_COOKIE: session}, follow_redirects=False)


@pytest.fixture
def undo(client, tmp_path):
    """Puts the store back as it was, and says whether it had changed."""
    file = tmp_path / "copy" / "pitch.db"
    with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(":memory:")) as saved:
        live.backup(saved)
        versions = [live.execute("PRAGMA data_version").fetchone()]

        def undo():
            versions.append(live.execute("PRAGMA data_version").fetchone())
            if has_changed := versions[-1] != versions[-2]:
                saved.backup(live)
            return has_changed

        yield undo


@pytest.mark.parametrize("route", POSTS)
def test_a_form_takes_sound_values_and_refuses_the_others(route, client, undo, original):
    values = {"name": "spring", "entrant": "teacher", "bot_name": "mine@1", "code": original[2]}
    path = route.format_map(defaultdict(lambda: "unknown", values))
    form, rng = FORMS.get(route, {}), random.Random(route)
    changes = [(field, value) for field in form for value in rng.sample(ODD, TRIES_A_FIELD)]
    for field, value in [("confirmed", "yes"), *changes]:
        client.cookies = {SESSION_COOKIE: original[1]}
        status = client.post(path, **encoded(form | CONFIRMED | {field: value})).status_code
        assert status == right_status(route, field, value), (field, value)
        if status == 303 and field in form and value not in BLANKS and route != "/join/{code}":
            assert_everything_is_shown(client)  # which one who has just joined may not all see
        assert not (undo() and status >= 400), (field, value)


def right_status(route, field, value):
    def is_in(table):
        return value in table.get(f"{route.rpartition('/')[2]} {field}", table.get(field, ()))

    if field == "confirmed" or is_in(TAKEN):
        return SOUND.get(route, 303)
    return 404 if is_in(NOT_FOUND) else 409 if is_in(NO_LONGER_THERE) else 400


def assert_everything_is_shown(client):
    assert {page: client.get(page).status_code for page in PAGES} == dict.fromkeys(PAGES, 200)
    with APP.state.site.store.reading() as db:
        for competition in list_competitions(db):
            assert competition_message(db, competition, "").name == competition.name


def test_a_grading_plan_past_the_most_games_is_refused(client):
    reply = client.post("/admin/c/spring/report", data={"games": 400_000_000, "against0": "steady"})
    assert (reply.status_code, "give up to 40,000" in reply.text) == (400, True)


def encoded(form):
    texts = {name: value for name, value in form.items() if isinstance(value, str)}
    files = {name: ("class.csv", value) for name, value in form.items() if isinstance(value, bytes)}
    return {"data": texts, "files": files}
