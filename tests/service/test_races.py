"""Simultaneous requests against several real workers and a real Redis."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.processes import RedisServer, Server
from tests.support.service import RemoteService


@pytest.fixture(scope="module")
def server():
    with RedisServer() as redis, Server(redis.url, workers=3) as running:
        yield running


@pytest.fixture
def live(server):
    return RemoteService(server.url, server.token)


def at_once(service, requests):
    gate = threading.Barrier(len(requests))

    def send(request):
        gate.wait()
        # As the HUD does, since a busy test machine can run out a request's deadline.
        for _ in range(5):
            reply = service.post("/v1/hud", *request)
            if reply.denied != "unavailable":
                break
        return reply

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, requests))


def player(service, name):
    found = service.player(name)
    found.near = []
    return found


def attacks_of(service, someone):
    events = service.ok("GET", f"/log?who={someone.key}")["events"]
    return [event for event in events if event["kind"] == "attack"]


def test_fifty_copies_of_one_request_roll_once(live):
    bob = player(live, "Copy Cat")
    replies = at_once(live, [bob.request("roll 10d100")] * 50)
    [event] = live.ok("GET", f"/log?who={bob.key}")["events"]
    assert {reply.said for reply in replies} == {f"{event['text']} #{event['receipt']}"}


def test_two_different_attacks_in_one_turn_land_one(live):
    for round_number in range(10):
        ann, bob, cat = (
            player(live, f"{name} Race{round_number}") for name in ("Ann", "Bob", "Cat")
        )
        ann.do(f"challenge {bob.key} {cat.key}")
        bob.do("accept")
        cat.do("accept")
        replies = at_once(live, [ann.request(f"attack {target.key}") for target in (bob, cat)])
        assert {reply.denied for reply in replies} == {None, "not_your_turn"}
        assert len(attacks_of(live, ann)) == 1


def test_a_hundred_fights_at_once_lose_no_hit(live):
    pairs = [(player(live, f"Left N{n}"), player(live, f"Right N{n}")) for n in range(100)]
    at_once(live, [left.request(f"challenge {right.key}") for left, right in pairs])
    at_once(live, [right.request("accept") for _, right in pairs])
    turns = [
        at_once(live, [pair[turn % 2].request("attack") for pair in pairs]) for turn in range(3)
    ]
    for (left, right), *replies in zip(pairs, *turns, strict=True):
        first, second, third = (int("Hit!" in reply.said) for reply in replies)
        assert (live.sheet(left)["hp"], live.sheet(right)["hp"]) == (2 - second, 2 - first - third)
        logged = [event["receipt"] for event in reversed(attacks_of(live, left))]
        assert logged == [reply.receipt for reply in replies]


def test_forked_workers_do_not_repeat_each_others_dice(live):
    rollers = [player(live, f"Roller N{n}") for n in range(30)]
    replies = at_once(live, [roller.request("roll 10d1000", id="same") for roller in rollers])
    assert len({reply.said.split("(")[1].split(")")[0] for reply in replies}) == 30
