"""The rules editor, with the odds before and after."""

from typing import Any

import msgspec
from flask import Response, request

from engine.refusal import Refusal
from service import catalogue
from service.admin.errors import ApiError
from service.operations.house_rules import ignored_rules
from service.operations.house_rules import rules as operations
from service.operations.house_rules.rules import BadRule
from service.play.action import Action
from service.web.console.pages import Visit, field, staff_page
from service.web.odds_preview import preview_odds
from service.web.rule_edits import Editor
from service.web.rule_forms import sections_of
from service.web.rules import section_named
from service.web.site import go

# Room for every table at its longest.
MAX_FORM_BYTES = 4 * 1024 * 1024


@staff_page("/rules", "Rule settings", place=50, needs="staff")
def first_rules(visit: Visit) -> Response:
    return go("console_rules", realm=visit.realm, system=section_named(None))


@staff_page("/rules/<system>", "Rule settings", upload_bytes=MAX_FORM_BYTES, needs="staff")
def rules(visit: Visit, system: str) -> Response:
    if system.lower() in visit.open().realm.rulebooks:
        return go("console_rulebook_editor", realm=visit.realm, name=system.lower())
    return _editor(visit, section_named(system))


def _editor(visit: Visit, name: str, **more: Any) -> Response:
    """After a form was sent, the page is laid out as that form was, so that what was typed fits."""
    realm = visit.open().realm
    editor = Editor.open(realm, name, request.form)
    return visit.page(
        "console/rules.html",
        name=name,
        system=catalogue.built_in().get(name),
        sections=sections_of(operations.sections()[name], editor.base),
        base=msgspec.json.encode(editor.base_changes).decode(),
        version=editor.version,
        ignored=ignored_rules.in_realm(realm),
        can_forget=bool(ignored_rules.in_rules(realm.rules)),
        saved_meanwhile=editor.compare(editor.base, editor.current),
        to_defaults=editor.compare(editor.current, operations.in_force(name, {})),
        **more,
    )


def _refused(visit: Visit, name: str, problem: BadRule) -> Response:
    visit.problem = ApiError(400, problem.code, f"Nothing was saved. {problem.plain}")
    return _editor(visit, name, fault={"name": ".".join(problem.path), "text": problem.plain})


@rules.action(needs="staff")
def preview(visit: Visit, system: str) -> Response:
    name = section_named(system)
    editor = Editor.open(visit.open().realm, name, request.form)
    try:
        wanted, clashes = editor.merged()
        after = operations.in_force(name, operations.checked(name, wanted, editor.typed()))
    except BadRule as problem:
        return _refused(visit, name, problem)
    moved = editor.compare(editor.current, after)
    odds = preview_odds(name, editor.current, after, moved)
    return _editor(visit, name, moved=moved, odds=odds, clashes=clashes, warned=editor.version)


class _Clash(Exception):
    def __init__(self, labels: list[str], version: str) -> None:
        self.labels = labels
        self.version = version


@rules.action(needs="staff")
def save(visit: Visit, system: str) -> str | Response:
    name = section_named(system)

    def work(action: Action) -> str:
        editor = Editor.open(action.realm, name, request.form)
        if not (typed := editor.typed()):
            return "Nothing was changed."
        wanted, clashes = editor.merged()
        if clashes and field("warned") != editor.version:
            raise _Clash(clashes, editor.version)
        operations.put(action, name, wanted, typed)
        return "The rules are saved. Fights under way keep the rules that they began with."

    try:
        return visit.run(work)
    except BadRule as problem:
        return _refused(visit, name, problem)
    except _Clash as clash:
        text = "Nothing was saved, because someone else has changed the same settings."
        visit.problem = ApiError(409, "changed_since", text)
        return _editor(visit, name, clashes=clash.labels, warned=clash.version)


@rules.action(needs="staff")
def forget(visit: Visit, system: str) -> str:
    def work(action: Action) -> str:
        for section in operations.sections():
            operations.forget_ignored(action, section)
        return "No ignored changes are left. The rules in force are the same."

    return visit.run(work)


@rules.action(needs="staff")
def defaults(visit: Visit, system: str) -> str:
    name = section_named(system)

    def work(action: Action) -> str:
        if (
            name in action.realm.rules
            and field("version") != Editor.open(action.realm, name, {}).version
        ):
            raise Refusal(
                "changed_since",
                "Nothing was put back, because someone has changed these rules since you opened "
                "the page. “Start over” now lists all that would go.",
            )
        operations.reset(action, name)
        return "These rules are back to their defaults."

    return visit.run(work)
