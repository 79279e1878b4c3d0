"""A verb that the corpus lacks borrows the frame that the converter would have given it."""

import pytest

from lfgdop.analysis import Options, Sentence
from lfgdop.annotate import Token, from_dependencies
from lfgdop.dop.listed import ListedModel
from lfgdop.dop.settings import Settings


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
