"""The `search` report."""

from typing import Annotated

import typer

from session_analytics_dagster.cli.options import (
    AsJson,
    Copilots,
    Db,
    Developer,
    NoSync,
    Project,
    Since,
    Timezone,
    Until,
)

app = typer.Typer()


@app.command()
def search(
    words: Annotated[
        list[str],
        typer.Argument(metavar="WORDS", help="""In any order. For a phrase, write '"these words"'."""),
    ],
    limit: Annotated[int, typer.Option(min=1, help="How many turns to list, up to 500.")] = 50,
    since: Since = None,
    until: Until = None,
    timezone: Timezone = None,
    copilots: Copilots = None,
    project: Project = None,
    developer: Developer = None,
    as_json: AsJson = False,
    no_sync: NoSync = False,
    db: Db = None,
) -> None:
    """Find prompts and replies, and the command that resumes their session."""
    from session_analytics_dagster.cli.output import print_json
    from session_analytics_dagster.cli.pipeline import report_workspace
    from session_analytics_dagster.queries import search as queries
    from session_analytics_dagster.queries.filters import parse_filters

    filters = parse_filters(
        since=since, until=until, timezone=timezone, copilots=copilots, project=project, developer=developer
    )
    with report_workspace(db, no_sync) as workspace:
        found = queries.search(workspace.store, " ".join(words), filters, limit=limit)
        if as_json:
            print_json(found)
            return
        from session_analytics_dagster.cli.search_view import explain_no_match, print_hits

        print_hits(found, filters.zone) if found.results else explain_no_match(workspace, found.query)
