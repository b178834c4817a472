"""The block from which both papers build their networks."""

from torch import nn


def convolution_block(inputs: int, outputs: int, *, kernel: int, pool: int) -> nn.Sequential:
    """Convolution, batch normalisation, ReLU and max pooling on (n, channels, 1, length).

    The signal is an image one row high, because torch and ONNX Runtime both have faster kernels
    in two dimensions. Pooling comes before the ReLU, which gives the same result for less work.
    """
    return nn.Sequential(
        # An even kernel leaves one point too many, which pooling drops: "same" padding.
        nn.Conv2d(inputs, outputs, (1, kernel), padding=(0, kernel // 2), bias=False),
        nn.BatchNorm2d(outputs),
        nn.MaxPool2d((1, pool)),
        nn.ReLU(),
    )
