"""F-structures that the converter did not make."""

import pytest

from lfgdop import formats
from lfgdop.annotate import dependencies_of
from lfgdop.annotate.tokens import arcs_of
from lfgdop.lfg import Representation, SemanticForm


def arcs(words, *units):
    return list(dependencies_of(Representation(tuple(words.split()), None, units)))


def test_a_preposition_with_a_semantic_form_becomes_a_case_marker():
    assert arcs(
        "sat on ice",
        {"PRED": SemanticForm("sit", 0), "VTYPE": "main", "ADJUNCT": (1,)},
        {"PRED": SemanticForm("on", 1, ("OBJ",)), "PTYPE": "sem", "OBJ": 2},
        {"PRED": SemanticForm("ice", 2), "NUM": "sg"},
    ) == [(0, "root"), (3, "case"), (1, "obl")]


@pytest.mark.parametrize("root", [{"$": (1, 2)}, {"FIRST": 1, "REST": 3}])
def test_fragments_get_one_root(root):
    pieces = [{"PRED": SemanticForm("tea", 0)}, {"PRED": SemanticForm("ice", 2)}, {"FIRST": 2}]
    found = arcs("tea , ice", root, *pieces)
    assert [arc.head for arc in found] == [0, 3, 1]


def test_every_xle_analysis_gives_a_tree(data):
    corpus = formats.read_corpus(data / "xle" / "norwegian")
    assert corpus
    for representation in corpus:
        heads = [arc.head - 1 for arc in dependencies_of(representation)]
        assert len(arcs_of(heads).order) == len(representation.words)
