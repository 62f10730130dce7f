"""The `serve` command."""

from typing import Annotated

import typer

from session_analytics_dagster.cli.options import Db

app = typer.Typer()


@app.command()
def serve(
    api_port: Annotated[int, typer.Option(min=0, max=65535, metavar="PORT", help="0 takes any free port.")] = 8765,
    db: Db = None,
) -> None:
    """Serve the Studio and the API on what is stored, until Ctrl+C. `up` also keeps the store up to date."""
    import signal
    from contextlib import closing, suppress

    from session_analytics_api.server import ApiServer

    from session_analytics_dagster.cli.output import tell
    from session_analytics_dagster.config.layers import load_settings

    # A store that is down can be mended on the Settings page, but settings that cannot be read stop the command.
    load_settings({"dsn": db})
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(ApiServer(api_port, {"dsn": db})) as server:
        print(f"Studio and API  {server.url}", flush=True)
        tell("Ctrl+C stops.")
        server.watch()
