"""The report itself, as tables that the odds page can show."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from math import sqrt

from engine.phrases import count, listing
from engine.rulebook import limits, queries, sheets
from engine.rulebook.model import Action, Rulebook
from service import costly
from service.balance import actions, builds, duels
from service.balance.actions import Odds
from service.balance.builds import Build, Lineup
from service.balance.duels import Tally, Use
from service.explain.formulas import in_words
from service.play.odds import OddsTable

# These bound a report's work to about half a minute, however large the rulebook.
MOST_PLAYS = 120_000
MOST_CLICKS = 25_000
MOST_FIGHTS = 1000

_ANSWERS = " Any question gets its default answer."

_Rows = list[tuple[str, list[float | None]]]


@dataclass
class Report:
    # What a writer would want to mend.
    warnings: list[str] = field(default_factory=list)
    fights: list[OddsTable] = field(default_factory=list)
    actions: list[OddsTable] = field(default_factory=list)


def of(book: Rulebook, digest: str, wait: float | None = None) -> Report:
    """Worked out once for each text. Raises `costly.NotReady` if that takes over `wait` seconds."""
    return costly.once(("balance", digest), lambda: work_out(book), wait)


def work_out(book: Rulebook) -> Report:
    report, lineups = Report(), builds.lineups(book)
    known = _odds_by_action(book, lineups)
    for name, by_build in known.items():
        action = book.actions[name]
        if action.rule.outcomes:
            report.actions.append(_outcomes(book, action, by_build))
        report.warnings += _warnings_about(book, action, by_build)
    if table := _health_moved(book, known):
        report.actions.insert(0, table)
    if skipped := [action.title for name, action in book.actions.items() if name not in known]:
        report.warnings.append(f"The report grew too long, and leaves out {listing(skipped)}.")
    uses = {name: _use_of(book.actions[name], by_build) for name, by_build in known.items()}
    pairings = sum(len(each.builds) * (len(each.builds) + 1) // 2 for each in lineups)
    for lineup in lineups:
        _add_fights(report, book, lineup, uses, MOST_CLICKS // pairings)
    report.warnings = list(dict.fromkeys(report.warnings))
    return report


def _odds_by_action(book: Rulebook, lineups: list[Lineup]) -> dict[str, dict[str, Odds]]:
    """Every action for one build first, and then for more builds while the effort allows."""
    everyone = list({build.title: build for each in lineups for build in each.builds}.values())
    target, spent = sheets.blank(book), 0
    users = {
        name: [build for build in everyone if queries.has_action(book, build.sheet, action)]
        or [builds.having(book, name) or Build(builds.NEW, target)]
        for name, action in book.actions.items()
    }
    known: dict[str, dict[str, Odds]] = {}
    for place in range(len(everyone)):
        for name, able in users.items():
            if place < len(able) and spent < MOST_PLAYS * (1 if place else 2):
                odds = actions.odds_of(book, book.actions[name], able[place].sheet, target)
                known.setdefault(name, {})[able[place].title] = odds
                spent += odds.plays if odds.exact else actions.MOST_WAYS
    return known


def _merged(rows: _Rows, by_build: dict[str, Odds]) -> _Rows:
    """One row for all the builds whose figures agree."""
    alike: dict[tuple[object, ...], list[str]] = {}
    for title, cells in rows:
        rounded = (cell and round(cell, 9) for cell in cells)
        alike.setdefault((by_build[title].exact, *rounded), []).append(title)
    cells_of = dict(rows)
    commonest = max(alike.values(), key=len)
    merged: _Rows = []
    for titles in sorted(alike.values(), key=lambda titles: titles is commonest):
        label = ", ".join(titles)
        if titles is commonest and len(titles) > 2:
            label = "Anyone who has it" if len(alike) == 1 else "The others"
        merged.append(
            (label + " (estimate)" * (not by_build[titles[0]].exact), cells_of[titles[0]])
        )
    return merged


def _method(all_odds: list[Odds]) -> str:
    if all(odds.exact for odds in all_odds):
        return "Exact."
    if not any(odds.exact for odds in all_odds):
        return f"These are estimates from {actions.SAMPLES:,} tries."
    return f"Exact, except where marked: those are estimates from {actions.SAMPLES:,} tries."


def _outcomes(book: Rulebook, action: Action, by_build: dict[str, Odds]) -> OddsTable:
    again = actions.fresh_starts(book, action)
    columns: dict[int | None, str] = {
        row: in_words(book, outcome.when, action.rule).capitalize() if outcome.when else "Otherwise"
        for row, outcome in enumerate(action.rule.outcomes, 1)
        if row not in again
    }
    if any(odds.of_row(None) for odds in by_build.values()):
        columns[None] = "Nothing happens"
    rows: _Rows = [(title, list(map(odds.of_row, columns))) for title, odds in by_build.items()]
    note = f"{_method(list(by_build.values()))} How it ends, at the start of a fight"
    note += " against a new character." if action.hostile else "."
    note += " What it needs is taken as met." * bool(action.needs)
    note += _ANSWERS * bool(book.questions)
    note += " A roll that is made again counts by how it ends." * bool(again)
    merged = _merged(rows, by_build)
    return OddsTable(
        action.title, note, "chance", "Used by", "Outcome", [*columns.values()], merged
    )


def _health_moved(book: Rulebook, known: dict[str, dict[str, Odds]]) -> OddsTable | None:
    rows: _Rows = []
    for name, by_build in known.items():
        action = book.actions[name]
        own: _Rows = [(title, _means(action, odds)) for title, odds in by_build.items()]
        rows += [
            (f"{action.title}: {label}", cells)
            for label, cells in _merged(own, by_build)
            if any(cells)
        ]
    note = (
        f"{_method([odds for each in known.values() for odds in each.values()])} What one use does "
        "to one target's health at once, misses included. Attacks are on an unhurt new character, "
        "and healing is on someone at 1. What an effect does on later turns is not counted here."
    )
    note += _ANSWERS * bool(book.questions)
    columns = ["Damage", "Healing", "Harm to its user"]
    return (
        OddsTable("On average", note, "number", "Action", "Health", columns, rows) if rows else None
    )


def _means(action: Action, odds: Odds) -> list[float | None]:
    target, own = odds.mean("target"), odds.mean("own")
    on_foe, on_self = (target, own) if action.hostile else (0.0, target)
    parts = (-on_foe, max(on_foe, 0) + max(on_self, 0), -on_self)
    return [part if part > 1e-9 else None for part in parts]


def _use_of(action: Action, by_build: dict[str, Odds]) -> Use:
    odds = next(iter(by_build.values()))
    target = odds.mean("target")
    flees = any(result.flees for result in odds.chances) and not action.is_attack
    # Ending the fight outright is worth more than any damage.
    harm = odds.mean("defeats") * limits.MAGNITUDE - target
    return Use(harm=harm, flees=flees) if action.hostile else Use(healing=target, flees=flees)


def _mid_sentence(title: str) -> str:
    return title.lower() if title == builds.NEW else title


def _warnings_about(book: Rulebook, action: Action, by_build: dict[str, Odds]) -> Iterator[str]:
    for title, odds in by_build.items():
        if fault := next((result.fault for result in odds.chances if result.fault), ""):
            yield f"{action.title} can fail for {_mid_sentence(title)}. {fault}"
            return


def _add_fights(
    report: Report, book: Rulebook, lineup: Lineup, uses: dict[str, Use], clicks: int
) -> None:
    size = len(lineup.builds)
    tallies = {
        (a, b): duels.simulate(
            book, (lineup.builds[a].sheet, lineup.builds[b].sheet), uses, MOST_FIGHTS, clicks
        )
        for a, b in combinations_with_replacement(range(size), 2)
    }
    titles = [build.title for build in lineup.builds]
    fewest = min(tally.fights for tally in tallies.values())
    method = f"An estimate, from at least {count(fewest, 'simulated duel')} for each pair."
    method += f" It leaves out {lineup.left_out} more." * bool(lineup.left_out)
    margin = f"Each figure may be out by {round(100 / sqrt(fewest))} points."
    by = f", by {lineup.by.lower()}" if lineup.by else ""

    def table(title: str, note: str, unit: str, figure: str) -> OddsTable:
        rows: _Rows = [
            (titles[a], [_figure(figure, tallies[min(a, b), max(a, b)], a, b) for b in range(size)])
            for a in range(size)
        ]
        return OddsTable(title, note, unit, "Fighter", "Against", titles, rows)  # type: ignore[arg-type]

    if size > 1:
        note = f"{method} {margin} They take turns to challenge. {duels.TACTICS}"
        report.fights.append(table(f"Who beats whom{by}", note, "chance", "wins"))
    else:
        note = f"{method} {margin} {duels.TACTICS}"
        report.fights.append(table("The challenger's chance to win", note, "chance", "challenger"))
    note = f"{method} The mean number of actions and answers, by both sides together."
    report.fights.append(table(f"Fight length{by}", note, "number", "length"))
    for (a, b), tally in tallies.items():
        if tally.fault:
            report.warnings.append(tally.fault)
        elif tally.unfinished * 10 > tally.fights:
            report.warnings.append(
                f"{titles[a]} against {_mid_sentence(titles[b])} often has no end: "
                f"{tally.unfinished} of {tally.fights} duels were undecided after "
                f"{duels.LONGEST_FIGHT} actions."
            )


def _figure(figure: str, tally: Tally, row: int, column: int) -> float | None:
    if figure == "length":
        return tally.clicks / tally.fights
    if figure == "challenger":
        return tally.challenger_wins / tally.fights
    if row == column:
        return None
    return (tally.wins if row < column else tally.losses) / tally.fights
