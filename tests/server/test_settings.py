from ipaddress import ip_network

import pytest

from service.settings import VARIABLES, Settings, StartupError, doubts, read_settings
from tests.support.processes import ROOT


def test_nothing_is_required_and_there_is_no_default_secret():
    assert read_settings({}) == Settings(admin_token="")
    assert read_settings(dict.fromkeys(VARIABLES, " ")) == Settings(admin_token="")


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("KNUCKLEBONE_ADMIN_TOKEN", "s3cret-from-a-file\n", "s3cret-from-a-file"),
        ("KNUCKLEBONE_PUBLIC_URL", "HTTPS://dice.example.org/", "https://dice.example.org"),
        ("KNUCKLEBONE_PUBLIC_URL", "http://[::1]:8000/dice/", "http://[::1]:8000/dice"),
        ("KNUCKLEBONE_PRACTICE", "OFF", False),
        ("KNUCKLEBONE_PRACTICE", "0", False),
        ("KNUCKLEBONE_PRACTICE", "yes", True),
        ("KNUCKLEBONE_RATE_LIMIT", "50", 50),
        ("KNUCKLEBONE_LOG_LEVEL", "DEBUG", "debug"),
        (
            "KNUCKLEBONE_TRUSTED_PROXIES",
            "127.0.0.1, ::1",
            (ip_network("127.0.0.1"), ip_network("::1")),
        ),
        ("REDIS_URL", "unix:///run/redis.sock", "unix:///run/redis.sock"),
        ("REDIS_URL", "redis://:a,b@localhost/2", "redis://:a,b@localhost/2"),
    ],
)
def test_ordinary_values_are_read(name, text, value):
    settings = read_settings({name: text})
    assert getattr(settings, name.removeprefix("KNUCKLEBONE_").lower()) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("KNUCKLEBONE_ADMIN_TOKEN", "hunter2 hunter2"),
        ("KNUCKLEBONE_ADMIN_TOKEN", "hunter2é"),
        ("KNUCKLEBONE_PUBLIC_URL", "dice.example.org"),
        ("KNUCKLEBONE_PUBLIC_URL", "ftp://dice.example.org"),
        ("KNUCKLEBONE_PUBLIC_URL", "https://"),
        ("KNUCKLEBONE_PUBLIC_URL", 'https://dice.example.org/";'),
        ("KNUCKLEBONE_PUBLIC_URL", "https://dice.example.org:99999"),
        ("KNUCKLEBONE_PUBLIC_URL", "https://dice.example.org/v1/hud"),
        ("KNUCKLEBONE_PUBLIC_URL", "https://me:hunter2@dice.example.org"),
        ("KNUCKLEBONE_PRACTICE", "maybe"),
        ("KNUCKLEBONE_RATE_LIMIT", "0"),
        ("KNUCKLEBONE_RATE_LIMIT", "lots"),
        ("KNUCKLEBONE_RATE_LIMIT", "9" * 5000),
        ("KNUCKLEBONE_LOG_LEVEL", "loud"),
        ("KNUCKLEBONE_TRUSTED_PROXIES", "*"),
        ("KNUCKLEBONE_REDIS_CLUSTER", "on"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2@localhost:port"),
        ("REDIS_URL", "redis://:hunter2@localhost/games"),
        ("REDIS_URL", "redis://localhost:1,redis://localhost:2"),
    ],
)
def test_a_malformed_setting_is_named_and_no_secret_is_quoted(name, text):
    with pytest.raises(StartupError, match=name) as refusal:
        read_settings({name: text})
    assert "hunter2" not in str(refusal.value)


def test_every_malformed_setting_is_named_at_once():
    with pytest.raises(StartupError, match=r"(?s)PRACTICE.*RATE_LIMIT"):
        read_settings({"KNUCKLEBONE_PRACTICE": "x", "KNUCKLEBONE_RATE_LIMIT": "x"})


def test_a_cluster_may_list_several_nodes():
    urls = "redis://localhost:1, redis://localhost:2"
    settings = read_settings({"REDIS_URL": urls, "KNUCKLEBONE_REDIS_CLUSTER": "on"})
    assert settings.redis_urls == ["redis://localhost:1", "redis://localhost:2"]


def test_a_misspelt_name_and_a_short_token_are_pointed_out():
    (misspelt,) = doubts({"KNUCKLEBONE_PRACTISE": "off", "KNUCKLEBONE_URL": "x", "HOME": "/"})
    assert "KNUCKLEBONE_PRACTICE?" in misspelt
    assert "guess" in doubts({"KNUCKLEBONE_ADMIN_TOKEN": "abc"})[0]


def test_secrets_stay_out_of_the_repr():
    assert "hunter2" not in repr(Settings("hunter2", redis_url="redis://:hunter2@localhost"))


@pytest.mark.parametrize("name", VARIABLES)
def test_each_setting_is_documented(name):
    assert f"| `{name}` |" in (ROOT / "docs/hosting.md").read_text()
