"""Prints measurements, and figures beside their targets."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from benchmarks.measure import Measurement

TARGETS_FILE = Path(__file__).with_name("targets.toml")


class Report:
    def __init__(self, size_mb: float | None) -> None:
        """Targets hold for an ordinary history, so one of another shape has no `size_mb`."""
        self._targets = {} if size_mb is None else _targets_at(size_mb)
        self._suite = ""
        self._reported: set[str] = set()
        self.missed: list[str] = []

    def begin_suite(self, name: str, description: str) -> None:
        self._suite = name
        print(f"\n{name}: {description}", flush=True)

    def end_suite(self) -> None:
        """A target whose figure was renamed or dropped must not pass unseen."""
        for key in self._targets:
            if key.startswith(f"{self._suite}.") and key not in self._reported:
                self.missed.append(key)
                self.line(key, "not measured")

    def measurements(self, measurements: Iterable[Measurement]) -> None:
        for each in measurements:
            spread = f"({min(each.all_seconds):.3f} to {max(each.all_seconds):.3f})"
            self.line(each.label, f"{each.seconds:9.3f} s  {spread:<20} {each.peak_mb:5.0f} MB")

    def figure(self, name: str, value: float, unit: str) -> None:
        key = f"{self._suite}.{name}"
        self._reported.add(key)
        verdict = ""
        if target := self._targets.get(key):
            [(bound, limit)] = target.items()
            is_met = {"at_least": value >= limit, "at_most": value <= limit}[bound]
            verdict = f"target {bound.replace('_', ' ')} {limit:g} {unit}: {'met' if is_met else 'MISSED'}"
            if not is_met:
                self.missed.append(key)
        self.line(name, f"{value:9.2f} {unit:<2} {verdict}")

    def line(self, label: str, text: str) -> None:
        print(f"  {label:<40}{text}".rstrip(), flush=True)


def _targets_at(size_mb: float) -> dict[str, dict[str, float]]:
    targets = {}
    for key, given in tomllib.loads(TARGETS_FILE.read_text()).items():
        for target in given if isinstance(given, list) else [given]:
            if target.pop("from_mb", 0) <= size_mb:
                targets[key] = target
    return targets
