"""`host` runs a test once on each real host, or on those named in `@pytest.mark.hosts("pi", ...)`."""

import contextlib
import os
from pathlib import Path

import pytest

from tests.live.drivers import DRIVERS


def pytest_configure(config):
    config.addinivalue_line("markers", "live: drives a real host against the scripted model")
    config.addinivalue_line("markers", "hosts(*names): the hosts that the `host` fixture runs this test on")


def pytest_itemcollected(item):
    if item.path.is_relative_to(Path(__file__).parent):
        item.add_marker(pytest.mark.live)


def pytest_generate_tests(metafunc):
    if "host" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("hosts")
        metafunc.parametrize("host", marker.args if marker else list(DRIVERS), indirect=True)


@pytest.fixture
def start_host():
    """Make a host by name, in a home of its own. It is closed when the test ends."""
    with contextlib.ExitStack() as hosts:

        def start(name):
            driver = DRIVERS[name]
            if not driver.program().exists():
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up(f"{name} is not installed: run tests/live/install-hosts.sh")
            return hosts.enter_context(driver())

        yield start


@pytest.fixture
def host(request, start_host):
    return start_host(request.param)
