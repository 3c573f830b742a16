import pytest
from flask import Flask
from jinja2 import FileSystemBytecodeCache

from tests.web.visitor import Visitor


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture(autouse=True)
def compile_templates_once(monkeypatch, compiled_templates):
    """Each test has a new app, and compiling would take most of its time."""
    monkeypatch.setattr(Flask, "jinja_options", {"bytecode_cache": compiled_templates})


@pytest.fixture
def visitor(service):
    return Visitor(service)


@pytest.fixture
def owner(service):
    return Visitor(service).log_in(service.token)
