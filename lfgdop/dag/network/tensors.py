"""Small tensor tools that the networks share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

Tables = dict[str, Any]
"""What a network learns from counting its corpus, such as vocabularies, in a form fit for JSON."""
Arrays = dict[str, Any]
"""One sentence as numbers, by name."""
Batch = dict[str, Tensor]
IMPOSSIBLE = -1e4
"""The logit of a masked choice. Unlike minus infinity, it gives no NaN in a gradient."""


def collate(items: Sequence[Mapping[str, Any]], device: torch.device) -> Batch:
    """Stack the arrays of each name, padding every axis with zeros. Integers become indices."""
    batch = {}
    for name in items[0]:
        arrays = [np.asarray(item[name]) for item in items]
        shape = map(max, zip(*[array.shape for array in arrays], strict=True))
        dtype = {"f": np.float32, "b": np.bool_}.get(arrays[0].dtype.kind, np.int64)
        stacked = np.zeros((len(arrays), *shape), dtype)
        for row, array in enumerate(arrays):
            corner: Any = (row, *map(slice, array.shape))
            stacked[corner] = array
        batch[name] = torch.from_numpy(stacked).to(device)
    return batch


def rows_at(rows: Tensor, places: Tensor) -> Tensor:
    """``rows[b, places[b, t]]`` for each b and t."""
    offsets = torch.arange(len(rows), device=rows.device)[:, None] * rows.shape[1]
    chosen = rows.flatten(0, 1).index_select(0, (places + offsets).flatten())
    return chosen.unflatten(0, places.shape)


def picked(scores: Tensor, choices: Tensor) -> Tensor:
    return scores.gather(-1, choices[..., None])[..., 0]


def best(scores: Tensor, count: int) -> list[list[tuple[float, int]]]:
    """For each row, the top (score, column) pairs that are not masked. There is at least one."""
    values, columns = scores.topk(min(count, scores.shape[-1]))
    return [
        [pair for pair in zip(*row, strict=True) if pair[0] > IMPOSSIBLE / 2]
        or [(row[0][0], row[1][0])]
        for row in zip(values.tolist(), columns.tolist(), strict=True)
    ]


class Pool:
    """Vectors that hypotheses share by number, so that a hypothesis is cheap to copy."""

    def __init__(self, first: Tensor) -> None:
        self._rows, self._size = first, len(first)

    def add(self, rows: Tensor) -> range:
        start, self._size = self._size, self._size + len(rows)
        if self._size > len(self._rows):
            self._rows = torch.cat([self._rows, rows.new_empty(self._size, rows.shape[1])])
        self._rows[start : self._size] = rows
        return range(start, self._size)

    def __getitem__(self, numbers: Sequence[int] | Tensor) -> Tensor:
        return self._rows[torch.as_tensor(numbers, device=self._rows.device)]
