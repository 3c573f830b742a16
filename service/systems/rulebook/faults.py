"""Telling staff that a line of their rulebook failed in play."""

from engine.rules import HOUR
from engine.state import Document
from service.play.action import Action
from service.play.system import AnySystem
from service.text import clean

# However many players meet it, staff hear of one line this seldom.
_QUIET_SECONDS = HOUR


class _Told(Document):
    until: int


def tell_staff(action: Action, system: AnySystem, version: int, line: int, problem: str) -> None:
    name = f"fault:{system.name}:{version}:{line}"
    told = action.tx.get(name, "", _Told)
    if told and told.until > action.now:
        return
    action.tx.put_expiring(name, _Told(action.now + _QUIET_SECONDS), _QUIET_SECONDS)
    text = (
        f"Line {line} of the rulebook {system.name}, version {version}, failed in play. "
        f"{clean(problem)} Mend that line and publish the rulebook again."
    )
    action.note("rule_failed", text, rulebook=system.name, version=version, line=line)
    action.mail_every_hud(system, list(dict.fromkeys(action.realm.staff)), text)
