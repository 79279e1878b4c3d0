"""The examples decide: in a bag that keeps its scorer, what is added is learnt at once."""

import math
import shutil
from dataclasses import replace

import pytest

from lfgdop import api, formats
from lfgdop.analysis import Result, Sentence
from lfgdop.dop.bag import Bag, build_bag, store
from lfgdop.dop.objectives import preds_structure
from lfgdop.dop.scorers import training
from lfgdop.dop.settings import Settings
from lfgdop.dop.weights import Powers
from lfgdop.errors import UsageError
from lfgdop.files import shipped
from lfgdop.formats.triples import triple_records
from lfgdop.lfg import SemanticForm, identity

LONG = "The tired nurse saw the man from the village with a lamp in the barn near the river ."


@pytest.fixture(scope="module")
def corpus():
    return formats.read_corpus([shipped("corpora/constructions")])


@pytest.fixture(scope="module", params=[True, False], ids=["network", "counts"])
def bag(request, corpus, tmp_path_factory):
    """Over 5,000 words, so that adding a few sentences does not train its scorer again."""
    path = tmp_path_factory.mktemp("teaching") / "bag.db"
    return build_bag(corpus[::4], path, Settings(tagger=request.param))


@pytest.fixture(scope="module")
def parser(bag):
    return api.load(bag.path)


def parse(parser, words, n_best=1, **options):
    words = words.split() if isinstance(words, str) else words
    return api.parse(parser, Sentence("s", tuple(words)), n_best=n_best, **options)


def structures(parser, words, n_best=1, **options):
    analyses = parse(parser, words, n_best, **options).analyses
    return [preds_structure(each.representation) for each in analyses]


def stored_scorer(bag):
    with store.reading(bag.path) as database:
        return database.execute("SELECT * FROM compiled WHERE name LIKE 'scorer%'").fetchall()


def taught(bag, folder, sentences):
    copy = Bag(shutil.copy(bag.path, folder))
    copy.add(sentences)
    assert stored_scorer(copy) == stored_scorer(bag)
    return copy


@pytest.fixture(scope="module")
def mistakes(corpus, parser):
    wrong = [e for e in corpus[1::32] if structures(parser, e.words) != [preds_structure(e)]]
    assert len(wrong) >= 15
    return wrong[:15]


def test_an_added_sentence_is_learnt_and_removing_it_undoes_that(bag, parser, mistakes, tmp_path):
    copy = taught(bag, tmp_path, mistakes)
    after = api.load(copy.path)
    learnt = [structures(after, each.words) == [preds_structure(each)] for each in mistakes]
    assert sum(learnt) >= len(mistakes) - 1
    copy.remove([each.id for each in mistakes])
    after = api.load(copy.path)
    for each in mistakes[:5]:
        assert parse(after, each.words, 3) == parse(parser, each.words, 3)


def test_a_saved_reading_comes_first_and_leaves_its_rivals_within_reach(bag, parser, tmp_path):
    first, last = (each.representation for each in parse(parser, LONG, 2).analyses)
    after = api.load(taught(bag, tmp_path, [replace(last, id="saved")]).path)
    listed = structures(after, LONG, 30)
    assert listed[0] == preds_structure(last)
    assert preds_structure(first) in listed
    explanation = "\n".join(parse(after, LONG, explain=True).explanation)
    assert "For analysis 1: the vote of saved" in explanation


def with_extra_layer(node):
    """Each noun in a phrase of a new category, which no count of steps favours."""
    if node.cat == "N":
        return node._replace(cat="NX", word=None, children=(node,))
    return node._replace(children=tuple(map(with_extra_layer, node.children)))


def test_an_example_proposes_its_own_phrases(bag, parser, tmp_path):
    usual = parse(parser, LONG).analyses[0].representation
    layered = replace(usual, id="saved", cstructure=with_extra_layer(usual.cstructure))
    assert identity(layered) != identity(usual)
    after = api.load(taught(bag, tmp_path, [layered]).path)
    assert identity(parse(after, LONG).analyses[0].representation) == identity(layered)


def as_idiom(representation):
    """*kick the bucket* as a verb with an object that has no role, and so no semantic form."""
    units = [dict(unit) for unit in representation.fstructure]
    [verb] = [unit for unit in units if getattr(unit.get("PRED"), "lemma", "") == "kick"]
    verb["PRED"] = SemanticForm("kick", verb["PRED"].word, ("SUBJ",), ("OBJ",))
    noun = units[verb["OBJ"]].pop("PRED").word
    units[verb["OBJ"]]["FORM"] = "bucket"
    credits = *representation.credits, type(representation.credits[0])(noun, verb["OBJ"], "FORM")
    return replace(representation, fstructure=tuple(units), credits=tuple(sorted(credits)), id="")


def test_an_idiom_carries_over_to_its_other_forms_but_not_to_other_function_words(
    bag, parser, tmp_path
):
    subjects = "The king", "My uncle", "Her cat", "The old sailor", "Our neighbour"
    wanted = {"require": ("OBJ(kicked, bucket)", "TNS-ASP.TENSE(kicked)=past")}
    literal = [parse(parser, f"{each} kicked the bucket .", **wanted) for each in subjects]
    examples = [as_idiom(each.analyses[0].representation) for each in literal]
    copy = taught(bag, tmp_path, examples)

    def is_idiom(text):
        units = parse(copy, text).analyses[0].representation.fstructure
        return any(unit.get("FORM") == "bucket" for unit in units)

    assert is_idiom("The teacher will kick the bucket .")
    assert not is_idiom("The teacher kicked the ball .")
    assert not is_idiom("The teacher kicked a bucket .")
    assert not is_idiom("She kicked my bucket .")
    assert is_idiom("She kicked the bucket .")


def test_a_coordination_that_an_adverb_splits_is_learnt(bag, tmp_path):
    rows = [
        "Kim Kim PROPN NNP Number=Sing 2 nsubj",
        "saw see VERB VBD Mood=Ind|Tense=Past|VerbForm=Fin 0 root",
        "cats cat NOUN NNS Number=Plur 2 obj",
        "again again ADV RB _ 2 advmod",
        "and and CCONJ CC _ 6 cc",
        "dogs dog NOUN NNS Number=Plur 3 conj",
    ]
    path = tmp_path / "split.conllu"
    lines = ["\t".join([str(n), *row.split(), "_", "_"]) for n, row in enumerate(rows, 1)]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    trees = tmp_path / "split.ptb"
    phrase = "(VP (VBD saw) (NP (NNS cats)) (ADVP (RB again)) (CC and) (NP (NNS dogs)))"
    trees.write_text(f"(ROOT (S (NP (NNP Kim)) {phrase}))", "utf-8")
    (example,) = formats.read_corpus(path, trees)
    copy = taught(bag, tmp_path, [example])
    assert structures(copy, example.words) == [preds_structure(example)]


def test_a_word_of_two_categories_has_both_readings_however_sure_the_votes_are(
    bag, parser, tmp_path
):
    words = "They heard her talk ."
    verbal = parse(parser, words, require=["XCOMP(heard, talk)", "SUBJ(talk, her)"]).analyses[0]
    assert verbal.representation.cstructure.leaves()[3].cat.startswith("V")
    after = api.load(taught(bag, tmp_path, [replace(verbal.representation, id="saved")]).path)
    listed = [each.representation.cstructure for each in parse(after, words, 30).analyses]
    assert listed[0] == verbal.representation.cstructure
    assert ["PRONposs", "N"] in [[leaf.cat for leaf in tree.leaves()[2:4]] for tree in listed]


@pytest.mark.parametrize("subject", ["farm works", "city looks"])
def test_a_reading_is_listed_in_which_two_neighbours_both_have_another_category(parser, subject):
    listed = parse(parser, f"The {subject} like a garden .", 200).analyses
    functions = [
        {(triple.head_lemma, triple.relation, triple.word) for triple in triple_records(each)}
        for each in listed
    ]
    wanted = {("like", "SUBJ", subject.split()[1]), ("like", "OBJ", "garden")}
    assert any(wanted <= each for each in functions)


def test_a_long_sentences_probabilities_are_true_all_the_way_down(parser):
    one, ten, forty = (parse(parser, LONG, n).analyses for n in (1, 10, 40))
    chances = [each.details["preds_probability"] for each in forty]
    assert len(forty) == 40 and sum(chances) < 1 and min(chances) > 1e-9
    assert chances == sorted(set(chances), reverse=True)
    by_identity = {identity(each.representation): each.probability for each in forty}
    plain = parse(parser, LONG, 10, objective="representation").analyses
    assert one[0] == ten[0]
    assert any(identity(each.representation) in by_identity for each in plain)
    for each in (*ten, *plain):
        assert by_identity.get(identity(each.representation), each.probability) == each.probability


def test_a_constraint_that_the_first_reading_meets_leaves_it_first(parser):
    [first] = parse(parser, LONG).analyses
    for constraint in "SUBJ(saw, nurse)", "[The#1 .. nurse]", "NUM(man)=sg":
        [again] = parse(parser, LONG, require=(constraint,)).analyses
        assert again.representation == first.representation


def test_rank_weighs_the_bags_own_readings_as_parse_does(parser):
    parsed = parse(parser, LONG, 5)
    ranked = api.rank(parser, [Result("s", parsed.words, parsed.analyses[::-1])])
    ranked = next(iter(ranked)).analyses
    assert [each.representation for each in ranked] == [a.representation for a in parsed.analyses]
    assert not any("no derivation" in each.relaxed for each in ranked)
    odds = [each.details["preds_probability"] for each in parsed.analyses]
    shares = [each.probability for each in ranked]
    assert shares == pytest.approx([each / sum(odds) for each in odds], rel=0.05)


def test_the_factors_shares_of_the_odds_multiply_to_the_odds(parser):
    result = parse(parser, LONG, 2, explain=True, derivations=False)
    first, second = (each.details["preds_probability"] for each in result.analyses)

    def log_odds(line):
        if line.endswith("even."):
            return 0.0
        ratio = float(line.partition(" to 1 ")[0].split()[-1])
        return math.log(ratio) * (1 if line.endswith("1.") else -1)

    shares = [log_odds(line) for line in result.explanation if line.startswith("  From")]
    assert len(shares) >= 3 and len(result.explanation) < 15
    assert sum(shares) == pytest.approx(math.log(first / second), abs=0.2)
    assert not result.analyses[0].best_derivations


def test_weights_are_fitted_for_each_bag(parser):
    assert parser.model.powers != Powers()


def test_the_scorer_objective_ignores_what_was_added(bag, parser, mistakes, tmp_path):
    if not bag.settings.tagger:
        with pytest.raises(UsageError, match="needs a network"):
            parse(parser, LONG, objective="scorer")
        return
    after = api.load(taught(bag, tmp_path, mistakes).path)
    own = [structures(after, e.words, objective="scorer") == [preds_structure(e)] for e in mistakes]
    assert sum(own) < len(mistakes) / 2


def test_no_tagger_trains_no_network(corpus, tmp_path, monkeypatch):
    monkeypatch.delattr(training, "Trainer")
    bag = build_bag(corpus[::30], tmp_path / "bag.db", Settings(tagger=False))
    assert structures(bag, corpus[0].words) == [preds_structure(corpus[0])]
    with pytest.raises(UsageError, match="--no-tagger"):
        build_bag(corpus[:3], tmp_path / "other.db", Settings(tagger=False), encoder="any")
