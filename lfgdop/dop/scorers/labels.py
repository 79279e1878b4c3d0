"""What both scorers do with labels: listing them, numbering them, and normalising their scores."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy import ndarray as Array

from lfgdop.dop.scorers import RARE

Labels = dict[str, list[str]]
"""By kind. In an output layer, the kinds' columns stand side by side in this order."""
MOST_LABELS = 600
NO_LABEL = -1
_DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25])
BUCKETS = 2 * len(_DISTANCES) + 1


def common_labels(sentences: Iterable[Mapping[str, list[str]]]) -> Labels:
    counts: dict[str, Counter[str]] = {}
    for sentence in sentences:
        for kind, labels in sentence.items():
            counts.setdefault(kind, Counter()).update(labels)
    for seen in counts.values():
        del seen[""], seen[RARE]
    return {
        kind: [*(label for label, _ in seen.most_common(MOST_LABELS)), RARE]
        for kind, seen in counts.items()
    }


def columns(labels: Labels) -> dict[str, slice]:
    ends = accumulate(map(len, labels.values()))
    return {
        kind: slice(end - len(labels[kind]), end) for kind, end in zip(labels, ends, strict=True)
    }


def numbered(
    labels: Labels, sentences: Sequence[Mapping[str, list[str]]], lengths: Sequence[int]
) -> Array:
    """[words of all the sentences, kinds]: each label's place in its kind, or `NO_LABEL`."""
    targets = np.empty((sum(lengths), len(labels)), np.int64)
    for column, (kind, names) in enumerate(labels.items()):
        numbers = {name: number for number, name in enumerate(names)} | {"": NO_LABEL}
        targets[:, column] = [
            numbers.get(label, len(names) - 1)
            for sentence, length in zip(sentences, lengths, strict=True)
            for label in sentence.get(kind) or [""] * length
        ]
    return targets


def distance_buckets(length: int) -> Array:
    """[dependent, head]: a number below `BUCKETS` for the arc's direction and rough length."""
    offsets = np.arange(length) - np.arange(length)[:, None]
    return len(_DISTANCES) + np.sign(offsets) * _DISTANCES.searchsorted(abs(offsets), "right")


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(-1, keepdims=True))
    return shifted
