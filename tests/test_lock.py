"""The lock file, against pyproject.toml and the installed packages' own metadata."""

import re
import tomllib
from importlib import metadata

import pytest
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

TEXT = (ROOT / "workflow/envs/lock.txt").read_text()
LOCKED = [Requirement(line) for line in TEXT.splitlines() if not line.startswith("#")]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
DIRECT = [Requirement(line) for line in PROJECT["dependencies"] + EXTRAS]


def applies(requirement, **environment):
    return requirement.marker is None or requirement.marker.evaluate(environment)


def versions(**environment):
    """The version that the lock gives each package, here or in another environment."""
    return {
        canonicalize_name(pin.name): str(pin.specifier).removeprefix("==")
        for pin in LOCKED
        if applies(pin, **environment)
    }


def test_every_line_is_one_version_from_no_particular_place():
    for pin in LOCKED:
        assert re.fullmatch(r"==\d[\w.]*", str(pin.specifier)), pin
    assert not re.search(r"://|[ =]/", TEXT)


@pytest.mark.parametrize("requirement", DIRECT, ids=lambda requirement: requirement.name)
def test_a_requirement_is_a_range_that_holds_the_locked_version(requirement):
    operators = {clause.operator for clause in requirement.specifier}
    assert ">=" in operators and "==" not in operators
    assert versions()[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_lock_has_every_package_that_is_needed_and_no_other():
    locked, seen, waiting = versions(), set(), list(DIRECT)
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        assert name in locked, f"{name} isn't locked"
        assert requirement.specifier.contains(locked[name], prereleases=True), requirement
        if metadata.version(name) != locked[name]:
            pytest.skip(f"{name} wasn't installed from the lock, so its requirements may differ")
        for extra in ("", *requirement.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, metadata.requires(name) or [])
                waiting += [need for need in needs if applies(need, extra=extra)]
    assert {name for name, _ in seen} == set(locked)


def test_cuda_is_locked_only_for_linux():
    def cuda(**environment):
        return [name for name in versions(**environment) if re.match("nvidia|cuda|triton", name)]

    assert cuda(sys_platform="darwin", platform_machine="arm64") == []
    assert "nvidia-cublas" in cuda(sys_platform="linux", platform_machine="x86_64")


@pytest.mark.parametrize("name", ["snakemake", "torch", "mujoco"])
def test_a_library_that_a_minor_release_can_break_is_capped_at_the_tested_one(name):
    major, minor = versions()[name].split(".")[:2]
    (requirement,) = (requirement for requirement in DIRECT if requirement.name == name)
    assert f"{major}.{int(minor) + 1}.0" not in requirement.specifier
