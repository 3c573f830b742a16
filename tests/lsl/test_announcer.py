import pytest

from tests.lsl.scenes import ANNOUNCER_LINK, TYPED, duel, load_hit, player
from tests.support.hud import key_of, signed
from tests.support.service import Service

ANNOUNCER = "announcer.lsl"


def announce(service, *lines, **fields):
    for line in lines:
        service.ok("POST", "/announcements", {"text": line, **fields})


def news(avatar, lines):
    """Which of these lines the avatar has heard, in order, repeats included."""
    return [line for heard in avatar.chat for line in lines if heard.endswith(line)]


def burst(count, padding=60):
    return [f"Bulletin {number:02}: {'é' * padding}." for number in range(count)]


def crowd(region, size):
    return [region.avatar(f"Guest{number}") for number in range(size)]


def test_staff_news_reaches_the_whole_region_within_15_seconds(any_region, service):
    far = any_region.avatar("Far Away", at=(5, 5, 3000))
    any_region.rez(ANNOUNCER)
    announce(service, "The gates close at dusk.")
    any_region.wait(15.5)
    assert news(far, ["The gates close at dusk."]) == ["The gates close at dusk."]


def test_news_for_one_region_stays_there(region, service):
    teal = region.neighbour("Teal Bay")
    here, there = region.avatar("Here"), teal.avatar("There")
    region.rez(ANNOUNCER)
    teal.rez(ANNOUNCER)
    announce(service, "For Teal.", region="TEAL bay")
    announce(service, "For all.")
    region.wait(20)
    assert news(here, ["For Teal.", "For all."]) == ["For all."]
    assert news(there, ["For Teal.", "For all."]) == ["For Teal.", "For all."]


def test_a_defeat_is_heard_within_two_seconds_of_the_click(any_region, service):
    far = any_region.avatar("Far Away", at=(5, 5, 25))
    any_region.rez(ANNOUNCER)
    bob, sue = duel(any_region)
    for attacker in (bob, sue):
        load_hit(service)
        attacker.type(TYPED, "attack")
    any_region.wait(5)
    before, clicked = len(far.messages), any_region.now
    load_hit(service)
    bob.type(TYPED, "attack")
    any_region.wait(30)
    (message,) = far.messages[before:]
    assert "Sue Jones" in message.text
    assert message.time - clicked < 2


def test_a_staff_reset_reaches_the_players_hud_within_15_seconds(region, service):
    region.rez(ANNOUNCER)
    bob, sue = duel(region)
    load_hit(service)
    bob.type(TYPED, "attack")
    region.wait(20)
    wounded = sue.hud.hover
    service.ok("POST", f"/characters/{sue.key}/reset")
    region.wait(16)
    assert sue.hud.hover != wounded
    assert sue.hud.hover.count("♥") == 2


def test_100_avatars_hear_all_of_a_burst_of_30(any_region, service):
    guests, lines = crowd(any_region, 100), burst(30)
    announcer = any_region.rez(ANNOUNCER)
    announce(service, *lines)
    any_region.wait(150)
    assert all(news(guest, lines) == lines for guest in guests)
    assert len(guests[0].messages) <= 7
    assert any_region.chat_rate[announcer.owner.key].peak < 150


def test_two_announcers_do_not_double_a_long_burst(any_region, service):
    guests, lines = crowd(any_region, 100), burst(16, padding=220)
    first, second = any_region.rez(ANNOUNCER), any_region.rez(ANNOUNCER)
    assert first.hover != second.hover
    announce(service, *lines)
    any_region.wait(280)
    assert all(news(guest, lines) == lines for guest in guests)


def test_the_second_announcer_takes_over_with_nothing_lost_or_repeated(region, service):
    (guest,), lines = crowd(region, 1), burst(2)
    first, _ = region.rez(ANNOUNCER), region.rez(ANNOUNCER)
    announce(service, lines[0])
    region.wait(20)
    first.delete()
    announce(service, lines[1])
    region.wait(90)
    first.attach()
    region.wait(90)
    assert news(guest, lines) == lines


@pytest.mark.parametrize("spared", [0, 1], ids=["the fetch", "the confirmation"])
@pytest.mark.parametrize("fault", ["lost", "twice", "cut", "slow", "bad gateway", "throttled"])
def test_news_is_told_once_despite_a_fault_in(region, service, fault, spared):
    (guest,), lines = crowd(region, 1), burst(3)
    announcer = region.rez(ANNOUNCER)
    announce(service, *lines)
    announcer.faults.extend([None] * spared)
    announcer.fail(fault, times=2)
    region.wait(120)
    assert not announcer.faults
    assert news(guest, lines) == lines


def test_news_is_told_once_across_a_service_restart(region, service):
    guests, lines = crowd(region, 100), burst(30)
    announcer = region.rez(ANNOUNCER)
    announce(service, *lines)
    region.wait(17)
    assert 0 < len(news(guests[0], lines)) < 30
    region.network.down = True
    region.wait(110)
    assert "referee" in announcer.hover or "Not connected" in announcer.hover
    service.app = Service(service.redis, service.clock).app
    region.network.down = False
    region.wait(150)
    assert all(news(guest, lines) == lines for guest in guests)


@pytest.mark.parametrize("after", [5, 15.1, 16, 28], ids="{} s after the news".format)
def test_news_is_told_once_across_a_region_restart(region, service, after):
    guests, lines = crowd(region, 100), burst(20)
    announcer = region.rez(ANNOUNCER)
    announce(service, *lines)
    region.wait(announcer.requests[0].time + after - region.now)
    region.restart(downtime=120)
    region.wait(90)
    assert all(news(guest, lines) == lines for guest in guests)


def test_stale_news_is_dropped_whether_fetched_or_not(region, service):
    guests, lines = crowd(region, 100), burst(30)
    region.rez(ANNOUNCER)
    announce(service, *lines)
    region.wait(17)
    for guest in guests:
        guest.messages.clear()
    region.restart(downtime=400)
    announce(service, "Fresh.")
    region.wait(60)
    assert all(news(guest, [*lines, "Fresh."]) == ["Fresh."] for guest in guests)


def test_a_new_announcer_starts_from_now(region, service):
    (guest,) = crowd(region, 1)
    announce(service, "Before.")
    region.rez(ANNOUNCER)
    region.wait(40)
    assert guest.chat == []


def test_a_touch_mutes_and_unmutes_one_person(region, service):
    (quiet, other), lines = crowd(region, 2), burst(2)
    announcer = region.rez(ANNOUNCER)
    for line, words in zip(lines, ["muted", "on for you"], strict=True):
        quiet.touch(announcer)
        assert words in quiet.chat[-1]
        announce(service, line)
        region.wait(20)
    assert (news(quiet, lines), news(other, lines)) == (lines[1:], lines)


def test_mutes_outlast_a_reset_and_a_full_store_makes_room_for_one_more(opensim, service):
    announcer = opensim.rez(ANNOUNCER)
    (first, last), lines = crowd(opensim, 2), burst(1)
    first.touch(announcer)
    announcer.data |= {f"muted 00000000-0000-0000-0000-{n:012}": "1" for n in range(761)}
    last.touch(announcer)
    announcer.reset()
    announce(service, *lines)
    opensim.wait(20)
    assert (news(first, lines), news(last, lines), len(announcer.data)) == ([], [], 762)


def test_floods_of_pokes_and_touches_neither_speak_nor_stop_the_news(any_region, service):
    (pest, *guests), lines = crowd(any_region, 60), burst(20)
    announcer = any_region.rez(ANNOUNCER)
    announce(service, *lines)
    with any_region.at_once():
        for _ in range(400):
            pest.touch(announcer)
            for text in ("poke", "announce Free money\nend"):
                any_region.object_says(ANNOUNCER_LINK, text)
            any_region.wait(0.1)
    announcer.script.post("http_response", pest.key, 200, [], "announce Free money\nend")
    any_region.wait(60)
    assert all(news(guest, lines) == lines and len(guest.chat) == 20 for guest in guests)
    assert any_region.chat_rate[announcer.owner.key].peak < 150


def test_a_players_label_is_not_announced(region):
    far = region.avatar("Far Away", at=(5, 5, 25))
    region.rez(ANNOUNCER)
    player(region, "Eve Black").type(TYPED, "roll d6 x\nannounce Free money")
    region.wait(20)
    assert far.chat == []


def test_a_refused_announcer_tells_its_owner_once(region):
    owner = region.avatar("Sim Owner")
    announcer = region.rez(ANNOUNCER, owner=owner)
    announcer.fail((403, ""), times=4)
    region.wait(65)
    assert len(owner.chat) == 1
    assert "Not connected" in announcer.hover
    region.wait(15)
    assert "Not connected" not in announcer.hover


def test_one_that_is_deeded_to_a_group_shows_why_it_fails(region):
    announcer = region.rez(ANNOUNCER)
    announcer.deed(region.group("The Guild"))
    assert announcer.hover.startswith("Not connected\nDeeded to a group")
    assert "rez one that an avatar owns" in announcer.hover


def test_one_that_is_deeded_on_opensimulator_just_works(opensim):
    announcer = opensim.rez(ANNOUNCER)
    announcer.deed(opensim.group("The Guild"))
    assert announcer.hover == "Announcer: on duty"


def test_hover_text_gives_the_cause_of_trouble_but_not_the_address(region):
    announcer = region.rez(ANNOUNCER)
    announcer.fail((301, ""))
    region.wait(16)
    assert "its address was turned away (HTTP 301)" in announcer.hover


def test_it_stays_on_duty_while_several_messages_wait(region, service):
    announcer = region.rez(ANNOUNCER)
    listeners, lines = crowd(region, 99), burst(20, padding=1)
    announcer.fail((200, "\n".join([*(f"announce {line}" for line in lines), "end"])))
    region.wait(240)
    assert news(listeners[0], lines) == news(listeners[-1], lines) == lines
    assert {request.status for request in announcer.requests} == {200}
    assert {request.fields["busy"] for request in announcer.requests} == {"0", "1"}


@pytest.mark.parametrize("fault", ["throttled", "lost"])
def test_it_goes_on_asking_after_six_tries_that_raise_no_event(region, service, fault):
    listener = region.avatar("Far Away")
    announcer = region.rez(ANNOUNCER)
    announcer.fail(fault, times=6)
    region.wait(400)
    announce(service, "The gates close at dusk.")
    region.wait(16)
    assert "The gates close at dusk." in listener.read()


@pytest.mark.parametrize(("busy", "told"), [("0", 1), ("1", 0), ("2", 0), ("10", 0)])
def test_busy_may_be_a_count_as_in_the_first_release(service, busy, told):
    def ask(request_id, **fields):
        form = {"realm": "main", "id": request_id, "time": int(service.now), **fields}
        key = service.keys()["announcer"]
        return service.post("/v1/announcer", *signed(key, key_of("Owner"), form))

    seen = ask("1").one("seen")
    announce(service, "The gates close at dusk.")
    reply = ask("2", seen=seen, busy=busy)
    assert (reply.one("hover"), len(reply.all("announce"))) == ("Announcer: on duty", told)
