"""Linear layers in 8-bit integers, which a CPU multiplies two to four times as fast as floats.

A language model's activations have a few huge values, which would leave no precision for the rest.
So inputs and weights are first turned by one Hadamard rotation, which spreads those values and
leaves the product as it was. Each token has its own scale, so it does not depend on its batch.
"""

import math
from functools import cache

import torch

from retold.backends.local.int8_products import LARGEST, best_product
from retold.backends.local.packed_layers import PackedLinear, replace_linear_layers

BLOCK = 64


class Rounder:
    """Rounds a layer's input. Layers that are given the same input in a row share the work."""

    def __init__(self) -> None:
        self._last: tuple[torch.Tensor, torch.Tensor, torch.Tensor] | None = None

    def __call__(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        if self._last is None or self._last[0] is not inputs:
            levels, scales = _scaled(inputs, LARGEST)
            self._last = inputs, best_product().prepare(levels), scales
        return self._last[1:]


class Int8Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear, rounder: Rounder) -> None:
        super().__init__()
        product = best_product()
        levels, scales = _scaled(layer.weight.detach(), product.largest_weight)
        self._product = product(levels.round_(), scales[:, 0])
        self._rounder, self.bias = rounder, layer.bias
        # Some models read the type or device of a layer's weights.
        self.weight = layer.weight.new_empty(0)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        levels, scales = self._rounder(inputs)
        outputs = self._product(levels).mul_(scales)
        outputs = outputs if self.bias is None else outputs.add_(self.bias)
        return outputs.to(inputs.dtype).view(*inputs.shape[:-1], -1)


def round_linear_layers(network: torch.nn.Module) -> None:
    rounder = Rounder()
    replace_linear_layers(network, lambda layer: Int8Linear(layer, rounder))


def _scaled(values: torch.Tensor, largest: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Each row rotated and scaled to reach `largest`, and the scale that undoes that."""
    width = values.shape[-1]
    size = math.gcd(width, BLOCK)
    rows = _rotation(size)(values.float().reshape(-1, size)).view(-1, width)
    scales = rows.abs().amax(1, keepdim=True).clamp_min_(1e-30).div_(largest)
    return rows.div_(scales), scales


@cache
def _rotation(size: int) -> PackedLinear:
    """As a packed layer, since a plain product is three times slower on AMD processors."""
    layer = torch.nn.Linear(size, size, bias=False)
    layer.weight = torch.nn.Parameter(_hadamard(size))
    return PackedLinear(layer)


def _hadamard(size: int) -> torch.Tensor:
    pair = torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2)
    return torch.kron(pair, _hadamard(size // 2)) if size > 1 else torch.ones(1, 1)
