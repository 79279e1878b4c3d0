"""The scorer with a pretrained encoder, as a bag keeps it. Only scoring needs PyTorch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers.layers import Matrix, linear
from lfgdop.dop.scorers.outputs import Outputs, SentenceScores
from lfgdop.text import normalize

if TYPE_CHECKING:
    from lfgdop.encoders import Pretrained

_LEAST_QUANTISED = 500_000
_SCALES = " scales"


@dataclass
class TunedEncoder:
    encoder: str
    tensors: dict[str, Array]
    """`Pretrained.stored`. A large matrix has a byte for each weight, and a scale for each row."""
    vectors: Matrix
    """[the encoder's size + 1, 6H]"""
    outputs: Outputs

    @staticmethod
    def tensors_of(pretrained: Pretrained) -> dict[str, Array]:
        tensors = {}
        for name, tensor in pretrained.stored().items():
            tensors[name] = array = (
                tensor.float() if tensor.is_floating_point() else tensor
            ).numpy()
            if tensor.is_floating_point() and array.ndim == 2 and array.size >= _LEAST_QUANTISED:
                scales = tensors[name + _SCALES] = abs(array).max(1, keepdims=True).clip(1e-9) / 127
                tensors[name] = np.rint(array / scales).astype(np.int8)
        return tensors

    @cached_property
    def pretrained(self) -> Pretrained:
        from lfgdop.encoders import Pretrained, best_device, fastest_type, torch

        device, tensors = best_device(), {}
        for name, array in self.tensors.items():
            if not name.endswith(_SCALES):
                scales = self.tensors.get(name + _SCALES)
                tensor = torch.from_numpy(array if scales is None else array * scales)
                tensors[name] = tensor.to(
                    fastest_type(device) if tensor.is_floating_point() else None
                )
        return Pretrained.restore(tensors).to(device)

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.outputs.word_labels | self.outputs.arc_labels

    def score(self, words: Sequence[str]) -> SentenceScores:
        """A batch would be faster, but in bfloat16 its sentences would sway each other's scores."""
        (encoded,) = self.pretrained([list(map(normalize, words))], dtype=np.float32)
        return SentenceScores(self.outputs, linear(encoded, self.vectors)[0])
