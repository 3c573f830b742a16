"""The site in real Chromium, against the app on a loopback port."""

import threading

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from service.cli import main
from service.systems import SYSTEMS
from tests.support.hud import key_of, signed
from tests.support.processes import ROOT, require
from tests.web.visitor import duel

HTML_NAME = "\"'><img src=x onerror=a()>&lt;"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    path = ROOT / "tests/support/lean_chromium.py"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def url(service):
    server = make_server("127.0.0.1", 0, service.app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    server.server_close()


@pytest.fixture
def page(browser, url):
    """A page on which a script error, a broken policy or a call to another host fails the test."""
    with browser.new_context(base_url=url, permissions=["clipboard-read"]) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda m: m.type == "error" and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(url) or faults.append(r.url))
        yield page
    assert faults == []


def press(scope, name):
    button = scope.get_by_role("button", name=name, exact=True)
    button.click()
    # A new page can be typed into before its script has loaded.
    button.page.wait_for_load_state()


def log_in(page, service, path="/console"):
    page.goto(path)
    page.get_by_label("Admin token").fill(service.token)
    press(page, "Log in")


def test_a_duel_at_the_practice_table(page, service):
    page.goto("/")
    press(page, "Play RP Tools")
    huds = {name: page.get_by_role("region", name=f"{name}'s HUD") for name in ("Susan", "Bob")}
    press(huds["Susan"], "Challenge")
    press(huds["Susan"], "Bob")
    press(huds["Bob"], "Accept")
    for name in ("Susan", "Bob", "Susan"):
        expect(huds[name]).to_contain_text("Your turn")
        service.dice.load(6, 5, 1, 2)
        press(page, f"Click {name}'s dice")
        # The keyboard is left on the menu's first button.
        expect(huds[name].get_by_role("button", name="Attack")).to_be_focused()
        page.keyboard.press("Enter")
    chat = page.get_by_role("log")
    expect(chat).to_contain_text("Hit! Bob ♡♡. Bob is defeated. Susan wins.")
    expect(chat.get_by_text("attacks")).to_have_count(3)
    chat.get_by_role("link").last.click()
    # The test chose those faces, and a practice table's seed is public at once.
    expect(page.get_by_role("main")).to_contain_text("This entry fails the check.")


def test_log_in_and_reset(page, service):
    _, bob, _ = duel(service)
    log_in(page, service)
    page.get_by_role("link", name="Characters").click()
    page.get_by_role("link", name="Bob").click()
    press(page, "Reset to full health")
    expect(page.get_by_role("status")).to_contain_text("Bob is reset")
    assert service.sheet(bob)["hp"] == 2


def test_a_rule_change(page, service):
    log_in(page, service, "/console/main/rules/rpcss")
    attack = page.get_by_label("Roles, Head Warlord: Attack")
    attack.fill("3d6+30")
    attack.press("Enter")
    expect(page.locator("#preview")).to_contain_text("100.0%was 72.1%")
    assert service.ok("GET", "/rules/rpcss")["changes"] == {}
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("saved")
    page.goto("/r/main/rules/rpcss")
    expect(page.get_by_role("row", name="Head Warlord")).to_contain_text("3d6+30")


def test_a_name_full_of_html_stays_text_and_no_page_is_wider_than_a_phone(page, service):
    name = HTML_NAME.replace('"', "'").replace("<", "‹")
    susan = service.player("Susan Smith", name=HTML_NAME, region=HTML_NAME)
    bob = service.player("Bob Jones", region=HTML_NAME)
    # Names are made harmless on the way in. A page must not depend on that.
    raw = service.redis.hget("kb:{main}:avatars", bob.key).replace(b'"Bob"', b'"<img src=x>"')
    receipt = susan.do("challenge bob").receipt
    service.redis.hset("kb:{main}:avatars", bob.key, raw)
    service.edit_realm(public_roster=True, staff=[susan.key, bob.key])
    fight = susan.do("link").told.partition("localhost")[2]
    page.set_viewport_size({"width": 360, "height": 740})

    def check(shown):
        assert shown in page.get_by_role("main").inner_text(), page.url
        assert page.locator("main img:not([src*='/panels/'])").count() == 0, page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url

    log_in(page, service)
    console = ["", "/characters", "/characters/susan.smith/rptools", "/log", "/access", "/setup"]
    for path in [fight, f"/r/main/receipts/{receipt}", *(f"/console/main{p}" for p in console)]:
        page.goto(path)
        check(name)
    page.goto("/r/main/roster")
    check("<img src=x>")
    for path in ("/", "/r/main/dice", "/r/main/odds/rpcss", "/console/main/rules/rpcss"):
        page.goto(path)
        check("")
    page.goto("/practice")
    press(page, "Play RP Tools")
    page.get_by_label("New player's name").fill(HTML_NAME)
    press(page, "Add a player")
    expect(page.get_by_role("log")).to_contain_text(name)
    check(name)


def test_the_guide_copies_scripts_and_sees_them_call(page, service):
    log_in(page, service, "/setup")
    for scope in ("player", "staff"):
        press(page, f"Copy the RP Tools script ({scope})")
        expect(page.get_by_label(f"Copy the RP Tools script ({scope})")).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        served = service.admin(
            "GET", f"/scripts/{SYSTEMS['rptools'].script}?scope={scope}&panel=true"
        ).text
        assert copied.partition("\n\n")[2] == (
            served.partition("\n\n")[2].replace("http://localhost", page.url.split("/console")[0])
        )
    expect(page.get_by_role("status")).to_contain_text("No HUD yet")
    service.player("Susan Smith")
    fields = {"realm": "main", "id": "1", "time": int(service.now)}
    service.post("/v1/announcer", *signed(service.keys()["announcer"], key_of("Owner"), fields))
    expect(page.get_by_role("status")).to_contain_text("First HUD heard")
    expect(page.get_by_role("status")).to_contain_text("Announcer heard")


def test_verify_fetches_from_the_public_site(url, service):
    receipt = service.player("Susan Smith").do("roll 3d6").receipt
    service.clock.advance(86400)
    for arguments in ([f"{url}/r/main/receipts/{receipt}"], [f"#{receipt.lower()}", "--url", url]):
        result = CliRunner().invoke(main, ["verify", *arguments])
        assert (result.exit_code, "Verified" in result.output) == (0, True)
    result = CliRunner().invoke(main, ["verify", "0000000000", "--url", url])
    assert (result.exit_code, "no such receipt" in result.output) == (2, True)


def test_a_double_click_acts_once_and_typing_survives(page):
    page.goto("/")
    press(page, "Play RP Tools")
    susan, bob = (page.get_by_role("region", name=f"{name}'s HUD") for name in ("Susan", "Bob"))
    for hud, level in ((susan, "60"), (bob, "75")):
        hud.get_by_text("Change sheet").click()
        hud.get_by_label("Level").fill(level)
    press(susan, "Save sheet")
    expect(page.get_by_role("log")).to_contain_text("60")
    expect(bob.get_by_label("Level")).to_have_value("75")
    # Slow enough that the second click lands on the button which the first one's reply brings.
    bob.get_by_role("button", name="Click Bob's dice").dblclick(delay=150)
    expect(bob.get_by_role("button", name="Challenge")).to_be_visible()
    sent = page.evaluate("performance.getEntries().filter(e => e.initiatorType == 'fetch').length")
    assert sent == 2


def test_the_half_of_a_double_click_that_is_not_sent_is_owned_up_to(page):
    page.goto("/")
    press(page, "Play RP Tools")
    bob = page.get_by_role("region", name="Bob's HUD")
    press(bob, "Click Bob's dice")
    bob.get_by_role("button", name="Challenge").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_role("alert")).to_contain_text("A double click counts once")
    press(bob, "Challenge")
    expect(bob.get_by_role("button", name="Susan")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_click_made_while_the_referee_is_answering_waits_its_turn(page, service):
    may_answer, answer = threading.Event(), service.app.wsgi_app

    def answer_susan_late(environ, start_response):
        if environ["PATH_INFO"].endswith("/seats/0"):
            may_answer.wait(60)
        return answer(environ, start_response)

    service.app.wsgi_app = answer_susan_late
    page.goto("/")
    press(page, "Play RP Tools")
    for name, dice in (("Susan", "d20"), ("Bob", "d8")):
        page.get_by_label(f"Type a command as {name}").fill(f"roll {dice}")
        for _ in range(2):
            page.keyboard.press("Enter")
    expect(page.locator("#huds")).to_have_attribute("aria-busy", "true")
    may_answer.set()
    rolls = page.get_by_role("log").locator("p", has_text="rolls")
    expect(rolls).to_contain_text(["Susan rolls", "Bob rolls"])
    expect(page.locator("#huds")).not_to_have_attribute("aria-busy", "true")
    expect(rolls).to_have_count(2)
    expect(page.get_by_label("Type a command as Bob")).to_have_value("")


def test_without_javascript_typing_survives_and_the_newest_line_shows(browser, url):
    phone = {"width": 360, "height": 740}
    with browser.new_context(base_url=url, java_script_enabled=False, viewport=phone) as context:
        page = context.new_page()
        page.goto("/")
        press(page, "Watch a fight in RP Tools")
        lines = page.get_by_role("log").locator("p")
        expect(lines.first).to_be_in_viewport()
        susan, bob = (page.get_by_role("region", name=f"{n}'s HUD") for n in ("Susan", "Bob"))
        for hud, level in ((susan, "61"), (bob, "199")):
            hud.get_by_text("Change sheet").click()
            hud.get_by_label("Level").fill(level)
        press(bob, "Save sheet")
        expect(lines.last).to_contain_text("199")
        expect(lines.last).to_be_in_viewport()
        expect(susan.get_by_label("Level")).to_have_value("61")
        expect(susan).to_contain_text("not saved")
