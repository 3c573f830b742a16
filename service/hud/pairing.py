"""Telling a paired HUD from any other, and what the others are told."""

from dataclasses import replace

from engine.phrases import listing
from service.hud import witness
from service.hud.request import HudRequest
from service.hud.wire import Relay, Reply, denial
from service.play import links
from service.play.system import AnySystem
from service.realm import tickets
from service.settings import Settings
from service.store import directory, pairings
from service.store.directory import Region
from service.store.transaction import Transaction
from service.text import clean_name, username_of

_PLACES_NAMED = 3


def as_witnessed(tx: Transaction, request: HudRequest) -> HudRequest | None:
    """The request under the name that an announcer saw, or None if its HUD is not paired."""
    pairing = pairings.of(tx, request.avatar)
    if pairing is None or not any(_signed_with(hud.secret, request) for hud in pairing.huds):
        return None
    return replace(
        request,
        username=username_of(pairing.legacy_name)[:64],
        legacy_name=clean_name(pairing.legacy_name.removesuffix(" Resident")),
    )


def _signed_with(secret: str, request: HudRequest) -> bool:
    proof = request.proof
    return secret.startswith(tickets.name_in(proof)) and tickets.proves(
        secret, request.signature, proof
    )


def unpaired_reply(
    tx: Transaction, settings: Settings, system: AnySystem, request: HudRequest
) -> str:
    """Anyone with the player key can ask as anyone, so this changes nothing and shows no sheet."""
    reply = Reply(system.link_channel, request.script)
    advice = "Click to pair" if request.proof else "Out of date: click to see why"
    reply.add(f"hover {system.title}|{advice}")
    # Anyone's poke brings a sync, which must not lead to a dialog or a line of chat.
    if request.cmd.casefold() != "sync":
        reply.add(*_offer(tx, settings, system, request))
    return reply.close()


def _offer(
    tx: Transaction, settings: Settings, system: AnySystem, request: HudRequest
) -> list[str]:
    if not request.proof:
        problem = "This HUD is too old to pair, or was made for plain HTTP, so it cannot play here."
        return [denial("old_hud", f"{problem} {where_to_get(tx, request.region)}")]
    if not links.keeps_secrets(settings):
        problem = (
            "This HUD must pair, and cannot over plain HTTP. Please tell staff: the referee "
            "needs an https address, and new HUDs made for it."
        )
        return [denial("needs_https", problem)]
    lead = "This HUD must pair with you before it can play."
    here = directory.region(tx, request.region)
    if here is None or not here.has_witness(tx.now):
        return [denial("unpaired", f"{lead} {_where_to_pair(tx)}")]
    if obstacle := witness.why_not_ask(pairings.asking(tx, request.avatar), request.object):
        return [denial("unpaired", f"{lead} {obstacle}")]
    ticket = _ticket_for(tx, request)
    # If the HUD was paired when it was given away, its proof starts with that secret's mark.
    mark = tickets.name_in(request.proof)[: tickets.MARK_LENGTH]
    words = f"{ticket} {'typed' if request.typed else 'dialog'} {system.name} {mark}"
    advice = (
        f"The announcer will ask you about number {tickets.number_of(ticket)}: answer Pair. "
        "It asks only about a worn HUD from this realm's builder. "
        f"To be asked again, wait half a minute and type: {system.typed('pair')}"
    )
    return [
        denial("unpaired", f"{lead} {advice}"),
        f"secret {tickets.secret_for(tx.realm, request.avatar, ticket)}",
        *Relay(witness.TICKET_CHANNEL, here.witness or "", words).lines(),
    ]


def _ticket_for(tx: Transaction, request: HudRequest) -> str:
    """The one that the HUD holds, if it will last, so that a dialog already open stays good."""
    held = tickets.name_in(request.proof)
    if (
        tickets.is_valid(tx.realm, request.avatar, held, tx.now + tickets.TICKET_SECONDS // 2)
        and _signed_with(tickets.secret_for(tx.realm, request.avatar, held), request)
        and not pairings.is_spent(tx, held)
    ):
        return held
    return tickets.issue(tx.realm, request.avatar, tx.now)


def _places(regions: list[Region]) -> str:
    return listing([f"{each.name} {each.place}".strip() for each in regions[:_PLACES_NAMED]], "or")


def _where_to_pair(tx: Transaction) -> str:
    if regions := [each for each in directory.regions(tx) if each.has_witness(tx.now)]:
        return f"No announcer in this region can do that. Go to {_places(regions)}, and click it."
    return "That takes an up-to-date announcer, and none is running. Please tell staff."


def where_to_get(tx: Transaction, region: str) -> str:
    """Advice for someone in `region` who needs a new HUD."""
    givers = [each for each in directory.regions(tx) if each.gives and each.has_witness(tx.now)]
    if nearest := [each for each in givers if each.name == region] or givers:
        return f"Get a new one. The announcer in {_places(nearest)} gives them out: touch it."
    return "Get a new one. Staff have them."
