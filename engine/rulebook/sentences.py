"""Reads the short sentences of a rulebook: steps, lines, lengths of time, costs and targets."""

import re
from typing import Any

from engine.rulebook import limits, slips, step_model
from engine.rulebook.formulas import formula
from engine.rulebook.mistakes import mend, quoted, unknown
from engine.rulebook.model import Aim, Cost, Refill
from engine.rulebook.scope import Formula
from engine.rulebook.section import folded, safe_text
from engine.rulebook.source import Place
from engine.rulebook.step_model import Blank, Line, Span, Step, Who
from engine.rulebook.vocabulary import ROLES, Context, Vocabulary, role_of
from engine.rules import DAY, HOUR, MINUTE

# Besides names of the author's own, `let` may set these.
SETTABLE = ("roll", "against", "amount")
LET = re.compile(r"(?:if [^:]+: ?)?let (\w+) ?= ?(.+)")

_SECONDS = {"second": 1, "minute": MINUTE, "hour": HOUR, "day": DAY, "week": 7 * DAY}
_SHORT_TIMES = {"sec": "second", "min": "minute", "hr": "hour"}
_SHORT_TIME = re.compile(rf"(?<=[ 0-9]) ?({'|'.join([*_SHORT_TIMES, *_SECONDS, 'turn'])})(s?)$")
_SPAN = re.compile(rf"(?:(.+) )?(turn|round|{'|'.join(_SECONDS)})s?")
_BRACES = re.compile(r"\{([^{}]*)\}")
_GROUPS: dict[str, Any] = {"each ally": "allies", "each foe": "foes", "everyone": "everyone"}
_AMONG: dict[str, Any] = {"allies and self": "side"} | {name: name for name in _GROUPS.values()}
# For each kind of target, whether it covers foes, allies and oneself.
_AIMS = {
    "foe": (True, False, False),
    "ally": (False, True, False),
    "ally or self": (False, True, True),
    "self": (False, False, True),
    "anyone else": (True, True, False),
    "anyone": (True, True, True),
}
_SEVERAL = {
    "foes": "foe",
    "allies": "ally",
    "allies or self": "ally or self",
    "allies and self": "ally or self",
    "others": "anyone else",
    "people": "anyone",
}


def aim(text: str, place: Place) -> Aim:
    text = folded(text)
    if text in _AIMS:
        return Aim(text, *_AIMS[text], 1)
    several = re.fullmatch(r"(?:all|up to ([0-9]{1,9})) (.+)", text)
    if several is None or several[2] not in _SEVERAL:
        known = [*_AIMS, "up to 3 foes", "up to 3 allies or self", "all foes", "all allies"]
        raise place.mistake(f"The target cannot be {quoted(text)}. {mend(text, known)}")
    most = int(several[1]) if several[1] else None
    if most is not None and not 1 <= most <= limits.TARGETS:
        raise place.mistake(f"An action has from 1 to {limits.TARGETS} targets.")
    return Aim(text, *_AIMS[_SEVERAL[several[2]]], most)


def among(text: str, place: Place) -> Who:
    if folded(text) not in _AMONG:
        raise place.mistake(f"'among' cannot be {quoted(text)}. {mend(text, _AMONG)}")
    return Who("actor", _AMONG[folded(text)])


def _spelt_out(time: str) -> str:
    """`30mins` is `30 minutes`."""
    return _SHORT_TIME.sub(lambda m: f" {_SHORT_TIMES.get(m[1], m[1])}{m[2]}", folded(time))


def wait(text: str, place: Place) -> int:
    found = re.fullmatch(r"([0-9]{1,9}) (second|minute|hour)s?", _spelt_out(text))
    seconds = int(found[1]) * _SECONDS[found[2]] if found else 0
    if not 10 <= seconds <= limits.WAIT_SECONDS:
        raise place.mistake('A wait is from "10 seconds" to "1 hour", such as "5 minutes".')
    return seconds


class Sentences:
    """Reads what stands at one place, with the names that make sense there."""

    def __init__(self, place: Place, words: Vocabulary, context: Context) -> None:
        self.place, self.words, self.context = place, words, context

    def formula(self, value: Any) -> Formula:
        return formula(value, self.place, self.words, self.context)

    def span(self, written: object) -> Span:
        text = " ".join(_spelt_out(str(written)).split())
        if re.fullmatch(r"once (a|per|each) fight", text):
            text = "the fight"
        if text in ("the fight", "for ever", "forever", "ever"):
            return Span(text, "fight" if text == "the fight" else "ever")
        if not (found := _SPAN.fullmatch(text)):
            raise self.place.mistake(
                f'{quoted(text)} is no length of time. Write it like "2 turns", "10 minutes", '
                '"3 days", "the fight" or "for ever".'
            )
        count, scale = self.formula(found[1] or 1), _SECONDS.get(found[2], 1)
        most = limits.SECONDS // scale if found[2] in _SECONDS else limits.TURNS
        if count.text.isdigit() and not 1 <= int(count.text) <= most:
            raise self.place.mistake(f"That must be from 1 to {most:,} {found[2]}s.")
        return Span(text, "seconds" if found[2] in _SECONDS else "turns", count, scale)

    def cost(self, text: str) -> Cost:
        amount, pool = self._amount_and_pool(folded(text))
        if not amount:
            raise self.place.mistake('A cost is an amount and a pool, such as "2 mana".')
        return Cost(self.words.require(pool, "pool", self.place), self.formula(amount))

    def _amount_and_pool(self, text: str) -> tuple[str, str]:
        """As in `2 mana`, `2mana`, or `2 fate points` for the pool fate_points."""
        for pool in sorted(self.words.all("pool"), key=len, reverse=True):
            if found := re.fullmatch(rf"(.+ |[0-9]+){pool.replace('_', '[_ ]')}", text):
                return found[1].strip(), pool
        amount, _, pool = text.rpartition(" ")
        return amount, pool

    def refill(self, text: str) -> Refill:
        """One by the turn or by the clock."""
        found = re.fullmatch(r"(?:(.+) )?(?:each|every) (.+)", text)
        every = self.span(found[2]) if found and found[2] not in ("turn", "fight") else None
        if not found or found[2] == "fight" or (every and every.unit != "seconds"):
            raise self.place.mistake(
                f'A refill cannot be {quoted(text)}. Write it like "each fight", "each turn", '
                '"2 each turn", "every day", "1 every 6 hours" or "never".'
            )
        return Refill(text, self.formula(found[1]) if found[1] else None, every)

    def line(self, text: str) -> Line:
        text = " ".join(text.split())
        safe_text(text, self.place, limits.SAY_LENGTH, _BRACES.sub("{}", text))
        pieces = _BRACES.split(text)
        if any("{" in piece or "}" in piece for piece in pieces[::2]):
            raise self.place.mistake("The braces do not pair up. Write them as in {target}.")
        parts = [self._blank(piece) if n % 2 else piece for n, piece in enumerate(pieces)]
        for before, blank, after in zip(pieces[::2], parts[1::2], pieces[2::2], strict=False):
            # Joined to its neighbours, a word could spell a link that neither holds alone.
            joined = re.search(r"\w$", before) or re.match(r"\w", after) or "}{" in text
            if isinstance(blank, Blank) and blank.table and joined:
                raise self.place.mistake("Put a space on each side of a word from a table.")
        return Line(text, tuple(part for part in parts if part))

    def _blank(self, inside: str) -> Blank:
        inside = folded(inside)
        if inside in ROLES:
            return Blank(role_of(inside, self.context, self.place))
        # A line only reports. Dice in it would be thrown for nothing, and shown nowhere.
        reader = Sentences(self.place, self.words, self.context._replace(dice=False))
        call = re.fullmatch(r"(\w+) ?\((.*)\)", inside)
        if call and (table := self.words.tables.get(call[1])) and table.gives_words:
            return Blank(formula=reader.formula(call[2]), table=table)
        if re.fullmatch(r"\w+", inside) and inside not in self.words.kinds:
            known = [*self.context.people, *sorted(self.context.values), *self.words.kinds]
            if inside not in known:
                raise self.place.mistake(unknown("name", inside, known))
        return Blank(formula=reader.formula(inside))

    def who(self, text: str) -> Who:
        text = re.sub(r"\bthe ", "", text)
        group, _, owner = text.partition(" of ")
        if group in _GROUPS:
            return Who(
                role_of(owner, self.context, self.place) if owner else "actor", _GROUPS[group]
            )
        if text not in ROLES:
            known = [*self.context.people, *_GROUPS]
            raise self.place.mistake(f"{quoted(text)} is nobody. {mend(text, known)}")
        return Who(role_of(text, self.context, self.place))

    def step(self, written: str) -> Step:
        written = rest = " ".join(written.split())
        when = None
        if rest.lower().startswith("if "):
            condition, colon, rest = rest[3:].partition(":")
            if not colon:
                raise self.place.mistake('Put a colon after the test: "if face = 20: roll again".')
            when, rest = self.formula(condition), rest.strip()
        head = (written, self.place, when)
        if said := re.fullmatch(r"say\b:? ?(.*)", rest, re.IGNORECASE):
            return step_model.Say(*head, self.line(said[1]))
        return self._step(head, folded(rest).removesuffix("."))

    def _step(self, head: tuple[str, Place, Formula | None], text: str) -> Step:
        if text == "roll again":
            return step_model.RollAgain(*head)
        if text == "stop":
            return step_model.Stop(*head)
        if found := LET.fullmatch(text):
            return step_model.Let(*head, found[1], self.formula(found[2]))
        if found := re.fullmatch(r"roll (.+)", text):
            return step_model.Call(
                *head, self._known("roll", found[1], ["again", *self.words.rolls])
            )
        if found := re.fullmatch(r"ask (.+) about (.+)", text):
            question = self._known("question", found[2], self.words.questions)
            return step_model.Ask(*head, self.who(found[1]), question)
        if found := re.fullmatch(r"(\w+) becomes the target", text):
            return step_model.Retarget(*head, self.who(found[1]))
        if found := re.fullmatch(r"(.+?)(?:'s |\.)(\w+) becomes (.+)", text):
            pool = self.words.require(found[2], "pool", self.place)
            amount = self.formula(found[3])
            return step_model.ChangePool(*head, self.who(found[1]), "becomes", pool, amount)
        if found := re.fullmatch(r"(.+?) (gains|loses) (.+)", text):
            return self._gain_or_loss(head, self.who(found[1]), found[2] == "gains", found[3])
        if found := re.fullmatch(r"(.+) (flees|is defeated)", text):
            how: Any = "fled" if found[2] == "flees" else "defeated"
            return step_model.Leave(*head, self.who(found[1]), how)
        if text in ("actor acts again", "bearer acts again"):
            return step_model.ActAgain(*head)
        advice = slips.in_step(text) or (
            'Steps read like "target loses 1 hp", "actor gains 2 mana", "target gains poison", '
            '"actor flees", "let damage = d6", "ask target about dodging" or "roll again".'
        )
        raise self.place.mistake(f"I cannot read the step {quoted(text)}. {advice}")

    def _gain_or_loss(
        self, head: tuple[str, Place, Formula | None], who: Who, gains: bool, rest: str
    ) -> Step:
        if re.search(r"\bif\b(?!.*\bthen\b)", rest):
            raise self.place.mistake('The test goes first: "if face = 20: target loses 1 hp".')
        if re.search(r"\b(gains|loses)\b", rest):
            raise self.place.mistake('Make each step its own text: ["first step", "second step"].')
        effect = re.fullmatch(r"([a-z]\w*)(?: with potency (.+?))?(?: for (.+))?", rest)
        if effect is None:
            amount, pool = self._amount_and_pool(rest)
            if not amount or not pool.isidentifier():
                raise self.place.mistake(f"End with the pool, as in: {rest[:40]} hp")
            if pool == "xp":
                raise self.place.mistake(slips.for_name(pool))
            self.words.require(pool, "pool", self.place)
            verb: Any = "gains" if gains else "loses"
            return step_model.ChangePool(*head, who, verb, pool, self.formula(amount))
        name, potency, lasts = effect.groups()
        if self.words.kinds.get(name) == "pool":
            raise self.place.mistake(f"Say how much, as in: 1 {name}")
        is_amount = name in self.context.values or re.fullmatch(r"d[0-9]\w*", name)
        if is_amount or self.words.kinds.get(name, "effect") != "effect":
            raise self.place.mistake(f"End with the pool, as in: {name} hp")
        self.words.require(name, "effect", self.place)
        if not gains and (potency or lasts):
            raise self.place.mistake(f"An effect is lost at once. End the step at '{name}'.")
        if not gains:
            return step_model.EndEffect(*head, who, name)
        span = self.span(lasts) if lasts else None
        return step_model.GiveEffect(
            *head, who, name, span, self.formula(potency) if potency else None
        )

    def _known(self, kind: str, name: str, known: list[str]) -> str:
        if name not in known:
            raise self.place.mistake(unknown(kind, name, known))
        return name
