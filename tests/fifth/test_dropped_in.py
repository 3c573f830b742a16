"""A system with every optional module, added in the way that the first release described."""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]

# Routes and pages are added as the service is first imported, so this needs a process of its own.
VISIT = """
import fakeredis
from tests.support.service import Service

site = Service(fakeredis.FakeRedis())
assert site.ok("GET", "/coin/purse") == {"coins": 3}
assert b"Heads wins." in site.send("GET", "/practice")[1]
assert site.app.url_map.bind("").match("/console/main/purse")[0].endswith("console_purse")
"""


def test_its_routes_pages_and_guide_are_found(tmp_path):
    for folder in ("service", "lsl"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for folder in ("engine", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    systems = tmp_path / "service" / "systems"
    for part in ("coin", "optional"):
        shutil.copytree(HERE / part, systems / "coin", dirs_exist_ok=True)
    shutil.copy(HERE / "coin_toss.lsl", tmp_path / "lsl")
    registry = systems / "__init__.py"
    registry.write_text(registry.read_text().replace('"march",', '"march", "coin",'))

    command = [sys.executable, "-c", VISIT]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
