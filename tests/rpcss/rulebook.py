"""The rulebook's table, typed out apart from the engine's, and an arena to play it in."""

from engine.rpcss import combat, posts, recovery, wounds
from engine.rpcss.ruleset import RULESET
from tests.rpcss.cast import HIT
from tests.support.arena import Arena

# Attack bonus, defence bonus, G.W.B. and HP. Every roll is 3d6.
TABLE = {
    "foundling": (-2, 0, 4, 2),
    "agent-warlord": (2, 1, 0, 3),
    "agent-coin-master": (0, 1, 0, 3),
    "agent-spy-master": (1, 2, 0, 3),
    "agent-diplomat": (1, 0, 0, 3),
    "head-warlord": (3, 2, 1, 3),
    "head-coin-master": (1, 2, 1, 3),
    "head-spy-master": (2, 3, 1, 3),
    "head-diplomat": (2, 1, 2, 4),
}


class Court(Arena):
    """`Court(bob="head-warlord")`: everyone in one faction, near each other, at full health."""

    def __init__(self, rules=None, dice=None, faction="Ravens", **roles):
        super().__init__(RULESET, *roles, rules={"rpcss": rules or {}}, dice=dice)
        for key, role in roles.items():
            self.play(key, posts.assign, role, faction, False)
            self.set_hp(key, self.sheet(key).max_hp)

    def set_hp(self, key, hp):
        recovery.set_hp(self.sheet(key), hp, self.rules, self.now)

    def attack(self, key, target, dice=()):
        return self.play(key, combat.attack, target, self.avatars, dice=dice)

    def cannot_attack(self, key, target):
        return self.refusal(key, combat.attack, target, self.avatars)

    def click(self, key):
        self.play(key, lambda table, key: None)

    def beat(self, winner, loser, wound=()):
        self.click(loser)
        self.set_hp(loser, 1)
        events = self.attack(winner, loser, HIT)
        return self.play(winner, wounds.wound, loser, dice=wound) if wound else events

    def line(self, track="warlord"):
        line = posts.line_of(self.table(), "Ravens", track)
        return line.head, line.agents


def faces(total, sides):
    """Three faces that add up to `total`."""
    first = min(sides, total - 2)
    second = min(sides, total - first - 1)
    return first, second, total - first - second


def kinds(events):
    return [event.kind for event in events]
