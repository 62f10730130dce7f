"""A real Ollama on loopback, with a tiny chat model and a small embedding model."""

import getpass
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
from filelock import FileLock

from tests.support.services import free_port, require_service


class OllamaServer(NamedTuple):
    url: str
    chat_model: str
    embed_model: str


@contextmanager
def running_ollama(script):
    """The program and the models are downloaded once, and kept between test runs."""
    cache = Path(tempfile.gettempdir()) / f"session-analytics-test-cache-{getpass.getuser()}"
    cache.mkdir(mode=0o700, exist_ok=True)
    require_service(script.exists(), f"{script}, which starts Ollama, is missing")
    require_service(shutil.which("micromamba"), "micromamba, which installs Ollama, is not installed")
    # Each xdist worker has a server of its own, but they share the folder, so they start one at a time.
    with FileLock(cache / "ollama.lock"):
        started = subprocess.run(
            [script, cache / "ollama", str(free_port())],
            env=os.environ | {"HOME": str(cache)},
            capture_output=True,
            text=True,
            timeout=600,
        )
    require_service(started.returncode == 0, f"Ollama did not start: {started.stderr[-500:]}")
    facts = dict(line.split("=", 1) for line in started.stdout.splitlines())
    server = psutil.Process(int(facts["OLLAMA_PID"]))
    try:
        yield OllamaServer(facts["OLLAMA_URL"], facts["OLLAMA_CHAT_MODEL"], facts["OLLAMA_EMBED_MODEL"])
    finally:
        server.terminate()
        psutil.wait_procs([server], timeout=3)
