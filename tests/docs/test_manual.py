import re
from pathlib import Path

from tests.docs.command_reference import PAGE, all_commands, render

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_command_reference_is_current():
    assert PAGE.read_text() == render(), "Run `python -m tests.docs.command_reference`."


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_command_line_in_the_manual_uses_options_that_exist():
    options = {name: {opt for each in command.params for opt in each.opts} for name, command in all_commands()}
    unknown, seen = [], 0
    for page in PAGES:
        for line in re.findall(
            r"(?:^|`|\./scripts/)session-analytics ([a-z][^`#|\n]*)", page.read_text(), re.MULTILINE
        ):
            words = line.split()
            name = next((name for name in (" ".join(words[:2]), words[0]) if name in options), None)
            seen += 1
            if name is None or set(re.findall(r"--[a-z-]+", line.partition(" -- ")[0])) - options[name] - {"--help"}:
                unknown.append(f"{page.name}: {line}")
    assert seen > 30
    assert unknown == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
