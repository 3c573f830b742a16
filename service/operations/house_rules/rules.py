"""Reading and changing a realm's rules. A section is "common" or a system's name."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

import msgspec
from msgspec import inspect

from engine.phrases import listing
from engine.refusal import NotFound, Refusal
from engine.rules import Rules, merged, usable_changes, with_changes
from service.operations.house_rules import ignored_rules, words
from service.operations.house_rules.differences import differences
from service.operations.house_rules.shapes import Path, allowed, at_path, describe, parts_of, unwrap
from service.play.action import Action
from service.realm import Realm
from service.text import clean, clip

COMMON = ignored_rules.COMMON
_SWITCHES = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}
_MAX_DEPTH = 12
_MAX_LOGGED_BYTES = 4000


class BadRule(Refusal):
    """`text` may name fields, for the admin API. `plain` says it in the editor's own words."""

    def __init__(self, path: Path, plain: str, text: str = "") -> None:
        super().__init__("bad_value", text or plain)
        self.path = path
        self.plain = plain


def sections() -> dict[str, type[Rules]]:
    return ignored_rules.sections()


def _find(section: str) -> tuple[str, type[Rules]]:
    name, known = section.strip().lower(), sections()
    if name not in known:
        problem = f"There are no rules called '{clip(clean(section), 40)}'."
        raise NotFound("unknown_system", f"{problem} Use {listing(known, 'or')}.", list(known))
    return name, known[name]


def _plain(rules: Rules) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(rules))
    return plain


def in_force(section: str, changes: dict[str, Any]) -> dict[str, Any]:
    """The whole of a section's rules, with these changes to the defaults."""
    return _plain(with_changes(sections()[section], changes))


def show(realm: Realm, section: str) -> dict[str, Any]:
    """The rules in force, how they differ from the defaults, and any changes that are ignored."""
    name, rules_type = _find(section)
    stored = realm.rules.get(name, {})
    changes, outdated = usable_changes(rules_type, stored)
    return {
        "section": name,
        "rules": in_force(name, changes),
        "changes": changes,
        "ignored": ignored_rules.in_section(name, stored) if outdated else [],
    }


def settings(realm: Realm, section: str) -> list[dict[str, Any]]:
    """Each setting by its dotted name, with its meaning and limits. A list is one setting."""
    _, rules_type = _find(section)

    def walk(shape: inspect.Type, path: Path, value: Any, default: Any) -> Iterator[dict[str, Any]]:
        if isinstance(value, dict) and value:
            for name in value:
                inner = at_path(shape, (name,)) or inspect.AnyType()
                yield from walk(inner, (*path, name), value[name], (default or {}).get(name))
        else:
            yield {"name": ".".join(path), "value": value, "default": default, **describe(shape)}

    current = show(realm, section)["rules"]
    return list(walk(inspect.type_info(rules_type), (), current, _plain(rules_type())))


def change(action: Action, section: str, patch: dict[str, Any]) -> dict[str, Any]:
    """Apply a merge patch, or dotted names such as `dice.sides`. Null puts back the default."""
    name, _ = _find(section)
    now = show(action.realm, name)
    # An ignored setting may no longer exist, yet staff can still ask for it to be cleared.
    ignored = [tuple(each["setting"].split(".")) for each in now["ignored"]]
    wanted = {
        ".".join(path): value
        for path, value in _leaves(patch, ())
        if value is not None or not _is_retired(name, path, ignored)
    }
    return put(action, name, patched(name, now["rules"], wanted if ignored else patch), patch)


def _is_retired(section: str, path: Path, ignored: list[Path]) -> bool:
    exists = at_path(inspect.type_info(sections()[section]), path) is not None
    return path in ignored or (not exists and any(each[: len(path)] == path for each in ignored))


def forget_ignored(action: Action, section: str) -> dict[str, Any]:
    """Delete the stored changes that are ignored, as any other change to the section does."""
    name, _ = _find(section)
    return _store(action, name, show(action.realm, name)["changes"])


def put(
    action: Action, section: str, wanted: dict[str, Any], patch: dict[str, Any]
) -> dict[str, Any]:
    """Make `wanted` the whole of a section's rules. `patch` is as for `checked`."""
    return _store(action, section, checked(section, wanted, patch))


def patched(section: str, rules: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    """A copy of `rules` with the patch applied, and not yet checked."""
    rules_type = sections()[section]
    shape, defaults, wanted = inspect.type_info(rules_type), _plain(rules_type()), deepcopy(rules)
    for path, value in _leaves(patch, ()):
        _assign(wanted, defaults, shape, path, value)
    return wanted


def checked(
    section: str, wanted: dict[str, Any], patch: dict[str, Any] | None = None
) -> dict[str, Any]:
    """How sound rules differ from the defaults. `patch` helps to say which row is unsound."""
    rules_type = sections()[section]
    try:
        sound = _plain(msgspec.convert(wanted, rules_type, strict=False))
        changes = _difference(_plain(rules_type()), sound)
        with_changes(rules_type, changes)
    except msgspec.ValidationError as error:
        sent = [path for path, _ in _leaves(patch or {}, ())]
        raise _explained(inspect.type_info(rules_type), wanted, str(error), sent) from None
    return changes


def reset(action: Action, section: str, setting: str = "") -> dict[str, Any]:
    """Put one setting, or the whole section, back to default."""
    if setting:
        return change(action, section, {setting: None})
    return _store(action, _find(section)[0], {})


def _store(action: Action, name: str, changes: dict[str, Any]) -> dict[str, Any]:
    before = show(action.realm, name)
    if changes == before["changes"] and not before["ignored"]:
        return before
    realm = action.tx.edit_realm()
    realm.rules = {
        section: kept for section, kept in (realm.rules | {name: changes}).items() if kept
    }
    after = show(realm, name)
    moved = _difference(before["rules"], after["rules"])
    parts = list(map(str, differences(sections()[name], before["rules"], after["rules"])))
    parts += [f"Deleted {ignored_rules.in_words(each)}" for each in before["ignored"]]
    whose, said = ignored_rules.title_of(name), "; ".join(parts)
    text = clip(clean(f"Staff changed {whose}. {said}."), _MAX_LOGGED_BYTES)
    action.note("rules", text, section=name, changes=moved)
    return after


def _leaves(patch: dict[str, Any], path: Path) -> Iterator[tuple[Path, Any]]:
    if len(path) > _MAX_DEPTH:
        raise Refusal("bad_value", "No setting lies that deep.")
    for name, value in patch.items():
        here = (*path, *clean(name).split("."))
        if isinstance(value, str):
            value = _from_text(value.strip())
        if isinstance(value, dict) and value:
            yield from _leaves(value, here)
        else:
            yield here, value


def _from_text(text: str) -> Any:
    """A form's values are all text, so a list or a null comes written as JSON."""
    if text == "null" or text.startswith(("[", "{")):
        try:
            return msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError):
            raise Refusal("bad_value", f"'{clip(clean(text), 40)}' is not valid JSON.") from None
    return text


def _assign(rules: Any, default: Any, shape: inspect.Type, path: Path, value: Any) -> None:
    for depth, name in enumerate(path):
        inner = at_path(shape, (name,))
        is_row = isinstance(rules, list)
        if inner is None or (is_row and int(name) >= len(rules)):
            names = [f"0 to {len(rules) - 1}"] if is_row else parts_of(shape)
            dotted = clip(clean(".".join(path[: depth + 1])), 80)
            problem = (
                f"There is no setting '{dotted}'. Allowed there: {', '.join(names) or 'none'}."
            )
            raise Refusal("bad_setting", problem)
        key: Any = int(name) if is_row else name
        shape, default = inner, _item(default, key)
        if depth < len(path) - 1:
            if _item(rules, key) is None:
                rules[key] = {}
            rules = rules[key]
        elif value is None and default is None and not is_row:
            rules.pop(key, None)
        elif value is None:
            rules[key] = msgspec.json.decode(msgspec.json.encode(default))
        elif value == {}:
            rules[key] = merged(_item(rules, key), value)
        else:
            rules[key] = _typed(shape, value)
        if depth < len(path) - 1 and not isinstance(rules, dict | list):
            raise Refusal("bad_value", f"{'.'.join(path[: depth + 1])}: must be {allowed(shape)}.")


def _item(container: Any, key: Any) -> Any:
    try:
        return container[key]
    except (LookupError, TypeError):
        return None


def _typed(shape: inspect.Type, value: Any) -> Any:
    if isinstance(value, str) and isinstance(unwrap(shape), inspect.BoolType):
        return _SWITCHES.get(value.lower(), value)
    return _cleaned(value, 0)


def _cleaned(value: Any, depth: int) -> Any:
    """Text in the rules ends up in chat, so it is cleaned like any user's."""
    if depth > _MAX_DEPTH:
        raise Refusal("bad_value", "No setting lies that deep.")
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {clean(name): _cleaned(item, depth + 1) for name, item in value.items()}
    return clean(value) if isinstance(value, str) else value


def _difference(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """The merge patch that turns `old` into `new`."""
    patch: dict[str, Any] = dict.fromkeys(old.keys() - new.keys())
    for name, value in new.items():
        if value != old.get(name):
            nested = isinstance(value, dict) and isinstance(old.get(name), dict)
            patch[name] = _difference(old[name], value) if nested else value
    return patch


def _explained(root: inspect.Type, rules: Any, message: str, sent: list[Path]) -> BadRule:
    """msgspec's complaint, reworded to give the setting and what it may be."""
    problem, _, place = message.partition(" - at `")
    path = _named(tuple(re.findall(r"[\w*-]+", place.rpartition("$")[2].replace("...", "*"))), sent)
    found = at_path(root, path)
    if found and path and problem.startswith(("Expected", "Invalid enum")):
        subject, problem = path, f"must be {allowed(found)}"
        plain = f"{words.full_label(root, path)} must be {words.wanted(found, path[-1])}"
    else:
        if found and problem.startswith("Object"):
            problem += f". Its fields are {listing(parts_of(found))}"
        subject, plain = words.reworded(root, rules, path, problem)
    text = f"{'.'.join(path)}: {problem}" if path else problem
    return BadRule(subject, *(clip(each, 600).rstrip(".") + "." for each in (plain, clean(text))))


def _named(path: Path, sent: list[Path]) -> Path:
    """msgspec does not say which row of a table is wrong. If only one was sent, it is that."""
    fitting = {
        (*each, *path[len(each) :])[: len(path)]
        for each in sent
        if all(part in ("*", name) for part, name in zip(path, each, strict=False))
    }
    return fitting.pop() if len(fitting) == 1 else path
