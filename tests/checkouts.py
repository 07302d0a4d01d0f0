"""A scratch copy of the repository, and Snakemake run in it as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from helpers import GOOD_GPU, ROOT

SMOKE = ("--config", "scale=smoke")


class Checkout:
    def __init__(self, path):
        self.path = path
        for name in ("src", "workflow", "profiles"):
            shutil.copytree(ROOT / name, path / name)
        shutil.copy(ROOT / "Snakefile", path)
        hidden = ("DISPLAY", "WAYLAND_DISPLAY", "PYTHONDONTWRITEBYTECODE")
        self.environment = {key: value for key, value in os.environ.items() if key not in hidden}
        self.environment |= {
            "PYTHONPATH": str(path / "src"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "CUDA_VISIBLE_DEVICES": "",
            "MUJOCO_GL": "osmesa",  # whether or not it is installed
        }

    def with_reference(self):
        """Link the committed runs, which no rule writes to."""
        (self.path / "results/reference").mkdir(parents=True)
        (self.path / "results/reference/runs").symlink_to(ROOT / "results/reference/runs")
        return self

    def start(self, *arguments, cores=2, program=("-m", "snakemake"), **options):
        cores = ["--cores", str(cores)] if cores else []
        return subprocess.Popen(
            [sys.executable, *program, *arguments, *cores],
            cwd=self.path,
            env=self.environment,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options,
        )

    def snakemake(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output[-6000:]
        return output

    def lapex(self, *arguments, **options):
        program = "-c", "from lapex.app.command import main; main()"
        return self.snakemake(*arguments, program=program, **options)

    def on_slurm(self, *arguments):
        """The test cluster keeps no accounts, so jobs are followed with squeue, and often."""
        options = ["--profile", "profiles/slurm", "--slurm-no-account"]
        options += ["--slurm-status-command", "squeue", "--seconds-between-status-checks", "1"]
        options += ["--slurm-init-seconds-before-status-checks", "2"]
        return self.snakemake(*options, *arguments, cores=None)

    def planned(self, *arguments):
        """From a dry run: each rule's jobs, by their first output."""
        output, jobs = self.snakemake(*arguments, "--dry-run"), {}
        for rule, path in re.findall(r"rule (\w+):\n(?: +input: .*\n)? +output: ([^,\n]+)", output):
            jobs.setdefault(rule, []).append(path)
        return jobs

    @contextmanager
    def edited(self, module):
        path = self.path / "src/lapex" / module
        before = path.read_text()
        path.write_text(f"{before}\nEDITED = True\n")
        try:
            yield
        finally:
            path.write_text(before)

    def pretend_to_have_a_gpu(self, **changes):
        """The driver counts one device, and the probe reports these findings about it."""
        with (self.path / "src/lapex/pipeline/devices.py").open("a") as file:
            file.write("\ndef visible_gpus():\n    return 1\n")
        found = json.dumps(GOOD_GPU | changes)
        (self.path / "src/lapex/pipeline/gpu/probe.py").write_text(f"print({found!r})")

    def tables(self, study="smoke"):
        found = {p.name: p.read_text() for p in (self.path / f"results/{study}/tables").iterdir()}
        assert len(found) >= 18
        if study != "reference":  # measured times differ from run to run
            for stem in ("table_s_2", "table_s_5", "survey"):
                del found[f"{stem}.md"], found[f"{stem}.tex"]
                found[f"{stem}.csv"] = re.sub(
                    ".*,(fit_sec|fit_ms|predict_ms).*", "", found[f"{stem}.csv"]
                )
        return found
