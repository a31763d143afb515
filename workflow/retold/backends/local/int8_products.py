"""Products with weights in 8-bit integers, by the library that suits this processor.

Inputs and weights are floats, already scaled to the range of the integers.
"""

import warnings
from functools import cache

import torch

from retold.backends.local.packed_layers import TYPICAL_ROWS

LARGEST, ZERO = 127, 128


class VnniProduct:
    """By oneDNN, for processors with VNNI instructions."""

    largest_weight = LARGEST

    def __init__(self, levels: torch.Tensor, scales: torch.Tensor) -> None:
        shape = [TYPICAL_ROWS, levels.shape[1]]
        packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), shape)
        self._weights = packed, scales, torch.zeros(len(scales), dtype=torch.int64)

    @staticmethod
    def prepare(levels: torch.Tensor) -> torch.Tensor:
        return levels.add_(ZERO + 0.5).to(torch.uint8)

    def __call__(self, prepared: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            prepared, 1.0, ZERO, *self._weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs


class Avx2Product:
    """By FBGEMM. Without VNNI, oneDNN packs the weights anew at every call, which is slow."""

    # Sums of two products must fit in 16 bits.
    largest_weight = LARGEST // 2

    def __init__(self, levels: torch.Tensor, scales: torch.Tensor) -> None:
        zeros = torch.zeros(len(scales), dtype=torch.int64)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            # PyTorch deprecates these tensors, and has no other way to FBGEMM's packing.
            weights = torch._make_per_channel_quantized_tensor(
                levels.to(torch.int8), scales.double(), zeros, 0
            )
        torch.backends.quantized.engine = "fbgemm"
        self._weights = torch.ops.quantized.linear_prepack(weights, None)

    @staticmethod
    def prepare(levels: torch.Tensor) -> torch.Tensor:
        return levels

    def __call__(self, prepared: torch.Tensor) -> torch.Tensor:
        linear = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        outputs: torch.Tensor = linear(prepared, 1.0, ZERO, self._weights)
        return outputs


@cache
def best_product() -> type[VnniProduct | Avx2Product]:
    """Without VNNI, oneDNN's sums overflow on the largest numbers."""
    largest = torch.full((TYPICAL_ROWS, 2 * TYPICAL_ROWS), float(LARGEST))
    exact = largest.shape[1] * LARGEST**2
    sums = VnniProduct(largest, torch.ones(TYPICAL_ROWS))(VnniProduct.prepare(largest))
    return VnniProduct if (sums == exact).all() else Avx2Product
