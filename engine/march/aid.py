"""What can be done with a soldier who is down: carry, capture, revive, and later release."""

from typing import Literal

from engine.march import casualties, phases
from engine.march.pieces import Piece, actor_for, contest, require_gm, soldier_of
from engine.march.state import MarchTable
from engine.refusal import Refusal

Deed = Literal["carry", "capture", "revive"]


def require_can(actor: Piece, deed: Deed, target_id: str) -> Piece:
    """The soldier to whom `actor` may do this now."""
    table = actor.table
    if deed == "revive" and not (actor.is_soldier and table.rules.kits[actor.unit.kind].medic):
        raise Refusal("not_a_medic", "Only a medic on foot can revive. You could carry them out.")
    phases.require_turn(actor)
    if not actor.on_foot:
        raise Refusal("not_on_foot", f"Only someone on foot can {deed} a soldier.")
    target = soldier_of(table, target_id)
    if target.unit.condition != "down":
        raise Refusal("not_down", f"{target.name} is not lying wounded. Pick someone who is down.")
    if deed == "capture" and target.side == actor.side:
        raise Refusal("ally", f"{target.name} is on your side. Carry them out instead.")
    if deed == "capture" and target.away:
        raise Refusal("target_away", f"Staff skipped {target.name}. Wait for their next click.")
    if deed != "capture" and target.side != actor.side:
        raise Refusal("not_an_ally", f"{target.name} is not on your side. Capture them instead.")
    if deed == "revive" and actor.id in target.unit.medics_tried:
        raise Refusal("already_tried", f"You have had your one try on {target.name}. Carry them.")
    return target


def attend(table: MarchTable, key: str, deed: Deed, target_id: str, npc: str | None = None) -> None:
    """Each of the three costs a turn."""
    actor = actor_for(table, key, npc)
    target = require_can(actor, deed, target_id)
    phases.take_turn(actor)
    if deed == "revive":
        _revive(actor, target)
    else:
        target.unit.condition = "carried" if deed == "carry" else "captured"
        table.emit(deed, actor.id, target.id)
        if deed == "carry":
            casualties.retire(target, "defeated")
    phases.move_on(table)


def _revive(medic: Piece, patient: Piece) -> None:
    table, body = medic.table, patient.body
    won, rolls = contest(table, medic.id, table.rules.player_die)
    patient.unit.medics_tried.append(medic.id)
    body.hp = min(table.rules.revived_hp if won else body.hp + table.rules.patched_hp, body.max_hp)
    if won:
        patient.unit.condition = "fit"
    table.emit("revive", medic.id, patient.id, rolls, won=won, hp=body.hp)


def release(table: MarchTable, key: str, who: str) -> None:
    """A captive is back on the field, still down."""
    require_gm(table, key)
    captive = soldier_of(table, who)
    if captive.unit.condition != "captured":
        raise Refusal("not_captured", f"{captive.name} is not a captive. See: status")
    captive.unit.condition = "down"
    table.emit("release", key, who)
