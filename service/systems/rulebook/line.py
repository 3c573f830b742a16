"""One line of chat for all that followed from a click, however much that was."""

from engine.rulebook.state import BookTable
from engine.state import Event
from service.play import wording
from service.realm.entry import LEFT_OUT, MAX_LINE_BYTES, RECEIPT_LENGTH
from service.systems.rulebook.wording import opening_of, target_of

_ROOM = MAX_LINE_BYTES - RECEIPT_LENGTH - len(" #")
_OF_AN_ACTION = ("attack", "action", "question")
# What players most need to hear, last to be left out of a line that is too long.
_DECISIVE = ("end", "question", "defeat", "flee", "down")


def line_of(table: BookTable) -> str:
    public = [event for event in table.events if event.audience is None and event.text]
    if not public:
        return ""
    texts = _without_repeats(table, public) if len(public) > 1 else [public[0].text]
    closing = _whose_turn(table)
    line = " ".join(filter(None, [*texts, closing]))
    return line if len(line.encode()) <= _ROOM else _shortened(public, texts, closing)


def _whose_turn(table: BookTable) -> str:
    fight, text = table.fight, wording.whose_turn(table)
    if text and fight and fight.state.used:
        return f"It is still {table.name(fight.turn)}'s turn."
    return text


def _without_repeats(table: BookTable, events: list[Event]) -> list[str]:
    """In the log each event says who did what. In one line, once is enough."""
    texts, under_way = [], None
    is_answer = events[0].kind == "answer"
    for event in events:
        text = event.text
        if event.kind in _OF_AN_ACTION and event.facts["name"]:
            move = event.actor, event.facts["name"]
            opening = opening_of(table, event)
            if (is_answer or move == under_way) and text.startswith(f"{opening}."):
                text = text.removeprefix(f"{opening}.").lstrip()
            elif move == under_way and event.kind != "question":
                text = text.replace(opening, f"On {target_of(table, event)}", 1)
            under_way = move
        texts.append(text)
    return texts


def _shortened(events: list[Event], texts: list[str], closing: str) -> str:
    """Whole sentences are left out, so that the dice that are shown are never cut in two."""
    room = _ROOM - len(f" {LEFT_OUT} {closing}".encode())
    ranks = {kind: rank for rank, kind in enumerate(_DECISIVE)}
    kept = []
    for at in sorted(range(len(events)), key=lambda at: ranks.get(events[at].kind, len(ranks))):
        if (size := len(texts[at].encode()) + 1) <= room:
            kept.append(at)
            room -= size
    return " ".join(filter(None, [*(texts[at] for at in sorted(kept)), LEFT_OUT, closing]))
