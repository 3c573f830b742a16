"""Where an erased name stays, because only staff can safely take it out."""

from collections.abc import Iterator

from engine.phrases import listing
from service.operations.erasing.redaction import Redaction
from service.realm.shelf import KEPT_VERSIONS
from service.store import rulebooks
from service.store.transaction import Transaction

_MOST_LINES = 5


def notes(tx: Transaction, redaction: Redaction, staff: set[str]) -> list[str]:
    """`staff` are names under which the log records staff's actions."""
    staff = staff | {each.by for book in tx.realm.rulebooks.values() for each in book.versions}
    namesakes = [
        f"What staff did as “{name}” stays under that name, which may be someone else's."
        for name in sorted(staff)
        if redaction.is_typed([name]) and not redaction.surely_names(name)
    ]
    return [*_in_tokens(tx, redaction), *namesakes, *_in_rulebooks(tx, redaction)]


def _in_tokens(tx: Transaction, redaction: Redaction) -> Iterator[str]:
    """A token that was renamed would go on working, and nobody would know whose it is."""
    for token in tx.realm.tokens:
        if redaction.is_typed([token.name]):
            yield (
                f"The admin token “{token.name}” keeps its name, and still works. "
                "If it is theirs, revoke it."
            )


def _in_rulebooks(tx: Transaction, redaction: Redaction) -> Iterator[str]:
    """A changed word could change the rules, or break them."""
    for name, shelved in tx.realm.rulebooks.items():
        lines = {
            version.number: _lines_naming(rulebooks.text(tx, version.digest), redaction)
            for version in shelved.versions
        }
        if now := lines.pop(shelved.current.number):
            where = f"line{'s' * (len(now) > 1)} {listing(now[:_MOST_LINES])}"
            more = ", among others" * (len(now) > _MOST_LINES)
            yield f"The rulebook {name} still has the name, on {where}{more}. Edit it yourself."
        if now or any(lines.values()):
            yield (
                f"A version of {name} that has the name can be read by staff until "
                f"{KEPT_VERSIONS} newer ones are published."
            )


def _lines_naming(text: str, redaction: Redaction) -> list[str]:
    lines = enumerate(text.split("\n"), 1)
    return [str(number) for number, line in lines if redaction.is_typed([line])]
