"""What a rule does, step by step, in sentences."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from engine.phrases import count
from engine.rulebook import step_model
from engine.rulebook.model import Rulebook
from engine.rulebook.scope import Formula
from engine.rulebook.step_model import Line, Rule, Span, Step, Who
from service.explain.formulas import PEOPLE, in_words, title_of

_GROUPS = {
    "allies": "each ally of {}",
    "side": "everyone on the side of {}",
    "foes": "each foe of {}",
    "everyone": "everyone in the fight",
}


class Told(NamedTuple):
    text: str
    # A condition and what follows from it. The first that fits is played.
    outcomes: list[tuple[str, str]]


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}{'' if text.endswith(('.', '”')) else '.'}" if text else ""


def who_in_words(who: Who) -> str:
    person = PEOPLE[who.role]
    return _GROUPS[who.group].format(person) if who.group else person


def span_in_words(book: Rulebook, span: Span) -> str:
    if span.number is None:
        return "the rest of the fight" if span.unit == "fight" else "ever"
    units = {1: "second", 60: "minute", 3600: "hour", 86400: "day", 604800: "week"}
    unit = "turn" if span.unit == "turns" else units[span.scale]
    number = in_words(book, span.number)
    return count(int(number), unit) if number.isdecimal() else f"({number}) {unit}s"


def rule_in_words(book: Rulebook, rule: Rule, own: str = "the user") -> Told:
    """`own` is what to call whoever the rule belongs to."""
    teller = _RuleTeller(book, rule, own)
    outcomes = [
        (
            sentence(teller.formula(each.when) if each.when else "otherwise").removesuffix("."),
            teller.steps(each.steps) or "Nothing happens.",
        )
        for each in rule.outcomes
    ]
    if rule.outcomes and rule.outcomes[-1].when:
        outcomes.append(("Otherwise", "Nothing happens."))
    return Told(teller.steps(rule.steps), outcomes)


def line_in_words(book: Rulebook, line: Line) -> str:
    def blank(part: step_model.Blank) -> str:
        if part.formula is None:
            return PEOPLE[part.role]
        return f"{'a word for ' * bool(part.table)}{in_words(book, part.formula)}"

    return "".join(part if isinstance(part, str) else f"[{blank(part)}]" for part in line.parts)


class _RuleTeller:
    def __init__(self, book: Rulebook, rule: Rule, own: str) -> None:
        self._book, self._rule, self._own = book, rule, own

    def formula(self, formula: Formula) -> str:
        return self._named(in_words(self._book, formula, self._rule))

    def _named(self, text: str) -> str:
        """The engine has one name for the two main roles, however the file spoke of them."""
        if self._own == PEOPLE["actor"]:
            return text
        for role in ("actor", "bearer"):
            text = text.replace(PEOPLE[role], self._own)
        return text.replace(PEOPLE["target"], PEOPLE["other"])

    def steps(self, steps: Iterable[Step]) -> str:
        return " ".join(filter(None, (sentence(self._with_its_test(step)) for step in steps)))

    def _with_its_test(self, step: Step) -> str:
        text = self._named(self._step(step))
        if not (text and step.when):
            return text
        if isinstance(step, step_model.Stop) and step.when.tree.data == "denied":
            wanted = replace(step.when, tree=step.when.tree.children[0])  # type: ignore[arg-type]
            return f"what follows happens only if {self.formula(wanted)}"
        return f"if {self.formula(step.when)}, {text}"

    def _step(self, step: Step) -> str:
        book = self._book
        match step:
            case step_model.Throw():
                return self._throw(step)
            case step_model.ChangePool(who=who, verb="becomes"):
                pool = book.pools[step.pool].title
                return f"the {pool} of {who_in_words(who)} becomes {self.formula(step.amount)}"
            case step_model.ChangePool(who=who):
                amount, pool = self.formula(step.amount), book.pools[step.pool].title
                if not amount.replace("d", "").isdecimal():
                    return f"{who_in_words(who)} {step.verb} {pool} equal to {amount}"
                return f"{who_in_words(who)} {step.verb} {amount} {pool}"
            case step_model.GiveEffect(who=who):
                told = f"{who_in_words(who)} gains {book.effects[step.effect].title}"
                told += f", with a potency of {self.formula(step.potency)}" if step.potency else ""
                return told + (f", for {span_in_words(book, step.lasts)}" if step.lasts else "")
            case step_model.EndEffect(who=who):
                return f"{who_in_words(who)} loses {book.effects[step.effect].title}"
            case step_model.Let():
                return f"{title_of(book, step.name)} becomes {self.formula(step.value)}"
            case step_model.Say():
                return f"“{line_in_words(book, step.line)}”"
            case step_model.Call():
                return f"the {step.roll.replace('_', ' ')} roll follows"
            case step_model.Ask(who=who):
                return f"{who_in_words(who)} is asked about {step.question.replace('_', ' ')}"
            case step_model.Leave(who=who):
                return f"{who_in_words(who)} {'flees' if step.how == 'fled' else 'is defeated'}"
            case step_model.Retarget(who=who):
                return f"{who_in_words(who)} becomes the target"
            case step_model.RollAgain():
                return "it is rolled again"
            case step_model.ActAgain():
                return "the user acts again"
            case step_model.Stop():
                return "nothing more happens"
            case step_model.Choose():
                return ""
        return step.text

    def _throw(self, throw: step_model.Throw) -> str:
        told = f"{PEOPLE[throw.by]} rolls {self.formula(throw.roll)}"
        told += ", once for all targets" * throw.once
        if throw.against is None:
            return told
        against = self.formula(throw.against)
        if self._book.may_roll(throw.against):
            return f"{told}, and the target opposes it with {against}"
        return f"{told}, and the number to beat is {against}"
