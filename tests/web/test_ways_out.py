"""One refusal, and the way out that each kind of user is given."""

import re

import pytest

from support.browser import http_client

pytestmark = pytest.mark.shared_server


def test_a_terminal_is_given_a_command_and_a_page_a_link_or_words(server):
    cup = server.competition("--takes", "remote")
    entrant = server.entrant(cup)
    assert "see pitch submissions" in entrant.refusal("withdraw", "nobody")

    browser = http_client(server.pages, entrant.token)
    for path, way_out in {
        f"/me/{cup}/bots/nobody": '<a href="/me">See your bots and their versions.</a>',
        f"/c/{cup}/submit": "A remote bot runs on your own computer",
    }.items():
        [refusal] = re.findall(
            r"<p[^>]*>[^<]*(?:no bot called|only remote bots).*?</p>", browser.get(path).text
        )
        assert way_out in refusal
        assert "pitch " not in refusal
