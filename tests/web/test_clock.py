"""A wrong clock may publish a seed early. No die is rolled under that seed afterwards."""

import hashlib

import msgspec
import pytest

from engine.rules import DAY
from service.realm import fairness
from tests.staff.helpers import backup_of, restore
from tests.staff.test_backup import fresh_service

TODAY = "2027-01-15"


def fetch(visitor, path):
    return visitor.client.get(f"/r/main/{path}").json


def pledge(visitor, day=TODAY):
    return fetch(visitor, f"seeds/{day}.json")["sha256"]


def proof(visitor, receipt):
    return msgspec.convert(fetch(visitor, f"receipts/{receipt}.json"), fairness.Proof)


def jump(service, visitor, days=1, path="seeds.json"):
    """All that a page shows while the clock is ahead."""
    service.clock.advance(days * DAY)
    shown = visitor.get(f"/r/main/{path}").html
    service.clock.advance(-days * DAY)
    return shown


@pytest.mark.parametrize(
    "path", ["dice", "seeds.json", f"seeds/{TODAY}.json", "receipts/{}", "receipts/{}.json"]
)
def test_rolls_go_on_under_a_new_seed_and_every_receipt_still_verifies(service, visitor, path):
    bob = service.player("Bob Smith")
    early, tomorrows = bob.do("roll").receipt, pledge(visitor, "2027-01-16")
    first = pledge(visitor)
    shown = jump(service, visitor, path=path.format(early))
    second = pledge(visitor)
    late = bob.do("roll").receipt
    assert pledge(visitor) == second != first
    assert pledge(visitor, "2027-01-16") == tomorrows
    assert proof(visitor, late).seed.seed is None
    assert "clock was wrong" in visitor.get("/r/main/dice").text

    service.clock.advance(DAY)
    before, after = proof(visitor, early), proof(visitor, late)
    assert before.seed.seed in shown
    assert after.seed.seed not in shown
    assert hashlib.sha256(bytes.fromhex(after.seed.seed)).hexdigest() == second
    assert fairness.check(before, first).outcome == "verified"
    assert fairness.check(after, second).outcome == "verified"
    assert "published early" in fairness.check(after, first).problems[0]


def test_each_jump_gets_new_seeds_for_all_the_days_that_it_passed(service, visitor):
    bob = service.player("Bob Smith")
    shown, receipts = "", []
    for days in (1, 1, 10):
        shown += jump(service, visitor, days)
        receipts.append(bob.do("roll").receipt)
    service.clock.advance(3 * DAY)
    receipts.append(bob.do("roll").receipt)
    service.clock.advance(DAY)
    proofs = [proof(visitor, receipt) for receipt in receipts]
    assert {fairness.check(each).outcome for each in proofs} == {"verified"}
    assert len({each.seed.seed for each in proofs}) == 4
    assert [each.seed.seed in shown for each in proofs] == [True, True, False, False]


def test_a_jump_that_nobody_saw_changes_no_seed(service, visitor):
    bob, first = service.player("Bob Smith"), pledge(visitor)
    jump(service, visitor, path="odds/rptools")
    assert proof(visitor, bob.do("roll").receipt).seed.sha256 == first


@pytest.mark.parametrize("rolled_since", [False, True])
def test_a_restore_does_not_bring_a_published_seed_back(service, visitor, rolled_since):
    bob, first = service.player("Bob Smith"), pledge(visitor)
    saved = backup_of(service)
    jump(service, visitor)
    if rolled_since:
        bob.do("roll")
    assert restore(service, saved).status == 200
    assert proof(visitor, bob.do("roll").receipt).seed.sha256 != first


def test_a_clock_that_falls_behind_rolls_under_no_old_seed(service, visitor):
    bob = service.player("Bob Smith")
    published = fetch(visitor, "seeds/2027-01-14.json")["sha256"]
    service.clock.advance(-DAY)
    assert proof(visitor, bob.do("roll").receipt).seed.sha256 != published


@pytest.mark.parametrize("way_back", ["restore", "take-back"])
def test_nor_does_going_to_another_realms_backup_and_back(service, visitor, way_back):
    bob, first = service.player("Bob Smith"), pledge(visitor)
    saved = backup_of(service)
    jump(service, visitor)
    receipt = bob.do("roll").receipt
    second = pledge(visitor)
    assert restore(service, backup_of(fresh_service())).status == 200
    if way_back == "restore":
        assert restore(service, saved).status == 200
    else:
        service.ok("POST", "/backup/take-back")
        assert proof(visitor, receipt).seed.sha256 == second
    receipt = bob.do("roll").receipt
    assert pledge(visitor) == second != first
    service.clock.advance(DAY)
    assert fairness.check(proof(visitor, receipt), second).outcome == "verified"
