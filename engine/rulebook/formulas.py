"""Compiles a formula, once, into nested functions of our own. No text is ever run as Python."""

from typing import Any

from lark import Token, Tree

from engine.expression.grammar import whole
from engine.expression.tree import COMPARATORS
from engine.refusal import Refusal
from engine.rulebook import dice, limits, slips
from engine.rulebook.formula_names import Names
from engine.rulebook.formula_parser import Node, parse
from engine.rulebook.mistakes import Mistake, mend, quoted, unknown
from engine.rulebook.scope import Formula, Person, Reader, Scope
from engine.rulebook.source import Place
from engine.rulebook.vocabulary import (
    FUNCTIONS,
    ROLES,
    SHOWING,
    Context,
    Vocabulary,
)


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
    used = compiler.names
    made = Formula(
        text=" ".join(value.split()),
        place=place,
        tree=tree,
        read=read,
        names=frozenset(used.on_sheets),
        roles=frozenset(used.roles),
        values=frozenset(used.values),
        has_dice=compiler.has_dice,
    )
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


class _Compiler:
    """Each rule of formula.lark has an `_on_` method, which gives the reader of such a node."""

    def __init__(self, place: Place, words: Vocabulary, context: Context) -> None:
        self.place, self.words = place, words
        self.names = Names(place, words, context)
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
        count = self.names.from_sheet(owner, name)
        return _unless(no, lambda scope, person: int(count(scope, person) > 0))

    def _on_same(self, first: Node, no: Token | None, second: Node) -> Reader:
        word = _word(second)
        if choice := self._choice(first):
            options = self.words.options[choice]
            if word not in options:
                raise self.place.mistake(unknown(choice, word, options))
            owner = str(first.children[0]) if first.data == "owned" else None
            return _unless(no, self.names.whose(owner, choice, options[word]))
        if _word(first) in ROLES:
            return _unless(no, self.names.same_person(_word(first), word))
        return _unless(no, self._on_comparison(first, "=", second))

    def _choice(self, node: Node) -> str | None:
        name = str(node.children[-1]) if node.data in ("name", "owned") else ""
        return name if name in self.words.options else None

    def _on_name(self, token: Token) -> Reader:
        return self.names.bare(str(token))

    def _on_owned(self, owner: str, name: str) -> Reader:
        return self.names.owned(owner, str(name))

    def _on_call(self, name: str, *nodes: Node) -> Reader:
        if name == SHOWING:
            if [node.data for node in nodes] != ["number"]:
                raise self.place.mistake("Give one face of the dice, as in showing(6).")
            return self.names.tally(dice.showing(whole(str(nodes[0].children[0]))))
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
