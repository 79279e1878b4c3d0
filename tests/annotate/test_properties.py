"""Seeded random input: any treebank converts soundly, and any f-structure gives a tree."""

import random
from itertools import pairwise

import pytest

from lfgdop.analysis import Result
from lfgdop.annotate import Token, dependencies_of, from_dependencies, from_tree, tokens_of
from lfgdop.annotate.punctuation import projective, punctuation_heads
from lfgdop.annotate.tables import table
from lfgdop.annotate.tokens import arcs_of
from lfgdop.lfg import Node, Representation, SemanticForm, make_set

UD = table("ud")
RELATIONS = [*UD["functions"], *UD["markers"], "nsubj:outer", "aux:pass", "acl:relcl", "acl:relcl"]
RELATIONS += ["conj", "cop", "punct", "nsubj", "xcomp", "case", "aux", "obl", "orphan", "flat"] * 5
FEATS = ["_", "PronType=Rel", "PronType=Int", "Case=Acc", "Voice=Pass", "Number=Sing|Tense=Past"]
FEATS += ["VerbForm=Fin", "VerbForm=Inf", "Number=Plur", "PronType=Prs"]
WORDS = ["be", "it", "and", "tell", "seem", "on", "rely", ",", "pro", "easy", "there"]
WORDS += ["must", "must", "that", "than", "put", "?"]
PHRASES = ["S", "VP", "NP", "PP", "SBAR", "WHNP", "ADJP", "UCP", "PRN", "CONJP", "SQ"]
TAGS = ["NN", "VBZ", "VBN", "VB", "MD", "TO", "IN", "CC", ",", "JJ", "EX", "POS", "WDT", "DT"]


def random_tree(rng, leaves, label):
    if len(leaves) == 1 and rng.random() < 0.6:
        return leaves[0]
    cuts = sorted({0, len(leaves), *rng.choices(range(len(leaves)), k=3)})
    daughters = (random_tree(rng, leaves[a:b], label) for a, b in pairwise(cuts))
    return Node(label(), 0, tuple(daughters))


def assert_is_a_tree(representation):
    arcs = dependencies_of(representation)
    assert len(arcs_of([arc.head - 1 for arc in arcs]).order) == len(representation.words)
    assert all((arc.head == 0) == (arc.relation == "root") for arc in arcs)
    assert_marks_are_projective(arcs)


def assert_marks_are_projective(arcs):
    def line(word):
        return [word, *line(arcs[word - 1].head)] if word else []

    for mark, (head, relation) in enumerate(arcs, 1):
        if relation == "punct":
            between = range(min(head, mark) + 1, max(head, mark))
            assert all(head in line(word) for word in between)
            for word, (above, _) in enumerate(arcs, 1):
                over = min(word, above) < mark < max(word, above)
                assert not (over and (word in between or above in between))


@pytest.mark.parametrize("paired", [False, True])
def test_any_dependency_tree_converts(sound, paired, seeds=range(400)):
    for seed in seeds:
        rng = random.Random(seed)
        order = rng.sample(range(size := rng.randint(1, 12)), size)
        heads = {word: rng.choice(order[:n]) + 1 if n else 0 for n, word in enumerate(order)}
        tokens = [
            Token(
                form := rng.choice(WORDS),
                form,
                rng.choice([*UD["classes"], "_", *["VERB"] * 6, *["PROPN"] * 3]),
                rng.choice(TAGS) if seed % 2 else "_",
                rng.choice(FEATS),
                heads[word],
                rng.choice(RELATIONS) if heads[word] else "root",
                f"0:root|{rng.randint(0, size + 1)}:{rng.choice(['obj', 'nsubj', 'xcomp'])}",
            )
            for word in range(size)
        ]
        leaves = [Node(token.xpos, 0, (), token.form) for token in tokens]
        tree = random_tree(rng, leaves, lambda rng=rng: rng.choice(PHRASES)) if paired else None
        representation = from_dependencies(tokens, tree)
        sound(Result.of(representation))
        assert_is_a_tree(representation)


def test_any_bracketing_converts(sound, seeds=range(500)):
    for seed in seeds:
        rng = random.Random(seed)

        def label(rng=rng):
            tag = rng.choice(["", "", "-SBJ", "-PRD", "-ADV"])
            return rng.choice(PHRASES) + tag + rng.choice(["", "", "-1", "-2", "=1"])

        leaves = [
            Node(rng.choice(TAGS), 0, (), rng.choice(WORDS)) for _ in range(rng.randint(1, 9))
        ]
        for _ in range(rng.randint(0, 3)):
            trace = rng.choice(["*", "*T*", "*RNR*", "*EXP*", "0"]) + rng.choice(["", "-1", "-2"])
            empty = Node(label(), 0, (Node("-NONE-", 0, (), trace),))
            leaves.insert(rng.randint(0, len(leaves)), empty)
        representation = from_tree(random_tree(rng, leaves, label))
        sound(Result.of(representation))
        assert_is_a_tree(representation)


def test_any_fstructure_goes_back_to_a_tree(seeds=range(1000)):
    attributes = [
        *UD["relations"],
        "ADJUNCT",
        "FOCUS-INT",
        "REST",
        "CHECK",
        *["$", "PREDLINK", "OBJ"] * 6,
    ]
    atoms = [*UD["markers"].values(), "PTYPE", "VTYPE", "NTYPE", "PRON-FORM", "PRON-TYPE"]
    atoms.append("ELIDED")
    for seed in seeds:
        rng = random.Random(seed)
        words = tuple(rng.choices(WORDS, k=rng.randint(1, 7)))
        units = [{} for _ in range(rng.randint(0, 7))]
        for unit in units:
            if rng.random() < 0.7:
                anchor = rng.choice([None, *range(len(words))])
                unit["PRED"] = SemanticForm(rng.choice(WORDS), anchor)
            for attribute in rng.sample(attributes, 2):
                targets = rng.choices(range(len(units)), k=2)
                unit[attribute] = rng.choice([targets[0], make_set([*targets, "x"]), "x"])
            unit.update(
                {name: rng.choice([*WORDS, "copular", "modal"]) for name in rng.sample(atoms, 2)}
            )
        leaves = tuple(Node("X", rng.randrange(len(units) or 1), (), word) for word in words)
        tree = Node("S", 0, leaves) if units and rng.random() < 0.5 else None
        representation = Representation(words, tree, tuple(units))
        assert_is_a_tree(representation)
        assert tuple(token.form for token in tokens_of(representation)) == words


def test_a_stop_inside_a_quotation_leaves_the_closing_mark_its_head():
    words = ["say", '"', "stop", "or", "go", ".", '"']
    heads = {0: -1, 2: 0, 3: 4, 4: 2}
    assert projective(punctuation_heads(words, heads), heads) == {1: 2, 5: 2, 6: 2}
