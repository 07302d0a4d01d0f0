"""Each use of Snakemake's internals, on a Snakefile of two rules. Run these after any upgrade."""

import json
import subprocess
import sys

import pytest

SNAKEFILE = """
import json
from pathlib import Path
from lapex.app.snakemake_adapter import Adapter

adapter = Adapter(workflow)

rule all:
    input: "a.txt", "b.txt"

rule write:
    output: "{name}.txt"
    log: "{name}.log"
    params: settings="its settings", checkpoint="{name}.saved"
    resources: gpu=lambda wildcards: int(wildcards.name == "a"), expected_s=7, gpu_model="a100"
    script: "write.py"

seen = {"slots": adapter.gpu_slots, "asked": {}}
if adapter.gpu_slots is None:
    adapter.set_gpu_slots(3)

def is_stale(rule, settings, wildcards, path):
    seen["asked"][path] = [rule, settings, wildcards, adapter.has_record_of(path)]
    return path == "b.txt"

def report():
    seen.update({key: getattr(adapter, key) for key in FACTS})
    seen.update(jobs=sorted(adapter.jobs()), to_run=sorted(adapter.jobs_to_run()))
    seen.update(environment=str(workflow.get_rule("write").conda_env))
    Path("seen.json").write_text(json.dumps(seen, default=str))

FACTS = "checkout is_main config_words config_files is_on_cluster cores gpu_slots reruns_on_params"
FACTS = FACTS.split()
adapter.use_conda_environment(Path("own.yaml"))
adapter.name_gpu_model_only_with_a_gpu()
adapter.force_outputs(is_stale)
adapter.when_planned(report)
adapter.when_locked_say("Somebody else is here.")
"""
WRITE = "open(snakemake.output[0], 'w').write(str(snakemake.resources.get('gpu_model')))"


def call(folder, *arguments):
    command = [sys.executable, "-m", "snakemake", "--cores", "2", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def seen(folder, *arguments):
    done = call(folder, *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "seen.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    (folder / "Snakefile").write_text(SNAKEFILE)
    (folder / "write.py").write_text(WRITE)
    (folder / "own.yaml").write_text("dependencies: []")
    return folder


@pytest.fixture(scope="module")
def first(folder):
    return seen(folder, "--configfile", "own.yaml", "--config", "target=007")


def test_the_command_line_is_known_as_it_was_typed(first, folder):
    assert first["config_words"] == ["target=007"] and first["checkout"] == str(folder)
    assert [path.rpartition("/")[2] for path in first["config_files"]] == ["own.yaml"]
    assert first["is_main"] and first["cores"] == 2
    assert first["reruns_on_params"] and not first["is_on_cluster"]


def test_gpu_slots_can_be_set_if_the_call_has_none(first):
    assert (first["slots"], first["gpu_slots"]) == (None, 3)


def test_the_jobs_are_known_before_they_run(first):
    assert first["to_run"] == [["write", ["a.log"], True, 7], ["write", ["b.log"], False, 7]]
    assert first["jobs"] == [[[], None], [["a.txt"], "a.saved"], [["b.txt"], "b.saved"]]


def test_only_a_job_with_a_gpu_names_its_model(first, folder):
    assert [(folder / name).read_text() for name in ("a.txt", "b.txt")] == ["a100", "None"]


def test_every_script_gets_the_conda_environment(first, folder):
    assert str(folder / "own.yaml") in first["environment"]


def test_a_stale_output_is_forced_even_in_a_dry_run_on_a_cluster(first, folder):
    options = ["--set-resource-scopes", "gpu=global", "--resources", "gpu=0"]
    found = seen(folder, "--dry-run", "--rerun-triggers", "mtime", *options)
    assert found["asked"]["a.txt"] == ["write", "its settings", {"name": "a"}, True]
    assert [job[1] for job in found["to_run"]] == [["b.log"]]
    assert found["is_on_cluster"] and found["slots"] == 0 and not found["reruns_on_params"]


def test_a_call_with_nothing_to_do_is_planned_too_and_a_foreign_file_has_no_record(folder):
    (folder / "c.txt").touch()
    found = seen(folder, "c.txt")
    assert found["to_run"] == [] and found["asked"]["c.txt"][-1] is False


def test_a_locked_file_gets_our_message(first, folder):
    lock = folder / ".snakemake/locks/0.output.lock"
    lock.parent.mkdir(exist_ok=True)
    lock.write_text("d.txt\n")
    done = call(folder, "d.txt")
    lock.unlink()
    assert done.returncode and "Somebody else is here." in done.stderr
    assert "--unlock" not in done.stderr
