"""Lists what a release offers to programs. Run in a checkout of it, it prints the list as JSON."""

import ast
import dataclasses
import importlib
import inspect
import json
import sys
from pathlib import Path

OFFERED = (
    "engine/**/*.py",
    "service/*.py",
    "service/hud/**/*.py",
    "service/operations/*.py",
    "service/systems/*.py",
    "service/admin/routing.py",
    "service/web/console/pages.py",
    "service/web/practice/guides.py",
)
_SIGNS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": "."}


def parameters(function):
    """Each parameter's name. `.` before it means keyword only, and `=` after it optional."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:
        return ["*args"]
    return [
        _SIGNS.get(p.kind.name, "") + p.name + ("" if p.default is p.empty else "=") for p in found
    ]


def members(cls):
    """The class's own public methods with their parameters, and its other attributes as None."""
    found = dict.fromkeys(getattr(cls, "__struct_fields__", getattr(cls, "_fields", ())))
    if dataclasses.is_dataclass(cls):
        found |= dict.fromkeys(field.name for field in dataclasses.fields(cls))
    for base in reversed(cls.__mro__):
        if base.__module__.startswith(("engine", "service")):
            for name, value in vars(base).items():
                is_method = inspect.isfunction(value) or type(value) in (classmethod, staticmethod)
                found[name] = parameters(getattr(cls, name)) if is_method else None
    return {name: value for name, value in found.items() if not name.startswith("_")}


def describe(value):
    if inspect.isclass(value):
        return {"takes": parameters(value), "members": members(value)}
    return {"takes": parameters(value)} if inspect.isfunction(inspect.unwrap(value)) else {}


def defined_in(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from (n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name))


def listing(root):
    for path in sorted({path for pattern in OFFERED for path in root.glob(pattern)}):
        module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if not module.endswith("__main__"):
            loaded = importlib.import_module(module)
            for name in defined_in(path):
                if not name.startswith("_"):
                    yield f"{module}:{name}", describe(getattr(loaded, name))


if __name__ == "__main__":
    sys.path.insert(0, str(Path.cwd()))
    rows = [f"{json.dumps(name)}: {json.dumps(shape)}" for name, shape in listing(Path.cwd())]
    print("{\n" + ",\n".join(rows) + "\n}")
