"""The composer's face: counting, given trees, back-off's entries, blame, pruning and limits."""

from dataclasses import replace
from pathlib import Path

import pytest
from dop.constructions import SUBJ, clause, corpus_of, name, verb

from lfgdop.dop.exact import ExactModel, compose, estimators, model
from lfgdop.dop.exact.trees_alone import TreesAlone
from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError, LimitError
from lfgdop.formats import read_corpus
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.lfg import identity

CORPORA = Path(__file__).parents[2] / "corpora"
BOD_2000 = Settings.of("bod-kaplan", max_depth=4, estimator="discounted", discard="NUM,PERS")


@pytest.fixture(scope="module")
def toy(examples):
    def build(corpus, preset="kaplan", **changes):
        found = read_corpus([examples / f"{corpus}.jsonl"])
        return ExactModel(found, Settings.of(preset, **changes))

    return build


@pytest.fixture(scope="module")
def english():
    return read_corpus([CORPORA / "english-train.lfgbank"])[:30]


def readings(bag, text, **options):
    return list(bag.parse(text.split(), None, **options).readings)


@pytest.mark.parametrize("spelled", [0, 6])
@pytest.mark.parametrize(
    "changes, way_round", [({"discard": "NUM"}, "discard"), ({"backoff": "all"}, "agreement")]
)
def test_a_clash_that_is_got_round_is_named(changes, way_round, spelled, monkeypatch):
    monkeypatch.setattr(estimators, "MAX_SPELLED_ATOMS", spelled)
    corpus = corpus_of(
        f"[S {name('John', SUBJ, '(^ NUM)=sg')} [VP fell (^ PRED)='fall<SUBJ>']]",
        f"[S {name('we', SUBJ, '(^ NUM)=pl')} [VP {verb('walk', '<SUBJ>')}]]",
    )
    bag = ExactModel(corpus, Settings.of("kaplan", **changes))
    found = readings(bag, "John walk")
    assert {each.derivations.relaxed() for each in found} == {(way_round,)}
    assert {fault for each in found for fault in each.faults} <= {
        "NUM cannot be both sg and pl",
        "NUM cannot be both pl and sg",
    }
    assert all(each.faults for each in found)
    best = readings(bag, "John fell")[0]
    assert (best.derivations.relaxed(), best.faults) == ((), ())


def test_trees_alone_keep_the_cuts_and_lose_agreement(toy):
    bag = toy("number")
    alone = TreesAlone(bag.corpus, bag.settings)
    [wrong] = corpus_of(clause("John", verb("walk", "<SUBJ>")))
    assert alone.tokens == bag.tokens
    assert not list(bag.parse(wrong.words, [wrong]).readings)
    [reading] = alone.parse(wrong.words, [wrong]).readings
    assert reading.representation is wrong
    assert alone.weigh(wrong).weight == pytest.approx(reading.weight)


def test_the_stochastic_grammar_has_the_least_fragments_by_relative_frequency(toy):
    rules = toy(
        "attachment", max_depth=1, estimator="root", restrictions="lexical-predicates,sisters"
    )
    found = readings(toy("attachment"), "Lee ate stars with spoons")
    expected = [rules.weigh(each.representation).derivations.likeliest() for each in found]
    assert [each.derivations.stochastic() for each in found] == pytest.approx(expected)


def test_each_structure_comes_once_after_the_likeliest_readings(toy, monkeypatch):
    monkeypatch.setattr(estimators, "MAX_SPELLED_ATOMS", 0)
    bag = toy("number", "bod-kaplan")
    found = bag.parse(["John", "fell"], None, likeliest=1)
    [reading] = found.readings
    assert (
        reading.weight == readings(bag, "John fell")[0].weight < reading.preds_weight == found.total
    )


def test_a_failure_has_its_obstacle(toy):
    found = toy("number").parse(["John", "walk"], None)
    assert not list(found.readings)
    assert str(found.obstacles[0].cause).startswith("NUM cannot be both")


def test_only_the_first_word_may_match_in_lower_case(toy):
    [reading] = readings(toy("number"), "People walk")
    assert reading.representation.words == ("People", "walk")
    assert toy("number").weigh(reading.representation).weight == pytest.approx(reading.weight)
    assert not readings(toy("number"), "people Walk")


def test_cuts_between_sisters_make_new_rules():
    often, here = (f"[A ! $ (^ ADJUNCT) {word} (^ PRED)='{word}']" for word in ("often", "here"))
    *corpus, new = corpus_of(
        clause("Kim", verb("sang", "<SUBJ>"), often, here),
        clause("Kim", verb("sang", "<SUBJ>"), often, here, often),
    )

    def weigh(**changes):
        return ExactModel(corpus, Settings.of("kaplan", **changes)).weigh(new)

    assert not weigh()
    assert weigh(restrictions="lexical-predicates").derivations.relaxed() == ()
    assert weigh(backoff="all").derivations.relaxed() == ("sisters",)


def test_look_up_takes_any_fragment(toy):
    rule = parse_fragment("[S [NP (^ SUBJ)=! (! NUM)=sg] [VP]]")
    bare = parse_fragment("[S [NP (^ SUBJ)=!] [VP]]")
    assert [toy("number", "bod-kaplan").look_up(each).count for each in (rule, bare)] == [2, 4]
    assert toy("number").look_up(rule).count == 0  # It breaks the head chain.
    bag = toy("attachment")
    assert bag.look_up(bag.corpus[1]).sources == (bag.corpus[1].id,)
    assert toy("attachment", max_depth=3).look_up(bag.corpus[1]).count == 0


def test_a_listing_stops_at_the_depth_that_fits(toy):
    depth, listed = toy("attachment", "bod-kaplan").fragments(100)
    assert (depth, len(listed), sum(use.count for use in listed)) == (2, 52, 94)
    assert toy("attachment").fragments(1) == (0, [])


def test_given_its_summary_a_model_needs_no_corpus(toy):
    bag = toy("number", "bod-kaplan", estimator="discounted")
    again = ExactModel([], bag.settings, bag.summary())
    assert again.tokens == 76
    assert [r[:2] for r in readings(again, "John fell")] == [
        r[:2] for r in readings(bag, "John fell")
    ]


@pytest.mark.parametrize("max_depth", [1, 2, 4])
def test_sampled_singletons_agree_with_listed_ones(english, max_depth, monkeypatch):
    settings = replace(BOD_2000, max_depth=max_depth)
    listed = ExactModel(english, settings).summary().shares
    monkeypatch.setattr(estimators, "MOST_LISTED", 0)
    monkeypatch.setattr(estimators, "SAMPLED", 2000)
    assert ExactModel(english, settings).summary().shares == pytest.approx(listed, abs=0.1)


def test_a_pruned_search_says_so(toy, monkeypatch):
    monkeypatch.setattr(model, "Beam", lambda: compose.Beam(4, 20, 4))
    bag, words = toy("attachment", "bod-kaplan"), ["Kim", "saw", "Lee", *["with", "soup"] * 2]
    exact, quick = bag.parse(words, None), bag.parse(words, None, exact=False)
    assert (exact.exact, quick.exact) == (True, False)
    best, found = next(iter(exact.readings)), next(iter(quick.readings))
    assert found.representation == best.representation
    assert found.weight < best.weight
    monkeypatch.undo()
    assert bag.weigh(found.representation).weight == pytest.approx(best.weight, abs=0.01)
    assert not bag.parse(words, [best.representation]).exact


def test_what_is_past_a_limit_is_refused_with_a_remedy(toy, monkeypatch):
    monkeypatch.setattr(compose, "MAX_STEPS", 20)
    with pytest.raises(LimitError, match="leave out --exact"):
        readings(toy("attachment"), "Kim saw Lee with soup with spoons")
    monkeypatch.setattr(estimators, "MAX_DISCARD_STATES", 1)
    with pytest.raises(LimitError, match="--discard none"):
        toy("number", "bod-kaplan").summary()


def test_a_corpus_sentence_needs_a_tree(toy):
    treeless = replace(toy("number").corpus[0], cstructure=None)
    with pytest.raises(InputError, match="john-fell has no c-structure"):
        ExactModel([treeless], Settings.of("kaplan")).summary()


@pytest.mark.parametrize(
    "settings",
    [
        Settings.of("kaplan"),
        Settings.of("kaplan", restrictions="head-chains,control,sisters"),
        BOD_2000,
        Settings.of("bod-kaplan"),
    ],
    ids=["kaplan", "no lexical-predicates", "Bod 2000", "bod-kaplan"],
)
def test_the_published_settings_run_on_the_shipped_corpus(settings, english):
    bag, gold = ExactModel(english, settings), english[0]
    best = next(iter(bag.parse(gold.words, [gold]).readings))
    assert identity(best.representation) == identity(gold)
    assert all(use.count for use in best.derivations.best(False)[0][1])
    assert bag.weigh(gold).weight == pytest.approx(best.weight, abs=0.1)
