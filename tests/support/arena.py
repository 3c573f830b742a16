"""The engine on its own, without the service: a world in memory, a clock and scripted dice."""

import copy
import json

from engine import pacing
from engine.refusal import Refusal
from engine.rules import rules_in_force
from engine.state import Avatar, Character
from engine.table import Table
from tests.support.dice import ScriptedDice

REGION = "Mauve"


class Arena:
    """`arena.play("bob", combat.attack, "susan", dice=[6, 6, 1, 1])` makes one move as Bob."""

    def __init__(self, ruleset, *names, rules=None, dice=None):
        self.ruleset = ruleset
        self.rule_changes = json.dumps(rules or {})
        self.now = 1_000_000
        self.dice = dice or ScriptedDice()
        self.avatars, self.characters, self.fights, self.ledgers = {}, {}, {}, {}
        self.events = []
        for name in names:
            self.add(name)

    @property
    def rules(self):
        return rules_in_force(self.rule_changes, self.ruleset.name, self.ruleset.rules_type)[1]

    def add(self, key, region=REGION):
        self.avatars[key] = Avatar(key=key, username=key, name=key.capitalize(), region=region)
        self.characters[key] = Character(avatar=key, sheet=self.ruleset.new_sheet(self.rules))

    def avatar(self, key):
        return self.avatars.get(key)

    def character(self, key):
        character = self.characters.get(key)
        if character and key not in self._refreshed:
            self._refreshed.add(key)
            self.ruleset.refresh(character, self.rules, self.now)
        return character

    def fight(self, fight_id):
        return self.fights.get(fight_id)

    def ledger(self, name, ledger_type):
        return self.ledgers.setdefault(name, ledger_type())

    def new_fight_id(self):
        return f"fight{len(self.fights) + 1}"

    def add_fight(self, fight):
        self.fights[fight.id] = fight

    def table(self, key=None):
        self._refreshed = set()
        table = Table(self.ruleset, self, self.dice, self.now, self.rule_changes)
        if key and (fight := table.fight_of(key)):
            table.sit(fight)
        return table

    def sheet(self, key):
        return self.table().sheet(key)

    def fight_of(self, key):
        return self.table().fight_of(key)

    def play(self, key, move, *args, dice=(), **options):
        """Returns the move's events. A refusal leaves everything as it was, as in the service."""
        if dice:
            self.dice.load(*dice)
        saved = copy.deepcopy((self.characters, self.fights, self.ledgers))
        table = self.table(key)
        try:
            pacing.click(table, key)
            move(table, key, *args, **options)
        except Refusal:
            self.characters, self.fights, self.ledgers = saved
            raise
        assert not getattr(self.dice, "faces", None), "scripted dice were left unrolled"
        self.events += table.events
        return table.events

    def refusal(self, key, move, *args, **options):
        """The code with which a move is refused."""
        try:
            self.play(key, move, *args, **options)
        except Refusal as refusal:
            return refusal.code
        raise AssertionError("the move was allowed")

    def wait(self, seconds):
        """Let time pass. Returns the events of whatever lapsed."""
        self.now += seconds
        events = []
        for fight in list(self.fights.values()):
            if fight.phase != "over":
                table = self.table()
                table.sit(fight)
                pacing.catch_up(table)
                events += table.events
        self.events += events
        return events
