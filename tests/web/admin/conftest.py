import pytest

from support.bots import write_bot
from support.browser import http_client, new_window, sign_in


@pytest.fixture(scope="module")
def token(server):
    return server.token_of("Ms Teach", "--organiser")


@pytest.fixture
def client(server, token):
    return http_client(server.pages, token, follow_redirects=False)


@pytest.fixture
def plain_page(browser, server, token):
    """An organiser's tab, with no JavaScript."""
    window = new_window(browser, java_script_enabled=False)
    tab = window.new_page()
    sign_in(tab, server.pages, token)
    yield tab
    window.close()


@pytest.fixture(scope="module")
def rocket(server, tmp_path_factory):
    """An entrant with a bot in play, beside one who has not submitted."""
    cup = server.competition("--deadline", "2999-05-03 23:59 Europe/Oslo", "--final-games", 4)
    entrant = server.entrant(cup, "Team Rocket")
    server.entrant(cup, "Ann O'Neill")
    bot = write_bot(tmp_path_factory.mktemp("rocket") / "meowth.py")
    bot.write_text(f"{bot.read_text()}\nprint('<b>loaded</b>', flush=True)\n")
    entrant.run("submit", bot)
    server.await_games(cup, "meowth")
    return entrant
