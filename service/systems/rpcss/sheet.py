"""The RPCSS sheet as staff read and change it."""

from typing import Any

from marshmallow import Schema, fields, validate

from engine.names import alike
from engine.refusal import Refusal
from engine.rpcss import posts, recovery
from engine.rpcss.roles import ROLES, read_role, title
from engine.rpcss.rules import MAX_HP
from engine.rpcss.state import RpcssTable
from service.text import clean
from service.text.validation import Whole

MAX_FACTION = 40


class _Role(fields.String):
    def _deserialize(self, *args: Any, **kwargs: Any) -> str:
        text = super()._deserialize(*args, **kwargs)
        return read_role(text) or text


class _Text(fields.String):
    def _deserialize(self, *args: Any, **kwargs: Any) -> str:
        return clean(super()._deserialize(*args, **kwargs))


def _flag(description: str, **metadata: str) -> fields.Boolean:
    problems: dict[str, Any] = dict.fromkeys(("invalid", "null"), "must be true or false")
    return fields.Boolean(
        error_messages=problems, metadata={"description": description, **metadata}
    )


class RpcssSheetSchema(Schema):
    role = _Role(
        validate=validate.OneOf(ROLES, error="must be one of {choices}"),
        metadata={
            "description": "Decides their dice and their full hit points",
            "titles": {role: title(role) for role in ROLES},
        },
    )
    faction = _Text(
        allow_none=True,
        validate=[
            validate.Length(max=MAX_FACTION, error="must be at most {max} characters"),
            # A faction's name is part of the address of its lines.
            validate.Regexp(r"(?!\.+$)[^/]*$", error="must be a name, with no slash in it"),
        ],
        metadata={"description": "Any name. Leave it empty for no faction"},
    )
    replace = _flag(
        "If the post has a head already, make them a foundling", label="Replace the head"
    )
    hp = Whole(0, MAX_HP, metadata={"description": "Hit points left"})
    healer = _flag("May treat wounds")
    needs_treatment = _flag("Whether a wound waits for a healer")
    promotable = _flag("Whether this agent may be promoted")


def view(table: RpcssTable, key: str) -> dict[str, Any]:
    sheet = table.sheet(key)
    return {
        "role": sheet.role,
        "faction": sheet.faction,
        "hp": sheet.hp,
        "max_hp": sheet.max_hp,
        "healer": sheet.healer,
        "needs_treatment": sheet.needs_treatment,
        "promotable": sheet.promotable,
        "next_hp_at": recovery.next_hp_at(sheet),
        "seconds_per_hp": sheet.seconds_per_hp or None,
        "at_mercy_of": sheet.defeat.by if sheet.defeat else None,
        "protected": sheet.ambushed,
    }


def _as_known(table: RpcssTable, faction: str) -> str:
    """The spelling of the faction that this looks like, so that Rävens does not found a second."""
    if posts.faction_named(table, faction).lines:
        return faction
    known = [posts.faction_named(table, n) for n in table.world.ledger_names()]
    held = alike(faction, [each.name for each in known if each.lines])
    return held[0] if len(held) == 1 else faction


def edit(table: RpcssTable, key: str, changes: dict[str, Any]) -> None:
    sheet = table.sheet(key)
    if changes.keys() & {"role", "faction"}:
        faction = changes.get("faction", sheet.faction) or "none"
        posts.assign(
            table,
            key,
            changes.get("role", sheet.role),
            None if faction.casefold() == "none" else _as_known(table, faction),
            changes.get("replace", False),
        )
    if "hp" in changes:
        if changes["hp"] > sheet.max_hp:
            raise Refusal("bad_value", f"hp: must be from 0 to {sheet.max_hp} for this character.")
        recovery.set_hp(sheet, changes["hp"], table.rules, table.now)
    sheet.healer = changes.get("healer", sheet.healer)
    sheet.promotable = changes.get("promotable", sheet.promotable)
    if changes.get("needs_treatment", sheet.needs_treatment):
        sheet.needs_treatment = True
    else:
        recovery.give_treatment(sheet, table.now)
