"""The `up` command."""

from typing import Annotated

import typer

from session_analytics_dagster.cli.options import Db

app = typer.Typer()
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="PORT", help="0 takes any free port.")]


@app.command()
def up(
    api_port: Port = 8765,
    dagster_port: Port = 3000,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    db: Db = None,
) -> None:
    """Read your transcripts and show a summary. Then serve the Studio and stay up to date until Ctrl+C."""
    from session_analytics_dagster.cli.services import until_stopped

    with until_stopped():
        _run(api_port, dagster_port, no_browser, db)


def _run(api_port: int, dagster_port: int, no_browser: bool, db: str | None) -> None:
    from contextlib import ExitStack, closing

    from session_analytics_dagster.cli.output import tell
    from session_analytics_dagster.cli.pipeline import catch_up
    from session_analytics_dagster.cli.services import DagsterService, free_ports, only_up, open_browser
    from session_analytics_dagster.cli.up_summary import SUMMARY_ASSETS, print_summary
    from session_analytics_dagster.config.paths import data_paths
    from session_analytics_dagster.stages.workspace import open_workspace

    with ExitStack() as running:
        running.enter_context(only_up(data_paths()))
        api_port, dagster_port = free_ports({"--api-port": api_port, "--dagster-port": dagster_port})
        with open_workspace({"dsn": db}) as workspace:
            catch_up(workspace, SUMMARY_ASSETS)
            # In the environment, because the address may hold a password.
            variables = {"CCT_SA_DB": workspace.settings.dsn} if db else {}
            dagster = running.enter_context(closing(DagsterService(dagster_port, variables)))
            print_summary(workspace)
            interval_seconds = workspace.settings.sensors.interval_seconds
        # Imported only now, while Dagster starts, so that it does not delay the summary.
        from session_analytics_api.server import ApiServer

        api = running.enter_context(closing(ApiServer(api_port, {"dsn": db}, dagster.url)))
        dagster.wait_until_ready()
        print(f"\nStudio and API  {api.url}\nDagster UI      {dagster.url}", flush=True)
        tell(f"Looking for new work every {interval_seconds} s. Ctrl+C stops.")
        if not no_browser:
            open_browser(api.url)
        dagster.watch()
