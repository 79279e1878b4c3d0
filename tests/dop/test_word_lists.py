"""What the chart makes of the converter's frames and gaps."""

import pytest

from lfgdop.analysis import Options, Sentence
from lfgdop.annotate import Token, from_dependencies
from lfgdop.dop.chart.annotation import annotate
from lfgdop.dop.chart.assembly import assemble
from lfgdop.dop.chart.gaps import open_gaps
from lfgdop.dop.listed import ListedModel
from lfgdop.dop.settings import Settings
from lfgdop.lfg import governable_functions, identity


def sentence(verb):
    return from_dependencies(
        [
            Token("Kim", "Kim", "PROPN", "NNP", "_", 2, "nsubj"),
            Token(verb, verb, "VERB", "VBP", "VerbForm=Fin", 0, "root"),
            Token("Lee", "Lee", "PROPN", "NNP", "_", 2, "obj"),
            Token("to", "to", "PART", "TO", "_", 5, "mark"),
            Token("go", "go", "VERB", "VB", "VerbForm=Inf", 2, "xcomp"),
        ],
        id=verb,
    )


@pytest.fixture(scope="module")
def model():
    return ListedModel([sentence(verb) for verb in ("expect", "want", "urge")], Settings())


@pytest.mark.parametrize("verb", ["assume", "implore", "nudge", "promise"])
def test_control_and_raising_follow_the_lemma(model, verb):
    gold = sentence(verb)
    (result,) = model.parser.parse([Sentence("1", gold.words)], Options(n_best=1))
    found = result.analyses[0].representation
    clause = found.fstructure[found.root]
    assert clause["PRED"] == gold.fstructure[0]["PRED"]
    controller = "SUBJ" if verb == "promise" else "OBJ"
    assert found.fstructure[clause["XCOMP"]]["SUBJ"] == clause[controller]


def test_a_relative_clause_brings_its_own_unspoken_filler():
    tokens = [
        Token("tea", "tea", "NOUN", "NN", "_", 0, "root"),
        Token("Kim", "Kim", "PROPN", "NNP", "_", 3, "nsubj"),
        Token("poured", "pour", "VERB", "VBD", "VerbForm=Fin", 1, "acl:relcl"),
    ]
    gold = from_dependencies(tokens)
    gapped = open_gaps(gold, governable_functions([gold]))
    tree, _ = annotate(gapped.representation, gapped.traces)
    assert sum("'pro'" in node.annotation.notation() for node in tree) == 1
    entries = " ".join(part.notation() for node in tree for part in node.entry)
    assert "TOPIC" not in entries and "null" not in entries
    assert identity(assemble(tree, gold.words, False)[0]) == identity(gold)
