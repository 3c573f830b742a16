"""An estimate of the memory that a script takes under Second Life's Mono.

The figures for code come from a model that the sl-client project fitted to eight scripts measured
in-world: 3,269 bytes, 342 for each function or handler, and 18 for each instruction. It charges
nothing for text, and our scripts are wordier than its samples, so here an instruction costs 17 and
each character of a literal 2. That puts the first release's HUD at 44,634 bytes and its announcer
at 34,148, each just over the highest estimate that we have for it.
"""

from lummao import Key, Vector

MEMORY = 65_536
# What a script that the service serves may use, since the estimate could still be low.
BUDGET = 60_000
LSO_MEMORY = 16_384


def code_bytes(program):
    """`program` is lummao's intermediate form."""
    bodies = len(program["functions"]) + sum(len(state["handlers"]) for state in program["states"])
    return 3269 + 342 * bodies + _instruction_bytes(program)


def _instruction_bytes(node):
    if isinstance(node, list):
        return sum(map(_instruction_bytes, node))
    if not isinstance(node, dict):
        return 0
    if "op" in node:
        return 17 + (2 * len(node["value"]) if isinstance(node.get("value"), str) else 0)
    return _instruction_bytes(list(node.values()))


def data_bytes(variables, temporaries):
    """A value that is held in several places counts once, as it does in Mono."""
    held = {}
    for value in (*variables, *temporaries):
        if isinstance(value, list):
            held[id(value)] = 64
            held.update((id(item), _item_bytes(item)) for item in value if isinstance(item, str))
            held[id(value)] += sum(_item_bytes(item) for item in value if not isinstance(item, str))
        elif isinstance(value, str):
            held[id(value)] = _item_bytes(value)
    return 20 * len(variables) + sum(held.values())


def _item_bytes(value):
    if isinstance(value, Key):
        return 102
    if isinstance(value, str):
        return 18 + len(value.encode("utf-16-le", "surrogatepass"))
    return 24 if isinstance(value, Vector) else 16
