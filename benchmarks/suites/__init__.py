"""Each module here is a suite: a one-line docstring, `run(bench: Bench)`, and an `ORDER` if it should run early."""

import pkgutil
from importlib import import_module
from types import ModuleType

_DEFAULT_ORDER = 100


def discover_suites() -> dict[str, ModuleType]:
    suites = {found.name: import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)}
    return dict(sorted(suites.items(), key=lambda suite: getattr(suite[1], "ORDER", _DEFAULT_ORDER)))
