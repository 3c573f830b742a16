"""A rulebook's balance report: exact odds for each action, and estimates for whole fights.

Both play the real interpreter, so the report cannot disagree with the game.
"""
