"""Parts what someone typed into an expression and a label, leaving nothing out of both."""

import re
from typing import NamedTuple

from engine.expression import dialects
from engine.expression.cues import Cues
from engine.expression.dialects import COUNT_WORDS, TypedDice
from engine.expression.grammar import unreadable, whole
from engine.expression.tokens import Token
from engine.refusal import Refusal

_WORDS = ("word", "quote", "emote", "note")
_OPERATORS = {"plus": "+", "add": "+", "minus": "-", "subtract": "-", "times": "*", "—": "-"}
# After these, "advantage" is an ordinary word.
_BEFORE_A_NOUN = re.compile(r"the|an|my|his|her|their|our|your|for|to|no|without|(?:tak|gain)\w*")
_BONUS = re.compile(r"bonus|mod|modifier|penalty")
_FUNCTION = re.compile(r"floor|ceil|round|abs|min|max|sum")
_HINTS_AT_DICE = re.compile(
    rf"d[^\w\s]?[0-9]|\b[0-9]*[tk][0-9]+\b|[0-9]x?d\b|\bsided|\bpercentile|\bdice\s+[0-9]"
    rf"|\b(?:[0-9]+|{'|'.join(COUNT_WORDS)})\s+(?:dice|die|sides)\b"
)


class Scanned(NamedTuple):
    expression: str
    label: str
    repeats: int


def scan(typed: str, default: str) -> Scanned:
    """A label or a bonus with no dice is about `default`."""
    return _Scanner(typed).scan(default)


class _Scanner(Cues):
    """Each kind of token has an `_on_` method, which adds it to the draft or refuses it."""

    def __init__(self, typed: str) -> None:
        super().__init__(typed)
        self.repeats: int | None = None

    def scan(self, default: str) -> Scanned:
        while self.at < len(self.tokens):
            token = self.tokens[self.at]
            getattr(self, f"_on_{'word' if token.kind in _WORDS else token.kind}")(token)
            self.at += 1
        if not self.draft.groups:
            self._use_default(default)
        self.draft.apply_held()
        repeats = 1 if self.repeats is None else self.repeats
        return Scanned(self.draft.expression, self.draft.label, repeats)

    def _on_dice(self, token: Token) -> None:
        before = self.peek(-1)
        if not self.draft.wants_operand:
            raise Refusal(
                "bad_dice",
                f"'{token.text[:20]}' would be a separate roll. Roll one at a time, add them as in "
                "2d6+1d4, or repeat one as in 3x d20. To drop a die, try 4d6dl1.",
            )
        if self.draft.in_label and re.match(r"[0-9]+\s", token.text):
            raise Refusal("bad_dice", f"Is '{token.text[:20]}' all dice? Type it as in 2d6, or d6.")
        dice = TypedDice(token.text)
        if before.text in COUNT_WORDS:
            if dice.count:
                raise unreadable(self.rest(before))
            dice.count = str(COUNT_WORDS[before.text])
        self.draft.add_operand(dice)

    def _on_number(self, token: Token) -> None:
        after = self.peek(1)
        starts_sum = after.kind == "operator" and self.peek(2).kind in ("dice", "number", "open")
        # Before any dice, `attack 2+d20` has a bonus, and `attack 2: d20` a label.
        in_opening_label = self.draft.in_label and not self.draft.parts
        if (starts_sum and self.dice_follow()) if in_opening_label else self.draft.wants_operand:
            self.draft.add_operand(token.text)
        elif self.may_be_a_target(token):
            raise Refusal(
                "bad_dice",
                f"Is {token.text[:20]} a target for each die? Count successes as in 5d10>=7, or "
                "test the total as in (2d6)>=7. If it is a label, put it after a #.",
            )
        elif after.kind == "operator" and after.start == token.end:
            # A range or a fraction, as in `3-4 guards` or `for 1/2 damage`, or else a lost sum.
            among_words = self.draft.in_label or self.peek(3).kind == "word"
            if after.text not in "-/" or self.peek(2).kind != "number" or not among_words:
                raise unreadable(self.rest(token))
            self.at += 2
            self.draft.add_to_label(token._replace(end=self.peek(0).end))
        elif (self.draft.in_label or after.kind in _WORDS) and not _BONUS.fullmatch(
            self.peek(-1).text
        ):
            self.draft.add_to_label(token)
        else:
            raise Refusal(
                "bad_dice",
                f"Is '{token.text[:20]}' a bonus? Add it as in d20+5. A label may follow a #.",
            )

    def _on_operator(self, token: Token) -> None:
        symbol, after = _OPERATORS.get(token.text, token.text), self.peek(1)
        if self.names_a_thing(token):
            self.at += 1
            self.draft.add_to_label(after)
            return
        if self.is_punctuation(token):
            if self.draft.in_label and after.kind != "dice":
                self.draft.add_to_label(token)
            return
        if after.kind not in ("dice", "number", "open", "operator"):
            if after.kind in ("", "close") or after.text[0].isdigit():
                raise unreadable(self.rest(token))
            raise Refusal(
                "bad_dice",
                f"I do not know what number '{self.rest(token)[:20]}' is. Type the number, "
                "as in d20+3. If it is a label, leave out the sign or put it after a #.",
            )
        before = self.peek(-1)
        if symbol == "-" and before.kind == "word" and before.end == token.start == after.start - 1:
            raise Refusal(
                "bad_dice",
                f"Does '{self.typed[before.start : after.end][:20]}' subtract? If so, put a space "
                "before the sign. If it is a label, put it after a #.",
            )
        if symbol == "+" and self.draft.parts[-1:] in (["("], ["*"], ["/"]):
            raise unreadable(self.rest(token))
        self.draft.add_operator(symbol, mid_phrase=self.follows_determiner())

    def _on_comparator(self, token: Token) -> None:
        if self.peek(1).kind not in ("number", "dice", "open", "operator"):
            if not self.draft.in_label and self.peek(1).text[:1] != "/":
                raise unreadable(self.rest(token))
            self.draft.add_to_label(token)
        elif self.peek(-1).kind == "word" and token.text == "=":
            # `DC=15` or `damage=2d6`.
            if self.draft.parts:
                self.draft.add_to_label(token)
        elif self.peek(1).kind == "operator" and self.peek(1).text == "/":
            self.draft.add_to_label(token)
        else:
            symbol, last = (
                dialects.comparator(token.text),
                self.draft.parts[-1] if self.draft.parts else "",
            )
            counts = isinstance(last, TypedDice) and not last.is_single
            if isinstance(last, TypedDice) and counts and re.search("![po]?$", last.modifiers):
                # Name the exploding face, or `6d10!>=7` would be read as exploding on 7 or more.
                last.modifiers += last.sides
            self.draft.add(symbol if counts else f" {symbol}", wants_operand=True)

    def _on_open(self, token: Token) -> None:
        before = self.peek(-1)
        if before.end == token.start and _FUNCTION.fullmatch(before.text):
            raise Refusal(
                "bad_dice",
                f"I do not know {before.text}(). Division rounds down, as in 2d6/2, "
                "and 2d20kh1 keeps the higher die.",
            )
        if not self.draft.wants_operand:
            if self.peek(1).kind == "dice":
                self._on_dice(self.peek(1))
            raise unreadable(self.rest(token))
        self.draft.add("(", wants_operand=True)

    def _on_close(self, token: Token) -> None:
        if self.draft.in_label and self.draft.parts.count("(") == self.draft.parts.count(")"):
            self.draft.add_to_label(token)
        else:
            self.draft.add(")", wants_operand=False)

    def _on_pause(self, token: Token) -> None:
        if self.draft.in_label:
            self.draft.add_to_label(token)

    def _on_comment(self, token: Token) -> None:
        start = token.start if self.draft.in_label else token.end - len(token.text[1:].lstrip())
        if start < token.end:
            self.draft.add_to_label(token._replace(start=start))

    def _on_word(self, token: Token) -> None:
        if token.kind == "word" and self.is_mistyped(token):
            raise unreadable(self.rest(token))
        if self.may_scale(token):
            raise Refusal(
                "bad_dice",
                f"Is '{token.text[:20]}' part of the roll? Halve as in 8d6/2, or double as in "
                "2d6*2. If it is a label, put it after a #.",
            )
        if token.kind == "note" and self.peek(-1).end == token.start and not self.draft.in_label:
            token = token._replace(start=token.start + 1, end=token.end - 1)
        before_dice = self.peek(1).kind == "dice" and self.draft.wants_operand
        if not (before_dice and (token.text in ("a", "an", "the") or token.text in COUNT_WORDS)):
            self.draft.add_to_label(token)

    def _on_advantage(self, token: Token) -> None:
        noun = _BEFORE_A_NOUN.fullmatch(self.peek(-1).text) or self.peek(1).text in ("of", "over")
        if noun and token.text in ("advantage", "disadvantage"):
            self.draft.add_to_label(token)
        else:
            self.draft.hold(token)

    def _on_times(self, token: Token) -> None:
        if self.draft.in_label and self.peek(1).kind not in ("dice", "open"):
            self.draft.add_to_label(token)
            return
        if self.repeats is not None or (self.draft.parts and self.peek(1).kind):
            raise unreadable(self.rest(token))
        word = re.findall("[0-9]+|[a-z]+", token.text)[0]
        self.repeats = ({"twice": 2, "thrice": 3} | COUNT_WORDS).get(word) or whole(word)

    def _on_explode(self, token: Token) -> None:
        beside_dice = self.peek(1).kind == "dice" or (
            self.draft.groups
            and not self.draft.in_label
            and self.peek(1).text in ("", "dice", "+", "-")
        )
        if beside_dice:
            self.draft.hold(token._replace(text="!"))
        elif self.draft.groups and self.peek(1).text == "on":
            raise unreadable(self.rest(token))
        else:
            self.draft.add_to_label(token)

    def _on_reroll(self, token: Token) -> None:
        face = re.sub("[^0-9]", "", token.text) or "1"
        self._modify(token._replace(text=f"{'ro' if 'once' in token.text else 'r'}={face}"))

    def _on_keep(self, token: Token) -> None:
        has_choice = any(not group.is_single for group in self.draft.groups)
        words = re.findall(r"-|\w+", token.text)
        # `d20 keep low`, or `2d6 take 3 steps`.
        about_dice = re.search("est|er|^(keep|drop) [0-9]", token.text)
        prose = self.peek(1).kind == "word" and not about_dice
        if words[0] != "-" and (prose or not has_choice):
            self.draft.add_to_label(token)
            return
        if self.draft.in_label and words[0].endswith(("est", "er")):
            # The word before may have said either to keep these dice or to drop them.
            raise unreadable(self.rest(self.peek(-1)))
        numbers = [word for word in words if word.isdigit() or word in COUNT_WORDS]
        ends = re.findall(r"\b(?:[hl]\w*|best|worst|top)\b", token.text)
        text = dialects.keep_or_drop(words[0], "".join(ends), "".join(numbers))
        self._modify(token._replace(text=text))

    def _on_modifier(self, token: Token) -> None:
        if not self.draft.in_label or re.match("[kd][hl][0-9]", token.text):
            self._modify(token)
            return
        # After a word, `t7` may be a target number, or a tank.
        number = whole(re.sub("[^0-9]", "", token.text))
        if token.text[0] == "x" or self.is_a_pool_face(number):
            raise Refusal(
                "bad_dice",
                f"Is '{token.text[:20]}' part of the dice? If so, join it to them, as in 6d10>=7, "
                "4d6kh3 or 2d6*2. If it is a label, put it after a #.",
            )
        self.draft.add_to_label(token)

    def _modify(self, token: Token) -> None:
        last = self.draft.parts[-1] if self.draft.parts else None
        if isinstance(last, TypedDice) and not (last.is_single and len(self.draft.groups) > 1):
            last.modify(token.text.replace(" ", ""), spaced=True)
        elif token.text == "!":
            raise unreadable(self.rest(token))
        else:
            self.draft.hold(token)

    def _use_default(self, default: str) -> None:
        """With no dice, `+3` and `stealth` are about the usual roll."""
        for token in self.draft.loose:
            if token.kind == "modifier":
                raise unreadable(self.rest(token))
        said = " ".join(token.text for token in self.tokens)
        if hint := _HINTS_AT_DICE.search(said):
            raise unreadable(said[said.rfind(" ", 0, hint.start() + 1) + 1 :])
        if self.draft.parts and self.draft.parts[0] not in ("+", "-"):
            raise Refusal("bad_dice", "That roll has no dice. For a 20-sided die, say: roll d20")
        usual = _Scanner(default)
        if not any(token.kind == "dice" for token in usual.tokens):
            raise unreadable(default)
        usual.scan(default)
        self.draft.parts[:0] = usual.draft.parts
