"""The commands that every system has. A system's own command of the same name wins."""

from service.hud.commands import awarding, basics, characters, pages, scenes, script, staff
from service.play.command import Commands
from service.play.fight_commands import passing

EVERY_SYSTEM = Commands(
    passing,
    scenes.commands,
    basics.commands,
    pages.commands,
    script.commands,
    characters.commands,
    awarding.commands,
    staff.commands,
)
