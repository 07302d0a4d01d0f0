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
# As sitecustomize.py, this makes the stand-in describe another machine.
DISGUISE = """
import os, platform, sys, sysconfig

system, release, machine, kind, version = os.environ["MACHINE"].split()
platform.system = lambda: system
platform.machine = lambda: machine
platform.libc_ver = lambda: ("glibc", release) if release[0] == "2" else ("", "")
platform.mac_ver = lambda: (release, ("", "", ""), machine)
platform.python_implementation = lambda: kind
sysconfig.get_config_vars()["Py_GIL_DISABLED"] = int(version.endswith("t"))
sys.version_info = (*map(int, version.rstrip("t").split(".")), 0)
"""


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "with a space"
    (folder / LOCK).parent.mkdir(parents=True)
    for name in ("run", "pyproject.toml", LOCK):
        shutil.copy(ROOT / name, folder / name)
    (tmp_path / "python").write_text(PYTHON)
    (tmp_path / "python").chmod(0o755)
    (tmp_path / "sitecustomize.py").write_text(DISGUISE)

    def call(**variables):
        calls = tmp_path / "calls"
        calls.write_text("")
        environment = os.environ | {"PYTHON": str(tmp_path / "python"), "CALLS": str(calls)}
        if "MACHINE" in variables:
            environment["PYTHONPATH"] = str(tmp_path)
        command = [folder / "run", "sh", "-c", "command -v python"]
        done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
        assert done.returncode or done.stdout.strip() == str(folder / ".venv/bin/python")
        call.said = done.stderr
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
    assert "3.11 to 3.13" in run.said


@pytest.mark.parametrize(
    ("machine", "cause", "remedy"),
    [
        ("Linux 2.36 x86_64 CPython 3.14", "CPython 3.14", "PYTHON="),
        ("Linux 2.36 x86_64 CPython 3.10", "CPython 3.10", "PYTHON="),
        ("Linux 2.36 x86_64 CPython 3.13t", "free-threaded", "PYTHON="),
        ("Linux 2.36 x86_64 PyPy 3.11", "PyPy", "PYTHON="),
        ("Linux 2.17 x86_64 CPython 3.11", "glibc 2.17", "container"),
        ("Linux 2.9 x86_64 CPython 3.11", "glibc 2.9", "container"),
        ("Linux musl x86_64 CPython 3.11", "no glibc", "container"),
        ("Linux 2.36 ppc64le CPython 3.11", "ppc64le", "x86-64"),
        ("Darwin 15.1 x86_64 CPython 3.11", "Intel", "Linux"),
        ("Darwin 15.1 x86_64 CPython 3.14", "Intel", "Linux"),
        ("Darwin 13.6 arm64 CPython 3.11", "macOS 13.6", "Update"),
        ("Windows 11 AMD64 CPython 3.11", "Windows", "WSL"),
    ],
)
def test_it_refuses_before_the_download_with_the_cause_and_the_remedy(run, machine, cause, remedy):
    assert run(MACHINE=machine) == (1, [])
    assert cause in run.said and remedy in run.said and not (run.folder / ".venv").exists()


@pytest.mark.parametrize(
    "machine",
    [
        "Linux 2.28 x86_64 CPython 3.11",
        "Linux 2.39 aarch64 CPython 3.13",
        "Darwin 14.0 arm64 CPython 3.12",
        "Darwin 26.1 arm64 CPython 3.13",
    ],
)
def test_it_installs_where_the_lock_has_wheels(run, machine):
    assert run(MACHINE=machine) == (0, ["venv", "pip"])


def test_it_passes_over_a_python_that_is_too_new(run, tmp_path):
    (tmp_path / "bin").mkdir()
    for name, version in (("python3", "3.14"), ("python3.11", "3.11")):
        script = tmp_path / "bin" / name
        script.write_text(
            f'#!/bin/sh\n[ "$2" != venv ] || echo {name} >> "$CALLS"\n'
            f'MACHINE="$MACHINE {version}" exec {tmp_path}/python "$@"\n'
        )
        script.chmod(0o755)
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    calls = run(PYTHON="", PATH=path, MACHINE="Linux 2.36 x86_64 CPython")
    assert calls == (0, ["python3.11", "venv", "pip"])


def test_it_and_conda_install_the_lock_and_the_same_extras(run, tmp_path):
    run()
    given = (tmp_path / "calls.pip").read_text().splitlines()
    relative = [a.replace(f"{run.folder}/", "").replace(str(run.folder), ".") for a in given]
    *_, conda = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert relative == ["-m", "pip", "install", *shlex.split(" ".join(conda["pip"]))]
    assert relative[3:] == ["--requirement", LOCK, "--editable", ".[benchmark,dev]"]
