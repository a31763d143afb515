"""Faster linear layers on a CPU, for models that run in this process.

PyTorch rearranges a layer's weights for oneDNN at every call. Doing it once, at loading, about
halves the time of a decoding step. The results are the same up to rounding.
"""

from collections.abc import Callable
from contextlib import suppress

import torch

# The batch size that the layout is chosen for. It serves other sizes well too.
TYPICAL_ROWS = 32


class PackedLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.bias = layer.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), TYPICAL_ROWS)
        # Some models read the type or device of a layer's weights.
        self.weight = layer.weight.new_empty(0)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        linear = torch.ops.mkldnn._linear_pointwise
        outputs: torch.Tensor = linear(inputs, self._packed, self.bias, "none", [], "")
        return outputs


def pack_linear_layers(network: torch.nn.Module) -> None:
    """Leaves a layer as it is where this build of PyTorch, or this processor, cannot pack it."""
    with suppress(AttributeError, RuntimeError):
        replace_linear_layers(network, PackedLinear)


def replace_linear_layers(
    network: torch.nn.Module, make: Callable[[torch.nn.Linear], torch.nn.Module]
) -> None:
    """One at a time, so that each layer's old weights are freed before the next is copied."""
    for parent in [
        module for module in network.modules() if not isinstance(module, torch.nn.Linear)
    ]:
        for name in [name for name, _ in parent.named_children()]:
            layer = getattr(parent, name)
            if type(layer) is torch.nn.Linear and layer.weight.device.type == "cpu":
                setattr(parent, name, make(layer))
