"""Calls that would use a GPU, on a machine and on a cluster that only pretend to have one."""

import json
import re
import subprocess
import sys

import pytest
from helpers import GOOD_GPU

RUNS = "results/thesis/runs/half_cheetah"

NOTE_THE_GPUS = """
import json, os
from pathlib import Path
job, given = os.environ["SLURM_JOB_ID"], os.environ.get("SLURM_GPUS_ON_NODE")
for path in snakemake.output:
    Path(path).write_text(json.dumps([job, given]))
"""


def test_an_old_driver_is_refused_before_any_job_starts(fresh):
    fresh.pretend_to_have_a_gpu(driver_cuda="12.4", start_error="too old", cards=[])
    output = fresh.snakemake("table_4_3", "--resources", "gpu=1", "--config", "seeds=0", fails=True)
    assert f"supports CUDA 12.4, and torch {GOOD_GPU['torch']} needs CUDA 13" in output
    assert "Traceback" not in output and not list(fresh.path.glob("results/thesis/**/*.*"))


def test_without_a_usable_gpu_the_call_says_why_and_check_gpu_exits_1(fresh):
    (smi := fresh.path / "nvidia-smi").write_text(f"#!{sys.executable}\nprint('Tesla T4, 535.54')")
    smi.chmod(0o755)
    fresh.environment["PATH"] = f"{fresh.path}:{fresh.environment['PATH']}"
    process = fresh.start("check_gpu")
    output = process.communicate()[0]
    assert process.returncode == 1 and "check_gpu needs a CUDA device" in output
    assert "nvidia-smi sees Tesla T4" in output
    output = fresh.snakemake("table_4_1", "--dry-run")
    assert output.index("nvidia-smi sees Tesla T4") < output.index("Scale: laptop")


def test_only_the_jobs_that_use_a_gpu_name_its_model(fresh):
    target = f"{RUNS}/ensemble-renyi/seed_0/task_error.npz"
    options = "--profile", "profiles/slurm", "--default-resources", "gpu_model=a100", "--dry-run"
    output = fresh.snakemake(target, *options)
    asked = dict(re.findall(r"rule (\w+):\n(?: .*\n)*? +resources: (.*)", output))
    assert "gpu_model=a100" in asked["explore_environment"]
    assert "gpu_model" not in asked["plan_task_transitions"]


def test_jobs_keep_torch_from_the_kernels_that_it_would_have_to_compile(fresh):
    fresh.environment.pop("TORCH_DISABLE_NATIVE_JIT", None)
    (fresh.path / "workflow/scripts/report/update_reference.py").write_text(
        "from torch._native.common_utils import check_native_jit_disabled\n"
        "print('disabled:', check_native_jit_disabled())"
    )
    assert "disabled: True" in fresh.snakemake("update_reference")


@pytest.mark.slurm
@pytest.mark.parametrize(("model", "request_"), [([], "1"), (["gpu_model=a100"], "a100:1")])
def test_on_slurm_only_chapter_4s_jobs_ask_for_a_gpu(fresh, model, request_):
    for script in (fresh.path / "workflow/scripts").rglob("*.py"):
        script.write_text(NOTE_THE_GPUS)
    stages = "exploration", "evaluation_20000", "task_error", "calibration"
    on_gpu = [f"{RUNS}/ensemble-renyi/seed_0/{stage}.npz" for stage in stages]
    on_gpu += [f"{RUNS}/dropout/seed_0/trial.npz"]
    on_cpu = [
        f"{RUNS}/random/seed_0/exploration.npz",
        "results/thesis/runs/boston/map/seed_0/metrics.npz",
    ]
    fresh.on_slurm(*on_gpu, *on_cpu, "--default-resources", "slurm_partition=main", *model)
    noted = {path: json.loads((fresh.path / path).read_text()) for path in on_gpu + on_cpu}
    found = {path: (gpus_asked_for(job), given) for path, (job, given) in noted.items()}
    assert found == dict.fromkeys(on_gpu, (request_, "1")) | dict.fromkeys(on_cpu, (None, None))


def gpus_asked_for(job):
    """As the cluster's controller recorded them."""
    record = subprocess.check_output(["scontrol", "show", "job", job], text=True)
    request = re.search(r"TresPerJob=gres[:/]gpu:(\S+)", record)
    return request and request[1]
