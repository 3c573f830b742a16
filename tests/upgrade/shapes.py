"""The shape of every stored document.

A release with a new format version pins its shapes, and that file is never made again:

    python -m tests.upgrade.shapes > tests/data/release-N/shapes.json
"""

import json
from typing import get_origin

from msgspec import NODEFAULT, inspect

from engine.state import FORMAT_VERSION, Avatar
from service import catalogue
from service.realm import Realm
from service.realm.entry import Entry
from service.store.directory import Region
from service.store.world import character_type, fight_type
from service.web.practice.state import PracticeState


def document_types():
    types = {
        "avatar": Avatar,
        "entry": Entry,
        "practice": PracticeState,
        "realm": Realm,
        "region": Region,
    }
    for name, system in catalogue.built_in().items():
        types[f"{name} character"] = character_type(system.ruleset)
        types[f"{name} fight"] = fight_type(system.ruleset)
        if system.ruleset.ledger_type:
            types[f"{name} ledger"] = system.ruleset.ledger_type
    return types


def places(shape, path="", within=()):
    """Each place in a document with what it may hold, such as `.fighters[].skips: IntType`."""
    match shape:
        case inspect.StructType() if shape.cls not in within:
            omits = (get_origin(shape.cls) or shape.cls).__struct_config__.omit_defaults
            for field in shape.fields:
                place = f"{path}.{field.encode_name}"
                yield from places(field.type, place, (*within, shape.cls))
                if omits and field.default is not NODEFAULT:
                    yield f"{place}, when left out: {field.default!r}"
        case inspect.Metadata():
            yield from places(shape.type, path, within)
        case inspect.UnionType():
            for option in shape.types:
                yield from places(option, path, within)
        case inspect.CollectionType():
            yield from places(shape.item_type, path + "[]", within)
        case inspect.TupleType():
            for number, item in enumerate(shape.item_types):
                yield from places(item, f"{path}[{number}]", within)
        case inspect.DictType():
            yield from places(shape.key_type, path + "{key}", within)
            yield from places(shape.value_type, path + "{}", within)
        case inspect.LiteralType():
            yield from (f"{path}: {value!r}" for value in shape.values)
        case _:
            yield f"{path}: {type(shape).__name__}"


def stored_shapes():
    types = document_types().items()
    shapes = {name: sorted(places(inspect.type_info(kind))) for name, kind in types}
    return {"version": FORMAT_VERSION, "documents": shapes}


def as_text(shapes):
    return json.dumps(shapes, indent=0) + "\n"


if __name__ == "__main__":
    print(as_text(stored_shapes()), end="")
