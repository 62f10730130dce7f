"""Keeps tests from a person's own Ollama and `claude`. Being on PYTHONPATH, it also holds in their subprocesses."""

import errno
import os
import shutil
import sys

OLLAMA_PORT = 11434
STAND_IN_MARK = "stand-in"


def _refuse_personal_models(event, arguments):
    if event == "socket.connect":
        address = arguments[1]
        if isinstance(address, tuple) and address[1] == OLLAMA_PORT:
            raise ConnectionRefusedError(errno.ECONNREFUSED, "tests may not call Ollama's default port")
    elif event == "subprocess.Popen" and os.path.basename(program := os.fsdecode(arguments[0] or "")) == "claude":
        folder = os.path.dirname(shutil.which(program) or "")
        if STAND_IN_MARK not in os.path.basename(folder):
            raise FileNotFoundError(errno.ENOENT, "tests may run only a stand-in for claude")


sys.addaudithook(_refuse_personal_models)
