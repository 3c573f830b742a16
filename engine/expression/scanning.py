"""Parts what someone typed into an expression and a label, leaving nothing out of both."""

import re
from typing import NamedTuple

from engine.expression import dialects
from engine.expression.dialects import COUNT_WORDS, TypedDice
from engine.expression.draft import Draft
from engine.expression.grammar import unreadable, whole
from engine.expression.tokens import Token, tokens
from engine.refusal import Refusal

_NOTHING = Token("", "", 0, 0)
_WORDS = ("word", "quote", "emote", "note")
_OPERATORS = {"plus": "+", "add": "+", "minus": "-", "subtract": "-", "times": "*", "—": "-"}
# `d20 - str mod` subtracts something that we do not know, while `d20 - to duck` is a label.
_STAT = re.compile(r"\b(?:str|dex|con|int|wis|cha|mod|modifier|bonus|penalty|prof)\b")
# After these, "advantage" is an ordinary word.
_BEFORE_A_NOUN = re.compile(r"the|an|my|his|her|their|our|your|for|to|no|without|(?:tak|gain)\w*")
_BONUS = re.compile(r"bonus|mod|modifier|penalty")
# `my +1 sword` names a thing, while `a +2 bonus` and `a +2 to hit` add.
_DETERMINER = re.compile(r"an?|the|my|his|her|its|their|our|your|\w+['’]s")
_AFTER_A_BONUS = re.compile(r"to|for|from|on|in|at|as|and|vs|against|because|due|since")
_TARGET = re.compile(r"target|tn|diff|difficulty|threshold|success(?:es)?")
_SCALING = re.compile(r"half|halved?|(?:doubl|tripl)ed?")
_FUNCTION = re.compile(r"floor|ceil|round|abs|min|max|sum")
_MISTYPED_DICE = re.compile(r"[0-9]+[dw].*|d|d[0-9%].*|[\^%±].*|.*[\W_x][0-9]*d[0-9].*")
# Straight after several dice, these are likelier a modifier that we lack than a label.
_UNKNOWN_MODIFIER = re.compile(r"[ehlrx]|(?!dc|ac|vs)[a-z]{1,2}[0-9]+")
_UNFINISHED = re.compile(r"plus|minus|[0-9.,]+")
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


class _Scanner:
    """Each kind of token has an `_on_` method, which adds it to the draft or refuses it."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.tokens = tokens(typed)
        self.at = 0
        self.draft = Draft(typed)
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

    def _peek(self, offset: int) -> Token:
        at = self.at + offset
        return self.tokens[at] if 0 <= at < len(self.tokens) else _NOTHING

    def _rest(self, token: Token) -> str:
        return self.typed[token.start :]

    def _on_dice(self, token: Token) -> None:
        before = self._peek(-1)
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
                raise unreadable(self._rest(before))
            dice.count = str(COUNT_WORDS[before.text])
        self.draft.add_operand(dice)

    def _on_number(self, token: Token) -> None:
        after = self._peek(1)
        starts_sum = after.kind == "operator" and self._peek(2).kind in ("dice", "number", "open")
        # Before any dice, `attack 2+d20` has a bonus, and `attack 2: d20` a label.
        in_opening_label = self.draft.in_label and not self.draft.parts
        if (starts_sum and self._dice_follow()) if in_opening_label else self.draft.wants_operand:
            self.draft.add_operand(token.text)
        elif self._may_be_a_target(token):
            raise Refusal(
                "bad_dice",
                f"Is {token.text[:20]} a target for each die? Count successes as in 5d10>=7, or "
                "test the total as in (2d6)>=7. If it is a label, put it after a #.",
            )
        elif after.kind == "operator" and after.start == token.end:
            # A range or a fraction, as in `3-4 guards` or `for 1/2 damage`, or else a lost sum.
            among_words = self.draft.in_label or self._peek(3).kind == "word"
            if after.text not in "-/" or self._peek(2).kind != "number" or not among_words:
                raise unreadable(self._rest(token))
            self.at += 2
            self.draft.add_to_label(token._replace(end=self._peek(0).end))
        elif (self.draft.in_label or after.kind in _WORDS) and not _BONUS.fullmatch(
            self._peek(-1).text
        ):
            self.draft.add_to_label(token)
        else:
            raise Refusal(
                "bad_dice",
                f"Is '{token.text[:20]}' a bonus? Add it as in d20+5. A label may follow a #.",
            )

    def _may_be_a_target(self, number: Token) -> bool:
        """As in `5d10 target 7` or `5d10 successes on 7`."""
        back = 2 if self._peek(-1).text in ("number", "of", "on", "at", "is", ":", "=") else 1
        return bool(_TARGET.fullmatch(self._peek(-back).text.rstrip(":"))) and self._is_a_pool_face(
            whole(number.text)
        )

    def _is_a_pool_face(self, number: int) -> bool:
        pools = [each for each in self.draft.groups if not each.is_single and each.sides.isdigit()]
        return any(0 < number <= whole(pool.sides) for pool in pools)

    def _dice_follow(self) -> bool:
        return any(token.kind == "dice" for token in self.tokens[self.at :])

    def _on_operator(self, token: Token) -> None:
        symbol, after = _OPERATORS.get(token.text, token.text), self._peek(1)
        if self._names_a_thing(token):
            self.at += 1
            self.draft.add_to_label(after)
            return
        if self._is_punctuation(token):
            if self.draft.in_label and after.kind != "dice":
                self.draft.add_to_label(token)
            return
        if after.kind not in ("dice", "number", "open", "operator"):
            if after.kind in ("", "close") or after.text[0].isdigit():
                raise unreadable(self._rest(token))
            raise Refusal(
                "bad_dice",
                f"I do not know what number '{self._rest(token)[:20]}' is. Type the number, "
                "as in d20+3. If it is a label, leave out the sign or put it after a #.",
            )
        before = self._peek(-1)
        if symbol == "-" and before.kind == "word" and before.end == token.start == after.start - 1:
            raise Refusal(
                "bad_dice",
                f"Does '{self.typed[before.start : after.end][:20]}' subtract? If so, put a space "
                "before the sign. If it is a label, put it after a #.",
            )
        if symbol == "+" and self.draft.parts[-1:] in (["("], ["*"], ["/"]):
            raise unreadable(self._rest(token))
        self.draft.add_operator(symbol, mid_phrase=bool(_DETERMINER.fullmatch(before.text)))

    def _names_a_thing(self, sign: Token) -> bool:
        number, noun = self._peek(1), self._peek(2)
        return (
            sign.text in ("+", "-")
            and self.draft.in_label
            and bool(_DETERMINER.fullmatch(self._peek(-1).text))
            and (number.kind, number.start, noun.kind) == ("number", sign.end, "word")
            and not (_STAT.search(noun.text) or _AFTER_A_BONUS.fullmatch(noun.text))
        )

    def _is_punctuation(self, token: Token) -> bool:
        """Whether a dash or a slash only sets words apart, as in `d20 - to duck`."""
        before, after = self._peek(-1), self._peek(1)
        spaced = (self.at == 0 or before.end < token.start) and token.end < after.start
        if token.text not in ("-", "—", "/"):
            return False
        if after.kind == "dice":
            return self.draft.in_label and not self.draft.parts and (spaced or token.text == "—")
        if after.kind in ("number", "open", "operator") or (
            self.draft.parts and self.draft.wants_operand
        ):
            return False
        if token.text == "—" or (token.text == "/" and self.draft.in_label):
            return True
        words = [each.text for each in self.tokens[self.at + 1 :]]
        enough = self.draft.in_label or len(words) > 1
        return token.text == "-" and spaced and enough and not _STAT.search(" ".join(words[:2]))

    def _on_comparator(self, token: Token) -> None:
        if self._peek(1).kind not in ("number", "dice", "open", "operator"):
            if not self.draft.in_label and self._peek(1).text[:1] != "/":
                raise unreadable(self._rest(token))
            self.draft.add_to_label(token)
        elif self._peek(-1).kind == "word" and token.text == "=":
            # `DC=15` or `damage=2d6`.
            if self.draft.parts:
                self.draft.add_to_label(token)
        elif self._peek(1).kind == "operator" and self._peek(1).text == "/":
            self.draft.add_to_label(token)
        else:
            symbol, last = (
                dialects.comparator(token.text),
                self.draft.parts[-1] if self.draft.parts else "",
            )
            counts = isinstance(last, TypedDice) and not last.is_single
            if isinstance(last, TypedDice) and counts and re.search("![po]?$", last.modifiers):
                # Or the explosion would take the target for its own faces.
                last.modifiers += last.sides
            self.draft.add(symbol if counts else f" {symbol}", wants_operand=True)

    def _on_open(self, token: Token) -> None:
        before = self._peek(-1)
        if before.end == token.start and _FUNCTION.fullmatch(before.text):
            raise Refusal(
                "bad_dice",
                f"I do not know {before.text}(). Division rounds down, as in 2d6/2, "
                "and 2d20kh1 keeps the higher die.",
            )
        if not self.draft.wants_operand:
            if self._peek(1).kind == "dice":
                self._on_dice(self._peek(1))
            raise unreadable(self._rest(token))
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
        if token.kind == "word" and self._is_mistyped(token):
            raise unreadable(self._rest(token))
        if self._may_scale(token):
            raise Refusal(
                "bad_dice",
                f"Is '{token.text[:20]}' part of the roll? Halve as in 8d6/2, or double as in "
                "2d6*2. If it is a label, put it after a #.",
            )
        if token.kind == "note" and self._peek(-1).end == token.start and not self.draft.in_label:
            token = token._replace(start=token.start + 1, end=token.end - 1)
        before_dice = self._peek(1).kind == "dice" and self.draft.wants_operand
        if not (before_dice and (token.text in ("a", "an", "the") or token.text in COUNT_WORDS)):
            self.draft.add_to_label(token)

    def _may_scale(self, token: Token) -> bool:
        """As in `8d6 half` or `8d6 fire, halved`, but not `d20 to cut it in half`."""
        word = token.text.strip("().,!")
        return (
            bool(self.draft.groups and _SCALING.fullmatch(word))
            and (not self.draft.in_label or word.endswith("ed"))
            and self._peek(1).text in ("", "damage", "dmg", "it")
        )

    def _is_mistyped(self, token: Token) -> bool:
        before = self._peek(-1)
        if token.text == "d" and self.draft.in_label:
            return False
        if token.text[0].isdigit() and self.at == 0:
            return not re.fullmatch(r"[0-9]+(?:st|nd|rd|th)", token.text) or not self._dice_follow()
        if self.draft.groups and not self.draft.in_label:
            several = not self.draft.groups[-1].is_single
            if _UNFINISHED.fullmatch(token.text) or (
                several and _UNKNOWN_MODIFIER.fullmatch(token.text)
            ):
                return True
        touches_number = before.kind in ("dice", "number", "close") and before.end == token.start
        if touches_number and not self.draft.in_label and token.text.strip("?…"):
            return True
        return bool(_MISTYPED_DICE.fullmatch(token.text)) and not token.text[:-1].isalpha()

    def _on_advantage(self, token: Token) -> None:
        noun = _BEFORE_A_NOUN.fullmatch(self._peek(-1).text) or self._peek(1).text in ("of", "over")
        if noun and token.text in ("advantage", "disadvantage"):
            self.draft.add_to_label(token)
        else:
            self.draft.hold(token)

    def _on_times(self, token: Token) -> None:
        if self.draft.in_label and self._peek(1).kind not in ("dice", "open"):
            self.draft.add_to_label(token)
            return
        if self.repeats is not None or (self.draft.parts and self._peek(1).kind):
            raise unreadable(self._rest(token))
        word = re.findall("[0-9]+|[a-z]+", token.text)[0]
        self.repeats = ({"twice": 2, "thrice": 3} | COUNT_WORDS).get(word) or whole(word)

    def _on_explode(self, token: Token) -> None:
        beside_dice = self._peek(1).kind == "dice" or (
            self.draft.groups
            and not self.draft.in_label
            and self._peek(1).text in ("", "dice", "+", "-")
        )
        if beside_dice:
            self.draft.hold(token._replace(text="!"))
        elif self.draft.groups and self._peek(1).text == "on":
            raise unreadable(self._rest(token))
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
        prose = self._peek(1).kind == "word" and not about_dice
        if words[0] != "-" and (prose or not has_choice):
            self.draft.add_to_label(token)
            return
        if self.draft.in_label and words[0].endswith(("est", "er")):
            # The word before may have said either to keep these dice or to drop them.
            raise unreadable(self._rest(self._peek(-1)))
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
        if token.text[0] == "x" or self._is_a_pool_face(number):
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
            raise unreadable(self._rest(token))
        else:
            self.draft.hold(token)

    def _use_default(self, default: str) -> None:
        """With no dice, `+3` and `stealth` are about the usual roll."""
        for token in self.draft.loose:
            if token.kind == "modifier":
                raise unreadable(self._rest(token))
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
