"""Pairing as players meet it, and against a thief who has read a HUD's script."""

import uuid
from pathlib import Path

import pytest
from redis.connection import AbstractConnection

from tests.lsl.scenes import DICE, LINK, TYPED, hearts, load_hit, player
from tests.own_rules.support import DUEL, publish
from tests.region.memory import BUDGET
from tests.support.hud import signed
from tests.web.visitor import Visitor

CONSOLE = "/console/main/pairing"
RELEASED = Path(__file__).parents[1] / "data" / "release-1"
# A present from a thief: whatever it hears on channel 1, it says to the announcer.
GIFT = """default {
    state_entry() { llListen(1, "", NULL_KEY, ""); }
    listen(integer channel, string name, key speaker, string text) {
        llRegionSayTo(llGetSubString(text, 0, 35), -7399999, llGetSubString(text, 37, -1));
    }
}"""


def turn_on(region, service, **build):
    announcer = region.rez("announcer.lsl", **build)
    service.ok("PATCH", "/settings", {"pairing": True})
    return announcer


def paired(region, name, **build):
    avatar = player(region, name, **build)
    confirm(avatar)
    return avatar


def confirm(avatar, button="Pair"):
    avatar.region.wait(3)
    avatar.press(button)
    avatar.region.wait(5)
    return avatar.read()


def plays(avatar):
    said = len(avatar.region.said)
    avatar.type(TYPED, "roll d6")
    return len(avatar.region.said) == said + 1


def secret_of(hud):
    return hud.script.instance.gSecret


def who_is_paired(service):
    return {
        each["username"]: len(each["huds"]) for each in service.ok("GET", "/pairings")["paired"]
    }


def forge(service, victim, command, secret="", scope="player", name=None, headers=None):
    """A request from outside the grid, built from docs/protocol.md."""
    form = {"realm": "main", "system": "rptools", "id": uuid.uuid4(), "time": int(service.now)}
    key, name = service.keys()[scope], name or victim.name
    body, usual = signed(key, victim.key, form | {"cmd": command}, name=name, secret=secret)
    return service.post("/v1/hud", body, usual | (headers or {}))


def stolen_ticket(service, victim):
    """The secret that a thief is offered in the victim's name, and what must be said for it."""
    offer = forge(service, victim, "hello")
    return offer.one("secret"), offer.one("relay")


def released(name, service, scope):
    source = (RELEASED / name).read_text()
    return source.replace({"player": "1", "announcer": "3"}[scope] * 48, service.keys()[scope])


def test_one_click_pairs_for_good(any_region, service):
    turn_on(any_region, service)
    bob = any_region.avatar("Bob Smith")
    hud = bob.wear(DICE)
    any_region.wait(3)
    number = bob.read().partition("number ")[2][:4]
    assert f"Pair “RP Tools dice”, number {number}, with you?" in bob.dialog.text
    assert (hud.hover, service.ok("GET", "")["avatars"]) == ("RP Tools\nClick to pair", 0)
    assert "is paired with you" in confirm(bob)
    assert hud.hover == "RP Tools\n♥♥"

    def reattach():
        hud.detach()
        hud.attach()

    elsewhere = any_region.neighbour("Teal")
    for upset in (reattach, hud.reset, any_region.restart, lambda: bob.teleport(elsewhere)):
        upset()
        any_region.wait(5)
        assert plays(bob)
        assert bob.dialog is None
    assert not any(secret_of(hud)[24:] in str(request.fields) for request in hud.requests)
    bob.click()
    bob.press("Status")
    assert "level 1" in bob.read()


def test_the_first_dialog_still_counts_after_more_clicks(region, service):
    turn_on(region, service)
    bob = player(region, "Bob Smith")
    region.wait(2)
    first = bob.dialog
    bob.click()
    bob.click()
    assert bob.dialog is first
    confirm(bob)
    assert plays(bob)


@pytest.mark.parametrize(("fault", "step"), [("lost", "ticket"), ("twice", "answer")])
def test_a_fault_in_either_report_pairs_once(region, service, fault, step):
    announcer = turn_on(region, service)
    if step == "ticket":
        announcer.fail(fault)
    bob = player(region, "Bob Smith")
    region.wait(20)
    if step == "answer":
        announcer.fail(fault)
    bob.press("Pair")
    region.wait(25)
    assert bob.read().count("is paired with you") == 1
    assert who_is_paired(service) == {"bob.smith": 1}
    assert plays(bob)


def test_a_viewer_with_no_dialogs_pairs_by_typing(region, service):
    turn_on(region, service)
    bob = player(region, "Bob Smith")
    region.wait(30)
    bob.type(TYPED, "pair")
    region.wait(5)
    (message,) = [each.text for each in bob.messages if each.how == "instant"]
    channel = int(message.rpartition("/")[2].split()[0])
    bob.type(channel, " PAIR ")
    region.wait(5)
    assert plays(bob)


def test_a_copy_pairs_afresh_and_keeps_nothing_of_the_givers(region, service):
    turn_on(region, service)
    bob, sue = paired(region, "Bob Smith"), region.avatar("Sue Jones")
    copy = bob.hud.copy_for(sue)
    assert secret_of(bob.hud) not in str(copy.locked_data)
    assert not plays(sue)
    confirm(sue)
    assert (plays(sue), plays(bob)) == (True, True)


def test_a_builders_secret_ends_when_a_copy_that_holds_it_is_first_worn(any_region, service):
    announcer, builder = turn_on(any_region, service), any_region.avatar("Builder")
    builder.wear("titler.lsl", creator=builder, point=2).put_in(announcer)
    other = builder.wear("vos_ccs_roller.lsl", creator=builder)
    confirm(builder)
    master = builder.wear(DICE, creator=builder)
    confirm(builder)
    leaked, sue = secret_of(master), any_region.avatar("Sue Jones")
    assert forge(service, builder, "status", leaked).denied is None
    copy = master.copy_for(sue)
    assert leaked[24:] not in str(copy.locked_data)
    confirm(sue)
    assert forge(service, builder, "status", leaked).denied == "unpaired"
    assert forge(service, builder, "status", secret_of(other)).denied is None
    assert "handed out after its builder had paired it" in builder.read()
    assert (len(service.events("pairing")), plays(sue)) == (1, True)
    master.click()
    confirm(builder)
    assert plays(builder)


def test_a_second_hud_is_reported_to_the_first_and_its_wearer_can_unpair_both(region, service):
    turn_on(region, service)
    bob = paired(region, "Bob Smith")
    bob.wear("vos_ccs_roller.lsl", name="Sword")
    assert "“Sword” was paired with you in Mauve. If that was not your doing" in confirm(bob)
    assert who_is_paired(service) == {"bob.smith": 2}
    bob.type(TYPED, "unpair")
    bob.press("Confirm")
    assert (who_is_paired(service), plays(bob)) == ({}, False)


def test_with_no_announcer_near_the_hud_says_where_to_go(region, service):
    service.ok("PATCH", "/settings", {"pairing": True})
    bob = region.avatar("Bob Smith")
    bob.wear(DICE)
    assert "none is running" in bob.read()
    region.neighbour("Teal").rez("announcer.lsl", at=(30, 40.7, 22))
    bob.click()
    assert "Go to Teal (30, 40, 22)" in bob.read()


def test_released_scripts_play_until_pairing_is_on_and_never_witness(region, service):
    region.rez(released("announcer.lsl", service, "announcer"))
    old, new = region.avatar("Old Timer"), player(region, "Bob Smith")
    old.wear(released(DICE, service, "player"))
    assert plays(old)
    before = service.ok("GET", "/pairings")
    assert (before["unpaired"], before["with_old_huds"], before["witnesses"]) == (2, 1, [])
    announcer = turn_on(region, service)
    region.avatar("Builder").wear(DICE).put_in(announcer)
    region.wait(16)
    assert "standing by" in announcer.hover
    assert not plays(old)
    assert "too old to pair" in old.chat[-1]
    assert "The announcer in Mauve (128, 128, 25) gives them out" in old.chat[-1]
    new.click()
    confirm(new)
    assert plays(new)


def test_unpairing_stops_one_avatar_and_no_restore_undoes_it(region, service):
    turn_on(region, service)
    bob, sue = paired(region, "Bob Smith"), paired(region, "Sue Jones")
    leaked, backup = secret_of(bob.hud), service.admin("GET", "/backup").data
    assert leaked[24:].encode() not in backup
    assert service.ok("DELETE", "/pairings/Bob Smith")["unpaired_huds"] == 1
    service.ok("PUT", "/backup?replace=true", backup)
    assert (plays(bob), plays(sue)) == (False, True)
    confirm(bob)
    assert plays(bob)
    assert forge(service, bob, "roll", leaked).denied == "unpaired"
    service.ok("DELETE", f"/characters/{bob.key}")
    assert who_is_paired(service) == {"sue.jones": 1}
    service.ok("DELETE", "/pairings")
    assert not plays(sue)


@pytest.mark.parametrize("copy_is_kept", [True, False])
def test_erasure_unpairs_someone_whom_a_restore_has_lost(region, service, copy_is_kept):
    turn_on(region, service)
    backup = service.admin("GET", "/backup").data
    bob = paired(region, "Bob Smith")
    bob.hud.detach()
    service.ok("PUT", "/backup?replace=true", backup)
    if not copy_is_kept:
        service.ok("DELETE", "/backup/replaced")
    assert service.ok("DELETE", "/characters/bob.smith")["erased"] == bob.key
    assert who_is_paired(service) == {}
    assert service.admin("DELETE", "/characters/bob.smith").status == 404


def test_a_rulebooks_hud_pairs_and_only_then_gets_a_sheet_that_waited(region, service):
    name = "the-longest-name-that-a-rulebook-can-use"
    publish(service, DUEL, name)
    turn_on(region, service)
    service.ok("PATCH", f"/characters/bob.smith/{name}?new=true", {"hp": 2})
    eve, bob = paired(region, "Eve Black"), region.avatar("Bob Smith")
    forge(service, eve, "status", secret_of(eve.hud), name="Bob Smith")
    forge(service, bob, "status")
    hud = bob.wear(f"{name}.lsl")
    assert "is paired with you" in confirm(bob)
    assert hud.hover == "Duel\n2/3 HP"
    sheet = service.ok("GET", f"/characters/bob.smith/{name}")
    assert (sheet["key"], sheet["hp"]) == (bob.key, 2)
    hud.click()
    assert "Status" in bob.buttons


def test_a_backup_from_before_pairing_does_not_turn_it_off(region, service):
    backup = service.admin("GET", "/backup").data
    turn_on(region, service)
    service.ok("PUT", "/backup?replace=true", backup)
    region.wait(16)
    assert plays(paired(region, "Bob Smith"))
    assert service.ok("GET", "/settings")["pairing"]


def test_no_secret_goes_over_plain_http(region, service):
    turn_on(region, service)
    region.network.scheme = "http"
    bob = region.avatar("Bob Smith")
    hud = bob.wear(DICE)
    assert "was made for plain HTTP" in bob.read()
    assert "secret" not in hud.requests[0].reply
    reply = forge(service, bob, "hello", headers={"Host": "referee.example.org"})
    assert (reply.denied, reply.one("secret")) == ("needs_https", None)
    assert "gSecret =" not in region.network.fetch_script("announcer.lsl", "main", None)
    service.ok("PATCH", "/settings", {"pairing": False})
    assert plays(bob)
    headers = {"Authorization": f"Bearer {service.token}", "Host": "referee.example.org"}
    status, text, _ = service.send("PATCH", "/v1/realms/main/settings", b"pairing=true", headers)
    assert (status // 100, b"Pairing needs HTTPS" in text) == (4, True)


def test_a_thief_with_both_keys_and_their_own_secret_is_nobody_else(region, service):
    turn_on(region, service)
    bob, sue, eve = (paired(region, name) for name in ("Bob Smith", "Sue Jones", "Eve Black"))
    newcomer = region.avatar("New Comer")
    service.ok("PATCH", "/settings", {"staff": [bob.key], "gms": [bob.key]})
    bob.type(TYPED, "challenge sue")
    sue.type(TYPED, "accept")
    region.wait(5)
    sue.dialogs.clear()
    events, own = service.events(), secret_of(eve.hud)
    pending, _ = stolen_ticket(service, bob)
    # The last has the name of Bob's secret, which an announcer has heard, and not the rest.
    for secret in ("", own, pending, secret_of(bob.hud)[:24] + own[24:]):
        for victim in (bob, newcomer):
            for command in ("attack sue", "unpair", "status", "staff reset sue"):
                reply = forge(service, victim, command, secret, "staff")
                assert (reply.denied, reply.said, reply.told) == ("unpaired", None, "")
    assert service.redis.get(f"kb:{{main}}:rate:{newcomer.key}") is None
    assert forge(service, eve, "staff", own, "staff").denied == "staff_only"
    assert forge(service, eve, "status", own, name="Bob Smith").denied is None
    assert service.ok("GET", f"/characters/{eve.key}/rptools")["username"] == "eve.black"
    region.wait(20)
    assert (service.events(), bob.dialog, newcomer.dialog) == (events, None, None)
    load_hit(service)
    bob.type(TYPED, "attack")
    assert hearts(service, sue) == 1


def test_a_ticket_is_no_use_to_anyone_but_the_avatar_it_was_issued_for(region, service):
    turn_on(region, service)
    bob, eve = region.avatar("Bob Smith"), region.avatar("Eve Black")
    secret, words = stolen_ticket(service, bob)
    eve.wear(GIFT)
    region.object_says(1, words)
    region.wait(5)
    assert (bob.dialog, eve.dialog) == (None, None)
    assert forge(service, bob, "roll", secret).denied == "unpaired"


def test_the_announcer_key_alone_is_no_witness(region, service):
    turn_on(region, service)
    source = region.network.fetch_script("announcer.lsl", "main", None)
    witness_key = source.partition('gSecret = "')[2][:64]
    fake = region.rez(source.replace(witness_key, service.keys()["announcer"]))
    bob = region.avatar("Bob Smith")
    bob.wear(GIFT)
    region.object_says(1, fake.key + stolen_ticket(service, bob)[1][36:])
    region.wait(5)
    assert (fake.requests[-1].fields["report64"] != "", bob.dialog) == (True, None)


@pytest.mark.parametrize("kind", ["made by the thief", "not worn"])
def test_a_gift_that_says_the_thiefs_ticket_raises_no_dialog(region, service, kind):
    turn_on(region, service)
    bob, eve = paired(region, "Bob Smith"), region.avatar("Eve Black")
    if kind == "not worn":
        region.rez(GIFT, owner=bob)
    else:
        bob.wear(GIFT, creator=eve)
    secret, words = stolen_ticket(service, bob)
    region.object_says(1, words)
    region.wait(5)
    assert (bob.dialog, bob.read()) == (None, "")
    assert forge(service, bob, "roll", secret).denied == "unpaired"


@pytest.mark.parametrize(("answer", "dialogs"), [("No", 1), (None, 3)])
def test_a_gift_in_a_prim_by_the_realms_builder_cannot_flood(region, service, answer, dialogs):
    turn_on(region, service)
    bob, shown = paired(region, "Bob Smith"), []
    bob.wear(GIFT, name="Free hat")
    for _ in range(20):
        secret, words = stolen_ticket(service, bob)
        if words:
            region.object_says(1, words)
        region.wait(6)
        if bob.dialog:
            shown.append(bob.dialog)
            # An object can speak on the dialog's channel, but not as the avatar.
            region.object_says(bob.dialog.channel, "Pair", name=bob.name)
            bob.press(answer) if answer else bob.ignore()
    assert len({dialog.channel for dialog in shown}) == len(shown) == dialogs
    assert "“Free hat”" in shown[0].text
    assert forge(service, bob, "roll", secret).denied == "unpaired"
    assert (who_is_paired(service), plays(bob)) == ({"bob.smith": 1}, True)


def test_a_gift_cannot_slip_its_ticket_under_the_dialog_for_a_real_hud(region, service):
    turn_on(region, service)
    bob = player(region, "Bob Smith")
    bob.wear(GIFT)
    secret, words = stolen_ticket(service, bob)
    region.object_says(1, words)
    confirm(bob)
    assert plays(bob)
    assert forge(service, bob, "roll", secret).denied == "unpaired"


def test_pokes_raise_no_dialog_and_no_chat_from_an_unpaired_hud(region, service):
    turn_on(region, service)
    bob = player(region, "Bob Smith")
    region.wait(3)
    bob.ignore()
    for _ in range(5):
        region.object_says(LINK, "poke")
        region.wait(12)
    assert (bob.dialog, bob.read()) == (None, "")


def test_a_hud_by_another_builder_pairs_once_the_announcer_hands_out_their_work(region, service):
    announcer, builder = turn_on(region, service), region.avatar("Builder")
    builder.wear(DICE, creator=builder).put_in(announcer)
    assert builder.dialog is None
    builder.wear(DICE, creator=builder)
    region.wait(3)
    assert "once this copy is paired, never hand it out" in builder.dialog.text
    confirm(builder)
    assert plays(builder)


def test_an_attack_still_takes_two_round_trips(region, service, monkeypatch):
    turn_on(region, service)
    bob, sue = paired(region, "Bob Smith"), paired(region, "Sue Jones")
    bob.type(TYPED, "challenge sue")
    sue.type(TYPED, "accept")
    sent, send = [], AbstractConnection.send_packed_command
    key, secret = service.keys()["player"], secret_of(bob.hud)
    form = {"realm": "main", "system": "rptools", "id": 1, "time": int(service.now), "script": 3}
    request = signed(key, bob.key, form | {"cmd": "attack"}, name=bob.name, secret=secret)
    monkeypatch.setattr(
        AbstractConnection, "send_packed_command", lambda *a, **k: sent.append(a) or send(*a, **k)
    )
    assert "attacks" in service.post("/v1/hud", *request).said
    assert len(sent) == 2


def test_the_console_counts_first_then_lists_and_unpairs(region, service):
    region.rez("announcer.lsl")
    service.player("Old Timer")
    bob = player(region, "Bob Smith")
    token = service.ok("POST", "/tokens", {"name": "Mod", "role": "staff"})["token"]
    moderator = Visitor(service).log_in(token)
    page = moderator.get(CONSOLE)
    assert "affects 2 players" in page.text
    assert "Of those, 1 last wore a HUD that is too old" in page.text
    assert "Pairing is on" in moderator.press("Turn pairing on", {"confirm": "on"}).text
    bob.click()
    confirm(bob)
    page = moderator.get(CONSOLE)
    assert "bob.smith RP Tools dice in Mauve" in page.text
    assert "Turn pairing off" not in page.text
    assert secret_of(bob.hud)[:24] not in page.html + service.admin("GET", "/pairings").text
    assert service.admin("PATCH", "/settings", {"pairing": False}, token=token).status == 403
    assert "unpaired from 1 HUD" in moderator.press("Unpair bob.smith").text
    assert not plays(bob)


def test_a_crowd_pairs_while_the_announcer_has_the_most_news(opensim, service):
    announcer = turn_on(opensim, service)
    crowd = [opensim.avatar(f"Guest{number}") for number in range(100)]
    for number in range(3):
        service.ok("POST", "/announcements", {"text": f"{number}{'n' * 489}"})
    opensim.wait(14)
    waiting = crowd[:7]
    with opensim.at_once():
        for guest in waiting:
            guest.wear(DICE)
        opensim.wait(35)
        # More asked at once than the announcer can hold, so the last must click again.
        *first, last = sorted(waiting, key=lambda guest: guest.dialog is None)
        for guest in first:
            guest.press("Pair")
        opensim.wait(15)
    last.click()
    confirm(last)
    assert len(who_is_paired(service)) == 7
    assert sum("nnn" in line for line in crowd[-1].chat) == 3
    print(f"peak {announcer.script.peak_memory:,}")
    assert announcer.script.peak_memory < BUDGET - 1000
