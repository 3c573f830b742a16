"""The commands that every system has. A system's own command of the same name wins."""

from service.hud.commands import awarding, basics, characters, pages, script, staff
from service.play.command import Commands

EVERY_SYSTEM = Commands(
    basics.commands,
    pages.commands,
    script.commands,
    characters.commands,
    awarding.commands,
    staff.commands,
)
