"""What the words around a token say about whether it belongs to the roll or to its label."""

import re

from engine.expression.draft import Draft
from engine.expression.grammar import whole
from engine.expression.tokens import Token, tokens

_NOTHING = Token("", "", 0, 0)
# `d20 - str mod` subtracts something that we do not know, while `d20 - to duck` is a label.
_STAT = re.compile(r"\b(?:str|dex|con|int|wis|cha|mod|modifier|bonus|penalty|prof)\b")
# `my +1 sword` names a thing, while `a +2 bonus` and `a +2 to hit` add.
_DETERMINER = re.compile(r"an?|the|my|his|her|its|their|our|your|\w+['’]s")
_AFTER_A_BONUS = re.compile(r"to|for|from|on|in|at|as|and|vs|against|because|due|since")
_TARGET = re.compile(r"target|tn|diff|difficulty|threshold|success(?:es)?")
_SCALING = re.compile(r"half|halved?|(?:doubl|tripl)ed?")
_MISTYPED_DICE = re.compile(r"[0-9]+[dw].*|d|d[0-9%].*|[\^%±].*|.*[\W_x][0-9]*d[0-9].*")
# Straight after several dice, these are likelier a modifier that we lack than a label.
_UNKNOWN_MODIFIER = re.compile(r"[ehlrx]|(?!dc|ac|vs)[a-z]{1,2}[0-9]+")
_UNFINISHED = re.compile(r"plus|minus|[0-9.,]+")


class Cues:
    """A place among the tokens, and the draft so far. Asking about them changes neither."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.tokens = tokens(typed)
        self.at = 0
        self.draft = Draft(typed)

    def peek(self, offset: int) -> Token:
        at = self.at + offset
        return self.tokens[at] if 0 <= at < len(self.tokens) else _NOTHING

    def rest(self, token: Token) -> str:
        return self.typed[token.start :]

    def may_be_a_target(self, number: Token) -> bool:
        """As in `5d10 target 7` or `5d10 successes on 7`."""
        back = 2 if self.peek(-1).text in ("number", "of", "on", "at", "is", ":", "=") else 1
        return bool(_TARGET.fullmatch(self.peek(-back).text.rstrip(":"))) and self.is_a_pool_face(
            whole(number.text)
        )

    def is_a_pool_face(self, number: int) -> bool:
        pools = [each for each in self.draft.groups if not each.is_single and each.sides.isdigit()]
        return any(0 < number <= whole(pool.sides) for pool in pools)

    def dice_follow(self) -> bool:
        return any(token.kind == "dice" for token in self.tokens[self.at :])

    def follows_determiner(self) -> bool:
        return bool(_DETERMINER.fullmatch(self.peek(-1).text))

    def names_a_thing(self, sign: Token) -> bool:
        number, noun = self.peek(1), self.peek(2)
        return (
            sign.text in ("+", "-")
            and self.draft.in_label
            and self.follows_determiner()
            and (number.kind, number.start, noun.kind) == ("number", sign.end, "word")
            and not (_STAT.search(noun.text) or _AFTER_A_BONUS.fullmatch(noun.text))
        )

    def is_punctuation(self, token: Token) -> bool:
        """Whether a dash or a slash only sets words apart, as in `d20 - to duck`."""
        before, after = self.peek(-1), self.peek(1)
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

    def may_scale(self, token: Token) -> bool:
        """As in `8d6 half` or `8d6 fire, halved`, but not `d20 to cut it in half`."""
        word = token.text.strip("().,!")
        return (
            bool(self.draft.groups and _SCALING.fullmatch(word))
            and (not self.draft.in_label or word.endswith("ed"))
            and self.peek(1).text in ("", "damage", "dmg", "it")
        )

    def is_mistyped(self, token: Token) -> bool:
        before = self.peek(-1)
        if token.text == "d" and self.draft.in_label:
            return False
        if token.text[0].isdigit() and self.at == 0:
            return not re.fullmatch(r"[0-9]+(?:st|nd|rd|th)", token.text) or not self.dice_follow()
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
