"""A line of chat as HTML."""

import re

from markupsafe import Markup, escape

from service.realm.entry import ALPHABET, RECEIPT_LENGTH
from service.web.site import blueprint, href

_RECEIPT_AT_END = re.compile(rf" #([{ALPHABET}]{{{RECEIPT_LENGTH}}})\b")
_OWN_PAGE = re.compile(r"https?://\S+/r/([a-z0-9-]+)/(fights|odds)/([a-z0-9]+)$")
_HEARTS = re.compile("[♥♡]+")
_LINK = Markup('<a class="{}" href="{}">{}</a>')


@blueprint.app_template_filter("chat")
def chat(text: str, realm: str) -> Markup:
    """The text, escaped, with links for its receipt and for the realm's own pages."""
    if (address := _OWN_PAGE.search(text)) and address[1] == realm:
        if address[2] == "fights":
            target = href("fight", realm=realm, fight_id=address[3])
        else:
            target = href("odds", realm=realm, system=address[3])
        return _plain(text[: address.start()]) + _LINK.format("address", target, address[0])
    html = Markup()
    for index, part in enumerate(_RECEIPT_AT_END.split(text)):
        if index % 2:
            target = href("receipt", realm=realm, code=part)
            html += " " + _LINK.format("receipt", target, f"#{part}")
        else:
            html += _plain(part)
    return html


def _plain(text: str) -> Markup:
    return Markup(_HEARTS.sub(r'<span class="hearts">\g<0></span>', str(escape(text))))
