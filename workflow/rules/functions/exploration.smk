# The functions that ../exploration.smk uses for its inputs and params.

from lapex.pipeline.code_hash import computing_code
from lapex.pipeline.devices import unusable_gpu_notice
from lapex.support.registry import ENVIRONMENTS, THESIS_METHODS, UTILITIES


def test_set_of(stage):
    return ask(stage, lambda job: [source.file.path(plan.scale) for source in job.test_set()])


def shared_buffer(wildcards):
    file = TryModel.from_wildcards(plan, wildcards).exploration().file
    return BUFFER.format(**vars(file))


def video_runs(wildcards):
    from lapex.studies.exploration.videos import VIDEOS  # MuJoCo is slow to import

    return {stem: plan.paths(wildcards.folder, video.reads) for stem, video in VIDEOS.items()}


def refuse_without_a_gpu(wildcards):
    notice = unusable_gpu_notice()
    refuse(f"check_gpu needs a CUDA device, and none is in use. {notice}".strip())


def utility_sizes_code(wildcards):
    script = str(plan.checkout / "workflow/scripts/exploration/measure_utilities.py")
    entries = *THESIS_METHODS.values(), *UTILITIES.values(), ENVIRONMENTS["half_cheetah"]
    return str(computing_code((script,), entries))


def full_size_exploration(wildcards):
    """HalfCheetah's settings at the benchmark's scale, which is normally the thesis's."""
    scale = plan.load_config(plan.config.benchmark.policy_scale)
    return scale.environments["half_cheetah"].exploration.model_dump(mode="json")
