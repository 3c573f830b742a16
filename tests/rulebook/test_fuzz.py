"""Damaged files never crash the loader, and made-up rulebooks never break a fight."""

import random
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from engine import entering, pacing
from engine.dice import SeededDice
from engine.refusal import Refusal
from engine.rulebook import editing, model, moves, templates
from engine.rulebook.loader import load
from engine.rulebook.mistakes import Mistake, RuleFailed
from tests.rulebook.game import HEAD, Game, random_move

FILES = [*templates.texts().values()] + [
    path.read_text() for path in sorted((Path(__file__).parent / "systems").glob("*.toml"))
]
PIECES = re.compile(r"\w+|\s+|.")
ODD_VALUES = [
    "[]",
    "{}",
    '""',
    "-1",
    "0",
    "1e9",
    "true",
    "1979-05-27",
    "[[1]]",
    "[{}]",
    "{ a = {} }",
]
ODD_PIECES = ["9" * 30, "\x00", "“", "\ud800", "é", "²", '"""', "\\", "(", "d", "\n", "{", "."]


def damaged(text, rng):
    pieces, lines = PIECES.findall(text), text.split("\n")
    at, row = rng.randrange(len(pieces)), rng.randrange(len(lines))
    match rng.randrange(6):
        case 0:
            pieces[at] = rng.choice([*ODD_PIECES, ""])
        case 1 | 2:
            words = [n for n, piece in enumerate(pieces) if piece.isalnum()]
            pieces[rng.choice(words)] = pieces[rng.choice(words)]
        case 3:
            lines[row] = f"{lines[row].partition('=')[0]}= {rng.choice(ODD_VALUES)}"
            return "\n".join(lines)
        case _:
            lines[row] = rng.choice([*rng.choice(FILES).split("\n"), ""])
            return "\n".join(lines)
    return "".join(pieces)


def test_a_damaged_file_loads_or_is_explained(rounds=800, seed=1):
    rng, loaded = random.Random(seed), 0
    for _ in range(rounds):
        text = damaged(rng.choice(FILES), rng)
        try:
            load(text)
            loaded += 1
        except Mistake as mistake:
            assert 1 <= mistake.line <= text.count("\n") + 1
            assert mistake.text.isprintable()
            assert len(mistake.text) < 700
    assert rounds / 20 < loaded < rounds / 2


class Author:
    """Writes a rulebook that is sound but senseless."""

    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice

    def number(self, people):
        who = self.pick(people)
        theirs = ["%s's might", "(%s's might)d6>=4", "%s's hp", "6 / %s's might", "%s's edge"]
        plain = ["1", "2", "d4", "2d6kh1", "d3!", "dealt", "excess", "round mod 3", "foes"]
        # A division may be by 0, so it comes twice to make faults common.
        return self.pick(plain + [each % who for each in (*theirs, theirs[3])])

    def step(self, people, asks):
        who = self.pick([*people, *people, "each foe", "each ally", "everyone"])
        amount, effect = self.number(people), self.pick(["a", "b", "c"])
        steps = [f"{who} loses {amount} hp"] * 5 + [
            f"{who} gains {amount} {self.pick(['hp', 'mana', 'ward'])}",
            f"{who} gains {effect}",
            f"{who} gains {effect} with potency {amount} for d3 turns",
            f"{who} loses {effect}",
            f"{self.pick(people)}'s hp becomes {amount}",
            f"if d8 = 1: {who} {self.pick(['flees', 'is defeated'])}",
            f"{self.pick(people)} becomes the target",
            f"{people[0]} acts again",
            f"say {{{self.pick(people)}}} has {{{people[0]}'s hp}}.",
            "if d4 = 1: stop",
        ]
        return self.pick(steps + [f"ask {who} about {name}" for name in asks] * 3)

    def rule(self, people, asks=()):
        def steps():
            return (
                "["
                + ", ".join(f'"{self.step(people, asks)}"' for _ in range(self.pick([1, 2])))
                + "]"
            )

        if self.rng.random() < 0.5:
            return f"do = {steps()}\n"
        return (
            f'roll = "d6 + {self.number(people)}"\nagainst = "d6"\noutcomes = [\n'
            f'{{ when = "margin = 0", do = "roll again" }},\n'
            f'{{ when = "margin > showing(1)", do = {steps()} }},\n{{ do = {steps()} }}]\n'
        )

    def triggers(self, heading, more=()):
        text = ""
        for event in self.rng.sample(model.EVENTS, self.pick([0, 1, 3])):
            alone = event.startswith(("turn", "fight"))
            silent = event in ("turn_end", "fight_start", "fight_end", "defeat")
            people = ["bearer", *["other"] * (not alone), *more]
            text += f"[{heading}on.{event}]\n" + self.rule(people, () if silent else ["pick"])
        return text

    def some(self, *settings):
        return "".join(f"{setting}\n" for setting in settings if self.rng.random() < 0.35)

    def book(self):
        pick, both = self.pick, ["actor", "target"]
        text = f"{HEAD}[stats.might]\nmax = 4\n[numbers]\nedge = 1\n[pools.hp]\n"
        text += f'max = "{pick(["4 + might", "3 + mana"])}"\n' + self.some(
            'refill = "2 every hour"'
        )
        text += '[pools.mana]\nmax = 3\nrefill = "1 each turn"\n'
        text += '[pools.ward]\nmax = 3\nstart = 0\nprotects = "hp"\n[fight]\n'
        order = 'initiative = "d6"' + pick(["", "\ninitiative_each_round = true"])
        text += self.some('start = "ambush"', order, 'at_zero = "down"')
        text += self.some("defender_rolls = true", 'actions_per_turn = "1 + might / 2"')
        for name in "abc":
            text += f"[effects.{name}]\n" + self.some(
                f'lasts = "{pick(["2 turns", "for ever", "5 minutes"])}"',
                f'ends = "{pick(["start", "end"])} of {pick(["giver", "bearer"])}\'s turn"',
                f'ends_on = "{pick(model.EVENTS)}"',
                f'forbids = "{pick(["all", "attack"])}"',
                pick(['adds.edge = "potency"', "adds.max_hp = -3", 'sets.edge = "d4"']),
                pick(['attacks_go_to = "giver"', 'must_attack = "giver"', "stacks = 3"]),
            )
            text += self.triggers(f"effects.{name}.", ["giver"])
        text += '[actions.attack]\nroll = "d4"\ndo = "target loses roll hp"\n'
        for name in ("one", "two", "three"):
            aim = pick(["foe", "self", "anyone", "ally", "all foes", "up to 2 people"])
            text += f'[actions.{name}]\ntarget = "{aim}"\n' + self.rule(both, ["pick", "share"])
            text += self.some(pick(['cost = "2 mana"', 'cost = "2 hp"']), 'cooldown = "1 turn"')
            text += self.some('takes = "nothing"')
        text += '[questions.pick]\ntext = "Which?"\n' + self.some("secret = true")
        for name in ("left", "right"):
            text += f"[questions.pick.{name}]\n" + self.rule([*both, "chooser"])
        text += '[questions.share]\ntext = "How?"\ndivide = "d4"\namong = "everyone"\n'
        return text + self.rule(both, ["pick"]) + self.triggers("")


def interruption(game, fight, rng):
    key = rng.choice(list(game.avatars))
    return rng.choice(
        [
            (key, pacing.skip),
            (key, pacing.skip),
            (key, pacing.give_up),
            (key, pacing.remove),
            (fight.turn, lambda table, key: pacing.pass_over(table)),
            (key, entering.ask_to_join, fight, None),
            (key, entering.accept),
            (key, moves.use, "attack", [fight.turn], list(game.avatars)),
        ]
    )


def check(game, events):
    fight = game.latest
    for key, character in game.characters.items():
        view = editing.view(game.books[0], character.sheet)
        assert all(0 <= view[pool] <= view[f"max_{pool}"] for pool in ("hp", "mana", "ward"))
        assert (character.fight == fight.id) == (fight.phase != "over" and key in fight.attending())
    assert sum(event.kind == "end" for event in events) <= 1
    if fight.phase == "active":
        assert fight.fighter(fight.turn).state == "standing"
        assert not game.ruleset.is_decided(game.table(fight.turn))
        assert (fight.question is None) == (fight.state.waiting is None)
        assert game.ruleset.is_sound(fight)
    # What a receipt's checker does.
    for roll in (roll for event in events for roll in event.rolls):
        assert roll.dice == [
            game.dice.face(roll.index + n, roll.sides) for n in range(len(roll.dice))
        ]
        assert roll.total == sum(roll.dice) - sum(roll.dropped) + roll.bonus


def test_made_up_rulebooks_play_at_random(books=70, seed=1):
    rng, seen = random.Random(seed), Counter()
    for _ in range(books):
        game = Game(Author(rng).book(), **{k: {"might": rng.randint(0, 4)} for k in "wxyz"})
        game.dice = SeededDice(rng.randbytes(8), "", "", 0)
        if game.books[0].fight.ambush:
            with suppress(Refusal):
                game.use("w", "attack", "x")
        if not game.fights:
            game.begin("w", "x", "y", *"z" * (rng.random() < 0.5))
        for _ in range(40):
            if (fight := game.latest).phase == "over":
                break
            game.dice = SeededDice(rng.randbytes(8), "", "", 0)
            luck, events = rng.random(), []
            try:
                if luck < 0.1:
                    events = game.wait(rng.choice([400, 1300]))
                elif luck < 0.25:
                    events = game.play(*interruption(game, fight, rng))
                else:
                    events = game.play(*random_move(game, fight, rng))
            except Refusal as refusal:
                # What the menus offer is refused only if a formula fails, or all foes are away.
                assert (
                    luck < 0.25 or isinstance(refusal, RuleFailed) or refusal.code == "target_away"
                )
                seen[refusal.code] += 1
            game.store()
            check(game, events)
            seen.update(event.kind for event in events)
    wanted = "attack action trigger question answer down lose_turn wear_off flee fault rule_failed"
    assert set(wanted.split()) <= set(seen)
