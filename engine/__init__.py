"""The rules, with no I/O and no clock.

A move is a function of a `Table`: the state, the rules, the dice and the time. It changes the
table's own copy of the state and adds events, or raises `Refusal`, and the copy is thrown away.
"""
