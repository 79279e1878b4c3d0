"""Constructions that only the shipped corpus of constructions shows, learnt from a part of it."""

import pytest

from lfgdop import formats
from lfgdop.analysis import Sentence
from lfgdop.dop.listed import ListedModel
from lfgdop.dop.settings import Settings
from lfgdop.files import shipped

KINDS = ("coordination-gapping", "auxiliaries-modal")


@pytest.fixture(scope="module")
def model():
    files = [shipped(f"corpora/constructions/{kind.partition('-')[0]}.conllu") for kind in KINDS]
    corpus = [each for each in formats.read_corpus(files) if each.id.startswith(KINDS)]
    return ListedModel(corpus, Settings.of(tagger=False))


def parse(model, text):
    return model.parse(Sentence("s", tuple(text.split())))


@pytest.mark.parametrize("verb", ["bought", "liked"])
def test_a_gapped_conjunct_gets_the_verb_of_the_first(model, verb):
    found = parse(model, f"Anna {verb} onions and Tom apples .")
    first, second = sorted(found["$"], key=lambda conjunct: conjunct["SUBJ PRED"].word)
    assert first["PRED"] == second["PRED"] and second["TNS-ASP TENSE"] == "past"
    assert (second["SUBJ PRED"].lemma, second["OBJ PRED"].lemma) == ("Tom", "apple")


def test_had_better_is_a_modal(model):
    found = parse(model, "They had better go .")
    assert (str(found["PRED"]), found["MWE-FORM"]) == ("had<XCOMP>SUBJ", "better")
    assert "TNS-ASP PERF" not in found
