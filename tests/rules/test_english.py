"""The shipped grammar and corpus, and the packed chart at scale."""

import pytest

from lfgdop.analysis import Options, Sentence
from lfgdop.files import shipped
from lfgdop.formats import read_corpus, settle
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


def test_coordinations_among_attachments_are_counted_without_being_listed(english):
    result = english.result("Kim saw the man" + " near dogs and cats" * 4, n_best=1)
    assert result.details["optimal"] == 612


def test_each_listed_analysis_is_different(english):
    readings = english.readings("Kim saw the man" + " in the park" * 4)
    assert len(set(map(identity, readings))) == len(readings) == 42


def test_the_best_analyses_are_those_that_score_highest(english):
    sentence = Sentence("1", tuple(("Kim saw the man" + " in the park" * 4).split()))

    def score(local):
        return local.head * local.dependent % 7 if local.function == "ADJUNCT" else 0

    def total(representation):
        units = representation.fstructure
        return sum(
            unit["PRED"].word * units[each]["PRED"].word % 7
            for unit in units
            for each in unit.get("ADJUNCT", ())
        )

    every = english.readings(" ".join(sentence.words))
    for k in (5, 100):
        best = [each.representation for each in english.parser.best(sentence, k, score).analyses]
        assert list(map(total, best)) == sorted(map(total, every), reverse=True)[:k]
    assert set(map(identity, best)) == set(map(identity, every))


def test_a_score_sees_each_word_and_daughter(english):
    seen = []
    english.parser.best(Sentence("1", ("dogs", "saw", "Kim")), 1, lambda a: seen.append(a) or 0)
    assert sorted((a.start, a.mother, a.word) for a in seen if a.word) == [
        *((0, "N", "dogs"), (1, "V[fin]", "saw"), (2, "NAME", "Kim"))
    ]
    assert ("VP[fin]", "V[fin]", "NP", "", "OBJ", 1, 2, 3, 1, 2) in seen


def test_constraints_filter_before_the_list_is_cut(english):
    text = "Kim saw the man with the telescope"
    for options in ({"require": ("ADJUNCT(man, with)",)}, {"forbid": ("ADJUNCT(saw, with)",)}):
        result = english.result(text, 1, **options)
        assert result.details == {"optimal": 1, "unoptimal": 0}
        units = result.analyses[0].representation.fstructure
        assert [unit["PRED"].lemma for unit in units if "ADJUNCT" in unit] == ["man"]
    assert (
        "meets the constraints" in english.result(text, require=("[NP Kim .. saw]",)).explanation[0]
    )
    many = english.result(
        text + " in the park" * 12, 2, require=("ADJUNCT(#19, #41)", "[NP #3 .. #43]")
    )
    assert (len(many.analyses), many.details) == (2, {"complete": False})


def test_a_cut_list_of_optimal_analyses_is_no_corpus_entry(english):
    assert "ambiguous" in settle(english.result("Kim saw the man in the park", 1)).error
    assert settle(english.result("Ben waited for Mia", 1)).analyses


def test_limits_give_an_error_for_that_sentence(english):
    assert "ask for fewer" in english.result("Kim saw the man" + " in the park" * 11).error
    assert "over the limit" in english.result("Kim " * 251).error
