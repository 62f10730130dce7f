"""Times Session Analytics beside ccusage and agentsview, on a copy of a history."""

import argparse
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench, Program
from benchmarks.errors import BenchmarkError
from benchmarks.history import History
from benchmarks.network import restart_on_loopback
from benchmarks.peers import install_agentsview, install_ccusage, runnable_copy
from benchmarks.report import Report
from benchmarks.shapes import SHAPES
from benchmarks.suites import discover_suites


def main() -> int:
    options = _parse_options()
    try:
        options.ccusage = options.ccusage or install_ccusage()
        options.agentsview = options.agentsview or install_agentsview()
        if not options.keep_network:
            restart_on_loopback([sys.executable, *sys.orig_argv[1:], "--keep-network"])
        with TemporaryDirectory(prefix="session-analytics-benchmark-") as scratch:
            missed = _run_suites(_prepare(options, Path(scratch)), options.suite)
    except (BenchmarkError, OSError) as error:
        print(error, file=sys.stderr)
        return 3
    if missed:
        print(f"\nMissed: {'; '.join(missed)}")
    return 1 if missed else 0


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("history", type=Path, metavar="HISTORY_HOME", help="a folder that holds .claude/projects")
    parser.add_argument("--suite", action="append", choices=discover_suites(), help="repeatable; all by default")
    parser.add_argument("--shape", choices=SHAPES, default="as-given", help="rearrange the history first")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (default: 3)")
    for peer in ("ccusage", "agentsview"):
        parser.add_argument(f"--{peer}", type=Path, metavar="BIN", help="its native program; installed if not given")
    ours = Path(sys.executable).with_name("session-analytics")
    parser.add_argument("--ours", type=Path, default=ours, metavar="BIN", help="another build of session-analytics")
    parser.add_argument("--keep-network", action="store_true", help="stay in the current network namespace")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def _prepare(options: argparse.Namespace, scratch: Path) -> Bench:
    history = History(SHAPES[options.shape](options.history), scratch / "history")
    return Bench(
        ours=Program(options.ours.absolute(), scratch / "homes/ours", history),
        ccusage=Program(runnable_copy(options.ccusage, scratch), scratch / "homes/ccusage", history),
        agentsview=Program(runnable_copy(options.agentsview, scratch), scratch / "homes/agentsview", history),
        history=history,
        scratch=scratch,
        report=Report(history.size_mb if options.shape == "as-given" else None),
        runs=options.runs,
    )


def _run_suites(bench: Bench, chosen: list[str] | None) -> list[str]:
    print(f"History: {bench.history.size_mb:.0f} MB, {bench.history.file_count} files")
    print(
        f"Machine: {os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )
    print(f"Peers: {bench.ccusage.run('--version').strip()}; {bench.agentsview.run('--version').strip()}")
    print(f"Times are the median of {bench.runs}, with the range; memory is the peak sum over the process tree.")
    for name, suite in discover_suites().items():
        if not chosen or name in chosen:
            bench.report.begin_suite(name, suite.__doc__ or "")
            suite.run(bench)
            bench.report.end_suite()
    return bench.report.missed


if __name__ == "__main__":
    sys.exit(main())
