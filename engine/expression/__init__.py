"""Dice expressions: their grammar, their syntax tree, and how they are thrown.

`scanning` parts what someone typed into an expression and a label, with help from `dialects`.
`grammar` turns the expression into the nodes of `tree` and `groups`, which evaluate themselves.
"""
