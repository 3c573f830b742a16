import pytest

from tests.web.visitor import Visitor


@pytest.fixture
def visitor(service):
    return Visitor(service)


@pytest.fixture
def owner(service):
    return Visitor(service).log_in(service.token)
