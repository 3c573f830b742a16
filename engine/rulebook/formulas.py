"""Compiles a formula, once, into nested functions of our own. No text is ever run as Python."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput
from lark.load_grammar import FromPackageLoader

from engine.expression.grammar import whole
from engine.expression.tree import COMPARATORS
from engine.refusal import Refusal
from engine.rulebook import dice, limits, slips
from engine.rulebook.mistakes import Mistake, mend, quoted, unknown
from engine.rulebook.scope import Formula, Person, Reader, Scope
from engine.rulebook.section import folded
from engine.rulebook.source import Place
from engine.rulebook.vocabulary import (
    AGAINST_VALUES,
    ALIKE,
    FUNCTIONS,
    ROLES,
    ROLL_VALUES,
    SHOWING,
    VALUES,
    Context,
    Vocabulary,
    role_of,
)

Node = Tree[Token]

_SPELLINGS = {
    "'s ": ".",
    "==": "=",
    "≠": " is not ",
    "≥": ">=",
    "≤": "<=",
    "×": "*",
    "÷": "/",
    "−": "-",
    "–": "-",
    " is between ": " between ",
}
# After a digit it may be dice that explode, as in d6!=5.
_UNEQUAL = re.compile(r"(?<![0-9!])!=")
_ON_A_SHEET = ("stat", "number", "pool", "maximum", "effect", "count")


@cache
def _parser() -> Lark:
    return Lark.open(
        "formula.lark",
        rel_to=__file__,
        start="expression",
        parser="lalr",
        import_paths=[FromPackageLoader("engine.expression")],
    )


def parse(text: str, place: Place) -> Node:
    if not 0 < len(text) <= limits.FORMULA_LENGTH:
        raise place.mistake(
            f"A formula has from 1 to {limits.FORMULA_LENGTH} characters. "
            "Parts of a long one can go under [numbers]."
        )
    text = folded(text)
    for typed, ours in _SPELLINGS.items():
        text = text.replace(typed, ours)
    text = _UNEQUAL.sub(" is not ", text)
    if advice := slips.in_formula(text):
        raise place.mistake(advice)
    if text.count("(") != text.count(")"):
        raise place.mistake(f"The brackets in {quoted(text)} do not pair up.")
    if max(accumulate((char == "(") - (char == ")") for char in text), default=0) > limits.NESTING:
        raise place.mistake(f"Brackets go at most {limits.NESTING} deep.")
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            raise place.mistake(f"The formula {quoted(text)} stops short. Finish it.") from None
        advice = (
            slips.in_unreadable_formula(text)
            or "Formulas look like d20 + strength, (level)d6, or roll > against and face = 20."
        )
        rest = quoted(text[error.pos_in_stream or 0 :])
        raise place.mistake(f"I cannot read the formula from {rest}. {advice}") from None


def formula(value: Any, place: Place, words: Vocabulary, context: Context) -> Formula:
    """`value` is a whole number, or text."""
    if type(value) not in (int, str):
        raise place.mistake('This is a whole number, or a formula in quotes such as "2 + level".')
    if isinstance(value, int):
        value = str(max(-limits.MAGNITUDE - 1, min(value, limits.MAGNITUDE + 1)))
    tree = parse(value, place)
    compiler = _Compiler(place, words, context)
    try:
        read = compiler.compile(tree)
    except Mistake:
        raise
    except Refusal as refusal:
        raise place.mistake(refusal.text) from None
    used = map(frozenset, (compiler.names, compiler.roles, compiler.values))
    made = Formula(" ".join(value.split()), place, tree, read, *used, compiler.has_dice)  # type: ignore[call-arg,arg-type]
    words.formulas.append((made, context.dice))
    return made


def bounded(number: int) -> int:
    if not -limits.MAGNITUDE <= number <= limits.MAGNITUDE:
        raise Refusal("total_too_large", f"A number is at most {limits.MAGNITUDE:,} either way.")
    return number


def _not_added(read: Reader) -> Reader:
    """Marks any dice that `read` throws as doing something else than adding to the total."""

    def marking(scope: Scope, person: Person) -> int:
        before = len(scope.landed)
        number = read(scope, person)
        if len(scope.landed) != before:
            scope.additive = False
        return number

    return marking


def _is_foe(scope: Scope, one: Person, other: str) -> bool:
    fight = scope.table.fight if scope.table else None
    pair = [fight.fighter(who) for who in (one.id, other)] if fight else []
    return len({fighter.side for fighter in pair if fighter}) == 2


def _of_the_fight(name: str) -> Reader:
    def read(scope: Scope, person: Person) -> int:
        fight = scope.table.fight if scope.table else None
        if fight is None or name == "round":
            return fight.round if fight else 0
        me = scope.people["actor"] or person
        others = [fighter.id for fighter in fight.standing() if fighter.id != me.id]
        return sum(_is_foe(scope, me, other) == (name == "foes") for other in others)

    return read


_VALUE_READERS: dict[str, Reader] = {
    "margin": lambda scope, _: scope.values.get("roll", 0) - scope.values.get("against", 0),
    "potency": lambda scope, _: scope.potency,
    **{name: _of_the_fight(name) for name in ("round", "allies", "foes")},
}


class _Compiler:
    """Each rule of formula.lark has an `_on_` method, which gives the reader of such a node."""

    def __init__(self, place: Place, words: Vocabulary, context: Context) -> None:
        self.place, self.words, self.context = place, words, context
        self.names: set[str] = set()
        self.roles: set[str] = set()
        self.values: set[str] = set()
        self.has_dice = False
        self._depth = 0

    def compile(self, node: Any) -> Reader:
        self._depth += 1
        if self._depth > limits.FORMULA_DEPTH:
            raise self.place.mistake("This formula is too deep. Use a table, or split it up.")
        read: Reader = getattr(self, f"_on_{node.data}")(*node.children)
        self._depth -= 1
        return read

    def _inner(self, node: Node) -> Reader:
        read = self.compile(node)
        return read if node.data == "number" else _not_added(read)

    def _on_atom(self, node: Node) -> Reader:
        return self.compile(node)

    def _on_number(self, digits: str) -> Reader:
        number = bounded(whole(digits))
        return lambda scope, person: number

    def _on_negation(self, node: Node) -> Reader:
        read = self._inner(node)
        return lambda scope, person: -read(scope, person)

    def _on_addition(self, first: Node, *rest: Any) -> Reader:
        terms = [self.compile(first)] + [
            self.compile(node) if sign == "+" else self._on_negation(node)
            for sign, node in zip(rest[::2], rest[1::2], strict=True)
        ]
        return lambda scope, person: bounded(sum([term(scope, person) for term in terms]))

    def _on_multiplication(self, first: Node, symbol: str, second: Node) -> Reader:
        left, right = self._inner(first), self._inner(second)
        if symbol == "*":
            return lambda scope, person: bounded(left(scope, person) * right(scope, person))
        if second.data == "number" and not whole(str(second.children[0])):
            raise self.place.mistake("That divides by zero. Divide by something else.")

        def divide(scope: Scope, person: Person) -> int:
            number, divisor = left(scope, person), right(scope, person)
            if not divisor:
                raise Refusal("bad_dice", "It divides by zero.")
            return number // divisor if symbol == "/" else number % divisor

        return divide

    def _on_comparison(self, first: Node, symbol: str, second: Node) -> Reader:
        if symbol == "=" and (_word(first) in ROLES or self._choice(first)):
            return self._on_same(first, None, second)
        left, right, holds = self._inner(first), self._inner(second), COMPARATORS[symbol]
        return lambda scope, person: int(holds(left(scope, person), right(scope, person)))

    def _on_between(self, *nodes: Node) -> Reader:
        value, low, high = map(self._inner, nodes)
        return lambda s, person: int(low(s, person) <= value(s, person) <= high(s, person))

    def _on_conditional(self, condition: Node, *branches: Node) -> Reader:
        test, (yes, no) = self._inner(condition), map(self.compile, branches)
        return lambda scope, person: (yes if test(scope, person) else no)(scope, person)

    def _on_any_of(self, *nodes: Node) -> Reader:
        tests = list(map(self._condition, nodes))
        return lambda scope, person: int(any(test(scope, person) for test in tests))

    def _on_all_of(self, *nodes: Node) -> Reader:
        tests = list(map(self._condition, nodes))
        return lambda scope, person: int(all(test(scope, person) for test in tests))

    def _condition(self, node: Node) -> Reader:
        if node.data == "number":
            raise self.place.mistake(
                "Each side of 'and' or 'or' is a whole test, as in: face = 19 or face = 20."
            )
        return self._inner(node)

    def _on_denied(self, node: Node) -> Reader:
        return _unless(True, self._inner(node))

    def _on_has(self, owner: Token | None, no: Token | None, name: str) -> Reader:
        if self.words.kinds.get(name) != "pool":
            self.words.require(name, "effect", self.place)
        count = self._from_sheet(owner, name)
        return _unless(no, lambda scope, person: int(count(scope, person) > 0))

    def _on_same(self, first: Node, no: Token | None, second: Node) -> Reader:
        word = _word(second)
        if choice := self._choice(first):
            options = self.words.options[choice]
            if word not in options:
                raise self.place.mistake(unknown(choice, word, options))
            owner = str(first.children[0]) if first.data == "owned" else None
            return _unless(no, self._whose(owner, choice, options[word]))
        if _word(first) in ROLES:
            return _unless(no, self._same_person(_word(first), word))
        return _unless(no, self._on_comparison(first, "=", second))

    def _same_person(self, first: str, second: str) -> Reader:
        role = self._role(first)
        if self.words.kinds.get(second) == "effect":
            raise self.place.mistake(f"For an effect, write: {first} has {second}")
        for choice, options in self.words.options.items():
            if second in options:
                raise self.place.mistake(f"For an option, write: {first}'s {choice} is {second}")
        by_side = second in ("ally", "foe")
        other_role = "actor" if by_side else self._role(second)

        def read(scope: Scope, person: Person) -> int:
            one, other = scope.people.get(role), scope.people.get(other_role)
            if one is None or other is None:
                return 0
            if by_side and one.id != other.id:
                return int(_is_foe(scope, one, other.id) == (second == "foe"))
            return int(not by_side and one.id == other.id)

        return read

    def _choice(self, node: Node) -> str | None:
        name = str(node.children[-1]) if node.data in ("name", "owned") else ""
        return name if name in self.words.options else None

    def _on_name(self, token: Token) -> Reader:
        name = str(token)
        if name == ALIKE:
            return self._tally(name)
        is_let = self.words.kinds.get(name) == "value"
        if name in self.context.values or (is_let and "amount" in self.context.values):
            self.values.add(name)
            return _VALUE_READERS.get(name) or (lambda scope, _: scope.values.get(name, 0))
        if name in VALUES or is_let:
            needed = "against" if name in AGAINST_VALUES else "roll" if name in ROLL_VALUES else ""
            advice = f"It comes after the rule's own '{needed}'." if needed else "Take it out."
            raise self.place.mistake(f"'{name}' has no value here. {advice}")
        if name in ROLES:
            raise self.place.mistake(f"'{name}' is a person. Say what of theirs: {name}'s hp")
        return self._from_sheet(None, name)

    def _tally(self, name: str) -> Reader:
        if "roll" not in self.context.values:
            raise self.place.mistake("No dice have fallen here. Put this after the rule's 'roll'.")
        self.values.add(name)
        self.words.tallies.add(name)
        return lambda scope, _: scope.values.get(name, 0)

    def _on_owned(self, owner: str, name: str) -> Reader:
        if name in VALUES:
            raise self.place.mistake(
                f"'{name}' is on nobody's sheet. The actor's result is roll, with its face, and "
                "the target's is against, with its against_face."
            )
        return self._from_sheet(owner, str(name))

    def _from_sheet(self, owner: str | None, name: str) -> Reader:
        kind, readers = self.words.kinds.get(name), self.words.readers
        if kind == "choice":
            example = next(iter(self.words.options[name]))
            raise self.place.mistake(f"'{name}' is a choice. Test it, as in: {name} is {example}")
        if kind == "table":
            raise self.place.mistake(f"'{name}' is a table. Look something up: {name}(roll)")
        if kind not in _ON_A_SHEET:
            for choice, options in self.words.options.items():
                if name in options:
                    raise self.place.mistake(f"'{name}' is an option. Write: {choice} is {name}")
            if advice := slips.for_name(name):
                raise self.place.mistake(f"There is no stat or number '{name}'. {advice}")
            known = [*self.words.all(*_ON_A_SHEET, "value"), *sorted(self.context.values)]
            raise self.place.mistake(unknown("stat or number", name, known))
        return self._whose(owner, name, lambda scope, person: readers[name](scope, person))

    def _whose(self, owner: str | None, name: str, read: Reader) -> Reader:
        self.names.add(str(name))
        if owner is None and not self.context.bare_names:
            ways = " or ".join(f"{word}'s {name}" for word in self.context.people[:2])
            raise self.place.mistake(f"Whose {name} is meant here? Write {ways}.")
        role = self._role(owner) if owner else ""
        if not role or not self.context.people:
            return read
        return lambda scope, _: read(scope, who) if (who := scope.people.get(role)) else 0

    def _role(self, word: str) -> str:
        role = role_of(word, self.context, self.place)
        self.roles.add(role)
        return role

    def _on_call(self, name: str, *nodes: Node) -> Reader:
        if name == SHOWING:
            if [node.data for node in nodes] != ["number"]:
                raise self.place.mistake("Give one face of the dice, as in showing(6).")
            return self._tally(dice.showing(whole(str(nodes[0].children[0]))))
        parts, bands = list(map(self._inner, nodes)), self.words.tables.get(name)
        if name in ("min", "max"):
            if len(parts) < 2:
                raise self.place.mistake(f"{name} picks among several, as in {name}(1, margin).")
            pick = min if name == "min" else max
            return lambda scope, person: pick([part(scope, person) for part in parts])
        if name != "abs" and bands is None:
            advice = slips.for_name(name) or mend(name, [*self.words.tables, *FUNCTIONS])
            raise self.place.mistake(f"There is no table {quoted(name)}. {advice}")
        if len(parts) > 1:
            raise self.place.mistake(f"{name} takes one number, as in {name}(roll).")
        if bands is None:
            return lambda scope, person: abs(parts[0](scope, person))
        if bands.gives_words:
            raise self.place.mistake(
                f"'{name}' gives words, so it belongs in a line that is said. A table's numbers "
                "go without quotes. For dice, let it give their count or sides: d(sides(roll))"
            )
        return lambda scope, person: int(bands.look_up(parts[0](scope, person)))

    def _on_group(self, count: Node | None, die: Token, *rest: Any) -> Reader:
        self.has_dice = True
        digits, _, kind = die.partition("d")
        modifiers = tuple((part.type, str(part)) for part in rest if isinstance(part, Token))
        inner = {part.data: part.children for part in rest if isinstance(part, Tree)}
        if not count and not inner:
            return dice.fixed(str(die), modifiers)
        if count and digits:
            raise self.place.mistake("Those dice have two counts. Write them as in (level)d6.")
        mark = inner.get("mark")
        return dice.computed(
            self._inner(count.children[0]) if count else self._on_number(digits or "1"),  # type: ignore[arg-type]
            self._inner(inner["sides"][0]) if "sides" in inner else kind,
            modifiers,
            (str(mark[0]).removesuffix("("), self._inner(mark[1])) if mark else None,
        )


def _word(node: Node) -> str:
    return str(node.children[0]) if node.data == "name" else ""


def _unless(denied: object, test: Reader) -> Reader:
    return (lambda scope, person: int(not test(scope, person))) if denied else test
