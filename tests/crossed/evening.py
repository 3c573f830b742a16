"""A realm in which players, a GM and staff use every feature at random."""

import itertools
import random
import re
import uuid
from collections import Counter
from urllib.parse import quote

from service.store import layout
from service.store.pairings import PairedHud, Pairing
from tests.own_rules.support import TEMPLATES, publish
from tests.staff.helpers import DULL, everything_stored
from tests.support.dice import EndlessDice
from tests.support.hud import key_of, signed
from tests.support.service import Service
from tests.web.visitor import Visitor

BUILT_IN = ["rptools", "rpcss", "vos", "march"]
# In these lines, {who} is someone's username, and {name} any name that anyone has had.
PLAYER_LINES = [
    *("challenge {who}", "accept", "join {gm}", "join {who}", "attack {who}", "yield", "pass"),
    *("roll d20 for {name}", "secret d6 eavesdrop on {name}", "gm {name} is stuck", "status {who}"),
    *("character new {fresh}", "character rename {fresh}", "character switch 1", "character"),
    *("character switch 2", "character delete 2", "skip", "pause", "resume", "wound", "stop"),
    *("weapon gift of {name}", "bio A friend of {name}", "accept", "leave"),
    *("stance melee gift of {name}", "recruit", "teams", "flee", "afk", "verify {who}"),
]
GM_LINES = [
    *("scene open Hunting {name}", "npc {name}", "npc Ghost of {name}", "begin", "scene end"),
    *("scene harm {who} by 1", "scene heal {who} fully", "scene effect {who} owes {name}"),
    *("scene undo", "scene hand {who}", "scene remove {who}", "scene quiet on", "next"),
    *("award scene 5 saved {name}", "award {who} 5 met {name}", "orders allies Ambush {name}"),
    *("factions add {name}", "grant {who} light tank called {name}", "staff undo {who}"),
    *("scene harm everyone but {who} by d2 for {name}", "scene effect npcs, {who} hates {name}"),
    *("scene edit {name} hp 3", "award {who} and {gm} 5 met {name}", "staff set {who} hp 1"),
]
# Words that are typed only into orders and secret rolls.
SECRETS = "Ambush|eavesdrop"
PUBLIC_PAGES = ["", "/roster", "/dice", "/rules"]
CONSOLE_PAGES = ["", "/characters", "/log", "/feed", "/npcs", "/pairing", "/backup", "/awards"]


class Person:
    def __init__(self, names):
        self.legacy_name = f"{next(names)} {next(names)}"
        self.username = self.legacy_name.lower().replace(" ", ".")
        self.key, self.name = key_of(self.legacy_name), next(names)
        self.secret = uuid.uuid5(uuid.NAMESPACE_OID, self.key).hex * 2
        self.names = [self.username, self.legacy_name, self.name]


class Evening:
    def __init__(self, redis, seed, systems):
        self.service, self.chance = Service(redis), random.Random(seed)
        self.service.dice.scripted = EndlessDice(seed)
        self.systems, self.system = systems, systems[0]
        self.done, self.history = Counter(), []
        syllables = ["zq", "vx", "kj", "wz", "qv", "xk", "jw"]
        self.fresh = (f"{a}a{b}o{c}u".title() for a, b, c in itertools.product(syllables, repeat=3))
        for system in set(systems) - set(BUILT_IN):
            publish(self.service, system, system)
        self.keys = self.service.keys()
        self.service.ok("PATCH", "/settings", {"public_roster": True})
        self.browser = Visitor(self.service)
        self.browser.log_in(self.service.token)
        self.people, self.saved = [], None
        for _ in range(5):
            self.arrive()

    @property
    def gm(self):
        return self.people[0]

    def arrive(self):
        person = Person(self.fresh)
        self.people.append(person)
        huds = [PairedHud(person.secret, 0, "Dice", "Mauve")]
        pairing = Pairing(avatar=person.key, legacy_name=person.legacy_name, huds=huds)
        self.service.referee.run("main", lambda a: a.tx.put(layout.PAIRINGS, person.key, pairing))
        for system in self.systems:
            self.say(person, "hello", system)
        self.admin("PUT", f"/gms/{self.gm.key}")
        self.admin("PUT", f"/staff/{self.gm.key}")

    def say(self, person, command, system=None):
        self.service.clock.advance(2)
        form = {"realm": "main", "system": system or self.system, "cmd": command}
        form |= {"id": self.chance.getrandbits(64), "time": int(self.service.now)}
        form |= {"name": person.name, "near": ",".join(p.key for p in self.people if p != person)}
        key = self.keys["staff" if person is self.gm else "player"]
        request = signed(key, person.key, form, name=person.legacy_name, secret=person.secret)
        self.history.append(f"{person.username} in {form['system']}: {command}")
        # The reply checks its own limits.
        reply = self.service.post("/v1/hud", *request)
        self.history[-1] += f" -> {reply.one('deny') or 'done'}"
        assert reply.denied not in ("unavailable", "unpaired"), reply
        self.done[command.split()[0]] += reply.denied is None
        return reply

    def admin(self, method, path, body=None):
        self.history.append(f"{method} {path} {str(body)[:80]}")
        reply = self.service.admin(method, path, body)
        assert reply.status < 500, reply
        return reply

    def anyone(self):
        return self.chance.choice(self.people)

    def any_name(self):
        name = self.chance.choice(self.anyone().names)
        return self.chance.choice([name, name, name.lower()])

    def type_line(self, person, line):
        fresh = next(self.fresh) if "{fresh}" in line else ""
        who, gm = self.anyone().username, self.gm.username
        reply = self.say(person, line.format(who=who, gm=gm, name=self.any_name(), fresh=fresh))
        if fresh and not reply.denied:
            person.names.append(fresh)
        if "Confirm" in reply.buttons:
            self.say(person, reply.buttons["Confirm"])

    def documents(self, collection):
        return self.service.redis.hgetall(layout.prefix("main") + collection)

    def sheets(self):
        return [self.documents(layout.characters(system)) for system in self.systems]

    # What may happen next.

    def player_types(self):
        self.type_line(self.anyone(), self.chance.choice(PLAYER_LINES))

    def gm_types(self):
        self.type_line(self.gm, self.chance.choice(GM_LINES))

    def someone_clicks(self, person=None):
        person = person or self.anyone()
        reply = self.say(person, "menu")
        for _ in range(4):
            buttons = [each for label, each in reply.buttons.items() if label not in DULL]
            if reply.said or not buttons:
                break
            command = self.chance.choice([self.chance.choice(buttons), reply.first_button])
            if command.startswith(("unpair", "staff ban")):
                break
            reply = self.say(person, command)

    def everyone_fights(self):
        for person in self.people:
            reply = self.say(person, "attack")
            if reply.denied:
                reply = self.say(person, "answer default")
            for _ in range(2):
                if reply.buttons and not reply.said:
                    reply = self.say(person, reply.first_button)

    def scene_starts(self):
        self.system = self.chance.choice(self.systems)
        self.type_line(self.gm, "scene open Hunting {name}")
        for person in self.chance.sample(self.people[1:], 2):
            self.type_line(person, "join {gm}")
        for line in ("npc {name}", "begin", "orders allies Ambush {name}"):
            self.type_line(self.gm, line)

    def time_passes(self):
        self.service.clock.advance(self.chance.choice([60, 400, 1300, 7200]))
        self.browser.log_in(self.service.token)

    def staff_work(self):
        who, system, name = self.anyone().username, self.system, self.any_name()
        roster = f"username,xp\n{who},{self.chance.randrange(900)}\n"
        choices = [
            ("POST", "/undo", None),
            ("POST", "/undo", {"who": who}),
            ("POST", f"/characters/{who}/reset", None),
            ("PATCH", f"/characters/{who}/{system}", {"hp": 1}),
            ("PATCH", f"/characters/{who}/rpcss", {"role": "agent-warlord", "faction": "Ravens"}),
            ("DELETE", f"/characters/{who}/{system}/2", None),
            ("POST", f"/fights/{who}/{self.chance.choice(['skip', 'end'])}", None),
            ("POST", f"/fights/{who}/remove", {"who": self.anyone().username}),
            ("POST", f"/fights/{who}/hand-over", {"to": self.anyone().username}),
            ("PUT", f"/npcs/{system}/{quote(name)}", None),
            ("POST", "/announcements", {"text": f"Three cheers for {name}"}),
            ("POST", "/awards", {"who": who, "system": system, "xp": 5, "reason": f"met {name}"}),
            ("POST", f"/characters.csv?system={system}", roster),
            ("POST", f"/characters/{who}/ban", {"reason": f"Rude to {name}"}),
            *[("POST", f"/characters/{each.key}/unban", None) for each in self.people],
            ("POST", f"/characters/{who}/{system}/forfeit", {"confirm": True}),
            ("POST", "/reset", {"system": system, "confirm": True}),
            ("POST", f"/rulebooks/{system}/versions/1/restore", None),
            ("DELETE", f"/gms/{self.gm.key}", None),
            ("PUT", f"/gms/{self.gm.key}", None),
            (self.chance.choice(["PUT", "DELETE"]), f"/gms/{who}", None),
            ("PATCH", "/settings", {"pairing": self.chance.random() < 0.7}),
            ("PATCH", "/rules/common", {"skip_seconds": self.chance.choice([300, 600])}),
        ]
        self.admin(*self.chance.choice(choices))

    def rulebook_changes(self):
        """It may be retired, or become a wholly different game."""
        for system in sorted(set(self.systems) - set(BUILT_IN)):
            if self.chance.random() < 0.2:
                self.admin("DELETE", f"/rulebooks/{system}")
                continue
            text = TEMPLATES[self.chance.choice(sorted(TEMPLATES))]
            text = re.sub(r'(?m)^title = ".*"', f'title = "Our {system}"', text, count=1)
            self.done["publish"] += self.admin("PUT", f"/rulebooks/{system}", text).status < 300

    def move_is_undone(self):
        person = self.anyone()
        # Whatever time has changed is stored first, so that it is no part of the move.
        for each in self.people:
            self.say(each, "status")
        before, entries = self.sheets(), len(self.documents(layout.ENTRIES))
        self.someone_clicks(person)
        log = self.documents(layout.ENTRIES)
        if len(log) == entries + 1 and self.sheets() != before:
            receipt = log[max(log, key=int)].split()[0].decode()
            if self.admin("POST", "/undo", {"receipt": receipt}).status == 200:
                assert self.sheets() == before
                self.done["undo"] += 1

    def backup_is_restored(self):
        """The file is this moment's, or the last one's. Sometimes the restore is taken back."""
        now, before = self.admin("GET", "/backup").data, self.sheets()
        file, self.saved = self.chance.choice([now, self.saved or now]), now
        reply = self.admin("PUT", "/backup?replace=true", file)
        assert reply.status == 200, reply
        if file != now:
            self.everyone_fights()
            if self.chance.random() < 0.5:
                return
            reply = self.admin("POST", "/backup/take-back")
            assert reply.status == 200, reply
        assert [set(each) for each in self.sheets()] == [set(each) for each in before]
        self.done["restore"] += 1

    def pages_are_read(self):
        stored = self.sheets(), self.documents(layout.FIGHTS), self.documents(layout.ENTRIES)
        feed = self.admin("GET", "/feed?limit=1000").text
        assert not re.search(SECRETS, feed)
        fights = [*self.documents(layout.FIGHTS), *sorted(self.documents(layout.ARCHIVE))[:2]]
        receipt = self.chance.choice(self.service.ok("GET", "/log")["events"])["receipt"]
        pages = [f"/r/main/fights/{fight.decode()}" for fight in fights]
        pages += [f"/r/main/receipts/{receipt}", f"/r/main{self.chance.choice(PUBLIC_PAGES)}"]
        pages += [f"/console/main{page}" for page in self.chance.sample(CONSOLE_PAGES, 3)]
        pages += [f"/console/main/characters/{self.anyone().key}/{self.system}"]
        for path in pages:
            self.history.append(f"GET {path}")
            page = self.browser.get(path)
            assert page.status < 500
            assert path.startswith("/console") or not re.search(SECRETS, page.html)
        for path in ("/fights", "/characters.csv", "/log.csv", "/npcs"):
            assert self.admin("GET", path).status == 200
        self.practise()
        assert stored == (self.sheets(), *map(self.documents, (layout.FIGHTS, layout.ENTRIES)))
        self.done["pages"] += 1

    def practise(self):
        visitor = Visitor(self.service)
        visitor.get("/practice")
        fields = visitor.page.forms[0]["fields"] | {"system": self.system, "rules_of": "main"}
        page = visitor.post("/practice", fields)
        for _ in range(6):
            assert page.status < 500
            if seats := [form for form in page.forms if "/seats/" in (form["action"] or "")]:
                form = self.chance.choice(seats)
                button = self.chance.choice(form["buttons"])
                page = visitor.press(button["text"].strip(), where=form["action"])
                self.done["practice"] += 1

    def someone_is_erased(self):
        person = self.people.pop(self.chance.randrange(len(self.people)))
        known = self.names_known(person)
        reply = self.admin("DELETE", f"/characters/{person.key}")
        assert reply.status == 200, reply
        self.check_no_trace(person, known)
        # An older file would bring them back.
        self.saved = None
        self.done["erase"] += 1
        self.arrive()

    def names_known(self, person):
        """Less any character's name that a restore has made the realm forget was theirs."""
        events = self.service.ok("GET", f"/log?who={person.key}&limit=1000")["events"]
        given = {name for event in events for name in event.get("names", ())}
        return [*person.names[:3], *given.intersection(person.names)]

    def check_no_trace(self, person, names):
        """What expires within ten minutes is passed over, as is the news from before a restore."""
        epoch = self.service.referee.open("main").realm.epoch
        short_lived = f":(reply|rate|code|order|paged|news(?!:{epoch})):"
        words = "|".join([person.key, *(re.sub("[. ]", ".", name) for name in names)])
        found = [
            (key, f"{key} {content}"[max(match.start() - 90, 0) : match.end()])
            for key, content in everything_stored(self.service.redis).items()
            if not re.search(short_lived, key)
            for match in re.finditer(f"(?i){words}", f"{key} {content}")
        ]
        assert not found, found[:5]

    def play(self, steps):
        weights = {
            self.player_types: 25,
            self.gm_types: 14,
            self.someone_clicks: 12,
            self.everyone_fights: 10,
            self.staff_work: 14,
            self.scene_starts: 5,
            self.move_is_undone: 4,
            self.time_passes: 2,
            self.rulebook_changes: 2,
            self.pages_are_read: 2,
            self.backup_is_restored: 2,
            self.someone_is_erased: 1.5,
        }
        for step in self.chance.choices(list(weights), list(weights.values()), k=steps):
            step()
