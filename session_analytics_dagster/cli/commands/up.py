"""The `up` command."""

from typing import Annotated

import typer

from session_analytics_dagster.cli.options import Db

app = typer.Typer()


@app.command()
def up(
    dagster_port: Annotated[int, typer.Option(min=1, max=65535, metavar="PORT", help="The Dagster UI's port.")] = 3000,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    db: Db = None,
) -> None:
    """Read your transcripts, show a summary, and keep everything up to date until Ctrl+C."""
    from session_analytics_dagster.cli.services import until_stopped

    with until_stopped():
        _run(dagster_port, no_browser, db)


def _run(dagster_port: int, no_browser: bool, db: str | None) -> None:
    from contextlib import ExitStack, closing

    from session_analytics_dagster.cli.output import tell
    from session_analytics_dagster.cli.pipeline import report_workspace
    from session_analytics_dagster.cli.services import DagsterService, only_up, open_browser, require_free_port
    from session_analytics_dagster.cli.up_summary import print_summary, summary_assets
    from session_analytics_dagster.config.paths import data_paths

    with ExitStack() as running:
        running.enter_context(only_up(data_paths()))
        require_free_port(dagster_port, "--dagster-port")
        with report_workspace(db, no_sync=False, then=summary_assets()) as workspace:
            # In the environment, because the address may hold a password.
            variables = {"CCT_SA_DB": workspace.settings.dsn} if db else {}
            dagster = running.enter_context(closing(DagsterService(dagster_port, variables)))
            print_summary(workspace)
            interval_seconds = workspace.settings.sensors.interval_seconds
        dagster.wait_until_ready()
        print(f"\nDagster UI  {dagster.url}", flush=True)
        tell(f"Looking for new work every {interval_seconds} s. Ctrl+C stops.")
        if not no_browser:
            open_browser(dagster.url)
        dagster.watch()
