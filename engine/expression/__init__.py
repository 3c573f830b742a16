"""Dice expressions: their grammar, their syntax tree, and how they are thrown.

`tokens` cuts up what someone typed, and `scanning` sorts the pieces into a `draft` of an expression
and a label, with help from `cues` and `dialects`. `grammar` turns the expression into the nodes of
`tree` and `groups`, which evaluate themselves.
"""
