"""What a sent rules form asks for, given what others have saved since it was opened."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import inspect

from engine.refusal import Refusal
from service.operations.house_rules import rules as operations
from service.operations.house_rules import words
from service.operations.house_rules.differences import Difference, differences
from service.operations.house_rules.merging import merge
from service.realm import Realm
from service.web.rule_forms import read_form, sections_of


@dataclass(frozen=True)
class Editor:
    """One section of the rules in a form, which carries the changes that it began from."""

    name: str
    form: Mapping[str, str]
    base_changes: dict[str, Any]
    # Whole sets of rules: as the form began, and as they are in force.
    base: dict[str, Any]
    current: dict[str, Any]

    @classmethod
    def open(cls, realm: Realm, name: str, form: Mapping[str, str]) -> "Editor":
        now = operations.show(realm, name)
        try:
            sent = form.get("base")
            changes = msgspec.json.decode(sent, type=dict[str, Any]) if sent else now["changes"]
            return cls(name, form, changes, operations.in_force(name, changes), now["rules"])
        except (msgspec.DecodeError, RecursionError):
            raise Refusal("bad_value", "That form is damaged. Open the rules again.") from None

    @property
    def version(self) -> str:
        """Names the rules in force, so that a form can say which ones its user has been shown."""
        return hashlib.sha256(msgspec.json.encode(self.current)).hexdigest()[:16]

    def compare(self, old: dict[str, Any], new: dict[str, Any]) -> list[Difference]:
        return differences(operations.sections()[self.name], old, new)

    def typed(self) -> dict[str, Any]:
        """The settings that were changed in the form, by dotted name."""
        return read_form(sections_of(operations.sections()[self.name], self.base), self.form)

    def merged(self) -> tuple[dict[str, Any], list[str]]:
        """The rules to save, and the labels of what the form and someone else both changed."""
        rules_type = operations.sections()[self.name]
        mine = operations.patched(self.name, self.base, self.typed())
        wanted, clashes = merge(rules_type, self.base, mine, self.current)
        root = inspect.type_info(rules_type)
        return wanted, [words.full_label(root, path) for path in clashes]
