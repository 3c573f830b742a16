"""Telling staff of stored rule changes that have no effect here."""

from typing import Any

import msgspec
from msgspec import inspect

from engine.rules import CommonRules, Rules, usable_changes
from service import catalogue
from service.operations.house_rules.shapes import allowed, at_path
from service.realm import Realm
from service.text import clean, clip

COMMON = "common"


def sections() -> dict[str, type[Rules]]:
    own = {name: system.ruleset.rules_type for name, system in catalogue.built_in().items()}
    return {COMMON: CommonRules} | own


def title_of(section: str) -> str:
    system = catalogue.built_in().get(section)
    return f"the rules of {system.title}" if system else "the common rules"


def in_section(section: str, changes: dict[str, Any]) -> list[dict[str, Any]]:
    """Each change that is left out: its setting, its value, and why."""
    rules_type = sections()[section]
    root, found = inspect.type_info(rules_type), []
    for path, value, complaint in usable_changes(rules_type, changes)[1]:
        if (shape := at_path(root, path)) is None:
            reason = "there is no longer such a setting"
        elif complaint.startswith(("Expected", "Invalid enum")) and not isinstance(value, list):
            reason = f"it must now be {allowed(shape)}"
        else:
            reason = f"it is no longer allowed ({complaint.partition(' - at `')[0]})"
        found.append({"setting": ".".join(path), "value": value, "reason": clean(reason)})
    return found


def in_words(ignored: dict[str, Any]) -> str:
    value = clip(msgspec.json.encode(ignored["value"]).decode(), 60)
    return clean(f"{clip(ignored['setting'], 80)} = {value}, because {ignored['reason']}")


def in_rules(rules: dict[str, dict[str, Any]]) -> list[str]:
    """A sentence for each ignored change among a realm's rules, or a fight's copy of them."""
    return [
        f"In {title_of(section)}, this change is ignored: {in_words(ignored)}."
        for section in sections()
        for ignored in in_section(section, rules.get(section, {}))
    ]


def in_realm(realm: Realm) -> list[str]:
    """The same, and a sentence for the changes to each system that is not loaded."""
    return in_rules(realm.rules) + [
        f"The rule changes for {name} are kept, but that system is not loaded."
        for name in realm.rules
        if name not in sections()
    ]
