"""How a rulebook hooks into the shared fight machinery."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from engine import ambush, cast, order
from engine.phrases import duration
from engine.refusal import Refusal
from engine.rulebook import directing, queries, runner, sheets, turns
from engine.rulebook.model import Rulebook
from engine.rulebook.scope import Person
from engine.rulebook.stage import LEAVING
from engine.rulebook.state import HP, BookRules, BookSheet, BookState, BookTable, Standing, Work
from engine.state import Answer, Character, Exit, Fight, Fighter, Question
from engine.table import Ruleset


class BookRuleset(Ruleset[BookSheet, BookRules, BookState]):
    """One uploaded system, in all its versions.

    Its rule changes are `{name: {"version": 3}}`, so a fight keeps its version like any rule.
    """

    sheet_type = BookSheet
    rules_type = BookRules
    state_type = BookState
    lasting = ("hp", "max_hp", "pools", "maxima", "refilling", "effects", "ready_at")

    def __init__(self, name: str, title: str, load_version: Callable[[int], Rulebook]) -> None:
        self.name, self.title = name, title
        self.book = lru_cache(maxsize=8)(load_version)

    def allows_ambush(self, rules: BookRules) -> bool:
        return self.book(rules.version).fight.ambush

    def new_sheet(self, rules: BookRules) -> BookSheet:
        return sheets.blank(self.book(rules.version))

    def reset(self, table: BookTable, character: Character[BookSheet]) -> None:
        book, sheet = sheets.book_of(table), character.sheet
        person = Person(character.avatar, sheet)
        sheet.effects, sheet.ready_at, sheet.ambushed = [], {}, False
        sheets.fit(book, person)
        for name, pool in book.pools.items():
            # A pool with a start that no fight restores, such as coins, is a possession.
            if pool.each_fight or not pool.start:
                sheets.restart(pool, person)
                sheet.refilling.pop(name, None)
        sheets.fit(book, person, keep_full=True)
        sheet.hp = sheet.max_hp

    def refresh(self, character: Character[BookSheet], rules: BookRules, now: int) -> None:
        if character.fight is None:
            character.sheet.xp = character.xp
            sheets.bring_up_to_date(self.book(rules.version), character.sheet, now)

    def check_fit(self, table: BookTable, key: str) -> None:
        book, name = sheets.book_of(table), table.name(key)
        person = queries.as_entering(book, sheets.person_of(table, key))
        if not person.sheet.hp:
            health = book.pools[HP].title
            raise Refusal("beaten", f"{name} cannot fight at 0 {health}, and must recover first.")
        for borne in person.sheet.effects:
            effect = book.effects.get(borne.name)
            if effect and "all" in effect.forbids and (borne.until or borne.lasting):
                wait = f"Wait {duration(borne.until - table.now)}." if borne.until else "Ask staff."
                raise Refusal("unfit", f"{effect.title} keeps {name} from fighting. {wait}")
        for need in book.fight.needs:
            if not need.of(person):
                reason = book.fight.why_not or f"A fighter needs: {need}."
                raise Refusal("unfit", f"{name} cannot fight now. {reason}")

    def lasting_harm(self, table: BookTable, key: str) -> str:
        book = sheets.book_of(table)
        person = queries.as_entering(book, sheets.person_of(table, key))
        sheet = person.sheet
        for borne in sheet.effects:
            # One that lasts for ever cannot be waited out, so it is for staff to release them.
            if borne.name in book.effects and (borne.until or borne.lasting):
                return f"still has {book.effects[borne.name].title}"
        for name, pool in book.pools.items():
            recovers = not pool.by_clock.drains if pool.by_clock else name == HP
            # A pool with a start is a possession, and spending it is an `obligation` instead.
            gone = not (recovers or pool.by_clock or pool.each_turn or pool.start)
            if (recovers or gone) and sheet.left(name) < sheets.starting_value(pool, person):
                return f"has lost {pool.title}" if gone else "has not recovered yet"
        return ""

    def obligation(self, table: BookTable, key: str) -> str:
        if (wait := max(table.sheet(key).ready_at.values(), default=0) - table.now) > 0:
            return f"has a cooldown for {duration(wait)} more"
        book = sheets.book_of(table)
        person = queries.as_entering(book, sheets.person_of(table, key))
        spent = {cost.pool for action in book.actions.values() for cost in action.costs}
        for name, pool in book.pools.items():
            left, start = person.sheet.left(name), sheets.starting_value(pool, person)
            start = min(start, person.sheet.most(name))
            # More is surely better only in a pool that is spent or protects. Others may be harm.
            is_asset = name == HP or name in spent or bool(pool.protects)
            if left < start or (left > start and not is_asset):
                return f"has {left:,} {pool.title} where a new character would have {start:,}"
        return ""

    def is_sound(self, fight: Fight[BookState]) -> bool:
        known, state = {fighter.id for fighter in fight.fighters}, fight.state
        if fight.phase in ("challenge", "gathering", "over"):
            return True
        entered = {fighter.id for fighter in fight.standing()} <= state.fighters.keys()
        if fight.question is None or state.waiting is None:
            return entered and fight.question is None
        blocks = self.book(self.rules_under(fight.rules)[1].version).blocks
        jobs = state.waiting.jobs + state.waiting.raised
        return (
            entered
            and fight.question.who in known
            and all(
                job.actor in known and all(frame.block in blocks for frame in job.stack)
                for job in jobs
            )
        )

    def is_beaten(self, table: BookTable, key: str) -> bool:
        if sheets.person_of(table, key).sheet.hp:
            return False
        fight = table.require_fight()
        sides = {fighter.id: fighter.side for fighter in fight.standing()}
        return not sheets.book_of(table).fight.stays_down or not any(
            sheets.person_of(table, who).sheet.hp for who in sides if sides[who] == sides[key]
        )

    def is_decided(self, table: BookTable) -> bool:
        fight = table.require_fight()
        if fight.state.settling:
            return False
        return ambush.are_settled(fight) if fight.state.ambush else super().is_decided(table)

    def on_click(self, table: BookTable, key: str) -> None:
        table.sheet(key).ambushed = False

    def on_enter(self, table: BookTable, fighter: Fighter) -> None:
        fight = table.require_fight()
        if fight.state.ambush:
            ambush.enter(fight, fighter)
        fight.state.fighters[fighter.id] = Standing(table.now)
        person = sheets.person_of(table, fighter.id)
        sheets.ready_for_fight(sheets.book_of(table), person)
        if fight.turn:
            runner.settle(table, turns.happen(table, fighter.id, "fight_start"))

    def on_start(self, table: BookTable) -> None:
        fight = table.require_fight()
        for fighter in fight.standing():
            turns.happen(table, fighter.id, "fight_start")
        if not fight.state.ambush:
            turns.roll_initiative(table)

    def on_new_round(self, table: BookTable) -> None:
        if sheets.book_of(table).fight.initiative_each_round:
            turns.roll_initiative(table)

    def stock_npcs(self, rules: BookRules) -> dict[str, dict[str, Any]]:
        return self.book(rules.version).npcs or super().stock_npcs(rules)

    def set_npc_health(self, sheet: BookSheet, hp: int) -> None:
        sheet.hp = sheet.max_hp = sheet.set_max_hp = hp

    def set_health(self, table: BookTable, fighter: Fighter, hp: int) -> None:
        directing.set_health(table, fighter, hp)

    def effects(self, table: BookTable, fighter: Fighter) -> dict[str, bool]:
        sheet, known = sheets.person_of(table, fighter.id).sheet, sheets.book_of(table).effects
        return {effect.title: sheet.borne(name) is not None for name, effect in known.items()}

    def set_effect(self, table: BookTable, fighter: Fighter, name: str, on: bool) -> None:
        directing.set_effect(table, fighter, name, on)

    def may_pass(self, table: BookTable, fighter: Fighter) -> bool:
        return turns.may_pass(table, fighter)

    def on_answer(self, table: BookTable, question: Question, answer: Answer) -> None:
        state = table.require_fight().state
        work, state.waiting = state.waiting, None
        if work:
            turns.carry_on(table, work, not answer.by_default, (question, answer))

    def on_turn_start(self, table: BookTable, fighter: Fighter) -> None:
        turns.begin(table, fighter)

    def on_turn_end(self, table: BookTable, fighter: Fighter) -> None:
        turns.end(table, fighter)

    def on_out(self, table: BookTable, fighter: Fighter, how: Exit, by: str | None) -> None:
        fight, work = table.require_fight(), Work()
        if fighter.id not in fight.state.fighters:
            return
        if waiting := fight.state.waiting:
            # Drop their jobs from the move that awaits an answer. Those would never be played, and
            # would keep their key in the fight if they were erased.
            waiting.jobs[1:] = [job for job in waiting.jobs[1:] if job.actor != fighter.id]
            waiting.raised = [job for job in waiting.raised if job.actor != fighter.id]
        victor = _victor_over(fight, fighter)
        if how in ("defeated", "yielded"):
            work = turns.happen(table, fighter.id, *LEAVING, other=by or victor)
        elif how == "fled":
            work = turns.happen(table, fighter.id, "fight_end")
        elif how == "forfeited" and victor and _may_be_harmed_for_good(table, fighter):
            cast.hold_forfeit(table, fighter.id, fight.avatar_of(victor))
        _leave(table, fighter)
        # When several leave together, the `settle` that is removing them finishes the job.
        if work.fallen or work.leaving or not fight.state.settling:
            runner.settle(table, work)

    def on_end(self, table: BookTable) -> None:
        fight = table.require_fight()
        fight.state.waiting = None
        entered = [fighter for fighter in fight.standing() if fighter.id in fight.state.fighters]
        for fighter in entered:
            turns.happen(table, fighter.id, "fight_end")
        for fighter in entered:
            _leave(table, fighter)

    def on_forfeit_confirmed(self, table: BookTable, key: str, by: str) -> None:
        table.require_out_of_fights(key)
        turns.happen(table, key, *LEAVING, other=by)


def _may_be_harmed_for_good(table: BookTable, fighter: Fighter) -> bool:
    has_rules = bool(sheets.book_of(table).events & {*LEAVING})
    return has_rules and not (fighter.npc or table.require_fight().practice)


def _victor_over(fight: Fight[BookState], loser: Fighter) -> str | None:
    """Whoever last hurt them, if still standing; otherwise their first foe who is."""
    foes = [fighter.id for fighter in order.foes(fight, loser)]
    last = fight.state.fighters[loser.id].hurt_by
    return last if last in foes else next(iter(foes), None)


def _leave(table: BookTable, fighter: Fighter) -> None:
    """Drop what ends with the fight, and start the clocks, which stood still during it."""
    book, person = sheets.book_of(table), sheets.person_of(table, fighter.id)
    sheet = person.sheet
    sheet.effects = [borne for borne in sheet.effects if borne.until or borne.lasting]
    for borne in sheet.effects:
        borne.giver = None
    sheets.fit(book, person)
    held = table.now - table.require_fight().state.fighters[fighter.id].entered
    sheet.refilling = {name: min(at + held, table.now) for name, at in sheet.refilling.items()}
    sheets.resume_clocks(book, person, table.now)
