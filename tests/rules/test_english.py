"""The shipped grammar and corpus, and the packed chart at scale."""

import pytest

from lfgdop.analysis import Options, Sentence
from lfgdop.files import shipped
from lfgdop.formats import read_corpus
from lfgdop.lfg import canonical, governable_functions, identity, violations

CATALAN = [1, 2, 5, 14, 42, 132, 429, 1430, 4862]


@pytest.fixture(scope="module")
def corpus():
    return read_corpus([shipped(f"corpora/english-{part}.lfgbank") for part in ("train", "dev")])


def test_the_grammar_gives_each_corpus_analysis(english, corpus):
    assert len({entry.words for entry in corpus}) == len(corpus) >= 300
    governable = governable_functions(corpus)
    sentences = [Sentence(entry.id, entry.words) for entry in corpus]
    results = english.parser.parse(sentences, Options(n_best=None))
    for entry, result in zip(corpus, results, strict=True):
        readings = {identity(a.representation): a.representation for a in result.analyses}
        assert len(readings) == len(result.analyses), entry.id
        assert canonical(readings[identity(entry)]).credits == canonical(entry).credits
        assert not [v for reading in readings.values() for v in violations(reading, governable)]


def test_attachments_are_counted_without_being_listed(english):
    for phrases, count in [*enumerate(CATALAN), (16, 129_644_790)]:
        result = english.result("Kim saw the man" + " in the park" * phrases, n_best=2)
        assert result.details["optimal"] == count
        assert result.details.get("complete", True) == (count <= 2)
        assert len(result.analyses) == min(count, 2)


def test_each_listed_analysis_is_different(english):
    readings = english.readings("Kim saw the man" + " in the park" * 4)
    assert len(set(map(identity, readings))) == len(readings) == 42


def test_limits_give_an_error_for_that_sentence(english):
    assert "ask for fewer" in english.result("Kim saw the man" + " in the park" * 11).error
    assert "over the limit" in english.result("Kim " * 251).error
