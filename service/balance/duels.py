"""Whole duels, played by a simple stand-in for a player with seeded dice."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from engine import pacing, questions
from engine.refusal import Refusal
from engine.rulebook import moves, queries
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.model import Action, Rulebook
from engine.rulebook.state import BookSheet, BookTable
from service.balance.sandbox import FIRST, SECOND, QuickDice, Sandbox

LONGEST_FIGHT = 300
# How often a stand-in tries something else than its hardest attack.
_WHIM = 0.25
TACTICS = (
    "Each fighter heals at a third of their health or less, and never flees. Otherwise they use "
    "their hardest attack three times in four, and any other action the fourth time. They answer "
    "questions at random."
)


class Use(NamedTuple):
    """What an action is good for, on average."""

    harm: float = 0.0
    healing: float = 0.0
    flees: bool = False


@dataclass
class Tally:
    fights: int = 0
    # Of the two sheets, as they were given.
    wins: int = 0
    losses: int = 0
    challenger_wins: int = 0
    unfinished: int = 0
    clicks: int = 0
    fault: str = ""

    def note_fault(self, line: int, problem: str) -> None:
        self.fault = f"Line {line} can fail in play. {problem}"


def simulate(
    book: Rulebook,
    sheets: tuple[BookSheet, BookSheet],
    uses: Mapping[str, Use],
    most_fights: int,
    most_clicks: int,
) -> Tally:
    """The two take turns to be the challenger."""
    source, sandbox, tally = random.Random(0), Sandbox(book), Tally()
    while tally.fights < most_fights and (tally.clicks < most_clicks or tally.fights % 2):
        swapped = tally.fights % 2
        sandbox.seat(sheets[swapped], sheets[1 - swapped])
        winners = _fight(sandbox, uses, source, tally)
        tally.fights += 1
        tally.challenger_wins += winners == [FIRST]
        tally.wins += winners == [SECOND if swapped else FIRST]
        tally.losses += winners == [FIRST if swapped else SECOND]
    return tally


def _fight(
    sandbox: Sandbox, uses: Mapping[str, Use], source: random.Random, tally: Tally
) -> list[str]:
    dice = QuickDice(source)
    try:
        sandbox.begin(dice)
        for _ in range(LONGEST_FIGHT):
            table = sandbox.table(dice)
            if table.fight and table.fight.phase == "over":
                return table.fight.winners
            tally.clicks += 1
            _click(table, uses, source)
            # A rule that fails between moves refuses nothing, and only leaves this event.
            for event in table.events:
                if event.kind == "fault":
                    tally.note_fault(**event.facts)
    except RuleFailed as failure:
        tally.note_fault(failure.line, failure.problem)
    except Refusal:
        pass  # Neither has a move that the stand-in would make.
    tally.unfinished += 1
    return []


def _click(table: BookTable, uses: Mapping[str, Use], source: random.Random) -> None:
    fight = table.require_fight()
    if question := fight.question:
        if question.amount:
            questions.lapse(table)
        else:
            questions.choose(table, question.who, source.choice(list(question.options)))
        return
    key = fight.turn or FIRST
    legal = queries.legal_actions(table, key)
    # In a duel, a friendly action that is not for oneself could only help the foe.
    useful = [each for each in legal if each.hostile or each.aim.oneself]
    if not (wanted := [each for each in useful if not uses.get(each.name, Use()).flees]):
        pacing.pass_over(table) if legal else pacing.pass_turn(table, key)
        return
    action = _pick(wanted, table.sheet(key), uses, source)
    targets = queries.legal_targets(table, key, action.name)
    foes = [who for who in targets if who != key]
    moves.use(table, key, action.name, (foes if action.hostile and foes else targets)[:1])


def _pick(
    actions: list[Action], sheet: BookSheet, uses: Mapping[str, Use], source: random.Random
) -> Action:
    def use(action: Action) -> Use:
        return uses.get(action.name, Use())

    cure = max(actions, key=lambda action: use(action).healing)
    if use(cure).healing > 0 and sheet.hp * 3 <= sheet.max_hp:
        return cure
    hardest = max(actions, key=lambda action: use(action).harm)
    others = [each for each in actions if each is not hardest and use(each).healing <= 0]
    return source.choice(others) if others and source.random() < _WHIM else hardest
