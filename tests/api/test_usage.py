from tests.support.claude import ClaudeSession
from tests.support.product import cli_json, sync


def test_usage_is_what_the_command_prints(home, store_dsn, api):
    ClaudeSession(home).prompt().bash("ls").reply().save()
    sync()
    answer = api.json("/api/usage", by="MODEL")
    assert answer["totals"]["requests"] == 2
    assert answer == cli_json("usage", "--by", "model", "--no-sync")
