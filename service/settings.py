"""What the host chooses, as opposed to what each realm chooses."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    admin_token: str = field(repr=False)
    public_url: str | None = None
    practice: bool = True
    # Per avatar in 20 seconds. A simulator lets all of one owner's objects send 1,000.
    rate_limit: int = 1100
