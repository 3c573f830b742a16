"""What people naturally write that the language does not read, and what to tell them."""

import re

_BY_ROW = "A row needs a whole test, such as roll > against, or face = 20."

# Checked before parsing, since some would be read as something else than was meant.
_IN_FORMULAS = {
    r"[0-9]\.[0-9]": "Numbers are whole. For a half, write / 2, which rounds down.",
    r"\b[0-9]*d[0-9]\w*!*[<>]?[<>=][a-z]": "To count dice against a name, put it in brackets, as "
    "in 5d10>=(skill). To test their total, put spaces round the sign.",
    r"[“”‘]": "This formula has curly quotes in it. Take them out.",
    r"(=|\bis) ?[0-9]+-[0-9]+\b|<=? ?\w+ ?<": "Write a range as: roll between 1 and 5",
    r"=>|=<": "Write >= for 'at least', and <= for 'at most'.",
    r"\bif\b(?!.*\bthen\b.*\belse\b)": "A condition in a formula reads: if … then … else …",
    r"(?<!d)%": "For a tenth, write max_hp / 10. For a remainder, write: roll mod 10",
}
# Looked for once a formula has failed to parse.
_IN_UNREADABLE = {
    r"&|\|": "Join tests with the words 'and' and 'or'.",
    r"<>": "For 'unequal', write: is not",
    r"[\w)] x [\w(]|\b[0-9]+[a-ce-z]": "To multiply, write *, as in 2 * level.",
    r"\b(adv|dis)": "For advantage write 2d20kh1, and for disadvantage 2d20kl1.",
    r"\b(than|beats|exceeds|equals|least|most)\b": "Compare with the signs >, >=, =, <= and <.",
    r"\b(nat|natural)\b": "For a natural 20, write: face = 20",
    r"\b(actor|target|bearer|other)s? (?!is |has )\w": "Say whose, as in: target's hp",
}
_IN_STEPS = {
    r"\b(takes?|deals?|suffers?|damage$)": 'Damage is written as "target loses 1 hp".',
    r"\b(heals?|regains?|recovers?|restores?)\b": 'Healing is written as "target gains 1 hp".',
    r"\b(skips?|miss(es)?)\b": 'To cost someone a turn, give an effect that has forbids = "all".',
    r"\b(dies|is dead|is killed|is out)$": 'Write "target is defeated".',
    r"\b(is|becomes) \w+$": 'An effect is given as in "target gains poison".',
    r"^re-?roll": 'Write "roll again".',
    r"^(do )?nothing": "For nothing to happen, leave this out.",
    r"\b(lose|gain)\b": 'Write "loses" or "gains", as in "each foe loses 1 hp".',
    r"[-+]=": 'A pool is changed as in "target loses 1 hp".',
    r"^\w+ ?=": 'Start with let, as in "let damage = d6".',
}
_ROUNDING = "Division rounds down by itself. To round a half up, write (level + 1) / 2."
_FOR_NAMES = {
    **dict.fromkeys(("floor", "ceil", "ceiling", "round", "int"), _ROUNDING),
    **dict.fromkeys(("hit", "miss", "success", "fail", "tie", "win", "crit", "fumble"), _BY_ROW),
    **dict.fromkeys(("doubles", "double"), "For doubles, write: alike >= 2"),
    **dict.fromkeys(("half", "all"), "Write the amount as a formula, such as target's hp / 2."),
    "xp": "Only staff give xp. For points that rules give, add a pool that is never refilled.",
}
# The words that other games and tools have for ours.
USUALLY_MEANT = {
    "description": "about",
    "desc": "about",
    "name": "title",
    "label": "title",
    "default": "start",
    "dice": "roll",
    "vs": "against",
    "versus": "against",
    "defence": "against",
    "defense": "against",
    "if": "when",
    "then": "do",
    "damage": "do",
    "effect": "do",
    "message": "say",
    "text": "say",
    "requires": "needs",
    "duration": "lasts",
    "regen": "refill",
    "reroll_initiative": "initiative_each_round",
    "attacker": "actor",
    "self": "actor",
    "user": "actor",
    "defender": "target",
    "enemy": "foe",
    "opponent": "foe",
    "all enemies": "all foes",
    "none": "self",
    "nobody": "self",
    "always": "any time",
    "health": "hp",
}


def _advice(slips: dict[str, str], text: str) -> str:
    return next((advice for slip, advice in slips.items() if re.search(slip, text)), "")


def in_formula(text: str) -> str:
    return _advice(_IN_FORMULAS, text)


def in_unreadable_formula(text: str) -> str:
    return _advice(_IN_UNREADABLE, text)


def in_step(text: str) -> str:
    return _advice(_IN_STEPS, text)


def for_name(name: str) -> str:
    return _FOR_NAMES.get(name, "")
