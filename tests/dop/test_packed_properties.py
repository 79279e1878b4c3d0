"""The packed form against brute force, on seeded random corpora and settings."""

import os
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest
from dop import brute_force
from dop.constructions import corpus_of, random_sentence, random_settings, random_tree

from lfgdop.analysis import Analysis, Options, Result, Sentence
from lfgdop.dop.packed.candidates import weigh_trees
from lfgdop.dop.packed.forest import Forest, best_trees
from lfgdop.dop.packed.masses import part_weights
from lfgdop.dop.packed.model import PackedModel
from lfgdop.dop.packed.pruning import Beams, prune
from lfgdop.dop.packed.subtrees import NONE, Kind, Row
from lfgdop.dop.packed.weighing import outside_pass
from lfgdop.lfg import governable_functions, identity, violations

SEEDS = range(int(os.environ.get("LFGDOP_SEEDS", "80")))
EVERYTHING = Options(n_best=None, exact=True)


def draw(seed, **fixed):
    """Any packed settings, a corpus, and a sentence of up to three words."""
    random = Random(seed)
    settings = replace(random_settings(random), features="words", discard=(), tagger=seed % 4 == 0)
    restrictions = tuple({*settings.restrictions, "lexical-predicates", *fixed.pop("on", ())})
    settings = replace(settings, restrictions=restrictions, **fixed)
    while True:
        corpus = corpus_of(*[random_tree(random) for _ in range(3)])
        if len(words := random_sentence(random, corpus)) <= 3:
            return corpus, settings, words


def probabilities(result):
    return {identity(each.representation): each.probability for each in result.analyses}


@pytest.mark.parametrize("seed", SEEDS)
def test_probabilities_and_derivations_are_those_of_the_listed_fragments(seed):
    estimator = ["bag", "root", "discounted"][seed % 3]
    corpus, settings, words = draw(seed, on=["sisters"], backoff="none", estimator=estimator)
    if "XCOMP" in governable_functions(corpus):
        # Here the five rules would keep a control identity even in fragments without its verb.
        settings = replace(settings, restrictions=(*settings.restrictions, "head-chains"))
    bag, model = brute_force.Bag(corpus, settings), PackedModel.of(corpus, settings)
    expected = bag.parse(words, most=50_000)
    total = sum(found.weight for found in expected.values())
    result = model.parse(Sentence("s", words), replace(EVERYTHING, objective="derivation"))
    assert model.engine.compiled.tokens == bag.tokens
    assert probabilities(result) == pytest.approx(
        {key: found.weight / total for key, found in expected.items()}
    )
    for analysis in result.analyses:
        best = expected[identity(analysis.representation)].best[0] / total
        assert analysis.details["derivation_probability"] == pytest.approx(best)
    for analysis in model.parse(
        Sentence("s", words), replace(EVERYTHING, objective="shortest")
    ).analyses:
        found = expected[identity(analysis.representation)]
        assert analysis.details["shortest_derivation"] == found.shortest


def summed_by_recursion(model, pruned, edges):
    """One tree's sum over derivations, straight from the uncompiled corpus and the definition."""
    engine, archive = model.engine, model.source.subtrees()[0]
    settings, forest = engine.settings, pruned.forest
    rows = [Row(*row) for row in archive.rows.tolist()]
    edge_of = {forest.parent[edge]: edge for edge in edges}
    damped = settings.estimator == "damped"

    def weights(row, part, bond):
        return part_weights(bond, archive.kinds[row], archive.kinds[part], settings)

    @cache
    def fragments(row, room, item):
        """The weight of the row's fragments that fit the item; with no item, of all of them."""
        here, room = rows[row], room - (archive.kinds[row] == Kind.NODE)
        edge = edge_of.get(item)
        if room < 0:
            return 0.0
        if item is not None and (here.leaf != NONE or forest.head[edge] < 0):
            label = forest.label[edge]
            lexeme = pruned.leaves.lexeme[label] if forest.head[edge] < 0 else -1
            if here.leaf == NONE or lexeme < 0:
                return 0.0
            word = engine.compiled.lexemes.keys[lexeme][:0:-1]
            return float(archive.leaves[here.leaf][::2] == (word, pruned.leaves.entry[label]))
        product = 1.0
        parts = (None, None) if item is None else (forest.head[edge], forest.sister[edge])
        for part, bond, below in zip(here[1:4:2], here[2:5:2], parts, strict=True):
            if below is not None and symbol_of(below) != (
                archive.symbols[rows[part].symbol] if part >= 0 else None
            ):
                return 0.0
            if part >= 0:
                cut, keep = weights(row, part, bond)
                product *= cut * (1 if below is None else total(below)) + keep * fragments(
                    part, room, below
                )
        return product

    def symbol_of(item):
        return engine.symbols[pruned.items[item, 0]] if item >= 0 else None

    def room_of(row):
        return (settings.max_depth or 99) - (archive.kinds[row] == Kind.STATE)

    @cache
    def total(item):
        edge, symbol = edge_of[item], symbol_of(item)
        if forest.head[edge] < 0:
            return pruned.leaves.words.probability[forest.label[edge]]
        if symbol.kind == Kind.TOP and not damped:
            return total(forest.head[edge])
        own = [n for n, row in enumerate(rows) if archive.symbols[row.symbol] == symbol]
        mass = np.array([fragments(n, room_of(n), None) for n in own])
        fitting = np.array([fragments(n, room_of(n), item) for n in own])
        counts = archive.counts[own] * (mass > 0)
        if not counts.any():
            return 0.0
        if damped:
            return (counts * fitting / mass.clip(1e-300)).sum() / counts.sum()
        rivals = np.flatnonzero(archive.roots(settings)) if settings.estimator == "bag" else own
        return (
            counts
            @ fitting
            / sum(archive.counts[n] * fragments(n, room_of(n), None) for n in rivals)
        )

    return total(forest.parent[edges[0]])


def whole_forest(model, words):
    return prune(model.engine, words, model.engine.factors(words), Beams())


@pytest.mark.parametrize("seed", SEEDS)
def test_each_tree_weighs_the_sum_of_its_derivations(seed):
    corpus, settings, words = draw(seed)
    model = PackedModel.of(corpus, settings)
    words = words if whole_forest(model, words) else corpus[0].words
    pruned = whole_forest(model, words)
    edges, ends = best_trees(pruned.forest, np.zeros(len(pruned.scores)), 6, len(pruned.items))
    found = weigh_trees(model.engine, pruned, edges, np.zeros(len(pruned.scores)))
    expected = [summed_by_recursion(model, pruned, tree) for tree in np.split(edges, ends[:-1])]
    assert np.exp(found) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_posteriors_are_the_shares_of_the_trees_with_each_edge(seed):
    corpus, settings, _ = draw(seed, backoff="all")
    model = PackedModel.of(corpus, settings)
    engine, pruned = model.engine, whole_forest(model, min((c.words for c in corpus), key=len)[:3])
    pruned = pruned or whole_forest(model, corpus[0].words)
    forest, symbols, rows = pruned.forest, pruned.items[:, 0], engine.grammar.rows
    chart = engine.weigh(forest, pruned.scores, pruned.leaves.words, symbols)
    posterior = outside_pass(rows, forest, rows.total[symbols], chart)
    for edge in Random(seed).choices(range(len(posterior)), k=8):
        scores = pruned.scores.copy()
        scores[edge] = -np.inf
        without = engine.weigh(forest, scores, pruned.leaves.words, symbols)
        left = without.alive[-1] * np.exp(without.log_sum[-2] - chart.log_sum[-2])
        assert posterior[edge] == pytest.approx(1 - left, abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_rank_agrees_with_an_exact_parse(seed):
    corpus, settings, words = draw(seed)
    model = PackedModel.of(corpus, settings)
    parsed = model.parse(Sentence("s", words), EVERYTHING)
    governable = governable_functions(corpus)
    assert not any(next(violations(a.representation, governable), None) for a in parsed.analyses)
    if not (parsed.exact and parsed.analyses):
        assert parsed.explanation or "fragments" in parsed.analyses[0].relaxed
        return
    assert sum(each.probability for each in parsed.analyses) == pytest.approx(1)
    chosen = parsed.analyses[:4]
    given = [Analysis(replace(each.representation, credits=())) for each in chosen[::-1]]
    ranked = model.rank(Result("s", words, tuple(given)), EVERYTHING)
    total = sum(each.probability for each in chosen)
    expected = {identity(each.representation): each.probability / total for each in chosen}
    assert probabilities(ranked) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS[:30])
def test_signatures_drop_no_valid_analysis(seed):
    corpus, settings, words = draw(seed, backoff="words")
    model = PackedModel.of(corpus, settings)
    words = words if whole_forest(model, words) else corpus[0].words
    factors, found = model.engine.factors(words), []
    for beams in (Beams(), Beams(unsound=True)):
        readings, _ = model._search(words, factors, beams, None, False, [])
        found.append({identity(each.representation) for each in readings})
    assert found[0] == found[1]


def test_best_trees_come_in_order_without_repeats():
    parent, head, sister = np.array(
        [[0, 0, 1, 1, 2, 2], [-1, -1, -1, -1, 0, 1], [-1, -1, -1, -1, 1, -1]], np.int32
    )
    scores = np.array([0.0, -1.0, -0.25, -2.0, 0.0, -0.5])
    edges, ends = best_trees(Forest(parent, head, sister, parent), scores, 10, 3)
    totals = [scores[tree].sum() for tree in np.split(edges, ends[:-1])]
    assert totals == [-0.25, -0.75, -1.25, -2.0, -2.5, -3.0]
