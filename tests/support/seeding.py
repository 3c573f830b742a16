"""Makes chance repeat, so that a test which passes here passes everywhere.

Dice come from a realm's random secret and a request's random id. In the test process, both are
drawn from a stream that the test's name seeds. With FUZZ set, they are left to chance.
"""

import os
import random
import secrets
import uuid

import pytest
from hypothesis.internal.conjecture import providers

_stream = random.Random()


def pytest_configure(config):
    if "FUZZ" in os.environ:
        return
    patch = pytest.MonkeyPatch()
    patch.setattr(secrets, "token_bytes", lambda nbytes=None: _stream.randbytes(nbytes or 32))
    patch.setattr(secrets, "choice", _stream.choice)
    patch.setattr(secrets, "randbelow", _stream.randrange)
    patch.setattr(uuid, "uuid4", lambda: uuid.UUID(bytes=_stream.randbytes(16), version=4))
    # Hypothesis also draws on the constants in every module of ours that is loaded. Its examples
    # would then change with any edit, and with the tests that this process happened to run before.
    patch.setattr(providers, "_get_local_constants", providers.Constants)
    config.add_cleanup(patch.undo)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    _stream.seed(f"set up {item.nodeid}")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    """Seeded again, since which shared fixtures were set up depends on the tests before."""
    _stream.seed(item.nodeid)
