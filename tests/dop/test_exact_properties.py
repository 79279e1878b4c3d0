"""The composer against brute force, on seeded corpora under every combination of settings.

LFGDOP_SEEDS=2000 runs more seeds.
"""

import math
import os
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from dop import brute_force
from dop.constructions import random_corpus, random_sentence, random_settings

from lfgdop.dop.exact import ExactModel, estimators
from lfgdop.dop.settings import CHOICES
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.lfg import identity

SEEDS = range(int(os.environ.get("LFGDOP_SEEDS", "32")))


def back_off(words, corpus, settings):
    """Any word may be a plural NP or a verb."""
    entries = ["[NP {0} (^ PRED)='{0}' (^ NUM)=pl]", "[V {0} (^ PRED)='{0}<SUBJ,OBJ>']"]
    words = [] if settings.backoff == "none" else dict.fromkeys(words)
    found = [parse_fragment(entry.format(word)) for word in words for entry in entries]
    tags = {leaf.cat for each in corpus for leaf in each.cstructure.leaves()}
    return [(entry, 0.01) for entry in found if entry.cstructure.cat in tags]


def draw(seed):
    """A case that brute force can manage. Seven in eight are ambiguous, and one is anything."""
    random = Random(seed)
    while True:
        corpus = random_corpus(random)
        settings = replace(random_settings(random), estimator=CHOICES["estimator"][seed % 4])
        if ExactModel(corpus, settings).tokens > (150 if settings.backoff == "all" else 1000):
            continue
        bag, words = brute_force.Bag(corpus, settings), random_sentence(random, corpus)
        try:
            expected = bag.parse(words, back_off(words, corpus, settings), most=2000)
        except brute_force.TooMany:
            continue
        if len(expected) > 1 or seed % 8 == seed // 8 % 8:
            return corpus, settings, words, bag, expected


def weights(readings):
    return {identity(each.representation): math.exp(each.weight) for each in readings}


def tree_of(key):
    nodes, _ = key
    return tuple((cat, daughters, word) for cat, _, daughters, word in nodes)


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


def check_bag(model, bag, random):
    counts, chances = Counter(), Counter()
    for each in bag.types.values():
        if each.count:
            counts[identity(brute_force.shown(each.fragment))] += each.count
            chances[identity(brute_force.shown(each.fragment))] += each.probability
    depth, listed = model.fragments(10_000)
    assert (depth, model.tokens, model.types) == (None, bag.tokens, len(counts))
    assert {identity(use.fragment): use.count for use in listed} == counts
    assert {identity(use.fragment): use.probability for use in listed} == close(chances)
    for use in random.sample(listed, min(8, len(listed))):
        assert model.look_up(use.fragment).count == use.count


def check_derivations(readings, expected):
    for reading in readings:
        found, derived = reading.derivations, expected[identity(reading.representation)]
        assert (found.count(), found.shortest()) == (derived.count, derived.shortest)
        assert math.exp(found.likeliest()) == close(derived.best[0])
    for reading in readings[:3]:
        found, derived = reading.derivations, expected[identity(reading.representation)]
        assert [math.exp(weight) for weight, _ in found.best(False)] == close(list(derived.best))
        assert len(found.best(True)[0][1]) == derived.shortest


@pytest.mark.parametrize("seed", SEEDS)
def test_the_composer_agrees_with_brute_force(seed, monkeypatch):
    corpus, settings, words, bag, expected = draw(seed)
    sums = {key: derived.weight for key, derived in expected.items()}

    def borrowed(position, cat):
        entries = back_off([words[position]], corpus, settings)
        return [(entry, p, "borrowed") for entry, p in entries if entry.cstructure.cat == cat]

    for spelled in (100, 0) if settings.discard else (100,):
        monkeypatch.setattr(estimators, "MAX_SPELLED_ATOMS", spelled)
        model = ExactModel(corpus, settings)
        found = model.parse(words, None, borrowed)
        readings = list(found.readings)
        assert found.exact
        assert weights(readings) == close(sums)
        assert math.exp(found.total) == close(sum(sums.values()))
        assert all(a.weight > b.weight - 1e-9 for a, b in pairwise(readings))
        for each in readings:
            assert (
                bool(each.derivations.relaxed()) == expected[identity(each.representation)].relaxed
            )
        if spelled:
            check_bag(model, bag, Random(seed))
            check_derivations(readings, expected)
        chosen = [each.representation for each in readings[:2] + readings[-2:]]
        weighed = [model.weigh(each, borrowed, exact=True) for each in chosen]
        assert weights(weighed) == close({identity(each): sums[identity(each)] for each in chosen})
        # Given trees, it finds every reading that has one of them, and no other.
        trees = {tree_of(identity(each)) for each in chosen[:2]}
        given = model.parse(words, chosen[:2], borrowed, exact=True)
        assert weights(given.readings) == close(
            {key: weight for key, weight in sums.items() if tree_of(key) in trees}
        )
        pruned = weights(model.parse(words, None, borrowed, exact=False).readings)
        assert bool(pruned) == bool(sums)
        assert all(weight <= sums[key] * (1 + 1e-9) for key, weight in pruned.items())
