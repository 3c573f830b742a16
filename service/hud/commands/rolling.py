"""Free rolls: any dice, in or out of a fight."""

import re
from typing import Any

from engine import notation
from engine.notation import Notation, Outcome
from engine.phrases import listing
from engine.refusal import Refusal
from service.play import roll_wording
from service.play.command import Commands, split_verb
from service.play.context import AnyContext
from service.play.menus import Button

MAX_LABEL = 100
_SIGNED_NUMBER = re.compile(r"(?<!\S)[-+][0-9]+")

SPELLINGS = {
    "3d6+2 to climb": "dice, a bonus and a label",
    "d20+5 adv": "advantage, or dis for disadvantage",
    "4d6kh3": "keep the highest 3, or kl for the lowest",
    "3d6!": "each 6 adds another die",
    "4d6r1": "roll each 1 again, or ro1 for once only",
    "5d10>=8": "count the dice that show 8 or more",
    "d20+5>=15": "say whether the total is 15 or more",
    "4dF+1": "Fate dice",
    "(2d6+1)*2": "brackets, times, and / to divide",
    "6x 4d6kh3": "the same roll 6 times",
    "d20 # my +1 sword": "all after a # is a label",
}

commands = Commands()


@commands.add(
    "roll [dice] [label]",
    "roll dice, such as 3d6+2 or d20 to pick the lock. See also: roll help",
    aliases=("r",),
)
def roll(context: AnyContext, rest: str) -> None:
    _roll(context, rest, audience=None)


@commands.add(
    "secret [dice] [label]", "roll where only you, and the GM of your scene, see the result"
)
def secret(context: AnyContext, rest: str) -> None:
    fight = context.table.fight
    gm = [fight.judge] if fight and fight.judge and fight.judge != context.me else []
    verb, after = split_verb(rest)
    _roll(context, after if verb == "roll" else rest, audience=[context.me, *gm])


def _roll(context: AnyContext, rest: str, audience: list[str] | None) -> None:
    if rest.casefold() in ("help", "?"):
        show_spellings(context)
        return
    table = context.table
    wanted = read_dice(context, rest)
    if audience is None:
        throw(context, wanted)
    else:
        # At a table of its own, so that the fight's page does not even show that it happened.
        apart = context.action.secret_table(context.system)
        outcome = wanted.outcome(apart.dice, context.me)
        event = apart.emit(
            "roll", context.me, None, outcome.rolls, audience, **_facts(wanted, outcome)
        )
        readers = listing(map(table.name, audience))
        event.text = f"Secret, for {readers} only: {roll_wording.free_roll(table, event)}"
    _explain_strict_tests(context, wanted)
    if "#" not in rest and (signed := _SIGNED_NUMBER.search(wanted.label)):
        context.tell(
            f"The {signed[0]} in your label was not counted. A bonus goes next to the dice, "
            f"as in d20{signed[0]}."
        )


def read_dice(context: AnyContext, text: str) -> Notation:
    wanted = notation.parse(text, context.system.default_roll(context.table))
    if len(wanted.label) > MAX_LABEL:
        raise Refusal("label_too_long", f"A label is at most {MAX_LABEL} characters. Shorten it.")
    return wanted


def throw(context: AnyContext, wanted: Notation) -> int:
    """Roll in the open, and give the total."""
    outcome = wanted.outcome(context.table.dice, context.me)
    context.table.emit("roll", context.me, rolls=outcome.rolls, **_facts(wanted, outcome))
    return outcome.total


def _facts(wanted: Notation, outcome: Outcome) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "notation": str(wanted),
        "label": wanted.label,
        "signs": [group.sign for group in wanted.groups] * wanted.repeats,
        "modifier": wanted.bonus,
        "total": outcome.total,
    }
    if wanted.repeats > 1:
        facts["totals"] = [result.total for result in outcome.results]
    return facts


def _explain_strict_tests(context: AnyContext, wanted: Notation) -> None:
    """Roll20 reads `>7` as 7 or more, so its users must be told that we do not."""
    for group in wanted.groups:
        agains = [again.faces for again in (group.reroll, group.explode) if again]
        for symbol, number in filter(None, [group.target, group.failure, *agains]):
            if symbol in ("<", ">"):
                note = (
                    f"{symbol}{number} leaves out {number} itself. {symbol}={number} takes it in."
                )
                context.tell(f"Here {roll_wording.for_chat(note)}")
                return


def show_spellings(context: AnyContext) -> None:
    lines = [f"{context.system.typed(f'roll {dice}')}: {does}" for dice, does in SPELLINGS.items()]
    context.tell_pages(lines, "help roll")


@commands.add("dice", "", button="Roll…")
def dice(context: AnyContext, rest: str) -> None:
    if rest.casefold() == "other":
        context.ask("roll", "Which dice? For example: 3d6+2, or d20 to pick the lock")
    elif rest.casefold() == "secret":
        context.ask("secret", "Which dice, for you and your scene's GM alone? For example: d20")
    elif rest:
        roll(context, rest)
    else:
        usual = [context.system.default_roll(context.table), "d6", "2d6", "d20", "d100"]
        buttons = [Button(name, f"roll {name}") for name in dict.fromkeys(usual)]
        buttons += [Button("Other…", "dice other"), Button("Examples", "help roll")]
        buttons += [Button("Secret", "secret"), Button("Secret, other…", "dice secret")]
        context.show("Roll which dice?", buttons, "dice")
