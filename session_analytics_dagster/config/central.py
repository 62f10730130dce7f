"""The addresses of a central deployment. Each may hold a password, so no message repeats one."""

import re
from urllib.parse import urlsplit

from session_analytics_dagster.config.dsn import normalise_dsn


def postgres_address(text: str) -> str:
    if text.strip() and not text.strip().lower().startswith("postgres"):
        raise ValueError("it is not a PostgreSQL URL. Write postgresql://user:password@host:5432/database")
    return normalise_dsn(text)


def redis_address(text: str) -> str:
    if not (text := text.strip()):
        return ""
    try:
        parts = urlsplit(text)
        is_valid = parts.scheme in ("redis", "rediss") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    # Celery reads a semicolon as the start of a second address.
    if not is_valid or not re.fullmatch(r"/?\d*", parts.path) or parts.fragment or ";" in text:
        raise ValueError(
            "it is not a Redis URL. Write redis://:password@host:6379/0, and percent-encode any / ? # ; in the password"
        )
    return parts.scheme + text[len(parts.scheme) :]
