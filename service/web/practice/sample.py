"""A sample fight, played by the table itself with the commands that a visitor would send."""

from service.play.guide import Guide
from service.web.practice.table import Sitting

MAX_MOVES = 60


def play(sitting: Sitting, guide: Guide) -> None:
    """Play on a table that has just been opened, until the fight is over."""
    sitting.spend(len(guide.opening) + MAX_MOVES * len(guide.moves) + len(guide.closing))
    names = [seat.username for seat in sitting.state.seats]
    for seat, changes in guide.sheets.items():
        sitting.edit_sheet(seat, dict(changes))
    for seat, command in guide.opening:
        sitting.send(seat, command.format(*names))
    for _ in range(MAX_MOVES):
        if not any(_try(sitting, seat, command.format(*names)) for seat, command in guide.moves):
            break
    for seat, command in guide.closing:
        sitting.send(seat, command)
    _give_up(sitting, 1)
    sitting.send(0, "link")
    sitting.save(sample=True)


def _give_up(sitting: Sitting, seat: int) -> None:
    """End the fight if it is still on, as after many misses or under rules where none can win."""
    if _try(sitting, seat, "yield") and (dialog := sitting.state.seats[seat].dialog):
        buttons = dict(button for row in dialog.rows for button in row)
        sitting.send(seat, buttons["Confirm"])


def _try(sitting: Sitting, seat: int, command: str) -> bool:
    """Make a move if it is legal now. A visitor has no need to see the ones that were not."""
    before = len(sitting.lines)
    if sitting.send(seat, command):
        return True
    sitting.lines[before:] = [line for line in sitting.lines[before:] if line.kind != "deny"]
    return False
