"""Times `FastGGN` on a ResNet-18, and `Model.select` on a large pool."""

from collections.abc import Iterator

import numpy as np
import torch
from torchvision.models.resnet import BasicBlock, ResNet

from lapex.estimators.laplace.modules.backend import FastGGN
from lapex.pipeline.hardware import use_cpu
from lapex.studies.benchmark import library, selection, timing
from lapex.studies.benchmark.specs import BenchmarkSpec, Explorations
from lapex.studies.benchmark.timing import Measured, Measurement
from lapex.support.specs import Stored

CLASSES = 10


class Block(BasicBlock):
    """torchvision's block without its in-place operations, on which BackPACK fails."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))
        return (change + (self.downsample(x) if self.downsample else x)).relu()


def measure(sizes: BenchmarkSpec, explorations: Explorations, device: torch.device) -> Measured:
    return Measured([*_resnet(sizes), *selection.measure(sizes)])


def _resnet_problem(sizes: BenchmarkSpec) -> library.Problem:
    """The head and the images are random, since the time doesn't depend on their values."""
    torch.manual_seed(0)
    module = ResNet(Block, [2, 2, 2, 2])
    module.relu.inplace = False
    if sizes.resnet_weights:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        path = hf_hub_download(sizes.resnet_weights, "model.safetensors")
        module.load_state_dict(load_file(path))
    else:
        module.layer2 = module.layer3 = module.layer4 = torch.nn.Identity()
    module.fc = torch.nn.Linear(512 if sizes.resnet_weights else 64, CLASSES)
    # The parameters take turns to give a weight, so that every layer has its share.
    counts, random = [p.numel() for p in module.parameters()], np.random.default_rng(0)
    starts, chosen = np.cumsum([0, *counts]), []
    for turn in range(len(counts)):
        share = len(range(turn, sizes.subnet_size, len(counts)))
        chosen += [starts[turn] + random.choice(counts[turn], min(share, counts[turn]), False)]
    indices = np.concatenate(chosen)
    others = np.setdiff1d(random.choice(starts[-1], sizes.subnet_size, False), indices)
    indices = np.concatenate([indices, random.permutation(others)])[: sizes.subnet_size]
    x = torch.randn(sizes.images, 3, sizes.image_size, sizes.image_size)
    y = torch.randint(CLASSES, (len(x),))
    return library.Problem(module.eval(), "classification", torch.from_numpy(indices), x, y)


def _resnet(sizes: BenchmarkSpec) -> Iterator[Measurement]:
    problem, rows, threads = _resnet_problem(sizes), sizes.images, torch.get_num_threads()
    theirs, failures = library.fitted(problem, library.BACKENDS)
    ours, _ = library.fitted(problem, [FastGGN])
    for name, step in (("fit", problem.fit), ("prediction", problem.predict)):
        slow, fast = library.fastest(step, theirs, rows), library.fastest(step, ours, rows)
        slow_time, fast_time = timing.medians(max(1, sizes.repeats // 3), slow, fast)
        note = f"{slow}, on {rows} images{failures}"
        yield library.speed_up(f"ResNet-18, FastGGN's {name}", slow_time, fast_time, note)
    peak = timing.in_fresh_process(resnet_peak_gb, sizes.stored(), fast.batch, threads)
    whole = 4 * CLASSES * sum(p.numel() for p in problem.module.parameters()) / 1e9
    detail = f"{fast}; the library forms a Jacobian of {whole:.2f} GB for each image of a batch"
    yield Measurement("ResNet-18, FastGGN's memory", peak, "GB at its peak", detail)


def resnet_peak_gb(sizes: Stored, batch: int, threads: int) -> float:
    use_cpu(threads)
    problem = _resnet_problem(BenchmarkSpec.from_stored(sizes))
    problem.fit(posterior := problem.posterior(FastGGN), batch)
    problem.predict(posterior, batch)
    return timing.peak_gb()
