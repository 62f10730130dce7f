"""What a lead does with the reports, on the demo's history."""

import re

from playwright.sync_api import expect


def test_home_shows_the_apis_total_and_filters_live_in_the_address(demo):
    page = demo.open("/")
    total = page.locator(".stat-value").first
    expect(total).to_have_text(f"${demo.api('/usage')['totals']['cost_usd']:,.2f}")
    demo.choose("Project", "billing-api")
    expect(page).to_have_url(re.compile("project=billing-api"))
    demo.choose("Range", "Last 30 days")
    filtered = f"${demo.api('/usage?project=billing-api&since=29d')['totals']['cost_usd']:,.2f}"
    expect(total).to_have_text(filtered)
    page.reload()
    expect(total).to_have_text(filtered)
    demo.press("Sessions", "link")
    demo.sees(f"of {demo.api('/sessions?project=billing-api&since=29d')['total']} sessions")
    demo.open("/?since=someday")
    expect(page.locator(".notice[data-state=error]")).to_contain_text("someday")


def test_a_finding_is_copied_compared_and_followed_to_its_turn(demo):
    finding = next(each for each in demo.api("/findings")["findings"] if each["paste"])
    page = demo.open(f"/finding/?id={finding['id']}")
    demo.press("Copy")
    demo.sees("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == finding["paste"]
    day = finding["last_seen"][:10]
    page.get_by_label("Day of the change").fill(day)
    before = demo.api(f"/findings/{finding['id']}/compare?at={day}")["before"]
    expect(page.get_by_role("row", name="Before").get_by_role("cell").nth(1)).to_have_text(str(before["sessions"]))
    page.get_by_role("group", name="Evidence").get_by_role("link").first.click()
    expect(page.locator(f"#turn-{finding['evidence'][0]['sequence_num']}[aria-current=true]")).to_be_in_viewport()


def test_the_map_and_the_rules_lead_to_their_cases(demo):
    process = demo.api("/process")
    edge = max(process["map"]["edges"], key=lambda edge: edge["cost_usd"])
    page = demo.open("/process/")
    demo.press("Dollars")
    page.get_by_role("button", name=f"{edge['source']} to {edge['target']}: ${edge['cost_usd']:,.2f}").press("Enter")
    through = demo.api(f"/process/cases?through={edge['source']},{edge['target']}")
    expect(page.get_by_role("dialog")).to_contain_text(f"of {through['total']:,} cases")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("through"))
    broken = next(rule for rule in process["conformance"] if rule["violations"])
    demo.press(re.compile("Broken in"), "link")
    expect(page.get_by_role("dialog")).to_contain_text(f"of {broken['violations']:,} cases")
    page.get_by_role("dialog").get_by_role("link").first.click()
    expect(page.locator(".turn[aria-current=true]")).to_be_in_viewport()


def test_the_graph_is_walked_and_answers_every_question(demo):
    page = demo.open("/graph/")
    demo.press(re.compile("^Session "))
    demo.press(re.compile("^Tool "))
    expect(page.get_by_role("button", name=re.compile("^Call ")).first).to_be_visible()
    demo.press("Catalogue")
    for query in demo.api("/graph/catalogue")["queries"]:
        demo.press(query["name"])
        expect(page.get_by_role("heading", name=query["name"])).to_be_visible()
        demo.settle()
    assert demo.refusals == []


def test_a_recommendation_opens_its_evidence(demo):
    page = demo.open("/routing/")
    demo.press("week-1", "link")
    demo.press(re.compile("^Decision|^Record"), "link")
    expect(page.get_by_role("dialog")).to_contain_text('"requested_model"')


def test_a_verdict_is_saved_and_removed(demo):
    key = demo.api("/runs")["runs"][-1]["key"]
    page = demo.open(f"/run/?id={key}")
    demo.choose("Verdict", "Merged with fixes")
    page.get_by_label("Note").fill("One test was mended.")
    demo.press("Save verdict")
    demo.sees("Saved")
    assert demo.api(f"/runs/{key}")["verdict"]["note"] == "One test was mended."
    demo.press("Remove")
    demo.sees("What became of")
    assert demo.api(f"/runs/{key}")["verdict"] is None
