"""The persistent Dagster instance in the data folder."""

from pathlib import Path

import dagster as dg

from session_analytics_dagster.config.atomic_file import atomic_file
from session_analytics_dagster.config.bundled import bundled_path
from session_analytics_dagster.config.paths import DataPaths


def prepare_dagster_home(paths: DataPaths) -> Path:
    paths.ensure_home()
    paths.dagster_home.mkdir(exist_ok=True)
    wanted = bundled_path("dagster.yaml").read_bytes()
    config_file = paths.dagster_home / "dagster.yaml"
    if not config_file.exists() or config_file.read_bytes() != wanted:
        with atomic_file(config_file) as draft:
            draft.write_bytes(wanted)
    return paths.dagster_home


def open_instance(paths: DataPaths) -> dg.DagsterInstance:
    """Commands and `up` both come here, and a run inherits the instance that launched it."""
    return dg.DagsterInstance.from_config(str(prepare_dagster_home(paths)))
