"""Many characters at once: search, paging, mass resets and CSV."""

import csv
import io
import uuid
from concurrent.futures import ThreadPoolExecutor

from service import giving_way
from tests.staff.helpers import Announcer, backup_of, duel, refusal, restore, strike, traces
from tests.support.service import Service


def found(service, query):
    sheets = service.ok("GET", f"/characters?{query}")["characters"]
    return [f"{sheet['username']}/{sheet['system']}" for sheet in sheets]


def test_search_by_any_part_of_a_name_and_by_filters(service):
    service.player("Bob Smith")
    service.player("Bob Smith", "rpcss")
    zoe = service.player("Zoe Resident", name="𝓛𝓪𝓭𝔂 Goldsmith", region="Teal")
    service.player("Al Jones")
    service.ok("POST", "/characters/al.jones/ban")
    assert found(service, "q=SMITH") == ["bob.smith/rpcss", "bob.smith/rptools", "zoe/rptools"]
    assert found(service, "q=lady") == found(service, f"q={zoe.key}") == ["zoe/rptools"]
    assert found(service, "q=Bob+Smith&system=rpcss") == ["bob.smith/rpcss"]
    assert found(service, "region=teal") == ["zoe/rptools"]
    assert found(service, "banned=true") == ["al.jones/rptools"]
    assert found(service, "q=nobody") == []
    assert refusal(service.admin("GET", "/characters?region=Atlantis")) == (404, "unknown_region")
    assert refusal(service.admin("GET", "/characters?after=xyz")) == (400, "bad_value")


def test_pages_cover_every_character_once(stored):
    for name in ("Ann", "Anna", "Bo", "Cy"):
        for system in ("rptools", "rpcss"):
            stored.player(f"{name} Resident", system)
    seen, page = [], {"next": ""}
    while page["next"] is not None:
        page = stored.ok("GET", f"/characters?limit=3&after={page['next']}")
        seen += [f"{sheet['username']}/{sheet['system']}" for sheet in page["characters"]]
    assert seen == [f"{n}/{s}" for n in ("ann", "anna", "bo", "cy") for s in ("rpcss", "rptools")]


def test_the_roster_shows_a_lapsed_fight_as_over(service):
    duel(service)
    service.clock.advance(2 * 3600)
    assert [s["fight"] for s in service.ok("GET", "/characters")["characters"]] == [None, None]


def test_a_mass_reset_needs_a_scope_and_confirmation(service):
    bob, susan = duel(service)
    strike(service, bob)
    assert refusal(service.admin("POST", "/reset", "confirm=true")) == (400, "bad_body")
    for body in ("system=rptools", "region=Mauve&confirm=false"):
        reply = service.admin("POST", "/reset", body)
        assert refusal(reply) == (400, "confirm_needed")
        assert "2 characters" in reply.error["message"]
    assert service.sheet(susan)["hp"] == 1


def test_resetting_a_region_ends_its_fights_with_one_announcement(stored):
    bob, susan, carl, _ = (stored.player(f"{n} Resident") for n in ("Bob", "Susan", "Carl", "Well"))
    bob.do("challenge susan, carl")
    susan.do("accept")
    carl.do("accept")
    strike(stored, bob, command="attack susan")
    far = stored.player("Far Away", region="Teal")
    stored.edit(far, hp=1)
    news = Announcer(stored)

    assert stored.ok("POST", "/reset", "region=mauve&confirm=true") == {"matched": 4, "reset": 3}
    assert (stored.sheet(susan)["hp"], stored.sheet(far)["hp"]) == (2, 1)
    assert stored.ok("GET", "/fights")["fights"] == []
    assert len(backup_of(stored)["finished_fights"]) == 1
    assert news() == ["Staff have reset every character in Mauve."]
    assert "Staff have reset Susan." in susan("sync").told
    assert {event["staff"] for event in stored.events("reset")} == {"owner"}


def test_two_mass_resets_at_once_reset_a_sheet_once(service, monkeypatch):
    for name in ("Bob Smith", "Susan Smith"):
        service.edit(service.player(name), hp=1)
    paced, answers = giving_way.paced, []

    def reset():
        answers.append(service.ok("POST", "/reset", "system=rptools&confirm=true")["reset"])

    def overtaken(batches):
        monkeypatch.setattr(giving_way, "paced", paced)
        # On a thread of its own, as a colleague's request would be.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(reset).result()
        return paced(batches)

    monkeypatch.setattr(giving_way, "paced", overtaken)
    reset()
    assert answers == [2, 0]
    assert len(service.events("reset")) == 2


def test_thousands_of_characters_are_restored_and_reset(real_redis):
    service = Service(real_redis)
    service.edit(service.player("Bob Smith"), hp=1)
    document = backup_of(service)
    [avatar], [character] = document["avatars"], document["characters"]["rptools"]
    for number in range(1999):
        key = str(uuid.UUID(int=number))
        document["avatars"].append(avatar | {"key": key, "username": f"extra{number}"})
        document["characters"]["rptools"].append(character | {"avatar": key})
    assert restore(service, document).status == 200

    done = service.ok("POST", "/reset", {"system": "rptools", "confirm": True})
    assert done == {"matched": 2000, "reset": 2000}
    assert [row["hp"] for row in rows_of(service, "/characters.csv")] == ["2"] * 2000
    assert sum(row["kind"] == "reset" for row in rows_of(service, "/log.csv")) == 2000
    # An entry for each fifty, and one each for the restore and the summary.
    assert len(backup_of(service)["log"]) == len(document["log"]) + 2000 // 50 + 2
    [own] = service.ok("GET", "/log?who=extra1500")["events"]
    assert (own["kind"], own["text"]) == ("reset", "Staff have reset Bob in RP Tools.")
    assert len(rows_of(service, "/log.csv?who=extra1500")) == 1


def test_a_mass_reset_tells_each_player_and_an_erasure_reaches_its_shared_entry(service):
    bob, susan = service.player("Bob Smith"), service.player("Susan Doe")
    namesake = service.player("Other Resident", name="Susan")
    for player in (bob, susan, namesake):
        service.edit(player, hp=1)
        player("sync")
    service.ok("POST", "/reset", "system=rptools&confirm=true")
    told = bob("sync").told
    assert "Staff have reset Bob." in told
    assert "Susan" not in told
    assert refusal(service.admin("POST", "/undo")) == (409, "cannot_undo")
    service.ok("DELETE", "/characters/susan.doe")
    assert traces(service, f"susan.doe|{susan.key}") == []
    texts = [event["text"] for event in service.events("reset")]
    assert texts == [f"Staff have reset {name} in RP Tools." for name in ("Bob", "Susan")] + [
        "(Erased.)"
    ]
    assert "Staff have reset Susan." in namesake("sync").told


def rows_of(service, path):
    reply = service.admin("GET", path)
    assert reply.headers["Content-Type"] == "text/csv; charset=utf-8"
    assert reply.text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(reply.text[1:])))


def test_csv_holds_no_formula(service):
    names = ["=1+1", "+1", "-2+3", "@SUM(A1)", "＝1+1", "Zoë, Queen;=1"]
    for number, name in enumerate(names):
        service.player(f"P{number} Resident", name=name).do("roll d6")
    expected = ["'=1+1", "'+1", "'-2+3", "'＠SUM(A1)", "'＝1+1", "Zoë, Queen;=1"]
    assert [row["name"] for row in rows_of(service, "/characters.csv")] == expected
    log = rows_of(service, "/log.csv")[::-1]
    assert [row["text"].partition(" rolls")[0] for row in log] == expected
    assert [row["actor_username"] for row in rows_of(service, "/log.csv?who=p2")] == ["p2"]
