"""Menus: buttons that send commands, cut into pages that a dialog can show."""

from collections.abc import Sequence
from typing import NamedTuple

from service.text import clip

# OpenSimulator's limit; Second Life allows 24.
MAX_LABEL_BYTES = 23
MAX_BUTTONS = 12
MAX_TEXT_BYTES = 480
# What the buttons of one page may take up of a reply.
_PAGE_BYTES = 1250
_RESERVED_LABELS = ("!!llTextBox!!", "Client_Side_Mute", "Client_Side_Ignore")


class Button(NamedTuple):
    label: str
    command: str


class Menu(NamedTuple):
    # A `|` breaks the line.
    text: str
    buttons: Sequence[Button]
    # The command that shows this menu and changes nothing; other pages are fetched with it.
    source: str = "menu"


def legal_buttons(*offers: tuple[bool, str, str]) -> list[Button]:
    """Each offer is whether it is legal now, its label and its command."""
    return [Button(label, command) for legal, label, command in offers if legal]


def pages(menu: Menu) -> list[list[Button]]:
    """The buttons in reading order, page by page, with Back and Next where there are several."""
    if len(menu.buttons) <= MAX_BUTTONS and sum(map(_size, menu.buttons)) <= _PAGE_BYTES:
        return [list(menu.buttons)]
    room = _PAGE_BYTES - 2 * _size(Button("« Back", f"page 99 {menu.source}"))
    chunks: list[list[Button]] = [[]]
    for button in menu.buttons:
        last = chunks[-1]
        if last and (len(last) == MAX_BUTTONS - 2 or sum(map(_size, [*last, button])) > room):
            chunks.append([])
        chunks[-1].append(button)
    return [
        [
            *chunk,
            Button("« Back", f"page {(index - 1) % len(chunks) + 1} {menu.source}"),
            Button("Next »", f"page {(index + 1) % len(chunks) + 1} {menu.source}"),
        ]
        for index, chunk in enumerate(chunks)
    ]


def _size(button: Button) -> int:
    return len("button |\n") + MAX_LABEL_BYTES + len(button.command.encode())


def page_of(menu: Menu, number: int) -> Menu:
    """One page, with labels that fit and differ. Past the end, the last page."""
    all_pages = pages(menu)
    number = min(number, len(all_pages))
    text = menu.text if len(all_pages) == 1 else f"Page {number} of {len(all_pages)}|{menu.text}"
    buttons: dict[str, Button] = {}
    for label, command in all_pages[number - 1]:
        short, copy = clip(label, MAX_LABEL_BYTES).strip() or "?", 1
        while short in buttons or short in _RESERVED_LABELS:
            copy += 1
            short = f"{clip(label, MAX_LABEL_BYTES - 3)} {copy}"
        buttons[short] = Button(short, command)
    return Menu(clip(text, MAX_TEXT_BYTES), list(buttons.values()), menu.source)


def dialog_lines(page: Menu) -> list[str]:
    """A dialog fills rows of three from the bottom, so the short row has to be the top one."""
    rows = [page.buttons[max(end - 3, 0) : end] for end in range(len(page.buttons), 0, -3)]
    buttons = [f"button {label}|{command}" for row in rows for label, command in row]
    return [f"menu {page.text}", *buttons]
