"""Hostile text stays text, and a lost server is explained."""

import re

from playwright.sync_api import expect

from tests.support.claude import ClaudeSession
from tests.support.product import sync

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_transcripts_and_answers_cannot_add_markup(home, judge, reader, closed_port):
    session = ClaudeSession(home, branch=HOSTILE).prompt(HOSTILE).wait(600)
    session.call("Read", {"file_path": f"/home/dev/shop/{HOSTILE}"}, is_error=True).reply(HOSTILE).save()
    sync()
    for path in ("/", "/sessions/", "/session/?id=1#turn-1"):
        page = reader.open(path)
        reader.sees("onerror=alert(1)")
        expect(page.locator("main img, main script")).to_have_count(0)
    elsewhere = f"http://127.0.0.1:{closed_port}"
    markdown = f"**Bold** {HOSTILE} ![pixel]({elsewhere}/a.png) [click]({elsewhere}) [run](javascript:alert(3))"
    replies = iter([{"tool": "find_sessions", "args": {}}, {"answer": markdown, "sessions": [1, 99]}])
    judge.answer = lambda _: next(replies)
    reader.open("/ask/")
    page.get_by_label("Question").fill("What happened?")
    page.keyboard.press("Enter")
    expect(page.locator(".markdown strong")).to_have_text("Bold")
    expect(page.locator(".markdown :is(img, script, a)")).to_have_count(0)
    reader.sees("no lookup returned session 99")
    reader.press("Session 1", "link")
    reader.sees("Running cost")
    page.go_back()
    reader.sees("What happened?")


def test_the_policy_stops_inline_scripts_and_other_addresses(reader, closed_port):
    page = reader.open("/")
    blocked = page.evaluate(
        """address => new Promise(resolve => {
            const directives = [];
            addEventListener("securitypolicyviolation", event => {
                if (directives.push(event.effectiveDirective) === 2) resolve(directives.sort());
            });
            setTimeout(() => resolve(directives), 10000);
            document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}));
            document.body.append(Object.assign(new Image(), {src: address}));
        })""",
        f"http://127.0.0.1:{closed_port}/a.png",
    )
    assert (blocked, page.evaluate("window.ran")) == (["img-src", "script-src-elem"], None)
    reader.errors.clear()
    reader.hosts.discard(f"127.0.0.1:{closed_port}")


def test_a_stopped_server_is_explained_and_the_figures_stay(home, server, reader):
    ClaudeSession(home).prompt().wait(600).reply().reply().save()
    sync()
    reader.page.clock.install()
    page = reader.open("/sessions/")
    server.close()
    page.clock.fast_forward(15_000)
    reader.sees("The server is not answering")
    reader.sees("Add a coupon field.")
    reader.choose("Range", "Today")
    expect(page.locator(".notice[data-state=unreachable]")).to_be_visible()
    # Prefetches go on failing for as long as the page is open.
    page.close()
    reader.errors[:] = [error for error in reader.errors if not re.search("net::ERR_|load chunk", error)]
