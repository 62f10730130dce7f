from playwright.sync_api import expect

from session_analytics_dagster.config.env_file import read_env_file


def test_settings_are_checked_saved_and_tested(judge, reader):
    page = reader.open("/settings/?section=judge")
    workers = page.get_by_label("Judge requests in flight at once")
    workers.fill("many")
    page.get_by_label("Key for the OpenAI-compatible server").fill("hunter2")
    reader.press("Save")
    expect(page.locator("main [role=alert]")).to_contain_text("CCT_SA_JUDGE_WORKERS")
    workers.fill("3")
    reader.press("Save")
    reader.sees("Saved.")
    assert read_env_file() == {"CCT_SA_JUDGE_WORKERS": "3", "CCT_SA_JUDGE_API_KEY": "hunter2"}
    expect(page.get_by_label("Key for the OpenAI-compatible server")).to_have_value("")
    assert judge.requests == []
    judge.answer = lambda _: {"ok": True}
    reader.press("Test")
    reader.sees("answered in")


def test_a_chosen_theme_survives_a_reload(reader):
    page = reader.open("/")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")
    reader.press("Switch theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 22)")
