"""The launchers, in a copy of the checkout with a stand-in for uv, so that nothing is downloaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

STAND_IN_UV = f"""#!/bin/sh
echo noise; cat >/dev/null
[ -z "$UV_FAILS" ] || exit 1
echo sync >>"$HOME/syncs"
mkdir -p "$UV_PROJECT_ENVIRONMENT/bin"; cd "$UV_PROJECT_ENVIRONMENT/bin"
ln -sf "{sys.executable}" python
for name in session-analytics pytest; do
  printf '#!/bin/sh\\npwd; printf "%%s\\\\n" "$@"; cat' >$name; chmod +x $name
done
"""


@pytest.fixture
def checkout(home, monkeypatch):
    root = home / "my checkout"
    shutil.copytree(Path(__file__).parents[2] / "scripts", root / "scripts")
    (root / "pyproject.toml").touch()
    (root / "uv.lock").touch()
    (home / "bin").mkdir()
    (home / "bin/uv").write_text(STAND_IN_UV)
    (home / "bin/uv").chmod(0o755)
    (home / "bin/python3").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.defpath}")
    monkeypatch.chdir(home)
    return root


def run(*command):
    return subprocess.run(command, input="piped", capture_output=True, text=True)


def test_a_link_runs_in_the_callers_folder_with_its_arguments_and_streams(checkout, home):
    (home / "bin/linked").symlink_to("../my checkout/scripts/session-analytics")
    first, second = run("linked", "a b", "c"), run("linked", "a b", "c")
    assert first.stdout == second.stdout == f"{home}\na b\nc\npiped"
    assert second.stderr == ""


def test_it_installs_again_only_after_the_lock_changes_or_the_checkout_moves(checkout, home):
    def syncs_after_running(root):
        run(root / "scripts/session-analytics").check_returncode()
        return len((home / "syncs").read_text().split())

    assert [syncs_after_running(checkout), syncs_after_running(checkout)] == [1, 1]
    (checkout / "uv.lock").write_text("changed")
    assert syncs_after_running(checkout) == 2
    assert syncs_after_running(checkout.rename(home / "moved")) == 3


def test_a_failed_install_is_reported_and_tried_again(checkout, monkeypatch):
    monkeypatch.setenv("UV_FAILS", "1")
    failed = run(checkout / "scripts/session-analytics")
    assert (failed.returncode, failed.stdout) == (3, "")
    monkeypatch.delenv("UV_FAILS")
    assert run(checkout / "scripts/session-analytics").returncode == 0


def test_the_whole_suite_runs_unless_a_path_is_given(checkout):
    assert f"{checkout}/tests" in run(checkout / "scripts/test", "-k", "name").stdout.splitlines()
    assert f"{checkout}/tests" not in run(checkout / "scripts/test", "tests/config").stdout.splitlines()
