"""How a move says no."""


class Refusal(Exception):
    """Nothing happened. `code` is stable, for programs; `text` says why, and what to do."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code
        self.text = text


class NotFound(Refusal):
    """What was named does not exist. `choices` are names that do."""

    def __init__(self, code: str, text: str, choices: list[str] | None = None) -> None:
        super().__init__(code, text)
        self.choices = choices or []
