"""Tags, features and lemmas that come with the input."""

from dataclasses import replace

import pytest

import lfgdop as api
from lfgdop import Sentence
from lfgdop.annotate import Token, from_dependencies
from lfgdop.dop.listed import ListedModel
from lfgdop.dop.settings import Settings
from lfgdop.errors import UsageError
from lfgdop.lfg import Morphology, forms

PAST, PRESENT = "Tense=Past|VerbForm=Fin", "Tense=Pres|VerbForm=Fin"


def clause(verb, lemma, xpos, feats):
    subject = Token("dogs", "dog", "NOUN", "NNS", "Number=Plur", 2, "nsubj")
    return [subject, Token(verb, lemma, "VERB", xpos, feats, 0, "root")]


CORPUS = [
    replace(
        from_dependencies(tokens, id=str(number)),
        morphology=tuple(Morphology(*token[1:5]) for token in tokens),
    )
    for number, tokens in enumerate(
        [
            clause("lay", "lie", "VBD", PAST),
            [
                Token("they", "pro", "PRON", "PRP", "PronType=Prs", 2, "nsubj"),
                Token("slept", "sleep", "VERB", "VBD", PAST, 0, "root"),
            ],
            clause("bark", "bark", "VBP", PRESENT),
            [
                Token("dog", "dog", "NOUN", "NN", "Number=Sing", 2, "compound"),
                Token("food", "food", "NOUN", "NN", "Number=Sing", 0, "root"),
            ],
        ]
    )
]


@pytest.fixture(scope="module")
def parser():
    return ListedModel(CORPUS, Settings()).parser


def best(parser, word, tagged=True, **columns):
    sentence = Sentence("1", ("dogs", word), {name: ("_", v) for name, v in columns.items()})
    return api.parse(parser, sentence, tagged=tagged).analyses[0].representation


def lemmas(analysis):
    return {form.lemma for unit in analysis.fstructure for form in forms(unit)}


@pytest.mark.parametrize("columns", [{"upos": "NOUN"}, {"xpos": "NN"}, {"xpos": "N"}])
def test_a_tag_chooses_the_category(parser, columns):
    def category(analysis):
        return list(analysis.cstructure.leaves())[1].cat

    assert category(best(parser, "bark", False)) == "V[fin]"
    assert category(best(parser, "bark", **columns)) == "N"


@pytest.mark.parametrize(("feats", "tense"), [("Tense=Pres", "pres"), (PAST, "past")])
def test_features_choose_the_inflection(parser, feats, tense):
    found = best(parser, "zorp", feats=feats)
    assert tense in [unit.get("TENSE") for unit in found.fstructure]


@pytest.mark.parametrize("word", ["lay", "zorp"])
def test_a_given_lemma_is_the_pred(parser, word):
    assert lemmas(best(parser, word, lemma="put")) == {"dog", "put"}


def test_a_pronoun_stays_pro(parser):
    sentence = Sentence("1", ("they", "bark"), {"lemma": ("they", "bark")})
    found = api.parse(parser, sentence, tagged=True).analyses[0].representation
    assert lemmas(found) == {"pro", "bark"}


def test_columns_count_only_when_asked_for(parser):
    assert lemmas(best(parser, "lay", False, lemma="put", upos="NOUN")) == {"dog", "lie"}


def test_what_is_given_comes_out_and_the_rest_is_predicted(parser):
    given = Morphology("lie", "STRANGE", "v-3", "Evident=Nfh")
    found = best(parser, "lay", **given._asdict())
    assert found.morphology == (Morphology("dog", "NOUN", "NNS", "Number=Plur"), given)
    assert found.cstructure == best(parser, "lay", False).cstructure


def test_what_cannot_use_tags_says_so(parser):
    assert "CoNLL-U" in api.parse(parser, "dogs lay", tagged=True).error
    assert "each word" in api.parse(parser, Sentence("1", ("a",), {"upos": ()}), tagged=True).error
    with pytest.raises(UsageError, match="back-off"):
        best(ListedModel(CORPUS, Settings(backoff="none")).parser, "lay", upos="VERB")


def test_the_command(lfgdop, tmp_path):
    api.build_bag(CORPUS, tmp_path / "bag.db")
    rows = "1\tdogs" + "\t_" * 8 + f"\n2\tlay\tlay\t_\t_\t{PRESENT}" + "\t_" * 4 + "\n"
    options = "-i", "-", "--tagged", "--format", "conllu"
    assert (
        f"lay\tlay\tVERB\tVBP\t{PRESENT}"
        in lfgdop("parse", tmp_path / "bag.db", *options, input=rows).stdout
    )
    assert "for bags" in lfgdop("parse", "g.lfg", *options, input=rows).stderr


def test_the_dictionary_knows_a_new_irregular_plural():
    def sentence(number, noun, xpos, feats):
        words = [
            Token("the", "the", "DET", "DT", "_", 2, "det"),
            Token(noun, noun.rstrip("s"), "NOUN", xpos, feats, 3, "nsubj"),
            Token("left", "leave", "VERB", "VBD", PAST, 0, "root"),
        ]
        columns = tuple(Morphology(*token[1:5]) for token in words)
        return replace(from_dependencies(words, id=str(number)), morphology=columns)

    nouns = [("dogs", "NNS", "Number=Plur")]
    nouns += [(noun, "NN", "Number=Sing") for noun in ("horse", "nurse", "moose")]
    model = ListedModel([sentence(n, *each) for n, each in enumerate(nouns)], Settings())
    for noun, number in {"geese": "pl", "goose": "sg"}.items():
        assert model.parse(Sentence("s", ("the", noun, "left")))["SUBJ NUM"] == number
