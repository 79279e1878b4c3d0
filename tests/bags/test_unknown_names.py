"""A name that the model or the corpus has never seen is not passed over in silence."""

import pytest

from lfgdop import load, parse, rank, search
from lfgdop.constraints.names import Names
from lfgdop.errors import UsageError
from lfgdop.files import shipped


@pytest.mark.parametrize("option", ["--require", "--forbid"])
@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("ADJUNT(saw, Kim)", "no function ADJUNT. Did you mean ADJUNCT?"),
        ("NUM(Kim)=SG", "no NUM value SG. Did you mean sg?"),
        ("num(Kim)=sg", "no feature num. Did you mean NUM?"),
        ("OBJJ.NUM(saw)=sg", "no function OBJJ. Did you mean OBJ"),
        ("NUM(saw, Kim)", "no function NUM."),
        ("PRED(saw)=see", "no feature PRED."),
        ("[Np Kim]", "no category Np. Did you mean NP"),
    ],
)
def test_in_a_constraint(lfgdop, english_bag, option, constraint, message):
    refused = lfgdop("parse", english_bag, "Lee saw Kim.", option, constraint)
    assert refused.exit_code == 2 and message in refused.stderr


def test_a_bag_knows_every_name_of_its_corpus(english, english_bag):
    corpus, bag = Names(), load(english_bag).names
    for each in english:
        corpus.add_all(each)
    assert corpus.categories.keys() == bag.categories.keys()
    assert corpus.functions.keys() <= bag.functions.keys()
    for feature in corpus.features.keys() - bag.open:
        assert corpus.features[feature].keys() <= bag.features[feature].keys()


def test_candidates_may_have_names_that_the_ranking_bag_lacks(english_bag, toy_bag):
    candidates = [parse(english_bag, "Kim tried to sleep.")]
    (ranked,) = rank(toy_bag, candidates, require=["XCOMP(tried, sleep)"])
    assert ranked.analyses
    with pytest.raises(UsageError, match="Did you mean XCOMP"):
        list(rank(toy_bag, candidates, forbid=["XCOPM(tried, sleep)"]))


def test_in_a_query_that_still_matches(lfgdop, english_bag):
    query = "(^ OBJ) ~(^ SUBJJ) (^ OBJ NUM)~=SG"
    done = lfgdop("search", english_bag, query, "--count")
    assert "no attribute SUBJJ. Did you mean SUBJ" in done.stderr
    assert "no NUM SG. Did you mean sg?" in done.stderr
    assert "SUBJJ" in repr(search(english_bag, query))
    assert not search(english_bag, "(^ OBJ) ~(^ SUBJ)").hints


def test_in_a_search_for_fragments(lfgdop, toy_bag):
    assert "Did you mean NP" in lfgdop("bag", "search", toy_bag, "--category", "np").stderr
    twice = lfgdop("bag", "search", toy_bag, "--category", "NP", "--category", "S")
    assert "only once" in twice.stderr


def test_in_a_constraint_on_a_grammar(lfgdop):
    grammar, sentence = shipped("grammars/english.lfg"), "Lee saw the sailor with the telescope."
    refused = lfgdop("parse", grammar, sentence, "--forbid", "ADJUNT(saw, with)")
    assert refused.exit_code == 2 and "Did you mean ADJUNCT" in refused.stderr
    with pytest.raises(UsageError, match="Did you mean sg"):
        parse(grammar, sentence, forbid="NUM(sailor)=SG")
    assert parse(grammar, sentence, require=["NUM(sailor)=sg", "[NP Lee]"]).analyses
