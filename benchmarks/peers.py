"""The pinned peers' native programs. Their Node and Python launchers would add time that is not theirs."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.errors import BenchmarkError

CCUSAGE_VERSION = "20.0.24"
AGENTSVIEW_VERSION = "0.46.1"

_CACHE = Path(__file__).resolve().parent.parent / ".tools" / "peers"


def install_ccusage() -> Path:
    folder = _CACHE / f"ccusage-{CCUSAGE_VERSION}"
    steps = [["npm", "install", "--ignore-scripts", "--prefix", str(folder), f"ccusage@{CCUSAGE_VERSION}"]]
    return _install("ccusage", folder, "node_modules/@ccusage/*/bin/ccusage", steps)


def install_agentsview() -> Path:
    folder = _CACHE / f"agentsview-{AGENTSVIEW_VERSION}"
    steps = [
        [sys.executable, "-m", "venv", "--clear", str(folder)],
        [str(folder / "bin/python"), "-m", "pip", "install", "--quiet", f"agentsview=={AGENTSVIEW_VERSION}"],
    ]
    return _install("agentsview", folder, "lib/*/site-packages/agentsview/bin/agentsview", steps)


def runnable_copy(program: Path, folder: Path) -> Path:
    """The peers' packages ship their programs without the right to execute."""
    copy = Path(shutil.copy(program, folder))
    copy.chmod(0o755)
    return copy


def _install(name: str, folder: Path, pattern: str, steps: list[list[str]]) -> Path:
    try:
        if not any(folder.glob(pattern)):
            print(f"Installing {name} in {folder}.", file=sys.stderr)
            for step in steps:
                subprocess.run(step, check=True, stdout=sys.stderr)
        return next(folder.glob(pattern))
    except (OSError, subprocess.CalledProcessError, StopIteration) as error:
        raise BenchmarkError(f"Cannot install {name}: {error!r}. Install it yourself and pass --{name}.") from error
