"""Giving each region's news to one announcer at a time."""

from engine.phrases import duration
from service import catalogue
from service.hud import witness
from service.hud.dispatch import Authenticate
from service.hud.wire import Reply, seen_position, seen_token
from service.play.action import ANNOUNCER_CHANNEL, Action
from service.referee import Referee
from service.store import contact, layout, mail
from service.store.directory import DUTY_SECONDS, Region
from service.store.transaction import Transaction
from service.text import fold

# One chat message's worth. A script that also witnesses has no memory to hold two.
_NEWS_BYTES = 1100


def answer(
    referee: Referee,
    realm: str,
    authenticate: Authenticate,
    *,
    region_name: str,
    announcer: str,
    seen: str,
    script: int = 1,
    busy: bool = False,
    testimony: witness.Testimony | None = None,
) -> str:
    """A `busy` announcer is still telling its last news, and calls only to stay on duty."""

    def attempt() -> str:
        tx = referee.open(realm)
        credential = authenticate(tx.realm, tx.now)
        reply = Reply(ANNOUNCER_CHANNEL, script)
        is_witness = testimony is not None and testimony.is_from_witness(tx.realm, tx.now)
        if testimony and testimony.report and is_witness:
            action = Action(tx, referee.make_dice)
            result = witness.hear(action, testimony.request, testimony.report, region_name)
            reply.add(*result.lines)
            reply.add_pokes(result.pokes)
        if script >= 3:
            reply.keep_within(_NEWS_BYTES)
        closing = _serve(tx, reply, region_name, announcer, seen, credential.until, busy)
        if testimony and is_witness:
            _note_witness(tx, region_name, announcer, testimony)
        tx.commit()
        if credential.until is None:
            contact.note(tx, credential.scope)
        return reply.close(*closing)

    return referee.retrying(realm, attempt)


def _serve(
    tx: Transaction,
    reply: Reply,
    name: str,
    announcer: str,
    seen: str,
    key_until: int | None,
    busy: bool,
) -> list[str]:
    epoch = tx.realm.epoch
    region = tx.get(layout.REGIONS, fold(name), Region) or Region(name=name)
    news = mail.read_news(tx, name)
    confirmed = seen_position(epoch, region.confirmed)
    position = seen_position(epoch, seen)
    warning = f"|Replace this script within {duration(key_until - tx.now)}" if key_until else ""

    if region.announcer != announcer and not _is_vacant(region, tx.now):
        reply.add(f"hover Announcer: standing by{warning}")
        # A standby announcer follows the last news that the one on duty confirmed telling, so that
        # it can take over from there.
        start = news.clock if confirmed is None else confirmed
        return [f"seen {seen_token(epoch, start)}"]

    if position is None or position > news.clock:
        # After a restore everything in the box is new. With no position at all, start from now.
        position = 0 if position is None and _is_from_before_restore(seen) else news.clock
    if confirmed is not None and confirmed <= news.clock:
        position = max(position, confirmed)
    region.announcer, region.announcer_heard = announcer, tx.now
    region.confirmed = seen_token(epoch, position)
    region.holds_news = any(item.position > position for item in news.items)
    region.missed_at = None
    tx.put(layout.REGIONS, fold(name), region)

    reply.add(f"hover Announcer: on duty{warning}")
    if busy:
        # A busy announcer is holding a list of everyone in the region, which leaves its script no
        # memory for a long reply.
        return []
    reached = reply.add_mail("announce", news, position)
    systems = catalogue.systems(tx)
    unread = [
        (systems[system].link_channel, avatar)
        for system, avatar in mail.unread_in(tx, name)
        if system in systems
    ]
    # Those who never fetch must not crowd out the rest, so each call starts somewhere else.
    first = tx.now * 7 % len(unread) if unread else 0
    reply.add_pokes(unread[first:] + unread[:first])
    return [f"seen {seen_token(epoch, reached)}", *(["more"] if region.holds_news else [])]


def _note_witness(tx: Transaction, name: str, announcer: str, testimony: witness.Testimony) -> None:
    """The one on duty is the region's witness. If that one is too old, one that stands by is."""
    region = tx.get(layout.REGIONS, fold(name), Region)
    if region and (
        announcer in (region.announcer, region.witness) or not region.has_witness(tx.now)
    ):
        region.witness, region.witness_heard = announcer, tx.now
        region.place, region.gives = testimony.place, testimony.gives


def _is_vacant(region: Region, now: int) -> bool:
    """Whether another announcer may take over. Notes when it first could have."""
    if region.on_duty(now):
        return False
    if not region.holds_news:
        return True
    # The announcer on duty may be silent only because the service was down. Give it time to confirm
    # the news that it has told, or its successor would repeat it.
    region.missed_at = region.missed_at or now
    return now - region.missed_at >= DUTY_SECONDS


def _is_from_before_restore(seen: str) -> bool:
    return seen_position(seen.partition(".")[0], seen) is not None
