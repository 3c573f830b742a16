"""Keeping a sheet in step with its rulebook and with the clock."""

from contextlib import suppress

from engine.refusal import Refusal
from engine.rulebook import limits
from engine.rulebook.model import Pool, Refill, Rulebook
from engine.rulebook.scope import Person, Scope
from engine.rulebook.state import HP, BookSheet, BookTable
from engine.rulebook.step_model import Span


def book_of(table: BookTable) -> Rulebook:
    """The version that this move is played under: in a fight, the one that it began with."""
    book: Rulebook = table.ruleset.book(table.rules.version)  # type: ignore[attr-defined]
    return book


def person_of(table: BookTable, who: str) -> Person:
    """The one way from an id to a sheet."""
    person = Person(who, table.sheet(who))
    if person.sheet.effects and _drop_expired(person.sheet, table.now):
        fit(book_of(table), person)
    return person


def blank(book: Rulebook) -> BookSheet:
    sheet = BookSheet(0, 0)
    fit(book, Person("", sheet))
    return sheet


def put(sheet: BookSheet, pool: str, value: int) -> None:
    value = max(0, min(value, sheet.most(pool)))
    if pool == HP:
        sheet.hp = value
    else:
        sheet.pools[pool] = value


def starting_value(pool: Pool, person: Person) -> int:
    return pool.start.of(person) if pool.start else person.sheet.most(pool.name)


def restart(pool: Pool, person: Person) -> None:
    # A formula that fails must not make a sheet unreadable, so here the pool stays as it is.
    with suppress(Refusal):
        put(person.sheet, pool.name, starting_value(pool, person))


def fit(book: Rulebook, person: Person, keep_full: bool = False) -> None:
    """Work out each maximum afresh, and start any pool that the sheet lacks.

    With `keep_full`, a full pool stays full. That is not for effects, or a curse that lowered a
    maximum would heal its bearer when it ended.
    """
    sheet = person.sheet
    new = [
        pool
        for name, pool in book.pools.items()
        if (not sheet.max_hp if name == HP else name not in sheet.pools)
    ]
    # A maximum may read another pool, which may itself be settled only later in the pass.
    for _ in range(len(book.pools) if book.maxima_read_pools else 1):
        before = (sheet.hp, dict(sheet.pools))
        for name, pool in book.pools.items():
            was_full = keep_full and not pool.start and sheet.left(name) == sheet.most(name)
            _set_maximum(book, person, name)
            if pool in new:
                restart(pool, person)
            else:
                put(sheet, name, sheet.most(name) if was_full else sheet.left(name))
        if before == (sheet.hp, sheet.pools):
            break


def _set_maximum(book: Rulebook, person: Person, pool: str) -> None:
    sheet = person.sheet
    try:
        most = book.readers[f"max_{pool}"](Scope(), person)
    except Refusal:
        most = sheet.most(pool)
    if pool == HP:
        sheet.max_hp = sheet.set_max_hp or max(most, 1)
    else:
        sheet.maxima[pool] = max(most, 0)


def refill(pool: Pool, how: Refill, person: Person, times: int = 1) -> None:
    sheet = person.sheet
    if how.amount:
        put(sheet, pool.name, sheet.left(pool.name) + times * how.amount.of(person))
    elif how.every:
        # The clock only gives: what someone has earned beyond the start is theirs to keep.
        put(sheet, pool.name, max(sheet.left(pool.name), starting_value(pool, person)))
    else:
        put(sheet, pool.name, starting_value(pool, person))


def ready_for_fight(book: Rulebook, person: Person) -> None:
    fit(book, person, keep_full=True)
    for pool in book.pools.values():
        if pool.each_fight:
            restart(pool, person)
            if book.maxima_read_pools:
                fit(book, person, keep_full=True)


def length(span: Span, count: int) -> int:
    """In turns or in seconds."""
    return max(0, min(count * span.scale, limits.TURNS if span.unit == "turns" else limits.SECONDS))


def start_clocks(book: Rulebook, sheet: BookSheet, now: int) -> None:
    """A pool's clock runs from when it stops being full or, if it drains, being empty."""
    for name, pool in book.pools.items():
        if pool.by_clock is None:
            continue
        if sheet.left(name) != (0 if pool.by_clock.drains else sheet.most(name)):
            sheet.refilling.setdefault(name, now)
        else:
            sheet.refilling.pop(name, None)


def resume_clocks(book: Rulebook, person: Person, now: int) -> None:
    """Outside a fight, when the pace may have changed: waiting at a slow one earns one refill."""
    start_clocks(book, person.sheet, now)
    for name, since in person.sheet.refilling.items():
        if period := _period(book, person, name):
            person.sheet.refilling[name] = max(since, now - period)


def _period(book: Rulebook, person: Person, name: str) -> int | None:
    how = book.pools[name].by_clock if name in book.pools else None
    if how and how.every and how.every.number:
        with suppress(Refusal):
            return max(length(how.every, how.every.number.of(person)), 1)
    return None


def bring_up_to_date(book: Rulebook, sheet: BookSheet, now: int) -> None:
    """For a sheet in no fight: this version's names and maxima, and what time has done."""
    person = Person("", sheet)
    follow_renames(book, sheet)
    fit(book, person, keep_full=True)
    # An effect may change the pace of a refill, so time is taken up to the end of each in turn.
    for moment in sorted({b.until for b in sheet.effects if b.until and b.until <= now} | {now}):
        _refill_by_clock(book, person, moment)
        if _drop_expired(sheet, moment):
            fit(book, person)
            resume_clocks(book, person, moment)
            _refill_by_clock(book, person, moment)
        if book.maxima_read_pools:
            fit(book, person)
        start_clocks(book, sheet, moment)
    if sheet.ready_at:
        sheet.ready_at = {action: at for action, at in sheet.ready_at.items() if at > now}


def _drop_expired(sheet: BookSheet, now: int) -> bool:
    kept = [borne for borne in sheet.effects if borne.until is None or borne.until > now]
    changed, sheet.effects = len(kept) < len(sheet.effects), kept
    return changed


def _refill_by_clock(book: Rulebook, person: Person, now: int) -> None:
    for name, since in person.sheet.refilling.items():
        period = _period(book, person, name)
        if period and (times := (now - since) // period) > 0 and (how := book.pools[name].by_clock):
            with suppress(Refusal):
                refill(book.pools[name], how, person, times)
                person.sheet.refilling[name] = since + times * period


def follow_renames(book: Rulebook, sheet: BookSheet) -> None:
    """Copy what is stored under an old name. The old value stays, for the old version."""
    for name, stat in book.stats.items():
        _copy(sheet.stats, name, stat.was)
    for name, pool in book.pools.items():
        if name != HP:
            _copy(sheet.pools, name, pool.was)
            _copy(sheet.maxima, name, pool.was)
    for name, choice in book.choices.items():
        _copy(sheet.choices, name, choice.was)
        stored = sheet.choices.get(name, [])
        for option in choice.options.values():
            if option.was and option.name not in stored and set(option.was) & set(stored):
                stored = sheet.choices[name] = [*stored, option.name]


def _copy(stored: dict[str, int] | dict[str, list[str]], name: str, was: tuple[str, ...]) -> None:
    for old in was:
        if old in stored:
            stored.setdefault(name, stored[old])  # type: ignore[arg-type]


def points_spent(book: Rulebook, sheet: BookSheet) -> int:
    on_stats = sum(stat.price(stat.base(sheet)) for stat in book.stats.values())
    choices = book.choices.values()
    return on_stats + sum(c.options[name].cost for c in choices for name in c.picked(sheet))
