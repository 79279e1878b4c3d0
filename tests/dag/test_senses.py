"""The corpus's nearest use of a word decides its sense."""

import numpy as np
import torch

from lfgdop.analysis import Sentence
from lfgdop.dag.boxes import SENSE
from lfgdop.dag.corpus import Example
from lfgdop.dag.graph import NODE, Vertex
from lfgdop.dag.network.encoder import Encoder
from lfgdop.dag.network.senses import Senses
from lfgdop.dag.settings import Settings

RIVER, MONEY = np.eye(4, dtype=np.float32)[2:]
TABLES = {
    "inputs": {},
    "vectors": [],
    "vector size": 0,
    "pretrained size": 4,
    "senses": {"bank": {"n.01": 1, "n.02": 5}},
}


def test_one_use_that_is_near_outvotes_many_that_are_not():
    uses = [("n.01", RIVER), *[("n.02", MONEY)] * 5]
    examples = [
        Example(Sentence("", ("bank",)), (Vertex(NODE, "bank", tags=((SENSE, sense),), anchor=0),))
        for sense, _ in uses
    ]
    senses = Senses(TABLES | Senses.count(examples))
    senses.remember(examples, [vector[None] for _, vector in uses], Encoder(Settings(), TABLES))
    for word, wanted in (RIVER + MONEY / 2, "n.01"), (RIVER + MONEY, "n.02"):
        votes = senses.votes("bank", torch.from_numpy(word))
        assert max(votes, key=votes.get) == wanted
    assert senses.votes("boat", torch.from_numpy(RIVER)) == {}


def test_a_model_that_kept_no_uses_needs_no_vectors_for_them():
    assert not Senses(TABLES).state_dict()


def test_a_small_corpus_is_seen_more_often_and_regularised_more():
    small, large = (Settings().scheduled(words) for words in (30_000, 180_000))
    assert (small.epochs, large.epochs) == (40, 20)
    assert small.dropout > large.dropout == Settings().dropout
    assert small.weight_decay > large.weight_decay == 0
