"""The Long March at the practice table."""

from service.play.guide import Guide

GUIDE = Guide(
    about="Wartime missions. A game master sets soldiers, tanks and planes against the enemy.",
    hint="{0} is the game master: open a mission and spawn some infantry. Join as {1}. "
    "Begin as {0}, then attack as {1}.",
    opening=(
        (0, "mission open The Bridge"),
        (1, "join {0}"),
        (0, "spawn 20 infantry"),
        (0, "begin"),
    ),
    moves=((1, "attack infantry"),),
    closing=((0, "mission close"),),
)
