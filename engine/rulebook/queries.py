"""What a player may do now, and to whom. Moves check with these, and menus are built from them."""

from collections.abc import Callable, Collection
from copy import deepcopy
from functools import partial

from engine import ambush, entering, order
from engine.phrases import count, duration
from engine.refusal import Refusal
from engine.rulebook import limits, sheets
from engine.rulebook.mistakes import RuleFailed, unknown
from engine.rulebook.model import Action, Rulebook
from engine.rulebook.scope import Person, Scope
from engine.rulebook.state import HP, BookSheet, BookTable
from engine.state import Fighter


def _refusal_of(check: Callable[[], object]) -> Refusal | None:
    try:
        check()
    except Refusal as refusal:
        return refusal
    return None


def require_action(table: BookTable, name: str) -> Action:
    actions = sheets.book_of(table).actions
    if name not in actions:
        raise Refusal("no_action", unknown("action", name, actions))
    return actions[name]


def has_action(book: Rulebook, sheet: BookSheet, action: Action) -> bool:
    return not action.granted or any(action.name in each.grants for each in book.traits(sheet))


def is_fighting(table: BookTable, key: str) -> bool:
    return table.fight is not None and not entering.request_of(table.fight, key)


def opens_fight(table: BookTable, action: Action) -> bool:
    """Whether, used from outside a fight, it is an ambush."""
    return sheets.book_of(table).fight.ambush and action.hostile and action.in_fights


def require_able(table: BookTable, person: Person, action: Action) -> None:
    """Refuse for any reason that lies in the actor's own sheet."""
    book, sheet, title = sheets.book_of(table), person.sheet, action.title
    if not has_action(book, sheet, action):
        raise Refusal("not_granted", f"You do not have {title}.")
    for trait in book.traits(sheet):
        if action.name in trait.forbids or "all" in trait.forbids:
            raise Refusal("forbidden", f"{trait.title} keeps you from using {title}.")
    if (wait := sheet.ready_at.get(action.name, 0) - table.now) > 0:
        raise Refusal("cooling_down", f"{title} is ready again in {duration(wait)}.")
    for pool, amount in action.costs:
        if (left := sheet.left(pool)) < (price := amount.of(person)):
            costs = f"{price} {book.pools[pool].title}"
            raise Refusal("cannot_pay", f"{title} costs {costs}, and you have {left}.")
    _require_needs(table, action, person, None)


def _require_needs(table: BookTable, action: Action, actor: Person, target: Person | None) -> None:
    """With no target, the needs that name none; with one, the rest."""
    for need in action.needs:
        if ("target" in need.roles) == (target is not None) and not need(
            Scope(table, {"actor": actor, "target": target}), actor
        ):
            raise Refusal("needs_unmet", action.why_not or f"{action.title} needs: {need}.")


def require_in_turn(table: BookTable, fighter: Fighter, action: Action) -> Person:
    """Refuse unless the fighter on turn can use this action on somebody suitable."""
    state, person = table.require_fight().state, sheets.person_of(table, fighter.id)
    if not action.in_fights:
        raise Refusal("not_now", f"{action.title} cannot be used in a fight.")
    if not person.sheet.hp:
        raise Refusal("down", "You are down, and cannot act until you are healed.")
    require_able(table, person, action)
    standing = state.fighters[fighter.id]
    if (turns := standing.cooling.get(action.name, -1) - standing.turns + 1) > 0:
        when = "in your next fight" if turns > limits.TURNS + 1 else f"in {count(turns, 'turn')}"
        raise Refusal("cooling_down", f"{action.title} is ready again {when}.")
    if not action.takes and action.name in state.used:
        raise Refusal("no_action_left", f"{action.title} can be used once in a turn.")
    for slot in action.takes:
        if state.slots.get(slot, 0) < action.takes.count(slot):
            kind = "" if slot == "action" else slot.replace("_", " ") + " "
            raise Refusal("no_action_left", f"You have no {kind}action left for {action.title}.")
    return person


def require_outside(table: BookTable, key: str, action: Action) -> Person:
    """Refuse unless this player, in no fight, can use this action."""
    book, person = sheets.book_of(table), sheets.person_of(table, key)
    if opens_fight(table, action):
        ambush.require_ready(table, key)
        person = as_entering(book, person)
    else:
        entering.require_free(table, key)
        if not action.outside_fights:
            table.require_fight()
        if not person.sheet.hp and not book.pools[HP].each_fight:
            raise Refusal("down", f"You cannot act at 0 {book.pools[HP].title}. Recover first.")
    require_able(table, person, action)
    return person


def as_entering(book: Rulebook, person: Person) -> Person:
    """A copy, as they would be at the start of a fight."""
    copy = Person(person.id, deepcopy(person.sheet))
    sheets.ready_for_fight(book, copy)
    return copy


def require_target(
    table: BookTable, actor: Person, action: Action, who: str, near: Collection[str] = ()
) -> None:
    if who == actor.id and not action.aim.oneself:
        raise Refusal("self_target", f"{action.title} is not for yourself. Pick someone else.")
    if who != actor.id and not (action.aim.foes or action.aim.allies):
        raise Refusal("self_only", f"{action.title} is only for yourself. Name nobody.")
    if table.fight is None and opens_fight(table, action):
        theirs = ambush.require_can_engage(table, actor.id, who, near)
        if theirs and not theirs.state.ambush:
            advice = "Try again later." if theirs.phase == "challenge" else "Ask to join it."
            raise Refusal("target_busy", f"{table.name(who)} is in an agreed fight. {advice}")
    elif who != actor.id and table.fight is None:
        _require_bystander(table, who, near)
    elif who != actor.id:
        _require_fighter(table, actor, action, who)
    if action.needs:
        _require_needs(table, action, actor, sheets.person_of(table, who))


def _require_bystander(table: BookTable, who: str, near: Collection[str]) -> None:
    if who not in near:
        raise Refusal("not_near", f"{table.name(who)} is not within chat range. Go closer.")
    entering.require_available(table, who)
    if table.fight_of(who):
        raise Refusal("target_busy", f"{table.name(who)} is busy with a fight. Try again later.")


def _require_fighter(table: BookTable, actor: Person, action: Action, who: str) -> None:
    fight = table.require_fight()
    me, target = fight.fighter(actor.id), fight.fighter(who)
    assert me is not None
    if target and target.state == "standing" and target.side == me.side and action.aim.allies:
        if target.away and action.hostile:
            raise order.away_refusal(table, target)
        return
    order.require_target(table, me, who)
    if not action.aim.foes:
        raise Refusal("not_an_ally", f"{table.name(who)} is not on your side. Pick an ally.")
    if action.hostile and not sheets.person_of(table, who).sheet.hp:
        raise Refusal("target_out", f"{table.name(who)} is down already. Pick someone else.")
    if action.hostile and action.aim.picks and actor.sheet.effects:
        taunters = _taunters(table, actor, action, me)
        if taunters and who not in taunters:
            raise Refusal("taunted", f"You must attack {table.name(taunters[0])}.")


def _taunters(table: BookTable, actor: Person, action: Action, me: Fighter) -> list[str]:
    """Those whom an effect makes the actor attack, and who can be attacked."""
    effects = sheets.book_of(table).effects
    givers = [
        borne.giver
        for borne in actor.sheet.effects
        if borne.name in effects and effects[borne.name].must_attack_giver
    ]
    people = [
        sheets.person_of(table, f.id)
        for f in order.targets(table.require_fight(), me)
        if f.id in givers
    ]
    return [
        person.id
        for person in people
        if person.sheet.hp
        and not _refusal_of(partial(_require_needs, table, action, actor, person))
    ]


def suitable(
    table: BookTable, actor: Person, action: Action, near: Collection[str] = ()
) -> list[str]:
    """Whom it could be used on. If nobody, it refuses with the likeliest reason."""
    aim, fight = action.aim, table.fight
    me = fight.fighter(actor.id) if fight else None
    if fight and me:
        others = [
            f.id
            for f in fight.standing()
            if f is not me and (aim.allies if f.side == me.side else aim.foes)
        ]
    else:
        others = [who for who in near if who != actor.id and (aim.foes or aim.allies)]
    found, reasons = [], []
    for who in [actor.id] * aim.oneself + others:
        try:
            require_target(table, actor, action, who, near)
        except RuleFailed:
            raise
        except Refusal as refusal:
            reasons.append(refusal)
        else:
            found.append(who)
    if not found:
        raise (
            reasons[0]
            if reasons
            else Refusal("no_target", f"There is nobody to use {action.title} on.")
        )
    return found


def require_actor(table: BookTable, key: str, action: Action) -> Person:
    if is_fighting(table, key):
        return require_in_turn(table, order.require_turn(table, key), action)
    return require_outside(table, key, action)


def has_move(table: BookTable, fighter: Fighter) -> bool:
    """Whether the fighter on turn has any action that they could use."""
    for action in sheets.book_of(table).actions.values():
        try:
            suitable(table, require_in_turn(table, fighter, action), action)
        except Refusal:
            continue
        return True
    return False


def why_not(table: BookTable, key: str, name: str, near: Collection[str] = ()) -> Refusal | None:
    """Why this player can use that action on nobody now; None if they can use it."""
    try:
        action = require_action(table, name)
        suitable(table, require_actor(table, key, action), action, near)
    except Refusal as refusal:
        return refusal
    return None


def legal_actions(table: BookTable, key: str, near: Collection[str] = ()) -> list[Action]:
    """In the order of the file."""
    actions = sheets.book_of(table).actions
    return [action for name, action in actions.items() if not why_not(table, key, name, near)]


def legal_targets(table: BookTable, key: str, name: str) -> list[str]:
    try:
        action = require_action(table, name)
        return suitable(table, require_actor(table, key, action), action)
    except Refusal:
        return []


def obvious_attack(table: BookTable, key: str) -> Action | None:
    """What a plain `attack` means for this player, or for the NPC whose turn they are playing.

    It is the action of that name, if they have it; or else their first attack in the file, one
    that costs nothing coming first. It never varies with what they can afford at the moment.
    """
    book, fight = sheets.book_of(table), table.fight
    on_turn = fight.fighter(fight.turn) if fight else None
    who = on_turn.id if fight and on_turn and fight.player_of(on_turn) == key else key
    sheet = sheets.person_of(table, who).sheet
    theirs = [
        action
        for action in book.actions.values()
        if (action.name == "attack" or (action.is_attack and action.in_fights))
        and has_action(book, sheet, action)
    ]
    return min(
        theirs, key=lambda a: (a.name != "attack", bool(a.costs or a.cooldown)), default=None
    )
