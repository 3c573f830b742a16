"""The rules editor, with the odds before and after."""

from typing import Any

from flask import Response, request

from service.action import Action
from service.operations import rules as operations
from service.systems import SYSTEMS
from service.web.console.pages import Visit, staff_page
from service.web.odds import HeatMap, heat_maps, tables_under
from service.web.rule_forms import Section, every, read_form, sections_of
from service.web.rules import laid_out, section_named
from service.web.site import go

# Room for every table at its longest.
MAX_FORM_BYTES = 4 * 1024 * 1024


@staff_page("/rules", "Rules", place=50)
def first_rules(visit: Visit) -> Response:
    return go("console_rules", realm=visit.realm, system=section_named(None))


@staff_page("/rules/<system>", "Rules", upload_bytes=MAX_FORM_BYTES)
def rules(visit: Visit, system: str) -> Response:
    return _editor(visit, section_named(system))


def _editor(visit: Visit, name: str, **preview: Any) -> Response:
    realm = visit.open().realm
    return visit.page(
        "console/rules.html",
        name=name,
        system=SYSTEMS.get(name),
        sections=laid_out(realm, name),
        changed=name in realm.rules,
        **preview,
    )


def _patch(visit: Visit, name: str) -> dict[str, Any]:
    return read_form(laid_out(visit.open().realm, name), request.form)


@rules.action
def preview(visit: Visit, system: str) -> Response:
    name = section_named(system)
    # Never committed: the change is only tried.
    trial = Action(visit.open(), visit.referee.make_dice)
    before = operations.show(trial.realm, name)
    after = operations.change(trial, name, _patch(visit, name))
    maps: list[HeatMap] = []
    if found := SYSTEMS.get(name):
        maps = heat_maps(*(tables_under(found, each["changes"]) for each in (after, before)))
    old, new = (
        _texts(sections_of(operations.sections()[name], r["rules"])) for r in (before, after)
    )
    moved = [
        (label, old.get(label) or "none", new.get(label) or "none")
        for label in old | new
        if old.get(label) != new.get(label)
    ]
    return _editor(visit, name, moved=moved, maps=maps)


def _texts(sections: list[Section]) -> dict[str, str]:
    """Each setting's value, by a label that says where it is."""
    texts = {}
    for section in every(sections):
        for setting in section.settings:
            label = f"{section.title}: {section.label(setting)}".lstrip(": ")
            texts[label] = setting.text(setting.value)
        for row, cells in section.rows:
            for (column, _), cell in zip(section.columns, cells, strict=True):
                texts[f"{section.title}, {row}: {column}".lstrip(", ")] = cell.text(cell.value)
    return texts


@rules.action
def save(visit: Visit, system: str) -> str:
    name = section_named(system)
    if not (patch := _patch(visit, name)):
        return "Nothing was changed."
    visit.run(lambda action: operations.change(action, name, patch))
    return "The rules are saved. Fights under way keep the rules that they began with."


@rules.action
def defaults(visit: Visit, system: str) -> str:
    visit.run(lambda action: operations.reset(action, section_named(system)))
    return "These rules are back to their defaults."
