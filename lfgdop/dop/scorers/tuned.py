"""The scorer with a pretrained encoder, as a bag keeps it. Only scoring needs PyTorch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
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

    # One sentence alone takes nearly twice as long, waiting for the weights to come from memory.
    batch_size = 256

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
        from lfgdop.encoders import Pretrained, best_device, torch

        scales = {
            n.removesuffix(_SCALES): s for n, s in self.tensors.items() if n.endswith(_SCALES)
        }
        tensors = {
            name: torch.from_numpy(array * scales[name] if name in scales else array)
            for name, array in self.tensors.items()
            if not name.endswith(_SCALES)
        }
        # In bfloat16, a sentence's scores would depend on the sentences that come with it.
        return Pretrained.restore(tensors).to(best_device(), torch.float32)

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.outputs.word_labels | self.outputs.arc_labels

    def score(self, sentences: Iterable[Sequence[str]]) -> Iterator[SentenceScores]:
        plain = (list(map(normalize, words)) for words in sentences)
        while batch := list(islice(plain, self.batch_size)):
            for encoded in self.pretrained(batch, dtype=np.float32):
                yield SentenceScores(self.outputs, linear(encoded, self.vectors)[0])
