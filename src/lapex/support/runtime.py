"""The device, its random stream, and two accelerations: `torch.compile` and CUDA graphs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import torch
from torch import Tensor

log = logging.getLogger(__name__)

Step = Callable[..., None]


@dataclass
class Runtime:
    """One random stream on one device. Everything that draws from it shares this object."""

    seed: int
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    compile: bool = False
    cuda_graphs: bool = False

    saved = ("generator",)

    def __post_init__(self) -> None:
        self.generator = torch.Generator(self.device if self.device.type == "cuda" else "cpu")
        self.generator.manual_seed(self.seed)

    def normal(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device, dtype=dtype)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device)

    def integers(self, below: int, *shape: int) -> Tensor:
        return torch.randint(below, shape, generator=self.generator, device=self.device)

    def fused(self, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
        """Compile a pure function of tensors with `torch.compile`, if `compile` is on."""
        return _compiled(function) if self.compile else function

    def replayed(self, step: Step) -> Step:
        """Wrap the step of a hot loop in a CUDA graph, if `cuda_graphs` is on.

        The step must take tensors of fixed shapes, change other tensors only in place, and never
        wait for the device.
        """
        use_graph = self.cuda_graphs and self.device.type == "cuda"
        return _Graph(step, self.generator) if use_graph else step


@contextmanager
def bfloat16_products() -> Iterator[None]:
    """Let a CPU that supports bfloat16 round the factors of float32 matrix products to it."""
    products: Any = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, products.fp32_precision = products.fp32_precision, "bf16"
    try:
        yield
    finally:
        products.fp32_precision = before


@cache
def _compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    from torch._dynamo.exc import TorchDynamoException

    current = torch.compile(function, fullgraph=True, dynamic=False)

    def call(*arguments: Any) -> Tensor:
        nonlocal current
        try:
            return current(*arguments)
        except TorchDynamoException as error:
            reason = str(error).strip().splitlines()[0]
            log.warning("torch.compile doesn't work here, so this job runs eagerly: %s", reason)
            current = function
            return function(*arguments)

    return call


class _Graph:
    """Runs a step eagerly a few times, as capture requires, then records and replays it."""

    EAGER_CALLS = 3

    def __init__(self, step: Step, generator: torch.Generator) -> None:
        self.step, self.calls = step, 0
        self.inputs: list[Tensor] = []
        self.stream = _side_stream(generator.device)
        self.graph = torch.cuda.CUDAGraph()
        if torch.__version__ < "2.14":  # later versions find the generator themselves
            self.graph.register_generator_state(generator)

    def __call__(self, *inputs: Tensor) -> None:
        self.calls += 1
        if self.calls <= self.EAGER_CALLS:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                self.step(*inputs)
            torch.cuda.current_stream().wait_stream(self.stream)
            return
        if self.calls == self.EAGER_CALLS + 1:
            self.inputs = [tensor.clone() for tensor in inputs]
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.step(*self.inputs)
        for static, tensor in zip(self.inputs, inputs, strict=True):
            static.copy_(tensor)
        self.graph.replay()


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    # One for all graphs, because cuBLAS keeps a workspace for each stream that it has seen.
    return torch.cuda.Stream(device)
