"""Fit the powers of the fragments and of the scorer's factors, and the calibration.

    python benchmarks/weights.py $DATA gum.db

It uses every other document of GUM dev. The powers make likeliest, among twenty readings, those
that are nearest to the gold one. They are printed at the temperature of dop/chart/model.py.
"""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import logsumexp

import lfgdop
from lfgdop.dop.chart import parsing
from lfgdop.dop.chart.candidates import Request
from lfgdop.dop.chart.model import LOST_PER_WORD, TEMPERATURE, Weights
from lfgdop.dop.chart.rank import Candidate, Ranker
from lfgdop.lfg.triples import triples

READINGS, NEVER = 20, -1e9


def factors(parser, ranker, gold):
    """For each reading, the log of each factor, its errors, and its log probability."""
    model, scores, wanted = parser.model, parser.scores(gold.words), Counter(triples(gold, True))
    found = parsing.parse(model, gold.words, scores, Request(READINGS, by_structure=True))
    for reading in islice(found.readings, READINGS):
        tree = reading.derivations.trees[0]
        edges = tree.among.forest[tree.among.trees.tree(tree.number)]
        logs = Candidate(ranker, reading.representation, scores).scorer_logs()
        logs["fragments"] = tree.among.sums[tree.number] + edges["backoff"].sum()
        own = Counter(triples(reading.representation, True))
        errors = (own - wanted).total() + (wanted - own).total()
        yield [logs[name] for name in Weights._fields], errors, reading.preds_weight - found.total


def fit_powers(sentences):
    logs = np.zeros((len(sentences), READINGS, len(Weights._fields)))
    listed, nearest = np.full((2, len(sentences), READINGS), NEVER)
    for number, readings in enumerate(sentences):
        own, errors, _ = map(np.array, zip(*readings, strict=True))
        logs[number, : len(own)], listed[number, : len(own)] = own - own[0], 0
        nearest[number, np.flatnonzero(errors == errors.min())] = 0

    def loss(powers):
        scores = logs @ powers
        lost = logsumexp(scores + listed, axis=1) - logsumexp(scores + nearest, axis=1)
        return lost.sum() + powers @ powers / 2

    return minimize(loss, np.zeros(logs.shape[2])).x


def fit_loss(sentences, lengths):
    """The loss for each word under which the first readings' being right is likeliest."""
    right = np.array([readings[0][1] == 0 for readings in sentences])
    logs = np.array([readings[0][2] for readings in sentences]) + LOST_PER_WORD * lengths

    def loss(lost):
        chances = np.exp(logs - lost * lengths).clip(1e-6, 1 - 1e-6)
        return -np.log(np.where(right, chances, 1 - chances)).sum()

    return minimize_scalar(loss, bounds=(0, 0.2)).x


def main(data, bag):
    parser, folder = lfgdop.load(bag), Path(data, "gum")
    dev = lfgdop.read_corpus(folder / "dev.conllu", folder / "dev.ptb")
    documents = set(list(dict.fromkeys(each.id.rsplit("-", 1)[0] for each in dev))[::2])
    golds = [g for g in dev if g.id.rsplit("-", 1)[0] in documents and 3 < len(g.words) <= 30]
    ranker = Ranker(parser.model)
    sentences = [list(factors(parser, ranker, gold)) for gold in golds]
    print(Weights(*(TEMPERATURE * fit_powers(sentences)).round(2).tolist()))
    lengths = np.array([len(gold.words) for gold in golds])
    print(f"LOST_PER_WORD = {fit_loss(sentences, lengths):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
