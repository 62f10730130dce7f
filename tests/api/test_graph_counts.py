"""The graph counts the failed calls that the store does."""

from tests.support.claude import ClaudeSession
from tests.support.product import sync


def test_every_failed_call_is_counted(home, api):
    session = ClaudeSession(home).prompt("Go.")
    for number in range(40):
        session.bash("make", "failed", is_error=number % 10 == 0)
    session.save()
    sync("graph")
    assert api.json("/api/graph/node-counts")["tool_failures"] == [{"tool": "bash", "invocations": 40, "errors": 4}]
    answer = api.post("/api/graph/catalogue/tools-in-session", json={"params": {"session": 1}}).json()
    assert answer["rows"] == [{"tool": "bash", "calls": 40, "errors": 4}]
