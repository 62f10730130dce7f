import shutil
import socket
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright
from session_analytics_api.server import ApiServer

from tests.studio.reader import Reader
from tests.support.judge_server import JudgeServer
from tests.support.services import require_service

DAGSTER_URL = "http://127.0.0.1:3000"


# Playwright keeps an event loop running in this thread, which other modules' tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    program = require_service(shutil.which("chromium"), "chromium is not on the PATH")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=program)) as browser:
        yield browser


@pytest.fixture(scope="session")
def demo_address(tmp_path_factory, pytestconfig):
    command = [sys.executable, "-m", "tests.studio.demo_server", tmp_path_factory.mktemp("demo")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, text=True, **pipes) as server:
        address = server.stdout.readline().strip()
        assert address, "The demo's server did not start."
        yield address


@pytest.fixture
def server(home, monkeypatch):
    """Serves the test's own store, which starts empty."""
    monkeypatch.chdir(home)
    monkeypatch.setenv("CCT_DEVELOPER_ID", "dev")
    with closing(ApiServer(0, {}, DAGSTER_URL)) as server:
        yield server


@pytest.fixture
def judge(monkeypatch):
    with JudgeServer() as judge:
        for name, value in judge.environment.items():
            monkeypatch.setenv(name, value)
        yield judge


def _reading(browser, address):
    options = {"viewport": {"width": 1280, "height": 800}, "permissions": ["clipboard-read", "clipboard-write"]}
    with closing(browser.new_context(**options)) as context:
        reader = Reader(context.new_page(), address)
        yield reader
    assert reader.errors == []
    assert reader.hosts == {urlsplit(address).netloc}


@pytest.fixture
def reader(browser, server):
    """Fails the test on any console error, or any request to another address."""
    yield from _reading(browser, server.url)


@pytest.fixture
def demo(browser, demo_address):
    """A reader of the demo's history."""
    yield from _reading(browser, demo_address)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
