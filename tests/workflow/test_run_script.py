"""./run, with a stand-in for Python whose pip only keeps a log."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml
from helpers import ROOT

PYTHON = f"""#!/bin/sh
case "$2" in
    venv) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; echo venv >> "$CALLS" ;;
    pip) echo pip >> "$CALLS"; [ -z "$BREAK" ] ;;
    *) exec {sys.executable} "$@" ;;
esac
"""


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "with a space"
    folder.mkdir()
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    (tmp_path / "python").write_text(PYTHON)
    (tmp_path / "python").chmod(0o755)

    def call(**variables):
        calls = tmp_path / "calls"
        calls.write_text("")
        environment = os.environ | {"PYTHON": str(tmp_path / "python"), "CALLS": str(calls)}
        command = [folder / "run", "sh", "-c", "command -v python"]
        done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
        assert done.returncode or done.stdout.strip() == str(folder / ".venv/bin/python")
        return done.returncode, calls.read_text().split()

    call.folder = folder
    return call


def test_it_installs_once_and_again_when_the_pins_change(run):
    assert run() == (0, ["venv", "pip"])
    assert run() == (0, [])
    with (run.folder / "pyproject.toml").open("a") as file:
        file.write("# a new pin\n")
    assert run() == (0, ["pip"])


def test_a_broken_install_starts_again(run):
    assert run(BREAK="yes") == (1, ["venv", "pip"])
    assert run() == (0, ["venv", "pip"])


def test_it_stops_without_a_recent_python(run):
    assert run(PYTHON="false") == (1, [])


def test_conda_installs_the_same_extras():
    *_, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert pip["pip"][0].removeprefix("--editable .") in (ROOT / "run").read_text()
