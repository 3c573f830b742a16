"""What staff can do, written once for the admin API, the console, the staff HUD and the CLI.

What only reads takes a `Transaction`, and what changes something takes an `Action`. What needs
many commits takes the `Referee`, the realm's name and the staff member's. Each returns plain JSON
values, and raises `Refusal` when it cannot be done.
"""

from engine.refusal import Refusal


class NotFound(Refusal):
    """What was named does not exist. `choices` are names that do."""

    def __init__(self, code: str, text: str, choices: list[str] | None = None) -> None:
        super().__init__(code, text)
        self.choices = choices or []
