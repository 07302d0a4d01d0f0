"""./run, with a stand-in for Python whose pip only keeps a log."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml
from helpers import ROOT

LOCK = "workflow/envs/lock.txt"
PYTHON = f"""#!/bin/sh
case "$2" in
    venv) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; echo venv >> "$CALLS" ;;
    pip) echo pip >> "$CALLS"; printf '%s\\n' "$@" > "$CALLS.pip"; [ -z "$BREAK" ] ;;
    *) exec {sys.executable} "$@" ;;
esac
"""


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "with a space"
    (folder / LOCK).parent.mkdir(parents=True)
    for name in ("run", "pyproject.toml", LOCK):
        shutil.copy(ROOT / name, folder / name)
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


@pytest.mark.parametrize("name", [LOCK, "pyproject.toml"])
def test_it_installs_once_and_again_when_the_requirements_change(run, name):
    assert run() == (0, ["venv", "pip"])
    assert run() == (0, [])
    with (run.folder / name).open("a") as file:
        file.write("# a new pin\n")
    assert run() == (0, ["pip"])


def test_a_broken_install_starts_again(run):
    assert run(BREAK="yes") == (1, ["venv", "pip"])
    assert run() == (0, ["venv", "pip"])


def test_it_stops_without_a_recent_python(run):
    assert run(PYTHON="false") == (1, [])


def test_it_and_conda_install_the_lock_and_the_same_extras(run, tmp_path):
    run()
    given = (tmp_path / "calls.pip").read_text().splitlines()
    relative = [a.replace(f"{run.folder}/", "").replace(str(run.folder), ".") for a in given]
    *_, conda = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert relative == ["-m", "pip", "install", *shlex.split(" ".join(conda["pip"]))]
    assert relative[3:] == ["--requirement", LOCK, "--editable", ".[benchmark,dev]"]
