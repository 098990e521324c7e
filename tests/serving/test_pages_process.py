import os
from contextlib import ExitStack
from pathlib import Path

from pitch_arena.launch.system import raise_open_file_limit
from pitch_arena.serving.pages_process import serving_pages
from pitch_arena.store.database import Store
from support.browser import http_client


def test_the_pages_start_in_a_server_that_has_many_files_open(data):
    raise_open_file_limit()
    with Store.open(data), ExitStack() as files:
        for _ in range(1024):
            files.enter_context(Path(os.devnull).open())
        with serving_pages(data, None, "127.0.0.1", 0) as pages:
            pages.open("127.0.0.1:1").result()
            assert http_client(pages.address).get("/").status_code == 200
