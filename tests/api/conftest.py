import socket

import pytest

from tests.support.claude import ClaudeSession
from tests.support.product import rows, save_settings, sync

# So that a reply with the builder's default usage costs exactly one dollar.
DOLLAR_A_REPLY = {
    "input": 10_000,
    "output": 0,
    "cache_read": 0,
    "cache_write": 0,
    "currency": "USD",
    "effective_date": "2020-01-01",
}


@pytest.fixture
def history(home, monkeypatch):
    """Saves three sessions and a fork, and returns a function that stores them and gives their ids by name."""
    monkeypatch.setenv("CCT_DEVELOPER_ID", "dev")
    save_settings(pricing={"models": dict.fromkeys(("big", "small"), DOLLAR_A_REPLY)})
    shop = ClaudeSession(home, start="2026-10-01T09:00:00Z").prompt("Add a coupon field.")
    shop.bash("make lint", "Exit code 2", is_error=True, model="big").wait(80).bash("make lint", model="big")
    shop.call("Read", {"file_path": "/home/dev/shop/cart.py"}, model="big").wait(2 * 86_400)
    shop.prompt("Now test it.").bash("pytest", "Exit code 1", is_error=True, model="big").save()
    fork = shop.fork().prompt("Try a voucher instead.").wait(60).reply(model="small").reply(model="small").save()
    blog = ClaudeSession(home, cwd="/home/dev/blog", start="2026-10-03T12:00:00Z").prompt("Fix the feed.")
    blog.wait(40).reply(model="small").reply(model="unheard-of").save()
    slight = ClaudeSession(home, start="2026-10-05T12:00:00Z").prompt("Hi.")
    slight.bash("ls", "Exit code 1", is_error=True, model="big").save()

    def store(*then):
        sync(*then)
        ids = dict(rows("SELECT native_id, id FROM copilot_session"))
        return {"shop": ids[shop.id], "fork": ids[fork.id], "blog": ids[blog.id], "slight": ids[slight.id]}

    return store


@pytest.fixture
def ids(store_dsn, history):
    return history()


@pytest.fixture
def closed_port():
    """A port that this test holds, and that refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
