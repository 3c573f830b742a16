"""A turn under a rulebook: how it begins, when it is over, and what wears off."""

from engine import order
from engine.rulebook import limits, queries, runner, sheets
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.stage import Stage
from engine.rulebook.state import BookTable, Work
from engine.state import Answer, Fighter, Question

# If every fighter is helpless, turns stop passing by themselves after this many in one click.
_MOST_LOST_TURNS = 20


def happen(table: BookTable, who: str, *events: str, other: str | None = None) -> Work:
    """Play someone's `on` rules for a moment at which nobody can be asked anything."""
    waited_for = sheets.book_of(table).events
    work = Work([runner.moment(event, who, other) for event in events if event in waited_for])
    runner.play(table, work, strict=False)
    return work


def roll_initiative(table: BookTable) -> None:
    """Put the highest first. A tie keeps the order that it had."""
    fight, initiative = table.require_fight(), sheets.book_of(table).fight.initiative
    if initiative is None:
        return
    stage, totals = Stage(table, Work(), runner.moment("", fight.standing()[0].id)), {}
    try:
        for fighter in fight.standing():
            person = sheets.person_of(table, fighter.id)
            totals[fighter.id] = stage.throw(initiative, "roll", person)[0]
    except RuleFailed as failure:
        runner.report(table, failure)
        return
    fight.fighters.sort(key=lambda fighter: -totals.get(fighter.id, 0))
    in_order = [fighter.id for fighter in fight.standing()]
    table.emit("initiative", None, None, stage.rolls, throws=stage.job.throws, order=in_order)


def begin(table: BookTable, fighter: Fighter) -> None:
    state, book = table.require_fight().state, sheets.book_of(table)
    person = sheets.person_of(table, fighter.id)
    state.turn += 1
    state.fighters[fighter.id].turns += 1
    state.slots, state.used = {}, []
    for pool in book.pools.values():
        # Only healing brings back someone who is down.
        if pool.each_turn and person.sheet.hp:
            try:
                sheets.refill(pool, pool.each_turn, person)
            except RuleFailed as failure:
                runner.report(table, failure)
            sheets.fit(book, person)
    work = Work(
        may_ask=True,
        starts_turn=True,
        fallen=[] if person.sheet.hp or book.fight.stays_down else [fighter.id],
    )
    if "turn_start" in book.events:
        work.jobs.append(runner.moment("turn_start", fighter.id))
    carry_on(table, work, strict=False)


def carry_on(
    table: BookTable, work: Work, strict: bool, answered: tuple[Question, Answer] | None = None
) -> None:
    """Play `work` as far as it goes. Then hand the turn on, if nothing is left of it."""
    fight = table.require_fight()
    turn = fight.state.turn
    if not runner.play(table, work, strict, answered):
        return
    runner.settle(table, work)
    fighter = fight.fighter(fight.turn)
    if fighter is None or fighter.state != "standing" or fight.state.turn != turn:
        return
    if work.starts_turn:
        _open_turn(table, fighter)
        if answered and fight.state.turn == turn:
            order.restart_turn_clock(table)
    elif _has_more_to_do(table, fighter):
        order.restart_turn_clock(table)
    else:
        order.end_turn(table)


def _has_more_to_do(table: BookTable, fighter: Fighter) -> bool:
    state = table.require_fight().state
    if len(state.used) >= limits.ACTIONS_IN_A_TURN or not any(state.slots.values()):
        return False
    return queries.has_move(table, fighter)


def _open_turn(table: BookTable, fighter: Fighter) -> None:
    state, book = table.require_fight().state, sheets.book_of(table)
    _wear_off(table, fighter, "start")
    person = sheets.person_of(table, fighter.id)
    for name, formula in book.fight.slots.items():
        try:
            number = max(formula.of(person), 0)
        except RuleFailed as failure:
            runner.report(table, failure)
            number = 1
        state.slots[name] = state.slots.get(name, 0) + number
    hindrances = [trait.title for trait in book.traits(person.sheet) if "all" in trait.forbids]
    if person.sheet.hp and not hindrances:
        return
    if sum(event.kind == "lose_turn" for event in table.events) < _MOST_LOST_TURNS:
        table.emit("lose_turn", fighter.id, because=hindrances[0] if person.sheet.hp else "")
        order.end_turn(table)


def end(table: BookTable, fighter: Fighter) -> None:
    book = sheets.book_of(table)
    plays = fighter.state == "standing" and "turn_end" in book.events
    work = happen(table, fighter.id, "turn_end") if plays else None
    _wear_off(table, fighter, "end")
    if work:
        runner.settle(table, work)


def _wear_off(table: BookTable, fighter: Fighter, at: str) -> None:
    """Count down the effects that go by the start or the end of this fighter's turns."""
    fight, effects = table.require_fight(), sheets.book_of(table).effects
    if not effects:
        return
    standing = [each.id for each in fight.standing()]
    by_giver = any(effect.counts == "giver" for effect in effects.values())
    for who in standing if by_giver else [each for each in standing if each == fighter.id]:
        person, over = sheets.person_of(table, who), []
        for borne in person.sheet.effects:
            effect = effects.get(borne.name)
            if effect is None or borne.turns is None or effect.at != at:
                continue
            # A giver who has left has no more turns, so the bearer's count in their place.
            whose = borne.giver if effect.counts == "giver" and borne.giver in standing else who
            if whose == fighter.id and borne.given != fight.state.turn:
                borne.turns -= 1
                over += [borne.name] * (borne.turns < 1)
        if over:
            stage = Stage(table, Work(), runner.moment("", who))
            for name in over:
                stage.end(person, name)
            table.emit("wear_off", None, who, changes=stage.job.changes)


def may_pass(table: BookTable, fighter: Fighter) -> bool:
    """After acting, or with nothing to do. Waiting for a foe to forfeit is the core's affair."""
    fight = table.require_fight()
    if fight.state.used:
        return True
    return order.has_foe_to_strike(fight, fighter) and not queries.has_move(table, fighter)
