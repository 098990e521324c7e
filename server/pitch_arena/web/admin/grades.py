"""Staff's last word on a grade, and publishing."""

from typing import Annotated, Any, Literal

from fastapi import Form, Response

from pitch_arena.hosting.accounts.accounts import find_user
from pitch_arena.hosting.grading import publishing
from pitch_arena.hosting.grading.grades import current_grade, grade_in_words
from pitch_arena.hosting.grading.staff_changes import LONGEST_COMMENT, change_grade
from pitch_arena.hosting.outbox import sends_mail
from pitch_arena.hosting.previews import preview
from pitch_arena.hosting.refusals import Invalid
from pitch_arena.web.admin import forms
from pitch_arena.web.admin.accounts import members_by_account
from pitch_arena.web.visits import MayGrade, MayRead, Organiser, Visit

router = forms.FormRouter()


class Change(forms.Fields):
    change: Literal["score", "add", "clear", "comment"]
    points: float | None = None
    comment: str | None = None


def _grade(visit: Visit, name: str, entrant: str) -> dict[str, Any]:
    with forms.reading(visit, name) as (db, competition):
        account = find_user(db, entrant)
        return {
            "competition": competition,
            "account": account,
            "people": members_by_account(visit, db, competition)[account.id],
            "grade": current_grade(db, competition, account)[1],
            "in_words": grade_in_words(db, competition, account),
            "longest_comment": LONGEST_COMMENT,
        }


@router.page("/admin/c/{name}/grades/{entrant}")
def grade_page(visit: MayRead, name: str, entrant: str) -> Response:
    return visit.page("admin/grade.html", **_grade(visit, name, entrant))


@router.form("/admin/c/{name}/grades/{entrant}", "admin/grade.html", _grade)
def change(visit: MayGrade, name: str, entrant: str, form: Annotated[Change, Form()]) -> Response:
    if (form.points is None) == (form.change in ("score", "add")):
        raise Invalid("points are needed to set a score or add to it, and only then: change one of the two")
    with forms.writing(visit, name) as (db, competition):
        account = find_user(db, entrant)
        change_grade(
            db,
            competition,
            account,
            visit.account.name,
            score=form.points if form.change == "score" else None,
            add=form.points if form.change == "add" else None,
            clear=form.change == "clear",
            comment=form.comment or "",
        )
    return visit.redirect(
        forms.section_url(visit, competition, "grades", account.name), "The grade is saved."
    )


@router.post("/admin/c/{name}/publish")
def publish(visit: Organiser, name: str, form: Annotated[forms.Fields, Form()]) -> Response:
    with forms.writing(visit, name) as (db, competition), preview(db, when=not form.confirmed):
        outcome = publishing.publish(db, competition, visit.account.name)
        effects = ["Each student will see their score, its comment and the games behind it."]
        effects += ["They will be told by mail."] * sends_mail(db)
        effects.append(publishing.unscored_in_words(db, competition))
    back = forms.section_url(visit, competition, "report")
    if not form.confirmed:
        return forms.ask_first(visit, "Publish the grades?", effects, button="Publish", back=back)
    return visit.redirect(back, outcome)


@router.post("/admin/c/{name}/unpublish")
def hide(visit: Organiser, name: str) -> Response:
    with forms.writing(visit, name) as (db, competition):
        outcome = publishing.hide(db, competition, visit.account.name)
    return visit.redirect(forms.section_url(visit, competition, "report"), outcome)
