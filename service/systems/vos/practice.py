"""VOS chain combat at the practice table."""

from service.play.guide import Guide

GUIDE = Guide(
    about="Chains of strikes, each harder than the last, with grapples, sweeps and head shots.",
    hint="Set stats under Change sheet. As {0}, choose Challenge and pick {1}. Accept as {1}. "
    "Then strike once at a time, or roll a whole Chain.",
    sheets={0: {"agility": 50, "martial_arts": 45}, 1: {"agility": 40, "martial_arts": 50}},
    opening=((0, "challenge {1}"), (1, "accept")),
    moves=((0, "chain {1}"), (1, "chain {0}")),
)
