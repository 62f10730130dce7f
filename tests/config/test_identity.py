from session_analytics_dagster.config.identity import developer_id
from session_analytics_dagster.config.layers import load_settings


def test_a_configured_id_beats_the_git_email_which_beats_the_fallback(home, monkeypatch):
    assert developer_id(load_settings()) == "local"
    (home / ".gitconfig").write_text("[user]\nemail = First.Last+ci@example.com\n")
    assert developer_id(load_settings()) == "first-last-ci"
    assert developer_id(load_settings({"developer_id": "Team_A"})) == "Team_A"
    monkeypatch.setenv("PATH", "")
    assert developer_id(load_settings()) == "local"
