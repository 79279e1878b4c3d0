import random

import numpy as np
import pytest

from lfgdop.dop.scorers import RARE, Example, outputs
from lfgdop.dop.scorers.layers import NO_LABEL, arc_scores, bilstm, embed, linear, log_softmax
from lfgdop.dop.scorers.training import Plan, Trainer, train_network


@pytest.fixture(scope="module")
def network(toy):
    return train_network(toy).scorer


def best(scorer, words):
    scores = scorer.score(words)
    heads = scores.heads.argmax(1)
    functions = scores.arcs(np.arange(len(words)), heads)["function"].argmax(1)
    return heads.tolist(), [scorer.labels["function"][n] for n in functions]


def test_it_learns_from_the_inside_of_words(network):
    assert best(network, ["wugum", "blickt", "daxus"]) == ([1, 1, 1], ["OBJ", "ROOT", "SUBJ"])
    assert best(network, ["wugus", "the", "daxum", "blickt"])[1] == ["SUBJ", "SPEC", "OBJ", "ROOT"]


@pytest.mark.parametrize("words", [["x"], ["", "\ud800", "猫", "a" * 500], ["dogus"] * 150])
def test_scores_are_log_probabilities(network, words):
    scores = network.score(words)
    arcs = scores.arcs(np.array([0, 0]), np.array([0, len(words) - 1]))
    assert scores.heads.shape == (len(words), len(words))
    for kind, own in {"heads": scores.heads, **scores.words, **arcs}.items():
        assert np.exp(own).sum(1) == pytest.approx(1, abs=1e-4)
        assert kind == "heads" or own.shape[1] == len(network.labels[kind])


def test_a_corpus_always_gives_the_same_network(toy):
    first, second = (train_network(toy[:5]).scorer for _ in range(2))
    assert (first.embeddings == second.embeddings).all()
    assert (first.vectors.weights == second.vectors.weights).all()


def test_one_word_with_no_labels_is_corpus_enough():
    scores = train_network([Example(("yes",), [0], {}, {})]).scorer.score(["no", "no"])
    assert np.isfinite(scores.heads).all()


def test_rare_labels_are_pooled_and_missing_ones_are_not_learned(toy, monkeypatch):
    monkeypatch.setattr(outputs, "MOST_LABELS", 1)
    layers = outputs.Outputs.untrained(toy, 4, np.random.default_rng(0))
    assert layers.word_labels == {"category": ["N", RARE], "tag": [RARE]}
    targets = layers.targets(toy[:1])
    assert targets[:, 1].tolist() == [c != "N" for c in toy[0].word_labels["category"]]
    assert set(targets[:, 2]) == {NO_LABEL}


def test_labels_that_were_only_memorised_are_not_trusted(toy):
    rng = random.Random(0)
    noisy = [
        e._replace(word_labels=e.word_labels | {"coin": rng.choices("HT", k=len(e.words))})
        for e in toy
    ]
    temperatures = train_network(
        noisy, Plan(32, 60, learning_rate=0.01)
    ).scorer.outputs.temperatures
    assert temperatures["coin"] > 2 > temperatures["category"]


def test_gradients_agree_with_finite_differences(toy):
    rng = np.random.default_rng(0)
    trainer = Trainer(toy[:3], Plan(width=8), rng)
    net, lengths = trainer.network, trainer.lengths
    assert len(set(lengths)) > 1
    net.embeddings *= 10
    rows = np.arange(lengths.max())[:, None]
    rows = np.where(rows < lengths, trainer.starts + rows, -1).ravel()
    features, targets = trainer.features[trainer.tokens[rows]], trainer.targets[rows]
    masks = [rng.random((len(rows), width), np.float32) + 0.5 for width in (8, 16, 16, 16)]

    def loss():
        """Through the scores that a parser gets, a sentence at a time."""
        vectors, _ = net.encode(features, lengths, None, masks)
        lower, _ = bilstm(embed(features, net.embeddings) * masks[0], lengths, net.lower)
        guess = linear(lower * masks[1], net.attention.vectors)[0][:, :12]
        guesses = log_softmax(arc_scores(guess, lengths, net.attention.distances)[0])
        total = 0.0
        for b, n in enumerate(lengths):
            heads, category, _, function = targets[b::3][:n].T
            scores, words = outputs.SentenceScores(net.outputs, vectors[b::3][:n]), np.arange(n)
            total -= float(
                scores.heads[words, heads].sum()
                + guesses[b, words, heads].sum() / 2
                + scores.words["category"][words, category].sum() * outputs.WORD_WEIGHT
                + scores.arcs(words, heads)["function"][words, function].sum()
            )
        return total

    vectors, backward = net.encode(features, lengths, targets[:, 0], masks)
    by_embedded = backward(net.outputs.backward(vectors, lengths, targets))
    by_embeddings = np.zeros_like(net.embeddings)
    np.add.at(by_embeddings, features, by_embedded[:, None])
    by_embeddings[0] = 0
    pairs = [(each.matrix.weights, each.matrix.gradient) for _, each in trainer.optimisers]
    for weights, gradient in [*pairs, (net.embeddings, by_embeddings)]:
        norm = np.linalg.norm(gradient)
        step = 1e-3 * gradient / norm
        weights += step
        above = loss()
        weights -= 2 * step
        below = loss()
        weights += step
        assert (above - below) / 2e-3 == pytest.approx(norm, rel=0.02, abs=2e-3)
