"""Matrix products that need no compiler on a GPU.

On CUDA, torch hands a batched product whose inner size is 1 to a Triton kernel. Building it takes
gcc and Python's headers, which many GPU machines lack. Broadcasting gives the same numbers.
"""

import torch
from torch import Tensor


def batched_product(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    """(batch, n, inner) and (batch, inner, m) → (batch, n, m). A batch of 1 is broadcast."""
    if left.shape[-1] == 1:
        # Memory layout affects the rounding of later sums, so match the layout that bmm gives.
        return torch.mul(left, right, out=out) if out is not None else (left * right).contiguous()
    product = torch.bmm if len(left) == len(right) else torch.matmul
    return product(left, right, out=out)
