"""A formula in words. Sums keep their signs, as on any character sheet."""

import re
from typing import Any

from lark import Token, Tree

from engine.phrases import listing
from engine.rulebook.model import Rulebook
from engine.rulebook.scope import Formula
from engine.rulebook.step_model import Rule

PEOPLE = {
    "actor": "the user",
    "target": "the target",
    "bearer": "the bearer",
    "other": "the other fighter",
    "giver": "whoever gave it",
    "chooser": "the one who chose",
}
_VALUES = {
    "roll": "the roll",
    "face": "the natural roll",
    "against": "the opposing roll",
    "against_face": "the natural opposing roll",
    "margin": "the margin",
    "amount": "the amount",
    "dealt": "the amount just dealt",
    "excess": "what was left over",
    "alike": "the most dice that show the same face",
    "share": "their share",
    "potency": "its potency",
    "targets": "the number of targets",
    "round": "the round",
    "allies": "the number of allies",
    "foes": "the number of foes",
    "xp": "XP",
}
_COMPARISONS = {
    ">": "is more than",
    ">=": "is at least",
    "<": "is less than",
    "<=": "is at most",
    "=": "is",
}
_FACES = {
    ">": "more than {}",
    ">=": "{} or more",
    "<": "less than {}",
    "<=": "{} or less",
    "=": "{}",
}
_MODIFIERS = {
    "": "counting the dice that show {}",
    "f": "less those that show {}",
    "kh": "keeping the highest {}",
    "kl": "keeping the lowest {}",
    "dh": "dropping the highest {}",
    "dl": "dropping the lowest {}",
    "r": "rolling again any that shows {}",
    "ro": "rolling once more any that shows {}",
    "min": "each counting as at least {}",
    "max": "each counting as at most {}",
    "!": "with another die whenever one shows {}",
    "!!": "adding another roll to a die whenever it shows {}",
    "!o": "with one more die for each that shows {}",
    "!p": "with another die, less 1, whenever one shows {}",
}
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
_TIGHT = ("number", "name", "owned", "group", "call", "atom", "negation")


def in_words(book: Rulebook, formula: Formula, rule: Rule | None = None) -> str:
    """`rule` is the one whose roll it speaks of."""
    against = rule.throw.against if rule and rule.throw else None
    is_fixed = against is not None and not book.may_roll(against)
    return _Teller(book, {"against": "the number to beat"} if is_fixed else {}).tell(formula.tree)


def title_of(book: Rulebook, name: str) -> str:
    """What players call something on a sheet."""
    for entries in (book.stats, book.pools, book.choices, book.effects):
        if name in entries:
            return entries[name].title
    if name.startswith("max_") and name[4:] in book.pools:
        return f"maximum {book.pools[name[4:]].title}"
    return name.replace("_", " ")


def owned_by(role: str, thing: str) -> str:
    person = PEOPLE.get(role, role)
    return f"{person}'s {thing}" if role not in ("giver", "chooser") else f"the {role}'s {thing}"


class _Teller:
    """Each rule of formula.lark has an `_on_` method."""

    def __init__(self, book: Rulebook, values: dict[str, str]) -> None:
        self._book = book
        self._values = _VALUES | values

    def tell(self, node: Any) -> str:
        told: str = getattr(self, f"_on_{node.data}")(*node.children)
        return told

    def _tight(self, node: Tree[Token], *also: str) -> str:
        return self.tell(node) if node.data in (*_TIGHT, *also) else f"({self.tell(node)})"

    def _on_atom(self, node: Tree[Token]) -> str:
        return self._tight(node)

    def _on_number(self, digits: str) -> str:
        return str(digits)

    def _on_name(self, name: str) -> str:
        return self._values.get(name) or PEOPLE.get(name) or title_of(self._book, str(name))

    def _on_owned(self, owner: str, name: str) -> str:
        return owned_by(owner, self._on_name(name))

    def _on_negation(self, node: Tree[Token]) -> str:
        return f"−{self._tight(node)}"

    def _on_addition(self, *parts: Any) -> str:
        return " ".join(
            _SIGNS[part] if isinstance(part, Token) else self._tight(part, "multiplication")
            for part in parts
        )

    def _on_multiplication(self, first: Tree[Token], sign: str, second: Tree[Token]) -> str:
        if sign == "mod":
            return f"(the remainder of {self._tight(first)} ÷ {self._tight(second)})"
        return f"{self._tight(first, 'multiplication')} {_SIGNS[sign]} {self._tight(second)}"

    def _on_comparison(self, first: Tree[Token], symbol: str, second: Tree[Token]) -> str:
        if symbol == "=":
            return self._on_same(first, None, second)
        return f"{self.tell(first)} {_COMPARISONS[symbol]} {self.tell(second)}"

    def _on_same(self, first: Tree[Token], no: Token | None, second: Tree[Token]) -> str:
        choice = self._book.choices.get(str(first.children[-1]))
        word = str(second.children[0])
        if choice and word in choice.options:
            verb = "is" + " not" * bool(no)
            if choice.pick > 1:
                verb = "do not include" if no else "include"
            return f"{self.tell(first)} {verb} {choice.options[word].title}"
        what = {"ally": "an ally", "foe": "a foe"}.get(word) or self.tell(second)
        if second.data != "number" and word not in (*PEOPLE, "ally", "foe"):
            what = f"equal to {what}"
        return f"{self.tell(first)} is {'not ' * bool(no)}{what}"

    def _on_between(self, *nodes: Tree[Token]) -> str:
        return "{} is from {} to {}".format(*map(self.tell, nodes))

    def _on_has(self, owner: Token | None, no: Token | None, name: str) -> str:
        who = f"{PEOPLE[owner]} has" if owner else "they have"
        return f"{who} {'no ' * bool(no)}{title_of(self._book, str(name))}"

    def _on_conditional(self, *nodes: Tree[Token]) -> str:
        test, yes, no = map(self.tell, nodes)
        return f"({yes} if {test}, and otherwise {no})"

    def _on_any_of(self, *nodes: Tree[Token]) -> str:
        return ", or ".join(map(self._test, nodes))

    def _on_all_of(self, *nodes: Tree[Token]) -> str:
        return " and ".join(map(self._test, nodes))

    def _test(self, node: Tree[Token]) -> str:
        if node.data in ("name", "owned"):
            return f"{self.tell(node)} is not 0"
        return f"({self.tell(node)})" if node.data in ("any_of", "all_of") else self.tell(node)

    def _on_denied(self, node: Tree[Token]) -> str:
        return f"it is not so that {self._test(node)}"

    def _on_call(self, name: str, *nodes: Tree[Token]) -> str:
        parts = listing(map(self.tell, nodes))
        if name in ("min", "max"):
            return f"(the {'lower' if name == 'min' else 'higher'} of {parts})"
        if name == "showing":
            return f"the number of dice that show {parts}"
        if name == "abs":
            return f"({parts}, without its sign)"
        return f"({parts}, looked up in the table “{name.replace('_', ' ').capitalize()}”)"

    def _on_group(self, count: Tree[Token] | None, die: Token, *rest: Any) -> str:
        told = f"({self.tell(count.children[0])}){die}" if count else str(die)
        rules = []
        for part in filter(None, rest):
            if isinstance(part, Token):
                rules.append(_modifier(part))
            elif part.data == "mark":
                faces = _FACES[part.children[0].removesuffix("(")].format(
                    self.tell(part.children[1])
                )
                rules.append(_MODIFIERS[""].format(faces))
            else:
                told += f"{self.tell(part.children[0])})"
        return f"{told} ({', '.join(rules)})" if rules else told


def _modifier(text: str) -> str:
    """Such as `kh3` or `>=7`."""
    mark, symbol, digits = re.findall(r"([a-z!]*)([<>=]*)([0-9]*)", text)[0]
    faces = _FACES[symbol or "="].format(digits or ("its best" if "!" in mark else 1))
    return _MODIFIERS[mark].format(faces)
