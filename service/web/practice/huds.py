"""The requests that a practice table's HUDs and its announcer would send."""

import uuid
from typing import NamedTuple

from msgspec import structs

from engine.refusal import Refusal
from service.hud import announcer, dispatch
from service.hud.request import Credential, HudRequest, Rejected
from service.referee import Referee
from service.text import clean
from service.web.practice.script import obey
from service.web.practice.state import Seat

REGION = "Practice Yard"
_ANNOUNCER = str(uuid.UUID(int=1))


class Huds(NamedTuple):
    referee: Referee
    realm: str
    system: str
    seats: list[Seat]

    def news(self, seen: str) -> str:
        return announcer.answer(
            self.referee,
            self.realm,
            lambda realm, now: Credential("announcer"),
            region_name=REGION,
            announcer=_ANNOUNCER,
            seen=seen,
        )

    def answer(self, seat: Seat, command: str, request_id: str = "", typed: bool = False) -> str:
        request = HudRequest(
            realm=self.realm,
            system=self.system,
            id=request_id or str(uuid.uuid4()),
            cmd=clean(command),
            avatar=seat.key,
            username=seat.username,
            region=REGION,
            name=seat.name,
            near=tuple(other.key for other in self.seats if other.key != seat.key),
            seen=seat.seen,
            typed=typed,
        )
        credential = Credential("staff" if seat.staff else "player")
        try:
            return dispatch.answer(self.referee, request, lambda realm, now: credential)
        except Rejected as rejected:
            raise Refusal(rejected.code, rejected.text) from None

    def seat_now(self, seat: Seat, moment: str) -> Seat:
        # To a HUD that has seen no mail, `sync` gives the hover text and any open question.
        now = self._rehearse(seat, "sync")
        if seat.dialog is None or (seat.dialog.moment, seat.hover) == (moment, now.hover):
            return structs.replace(seat, hover=now.hover)
        again = seat.dialog.opened_by and self._rehearse(seat, seat.dialog.opened_by).dialog
        dialog = again or now.dialog or self._rehearse(seat, "menu").dialog
        return structs.replace(seat, hover=now.hover, dialog=dialog)

    def _rehearse(self, seat: Seat, command: str) -> Seat:
        """What a seat's HUD would show after a command. Nothing is stored."""
        copy = structs.replace(seat, seen="", dialog=None)
        reply = self._replace(referee=self.referee.read_only()).answer(copy, command)
        lines, _ = obey(copy, None, reply)
        if any(line.kind != "tell" for line in lines):
            # The command no longer just opens a menu: it acts, or is refused.
            copy.dialog = None
        return copy
