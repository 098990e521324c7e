"""Every route, in every role. A new route needs a row here."""

import csv
import re
from importlib.resources import files
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts

from pitch_arena.hosting.jobs import finish_job, waiting_jobs
from pitch_arena.hosting.similarity.samples import Sampling
from pitch_arena.hosting.tries.tries import ReviewRequest
from pitch_arena.store.database import Store
from pitch_arena.web.app import build_app
from support.bots import write_bot
from support.browser import http_client, organiser_token
from support.servers import Entrant
from support.tries import ask_to_try, finished_page

OWNER = {"owner"}
ORGANISER = {"organiser"}
ITS_STAFF = ORGANISER | {"assistant"}
ANY_STAFF = ITS_STAFF | {"assistant elsewhere"}
SIGNED_IN = ANY_STAFF | {"owner", "other"}
EVERYONE = SIGNED_IN | {"visitor"}
NOBODY_BEFORE_THE_CLOSE = NOBODY_WITHOUT_A_SCHOOL = set()

# Who gets past each route's door. A POST is sent an empty form, which the route may then refuse as invalid.
ROUTES = {
    "GET /static": EVERYONE,
    "GET /": EVERYONE,
    "GET /c/{name}": EVERYONE,
    "GET /c/{name}/standings.{kind}": EVERYONE,
    "GET /c/{name}/bots/{bot_name}": EVERYONE,
    "GET /c/{name}/games": EVERYONE,
    "GET /c/{name}/games.jsonl": EVERYONE,
    "GET /c/{name}/live": EVERYONE,
    "GET /c/{name}/live/replay.json": EVERYONE,
    "GET /admin/c/{name}/projector": ORGANISER,
    "POST /admin/c/{name}/projector": ORGANISER,
    "GET /c/{name}/games/{game_id}.jsonl": EVERYONE,
    "GET /c/{name}/games/{game_id}": EVERYONE,
    "GET /admin": ANY_STAFF,
    "GET /admin/new": ORGANISER,
    "POST /admin/new": ORGANISER,
    "GET /admin/c/{name}/settings": ORGANISER,
    "POST /admin/c/{name}/settings": ORGANISER,
    "GET /admin/accounts": ORGANISER,
    "POST /admin/invite": ORGANISER,
    "POST /admin/invite/cancel": ORGANISER,
    "POST /admin/token": ORGANISER,
    "POST /admin/revoke": ORGANISER,
    "POST /admin/erase": ORGANISER,
    "GET /admin/roster": ORGANISER,
    "POST /admin/roster": ORGANISER,
    "GET /admin/mail": ORGANISER,
    "POST /admin/mail/retry": ORGANISER,
    "GET /admin/c/{name}": ITS_STAFF,
    "GET /admin/c/{name}/entrants/{entrant}": ITS_STAFF,
    "POST /admin/c/{name}/entrants/{entrant}": ITS_STAFF,
    "POST /admin/c/{name}/entrants/{entrant}/submit": ITS_STAFF,
    "POST /admin/c/{name}/entrants/{entrant}/select": ITS_STAFF,
    "POST /admin/c/{name}/entrants/{entrant}/link": ITS_STAFF,
    "GET /admin/c/{name}/submissions/{bot_name}": ITS_STAFF,
    "GET /admin/c/{name}/submissions/{bot_name}/code.zip": ITS_STAFF,
    "GET /admin/c/{name}/bots": ORGANISER,
    "POST /admin/c/{name}/strike": ORGANISER,
    "POST /admin/c/{name}/reinstate": ORGANISER,
    "GET /docs": EVERYONE,
    "GET /docs/": EVERYONE,
    "GET /docs/{topic}": EVERYONE,
    "GET /c/{name}/handout.zip": SIGNED_IN,
    "GET /admin/c/{name}/handout": ORGANISER,
    "POST /admin/c/{name}/handout": ORGANISER,
    "POST /admin/c/{name}/handout/remove": ORGANISER,
    "GET /admin/c/{name}/announcements": ORGANISER,
    "POST /admin/c/{name}/announcements": ORGANISER,
    "POST /admin/c/{name}/announcements/remove": ORGANISER,
    "GET /admin/c/{name}/close": ORGANISER,
    "POST /admin/c/{name}/close": ORGANISER,
    "POST /admin/c/{name}/reopen": ORGANISER,
    "GET /admin/c/{name}/report": ITS_STAFF,
    "POST /admin/c/{name}/report": ORGANISER,
    "GET /admin/c/{name}/grades/{entrant}": ITS_STAFF,
    "POST /admin/c/{name}/grades/{entrant}": ITS_STAFF,
    "POST /admin/c/{name}/publish": ORGANISER,
    "POST /admin/c/{name}/unpublish": ORGANISER,
    "GET /admin/c/{name}/report.csv": ITS_STAFF,
    "GET /admin/c/{name}/report.xlsx": ITS_STAFF,
    "GET /admin/c/{name}/gradebook": ITS_STAFF,
    "POST /admin/c/{name}/gradebook": ITS_STAFF,
    "GET /admin/c/{name}/code.zip": ITS_STAFF,
    "GET /admin/c/{name}/references": ORGANISER,
    "POST /admin/c/{name}/references": ORGANISER,
    "POST /admin/c/{name}/references/remove": ORGANISER,
    "GET /admin/c/{name}/similar": ITS_STAFF,
    "POST /admin/c/{name}/similar": ORGANISER,
    "GET /admin/c/{name}/similar/{bot}/{other}": ITS_STAFF,
    "GET /admin/log": ORGANISER,
    "GET /admin/c/{name}/log": ITS_STAFF,
    "GET /c/{name}/play": EVERYONE,
    "POST /c/{name}/play": EVERYONE,
    "GET /c/{name}/play/{table_id}": OWNER,
    "GET /c/{name}/play/{table_id}/steps": OWNER,
    "POST /c/{name}/play/{table_id}/move": OWNER,
    "POST /c/{name}/play/{table_id}/hint": OWNER,
    "GET /c/{name}/play/{table_id}/replay": OWNER,
    "GET /c/{name}/play/{table_id}/game.jsonl": OWNER,
    "POST /c/{name}/play/{table_id}/leave": OWNER,
    "GET /healthz": EVERYONE,
    "GET /metrics": EVERYONE,
    "GET /login": EVERYONE,
    "POST /login": EVERYONE,
    "POST /login/link": EVERYONE,
    "GET /login/school": NOBODY_WITHOUT_A_SCHOOL,
    "GET /login/school/callback": NOBODY_WITHOUT_A_SCHOOL,
    "POST /logout": EVERYONE,
    "GET /done": EVERYONE,
    "GET /join/{code}": EVERYONE,
    "POST /join/{code}": EVERYONE,
    "GET /c/{name}/rules": EVERYONE,
    "GET /sdk": EVERYONE,
    "GET /sdk/": EVERYONE,
    "GET /sdk/reference": EVERYONE,
    "GET /sdk/{filename}": EVERYONE,
    "GET /c/{name}/submit": SIGNED_IN,
    "POST /c/{name}/submit": SIGNED_IN,
    "POST /c/{name}/draft": SIGNED_IN,
    "POST /c/{name}/draft/discard": SIGNED_IN,
    "GET /me": SIGNED_IN,
    "POST /me/token": SIGNED_IN,
    "GET /me/{name}/challenges": SIGNED_IN,
    "POST /me/{name}/challenges": SIGNED_IN,
    "GET /me/{name}/bots/{bot_name}": OWNER,
    "GET /me/{name}/bots/{bot_name}/log": OWNER,
    "GET /me/{name}/bots/{bot_name}/code.zip": OWNER,
    "POST /me/{name}/bots/{bot_name}/select": OWNER,
    "POST /me/{name}/bots/{bot_name}/withdraw": OWNER,
    "GET /me/{name}/grade": NOBODY_BEFORE_THE_CLOSE,
    "GET /me/{name}/grade/games.jsonl": NOBODY_BEFORE_THE_CLOSE,
    "GET /me/{name}/grade/games/{own_id}": NOBODY_BEFORE_THE_CLOSE,
    "GET /me/{name}/checks/{own_id}": OWNER,
    "GET /me/{name}/tries/{try_id}": OWNER,
    "GET /me/{name}/tries/{try_id}/games/{own_id}": OWNER,
    "POST /me/{name}/tries/{try_id}/review": OWNER,
    "POST /me/{name}/bots/{bot_name}/review": OWNER,
    "GET /me/{name}/reviews/{review_id}": OWNER,
    "GET /me/{name}/reviews/{review_id}/games/{own_id}": OWNER,
    "GET /me/{name}/challenges/{challenge_id}": OWNER,
    "GET /me/{name}/challenges/{challenge_id}/games.jsonl": OWNER,
    "GET /me/{name}/challenges/{challenge_id}/games/{own_id}": OWNER,
}
CODE, LOG, PERSON = "private-code", "private-log", "Private Person"


@pytest.fixture(scope="module")
def world(server, tmp_path_factory):
    """The owner came from a roster, and has a bot in play. `values` fills in the routes' parameters."""
    folder = tmp_path_factory.mktemp("access")
    (folder / "rules.toml").write_text("max_hands = 1\nall_pass = 'stick'")
    cup = server.competition("--rules", folder / "rules.toml")
    (folder / "class.csv").write_text(f"Name,Email\n{PERSON},private@example.org\n")
    server.organise("user", "import", folder / "class.csv", "--tokens", folder / "tokens.csv")
    [row] = csv.DictReader((folder / "tokens.csv").read_text("utf-8-sig").splitlines())
    owner = Entrant(server, cup, row["token"], row["alias"])
    bot = write_bot(folder / "mine.py")
    bot.write_text(f"{bot.read_text()}\n# {CODE}\nprint({LOG!r}, flush=True)\n")
    owner.run("submit", write_bot(folder / "failing.py", play="1 / 0"), status=1)
    owner.run("submit", bot, "--name", "mine")
    owner.run("challenge", "mine", "bold", "--games", 1)
    server.organise("competition", "handout", cup, write_bot(folder / "handout.py"))
    own_pages = http_client(server.pages, owner.token)
    server.await_games(cup, "mine", 1)
    games = http_client(server.pages).get(f"/c/{cup}/games").text
    table = own_pages.post(f"/c/{cup}/play", data={"rival": ["mine@1", "steady", "steady"]})
    tried = ask_to_try(own_pages, cup, bot)
    tried_game = re.search(r'/games/([^"]+)"', finished_page(own_pages, tried))[1]
    values = {
        "try_id": tried.rpartition("/")[2],
        "review_id": own_pages.post(f"{tried}/review").headers["location"].rpartition("/")[2],
        "table_id": table.headers["location"].rpartition("/")[2],
        "name": cup,
        "kind": "json",
        "topic": "tutorial",
        "filename": "arena.proto",
        "own_ids": {
            "checks": re.search(r'/checks/([^"]+)"', own_pages.get(f"/me/{cup}/bots/failing").text)[1],
            "challenges": "g-000001",
            "tries": tried_game,
            "reviews": tried_game,
            "grade": "grade-g-000001",
        },
        "challenge_id": re.search(r'/challenges/(\d+)"', own_pages.get(f"/me/{cup}/challenges").text)[1],
        "bot": "mine",
        "other": "steady",
        "entrant": owner.name,
        "bot_name": "mine@1",
        "game_id": re.search(r'/games/([^"]+)"', games)[1],
        "code": server.organise("user", "invite").stdout.strip(),
    }
    tokens = {
        "visitor": None,
        "other": server.entrant(cup).token,
        "owner": owner.token,
        "organiser": organiser_token(server, "teacher"),
        "assistant": server.organise("user", "add", "helper", "--assistant", cup).stdout.strip(),
        "assistant elsewhere": server.organise(
            "user", "add", "far", "--assistant", server.first
        ).stdout.strip(),
    }
    clients = {role: http_client(server.pages, token) for role, token in tokens.items()}
    cookies = {role: dict(client.cookies) for role, client in clients.items()}
    return SimpleNamespace(values=values, tokens=tokens, owner=owner, clients=clients, cookies=cookies)


def signed_in(world, role):
    """With no cookie that an earlier page has set."""
    world.clients[role].cookies = world.cookies[role]
    return world.clients[role]


def path_of(route, world):
    path = route.split()[1]
    own_id = world.values["own_ids"][path.split("/")[3]] if "{own_id}" in path else None
    return "/static/site.css" if path == "/static" else path.format(**world.values, own_id=own_id)


def is_turned_away(reply):
    to_sign_in = reply.headers.get("location", "").startswith("/login") or "Sign in again" in reply.text
    return to_sign_in or reply.status_code in (403, 404)


@pytest.fixture
def no_games_afterwards(server, world):
    """Calls off the games that a form has asked for, which `master` would take seconds to play."""
    yield
    with Store.open(server.data) as store, store.writing() as db:
        for job in *waiting_jobs(db, Sampling), *waiting_jobs(db, ReviewRequest):
            if str(job.id) != world.values["review_id"]:
                finish_job(db, job)


def test_every_route_has_a_row():
    served = {
        f"{method} {route.path}"
        for route in iter_route_contexts(build_app(None).routes)
        for method in route.methods or ["GET"]
        if method != "HEAD"
    }
    assert served == set(ROUTES)


@pytest.mark.usefixtures("no_games_afterwards")
@pytest.mark.parametrize("route", ROUTES)
def test_a_route_admits_only_those_it_is_for_and_shows_nobody_anothers_secrets(server, world, route):
    for role, token in world.tokens.items():
        client = http_client(server.pages, token) if route == "POST /logout" else signed_in(world, role)
        reply = client.request(route.split()[0], path_of(route, world))
        assert reply.status_code < 500, role
        assert is_turned_away(reply) == (role not in ROUTES[route]), (role, reply.status_code)
        hidden = [token for token in world.tokens.values() if token]
        if role not in OWNER | ITS_STAFF:
            hidden += [CODE, LOG, PERSON, "private@example.org"]
        assert [secret for secret in hidden if secret in reply.text] == [], role


@pytest.mark.parametrize("route", [route for route in ROUTES if route.startswith("POST")])
def test_no_form_is_taken_from_another_site(world, route):
    client = signed_in(world, "organiser")
    for sign in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        reply = client.post(path_of(route, world), headers=sign, files={"file": ("bot.py", b"")})
        assert (reply.status_code, "from another site" in reply.text) == (403, True)


def test_an_assistant_is_offered_no_link_or_button_that_would_turn_them_away(world):
    client = signed_in(world, "assistant")
    closed = {(route.split()[0], path_of(route, world)) for route in ROUTES if ROUTES[route] == ORGANISER}
    for route, roles in ROUTES.items():
        if route.startswith("GET /admin") and "assistant" in roles:
            text = client.get(path_of(route, world)).text
            offered = {("GET", path) for path in re.findall(r'href="([^"?#]+)', text)}
            forms = re.findall(r'method="post" action="([^"?#]+)(.*?)</form>', text, re.DOTALL)
            offered |= {("POST", path) for path, inside in forms if "<button" in inside}
            assert offered & closed == set(), route


def test_no_template_or_script_writes_a_path_that_would_miss_the_sites_prefix():
    by_hand = re.compile(r"""(?:href|src|action|data-[\w-]+)=["']/|fetch\(["'`]/""")
    for folder in ("templates", "static"):
        for file in (files("pitch_arena.web") / folder).rglob("*.*"):
            assert not by_hand.search(file.read_text("utf-8")), file
