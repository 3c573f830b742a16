"""What keeps the suite quick. Work that is the same for every test is done once in a process.

Each test still has its own app and its own store.
"""

import gc
import os

import pytest
from flask import Flask
from jinja2 import BytecodeCache
from werkzeug.routing import Rule


def pytest_configure():
    # Python's default has it search for garbage after every 700 new objects.
    gc.set_threshold(50_000, 10, 10)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests of real servers spend much time waiting."""
    return int(os.environ.get("PYTEST_XDIST_AUTO_NUM_WORKERS", (os.cpu_count() or 1) + 1))


def pytest_collection_finish():
    """The modules and tests that are loaded by now will never be garbage."""
    gc.freeze()


class CompiledTemplates(BytecodeCache):
    def __init__(self):
        self._code = {}

    def load_bytecode(self, bucket):
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._code[bucket.key, bucket.checksum] = bucket.code


@pytest.fixture(scope="session", autouse=True)
def compile_each_template_once():
    with pytest.MonkeyPatch.context() as patch:
        options = Flask.jinja_options | {"bytecode_cache": CompiledTemplates()}
        patch.setattr(Flask, "jinja_options", options)
        yield


@pytest.fixture(scope="session", autouse=True)
def compile_each_route_once():
    """Most of making an app is compiling its routes, and most tests make one."""
    compile_afresh, compiled = Rule.compile, {}

    def compile_or_copy(rule):
        key = rule.rule, repr(rule.defaults), rule.merge_slashes
        if key not in compiled:
            compile_afresh(rule)
            compiled[key] = rule
        first = compiled[key]
        rule._parts, rule._trace, rule._converters = first._parts, first._trace, first._converters
        rule.arguments = set(first.arguments)
        rule._build = first._build.__func__.__get__(rule)
        rule._build_unknown = first._build_unknown.__func__.__get__(rule)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Rule, "compile", compile_or_copy)
        yield
