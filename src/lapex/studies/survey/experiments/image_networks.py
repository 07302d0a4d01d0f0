"""Four small classifiers of 14×14 images, each in three sizes. They take rows of 196 pixels."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

SIDE, PATCH, PATCHES, BLOCKS = 14, 4, 16, 2
"""An image is padded to 16×16, so that it divides into 16 patches of 4×4 pixels."""


def mlp(width: int, classes: int) -> nn.Module:
    hidden = nn.Linear(SIDE**2, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
    return nn.Sequential(*hidden, nn.Linear(width, classes))


def cnn(width: int, classes: int) -> nn.Module:
    """Three convolutions take the image to 7×7, then to 3×3, then to one pixel."""
    return nn.Sequential(
        nn.Unflatten(1, (1, SIDE, SIDE)),
        nn.Conv2d(1, width, 3, stride=2, padding=1),
        nn.ReLU(),
        nn.Conv2d(width, width, 3, stride=2),
        nn.ReLU(),
        nn.Conv2d(width, width, 3),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(width, classes),
    )


def _feed_forward(size: int, hidden: int) -> nn.Module:
    return nn.Sequential(nn.Linear(size, hidden), nn.GELU(), nn.Linear(hidden, size))


class MixerBlock(nn.Module):
    """An MLP across the patches, and then one across the channels (Tolstikhin et al. 2021)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.across_patches = nn.LayerNorm(width), _feed_forward(PATCHES, width)
        self.across_channels = nn.Sequential(nn.LayerNorm(width), _feed_forward(width, 2 * width))

    def forward(self, patches: Tensor) -> Tensor:
        patches = patches + self.across_patches(self.norm(patches).mT).mT
        return patches + self.across_channels(patches)


class PatchClassifier(nn.Module):
    """Embeds each patch, applies the blocks, and classifies the mean over the patches."""

    def __init__(self, blocks: list[nn.Module], width: int, classes: int, positions: bool) -> None:
        super().__init__()
        self.embedding = nn.Conv2d(1, width, PATCH, stride=PATCH, padding=1)
        self.positions = nn.Parameter(0.2 * torch.randn(PATCHES, width)) if positions else 0.0
        self.blocks = nn.Sequential(*blocks, nn.LayerNorm(width))
        self.head = nn.Linear(width, classes)

    def forward(self, rows: Tensor) -> Tensor:
        patches = self.embedding(rows.reshape(-1, 1, SIDE, SIDE)).flatten(2).mT
        return self.head(self.blocks(patches + self.positions).mean(1))


def mixer(width: int, classes: int) -> nn.Module:
    blocks: list[nn.Module] = [MixerBlock(width) for _ in range(BLOCKS)]
    return PatchClassifier(blocks, width, classes, positions=False)


def transformer(width: int, classes: int) -> nn.Module:
    """A vision transformer (Dosovitskiy et al. 2021) with two heads, and no class token."""
    blocks: list[nn.Module] = [
        nn.TransformerEncoderLayer(
            width, 2, 2 * width, 0, "gelu", batch_first=True, norm_first=True
        )
        for _ in range(BLOCKS)
    ]
    return PatchClassifier(blocks, width, classes, positions=True)


ARCHITECTURES: dict[str, tuple[Callable[[int, int], nn.Module], tuple[int, ...]]] = {
    "mlp": (mlp, (14, 48, 128)),
    "cnn": (cnn, (12, 25, 48)),
    "mixer": (mixer, (14, 32, 66)),
    "transformer": (transformer, (12, 26, 50)),
}
"""Each one's constructor and its three widths. They give about 3,000, 12,000 and 42,000 weights."""
