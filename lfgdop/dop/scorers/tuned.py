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
        from lfgdop.dop.scorers.quantised import in_bytes
        from lfgdop.encoders import Pretrained, best_device, torch

        arrays = {name: each for name, each in self.tensors.items() if not name.endswith(_SCALES)}
        large = {name: arrays.pop(name) for name in list(arrays) if name + _SCALES in self.tensors}
        # The large ones are blank at first, so that they need never be in floating point.
        blanks = {name: torch.zeros(()).expand(each.shape) for name, each in large.items()}
        pretrained = Pretrained.restore(
            blanks | {n: torch.from_numpy(a) for n, a in arrays.items()}
        )
        model, device = pretrained.model, best_device()
        for name, weights in large.items():
            (path, _, field), scales = name.rpartition("."), self.tensors[name + _SCALES]
            module = model.get_submodule(path)
            if device.type == "cpu" and (compact := in_bytes(module, weights, scales)):
                model.set_submodule(path, compact)
            else:
                getattr(module, field).data = torch.from_numpy(weights * scales)
        return pretrained.to(device, torch.float32 if device.type == "cpu" else None)

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.outputs.word_labels | self.outputs.arc_labels

    def score(self, words: Sequence[str]) -> SentenceScores:
        """One at a time, since in a batch, sentences would sway the last digits of each other's."""
        (encoded,) = self.pretrained([list(map(normalize, words))], dtype=np.float32)
        return SentenceScores(self.outputs, linear(encoded, self.vectors)[0])
