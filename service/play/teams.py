"""A challenge that names both sides at once."""

import re

from engine.phrases import listing
from engine.refusal import Refusal
from service.play.context import AnyContext
from service.play.menus import Button
from service.play.naming import matches_for
from service.text.names import Fit, fits

_AGAINST = re.compile(r"(?:^| )(?:vs?\.?|versus|against)(?: |$)", re.IGNORECASE)
_WITH = re.compile(r"(?:^| )(?:with|alongside)(?: |$)", re.IGNORECASE)
_HOW = "Name both sides, as in: challenge me and Cat vs Sue and Dan"


def sides_in(context: AnyContext, text: str) -> tuple[list[str], list[str]]:
    """The opponents and the allies in `sue, dan with cat` or `me and cat vs sue and dan`."""
    parted = _AGAINST.search(text) or _WITH.search(text)
    # Such a word may be part of someone's name, as in Dances With Wolves.
    if not parted or fits(text, matches_for(context, text), Fit.NAME):
        return context.several(text), []
    halves = _AGAINST.split(text)
    if len(halves) == 1:
        halves = _WITH.split(text)[::-1]
    elif _WITH.match(halves[0]):
        halves[0] = _WITH.sub("", halves[0], count=1)
    if len(halves) != 2 or not any(halves):
        raise Refusal("bad_sides", f"A challenge has two sides. {_HOW}")
    allies, opponents = (context.several(half) if half.strip() else [] for half in halves)
    if context.me in opponents and context.me not in allies:
        allies, opponents = opponents, allies
    if not opponents:
        raise Refusal("name_needed", f"You named no opponent. {_HOW}")
    return opponents, [key for key in allies if key != context.me]


def pick_sides(context: AnyContext, rest: str, free: list[str]) -> None:
    """Ask for one person at a time. `rest` holds those picked so far, as `ALLY… vs OPPONENT…`."""
    table, words = context.table, rest.split()
    against = "vs" in words
    middle = words.index("vs") if against else len(words)
    allies, opponents = (
        [context.who(w) for w in part] for part in (words[:middle], words[middle + 1 :])
    )
    left = [key for key in free if key not in allies + opponents]
    source, wanted = f"teams {rest}".strip(), len(allies) + 1 - len(opponents)
    so_far = listing(["You", *map(table.name, allies)])
    if opponents:
        so_far += f" against {listing(map(table.name, opponents))}"

    def send(*more: str) -> str:
        return f"challenge {' '.join(['me', *allies])} vs {' '.join([*opponents, *more])}"

    context.pick("", "", left)
    people = (
        [(label, command.strip()) for label, command in context.menu.buttons]
        if context.menu
        else []
    )
    if not against:
        question = "Who else is on your side?" if allies else "Who is on your side?"
        buttons = [Button(label, f"{source} {key} vs") for label, key in people]
        buttons.append(Button("Type names…", "challenge ?"))
    else:
        question = "And against whom?" if opponents else "Against whom?"
        # The pick that evens the sides sends the challenge.
        buttons = [
            Button(label, send(key) if wanted == 1 else f"{source} {key}") for label, key in people
        ]
        if len(left) == wanted > 1:
            buttons.insert(0, Button("All the others", send(*left)))
        if opponents:
            buttons.insert(0, Button("Nobody else", send()))
        elif len(left) > 1 and 2 * (len(allies) + 2) <= table.common.max_fighters:
            buttons.insert(0, Button("Another ally…", f"teams {' '.join(allies)}"))
    context.show(f"{so_far}.|{question}" if allies else question, buttons, source)
