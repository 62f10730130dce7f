"""Whom this installation's sessions are filed under."""

import re
import subprocess

from session_analytics_dagster.config.settings import Settings


def developer_id(settings: Settings) -> str:
    """The configured id as written, else the name in the global git email, else `local`."""
    return settings.developer_id or re.sub(r"[\W_]+", "-", _git_email().partition("@")[0].lower()).strip("-") or "local"


def _git_email() -> str:
    # Global, so that the id does not depend on the repository that a command is run in.
    command = ["git", "config", "--global", "--includes", "user.email"]
    try:
        return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", cwd="/").stdout
    except OSError:
        return ""
