"""Someone with a browser that runs no JavaScript: reads pages and sends their forms."""

import re
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.status, self.headers, self.html = (
            response.status_code,
            response.headers,
            response.data.decode(errors="replace"),
        )
        self.path = response.request.full_path.rstrip("?")
        self.forms, self.links, self.tags = [], [], []
        self._text, self._form, self._button, self._select, self._option = (
            [],
            None,
            None,
            None,
            None,
        )
        self.feed(self.html)
        self.text = " ".join("".join(self._text).split())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.append((tag, attrs))
        if tag not in ("a", "b", "span", "strong", "code"):
            self._text.append(" ")
        if tag == "a":
            self.links.append(attrs["href"])
        elif tag == "form":
            self._form = {"action": attrs.get("action"), "method": attrs.get("method", "get")}
            self._form |= {"fields": {}, "buttons": []}
            self.forms.append(self._form)
        elif self._form is None:
            return
        elif tag in ("input", "textarea") and attrs.get("type") not in ("checkbox", "file"):
            if "name" in attrs:
                self._form["fields"][attrs["name"]] = attrs.get("value") or ""
        elif tag == "button":
            self._button = attrs | {"text": ""}
            self._form["buttons"].append(self._button)
        elif tag == "select":
            self._select = attrs["name"]
        elif tag == "option" and ("selected" in attrs or self._select not in self._form["fields"]):
            self._form["fields"][self._select] = attrs.get("value") or ""
            self._option = "value" not in attrs

    def handle_endtag(self, tag):
        self._button = None if tag == "button" else self._button
        self._form = None if tag == "form" else self._form
        self._option = False

    def handle_data(self, data):
        self._text.append(data)
        if self._button:
            self._button["text"] += data
        if self._option:
            self._form["fields"][self._select] = data

    def form(self, label, where=""):
        """The method, address and fields sent by a button, in a form whose address has `where`."""
        for form in self.forms:
            action = form["action"] or self.path
            for button in form["buttons"] if where in action else ():
                if label in (button["text"].strip(), button.get("aria-label")):
                    pressed = {button["name"]: button["value"]} if "name" in button else {}
                    return form["method"], action, form["fields"] | pressed
        raise AssertionError(f"no button {label!r} in: {self.text}")

    def link(self, pattern):
        return next(link for link in self.links if re.search(pattern, link))


class Visitor:
    def __init__(self, service):
        self.client = service.app.test_client()
        self.page = None

    def get(self, path):
        self.page = Page(self.client.get(path, follow_redirects=True))
        return self.page

    def post(self, path, fields, **options):
        self.page = Page(self.client.post(path, data=fields, follow_redirects=True, **options))
        return self.page

    def press(self, label, fields=None, where=""):
        method, action, sent = self.page.form(label, where)
        sent |= fields or {}
        if method == "post":
            return self.post(action, sent)
        response = self.client.get(
            action.partition("?")[0], query_string=sent, follow_redirects=True
        )
        self.page = Page(response)
        return self.page

    def log_in(self, token):
        self.get("/login")
        assert self.press("Log in", {"token": token}).path.startswith("/console/")
        return self


def duel(service):
    """Susan beats Bob, two blows to one, with chosen dice. Returns both and the last reply."""
    susan, bob = service.player("Susan Smith"), service.player("Bob Jones")
    susan.do("challenge bob")
    bob.do("accept")
    for attacker in (susan, bob, susan):
        service.dice.load(6, 5, 1, 2)
        last = attacker.do("attack")
    return susan, bob, last
