"""A neural network's dense layer, in 16-bit integers.

A processor multiplies and adds pairs of those in one instruction, so this takes half the time that float32 would, and
its sums are exact. The plain equivalent of `apply_layer` is

    outputs = np.maximum(inputs @ weights * scales + biases, floor)
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from .intrinsics import I16, I32, Site, operation
from .jit import Array, kernel, step
from .lanes import LANES, WHOLE_LANES, Lanes, as_floats, load, maximum, minimum, store, whole_zeros

# Inputs are whole multiples of 1 / INPUT_SCALE, up to LARGEST_INPUT of them: ±64. Larger ones are clipped.
INPUT_SCALE, LARGEST_INPUT = 128, 8191
# Rows that share each load of the weights. Their sums fill half of AVX2's registers.
TILE = 4
# The `floor` of a layer with a ReLU after it, and of one without.
RECTIFIED, LINEAR = np.float32(0), np.float32(-np.inf)
_PAIRS = ir.VectorType(I16, 2 * LANES)


class Layer(NamedTuple):
    """weights: int16 (outputs / LANES, inputs / 2, LANES, 2). scales, biases: float32 (outputs,)."""

    weights: Array
    scales: Array
    biases: Array


def new_layer(weights: Array, biases: Array) -> Layer:
    """From float weights of the shape (outputs, inputs). Outputs are added to fill the lanes."""
    spare = -len(weights) % LANES
    weights, biases = np.pad(weights.astype(np.float64), ((0, spare), (0, 0))), np.pad(biases, (0, spare))
    # No input can then overflow a 32-bit sum.
    largest_sum = (2**31 - 1) // LARGEST_INPUT - weights.shape[1]
    units = np.maximum(np.abs(weights).sum(1) / largest_sum, np.abs(weights).max(1) / np.iinfo(np.int16).max) + 1e-30
    whole = np.rint(weights / units[:, None]).astype(np.int16).reshape(-1, LANES, weights.shape[1] // 2, 2)
    scales = (units / INPUT_SCALE).astype(np.float32)
    return Layer(np.ascontiguousarray(whole.transpose(0, 2, 1, 3)), scales, biases.astype(np.float32))


@operation(types.void, 3)
def _store_rounded(site: Site) -> Any:
    """_store_rounded(int16s, at, lanes)"""
    floats, builder = site.values[2], site.builder
    rounded = builder.fptosi(site.call("llvm.rint.v16f32", floats.type, floats), ir.VectorType(I32, LANES))
    builder.store(builder.trunc(rounded, ir.VectorType(I16, LANES)), site.address(ir.VectorType(I16, LANES), LANES), 2)


@step
def store_input(inputs: Array, at: int, values: Lanes) -> None:
    """Write sixteen values into a layer's inputs, from a flat index."""
    _store_rounded(inputs, at, minimum(maximum(values * INPUT_SCALE, -LARGEST_INPUT), LARGEST_INPUT))


@operation(WHOLE_LANES, 2)
def _pairs(site: Site) -> Any:
    """_pairs(int16s, at): sixteen pairs, one in each lane."""
    return site.builder.load(site.address(ir.VectorType(I32, LANES), 2 * LANES), align=2)


@operation(WHOLE_LANES, 2)
def _same_pair(site: Site) -> Any:
    """_same_pair(int16s, at): one pair, in every lane."""
    vector = ir.VectorType(I32, LANES)
    first = site.builder.insert_element(vector(ir.Undefined), site.builder.load(site.address(I32, 2), align=2), I32(0))
    return site.builder.shuffle_vector(first, first, vector([0] * LANES))


@operation(WHOLE_LANES, 3)
def _add_products(site: Site) -> Any:
    """_add_products(sums, a, b): sums + a[0] b[0] + a[1] b[1] in each lane. LLVM makes it vpmaddwd or vpdpwssd."""
    builder, wide = site.builder, ir.VectorType(I32, 2 * LANES)
    products = builder.mul(*(builder.sext(builder.bitcast(pairs, _PAIRS), wide) for pairs in site.values[1:]))
    halves = (ir.VectorType(I32, LANES)(list(range(first, 2 * LANES, 2))) for first in (0, 1))
    return builder.add(
        site.values[0], builder.add(*(builder.shuffle_vector(products, products, each) for each in halves))
    )


@kernel
def apply_layer(layer: Layer, inputs: Array, rows: int, floor: float, outputs: Array) -> None:
    """inputs: flat int16 (rows, layer's inputs). outputs: flat float32 (rows, layer's outputs).

    Both need room for `rows` rounded up to a whole TILE.
    """
    weights, scales, biases = layer
    width, height = 2 * weights.shape[1], len(scales)
    for row in range(0, rows, TILE):
        for column in range(0, height, LANES):
            first = second = third = fourth = whole_zeros()
            for k in range(0, width, 2):
                pairs, at = _pairs(weights, column * width + k * LANES), row * width + k
                first = _add_products(first, pairs, _same_pair(inputs, at))
                second = _add_products(second, pairs, _same_pair(inputs, at + width))
                third = _add_products(third, pairs, _same_pair(inputs, at + 2 * width))
                fourth = _add_products(fourth, pairs, _same_pair(inputs, at + 3 * width))
            scale, bias, at = load(scales, column), load(biases, column), row * height + column
            store(outputs, at, maximum(as_floats(first) * scale + bias, floor))
            store(outputs, at + height, maximum(as_floats(second) * scale + bias, floor))
            store(outputs, at + 2 * height, maximum(as_floats(third) * scale + bias, floor))
            store(outputs, at + 3 * height, maximum(as_floats(fourth) * scale + bias, floor))
