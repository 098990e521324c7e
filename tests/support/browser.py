"""Visiting a server's pages: in the system's Chromium, or by plain HTTP, which is quicker."""

import re
import shutil
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 360, "height": 700}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
_PATIENCE_MS = 120_000  # as long as `wait_until` waits, since a busy machine is slow to start the pages
_TRUSTED = httpx.create_ssl_context()  # loading the certificates takes longer than most requests

expect.set_options(timeout=_PATIENCE_MS)


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


def new_window(browser, **options):
    window = browser.new_context(**options)
    window.set_default_timeout(_PATIENCE_MS)
    return window


@contextmanager
def watched_tab(window):
    """A tab that fails its test on a script's error, a breach of the policy or a request to elsewhere."""
    tab, problems = window.new_page(), []

    def note_message(message):
        is_refused_page = "status of 4" in message.text and message.location["url"] in visited
        if message.type in ("error", "warning") and not is_refused_page:
            problems.append(message.text)

    def note_request(request):
        if request.is_navigation_request():
            visited.add(request.url)
        if not re.match(r"https?://(127\.0\.0\.1|localhost):|file:|data:|blob:", request.url):
            problems.append(request.url)

    visited = set()
    tab.on("console", note_message)
    tab.on("request", note_request)
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("dialog", lambda dialog: problems.append(dialog.message))
    yield tab
    tab.close()
    assert problems == []


def sign_in(page, site, token):
    page.goto(f"{site}/login")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def http_client(site, token=None, **options):
    """Keeps cookies, and follows no redirect. It is signed in, if given a token."""
    # The site closes an idle connection after 5 s. Unlike a browser, httpx would not then try again.
    usual = {"verify": _TRUSTED, "limits": httpx.Limits(keepalive_expiry=2)}
    client = httpx.Client(base_url=site, timeout=60, trust_env=False, **(usual | options))
    if token:
        assert client.post("/login", data={"token": token}).status_code == 303
    return client


def organiser_token(server, name):
    return server.organise("user", "add", name, "--organiser").stdout.strip()
