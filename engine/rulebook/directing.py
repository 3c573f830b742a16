"""What a GM's rulings do under a rulebook. engine/rulings.py has checked who may make them."""

from engine.refusal import Refusal
from engine.rulebook import runner, sheets
from engine.rulebook.stage import Stage
from engine.rulebook.state import HP, BookTable, Work
from engine.state import Fighter


def set_health(table: BookTable, fighter: Fighter, hp: int) -> None:
    """No shield softens it, but what the rules do at 0 still happens."""
    work = Work()
    stage = Stage(table, work, runner.moment("", fighter.id))
    stage.set_pool(stage.actor, HP, hp)
    # The ruling's own event tells of the change, so only what it has set off is played.
    work.jobs, work.raised = work.raised, []
    runner.play(table, work, strict=False)
    runner.settle(table, work)


def set_effect(table: BookTable, fighter: Fighter, title: str, on: bool) -> None:
    effects, ruling = sheets.book_of(table).effects, table.events[-1]
    name = next(name for name, effect in reversed(effects.items()) if effect.title == title)
    stage = Stage(table, Work(), runner.moment("", fighter.id))
    if on:
        stage.give(stage.actor, name, None, potency=1)
    else:
        _require_from_this_scene(table, fighter, name)
        stage.end(stage.actor, name)
    # How long it lasts may have been rolled.
    ruling.rolls += stage.rolls


def _require_from_this_scene(table: BookTable, fighter: Fighter, name: str) -> None:
    brought = (fighter.came_with or {}).get("effects", ())
    if not table.require_fight().practice and any(borne["name"] == name for borne in brought):
        raise Refusal(
            "old_wound",
            f"{table.name(fighter.id)} came in with that, and you can end only what this scene "
            "has caused. Ask staff.",
        )
