"""A stand-in for CUDA graphs on a CPU.

As a graph does, it records a step's operations once, and later repeats them on the same memory
without running any of the step's Python. lapex's own `_Graph` drives it.
"""

import weakref
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from lapex.support import runtime

aten = torch.ops.aten
WAITING = {aten._local_scalar_dense, aten.item, aten.is_nonzero, aten.equal, aten.nonzero}
WAITING |= {aten.masked_select, aten._unique2, aten._linalg_check_errors, aten.lift_fresh}
"""These move a value between the host and the device, which CUDA refuses during a capture."""


def tensors_in(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


def address(tensor):
    return tensor.untyped_storage().data_ptr()


class Recorder(TorchDispatchMode):
    def __init__(self, operations):
        super().__init__()
        self.operations = operations

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        is_masked = function.overloadpacket is aten.index and any(
            index.dtype == torch.bool for index in tensors_in(arguments[1])
        )
        if function.overloadpacket in WAITING or is_masked:
            raise RuntimeError(f"{function} isn't permitted while a graph is being captured")
        # Detached views keep the address and the shape, whatever Python later does to the tensors.
        fixed = tree_map_only(torch.Tensor, torch.Tensor.detach, (arguments, options or {}))
        result = function(*arguments, **(options or {}))
        if torch.Tag.inplace_view not in function.tags:
            read = {address(tensor) for tensor in tensors_in(fixed)}
            made = [None if address(t) in read else t.detach() for t in tensors_in(result)]
            self.operations.append((function, *fixed, made))
        return result


class RecordedGraph:
    """Graphs on one stream share cuBLAS's workspace, so freeing one spoils all the others."""

    captured, replays = weakref.WeakSet(), 0

    def __init__(self):
        self.operations, self.has_just_run, self.is_spoiled = [], False, False

    def register_generator_state(self, generator):
        """The recorded operations hold their generator."""

    def replay(self):
        assert not self.is_spoiled, "a graph was replayed after another had been freed"
        RecordedGraph.replays += 1
        if self.has_just_run:  # CUDA computes nothing during a capture, and the recorder did
            self.has_just_run = False
            return
        for function, arguments, options, made in self.operations:
            for old, new in zip(made, tensors_in(function(*arguments, **options)), strict=True):
                if old is not None:
                    old.copy_(new)

    def __del__(self):
        for other in self.captured if self.operations else ():
            other.is_spoiled = True


@contextmanager
def capture(graph, stream):
    with Recorder(graph.operations):
        yield
    graph.has_just_run = True
    RecordedGraph.captured.add(graph)


class Replaying(runtime.Runtime):
    """Use it with the `recorded_graphs` fixture."""

    def replayed(self, step):
        return runtime._Graph(step, self.generator)


def install(monkeypatch):
    stream = SimpleNamespace(wait_stream=lambda other: None)
    monkeypatch.setattr(runtime, "_side_stream", lambda device: stream)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda: stream)
    monkeypatch.setattr(torch.cuda, "stream", nullcontext)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", RecordedGraph)
    monkeypatch.setattr(torch.cuda, "graph", capture)
    monkeypatch.setattr(RecordedGraph, "captured", weakref.WeakSet())
    monkeypatch.setattr(RecordedGraph, "replays", 0)
