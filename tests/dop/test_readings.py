"""What a linguist reads in the shipped bag's output: readings, gaps, judgements, constraints."""

import gc
import math
import sqlite3
from contextlib import closing
from itertools import islice

import pytest

import lfgdop
from lfgdop import formats
from lfgdop.analysis import Options, Sentence
from lfgdop.constraints import Constraints
from lfgdop.dop.chart import candidates, search
from lfgdop.dop.chart.parsing import Parse
from lfgdop.dop.chart.trees import Weighed
from lfgdop.dop.listed import ListedModel
from lfgdop.dop.objectives import preds_structure
from lfgdop.dop.settings import Settings
from lfgdop.errors import UsageError
from lfgdop.files import shipped
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.lfg import Violation
from lfgdop.running.runtime import no_collection
from lfgdop.views.contrast import Parts, contrast

TELESCOPE = "Lee saw the sailor with the telescope ."


@pytest.fixture(scope="module")
def english():
    return ListedModel(formats.read_corpus([shipped("corpora/english-train.lfgbank")]), Settings())


def analyses(model, text, n_best=1, **options):
    return model.parse(Sentence("s", tuple(text.split())), Options(n_best, **options)).analyses


def meets(analysis, *require, forbid=()):
    found = analysis.representation
    return Constraints.read(require, forbid, found.words).allow(found)


def test_an_ambiguous_sentence_shares_its_probability_between_its_readings(english):
    verb, noun = analyses(english, TELESCOPE, 2)
    assert meets(verb, "ADJUNCT(saw, with)")
    assert meets(noun, "ADJUNCT(sailor, with)")
    assert 0.05 < noun.probability < verb.probability < 0.95
    assert verb.probability + noun.probability > 0.6
    assert verb.relaxed == noun.relaxed == ()


def test_a_probability_does_not_depend_on_how_many_readings_are_listed(english):
    one, two, ten = (analyses(english, TELESCOPE, n) for n in (1, 2, 10))
    assert one[0].probability == pytest.approx(ten[0].probability)
    assert two[1].probability == pytest.approx(ten[1].probability)


def test_listed_readings_differ_in_more_than_features(english):
    listed = analyses(english, TELESCOPE, 5)
    assert len({preds_structure(each.representation) for each in listed}) == len(listed) > 1


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("What did Kim eat ?", "OBJ(eat, What)"),
        ("What did Lee say that Kim ate ?", "OBJ(ate, What)"),
        ("What did Ada think that Lee said that Kim ate ?", "OBJ(ate, What)"),
    ],
)
def test_a_filler_finds_its_gap_at_any_depth(english, text, function):
    [best] = analyses(english, text)
    assert meets(best, function)
    assert "fragments" not in best.relaxed


@pytest.mark.parametrize(
    ("text", "relaxed"),
    [("The sailor sleeps .", ()), ("The sailors sleeps .", ("agreement",))],
)
def test_a_known_word_keeps_its_features(english, text, relaxed):
    [best] = analyses(english, text)
    assert ("agreement" in best.relaxed) == bool(relaxed)


@pytest.mark.parametrize(
    "constraints",
    [
        {"require": ("ADJUNCT(sailor, with)",)},
        {"require": ("[NP the#1 .. telescope]",)},
        {"forbid": ("ADJUNCT(saw, with)",)},
    ],
)
def test_a_constraint_selects_the_other_reading(english, constraints):
    [chosen] = analyses(english, TELESCOPE, **constraints)
    assert meets(chosen, "ADJUNCT(sailor, with)")
    assert chosen.probability > analyses(english, TELESCOPE, 2)[1].probability


def test_contradictory_constraints_leave_no_analysis(english):
    both = ("OBJ(saw, sailor)",)
    assert not analyses(english, TELESCOPE, require=both, forbid=both)


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("OBJ(saw, cook)", "cook, which is not a word"),
        ("SPEC.DET(sailor, the)", "the more than once"),
        ("[NP telescope .. sailor]", "comes before"),
    ],
)
def test_a_bad_constraint_is_named(english, constraint, message):
    result = english.parse(Sentence("s", tuple(TELESCOPE.split())), Options(require=(constraint,)))
    assert not result.analyses
    assert message in result.error


def test_a_constraint_in_no_notation_is_refused(english):
    with pytest.raises(UsageError, match="OBJ saw"):
        analyses(english, TELESCOPE, require=("OBJ saw",))


def test_most_development_sentences_get_their_own_reading(english):
    corpus = formats.read_corpus([shipped("corpora/english-dev.lfgbank")])
    results = english.parser.parse([Sentence(each.id, each.words) for each in corpus], Options())
    right = sum(
        preds_structure(result.analyses[0].representation) == preds_structure(gold)
        for gold, result in zip(corpus, results, strict=True)
    )
    assert right > 0.75 * len(corpus)


@pytest.mark.parametrize("source", ["xle/norwegian", "ud-wolof/wo_wtb-ud-dev.conllu"])
def test_every_stored_form_can_be_read_back(data, source):
    corpus = [each for each in formats.read_corpus([data / source]) if each.cstructure][:60]
    model = ListedModel(corpus, Settings())
    with closing(sqlite3.connect(model.bag.path)) as database:
        forms = database.execute("SELECT form, category FROM fragments").fetchall()
    assert forms
    for form, category in forms[:: len(forms) // 1500 + 1]:
        assert parse_fragment(form).cstructure.cat == category, form


@pytest.mark.parametrize("options", [{}, {"n_best": 5}, {"explain": True}])
def test_a_parse_leaves_no_forest_for_the_collector(english, options):
    analyses(english, TELESCOPE, **options)
    gc.collect()
    with no_collection():
        analyses(english, TELESCOPE, **options)
        assert not any(type(each) is Weighed for each in gc.get_objects())


@pytest.mark.parametrize(
    ("text", "verdict", "blame", "blamed"),
    [
        ("The sailor sleeps .", True, "", ""),
        ("The sailor saw the glorp .", True, "", ""),
        ("The sailors sleeps .", False, '"sailors" is plural, but "sleeps" needs a sing', "sleeps"),
        ("Sailor the saw telescope the .", None, "the corpus seldom or never", "the"),
        ("Kim slept the telescope .", None, 'never has "slept" with', "slept"),
    ],
)
def test_a_verdict_claims_only_what_the_corpus_shows(english, text, verdict, blame, blamed):
    result = english.parse(Sentence("s", tuple(text.split())))
    assert result.details["grammatical"] is verdict
    assert blame in "; ".join(result.details.get("blame", ()))
    assert blamed in [result.words[at] for at in result.details.get("blamed", ())] or verdict
    assert ("cannot tell" in str(result)) == (verdict is None)
    assert ("«" in str(result)) == (not verdict)


@pytest.mark.parametrize("text", ["KIM SAW THE SAILOR", "Kim Saw the Sailor", "kim saw the sailor"])
def test_case_and_a_missing_stop_do_not_matter(english, text):
    (plain,), (found,) = analyses(english, "Kim saw the sailor ."), analyses(english, text)
    assert preds_structure(found.representation) == preds_structure(plain.representation)
    assert found.representation.words == tuple(text.split())
    assert [leaf.word for leaf in found.representation.cstructure.leaves()] == text.split()


@pytest.mark.parametrize("text", ["Did Mark see Rose ?", "Kim saw NASA .", "12 .", "the iPod"])
def test_capitals_that_tell_something_are_kept(english, text):
    assert english.parser.model.text.capitals.restored(text.split()) == tuple(text.split())


@pytest.mark.parametrize(
    "text", ["Who barked ?", "Did the dog bark", "What did Kim buy ?", "Kim wonders who sang ."]
)
def test_the_bag_and_the_grammar_differ_in_nothing_where_both_are_right(english, text):
    found = analyses(english, text)[0].representation
    given = lfgdop.parse(shipped("grammars/english.lfg"), text).analyses[0].representation
    assert not contrast(Parts(found), Parts(given)).marked


def test_a_full_stop_is_no_noun_even_where_that_would_make_a_sentence(english):
    found = analyses(english, "Kim saw the .", 5)
    categories = [each.representation.cstructure.leaves()[-1].cat for each in found]
    assert categories[0] == "PERIOD"
    assert set(categories) <= {"PERIOD", "COMMA"}


def test_a_verb_that_was_seen_with_an_expletive_does_not_make_one_of_another_subject():
    corpus = formats.read_corpus([shipped("corpora/constructions/expletives.conllu")])
    model = ListedModel(corpus, Settings(tagger=False))
    found = analyses(model, "The mayor embarrassed the reporters .")[0].representation
    subject = found.fstructure[found.fstructure[0]["SUBJ"]]
    assert subject["PRED"].lemma == "mayor"
    assert "PRON-FORM" not in subject


def test_where_the_unifier_refuses_long_pieces_shorter_ones_are_tried(english, monkeypatch):
    def objections(built, governable):
        too_long = any(len(each.leaves()) > 4 for each in built.cstructure.children)
        return iter([Violation("coherence", 0, "too long")] * too_long)

    monkeypatch.setattr(candidates, "violations", objections)
    [best] = analyses(english, TELESCOPE)
    assert "fragments" in best.relaxed
    assert 1 < max(len(each.leaves()) for each in best.representation.cstructure.children) <= 4


def test_no_candidate_has_an_annotation_that_names_an_ungoverned_function(monkeypatch):
    monkeypatch.setattr(search, "DOUBT", -math.inf)
    folder = shipped("corpora/constructions")
    corpus = formats.read_corpus([folder / "adjuncts.conllu", folder / "relatives.conllu"])
    parser = ListedModel(corpus, Settings(tagger=False)).parser
    faults = []
    for each in formats.read_corpus(folder / "mixed.conllu")[::4]:
        parse = Parse(parser.model, each.words, parser.scores(each.words))
        for found in islice(parse.weighed(parse.search.attempts(), Constraints()), 1):
            list(found.readings(16, True))
            faults += map(str, found.obstacles)
    assert not [fault for fault in faults if "does not govern" in fault]
