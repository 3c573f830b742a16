"""docs/settings.md names every setting as the console and the API do."""

import re
from pathlib import Path

from service.operations.house_rules.rules import sections
from service.operations.house_rules.words import label
from service.systems import SYSTEMS

PAGE = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()


def test_each_table_has_its_systems_settings_under_both_names():
    for name, rules in sections().items():
        heading = SYSTEMS[name].title if name in SYSTEMS else "All systems"
        table = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
        listed = {
            field: shown
            for labels, fields in re.findall(r"(?m)^\| (.+?) \| `(.+?)` \|", table)
            for shown, field in zip(labels.split(", "), fields.split("`, `"), strict=True)
        }
        assert listed == {field: label(field) for field in rules.__struct_fields__}
