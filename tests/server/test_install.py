"""The package, installed outside the checkout."""

import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.server.clients import admin, player_key, roll
from tests.support.processes import ROOT, Server, require

PACKAGES = ("engine", "service", "lsl", "docs")


def run(*command, cwd=None):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def files_under(root):
    found = (path for name in PACKAGES for path in (root / name).rglob("*") if path.is_file())
    return {
        path.relative_to(root)
        for path in found
        if "__pycache__" not in path.parts and not path.name.startswith(".")
    }


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check", source)
    (built,) = (source / "dist").glob("*.whl")
    return built


def git_url(source):
    git = [require("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run(*git, *words, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_is_whole_and_serves_the_scripts(package, tmp_path):
    source, home = tmp_path / "source", tmp_path / "venv"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", ".gitignore"):
        shutil.copy(ROOT / name, source)

    # The dependencies are borrowed from this environment, so that no network is needed.
    venv.create(home, symlinks=True)
    (installed,) = home.glob("lib/python*/site-packages")
    (installed / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(home / "bin/python", "-m", "pip", "install", *offline, package(source), cwd=tmp_path)
    assert files_under(installed) == files_under(source)
    shutil.rmtree(source)

    env = {"KNUCKLEBONE_PUBLIC_URL": "https://dice.example.org", "PYTHONPATH": ""}
    with Server(command=[home / "bin/knucklebone"], env=env) as server:
        script = admin(server, "/v1/realms/main/scripts/rp_tools_dice.lsl").text
        assert "https://dice.example.org" in script
        assert player_key(server) in script
        assert "#include" not in script
        assert roll(server)
        assert '<h1 id="hosting">' in admin(server, "/docs/hosting.md").text
