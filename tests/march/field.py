"""A mission on the engine alone. Bob and Amy fight for the Allies, Hans for the Axis."""

from engine.march import combat, directing, forces, missions, phases, soldiers, vehicles
from engine.march.ruleset import RULESET
from tests.support.arena import Arena
from tests.support.dice import ScriptedDice


class _Dice(ScriptedDice):
    """While the field is being set up, every die shows 1: a rifleman has 10 clips."""

    setting_up = False

    def face(self, index, sides):
        return 1 if self.setting_up and not self.faces else super().face(index, sides)


class Field(Arena):
    def __init__(self, *, trusted=True, rules=None, dice=None, **players):
        """`players` gives each soldier's kit. With Hans in it, call `begin`."""
        players = players or {"bob": "rifleman"}
        super().__init__(
            RULESET, "gm", *players, rules={"march": rules or {}}, dice=dice or _Dice()
        )
        self.trusted = trusted
        for key, kit in players.items():
            self.play(key, soldiers.choose_kit, kit)
        self.open(*players)

    def open(self, *players):
        self.play("gm", missions.open_mission, "Dawn", self.trusted)
        for key in players:
            self.join(key, "Axis" if key == "hans" else "Allies")

    def set_up(self, key, move, *args, **options):
        self.dice.setting_up = True
        try:
            return self.play(key, move, *args, **options)
        finally:
            self.dice.setting_up = False

    def join(self, key, side):
        return self.set_up(key, lambda table, key: missions.join(table, key, self.mission, side))

    def begin(self):
        """The Allies win the initiative."""
        self.play("gm", phases.begin, dice=[20, 1])
        return self

    @property
    def mission(self):
        return self.fight_of("gm")

    def unit(self, who):
        return self.mission.state.units[who]

    def hp(self, who):
        return self.sheet(who).hp if who in self.characters else self.unit(who).hp

    def spawn(self, kind, number=None, side="Enemy"):
        return first(self.set_up("gm", forces.spawn, kind, number, side), "spawn").target

    def arm(self, key, kind, *, trained=False):
        """Put a soldier in a vehicle, or behind a gun. Returns its id."""
        row = self.rules.units[kind]
        if row.mobile:
            return first(self.set_up("gm", vehicles.lend, key, kind), "board").target
        gun = self.spawn(kind, side=self.mission.fighter(key).side)
        self.play(key, vehicles.board, gun)
        if trained and row.training:
            self.play("gm", vehicles.train, key, row.training)
        return gun

    def set(self, who, number, value):
        return self.play("gm", directing.correct, who, number, value)

    def fire(self, key, target, *dice, weapon=None, moving=False):
        """The events of an attack by a player, or by the GM with an NPC."""
        actor, npc = (key, None) if key in self.characters else ("gm", key)
        return self.play(actor, combat.attack, target, weapon, moving, npc, dice=dice)

    def shot(self, *args, **options):
        return first(self.fire(*args, **options), "attack")

    def refused(self, key, target, weapon=None, moving=False):
        actor, npc = (key, None) if key in self.characters else ("gm", key)
        return self.refusal(actor, combat.attack, target, weapon, moving, npc)

    def next(self):
        return self.play("gm", phases.end_phase)


def duel(bob="rifleman", **options):
    return Field(bob=bob, hans="rifleman", **options)


def first(events, kind):
    return next(event for event in events if event.kind == kind)


def kinds(events):
    return [event.kind for event in events]


def bonuses(event):
    return event.rolls[0].bonus, event.rolls[1].bonus
