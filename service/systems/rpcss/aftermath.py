"""The wound or spare that follows a defeat belongs on the fight's page, though it comes later."""

# An event of one of these kinds leaves its target's fate open...
OPENED_BY = frozenset({"offer", "wound_waits"})
# ...until one of these befalls them.
SETTLED_BY = frozenset({"wound", "forfeit_waived"})
