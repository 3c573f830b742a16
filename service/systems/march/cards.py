"""What a spectator may know of a mission. Orders, lost parts and ammunition stay out of it."""

from engine.march.ruleset import RULESET
from engine.march.shapes import ENEMY
from engine.march.state import Mission, Unit
from engine.state import Fight, Fighter
from service.play.system import Card
from service.systems.march.wording import side_name


def card(fight: Fight[Mission], fighter: Fighter, plain: Card) -> Card:
    """`plain` is the card that any system would give."""
    side = "The enemy" if fighter.side == ENEMY else fighter.side
    unit = fight.state.units.get(fighter.id)
    if unit is None:
        return plain._replace(side=side)
    return Card(
        side, _state(fight, fighter, unit) or plain.state, _whose(fight, unit) or plain.whose
    )


def _state(fight: Fight[Mission], fighter: Fighter, unit: Unit) -> str:
    if fighter.state in ("yielded", "removed") or unit.condition == "fit":
        return ""
    if unit.condition != "destroyed":
        return "carried out" if unit.condition == "carried" else unit.condition
    if unit.individual:
        return "dead"
    grouped = RULESET.rules_under(fight.rules)[1].units[unit.kind].armour == "troops"
    return "wiped out" if grouped else "destroyed"


def _whose(fight: Fight[Mission], unit: Unit) -> str:
    if owner := fight.fighter(unit.owner):
        return f"{owner.name}'s"
    driver = fight.fighter(unit.driver)
    return f"crewed by {driver.name}" if driver else ""


def verdict(fight: Fight[Mission]) -> str:
    return f"Victory for {side_name(fight.state.victor)}." if fight.state.victor else ""
