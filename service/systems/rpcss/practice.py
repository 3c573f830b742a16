"""RPCSS at the practice table."""

from service.play.guide import Guide

GUIDE = Guide(
    about="Court intrigue. Your role decides your dice, and a bad wound can cost you your post.",
    hint="Give each a role under Change sheet, or fight as foundlings. As {0}, choose Attack and "
    "pick {1}, then take turns. The winner may wound or spare.",
    sheets={
        0: {"role": "head-warlord", "faction": "Ravens"},
        1: {"role": "head-spy-master", "faction": "Foxes"},
    },
    moves=((0, "wound"), (1, "wound"), (0, "attack {1}"), (1, "attack {0}")),
)
