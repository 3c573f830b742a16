"""Posts that change hands at the same moment, on real Redis."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.store.transaction import Transaction
from tests.rpcss.cast import beat, cast, line_of
from tests.support.service import Service


@pytest.fixture
def service(real_redis):
    return Service(real_redis)


def race(monkeypatch, *requests):
    """Both decide on the same reading of the store; then the first commits, then the second."""
    both_decided, first_done = threading.Barrier(2, timeout=20), threading.Event()
    commit, mine, commits = Transaction.commit, threading.local(), []

    def held_commit(tx):
        if mine.place not in commits:
            both_decided.wait()
            assert mine.place == 0 or first_done.wait(20)
        commits.append(mine.place)
        commit(tx)

    def run(place):
        mine.place = place
        try:
            return requests[place]()
        finally:
            first_done.set()

    with monkeypatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setattr(Transaction, "commit", held_commit)
        return list(pool.map(run, range(2))), len(commits)


@pytest.mark.parametrize("head_first", [True, False])
def test_a_head_and_their_successor_fall_together(service, monkeypatch, head_first):
    agents = dict.fromkeys(["Ann", "Tom", "Eve"], "agent-warlord")
    bob, joe, *line = cast(service, Bob=None, Joe=None, Sue="head-warlord", **agents)
    beat(service, bob, line[0])
    beat(service, joe, line[1])
    service.dice.load(*[1] * 9)
    requests = [lambda: bob.do("wound"), lambda: joe.do("wound")]
    _, commits = race(monkeypatch, *(requests if head_first else reversed(requests)))

    assert commits == 3
    assert line_of(service, "warlord") == ("tom", ["eve"])
    roles = [service.sheet(player)["role"] for player in line]
    assert roles == ["foundling", "foundling", "head-warlord", "agent-warlord"]
    assert len(service.events("wound")) == 2


def test_two_appointments_to_one_post(service, monkeypatch):
    cast(service, Bob=None, Sue=None)

    def appoint(who):
        body = {"role": "head-warlord", "faction": "Ravens"}
        return lambda: service.admin("PATCH", f"/characters/{who}/rpcss", body).status

    statuses, _ = race(monkeypatch, appoint("bob"), appoint("sue"))
    assert statuses == [200, 409]
    assert line_of(service, "warlord") == ("bob", [])


def test_wounds_that_cost_no_post_do_not_contend(service, monkeypatch):
    bob, joe, sue, ann = cast(service, Bob=None, Joe=None, Sue="head-warlord", Ann="agent-warlord")
    beat(service, bob, sue)
    beat(service, joe, ann)
    service.dice.load(*[4] * 6)
    assert race(monkeypatch, lambda: bob.do("wound"), lambda: joe.do("wound"))[1] == 2


def test_two_ambushes_on_one_target_land_one_blow(service, monkeypatch):
    bob, joe, _ = cast(service, Bob=None, Joe=None, Sue=None)
    replies, _ = race(monkeypatch, lambda: bob("attack sue"), lambda: joe("attack sue"))
    assert [reply.denied for reply in replies] == [None, "protected"]
    assert len(service.events("attack")) == 1
