"""From a checked request to its reply, acting exactly once."""

import re
from collections.abc import Callable
from functools import lru_cache

from msgspec import structs

from engine import notation, pacing, questions, scenes
from engine.phrases import duration
from engine.refusal import Refusal
from engine.state import Avatar
from service import catalogue
from service.hud import echoes, pairing, panel, retirement, titler, witness
from service.hud.commands import EVERY_SYSTEM
from service.hud.commands.scenes import SHORT_FORMS
from service.hud.request import Credential, HudRequest, Rejected
from service.hud.wire import Result, denial, directive, hud_reply, seen_position
from service.operations import expected
from service.play import character_names, menus
from service.play.action import Action
from service.play.command import Command, Commands, split_verb, whole_number
from service.play.context import AnyContext, Context
from service.realm import Realm, tickets
from service.referee import Referee
from service.store import contact, directory, layout, undo
from service.store.codec import encode
from service.store.queues import Place
from service.store.realms import Revision
from service.store.transaction import Conflict, Transaction

# Says which key signed the request, or raises Rejected.
Authenticate = Callable[[Realm, int], Credential]

# Refusals end in advice such as "say: decline", which does nothing if said in local chat.
_ADVISED_COMMAND = re.compile(r"\b(?:[Ss]ay|See): (?=[a-z])")
# What OpenSimulator makes of a description that a viewer set with a letter outside ASCII.
_HEX_DUMP = re.compile(r"(?:[0-9A-F]{2} ){3,16}\S")


def authenticated(
    referee: Referee, realm: str, now: int, authenticate: Authenticate
) -> tuple[Revision, Credential]:
    revision = referee.store.cached_realm(realm)
    try:
        return revision, authenticate(revision.realm, now)
    except Rejected:
        # The key may be newer than this worker's copy of the realm.
        revision = referee.store.realm(realm)
        return revision, authenticate(revision.realm, now)


def answer(referee: Referee, request: HudRequest, authenticate: Authenticate) -> str:
    """The reply's text. Raises Rejected, UnknownRealm, TooBusy, or the store's own errors."""
    pokes: list[tuple[int, str]] = []
    place = Place()

    def attempt() -> str:
        opened = _Attempt(referee, request, authenticate)
        # Queue before playing the move, since a rival's commit would waste that work. A sync
        # hardly ever writes, and a whole fight's HUDs send one after each move.
        queue = "" if request.cmd == "sync" else opened.tx.queue()
        if queue and not place.take_if_free(queue):
            raise Conflict(queue)
        return opened.reply(pokes)

    return referee.retrying(request.realm, attempt, pokes, place)


@lru_cache(maxsize=128)
def _with_shared(own: Commands) -> Commands:
    return Commands(own, EVERY_SYSTEM)


class _Attempt:
    """One try at a request, over one reading of the store."""

    def __init__(self, referee: Referee, request: HudRequest, authenticate: Authenticate) -> None:
        self.referee = referee
        self.request = request
        now = referee.now()
        revision, self.credential = authenticated(referee, request.realm, now, authenticate)
        self.systems = catalogue.systems(referee.store.open(revision, now))
        if request.system not in self.systems:
            # It may be newer than this worker's copy of the realm.
            revision = referee.store.realm(request.realm)
            self.systems = catalogue.systems(referee.store.open(revision, now))
        if request.system not in self.systems:
            # A restore can take away a rulebook whose HUDs are still worn.
            problem = "This realm no longer has this HUD's system, or never did. Please tell staff."
            raise Rejected(400, "bad_request", f"{problem} It has {', '.join(self.systems)}.")
        seen = seen_position(revision.realm.epoch, request.seen)
        self.tx, self.inbox, requests = referee.store.open_for_hud(
            revision,
            now,
            avatar=request.avatar,
            system=request.system,
            region=request.region,
            request_id=request.id,
            seen=seen,
            heard=request.heard is not None,
            secret_name=tickets.name_in(request.proof),
        )
        # Only now is the realm known to be current, so that a rulebook's text is sure to be there.
        self.system = self.systems[request.system]
        if requests > referee.settings.rate_limit:
            raise Rejected(429, "too_many", "Too many requests. Wait 20 seconds.")
        # A mailbox position beyond the newest mail means that the store has lost data since the HUD
        # last asked, so ignore it.
        self.seen = seen if seen is not None and seen <= self.inbox.clock else None

    def reply(self, owed_pokes: list[tuple[int, str]]) -> str:
        if self.tx.realm.pairing:
            witnessed = pairing.as_witnessed(self.tx, self.request)
            if witnessed is None:
                settings = self.referee.settings
                return pairing.unpaired_reply(self.tx, settings, self.system, self.request)
            self.request = witnessed
        request = self.request
        if retirement.turns_away(self.tx, self.system, request.avatar):
            return retirement.reply_to_stranger(self.system)
        reply_key = layout.reply(request.avatar, request.id)
        context = self._context(self.tx)
        result = self.tx.get(reply_key, "", Result)
        if result is None:
            context, result, refused = self._act(context)
            tx = context.action.tx
            # Store a refusal too. Otherwise a delayed copy of the request could succeed after the
            # player was told that it had failed.
            if refused or context.action.entries or tx.has_changes():
                tx.put_expiring(reply_key, result, layout.REPLY_SECONDS)
        hover = self.system.hover(context.table, request.avatar)
        state = ""
        if request.panel:
            hint, state = panel.shown_after(context, result.lines)
            hover += hint
        is_sync = request.cmd.casefold() == "sync"
        title = titler.feed(context, unasked=is_sync) if request.script >= 3 else None
        context.action.tx.commit()
        if self.credential.until is None:
            contact.note(self.tx, self.credential.scope)
        result.pokes += [p for p in owed_pokes if p[1] != request.avatar and p not in result.pokes]
        return hud_reply(
            result,
            channel=self.system.link_channel,
            hover=hover,
            notices=self._notices(),
            inbox=self.inbox,
            epoch=self.tx.realm.epoch,
            position=self.inbox.clock if self.seen is None else self.seen,
            mail_first=is_sync,
            script=request.script,
            state=state,
            listen=witness.secret_channel() if request.listen else None,
            title=title,
        )

    def _context(self, tx: Transaction) -> AnyContext:
        request = self.request
        known = tx.get(layout.AVATARS, request.avatar, Avatar)
        # A dialog that was opened in another region can no longer be answered.
        has_moved = known is not None and known.region != request.region
        avatar, renamed = _meet(tx, request, known)
        expected_here = renamed and expected.take_over(tx, avatar)
        action = Action(
            tx,
            self.referee.make_dice,
            avatar=avatar,
            request_id=request.id,
            near=request.near,
            systems=self.systems.values(),
        )
        if expected_here:
            # An undo would send the sheets back to a stand-in who is gone.
            action.undoable = False
            text = f"{avatar.username} has worn a HUD, and has what waited for that username."
            action.note("arrival", text, avatar.key)
        world = action.world(self.system)
        world.ensure_character(avatar.key)
        table = action.table_of(self.system, avatar.key, world)
        return Context(
            action=action,
            system=self.system,
            table=table,
            commands=_with_shared(self.system.commands_at(table)),
            settings=self.referee.settings,
            avatar=avatar,
            staff=self.credential.scope == "staff" and avatar.key in tx.realm.staff,
            fresh=self.seen is None,
            has_mail=bool(self.inbox.items) or has_moved,
            typed=request.typed,
        )

    def _act(self, context: AnyContext) -> tuple[AnyContext, Result, bool]:
        if context.avatar.banned:
            return context, Result([denial("banned", "You are banned here. Ask staff why.")]), False
        if echoes.is_echo(context.action.tx, self.request):
            return context, Result(), False
        command = None
        try:
            retirement.require_playable(context, self.request.cmd)
            command, rest = _parse(context, _text_of(context, self.request))
            _run(context, command, rest)
        except Refusal as refusal:
            # Drop the refused command's changes, but still record that the player is present.
            refused, context = context.action, self._context(self.tx.again())
            context.action.take_place_of(refused)
            if not (command and command.automatic):
                _click(context)
            # Both of a staff member's HUDs hear a typed line. A refusal from their player HUD must
            # not mark the line as handled, since the staff HUD may carry it out.
            if command is None or context.staff or context.me not in self.tx.realm.staff:
                echoes.remember(context.action.tx, self.request)
            self.system.on_refusal(context, refusal)
            result = self._conclude(context)
            text = _ADVISED_COMMAND.sub(rf"\g<0>{self.system.typed('')}", refusal.text)
            result.lines.insert(0, denial(refusal.code, text))
            return context, result, True
        tx = context.action.tx
        if self.request.typed or context.action.event_count() or tx.has_changes():
            echoes.remember(tx, self.request)
        return context, self._conclude(context), False

    def _conclude(self, context: AnyContext) -> Result:
        action = context.action
        action.conclude()
        lines = [directive("say", line) for line in action.said]
        lines += [directive("tell", line) for line in action.told + context.told]
        result = Result(lines, pokes=list(action.pokes))
        if context.question:
            result.dialog = [f"ask {context.question}"]
            if self.request.typed:
                result.hint = context.question.partition("|")[2].replace("|", " ")
        elif context.menu and context.menu.buttons:
            page = menus.page_of(context.menu, context.page)
            result.dialog = menus.dialog_lines(page)
            # A request to confirm has told them already what to type.
            if self.request.typed and not context.asked_for_code:
                commands = dict.fromkeys(button.command for button in page.buttons)
                choices = " · ".join(map(context.readable, commands))
                asked = " ".join(
                    line if line.endswith((".", "?", "!", ":")) else f"{line}."
                    for line in page.text.split("|")
                    if line
                )
                result.hint = f"{asked} Type /{self.system.channel} and one of: {choices}"
        return result

    def _notices(self) -> list[str]:
        until = self.credential.until
        if until is None or self.request.cmd.casefold() == "sync":
            return []
        advice = pairing.where_to_get(self.tx, self.request.region)
        return [f"This HUD stops working in {duration(until - self.tx.now)}. {advice}"]


def _text_of(context: AnyContext, request: HudRequest) -> str:
    """The command that a request stands for, which for a touch is not what it says."""
    if request.cmd == "click":
        return panel.command_for(context, request.touch, request.state)
    if request.heard is None and _HEX_DUMP.match(request.cmd):
        raise Refusal(
            "garbled_button",
            "OpenSimulator has garbled this button's description, which holds an accent or a "
            "symbol. Ask its builder to write it in plain letters.",
        )
    return "menu" if request.cmd == "(No Description)" else request.cmd


def _parse(context: AnyContext, text: str) -> tuple[Command, str]:
    verb, rest = split_verb(text or "menu")
    if verb == str(context.system.channel):
        # Advice copied whole into a button's description or the practice table.
        text = rest
        verb, rest = split_verb(text or "menu")
    if verb == "page":
        number, _, text = rest.partition(" ")
        context.page = max(whole_number(number, "A page"), 1)
        context.paging = True
        verb, rest = split_verb(text or "menu")
    if not context.commands.get(verb) and notation.starts_with_dice(text):
        verb, rest = "roll", text
    elif not context.commands.get(verb) and verb in SHORT_FORMS:
        verb, rest = split_verb(f"{SHORT_FORMS[verb]} {rest}".strip())
    return context.commands.find(verb), rest


def _run(context: AnyContext, command: Command, rest: str) -> None:
    if command.staff:
        if not context.staff:
            raise Refusal("staff_only", "That needs a staff HUD and a place on the staff list.")
        context.action.staff = context.avatar.username or context.me
        context.action.aloud = False
    if not command.automatic:
        _click(context)
        _check_gm(context, command)
    events = context.action.event_count()
    command.run(context, rest)
    if context.paging and context.action.event_count() != events:
        raise Refusal("stale_menu", "That menu is out of date. Click the dice again.")
    # Others get a question with their mail, but a player's own move sends them none.
    is_asked = questions.open_for(context.table.fight, context.me)
    if is_asked and not context.menu and any(e.kind == "question" for e in context.table.events):
        context.menu = context.system.prompt(context)


def _check_gm(context: AnyContext, command: Command) -> None:
    """A scene whose GM has been struck off the list turns to practice before its next move."""
    fight = context.table.fight
    if fight is None or fight.judge is None or fight.practice or command.staff or context.paging:
        return
    if not context.action.realm.trusts(fight.judge):
        scenes.make_practice(context.table)


def _click(context: AnyContext) -> None:
    """Note that the player is at the keyboard.

    That can change their sheet: RPCSS ends a victim's protection. Undo refuses a sheet that has
    changed since, so this change is recorded as one that does not count. Otherwise a victim who
    clicked "Call a GM" would have made the blow impossible to undo.
    """
    tx, character = context.action.tx, context.table.character(context.me)
    before = encode(character)
    pacing.click(context.table, context.me)
    if encode(character) != before:
        stored = tx.raw(layout.characters(context.system.name), context.me)
        undo.note_stand_in(tx, stored, character)


def _meet(tx: Transaction, request: HudRequest, known: Avatar | None) -> tuple[Avatar, bool]:
    """The avatar, made or brought up to date, and whether its names are new."""
    avatar = known or Avatar(key=request.avatar, actions=tx.realm.first_count)
    username = request.username or avatar.username
    name = request.name or avatar.name or request.legacy_name
    renamed = known is None or (username, name) != (avatar.username, avatar.name)
    if renamed:
        before = structs.replace(known) if known else None
        avatar.username, avatar.name = username, name
        avatar.namesake = character_names.is_namesake(tx, avatar)
        directory.reindex(tx, before, avatar)
        tx.put(layout.AVATARS, avatar.key, avatar)
    avatar.region = request.region
    avatar.can_pair = bool(request.proof)
    directory.note_region(tx, request.region)
    return avatar, renamed
