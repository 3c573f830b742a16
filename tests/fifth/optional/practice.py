from service.web.practice.guides import Guide

GUIDE = Guide(
    about="Heads wins.",
    opening=((0, "challenge {1}"), (1, "accept")),
    moves=((0, "attack"), (1, "attack")),
)
