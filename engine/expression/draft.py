"""The expression and the label that grow as typed text is scanned."""

from engine.expression.dialects import TypedDice
from engine.expression.tokens import Token
from engine.refusal import Refusal

MAX_TERMS = 20


class Draft:
    def __init__(self, typed: str) -> None:
        self._typed = typed
        self.parts: list[str | TypedDice] = []
        self.wants_operand = True
        self._terms = 0
        self._label = ""
        # Where the label's last word ended, unless some of the expression has come since.
        self._label_end: int | None = None
        self._label_gap = " "
        # Advantage, and modifiers that touch no dice, wait until all the dice are known.
        self.loose: list[Token] = []

    @property
    def expression(self) -> str:
        return "".join(map(str, self.parts)).removeprefix("+")

    @property
    def label(self) -> str:
        return self._label.rstrip(" ,:;").lstrip(" ,")

    @property
    def groups(self) -> list[TypedDice]:
        return [part for part in self.parts if isinstance(part, TypedDice)]

    @property
    def in_label(self) -> bool:
        return self._label_end is not None

    def add(self, part: str | TypedDice, wants_operand: bool) -> None:
        self.parts.append(part)
        self.wants_operand, self._label_end = wants_operand, None

    def add_operand(self, operand: str | TypedDice) -> None:
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise Refusal("too_many_terms", f"A roll has at most {MAX_TERMS} parts.")
        self.add(operand, wants_operand=False)

    def add_operator(self, symbol: str, mid_phrase: bool = False) -> None:
        # The words of different terms are listed: `slashing, fire`.
        self._label_gap = " " if mid_phrase else ", "
        if symbol in "+-" and self.parts and self.parts[-1] in ("+", "-"):
            self.parts[-1] = "+" if self.parts[-1] == symbol else "-"
        else:
            self.add(symbol, wants_operand=True)

    def add_to_label(self, token: Token) -> None:
        if self._label_end is not None:
            self._label += self._typed[self._label_end : token.end]
        else:
            self._label = self._label.rstrip(",:;") + (self._label_gap if self._label else "")
            self._label += self._typed[token.start : token.end]
        self._label_end, self._label_gap = token.end, " "

    def hold(self, token: Token) -> None:
        self.loose.append(token)
        self._label_end = None

    def apply_held(self) -> None:
        for token in self.loose:
            self._apply(token)

    def _apply(self, token: Token) -> None:
        groups = self.groups
        if token.kind == "advantage":
            d20s = [group for group in groups if group.sides == "20"] or groups
            if len(d20s) > 1 or not d20s[0].roll_twice(better="dis" not in token.text):
                raise Refusal(
                    "bad_dice",
                    "Advantage is for a single die, as in d20 adv. Say which dice to keep, as in "
                    "2d20kh1 or 3d6kl2. A label may follow a #.",
                )
        elif len(groups) == 1:
            groups[0].modify(token.text.replace(" ", ""), spaced=True)
        else:
            raise Refusal(
                "bad_dice",
                f"Which dice is '{self._typed[token.start : token.end][:20]}' for? "
                "Join it to them, as in 2d20kh1+d4.",
            )
