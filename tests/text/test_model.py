"""What a corpus teaches: tokens, multiword tokens, sentences and lemmas."""

import json
from dataclasses import asdict, replace
from itertools import cycle, product

import pytest

from lfgdop.lfg import Morphology, Node, Representation, SemanticForm, Surface
from lfgdop.text import word_offsets
from lfgdop.text.model import TextModel


def written(marked):
    """``|`` is a cut with no space, ``_`` a space in a word, and ``du=de+le`` a multiword token."""
    text, words, offsets, multiwords = "", [], [], []
    for chunk in marked.split():
        for token in chunk.replace("_", " ").split("|"):
            form, _, inside = token.partition("=")
            inside = inside.split("+") if inside else [form]
            multiwords += [(len(words), len(words) + len(inside))] * (len(inside) > 1)
            offsets += word_offsets(form, inside, len(text))
            text, words = text + form, words + inside
        text += " "
    surface = Surface(text.strip(), tuple(offsets), tuple(multiwords))
    return Representation(tuple(words), None, ({},), surface=surface)


def learnt(*sentences):
    model = TextModel.learn(map(written, sentences))
    return TextModel(**json.loads(json.dumps(asdict(model))))


def test_context_tells_a_multiword_token_from_a_word():
    nouns = ["chats", "rats", "amis", "lits", "rois", "arbres"]
    corpus = [f"Il parle des=de+les {noun}|." for noun in nouns]
    tokenizer = learnt(*corpus, *[f"Il voit des {noun}|." for noun in nouns]).tokenizer
    assert tokenizer("Elle voit des fleurs.") == ["Elle", "voit", "des", "fleurs", "."]
    words, surface = tokenizer.sentence("On parle DES fleurs", 10)
    assert (words[2:4], surface.multiwords) == (("DE", "LES"), ((2, 4),))
    assert surface.offsets[2:] == ((19, 22), (19, 22), (23, 29))


def test_a_clitic_comes_off_a_word_that_the_corpus_lacks():
    stems = ["ev", "yol", "kol", "dil", "gül", "tel", "bal", "göl", "kalem", "deniz", "orman"]
    corpus = [f"bu {stem}dir={stem}+dir {other}|." for stem, other in zip(stems, cycle(".;v"))]
    assert learnt(*corpus).tokenizer("Bu Şehirdir.") == ["Bu", "Şehir", "dir", "."]


def test_a_script_without_spaces():
    subjects, objects = ["我们", "他", "老师", "学生"], ["北京", "音乐", "茶", "电影"]
    rows = list(product(subjects, ["喜欢", "看", "知道"], objects))
    tokenizer = learnt(*["|".join([*row, "。"]) for row in rows[1:]]).tokenizer
    found = [words for words, _ in tokenizer.split(["我们喜\n", "欢北京。学生看茶。"])]
    assert found == [("我们", "喜欢", "北京", "。"), ("学生", "看", "茶", "。")]


def test_a_corpus_overrules_the_first_guess():
    corpus = [f"Il a {n}_000 ans|; Kim dit|-il|." for n in range(10, 20)]
    assert learnt(*corpus).tokenizer("35 000 fait-il.") == ["35 000", "fait", "-il", "."]
    ended = learnt(*[f"{name} kam|;" for name in ("Er", "Sie", "Es", "Man") * 8]).tokenizer
    assert len(list(ended.split(["Wer kam; Er kam;"]))) == 2


@pytest.mark.parametrize(
    "corpus",
    [
        ["Kim slept|."],
        ["Kim slept", "Lee sang"],
        ["Kim slept , at 3.5 , Mr. Li .", "a/b c/d e/f ."],
    ],
)
def test_a_few_sentences_leave_the_defaults_alone(corpus):
    found = learnt(*corpus).tokenizer.split(["Dr. Lee (ill) met Kim, at 9:30. Did he?"])
    assert [" ".join(words) for words, _ in found] == [
        "Dr. Lee ( ill ) met Kim , at 9:30 .",
        "Did he ?",
    ]


def test_more_sentences_are_counted_without_training_again():
    old, new = [written("Il parle|.")] * 20, [written("du=de+le pain")]
    model = TextModel.learn(old)
    larger, whole = model.extended(new), TextModel.learn(old + new)
    assert larger.tokenizer("Du vin") == ["De", "le", "vin"]
    assert model.tokenizer("Du vin") == ["Du", "vin"]
    assert replace(larger, weights=whole.weights) == whole


def test_an_old_bags_contraction_goes_with_its_last_sentence():
    kept = Representation(("de", "le", "pain"), None, ({},))
    model = TextModel.learn([kept], {"du": ["de", "le"], "au": ["à", "le"]})
    assert model.tokenizer("du au") == ["de", "le", "au"]


def tagged(text):
    rows = [word.split("/") for word in text.split()]
    leaves = tuple(Node(upos, 0, (), form) for form, _, upos, _ in rows)
    columns = tuple(Morphology(lemma, upos, upos[0], feats) for _, lemma, upos, feats in rows)
    words = tuple(leaf.word for leaf in leaves)
    return TextModel.learn([Representation(words, Node("S", 0, leaves), ({},), morphology=columns)])


ENGLISH = """the/the/DET/_ was/be/AUX/Past fought/fight/VERB/Past stopped/stop/VERB/Past
    helped/help/VERB/Past spending/spend/VERB/Ger rejected/reject/VERB/Past cats/cat/NOUN/Plur
    building/building/NOUN/Sing meeting/meeting/NOUN/Sing ring/ring/NOUN/Sing Kim/Kim/PROPN/Sing"""
GERMAN = """gemacht/machen/VERB/Part gesagt/sagen/VERB/Part Zeitungen/Zeitung/NOUN/Plur
    ging/gehen/VERB/Past Frauen/Frau/NOUN/Plur"""


@pytest.mark.parametrize(
    ("corpus", "word", "lemma"),
    [
        (ENGLISH, "fought VERB Part", "fight"),
        (ENGLISH, "fought NOUN Sing", "fight"),
        (ENGLISH, "spending NOUN Sing", "spending"),
        (ENGLISH, "REJECTED VERB Past", "reject"),
        (ENGLISH, "Was AUX Past", "be"),
        (ENGLISH, "bled VERB Past", "bleed"),
        (ENGLISH, "Wolves NOUN Plur", "wolf"),
        (ENGLISH, "geese NOUN Sing", "goose"),
        (ENGLISH, "glorped VERB Past", "glorp"),
        (ENGLISH, "Jones PROPN Sing", "Jones"),
        (GERMAN, "gefragt VERB Part", "fragen"),
        (GERMAN, "Meinungen NOUN Plur", "Meinung"),
        (GERMAN, "Ging VERB Pres", "gehen"),
    ],
)
def test_lemmas(corpus, word, lemma):
    form, upos, feats = word.split()
    assert tagged(corpus).morphology(form, upos, upos, feats) == (lemma, upos, upos[0], feats)


def test_with_no_tag_a_word_gets_the_likeliest_of_its_category():
    assert tagged(ENGLISH).morphology("cats", "NOUN") == ("cat", "NOUN", "N", "Plur")
    singulars = " ".join(f"{word}/{word}/NOUN/Sing" for word in ("Haus", "Baum", "Tag", "Kind"))
    assert tagged(f"{GERMAN} {singulars}").morphology("Meinungen", "NOUN").lemma == "Meinung"


def test_a_corpus_without_columns_has_the_lemmas_of_its_preds():
    tree = Node("S", 0, (Node("N", 1, (), "Ola"), Node("V", 0, (), "kastet")))
    units = ({"PRED": SemanticForm("kaste", 1)}, {"PRED": SemanticForm("Ola", 0)})
    model = TextModel.learn([Representation(("Ola", "kastet"), tree, units)])
    assert [model.morphology(*w).lemma for w in (("Kari", "N"), ("hoppet", "V"))] == [
        "Kari",
        "hoppe",
    ]
