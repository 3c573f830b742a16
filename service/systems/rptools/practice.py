"""RP Tools at the practice table."""

from service.play.guide import Guide

GUIDE = Guide(
    about="Quick duels. Two dice against two dice, and a hit costs a heart.",
    hint="As {0}, choose Challenge and pick {1}. Accept as {1}. Then take turns: click the dice, "
    "and Attack.",
    sheets={0: {"level": 60}, 1: {"level": 75}},
    opening=((0, "challenge {1}"), (1, "accept")),
    moves=((0, "attack"), (1, "attack"), (0, "defend"), (1, "defend")),
)
