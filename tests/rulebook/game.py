"""A rulebook at an arena, and random play under one."""

import json
from pathlib import Path

import msgspec

from engine import entering, pacing, questions
from engine.rulebook import editing, moves, queries
from engine.rulebook.loader import load
from engine.rulebook.ruleset import BookRuleset
from engine.rulebook.state import BookSheet, BookState
from engine.state import Character, Fight
from tests.support.arena import Arena

HEAD = 'format = 1\ntitle = "Test"\n'


def system(name):
    return (Path(__file__).parent / "systems" / f"{name}.toml").read_text()


class Game(Arena):
    """`Game(text, "ann", "bob")`. Sheets are set as staff would: `ann={"level": 3}`."""

    def __init__(self, file, *names, dice=None, **sheets):
        self.books = [load(file) if isinstance(file, str) else file]
        ruleset = BookRuleset("ours", "Ours", lambda version: self.books[version - 1])
        super().__init__(ruleset, *dict.fromkeys([*names, *sheets]), dice=dice)
        for key, changes in sheets.items():
            self.edit(key, **changes)

    def publish(self, text):
        self.books.append(load(text))
        self.rule_changes = json.dumps({"ours": {"version": len(self.books)}})

    def edit(self, key, **changes):
        editing.edit(self.table(key), key, changes)

    def begin(self, challenger, *opponents, dice=()):
        self.play(challenger, entering.challenge, opponents)
        for key in opponents[:-1]:
            self.play(key, entering.accept)
        return self.play(opponents[-1], entering.accept, dice=dice)

    def join(self, key, ally):
        fight = self.fight_of(ally)
        self.play(key, entering.ask_to_join, fight, ally)
        for fighter in fight.standing():
            if entering.requests_for(fight, fighter.id):
                self.play(fighter.id, entering.accept)

    def use(self, key, action, *targets, dice=()):
        return self.play(key, moves.use, action, targets, near=list(self.avatars), dice=dice)

    def refused(self, key, action, *targets):
        return self.refusal(key, moves.use, action, targets, near=list(self.avatars))

    def answer(self, key, answer, dice=()):
        move = questions.choose if isinstance(answer, str) else questions.divide
        return self.play(key, move, answer, dice=dice)

    def legal(self, key):
        return [a.name for a in queries.legal_actions(self.table(key), key, list(self.avatars))]

    def view(self, key):
        return editing.view(self.books[-1], self.sheet(key))

    def hp(self, *keys):
        found = [self.sheet(key).hp for key in keys]
        return found if len(keys) > 1 else found[0]

    def effects(self, key):
        return [borne.name for borne in self.sheet(key).effects]

    @property
    def latest(self):
        return list(self.fights.values())[-1]

    def store(self):
        """Put everything through JSON, as the service does between requests."""
        for held, kind in (
            (self.characters, Character[BookSheet]),
            (self.fights, Fight[BookState]),
        ):
            for key, value in held.items():
                held[key] = msgspec.json.decode(msgspec.json.encode(value), type=kind)


def click(arena, key, move, *args):
    """Like `Arena.play`, but quicker, for moves that are not expected to be refused."""
    table = arena.table(key)
    pacing.click(table, key)
    move(table, key, *args)
    return table.events


def kinds(events):
    return [event.kind for event in events]


def lines(events):
    return [line for event in events for line in event.facts.get("lines", ())]


def random_move(game, fight, rng):
    """Who acts next, and a move that the queries say is legal, as a menu would offer it."""
    if question := fight.question:
        if not question.amount:
            return question.who, questions.choose, rng.choice(list(question.options))
        picks = rng.choices(question.among, k=2)
        shares = dict.fromkeys(picks, 0)
        shares[picks[0]] += (first := rng.randint(0, question.amount))
        shares[picks[1]] += question.amount - first
        return question.who, questions.divide, shares
    key = fight.turn
    table = game.table(key)
    if not (actions := queries.legal_actions(table, key)):
        return key, pacing.pass_turn
    action = rng.choice(actions)
    targets = queries.legal_targets(table, key, action.name)
    picked = rng.sample(targets, rng.randint(1, min(len(targets), action.aim.most or 1)))
    return key, moves.use, action.name, picked if action.aim.picks else ()
