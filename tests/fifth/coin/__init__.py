"""Coin Toss, a rule system with none of the optional parts. Heads is a hit, and two hits win.

It stands for a system that someone else wrote against the first release, so it must keep
importing from these paths even when the modules behind them move.
"""

from typing import Annotated, ClassVar

from marshmallow import Schema
from msgspec import Struct
from service.hud.command import Commands
from service.systems.base import System
from service.validation import Whole

from engine import order
from engine.rules import Rules, within
from engine.state import Sheet
from engine.table import Ruleset
from service.systems import fight_commands

HEADS = 2


class CoinRules(Rules, frozen=True):
    lives: Annotated[int, within(1, 9, "Lives at the start of a fight")] = 2


class CoinState(Struct):
    pass


class Coin(Ruleset[Sheet, CoinRules, CoinState]):
    name = "coin"
    title = "Coin Toss"
    sheet_type = Sheet
    rules_type = CoinRules
    state_type = CoinState

    def new_sheet(self, rules):
        return Sheet(rules.lives, rules.lives)

    def reset(self, table, character):
        character.sheet.hp = character.sheet.max_hp

    def on_enter(self, table, fighter):
        sheet = table.sheet(fighter.id)
        sheet.hp = sheet.max_hp = table.rules.lives


def toss(table, key, target_id):
    attacker = order.require_turn(table, key)
    target = order.require_target(table, attacker, target_id)
    roll, sheet = table.dice.roll(attacker.id, 1, 2), table.sheet(target.id)
    hit = roll.total == HEADS
    sheet.hp = max(0, sheet.hp - hit)
    table.emit("attack", attacker.id, target.id, [roll], hit=hit, hp=sheet.hp)
    if sheet.hp == 0:
        order.take_out(table, target, "defeated", attacker.id)
    order.end_turn(table)


own_commands = Commands()


@own_commands.add(
    "attack [WHO]",
    "toss the coin",
    button="Attack",
    when=lambda context: bool(fight_commands.open_targets(context)),
)
def attack(context, rest):
    if target := fight_commands.choose_target(context, rest, "attack"):
        toss(context.table, context.me, target)


def word_attack(table, event):
    side = "heads" if event.facts["hit"] else "tails"
    return f"{table.name(event.actor)} tosses {side} at {table.name(event.target)}."


class CoinSheetSchema(Schema):
    hp = Whole(0, 9, metadata={"description": "Lives left"})


class CoinSystem(System[Sheet, CoinRules, CoinState]):
    ruleset = Coin()
    commands = Commands(
        own_commands, fight_commands.challenges, fight_commands.joining, fight_commands.in_fight
    )
    script = "coin_toss.lsl"
    channel = 55
    sheet_schema = CoinSheetSchema
    wordings: ClassVar = {"attack": word_attack}

    def health(self, table, who):
        sheet = table.sheet(who)
        return f"{sheet.hp}/{sheet.max_hp} lives"

    def summary(self, table, who):
        return self.health(table, who)


SYSTEM = CoinSystem()
