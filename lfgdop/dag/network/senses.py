"""Word senses from the corpus's nearest examples.

A corpus has too few uses of most senses for a network to learn them. So each use of an ambiguous
label is kept, as its word's pretrained vector, and votes for its sense where a word is like it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from lfgdop.dag.boxes import SENSE
from lfgdop.dag.corpus import Example
from lfgdop.dag.network.encoder import Encoder
from lfgdop.dag.network.tensors import Tables

_MOST_USES = 100
"""Of one sense."""
_SHARPNESS = 20.0
"""A vote is exp(this · the cosine)."""
_WEIGHT = 3.0
"""Of the votes beside the network, which is too sure of the senses that it was trained on."""
_LEAD = 8.0
"""Of a label's known senses over the others, which the network could only guess at."""


class _Use(NamedTuple):
    label: str
    sense: str
    example: int
    anchor: int


def _uses(examples: Sequence[Example]) -> Iterator[_Use]:
    """Those of the labels with several senses, in a run for each sense."""
    found: dict[str, dict[str, list[_Use]]] = defaultdict(lambda: defaultdict(list))
    for number, example in enumerate(examples):
        for vertex in example.dag:
            if (sense := vertex.tag(SENSE)) and vertex.label and vertex.anchor is not None:
                found[vertex.label][sense].append(_Use(vertex.label, sense, number, vertex.anchor))
    for senses in found.values():
        for uses in senses.values() if len(senses) > 1 else ():
            yield from uses[:_MOST_USES]


class Senses(nn.Module):
    vectors: Tensor

    @staticmethod
    def count(examples: Sequence[Example]) -> Tables:
        return {"uses": [use[:2] for use in _uses(examples)]}

    def __init__(self, tables: Tables) -> None:
        super().__init__()
        size = tables["pretrained size"] // 2
        # The first models kept no uses.
        uses = tables.get("uses", ()) if size else ()
        self.known = tables["senses"]
        self.rows: dict[str | None, dict[str, list[int]]] = {}
        for row, (label, sense) in enumerate(uses):
            self.rows.setdefault(label, {}).setdefault(sense, []).append(row)
        self.register_buffer("vectors", torch.zeros(len(uses), size).half(), persistent=bool(uses))

    def remember(
        self, examples: Sequence[Example], pretrained: Sequence[np.ndarray], encoder: Encoder
    ) -> None:
        for row, use in enumerate(_uses(examples)):
            word = torch.from_numpy(pretrained[use.example][use.anchor])
            self.vectors[row] = _direction(encoder.standardised(word))

    def votes(self, label: str | None, word: Tensor) -> dict[str, float]:
        """The log factor for each known sense of a label at a word."""
        votes = {}
        if label in self.rows:
            direction = _direction(word)
            for sense, rows in self.rows[label].items():
                likeness = _SHARPNESS * self.vectors[rows].float() @ direction
                votes[sense] = likeness.logsumexp(0).item()
        best = max(votes.values(), default=0.0)
        known = self.known.get(label, ()) if self.rows else ()
        return {sense: _LEAD + _WEIGHT * (votes.get(sense, best) - best) for sense in known}


def _direction(word: Tensor) -> Tensor:
    """That of the upper layers, which tell what a word does."""
    return normalize(word.chunk(2)[1].float(), dim=0)
