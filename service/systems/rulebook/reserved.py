"""The command words that every rulebook shares, which no action may take as its name.

They are checked only at upload. If a later release adds a word here, a stored rulebook with an
action of that name goes on playing, and its action wins.
"""

# Listed by hand, because the layer that defines most of them is above this one.
_WORDS = """
    hello sync click page menu status sheet look help ? commands memory
    roll r dice secret verify receipt odds chances link url
    staff gm character characters char xp award pair unpair
    challenge duel fight join sides accept yes decline no cancel withdraw
    skip pass yield surrender stop pause resume afk
    scene newscene npc begin leave teams
    set answer divide
"""
RESERVED = frozenset(_WORDS.split())
