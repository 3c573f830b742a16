"""Writing one rulebook: check it, weigh it, try it, and publish it.

A draft lives only in its page's form, so nobody else sees it until it is published.
"""

import re
from typing import Any, NamedTuple

from flask import Response, abort, request

from engine.names import plain
from engine.refusal import Refusal
from engine.rulebook import limits
from engine.rulebook.mistakes import Mistake
from engine.rulebook.source import decoded
from service import catalogue, costly
from service.admin.errors import ApiError
from service.balance import report
from service.explain.chapters import chapters
from service.operations.authoring import rulebooks
from service.operations.authoring.rulebooks import Upload
from service.realm.shelf import digest_of
from service.referee import current_referee
from service.web.console.pages import Visit, field, staff_page
from service.web.odds import heat_maps
from service.web.practice import table
from service.web.site import go

# A browser sends each byte of a form as up to three.
_FORM_BYTES = 4 * limits.FILE_BYTES + 4096
_REPORT_WAIT_SECONDS = 20


class Draft(NamedTuple):
    name: str
    text: str
    # The published version that its writer last saw, or 0.
    based_on: int

    @classmethod
    def new(cls, text: str) -> "Draft":
        return cls("", text, 0)

    @property
    def short_name(self) -> str:
        """The name that was typed, or else one that follows the title as its writer changes it."""
        if self.name:
            return "-".join(self.name.lower().split())
        title = re.search(r"(?mi)^\s*title\s*=([^#\n]*)", self.text)
        words = re.findall(r"[a-z0-9]+", plain(title[1]).replace("'", "")) if title else []
        return "-".join(words)[:40] or "our-rules"

    @classmethod
    def posted(cls) -> "Draft":
        based_on = request.form.get("based_on", 0, int)
        return cls(field("name"), _with_plain_line_ends(request.form.get("text", "")), based_on)


def _with_plain_line_ends(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def show_editor(visit: Visit, draft: Draft, **results: Any) -> Response:
    shelved = visit.open().realm.rulebooks.get(draft.short_name) if draft.based_on else None
    return visit.page(
        "console/rulebook.html",
        draft=draft,
        shelved=shelved,
        templates=catalogue.templates(),
        **results,
    )


@staff_page("/rulebooks/editor", "Rulebooks", upload_bytes=_FORM_BYTES, needs="staff")
def rulebook_editor(visit: Visit) -> Response:
    if "text" in request.form:
        return show_editor(visit, Draft.posted())
    if name := request.args.get("name"):
        tx = visit.open()
        name, shelved = rulebooks.find(tx.realm, name)
        newest = shelved.current.number
        number = request.args.get("version", newest, int)
        draft = Draft(name, _with_plain_line_ends(rulebooks.text(tx, name, number)), newest)
        return show_editor(visit, draft, earlier=number if number != newest else None)
    template = request.args.get("template") or next(iter(catalogue.templates()))
    return show_editor(visit, Draft.new(catalogue.template(template).text))


def _upload(visit: Visit, draft: Draft) -> Upload:
    tx, text = visit.open(), draft.text
    if shelved := tx.realm.rulebooks.get(draft.short_name):
        # A browser changes line ends. That alone must not make a new version.
        stored = rulebooks.text(tx, draft.short_name, shelved.current.number)
        text = stored if _with_plain_line_ends(stored) == text else text
    return Upload.of(tx, draft.short_name, text)


def _checked(visit: Visit, draft: Draft, weigh: bool = False) -> Response:
    try:
        upload = _upload(visit, draft)
    except Refusal as refusal:
        visit.problem = ApiError.of(refusal)
        return show_editor(visit, draft, line=refusal.line if isinstance(refusal, Mistake) else 0)
    tx = visit.open()
    preview = rulebooks.preview(tx, upload)
    results: dict[str, Any] = {"preview": preview, "chapters": chapters(upload.book)}
    if preview["changed"] and preview["based_on"] != draft.based_on:
        results["replaces"] = tx.realm.rulebooks[upload.name].current
    if weigh:
        try:
            found = report.of(upload.book, digest_of(upload.text), _REPORT_WAIT_SECONDS)
            results |= {"warnings": found.warnings, "maps": heat_maps(found.fights + found.actions)}
        except costly.NotReady:
            results["unfinished"] = True
    return show_editor(visit, draft, seal=_seal(upload, preview["based_on"]), **results)


def _seal(upload: Upload, replaced_version: int) -> str:
    """Ties the Publish button to the name, text and earlier version that its writer was shown."""
    return digest_of(f"{upload.name} {replaced_version} {upload.text}")


@rulebook_editor.action(needs="staff")
def check(visit: Visit) -> Response:
    return _checked(visit, Draft.posted())


@rulebook_editor.action(needs="staff")
def weigh(visit: Visit) -> Response:
    return _checked(visit, Draft.posted(), weigh=True)


@rulebook_editor.action(needs="staff")
def open_file(visit: Visit) -> Response:
    file = request.files.get("file")
    content = file.read() if file else b""
    if not content.strip():
        raise Refusal("bad_value", "Choose a rulebook's file first. An empty one cannot be opened.")
    draft = Draft.new(_with_plain_line_ends(decoded(content)))
    if name := field("name"):
        draft = Draft(name, draft.text, request.form.get("based_on", 0, int))
    return _checked(visit, draft)


@rulebook_editor.action(needs="staff")
def practise(visit: Visit) -> Response:
    if not visit.referee.settings.practice:
        abort(404, "The host has turned the practice table off.")
    draft, realm = Draft.posted(), visit.open().realm
    try:
        upload = _upload(visit, draft)
    except Refusal:
        return _checked(visit, draft)
    channel = rulebooks.channel_for(realm, upload.name)
    sitting = table.open_rulebook_table(current_referee(), upload, channel, realm.rules)
    return go("practice_table", table_id=sitting.id)


@rulebook_editor.action(needs="staff")
def publish(visit: Visit) -> Response:
    draft = Draft.posted()
    try:
        upload = _upload(visit, draft)
    except Refusal:
        return _checked(visit, draft)
    shelved = visit.open().realm.rulebooks.get(upload.name)
    newest = shelved.current.number if shelved else 0
    if field("seal") != _seal(upload, newest):
        problem = "Not published yet: something has changed since the last check. Look again below."
        visit.problem = ApiError(200, "not_yet", problem)
        return _checked(visit, draft)
    done = rulebooks.publish(visit.referee, visit.realm, upload, visit.staff.name, newest)
    notice = f"{done['title']} is published as version {done['version']}, on /{done['channel']}."
    if not done["changed"]:
        notice = f"Nothing has changed: that text is version {done['version']} already."
    elif not newest:
        notice += " Its HUD script is in the set-up guide."
    visit.notify(notice)
    return go("console_rulebooks", realm=visit.realm)
