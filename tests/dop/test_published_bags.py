"""The published settings through a built bag: back-off, blame, the last resort and ranking."""

import json
from dataclasses import replace

import pytest
from dop.constructions import OBJ, SUBJ, clause, corpus_of, name, verb

from lfgdop.analysis import Analysis, Options, Result, Sentence
from lfgdop.dop.listed import ListedModel
from lfgdop.dop.settings import Settings
from lfgdop.formats import read_corpus
from lfgdop.lfg import identity

EVERYTHING = Options(n_best=None, exact=True)


@pytest.fixture(scope="module")
def toy(examples):
    def build(corpus, preset="kaplan", **changes):
        found = read_corpus([examples / f"{corpus}.jsonl"])
        return ListedModel(found, Settings.of(preset, **changes))

    return build


def parse(bag, text, options=EVERYTHING):
    return bag.parse(Sentence("s", tuple(text.split())), options)


def candidates(*representations):
    return Result("s", representations[0].words, tuple(map(Analysis, representations)))


def probabilities(result):
    return {identity(each.representation): each.probability for each in result.analyses}


def test_an_unknown_word_borrows_the_entries_of_a_category(toy):
    best = parse(toy("attachment", backoff="words"), "Lee devoured pizza").analyses[0]
    assert best.relaxed == ("unknown word: devoured",)
    assert str(best.representation.fstructure[0]["PRED"]) == "devoured<SUBJ,OBJ>"


def test_a_known_verb_borrows_a_frame_and_keeps_its_lemma():
    eats = "[V eats (^ PRED)='eat<SUBJ,OBJ>']"
    corpus = corpus_of(
        clause("Kim", eats, name("soup", OBJ)), clause("Lee", verb("sang", "<SUBJ>"))
    )
    [best] = parse(ListedModel(corpus, Settings.of("kaplan", backoff="words")), "Lee eats").analyses
    assert best.relaxed == ("unseen entry: eats",)
    assert str(best.representation.fstructure[0]["PRED"]) == "eat<SUBJ>"


def test_back_off_marks_nothing_in_a_grammatical_analysis(toy):
    assert parse(toy("number", backoff="all"), "John fell").analyses[0].relaxed == ()


def test_rank_merges_copies_and_ignores_selection(toy):
    bag = toy("attachment")
    parsed = parse(bag, "Lee ate stars with spoons")
    first, second = (Analysis(each.representation) for each in parsed.analyses)
    given = Result("s", parsed.words, (second, first, replace(second, selected=True)))
    ranked = bag.rank(given, Options(n_best=None))
    assert probabilities(ranked) == pytest.approx(probabilities(parsed))
    assert [each.selected for each in ranked.analyses] == [False, True]


def test_rank_scores_candidates_that_the_bag_cannot_derive(toy):
    usual, odd = corpus_of(
        f"[S [NP {SUBJ} [N Max (^ PRED)='Max']] [VP {verb('met', '<SUBJ,OBJ>')} "
        f"[NP {OBJ} [N Ada (^ PRED)='Ada']]]]",
        f"[S [NP {OBJ} [N Max (^ PRED)='Max']] [VP {verb('met', '<SUBJ,OBJ>')} "
        f"[NP {SUBJ} [N Ada (^ PRED)='Ada']]]]",
    )
    ranked = toy("attachment").rank(candidates(odd, usual), Options(n_best=None))
    best, worst = ranked.analyses
    assert (best.representation, ranked.exact) == (usual, False)
    assert best.probability + worst.probability == pytest.approx(1)
    assert best.probability > 0.9 and worst.probability > 0
    assert "no derivation" in best.relaxed


def test_full_back_off_analyses_any_words(toy):
    [analysis] = parse(
        toy("attachment", backoff="all"), "with Lee saw Kim with", Options()
    ).analyses
    assert len(analysis.representation.cstructure.leaves()) == 5 and analysis.relaxed


def test_a_sentence_that_needs_discard_is_ungrammatical(toy):
    bag = toy("number", "bod-kaplan")
    good, bad = (parse(bag, text, Options()).details for text in ("John fell", "John walk"))
    assert (good["grammatical"], bad["grammatical"]) == (True, False)
    assert bad["blame"][0].startswith("NUM cannot be both")
    assert good["log_probability"] > bad["log_probability"]


def test_the_test_command_takes_a_bag(toy, lfgdop, tmp_path):
    model = toy("number", "bod-kaplan")
    (tmp_path / "suite").write_text(
        "# number\nJohn walks (3)\n*John walk\n# order\n*John fell\nNP: John (1)\n"
    )
    run = lfgdop("test", model.bag.path, tmp_path / "suite")
    rows = [line.split() for line in run.stdout.splitlines()]
    assert run.exit_code == 1
    assert ["number", "2", "2", "0", "0"] in rows and ["order", "2", "0", "1", "1"] in rows
    (tmp_path / "pairs").write_text("John walks\tJohn walk\n")
    record = json.loads(
        lfgdop("test", model.bag.path, tmp_path / "pairs", "--format", "json").stdout
    )
    assert record["correct"] and record["good"]["log_probability"] < 0
