"""The words of RPCSS."""

from functools import partial

from engine.phrases import a_or_an, duration, signed
from engine.rpcss import recovery
from engine.rpcss.posts import post_title
from engine.rpcss.roles import is_agent, is_head, title
from engine.rpcss.state import RpcssTable
from engine.rules import Pool
from engine.state import Event
from service.play.system import Wording
from service.play.wording import faces, fill

POST_KINDS = ("appointment", "demotion", "promotion", "vacancy")


def notation(pool: Pool) -> str:
    return f"{pool.dice}d{pool.sides}{signed(pool.bonus)}"


def _attack(table: RpcssTable, event: Event) -> str:
    target, facts = table.name(event.target), event.facts
    blow, guard = event.rolls
    outcome = "Breaks through!" if facts["hit"] else "Fails to break through."
    return (
        f"{table.name(event.actor)} attacks {target}: {faces(blow)} vs {faces(guard)}. "
        f"{outcome} {target} {facts['hp']}/{facts['max_hp']} HP."
    )


def _wound(table: RpcssTable, event: Event) -> str:
    winner, loser, facts = table.name(event.actor), table.name(event.target), event.facts
    deed = (
        f"{winner} spares {loser}."
        if facts["spared"]
        else f"{winner} wounds {loser}: {faces(event.rolls[0])}."
    )
    pace = f"1 HP returns every {duration(facts['seconds_per_hp'])}"
    if facts["waits_for_treatment"]:
        return f"{deed} Needs treatment; after that, {pace}."
    return f"{deed} {'Needs treatment; ' * facts['needs_treatment']}{pace}."


def _treat(table: RpcssTable, event: Event) -> str:
    due = event.facts["next_hp_at"]
    outlook = f" Next HP in {duration(due - event.time)}." if due else ""
    return fill("{actor} treats {target}.", table, event) + outlook


def _post(table: RpcssTable, event: Event) -> str:
    facts = event.facts
    post = post_title(facts["role"], facts["faction"])
    if event.kind == "vacancy":
        return f"The post of {post} is vacant."
    name = table.name(event.target)
    if event.kind == "demotion":
        was = post_title(facts["was"], facts["faction"])
        return f"{name} is no longer {was}, but {a_or_an(title(facts['role']))}."
    return f"{name} is {'promoted to' if event.kind == 'promotion' else 'now'} {post}."


def change_of_head(table: RpcssTable, event: Event) -> str:
    """What the region hears of a change of post. Who is an agent is not its business."""
    facts, name = event.facts, table.name(event.target)
    if is_head(facts["role"]):
        return event.text
    if is_head(facts["was"]):
        faction = facts.get("was_in", facts["faction"])
        text = f"{name} is no longer {post_title(facts['was'], faction)}."
        return event.text if event.kind == "demotion" else text
    return ""


def _promotable(table: RpcssTable, event: Event) -> str:
    choice = "will take" if event.facts["promotable"] else "opts out of"
    return f"{table.name(event.actor)} {choice} promotion."


WORDINGS: dict[str, Wording] = {
    "attack": _attack,
    "offer": partial(fill, "{actor} may wound or spare {target}."),
    "wound": _wound,
    "wound_waits": partial(fill, "Staff decide whether {target} is wounded."),
    "treat": _treat,
    "promotable": _promotable,
    **dict.fromkeys(POST_KINDS, _post),
}


def condition(table: RpcssTable, who: str) -> list[str]:
    """Sentences on how a character is healing, and on what else their sheet holds."""
    character = table.character(who)
    sheet, notes = character.sheet, []
    if sheet.defeat:
        left = duration(sheet.defeat.until - table.now)
        notes.append(f"{table.name(sheet.defeat.by)} has {left} to wound or spare them.")
    if recovery.waits_for_treatment(sheet):
        notes.append("Needs treatment: no HP return until a healer gives it.")
    elif sheet.needs_treatment:
        notes.append("Needs treatment.")
    if due := recovery.next_hp_at(sheet):
        notes.append(f"Next HP in {duration(due - table.now)}.")
        if later := sheet.max_hp - sheet.hp - 1:
            full = due + later * sheet.seconds_per_hp
            notes.append(f"Full health in {duration(full - table.now)}.")
    if character.forfeit_to:
        notes.append("Forfeited a fight: staff decide on the wound.")
    if is_agent(sheet.role) and not sheet.promotable:
        notes.append("Opted out of promotion.")
    return notes
