"""The RP Tools sheet and its two moves."""

from typing import Any

from msgspec import Struct

from engine import entering, order, questions
from engine.phrases import duration
from engine.refusal import Refusal
from engine.rptools.rules import MAX_LEVEL, RpToolsRules
from engine.state import Answer, Character, Exit, Fighter, Question, Sheet
from engine.table import Ruleset, Table


class RpToolsSheet(Sheet):
    level: int = 1
    rest_until: int = 0
    # While XP decides their level, the one that was set before. It returns if the table is dropped.
    set_level: int | None = None


class RpToolsState(Struct):
    """The post order is all that an RP Tools fight needs."""


RpToolsTable = Table[RpToolsSheet, RpToolsRules, RpToolsState]


class RpTools(Ruleset[RpToolsSheet, RpToolsRules, RpToolsState]):
    name = "rptools"
    title = "RP Tools"
    sheet_type = RpToolsSheet
    rules_type = RpToolsRules
    state_type = RpToolsState
    # Hearts are full at the start of every fight anyway.
    lasting = ("rest_until",)
    adds_marks = True

    def stock_npcs(self, rules: RpToolsRules) -> dict[str, dict[str, Any]]:
        return {"Thug": {"hp": 1}, "Guard": {}, "Veteran": {"level": 100}, "Boss": {"level": 250}}

    def new_sheet(self, rules: RpToolsRules) -> RpToolsSheet:
        return RpToolsSheet(rules.hearts_at(1), rules.hearts_at(1))

    def reset(self, table: RpToolsTable, character: Character[RpToolsSheet]) -> None:
        character.sheet.hp, character.sheet.rest_until = character.sheet.max_hp, 0

    def refresh(self, character: Character[RpToolsSheet], rules: RpToolsRules, now: int) -> None:
        if character.fight is None:
            sheet = character.sheet
            level = sheet.set_level or sheet.level
            sheet.set_level = level if rules.levels_follow_xp else None
            apply_level(sheet, rules.level_at(character.xp) if sheet.set_level else level, rules)

    def lasting_harm(self, table: RpToolsTable, key: str) -> str:
        return "is resting after a defeat" if table.sheet(key).rest_until > table.now else ""

    def check_fit(self, table: RpToolsTable, key: str) -> None:
        if (wait := table.sheet(key).rest_until - table.now) > 0:
            raise Refusal(
                "resting", f"{table.name(key)} is resting after a defeat. Wait {duration(wait)}."
            )

    def on_enter(self, table: RpToolsTable, fighter: Fighter) -> None:
        sheet = table.sheet(fighter.id)
        sheet.hp = sheet.max_hp = table.rules.hearts_at(sheet.level)

    def on_out(self, table: RpToolsTable, fighter: Fighter, how: Exit, by: str | None) -> None:
        if how != "removed" and table.rules.rest_seconds:
            table.sheet(fighter.id).rest_until = table.now + table.rules.rest_seconds

    def on_answer(self, table: RpToolsTable, question: Question, answer: Answer) -> None:
        standing = {fighter.id: fighter for fighter in table.require_fight().standing()}
        if question.by in standing and question.who in standing:
            _strike(table, standing[question.by], standing[question.who])
        else:
            order.restart_turn_clock(table)


RULESET = RpTools()


def apply_level(sheet: RpToolsSheet, level: int, rules: RpToolsRules) -> None:
    """An unhurt sheet stays unhurt; a hurt one is not healed."""
    hearts = rules.hearts_at(level)
    sheet.hp = hearts if sheet.hp == sheet.max_hp else min(sheet.hp, hearts)
    sheet.level, sheet.max_hp = level, hearts


def require_own_level(table: RpToolsTable, key: str) -> None:
    """Refuse unless this player may set their own level now."""
    if table.rules.levels_follow_xp:
        raise Refusal("staff_only", "XP decides levels here. Staff and game masters award it.")
    if table.rules.staff_set_levels:
        raise Refusal("staff_only", "Staff set levels here. Ask one of them.")
    entering.require_free(table, key)


def set_level(table: RpToolsTable, key: str, level: int) -> None:
    require_own_level(table, key)
    if not 1 <= level <= MAX_LEVEL:
        raise Refusal("bad_level", f"A level is from 1 to {MAX_LEVEL}, so it cannot be {level}.")
    sheet = table.sheet(key)
    before = sheet.level
    apply_level(sheet, level, table.rules)
    table.emit("level", key, level=level, before=before, max_hp=sheet.max_hp)


def attack(table: RpToolsTable, key: str, target_id: str) -> None:
    attacker = order.require_turn(table, key)
    target = order.require_target(table, attacker, target_id)
    if table.rules.defender_rolls:
        until = table.now + table.rules.defence_seconds
        questions.ask(table, questions.defence(attacker.id, target.id, until))
    else:
        _strike(table, attacker, target)


def _strike(table: RpToolsTable, attacker: Fighter, target: Fighter) -> None:
    """Roll both sides until they differ. The event lists every pair, ties first."""
    pool = table.rules.dice
    rolls = []
    while True:
        strike = table.dice.roll(attacker.id, pool.dice, pool.sides, pool.bonus + attacker.bonus)
        guard = table.dice.roll(target.id, pool.dice, pool.sides, pool.bonus + target.bonus)
        rolls += [strike, guard]
        if strike.total != guard.total:
            break
    hit = strike.total > guard.total
    sheet = table.sheet(target.id)
    if hit:
        sheet.hp = max(0, sheet.hp - table.rules.hearts_per_hit)
    table.emit("attack", attacker.id, target.id, rolls, hit=hit, hp=sheet.hp, max_hp=sheet.max_hp)
    if sheet.hp == 0:
        order.take_out(table, target, "defeated", attacker.id)
    order.end_turn(table)
