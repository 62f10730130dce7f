"""Everything that the Dagster UI and daemon load."""

import pkgutil

import dagster as dg

from session_analytics_dagster.defs import assets
from session_analytics_dagster.defs.inputs import INPUTS
from session_analytics_dagster.defs.launch import load_asset
from session_analytics_dagster.defs.resources import workspace_resource
from session_analytics_dagster.defs.sensors import build_sensors

_ASSETS = [load_asset(module.name) for module in pkgutil.iter_modules(assets.__path__)]

definitions = dg.Definitions(
    assets=[*INPUTS, *_ASSETS],
    sensors=build_sensors(_ASSETS),
    resources={"workspace": workspace_resource},
    # Starting a process for each step costs far more than most steps do.
    executor=dg.in_process_executor,
)
