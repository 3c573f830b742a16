"""How much of a realm an admin token may reach."""

from typing import Literal

Role = Literal["read", "staff", "full"]
# Each may do all that the one before it may.
ROLES: tuple[Role, ...] = ("read", "staff", "full")


def covers(held: Role, needed: Role) -> bool:
    return ROLES.index(held) >= ROLES.index(needed)


def role_to_switch(name: str, on: bool) -> Role:
    """With pairing off, anyone who has the player key can pass for a game master."""
    return "full" if name == "pairing" and not on else "staff"
