"""The blocks from which both papers build their networks."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Block(NamedTuple):
    channels: int
    kernel: int
    pool: int


class ConvolutionStack(nn.Module):
    """Convolution, batch normalisation, ReLU and max pooling, for each block in turn.

    It maps (n, length) to every channel's remaining points, flattened. Inside, the signal is an
    image one row high, because torch and ONNX Runtime both have faster kernels in two dimensions.
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        super().__init__()
        self.layers, inputs = nn.Sequential(), 1
        for channels, kernel, pool in blocks:
            # An even kernel leaves one point too many, which pooling drops: "same" padding.
            convolution = nn.Conv2d(inputs, channels, (1, kernel), 1, (0, kernel // 2), bias=False)
            # Pooling before the ReLU gives the same result as after it, for less work.
            self.layers += nn.Sequential(
                convolution, nn.BatchNorm2d(channels), nn.MaxPool2d((1, pool)), nn.ReLU()
            )
            inputs = channels
        for weight in self.parameters():
            if weight.ndim == 4:  # This layout trains 1.4 times as fast on a CPU.
                weight.data = weight.data.to(memory_format=torch.channels_last)

    def forward(self, signals: Tensor) -> Tensor:
        maps: Tensor = self.layers(signals[:, None, None, :])
        return maps.flatten(1)
