"""The commands that every system has. A system's own command of the same name wins."""

from service.hud.command import Commands
from service.hud.commands import basics, pages, script, staff

EVERY_SYSTEM = Commands(basics.commands, pages.commands, script.commands, staff.commands)
