"""How a move says no."""


class Refusal(Exception):
    """Nothing happened. `code` is stable, for programs; `text` says why, and what to do."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code
        self.text = text
