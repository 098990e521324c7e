"""The competition that a server opens by itself must not draw students away from their course."""

import pytest

from pitch_arena.hosting.competitions.lookup import find_hosted, offered_competitions
from pitch_arena.hosting.organising.changes import create_first_competition
from pitch_arena.store.database import Store
from support.classes import Class
from support.commands import pitch, pitch_json


def offered(data):
    with Store.open(data) as store, store.reading() as db:
        return [each.name for each in offered_competitions(db)]


@pytest.mark.parametrize(
    "use",
    [
        lambda course: course.enter("01", "ace", to="open"),
        lambda _: pitch("competition", "edit", "open", "--games", 5),
    ],
)
def test_it_is_offered_beside_another_only_once_it_is_used(data, use):
    with Store.open(data) as store, store.writing() as db:
        create_first_competition(db)
    assert offered(data) == ["open"]
    (course := Class(data)).load("Name,Id\nAnn,01")
    assert offered(data) == ["spring"]
    with course.writing("open") as (db, _):
        assert find_hosted(db, None).name == "spring"
    assert len(pitch_json("competition", "list")["competitions"]) == 2
    use(course)
    assert offered(data) == ["spring", "open"]
