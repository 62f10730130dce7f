"""Connections to the PostgreSQL database that holds Dagster's records."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from dagster_postgres.utils import DagsterPostgresException
from sqlalchemy import URL, Engine, create_engine, make_url
from sqlalchemy.exc import DBAPIError

from session_analytics_dagster.config.layers import load_settings
from session_analytics_dagster.config.masking import masked_address
from session_analytics_dagster.domain.errors import AnalyticsError, ConfigError

# Dagster's tables have names such as `runs`. In a schema of their own they can share a database with the store.
SCHEMA = "session_analytics_dagster"

# A cut-off process gives up within 20 s, well before the server frees its leases after 40 s.
_CLIENT_SETTINGS = {
    "connect_timeout": "10",
    "tcp_user_timeout": "15000",
    "keepalives_idle": "5",
    "keepalives_interval": "5",
    "keepalives_count": "2",
}
_SERVER_OPTIONS = "-c tcp_keepalives_idle=20 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=4"


@cache
def configured_address() -> str:
    """Read once, so that a process never has its runs in one database and its leases in another."""
    if not (address := load_settings().central.dagster_db):
        raise ConfigError("Dagster's database is not set. Set CCT_SA_DAGSTER_DB to a PostgreSQL URL.")
    return address


def database_url(schema: str = SCHEMA) -> URL:
    url = make_url(configured_address())
    options = f"{_SERVER_OPTIONS} {url.query.get('options', '')} -c search_path={schema}"
    # Dagster's SQL does not run on psycopg 3.
    return url.set(drivername="postgresql+psycopg2", query={**_CLIENT_SETTINGS, **url.query, "options": options})


@cache
def pooled_engine() -> Engine:
    return create_engine(database_url(), isolation_level="AUTOCOMMIT", pool_pre_ping=True, pool_size=3, max_overflow=-1)


@contextmanager
def explained_failures() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, DagsterPostgresException) as error:
        if getattr(getattr(error, "orig", None), "pgcode", None) == "42501":
            raise database_error("refused this user. Grant it the right to create a schema there") from None
        raise database_error(
            "cannot be used. Check that the server runs, and the host, database, user and password in CCT_SA_DAGSTER_DB"
        ) from None


def database_error(problem: str) -> AnalyticsError:
    return AnalyticsError(f"Dagster's database at {masked_address(configured_address())} {problem}.")
