"""Posting to Discord, played against a stand-in on loopback. No test calls any other host."""

import json
from dataclasses import replace

import fakeredis
import pytest
from markdown_it import MarkdownIt

from engine.refusal import Refusal
from service import relay
from service.operations.discord import checked_address
from service.relay.messages import plain
from service.settings import Settings, StartupError, read_settings
from tests.staff.helpers import backup_of, duel, open_scene, restore, strike, traces
from tests.support.discord import SECRET, StandIn
from tests.support.processes import Server, wait_until
from tests.support.service import RemoteService, Service

REAL = "https://discord.com/api/webhooks/123/abc_D-9"


@pytest.fixture
def discord():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def service(discord):
    client = fakeredis.FakeRedis(server=fakeredis.FakeServer())
    return Service(client, webhook_origins=(discord.origin,))


@pytest.fixture
def bob(service, discord):
    """A player whose free rolls are posted from now on."""
    player = service.player("Bob Smith")
    player.do("roll d20 before the webhook")
    service.ok("PATCH", "/discord", {"url": discord.url, "events": ["rolls"]})
    return player


def later(service, seconds=2):
    service.clock.advance(seconds)
    relay.post_what_is_due(service.referee)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (f" <{REAL}>\n", REAL),
        (REAL.replace("https://discord", "HTTPS://Discord"), REAL),
        *((url, url) for url in [f"{REAL}?thread_id=7", REAL.replace("/api", "/api/v10")]),
        *((url := REAL.replace("discord", host), url) for host in ["discordapp", "ptb.discord"]),
    ],
)
def test_discords_addresses_are_accepted(typed, stored):
    assert checked_address(typed, Settings(admin_token="")) == stored


def test_any_other_address_is_refused_and_never_quoted():
    settings = Settings(admin_token="", webhook_origins=("https://chat.example",))
    hosts = ["discord.com.example", "discord.com@a.example", "notdiscord.com", "discord.com:81"]
    hosts += [
        "127.0.0.1",
        "dіscord.com",
        "a.example#discord.com",
        "chat.example:8",
        "chat.examples",
    ]
    endings = ["/../../users", "/github", "?next=x", "#x", "\r\nHost: x", " x", "a" * 300]
    wrong = [REAL.replace("discord.com", host) for host in hosts] + [REAL + e for e in endings]
    for address in [*wrong, REAL.replace("https", "http"), "https://discord.gg/abc_D-9", ""]:
        with pytest.raises(Refusal) as refused:
            checked_address(address, settings)
        assert "abc_D-9" not in refused.value.text
    assert checked_address("https://Chat.example/hook/A", settings) == "https://chat.example/hook/A"


def test_the_host_allows_other_sites_by_their_origin():
    settings = read_settings({"KNUCKLEBONE_WEBHOOK_ORIGINS": "HTTPS://A.example/, http://b:81"})
    assert settings.webhook_origins == ("https://a.example", "http://b:81")
    for wrong in ("a.example", "https://a.example/hook", "*"):
        with pytest.raises(StartupError, match="KNUCKLEBONE_WEBHOOK_ORIGINS"):
            read_settings({"KNUCKLEBONE_WEBHOOK_ORIGINS": wrong})


def test_markdown_is_shown_as_it_was_typed():
    render = MarkdownIt().enable("strikethrough").parse
    typed = ["**a** _b_ ~~c~~ `d`", "# a", "- a", "+ a", "12. a", "> a", "[a](b)", "\\*a*", "<a>"]
    for text in typed:
        opening, inline, _ = render(plain(text))
        assert opening.type == "paragraph_open"
        assert [(part.type, part.content) for part in inline.children] == [("text", text)]
    # What only Discord acts on.
    assert plain("@everyone <@1> ||a|| :x:\n-# b") == r"＠everyone \<＠1\> \|\|a\|\| \:x: -# b"
    assert (
        plain("-# a https://b.example discord.gg/c") == r"\-# a https\:\/\/b.example discord.gg\/c"
    )
    assert plain("Bob rolls 2d6: 7. 2/3 HP") == "Bob rolls 2d6: 7. 2/3 HP"


def test_only_the_chosen_events_go_and_an_undo_follows_its_action(service, discord):
    service.ok("PATCH", "/discord", {"url": discord.url, "events": "Start, defeat"})
    bob, susan = duel(service)
    began = susan.last.said
    bob.do("roll d20")
    last = [strike(service, player) for player in (bob, susan, bob)][-1]
    service.ok("POST", "/undo")
    service.ok("POST", "/undo")
    assert discord.requests == []
    later(service)
    assert discord.lines[:2] == [began, last.said]
    assert [line[:16] for line in discord.lines[2:]] == ["Staff undid this"]
    [(path, headers, body)] = discord.requests
    assert path.endswith(f"{SECRET}?wait=true")
    assert headers["User-Agent"].startswith("DiscordBot (")
    assert body["allowed_mentions"] == {"parse": []}


def test_announcements_are_posted_only_when_chosen(service, discord, bob):
    service.ok("PATCH", "/discord", {"events": "moves rolls"})
    service.ok("POST", "/announcements", {"text": "Unwanted"})
    later(service)
    service.ok("PATCH", "/discord", {"events": "announcement"})
    service.ok("POST", "/announcements", {"text": "@everyone to *court*"})
    service.ok("POST", "/characters/bob.smith/ban", {"reason": "Spam"})
    later(service)
    receipt = service.events("announcement")[-1]["receipt"]
    assert discord.lines == [rf"＠everyone to \*court\* #{receipt}"]


def test_a_quiet_scene_is_not_posted(service, discord):
    players = open_scene(service, "vos")
    service.ok("PATCH", "/discord", {"url": discord.url, "events": "moves rolls end"})
    players["greta"].do("scene quiet on")
    players["bob"].do("roll d20")
    service.ok("POST", "/fights/greta.master/end")
    said = players["bob"].do("roll d6").said
    later(service)
    assert discord.lines == [said]


def test_of_staffs_work_on_sheets_only_the_news_is_posted(service, discord):
    susan, carl = (service.player(name, "rpcss") for name in ("Susan Resident", "Carl Jones"))
    service.ok("PATCH", "/discord", {"url": discord.url, "events": "moves post"})
    service.edit(susan, role="head-warlord", faction="Ravens")
    service.edit(carl, role="agent-warlord", faction="Ravens")
    later(service)
    [line] = discord.lines
    assert "Susan" in line
    assert "Head Warlord" in line
    assert "#" not in line


def test_a_line_too_long_once_escaped_is_cut_and_keeps_its_receipt(service, discord, bob):
    receipt = bob.do("roll d20").receipt
    saved = backup_of(service)
    saved["log"][-1]["line"] = "*" * 999
    assert restore(service, saved).status == 200
    later(service)
    [line] = discord.lines
    assert len(line) <= 2000
    assert line.endswith(f"\\*… #{receipt}")


def test_a_backlog_goes_in_order_in_few_messages_that_fit(service, discord, bob):
    receipts = [bob.do(f"roll d20 # {'*' * 50}").receipt for _ in range(30)]
    later(service)
    later(service, 1)
    assert len(discord.messages) == 1
    for _ in range(4):
        later(service)
    assert [line[-10:] for line in discord.lines] == receipts
    assert len(discord.messages) == 3
    assert max(map(len, discord.messages)) <= 2000


@pytest.mark.parametrize(
    "answer", [(429, {"retry_after": 7.5}, {}), (429, "Slow down", {"Retry-After": "7.5"})]
)
def test_it_waits_as_long_as_discord_asks(service, discord, bob, answer):
    said = bob.do("roll d20").said
    discord.answers = [answer]
    later(service)
    service.ok("POST", "/discord/test")
    later(service, 7.4)
    assert len(discord.requests) == 1
    later(service, 0.2)
    later(service)
    assert discord.lines[1:] == [said]


def test_it_pauses_when_its_allowance_is_spent(service, discord, bob):
    discord.answers = [(200, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "9"})]
    for seconds, posted in [(2, 1), (8, 1), (1, 2)]:
        bob.do("roll d20")
        later(service, seconds)
        assert len(discord.messages) == posted


def test_it_carries_on_after_an_outage_and_a_restore(service, discord, bob, owner):
    redirect = (307, {}, {"Location": f"{discord.origin}/elsewhere"})
    discord.answers = [(502, {}, {}), (0, {}, {}), redirect]
    said = []
    for _ in range(3):
        said.append(bob.do("roll d20").said)
        later(service, 60)
    assert "Trying again" in owner.get("/console/main/discord").text
    assert restore(service, backup_of(service)).status == 200
    said.append(bob.do("roll d20").said)
    later(service, 60)
    later(service, 60)
    assert discord.lines == said
    assert len(discord.requests) == 4
    assert service.ok("GET", "/discord")["problem"] is None


def test_a_refused_message_does_not_block_the_rest(service, discord, bob):
    discord.answers = [(400, {}, {})]
    bob.do("roll d20")
    later(service)
    assert "refused the last message" in service.ok("GET", "/discord")["problem"]
    said = bob.do("roll d20").said
    later(service)
    assert discord.lines == [said]


def test_it_stops_at_a_deleted_webhook_and_says_so(service, discord, bob, owner, caplog):
    discord.answers = [(404, {"code": 10015}, {})]
    for _ in range(2):
        bob.do("roll d20")
        later(service, 3600)
    assert service.admin("POST", "/discord/test").error["code"] == "webhook_stopped"
    assert len(discord.requests) == 1
    assert "Posting to Discord has stopped" in owner.get("/console/main").text
    assert "this webhook has been deleted" in owner.get("/console/main/discord").text
    assert "has been deleted" in caplog.text
    assert SECRET not in caplog.text
    service.ok("PATCH", "/discord", {"url": f"{discord.url}2"})
    said = bob.do("roll d20").said
    later(service)
    assert discord.lines == [said]


def test_a_site_that_the_host_no_longer_allows_is_not_called(service, discord, bob):
    bob.do("roll d20")
    relay.post_what_is_due(replace(service.referee, settings=Settings(admin_token="")))
    assert discord.requests == []
    assert service.ok("GET", "/discord")["state"] == "stopped"


def test_a_second_machine_does_not_post_while_the_first_does(service, discord, bob):
    said = bob.do("roll d20").said
    discord.answers = [lambda: later(service)]
    later(service)
    later(service)
    assert discord.lines == [said]


def test_a_webhook_removed_during_a_post_stays_removed(service, discord, bob):
    bob.do("roll d20")
    discord.answers = [lambda: service.ok("DELETE", "/discord")]
    later(service)
    assert traces(service, SECRET) == []


def save(owner, page, events, url=""):
    _, action, fields = page.form("Save")
    return owner.post(action, fields | {"url": url, "events": events})


def test_staff_paste_choose_and_test_in_the_console(service, discord, owner):
    page = save(owner, owner.get("/console/main/discord"), ["end"], f"https://a.example/{SECRET}")
    assert "not a Discord webhook" in page.text
    assert SECRET not in page.html
    assert "Tick at least one" in save(owner, page, [], discord.url).text
    page = save(owner, owner.page, ["end", "rolls"], discord.url)
    assert service.ok("GET", "/discord")["events"] == ["end", "rolls"]
    assert "Test Waiting" in owner.press("Test").text
    later(service)
    assert discord.lines == ["This is a test from Knucklebone. The realm main can post here."]
    assert "Test Posted" in owner.get("/console/main/discord").text

    service.ok("PATCH", "/discord", {"events": "end, rolls, death"})
    save(owner, page, ["end", "start"])
    assert service.ok("GET", "/discord")["events"] == ["start", "end", "death"]
    assert SECRET not in json.dumps(backup_of(service))
    assert "nothing more will be posted" in owner.press("Remove the webhook").text


@pytest.mark.parametrize("embedded", [True, False])
def test_serve_runs_the_relay(discord, embedded):
    with Server(embedded=embedded, env={"KNUCKLEBONE_WEBHOOK_ORIGINS": discord.origin}) as server:
        live = RemoteService(server.url, server.token)
        live.ok("PATCH", "/discord", {"url": discord.url, "events": "rolls"})
        said = live.player("Bob Smith").do("roll d20").said
        assert wait_until(lambda: discord.lines, "the relay") == [said]
