"""Everything that the rules ask: the scale, each job's inputs, settings, code and resources."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lapex.durations import in_words
from lapex.errors import LapexError, unknown
from lapex.planning import costs, grid, needs, own_study, slices
from lapex.planning.code_hash import code_hash
from lapex.planning.devices import first_card_name
from lapex.planning.runs import REFERENCE, RunFile, read_seeds, reference_files
from lapex.planning.selection import Selection
from lapex.registry import (
    ACTION_NOISE,
    BUILT_IN_METHODS,
    ENVIRONMENTS,
    METHODS,
    PROBLEMS,
    UTILITIES,
    explorer_entry,
)
from lapex.settings.loading import SCALES, SECTIONS, load_study
from lapex.settings.study import Study
from lapex.settings.survey import SURVEY

DECIDED = "LAPEX_DECIDED"
"""Hands the scale and the use of GPUs to jobs, which may parse the Snakefile on other hardware."""

CHAPTER_4 = ("exploration", "evaluation", "calibration", "task_error", "trial")
"""The kinds of job that may use a GPU."""


class Plan:
    def __init__(
        self, checkout: Path, config: Mapping[str, Any], has_gpu: bool, is_main: bool = True
    ) -> None:
        keys = ["scale", *Selection.keys(), *SECTIONS, *own_study.TEXT_KEYS]
        for key in config:
            if key not in keys:
                raise unknown("setting", key, keys)
        self.checkout, self.folder = checkout, checkout / "workflow/config"
        self.is_chosen = "scale" in config
        self.scale = str(config.get("scale", "thesis" if has_gpu else "laptop"))
        if not is_main and DECIDED in os.environ:
            self.scale, device = os.environ[DECIDED].split()
            has_gpu = device == "gpu"
        self.overrides = {key: config[key] for key in SECTIONS if key in config}
        self.study = load_study(self.folder, self.scale, self.overrides)
        self.selection = Selection.parse(config)
        self.own_kind = own_study.kind_of(config)
        narrowing = Selection() if self.own_kind else self.selection  # else it is that study's
        self.files = grid.run_files(self.scale, self.study, narrowing)
        self.has_gpu, self.uses_gpu = has_gpu, has_gpu and self.study.compute.use_gpu

    @property
    def changed_sections(self) -> list[str]:
        """The user's overrides that may change the reproduction's results."""
        return [key for key in self.overrides if key not in ("compute", "explore")]

    @property
    def command(self) -> str:
        """What the user types to call Snakemake."""
        return "./run snakemake" if (self.checkout / "run").exists() else "lapex"

    def hand_to_jobs(self) -> None:
        os.environ[DECIDED] = f"{self.scale} {'gpu' if self.has_gpu else 'cpu'}"

    def inputs(self, study: str, need: needs.Need) -> list[str]:
        """The paths of the files that a table or figure needs."""
        return [file.path(study) for file in need(self.files_of(study))]

    def check_thesis_target(self, target: str) -> None:
        """Refuse a method that only the survey runs, which would leave the table empty."""
        own = {file.method for file in self.files if file.problem != SURVEY}
        for method in () if self.own_kind else set(self.selection.methods) - own:
            raise LapexError(
                f"methods={method} leaves nothing to run for {target}: only `survey` has it. The "
                "thesis's grid is set by regression.methods and environments.<name>.explorers."
            )

    def files_of(self, study: str) -> list[RunFile]:
        return self._reference if study == REFERENCE else self.files

    @cached_property
    def _reference(self) -> list[RunFile]:
        return [file for file in reference_files() if self.selection.keeps(file)]

    def file(self, wildcards: Any, kind: str) -> RunFile:
        """The file that a job with these wildcards writes."""
        stage = f"{kind}_{wildcards.step}" if kind == "evaluation" else kind
        return RunFile(self.scale, wildcards.problem, wildcards.explorer, wildcards.seeds, stage)

    def checkpoint(self, file: RunFile) -> str:
        """The stem of a job's side files."""
        return file.path(self.scale).replace("/runs/", "/checkpoints/").removesuffix(".npz")

    def shared_buffer(self, file: RunFile) -> str:
        """What a trial of a dynamics model reads."""
        explorer = self.study.environments[file.problem].trials.buffer
        return f"results/{self.scale}/buffers/{file.problem}/{explorer}/{file.seeds}.npz"

    def test_set(self, file: RunFile) -> list[str]:
        """The path of the task transitions, if the file's job reads them."""
        return [found.path(self.scale) for found in grid.test_set_of(self.study, file)]

    def settings(self, file: RunFile) -> slices.Slice:
        return grid.settings_of(self.study, file)

    def code(self, file: RunFile) -> str:
        """The digest of the code behind a file: its job's, and that of the entries it loads."""
        if file.kind == "benchmark":
            return code_hash(f"lapex.benchmarks.{file.method}", "lapex.jobs.benchmark")
        if file.kind == "metrics":
            return code_hash("lapex.jobs.metrics")
        if file.kind == "experiment":
            own = "lapex.jobs.experiment", f"lapex.survey.experiments.{file.method}"
            return code_hash(*own, *(entry.module for entry in BUILT_IN_METHODS.values()))
        method = {"evaluation": slices.EVALUATOR, "task_error": "map"}.get(file.kind, file.method)
        entries = [METHODS.get(method), ENVIRONMENTS.get(file.problem)]
        if file.kind == "exploration":
            entries += [explorer_entry(file.method, file.utility), UTILITIES.get(file.utility)]
        return code_hash(f"lapex.jobs.{file.kind}", *(entry.module for entry in entries if entry))

    def inputs_code(self, file: RunFile) -> list[str]:
        """The digests of the code behind the files that a job reads, directly or not."""
        if file.kind in ("predictions", "curvature"):
            return [self.data_code(file.problem)]
        if file.problem == SURVEY:
            return [code_hash("lapex.jobs.survey_data")]
        sources = grid.test_set_of(self.study, file)
        if file.kind == "metrics":
            sources.append(replace(file, stage="predictions"))
        elif file.kind == "trial":
            explorer = self.study.environments[file.problem].trials.buffer
            sources.append(replace(file, explorer=explorer, stage="exploration"))
        elif file.kind in CHAPTER_4 and file.kind != "exploration":
            sources.append(replace(file, stage="exploration"))
        return [
            code for source in sources for code in (self.code(source), *self.inputs_code(source))
        ]

    def data_code(self, problem: str) -> str:
        return code_hash("lapex.jobs.data", PROBLEMS[problem].module)

    def gpus(self, file: RunFile) -> int:
        """A job asks for a GPU only if it will use one, since asking makes it queue."""
        is_random = file.kind == "exploration" and file.method in ACTION_NOISE
        return int(self.uses_gpu and file.kind in CHAPTER_4 and not is_random)

    def priority(self, file: RunFile) -> int:
        """Explorations go below every evaluation, and those of cheap environments first.

        The survey's entries go above, and HMC first, since it takes longer than all the others.
        """
        if file.problem == SURVEY:
            return 46 if file.explorer == "hmc" else 45
        return 30 - list(ENVIRONMENTS).index(file.problem)

    def memory_mb(self, file: RunFile) -> int:
        if self.scale == "thesis" and file.kind in CHAPTER_4:
            return 6000 if self.gpus(file) else 3000  # CUDA's own libraries take the difference
        return 2000

    @cached_property
    def cpu_rates(self) -> costs.Rates:
        return costs.Rates.for_cpu(self.checkout)

    @cached_property
    def gpu_rates(self) -> costs.Rates:
        return costs.Rates.for_gpu(first_card_name())

    def gpu_seconds(self, rates: costs.Rates) -> int:
        """Of all the jobs that use a GPU, one after another."""
        return sum(self.seconds(file, rates) for file in self.files if self.gpus(file))

    def seconds(self, file: RunFile, rates: costs.Rates | None = None) -> int:
        rates = rates or (self.gpu_rates if self.gpus(file) else self.cpu_rates)
        settings = self.settings(file)
        if file.kind == "exploration":
            return round(costs.exploration_seconds(settings, rates))
        if file.kind == "task_transitions":
            return round(costs.task_transitions_seconds(settings))
        if "task_transitions" in settings:
            return round(costs.test_set_seconds(settings, rates))
        if file.kind in CHAPTER_4:
            rows = file.step or settings["exploration"]["schedule"]["steps"]
            return round(costs.evaluation_seconds(settings, rows, rates))
        if file.kind == "predictions":
            return round(costs.regression_seconds(settings, len(read_seeds(file.seeds)), rates))
        if file.problem == SURVEY:
            return round(costs.survey_seconds(settings, len(read_seeds(file.seeds)), rates))
        return 1

    def time_limit_minutes(self, file: RunFile) -> int:
        return costs.time_limit_minutes(self.seconds(file))

    def committed_study(self, scale: str) -> Study:
        return load_study(self.folder, scale)

    def benchmark_studies(self) -> dict[str, Any]:
        """HalfCheetah's settings at the benchmark's scale, and at the laptop's."""
        scales = {"large": self.study.benchmark.policy_scale, "small": "laptop"}
        return {
            size: slices.exploration(self.committed_study(scale), "half_cheetah", "ensemble-renyi")
            for size, scale in scales.items()
        }

    def full_size_exploration(self) -> dict[str, Any]:
        """HalfCheetah's exploration at the benchmark's scale, which is normally the thesis's."""
        study = self.committed_study(self.study.benchmark.policy_scale)
        return study.environments["half_cheetah"].exploration.model_dump(mode="json")

    def studies(self, study: str) -> dict[str, Study]:
        """The settings behind a study's runs, by scale."""
        if study != REFERENCE:
            return {self.scale: self.study}
        present = {file.scale for file in reference_files()} or {"thesis"}
        return {scale: self.committed_study(scale) for scale in SCALES if scale in present}

    def announcement(self) -> str:
        """The scale, why it was chosen, what all of it costs, and how to change it."""
        reason = "a CUDA device is available" if self.has_gpu else "no CUDA device is in use"
        on_gpu = self.gpu_seconds(self.gpu_rates) if self.uses_gpu else 0
        on_cpu = sum(self.seconds(file) for file in self.files if not self.gpus(file))
        cost, assumed = f"{in_words(on_cpu)} of one core", self.cpu_rates.source
        if on_gpu:
            cost = f"{in_words(on_gpu)} of one GPU and {cost}"
            assumed += f", and {self.gpu_rates.source}"
        runs = sum(file.kind == "exploration" for file in self.files)
        lines = [
            f"Scale: {self.scale}" + ("." if self.is_chosen else f", because {reason}."),
            f"Cost of every table and figure, with {runs} exploration runs: about {cost}.",
            f"That assumes {assumed}.",
            "To change it: --config scale=smoke, laptop or thesis. To narrow it: name a table "
            "or figure, or add envs=, methods=, utilities= or seeds=.",
        ]
        if self.scale == "smoke":
            lines.insert(1, "A smoke run only checks the workflow. Its numbers mean nothing.")
        return "\n".join(lines)
