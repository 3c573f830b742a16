"""Backup and restore."""

import errno
import json
import tempfile
import threading

import fakeredis
import pytest
import redis

from service.operations.backups import backup, file_format, sections
from service.server.cluster import connect_cluster
from service.store import backup as store_backup
from tests.staff.helpers import (
    MISS,
    ambush_to_defeat,
    backup_of,
    duel,
    everything_stored,
    refusal,
    restore,
    strike,
)
from tests.support.processes import ROOT, RedisServer, free_port, wait_until
from tests.support.service import Service

KEPT_SYSTEMS = ["march", "rpcss", "rptools", "vos"]


def fresh_service():
    return Service(fakeredis.FakeRedis(server=fakeredis.FakeServer()))


def play(service):
    """A finished fight with its ledger, a rule change, and a duel under way."""
    ambush_to_defeat(service)
    service.ok("PATCH", "/rules/rptools", "rest_seconds=60")
    bob, susan = duel(service)
    strike(service, bob)
    return bob, susan


def test_a_realm_moves_to_another_store_and_its_huds_play_on(real_redis):
    old, new = fresh_service(), Service(real_redis)
    bob, susan = play(old)
    receipt = old.events()[-1]["receipt"]
    token = old.ok("POST", "/tokens", "name=Greta")["token"]
    assert restore(new, backup_of(old), query="").json["keys_from_backup"]

    for path in ("/characters", "/fights", "/rules", "/rpcss/lines", "/keys", "/regions"):
        assert new.ok("GET", path, token=token) == old.ok("GET", path)
    assert new.events()[:-1] == old.events()
    for who in ("bob.smith", "carl.jones"):
        assert new.ok("GET", f"/log?who={who}") == old.ok("GET", f"/log?who={who}")
    assert backup_of(new)["realm"]["dice_secret"] == backup_of(old)["realm"]["dice_secret"]
    bob.service = susan.service = new
    assert "It is Susan's turn" in susan("sync").told
    assert "is genuine" in susan(f"verify {receipt}").told
    assert "Hit! Bob" in strike(new, susan, command="attack bo").said
    assert not [key for key in real_redis.scan_iter() if b"staged" in key]
    assert real_redis.ttl("kb:{main}:avatars") == -1


def test_replacing_needs_the_flag_and_brings_back_no_key_or_token(stored):
    _, susan = play(stored)
    token = stored.ok("POST", "/tokens", "name=Eve")["token"]
    saved = backup_of(stored)
    stored.ok("POST", "/characters/susan/reset")
    stored.player("Late Comer")
    stored.ok("DELETE", "/tokens/Eve")
    stored.ok("POST", "/keys/player/revoke")

    assert refusal(restore(stored, saved, query="")) == (409, "not_empty")
    assert stored.sheet(susan)["hp"] == 2
    assert restore(stored, saved).json["keys_from_backup"] is False
    assert stored.sheet(susan)["hp"] == 1
    assert stored.ok("GET", "/characters?q=late")["characters"] == []
    assert stored.admin("GET", "/keys", token=token).status == 401
    assert susan("attack").denied == "bad_signature"
    assert stored.events()[-1]["kind"] == "restore"


def test_a_copy_beside_its_original_gets_none_of_its_keys_or_tokens(service):
    play(service)
    token = service.ok("POST", "/tokens", "name=Eve")["token"]
    service.ok("POST", "/v1/realms", "name=copy")
    assert restore(service, backup_of(service), query="", realm="copy").json["name"] == "copy"
    assert not set(service.keys("copy").values()) & set(service.keys().values())
    assert service.admin("GET", "/keys", realm="copy", token=token).status == 401


def test_one_backup_in_two_realms_shares_no_key_and_no_dice(service):
    old = fresh_service()
    old.player("Bob Smith").do("roll")
    rolled = set()
    for realm in ("first", "second"):
        service.ok("POST", "/v1/realms", {"name": realm})
        for _ in range(2):
            assert restore(service, backup_of(old), realm=realm).status == 200
        said = service.player("Bob Smith", realm=realm).do("roll 9d1000", id="same").said
        rolled.add(said.rpartition("#")[0])
    assert service.keys("first") == old.keys()
    assert not set(service.keys("second").values()) & set(old.keys().values())
    assert old.referee.open("main").realm.dice_secret not in str(backup_of(service, "second"))
    assert len(rolled) == 2


def test_a_realm_that_has_been_emptied_gets_no_revoked_key_or_token_back(service):
    bob = service.player("Bob Smith")
    token = service.ok("POST", "/tokens", "name=Eve")["token"]
    saved = backup_of(service)
    service.ok("DELETE", "/tokens/Eve")
    service.ok("POST", "/keys/player/revoke")
    service.ok("DELETE", "/characters/bob.smith")
    assert restore(service, saved, query="").json["keys_from_backup"] is False
    assert service.admin("GET", "/keys", token=token).status == 401
    assert bob("status").denied == "bad_signature"


def test_a_restore_never_lets_known_dice_come_again(stored):
    bob = stored.player("Bob Smith")
    saved = backup_of(stored)
    late = stored.player("Late Comer")

    def rolls():
        said = [player.do("roll 9d1000", id="same").said for player in (bob, late)]
        # As when the stored replies have expired.
        stored.redis.delete(*stored.redis.keys("*:reply:*"))
        return {line.rpartition("#")[0] for line in said}

    first = rolls()
    assert restore(stored, saved).status == 200
    assert not first & rolls()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows_restores(service, encoding):
    service.player("Zoe Resident", name="Zoë ✨")
    text = json.dumps(backup_of(service), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    other = fresh_service()
    other.ok("PUT", "/backup", text.encode(encoding))
    assert other.ok("GET", "/characters/zoe/rptools")["name"] == "Zoë ✨"


DAMAGE = [
    ("version", 3, "newer Knucklebone"),
    ("format", "other", "not a Knucklebone backup"),
    ("avatars", [], "not among the avatars"),
    ("avatars.0.key", "bob", "avatars, number 1: key must be"),
    ("avatars.0.v", 9, "newer Knucklebone"),
    ("fights", [], "its fight is not among the fights"),
    ("fights.0.turn", "nobody", "turn must be"),
    ("fights.0.last_active", -(2**63), "a time in it is out of range"),
    ("fights.0.rules", "[]", "fights, number 1"),
    ("characters.rptools", [], "has no character that is in it"),
    ("characters.rptools.1.sheet.hp", "two", "sheet.hp"),
    ("characters.rptools.1.sheet.hp", -1, "hp must be from 0"),
    ("characters.rpcss.0.sheet.role", "wizard", "the rules cannot read it"),
    ("characters.chess", [{}], "characters of chess, number 1"),
    ("characters.a b", [{}], "cannot be the name of a system"),
    ("ledgers.rpcss.ravens.lines", 3, "ledgers of rpcss, ravens"),
    ("realm.rules.rptools", 7, "realm: Expected `object`"),
    ("realm.keys", {}, "key or secret is missing"),
    ("log.3.line", "x\nsay forged", "log, number 4: its text holds a control character"),
    ("log.0.receipt", "", "receipt is malformed"),
    ("notes", "mine", "unknown field"),
    ("log", {"a": [1]}, "`log` must be a list"),
    ("characters", [], "`characters` must be an object"),
    ("taken", "today", "taken: Expected `int`"),
]


def test_a_damaged_backup_is_refused_with_the_place_and_changes_nothing(service):
    play(service)
    saved = service.admin("GET", "/backup").data
    before = everything_stored(service.redis)
    for path, value, words in DAMAGE:
        inner = document = json.loads(saved)
        *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
        for step in steps:
            inner = inner[step]
        inner[last] = value
        reply = restore(service, document)
        assert refusal(reply) == (400, "bad_backup"), path
        assert words in reply.error["message"]
    edits = [saved[:-40], saved * 2, saved.replace(b'"log":', b'"log":[],"log":')]
    for value in (b"[" * 100_000, b"9" * 5000, b"1e99999999999999999999", b'"\\udc00"'):
        edits.append(saved.replace(b'"facts":{', b'"facts":{"x":%b,' % value, 1))
    for data in (b"", b"[]", b"{}", b"\xff\xfe\x00", b"\x1f\x8bx", b"[" * 100_000, *edits):
        assert refusal(service.admin("PUT", "/backup?replace=true", data)) == (400, "bad_backup")
    assert everything_stored(service.redis) == before


def test_sections_may_come_in_any_order_and_numbers_keep_their_digits(service):
    play(service)
    document = backup_of(service)
    document["log"][0]["events"][0]["facts"]["odd"] = [2**63 + 1, 1.0, 0.1, 1e-7, "9" * 5000]
    other = fresh_service()
    other.ok("PUT", "/backup", json.dumps(dict(reversed(document.items()))).encode())
    assert repr(backup_of(other)["log"][:-1]) == repr(document["log"])


def test_the_released_functions_take_and_give_bytes(service):
    play(service)
    data = backup.take(service.referee, "main", "owner")
    written = file_format.write(file_format.read(data), service.now)
    assert json.loads(written) == json.loads(data)
    assert backup.restore(fresh_service().referee, "main", "owner", data)["fights"] == 1


def test_one_row_puts_a_collection_in_backups_restores_and_take_backs(stored):
    def note(reader, found):
        reader.require_avatar(found.field)
        return found.field, found.raw

    bob, key = stored.player("Bob Smith"), "kb:{main}:notes"
    before_it_existed = backup_of(stored)
    sections.SECTIONS.append(sections.Section("notes", "notes", note, by_field=True))
    try:
        stored.redis.hset(key, bob.key, '"brave"')
        saved = backup_of(stored)
        assert saved["notes"] == {bob.key: "brave"}
        refused = restore(stored, saved | {"notes": {"nobody": "shy"}})
        assert "notes, nobody: nobody is not among the avatars" in refused.error["message"]
        restore(stored, before_it_existed)
        assert not stored.redis.exists(key)
        stored.ok("POST", "/backup/take-back")
        assert stored.redis.hgetall(key) == {bob.key.encode(): b'"brave"'}
    finally:
        sections.SECTIONS.pop()


def test_a_full_temporary_folder_is_named_as_the_cause(service, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    saved = backup_of(service)
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", full)
    assert refusal(restore(service, saved)) == (409, "no_room")
    assert refusal(service.admin("GET", "/backup")) == (409, "no_room")


def test_a_backup_can_be_taken_when_the_store_is_full():
    with RedisServer() as node, node.client() as client:
        service = Service(client)
        service.player("Bob Smith")
        client.config_set("maxmemory", 1)
        assert len(backup_of(service)["avatars"]) == 1


def test_a_store_that_fails_midway_leaves_the_realm_as_it_was(stored, monkeypatch):
    play(stored)
    saved = backup_of(stored)
    stored.ok("POST", "/characters/susan/reset")
    before = everything_stored(stored.redis)
    stage, calls = store_backup._STAGE, iter(range(4))

    def fail_on_the_fifth(*args):
        if next(calls, None) is None:
            raise redis.ConnectionError
        return stage(*args)

    monkeypatch.setattr(store_backup, "_STAGE", fail_on_the_fifth)
    assert refusal(restore(stored, saved)) == (503, "unavailable")
    assert everything_stored(stored.redis) == before


def test_a_backup_taken_during_play_and_undos_is_one_moment(real_redis):
    service = Service(real_redis)
    bob, susan = duel(service)

    def fight():
        for _ in range(15):
            strike(service, bob)
            service.ok("POST", "/undo")
            strike(service, bob, MISS)
            strike(service, susan, MISS)

    player = threading.Thread(target=fight)
    player.start()
    moments = set()
    while player.is_alive():
        document = backup_of(service)
        events = [e for entry in document["log"] if not entry["undone"] for e in entry["events"]]
        attacks = [event["facts"]["hit"] for event in events if event["kind"] == "attack"]
        hearts = sum(character["sheet"]["hp"] for character in document["characters"]["rptools"])
        assert hearts == 4 - sum(attacks)
        assert document["fights"][0]["turn"] == (bob, susan)[len(attacks) % 2].key
        moments.add(len(document["log"]))
    assert len(moments) > 1
    assert len(service.events("attack")) == 45


def test_backup_restore_undo_and_erasure_work_on_redis_cluster():
    options = ["--cluster-enabled", "yes", "--cluster-port", free_port()]
    with RedisServer(*options) as node, node.client() as client:
        client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        wait_until(lambda: b"state:ok" in client.execute_command("CLUSTER", "INFO"), "the cluster")
        service = Service(connect_cluster([node.url]))
        _, susan = play(service)
        saved = backup_of(service)
        service.ok("POST", "/undo")
        service.ok("DELETE", "/characters/susan")
        assert restore(service, saved).status == 200
        assert service.sheet(susan)["hp"] == 1
        assert backup_of(service)["log"][:-1] == saved["log"]


def test_a_backup_of_version_1_opens_and_each_system_plays_on(stored):
    """The file must never be made again: it stands for the backups that people already have."""
    data = (ROOT / "tests/data/release-1/backup.json").read_bytes()
    stored.clock.now = json.loads(data)["taken"]
    restored = stored.ok("PUT", "/backup", data)
    assert restored["characters"] == restored["characters"] | dict.fromkeys(KEPT_SYSTEMS, 4)
    assert (
        sorted(fight["system"] for fight in stored.ok("GET", "/fights")["fights"]) == KEPT_SYSTEMS
    )
    assert stored.ok("GET", "/rules/rptools")["changes"] == {"rest_seconds": 60}
    assert stored.ok("GET", "/settings")["staff"][0]["username"] == "greta.master"
    assert stored.ok("GET", "/rpcss/lines/Ravens/warlord")["head"]["username"] == "carl.jones"
    assert stored.ok("GET", "/characters/susan/rpcss")["needs_treatment"]
    assert stored.ok("GET", "/characters/susan/rptools")["level"] == 120
    assert stored.keys()["player"] == "1" * 48
    assert [event["undone"] for event in stored.events("attack")].count(True) == 1

    logged = len(stored.events("attack"))
    moves = {"rptools": "attack susan", "rpcss": "attack carl", "vos": "attack npc-thug"}
    for system, command in (moves | {"march": "attack infantry"}).items():
        stored.player("Bob Smith", system).do(command)
    assert {event["system"] for event in stored.events("attack")[logged:]} == set(KEPT_SYSTEMS)
