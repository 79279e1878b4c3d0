"""An encoder's large matrices on a CPU, with a byte for each weight as the bag stores them.

That takes a quarter of the memory, and integer products take under half the time. The inputs are
rounded to 16-bit integers row by row, so a word's vector does not depend on those beside it.
"""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lfgdop.dop.kernel import Array, kernel
from lfgdop.encoders import Tensor, torch

_ROWS, _COLUMNS, _LANES = 4, 2, 16
"""The size of a tile of the product, and how many terms are taken at once."""


class _Bytes(torch.nn.Module):
    def __init__(self, weights: Array, scales: Array) -> None:
        super().__init__()
        self.weights, self.scales = weights, scales

    @property
    def weight(self) -> Tensor:
        """Some architectures look at it."""
        return torch.from_numpy(self.weights * self.scales)


class _Embedding(_Bytes):
    def forward(self, ids: Tensor) -> Tensor:
        return torch.from_numpy(self.weights[ids.numpy()] * self.scales[ids.numpy()])


class _Linear(_Bytes):
    def __init__(self, weights: Array, scales: Array, bias: Tensor | None) -> None:
        super().__init__(weights, scales)
        self.biases = np.zeros(len(weights), np.float32) if bias is None else bias.numpy()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]).contiguous().numpy()
        # No sum of products may pass 32 bits.
        largest = min(np.iinfo(np.int32).max // (127 * rows.shape[1]), np.iinfo(np.int16).max)
        rounded = np.zeros((len(rows) + -len(rows) % _ROWS, rows.shape[1]), np.int16)
        steps, out = (
            np.empty(len(rows), np.float32),
            np.empty((len(rounded), len(self.weights)), "f"),
        )
        _round(rows, largest, steps, rounded)
        _multiply(rounded, self.weights, out)
        out = out[: len(rows)]
        out *= steps[:, None] * self.scales.T
        out += self.biases
        return torch.from_numpy(out).view(*inputs.shape[:-1], -1)


def in_bytes(module: torch.nn.Module, weights: Array, scales: Array) -> torch.nn.Module | None:
    """What can stand for a module whose weights are these, if anything can."""
    if type(module) is torch.nn.Embedding:
        return _Embedding(weights, scales)
    fits = weights.shape[0] % _COLUMNS == weights.shape[1] % _LANES == 0
    return (
        _Linear(weights, scales, module.bias) if type(module) is torch.nn.Linear and fits else None
    )


@kernel
def _round(rows: Array, largest: int, steps: Array, rounded: Array) -> None:
    for number in range(len(rows)):
        row, out, top = rows[number], rounded[number], np.float32(1e-20)
        for n in range(len(row)):
            top = max(top, abs(row[n]))
        steps[number] = top / (largest - 1)
        for n in range(len(row)):
            out[n] = np.rint(row[n] / steps[number])


@kernel
def _multiply(inputs: Array, weights: Array, out: Array) -> None:
    for column in range(0, len(weights), _COLUMNS):
        for row in range(0, len(inputs), _ROWS):
            sums: tuple = _tile(inputs, weights, row, column)  # type: ignore[call-arg]
            for n in range(len(sums)):
                out[row + n // _COLUMNS, column + n % _COLUMNS] = sums[n]


@intrinsic
def _tile(_: Any, inputs: Any, weights: Any, row: Any, column: Any) -> Any:
    """The dot products of `_ROWS` rows of inputs with `_COLUMNS` rows of weights.

    Processors multiply and add 16-bit pairs in one instruction, but LLVM finds that only in a loop
    that is written in vectors. A plain one takes twice as long.
    """

    def vector(bits: int, lanes: int) -> ir.VectorType:
        return ir.VectorType(ir.IntType(bits), lanes)

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def loaded(side: int, rows: int, at: Any) -> list[Any]:
            kind, first, found = signature.args[side], arguments[2 + side], []
            array = context.make_array(kind)(context, builder, arguments[side])
            for n in range(rows):
                place = [builder.add(first, first.type(n)), at]
                start = cgutils.get_item_pointer(context, builder, kind, array, place)
                pointer = builder.bitcast(start, vector(kind.dtype.bitwidth, _LANES).as_pointer())
                found.append(builder.sext(builder.load(pointer, align=1), vector(32, _LANES)))
            return found

        half = vector(32, _LANES // 2)
        alternate = [half(list(range(start, _LANES, 2))) for start in (0, 1)]
        sums = [cgutils.alloca_once_value(builder, half(None)) for _ in range(_ROWS * _COLUMNS)]
        shape = context.make_array(inputs)(context, builder, arguments[0]).shape
        size = builder.extract_value(shape, 1)
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(_LANES)) as (at, _):
            pairs = product(loaded(0, _ROWS, at), loaded(1, _COLUMNS, at))
            for total, pair in zip(sums, pairs, strict=True):
                terms = builder.mul(*pair)
                added = builder.add(*[builder.shuffle_vector(terms, terms, n) for n in alternate])
                builder.store(builder.add(builder.load(total), added), total)
        name, kind = (
            f"llvm.vector.reduce.add.v{half.count}i32",
            ir.FunctionType(half.element, [half]),
        )
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        totals = [builder.call(add_up, [builder.load(total)]) for total in sums]
        return context.make_tuple(builder, signature.return_type, totals)

    return types.UniTuple(types.int32, _ROWS * _COLUMNS)(inputs, weights, row, column), code
