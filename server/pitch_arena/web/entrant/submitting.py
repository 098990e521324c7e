"""Submitting a bot: the editor, and the field for a file."""

import asyncio
import io
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Form, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from sqlalchemy import Connection
from starlette.datastructures import UploadFile

from pitch_arena.errors import ArenaError
from pitch_arena.hosting.competitions.handout import handout_for, has_handout
from pitch_arena.hosting.competitions.house_bots import checked_bot_name
from pitch_arena.hosting.competitions.languages import OfferedLanguage, allowed_languages
from pitch_arena.hosting.competitions.lookup import find_hosted
from pitch_arena.hosting.entries import drafts, editor, submissions
from pitch_arena.hosting.entries.drafts import ChangedElsewhere, Draft
from pitch_arena.hosting.entries.editor import Source
from pitch_arena.hosting.entries.queries import Submission, by_priority, submissions_in
from pitch_arena.hosting.entries.suggested_name import suggested_name
from pitch_arena.hosting.refusals import Forbidden, Invalid, NotFound, NotNow, OverLimit, Refusal
from pitch_arena.hosting.tries.tries import ask_for_try, tries_left
from pitch_arena.launch.packaging.archive import language_of
from pitch_arena.launch.packaging.members import MAX_UPLOAD_BYTES
from pitch_arena.names import folded, quoted
from pitch_arena.store.competitions import Competition
from pitch_arena.web.downloads import as_file
from pitch_arena.web.editor_bundle import has_editor
from pitch_arena.web.entrant.pages import allowance_of
from pitch_arena.web.guards import arrival_of
from pitch_arena.web.visits import Entrant, Router, Visit, status_of
from pitch_arena.web.ways_out import way_out_of

router = Router()
_Text = Annotated[str, Form()]
_FILE_FIELD = "file:"  # and then the name of a file other than the main one
_packing = asyncio.Semaphore(2)  # so few uploads are in memory, and those that wait hold no thread


@router.page("/c/{name}/submit")
def editor_page(
    visit: Entrant,
    name: str,
    language: str = "",
    base: Annotated[str, Query(alias="from")] = "",
    bot: str = "",
) -> Response:
    return visit.page("submit.html", **_editor_page(visit, name, language, base, bot))


@router.page("/c/{name}/handout.zip")
def download_handout(visit: Entrant, name: str) -> Response:
    with visit.store.reading() as db:
        archive = _handout(db, visit, find_hosted(db, name))
    return Response(archive, media_type="application/zip", headers=as_file(f"{name}-handout.zip"))


@router.post("/c/{name}/draft")
def save_draft(visit: Entrant, name: str) -> Response:
    """For the editor's script."""
    try:
        _require_author(visit)
        with visit.store.reading() as db:
            draft = typed_draft(db, visit, competition := find_hosted(db, name))
        saved = _save(visit, competition, draft)
    except Refusal as refusal:
        answer = {"problem": str(refusal), "is_conflict": isinstance(refusal, ChangedElsewhere)}
        return JSONResponse(answer, status_of(refusal))
    return JSONResponse({"opened": saved.name, "revision": saved.revision})


@router.post("/c/{name}/draft/discard")
def discard_draft(
    visit: Entrant, name: str, opened: _Text = "", revision: _Text = "", then: _Text = ""
) -> Response:
    """`then` is the query of the page that was asked for."""
    with visit.store.writing() as db:
        drafts.discard_draft(db, find_hosted(db, name), visit.account, opened, revision)
    return visit.redirect(visit.address(name, "submit") + f"?{then}" * bool(then), "The draft is discarded.")


@router.post("/c/{name}/submit")
async def submit(visit: Entrant, name: str) -> Response:
    _require_author(visit)
    file = (await visit.request.form()).get("file")
    try:
        async with _packing:
            if "try" in visit.typed:
                return await run_in_threadpool(_try, visit, name)
            version = await run_in_threadpool(_submit, visit, name, file)
    except ArenaError as refusal:
        language, base = visit.typed.get("language", ""), visit.typed.get("base", "")
        values = await run_in_threadpool(_editor_page, visit, name, language, base)
        return visit.refused(
            refusal, "submit.html", **values, is_conflict=isinstance(refusal, ChangedElsewhere)
        )
    stored = f"{version.label} is stored. You need not wait for its check."
    return visit.redirect(visit.url("/me", name, "bots", version.label), stored)


def typed_draft(db: Connection, visit: Visit, competition: Competition) -> Draft:
    """What the editor's form has sent."""
    typed = visit.typed
    language = _chosen(typed.get("language", ""), allowed_languages(db, competition))
    files = {language.main: typed.get("code", "")}
    for field, text in typed.items():
        if field.startswith(_FILE_FIELD):
            files.setdefault(field.removeprefix(_FILE_FIELD), text)
    files = {name: text.replace("\r\n", "\n") for name, text in files.items()}  # forms send CRLF
    return Draft(_bot_name(db, visit, competition), language.name, files, typed.get("base", ""))


def _bot_name(db: Connection, visit: Visit, competition: Competition) -> str:
    return visit.typed.get("name", "").strip() or suggested_name(db, competition, visit.account)


def _require_author(visit: Visit) -> None:
    # The sign-in page sends on a form whose session had ended, and someone else may have signed in.
    if visit.typed.get("author", "") not in ("", str(visit.account.id)):
        raise Forbidden("that code was written under another account, so it was not taken for yours")


def _save(visit: Visit, competition: Competition, draft: Draft) -> Draft:
    typed = visit.typed
    opened, revision = typed.get("opened", ""), typed.get("revision", "")
    try:
        checked_bot_name(draft.name)
    except ArenaError:  # the code is kept all the same, and submitting it says what is wrong with the name
        draft = draft._replace(name=opened or draft.name)
    with visit.store.writing() as db:
        saved = drafts.save_draft(
            db,
            competition,
            visit.account,
            draft,
            opened=opened,
            revision=revision,
            overwrite="overwrite" in typed,
        )
    typed.update(opened=saved.name, revision=saved.revision)  # for the page that shows a refusal
    return saved


def _submit(visit: Visit, name: str, file: UploadFile | str | None) -> Submission:
    account, arrived = visit.account, arrival_of(visit.request)
    with visit.store.reading() as db:
        competition = find_hosted(db, name)
        languages, bot_name = allowed_languages(db, competition), _bot_name(db, visit, competition)
    if isinstance(file, UploadFile) and file.filename:
        archive = editor.pack_file(file.filename, file.file, languages)
        return editor.submit_once(visit.store, competition, account, bot_name, archive, arrived)
    with visit.store.reading() as db:
        draft = typed_draft(db, visit, competition)
    if is_from_editor := "revision" in visit.typed:
        with suppress(OverLimit):  # a submission has limits of its own
            _save(visit, competition, draft)
    with visit.store.reading() as db:
        archive = drafts.pack_draft(db, competition, account, draft)
    version = editor.submit_once(visit.store, competition, account, bot_name, archive, arrived)
    if is_from_editor:
        with (
            suppress(ArenaError),
            visit.store.writing() as db,
        ):  # the version is stored, whatever happens here
            drafts.mark_submitted(db, competition, account, draft._replace(name=version.name))
    return version


def _try(visit: Visit, name: str) -> Response:
    """The form's other button. With no script it leaves the page, so the draft is saved first."""
    with visit.store.reading() as db:
        draft = typed_draft(db, visit, competition := find_hosted(db, name))
    if "revision" in visit.typed:
        _save(visit, competition, draft)
    with visit.store.reading() as db:
        code = submissions.Code.of(drafts.pack_draft(db, competition, visit.account, draft))
    with visit.store.writing() as db:
        asked = ask_for_try(db, find_hosted(db, name), visit.account, draft.name, code)
    return visit.redirect(visit.url("/me", name, "tries", asked.id))


def _handout(db: Connection, visit: Visit, competition: Competition) -> bytes:
    if not (archive := handout_for(db, competition, visit.account)):
        raise NotFound(f"{competition.name} has no handout now: start from the code in its editor")
    return archive


def _editor_page(visit: Visit, name: str, language: str, base: str, bot: str = "") -> dict[str, Any]:
    """A bot's unsent draft comes before whatever else was asked for, until it is discarded."""
    account, obstacle, way_out = visit.account, "", None
    with visit.store.reading() as db:
        competition = find_hosted(db, name)
        languages, theirs = allowed_languages(db, competition), drafts.drafts_of(db, competition, account)
        unsent = [each for each in theirs if not each.is_submitted]
        if unsent and not (language or base or bot):
            bot = unsent[0].name
        bot_name = bot or suggested_name(db, competition, account)
        source = editor.starter_source(_chosen("", languages), suggested_name(db, competition, account))
        try:
            source = _source(db, visit, competition, language, base, bot)
            bot_name = source.version.name if source.version else bot_name
            submissions.admit_upload(
                db, competition, account, submissions.Upload(bot_name, datetime.now(UTC))
            )
        except Refusal as refusal:
            obstacle, way_out = str(refusal), way_out_of(refusal)
        stored = next((each for each in theirs if folded(each.name) == folded(bot_name)), None)
        files = {source.language.main: source.code, **source.other_texts}
        draft = Draft(bot_name, source.language.name, files, source.base)
        if stored in unsent and stored:
            draft = stored
        if "code" in visit.typed:
            with suppress(Refusal):
                draft = typed_draft(db, visit, competition)
        draft, unchanged = _with_base(db, visit, competition, draft)
        its_language = next((each for each in languages if each.name == draft.language), source.language)
        return {
            "competition": competition,
            "allowance": allowance_of(db, competition, account),
            "tries_left": tries_left(db, competition, account),
            "languages": languages,
            "language": its_language,
            "suffixes": editor.file_suffixes(languages),
            "version": source.version,
            "draft": draft,
            "is_unsent": stored in unsent,
            "revision": stored.revision if stored else "",
            "other_drafts": [each.name for each in unsent if each != stored],
            "unchanged": unchanged,
            "helpers": {} if draft.base else editor.starter_helpers(its_language),
            "has_handout": has_handout(db, competition),
            "has_editor": has_editor(),
            "bot_name": bot_name,
            "obstacle": obstacle,
            "obstacle_way_out": way_out,
            "most_bytes": MAX_UPLOAD_BYTES,
        }


def _with_base(
    db: Connection, visit: Visit, competition: Competition, draft: Draft
) -> tuple[Draft, list[str]]:
    """The draft, without its base if that is gone, and the names of the files that go along unseen."""
    if draft.base:
        with suppress(Refusal):
            archive = drafts.base_archive(db, competition, visit.account, draft.base)
            names = zipfile.ZipFile(io.BytesIO(archive)).namelist()
            return draft, [name for name in names if name not in draft.files]
    return draft._replace(base=""), []


def _source(
    db: Connection, visit: Visit, competition: Competition, language: str, base: str, bot: str
) -> Source:
    """The version or the language that was asked for, or else the last version, of `bot` if that is given.

    The handout takes the place of its own language's starter.
    """
    languages = allowed_languages(db, competition)
    if base == editor.HANDOUT:
        return editor.handout_source(_handout(db, visit, competition), languages)
    if base:
        return editor.stored_source(
            db, submissions.own_version(db, competition, visit.account, base), languages
        )
    uploads = [each for each in by_priority(submissions_in(db, competition, visit.account)) if each.hash]
    uploads = [each for each in uploads if folded(bot) in ("", folded(each.name))]
    if uploads and not language:
        return editor.stored_source(db, uploads[0], languages)
    handout = handout_for(db, competition, visit.account)
    if handout and language in ("", language_of(handout).name):
        return editor.handout_source(handout, languages)
    return editor.starter_source(_chosen(language, languages), suggested_name(db, competition, visit.account))


def _chosen(name: str, languages: list[OfferedLanguage]) -> OfferedLanguage:
    """With no name, the first."""
    if not languages:
        raise NotNow("this server can run none of the competition's languages: tell the organiser")
    for language in languages:
        if name in ("", language.name):
            return language
    raise Invalid(f"{quoted(name)} is not one of this competition's languages: choose one that is listed")
