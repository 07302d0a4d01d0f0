"""The files from which `--sdm conda` builds the jobs' environment."""

import os
import shutil
import subprocess
from pathlib import Path

from helpers import ROOT

import lapex
from lapex.app import conda_environment

PYTHON = """#!/bin/sh
case "$1" in
    -m) printf '%s\\n' "$@" > installed.txt ;;
    *) echo "$PWD" ;;
esac
"""
"""It notes what pip is asked for, and gives the current folder as that of its packages."""


def test_the_script_installs_the_lock_and_changes_with_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkout = tmp_path / "it's installed $here"
    shutil.copytree(ROOT / "workflow/envs", checkout / "workflow/envs")
    conda_environment.write(checkout)
    script = conda_environment.PATH.with_suffix(".post-deploy.sh")
    (tmp_path / "python").write_text(PYTHON)
    (tmp_path / "python").chmod(0o755)
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["bash", script], env=os.environ | path, check=True)
    lock = checkout / "workflow/envs/lock.txt"
    assert Path("installed.txt").read_text().splitlines()[-1] == str(lock)
    assert Path(Path("lapex.pth").read_text().strip(), "lapex/__init__.py").samefile(lapex.__file__)

    before = script.read_text()
    lock.write_text(lock.read_text().replace("tqdm==", "tqdm==0"))
    conda_environment.write(checkout)
    assert script.read_text() != before
