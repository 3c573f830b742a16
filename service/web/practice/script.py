"""What the HUD's script does with a reply, done for a seat at the practice table."""

from service.web.practice.state import Dialog, Line, Seat


def directives_of(reply: str) -> list[tuple[str, str]]:
    return [line.partition(" ")[::2] for line in reply.split("\n")]


def obey(seat: Seat, index: int | None, reply: str) -> tuple[list[Line], list[str]]:
    """Change what the seat shows. Returns the chat lines, and who should now fetch mail."""
    lines, poked, buttons = [], [], []
    for verb, rest in directives_of(reply):
        match verb:
            case "say" | "tell":
                lines.append(Line(verb, index, rest))
            case "deny":
                lines.append(Line(verb, index, rest.partition(" ")[2]))
            case "hover":
                seat.hover = rest
            case "seen":
                seat.seen = rest
            case "menu":
                seat.dialog = Dialog(rest)
            case "button":
                label, _, sends = rest.partition("|")
                buttons.append((label, sends))
            case "ask":
                asks, _, text = rest.partition("|")
                seat.dialog = Dialog(text, asks=asks)
            case "poke" | "more":
                poked.append(rest or seat.key)
    if buttons and seat.dialog:
        # A viewer fills rows of three from the bottom.
        seat.dialog.rows = [buttons[at : at + 3] for at in range(0, len(buttons), 3)][::-1]
    return lines, poked
