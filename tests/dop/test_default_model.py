"""The default model, with back-off and fitted weights, against a listing of its fragments."""

import math
from functools import cache
from itertools import product

import pytest

from lfgdop import formats
from lfgdop.dop.annotated.subtrees import NONE, Kind, Subtree
from lfgdop.dop.chart.parsing import Request, parse
from lfgdop.dop.cuts import Bond
from lfgdop.dop.listed import ListedModel
from lfgdop.dop.settings import Settings
from lfgdop.dop.sums.estimator import rule_symbols
from lfgdop.files import shipped

# As the manual gives them: the chance of expanding, less the cost of breaking a restriction.
CUT = {Bond.WORD: 0.7, Bond.PHRASE: 0.25, Bond.HEAD_CHAIN: 0.32, Bond.SISTER: 0.32, Bond.FIXED: 0}
SAME_FUNCTION = 0.9
SENTENCES = ["Kim sleeps", "Lee saw Kim", "the sailor blicked", "Kim sleep"]


@pytest.fixture(scope="module")
def parser():
    return ListedModel(formats.read_corpus([shipped("corpora/english-train.lfgbank")]), Settings())


def readings_of(parser, text, n):
    model, words = parser.parser.model, tuple(text.split())
    return model, parse(model, words, parser.parser.scores(words), Request(n, by_structure=True))


def chance_of_cut(bond, mother, part):
    """A daughter is cut with her function or, less often, as a bare category."""
    cut = CUT[bond]
    if part == Kind.ANNOTATED:
        return cut * SAME_FUNCTION
    if part == Kind.NODE and mother == Kind.TOP:
        return 0.0
    if part == Kind.NODE:
        return cut * (1 - SAME_FUNCTION) / (1 - cut * SAME_FUNCTION)
    return cut


def summed_by_listing(model, tree):
    """List each fragment at each step, and count it in the corpus one subtree at a time."""
    subtrees, weighed = model.corpus().subtrees, tree.among.alone(tree.number)
    corpus = [Subtree(*row) for row in subtrees.table.tolist()]
    kinds, steps = subtrees.symbol_kinds.tolist(), weighed.steps
    symbols = rule_symbols(model.compiled.reduction.rules[steps["rule"]])[0].tolist()
    lexemes = weighed.leaves.entries["lexeme"][steps["entry"]]
    leaves = [model.lexicon.lexemes["leaf"][n] if n != NONE else None for n in lexemes]
    parts = [[n for n in pair if n != NONE] for pair in steps[["head", "sister"]].tolist()]

    @cache
    def fragments(step):
        """Each is a step with, for each part, a fragment or else the frontier step."""
        return [(step, own) for own in product(*([n, *fragments(n)] for n in parts[step]))]

    @cache
    def chance(fragment, number):
        (step, below), subtree = fragment, corpus[number]
        theirs = [(subtree.head, subtree.head_bond), (subtree.sister, subtree.sister_bond)]
        theirs = [each for each in theirs if each[0] != NONE]
        if subtree.symbol != symbols[step] or len(theirs) != len(below):
            return 0.0
        found = float(bool(below) or subtree.leaf == leaves[step])
        for own, (part, bond) in zip(below, theirs, strict=True):
            cut = chance_of_cut(bond, kinds[subtree.symbol], kinds[corpus[part].symbol])
            if type(own) is int:
                found *= cut * (symbols[own] == corpus[part].symbol)
            else:
                found *= (1 - cut) * chance(own, part)
        return found

    def frontier(fragment):
        return [n for own in fragment[1] for n in ([own] if type(own) is int else frontier(own))]

    @cache
    def summed(step):
        if not parts[step]:
            return math.exp(steps["score"][step])  # The smoothed lexicon's.
        counts = {n: subtrees.counts[n] for n, s in enumerate(corpus) if s.symbol == symbols[step]}
        return sum(
            sum(count * chance(each, n) for n, count in counts.items())
            * math.prod(map(summed, frontier(each)))
            for each in fragments(step)
        ) / sum(counts.values())

    return summed(len(steps) - 1)


@pytest.mark.parametrize("text", SENTENCES)
def test_the_sum_over_derivations_is_that_of_the_listed_fragments(parser, text):
    model, found = readings_of(parser, text, 3)
    trees = [each.tree for each in found.readings[:3]]
    seen = [each for each in trees if NONE not in each.among.edges(each.number)["rule"]]
    assert seen
    for tree in seen[:2]:
        listed = math.log(summed_by_listing(model, tree))
        assert tree.among.sums[tree.number] == pytest.approx(listed, abs=1e-6)


def test_the_odds_of_two_readings_are_the_product_of_their_factors(parser):
    model, found = readings_of(parser, "Lee saw the sailor with the telescope .", 2)
    first, second = found.readings[:2]
    assert model.powers.fragments < 1
    odds = (first.tree.factors - second.tree.factors) @ model.powers
    assert first.preds_weight - second.preds_weight == pytest.approx(odds)
    assert sum(math.exp(each.preds_weight - found.total) for each in found.readings) < 1
