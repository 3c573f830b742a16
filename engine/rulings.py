"""A GM's word on a fighter: healing, harm and effects.

It reaches only those who have joined the scene, and never undoes what they came in with.
"""

from engine import npcs, order, scenes
from engine.names import look
from engine.refusal import Refusal
from engine.state import Fighter, Mark
from engine.table import AnyTable

KINDS = ("heal", "harm", "gm_effect")
MAX_AMOUNT = 1_000_000
# With more, one line of chat could not tell of them all.
MAX_SUBJECTS = 12
MAX_MARKS = 5
MAX_MARK_NAME = 24
MAX_MARK_BONUS = 20


def require_subject(table: AnyTable, key: str, who: str) -> Fighter:
    scenes.require_gm(table, key)
    fighter = scenes.standing(table, who)
    if table.ruleset.takes_turns:
        # Sheets are made ready when a fight begins, which would wipe out the ruling.
        if table.require_fight().phase == "gathering":
            raise Refusal("not_started", "The scene has not begun. First say: begin")
        order.require_no_question(table, key)
    return fighter


def _require_there(table: AnyTable, fighter: Fighter) -> None:
    """What could hurt a player waits until they can see it."""
    if fighter.npc:
        return
    if table.require_fight().phase == "paused":
        raise Refusal("paused", "The scene is paused. It goes on when everyone says: resume")
    if fighter.away:
        raise Refusal("target_away", f"{table.name(fighter.id)} is away. Wait until they click.")


def require_healable(table: AnyTable, key: str, who: str) -> int:
    """The most health that this GM may bring them up to."""
    fighter = require_subject(table, key, who)
    body, name = table.ruleset.body(table, who), table.name(who)
    if body.hp >= body.max_hp:
        raise Refusal("no_change", f"{name} is at full health already.")
    # A practice scene puts everything back, so there a GM may heal freely.
    limit = None if table.require_fight().practice else fighter.entered_hurt
    most = body.max_hp if limit is None else min(limit, body.max_hp)
    if body.hp >= most:
        raise Refusal(
            "old_wound",
            f"{name} came in with {most} of {body.max_hp}, and you can heal only what this "
            "scene has cost. For older wounds, ask staff.",
        )
    return most


def heal(table: AnyTable, key: str, who: str, amount: int = MAX_AMOUNT) -> None:
    most = require_healable(table, key, who)
    _require_amount(amount)
    hp = min(table.ruleset.body(table, who).hp + amount, most)
    _set_health(table, key, scenes.standing(table, who), hp)


def require_harmable(table: AnyTable, key: str, who: str) -> None:
    _require_there(table, require_subject(table, key, who))
    if not table.ruleset.body(table, who).hp:
        raise Refusal("no_change", f"{table.name(who)} has no health left to lose.")


def harm(table: AnyTable, key: str, who: str, amount: int) -> None:
    require_harmable(table, key, who)
    _require_amount(amount)
    hp = max(table.ruleset.body(table, who).hp - amount, 0)
    _set_health(table, key, scenes.standing(table, who), hp)


def harm_several(table: AnyTable, key: str, ids: list[str], amount: int) -> None:
    """Those who will fall come last, since a fall can end the scene or put a question."""
    scene = table.require_fight()
    for who in sorted(ids, key=lambda who: table.ruleset.body(table, who).hp <= amount):
        if scene.phase == "over" or scene.question:
            stop = "end the scene" if scene.phase == "over" else "put a question to someone"
            raise Refusal(
                "one_at_a_time",
                f"That would {stop} before it reached {table.name(who)}, so nothing was done. "
                "Harm them one at a time, in the order in which they fall.",
            )
        # One fall can bring another, as when the next turn begins with poison.
        if any(fighter.id == who for fighter in scene.standing()):
            harm(table, key, who, amount)


def _require_amount(amount: int) -> None:
    if not 1 <= amount <= MAX_AMOUNT:
        raise Refusal("bad_number", f"Give an amount from 1 to {MAX_AMOUNT:,}.")


def _set_health(table: AnyTable, key: str, fighter: Fighter, hp: int) -> None:
    body = table.ruleset.body(table, fighter.id)
    kind, amount = "heal" if hp > body.hp else "harm", abs(hp - body.hp)
    table.emit(kind, key, fighter.id, amount=amount, hp=hp, max_hp=body.max_hp)
    table.ruleset.set_health(table, fighter, hp)
    still_in = fighter.state == "standing" and table.require_fight().phase != "over"
    if still_in and table.ruleset.is_beaten(table, fighter.id):
        order.take_out(table, fighter, "defeated")


def effects_of(table: AnyTable, fighter: Fighter) -> dict[str, bool]:
    """Each effect that the rules know and each mark, by name, and whether the fighter has it."""
    marks = {mark.name: True for mark in fighter.marks}
    return table.ruleset.effects(table, fighter) | marks


def set_effect(table: AnyTable, key: str, who: str, name: str, on: bool, bonus: int = 0) -> None:
    """An effect that the rules do not know is a mark, which lasts until the scene ends."""
    fighter = require_subject(table, key, who)
    if on:
        _require_there(table, fighter)
    known = table.ruleset.effects(table, fighter)
    if name not in known:
        _set_mark(table, key, fighter, Mark(name, bonus), on)
        return
    if bonus:
        raise Refusal("bad_number", f"The rules say what {name} does. Leave the number out.")
    if known[name] == on:
        has = "has that effect already" if on else "has no such effect"
        raise Refusal("no_change", f"{table.name(who)} {has}. See: status")
    table.emit("gm_effect", key, who, effect=name, on=on, mark=False, bonus=0)
    table.ruleset.set_effect(table, fighter, name, on)


def _set_mark(table: AnyTable, key: str, fighter: Fighter, mark: Mark, on: bool) -> None:
    name = table.name(fighter.id)
    others = [each for each in fighter.marks if look(each.name) != look(mark.name)]
    if on:
        _check_mark(table, mark)
        if mark in fighter.marks:
            raise Refusal("no_change", f"{name} has that effect already. See: status")
        if len(others) >= MAX_MARKS:
            raise Refusal("too_many_effects", f"{name} has {MAX_MARKS} effects. Remove one first.")
    elif len(others) == len(fighter.marks):
        raise Refusal("no_change", f"{name} has no such effect. See: status")
    fighter.marks = (*others, mark) if on else tuple(others)
    table.emit("gm_effect", key, fighter.id, effect=mark.name, on=on, mark=True, bonus=mark.bonus)


def _check_mark(table: AnyTable, mark: Mark) -> None:
    npcs.check_name(mark.name, "An effect's name", MAX_MARK_NAME)
    if not any(map(str.isalpha, mark.name)):
        raise Refusal("name_needed", "An effect needs a name, such as: blessed")
    if mark.bonus and not table.ruleset.adds_marks:
        raise Refusal(
            "bad_number", f"In {table.ruleset.title} an effect of your own adds to no roll."
        )
    if abs(mark.bonus) > MAX_MARK_BONUS:
        raise Refusal("bad_number", f"An effect adds from -{MAX_MARK_BONUS} to +{MAX_MARK_BONUS}.")
