"""The quick reading of a script's form gives just what marshmallow's own gives."""

import random

import pytest
from marshmallow import ValidationError

from service.hud.request import AnnouncerForm, HudForm
from tests.support.hud import key_of

SOUND = {"realm": "main", "id": "a-1", "time": "5", "system": "rptools", "cmd": "roll"}
TEXTS = ["", "0", "1", " 7 ", "-1", "2.5", "true", "No", "é" * 600, "<0.1, 0.9, 0>", key_of("Bob")]


def outcome(read, sent):
    try:
        return read(sent)
    except ValidationError as error:
        return list(error.messages.items())


@pytest.mark.parametrize("form", [HudForm(), AnnouncerForm()])
def test_any_form_is_read_or_refused_as_marshmallow_would(form):
    chance, names, kinds = random.Random(1), [*form.fields, "unheard_of"], set()
    for _ in range(500):
        sent = SOUND | {name: chance.choice(TEXTS) for name in chance.sample(names, 2)}
        sent.pop(chance.choice(names), None)
        expected = outcome(form.load, sent)
        assert outcome(form.read, sent) == expected
        kinds.add(type(expected))
    assert kinds == {dict, list}
