"""Works out from a module and its first batch what `from_torch` must know of both."""

import math
from typing import Any

import numpy as np
import torch

from lapex.api import module_inputs
from lapex.api.module_targets import possible_layouts
from lapex.api.torch_model import activation_names, tensor_names
from lapex.estimators.laplace.modules.arguments import Arguments
from lapex.estimators.laplace.modules.head import Head, find_head
from lapex.estimators.laplace.modules.inspection import Facts, inspect
from lapex.estimators.laplace.modules.outputs import Layout, main_tensor
from lapex.estimators.laplace.modules.runner import Runner
from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_array, as_pandas, column_names

MOST_JACOBIAN_OUTPUTS = 4096
"""Without a linear head, each of a row's outputs takes a backward pass."""
END_IN_A_HEAD = "Let the module end in an nn.Linear, or in a convolution that isn't transposed."


def describe(runner: Runner, x: Any, y: Any, task: str, wants_head: bool) -> dict[str, Any]:
    """The fields of a model's header that the module and its first batch decide."""
    arguments, of_inputs = _first_arguments(runner, x)
    targets = as_array(y := as_pandas(y), "y")
    if not len(arguments):
        raise LapexError("x and y have no rows.")
    layout, facts, head = _layout(runner, arguments[[0, -1]], targets, task)
    if not (head and wants_head) and layout.class_axis is not None:
        _check_few_outputs(facts, has_head=bool(head))
    is_classifier = task == "classification"
    has_a_target_for_each = not is_classifier and layout.class_axis is None
    target_shape = targets.shape[1:] if has_a_target_for_each else (facts.outputs,)
    if math.prod(target_shape) != facts.outputs:
        raise LapexError(
            f"The module has {facts.outputs} outputs for each row, and y has the shape "
            f"{targets.shape}. If y holds labels, pass task='classification'."
        )
    return of_inputs | {
        "module": facts,
        "layout": layout,
        "head": head if wants_head else None,
        "tensors": tensor_names(runner.module),
        "activations": activation_names(runner.module),
        "target_shape": target_shape,
        "target_names": column_names(y),
        "classes": list(range(facts.outputs)) if is_classifier else None,
    }


def _first_arguments(runner: Runner, x: Any) -> tuple[Arguments, dict[str, Any]]:
    if not module_inputs.is_one_input(x):
        arguments = module_inputs.several_inputs(x)
        return arguments, {"positional_inputs": len(arguments.positional)}
    inputs = module_inputs.one_input(x)
    if inputs.ndim == 1 and len(inputs) and not _takes_a_vector(runner, inputs):
        inputs = inputs[:, None]
    return Arguments((inputs,), {}, len(inputs)), {
        "columns": column_names(as_pandas(x)),
        "row_shape": inputs.shape[1:],
        "input_type": str(inputs.dtype).removeprefix("torch."),
    }


@torch.no_grad()
def runs_on(runner: Runner, x: Any) -> bool:
    """Whether the module accepts the first row of these positional or keyword inputs."""
    try:
        runner(module_inputs.several_inputs(x)[:1])
    except LapexError:
        return False
    return True


@torch.no_grad()
def _takes_a_vector(runner: Runner, inputs: torch.Tensor) -> bool:
    """Whether the module takes one number for each row as (rows,), and not only as (rows, 1)."""
    try:
        for rows in ([0], [0, -1]):
            runner(Arguments((inputs[rows],), {}, len(rows)))
    except LapexError:
        return False
    return True


def _layout(
    runner: Runner, x: Arguments, y: np.ndarray, task: str
) -> tuple[Layout, Facts, Head | None]:
    """If y allows several layouts, the one in which the last layer is a linear head is right."""
    layouts = [Layout(task)]
    if y.ndim > 1 and task in ("classification", "multilabel"):
        with torch.no_grad():
            layouts = possible_layouts(task, tuple(main_tensor(runner(x)).shape), y)
    trainable = [(p, p.requires_grad) for p in runner.module.parameters()]
    for layout in layouts:
        for parameter, is_trainable in trainable:
            parameter.requires_grad_(is_trainable)
        facts = inspect(runner, x, layout)
        if head := find_head(runner, facts, layout, x):
            return layout, facts, head
    if len(layouts) > 1 and task == "classification":
        raise LapexError(
            "The module's second and last axes have one size, so either may hold the classes. "
            "Pass rows with another number of positions."
        )
    return layout, facts, None


def _check_few_outputs(facts: Facts, has_head: bool) -> None:
    if (outputs := facts.positions * facts.outputs) > MOST_JACOBIAN_OUTPUTS:
        remedy = "Use laplace_last." if has_head else END_IN_A_HEAD
        raise LapexError(
            f"Each row has {outputs:,} outputs, and each of those would take a backward pass. "
            f"{remedy}"
        )
