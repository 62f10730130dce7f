import re
from pathlib import Path

import pytest

from session_analytics_dagster.config.layers import load_settings
from session_analytics_dagster.config.settings import Section, Settings
from session_analytics_dagster.config.validation import field_shapes
from session_analytics_dagster.config.variables import VARIABLES

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/configuration.md").read_text()
EXAMPLE = (ROOT / ".env.example").read_text()


def dotted_keys(section, prefix=""):
    for name, shape in field_shapes(section).items():
        if isinstance(shape, type) and issubclass(shape, Section):
            yield from dotted_keys(shape, f"{prefix}{name}.")
        else:
            yield prefix + name


def test_the_manual_names_every_key_and_variable():
    assert [name for name in (*dotted_keys(Settings), *VARIABLES) if f"`{name}`" not in MANUAL] == []


def test_the_example_lists_exactly_the_variables_with_their_descriptions():
    listed = re.findall(r"^# (.+)\n#(CCT_\w+)=", EXAMPLE, re.MULTILINE)
    assert listed == [(variable.description, name) for name, variable in VARIABLES.items()]


@pytest.mark.parametrize("text", [EXAMPLE, EXAMPLE.replace("#CCT_", "CCT_")], ids=["copied", "uncommented"])
def test_the_example_holds_the_defaults(text, write_env_file):
    defaults = load_settings()
    write_env_file(text)
    settings = load_settings()
    assert settings.judge.choice_for("pi") == defaults.judge.default
    settings.judge.by_copilot.clear()
    assert settings == defaults


def test_the_manuals_json_example_loads(write_user_file):
    write_user_file(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1])
    assert len(load_settings().policy.projects) == 2
