"""Trees that are not the Penn Treebank's, and tables of the user's own."""

import pytest

from lfgdop.annotate import use_tables
from lfgdop.errors import InputError
from lfgdop.formats import ptb

HISTORICAL = """/* a comment (with brackets */
( (CODE <heading>))
( (IP-MAT (NP-SBJ (PRO-N Hún-hún)) (HVPI hefur-hafa) (CODE {COM:dash}) (VBN gefið-gefa)
    (NP-OB2 (PRO-A þig-þú))
    (NP-OB1 (N-A hest$-hestur) (D-A $inn-hinn)
      (CP-REL (WNP-1 0) (C sem-sem) (IP-SUB (NP-OB1 *T*-1) (NP-SBJ *pro*) (VBDI sá-sjá))))
    (. .-.)) (ID SAGA,.1))
"""
GERMAN = "(S (NP-SB (PPER Er)) (VVFIN sieht) (NP-OA (ART den) (NN Hund)))"
STTS = """extends = "penn"
rules = [
    { tags = "SB", relation = "nsubj" },
    { tags = "OA", relation = "obj" },
    { daughter = "ART", relation = "det" },
]
groups = { verb = ["VVFIN"] }
tags = { PPER = "PRON", ART = "DET", VVFIN = "VERB VerbForm=Fin" }
"""


@pytest.fixture
def tables(tmp_path):
    def use(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.toml").write_text(text)
        use_tables(tmp_path)

    yield use
    use_tables(None)


def test_the_historical_format(penn):
    f = penn(HISTORICAL)
    assert f.representation.id == "SAGA,.1"
    assert " ".join(f.representation.words) == "Hún hefur gefið þig hest inn sem sá ."
    assert (f.form(), f.form("OBJ"), f["OBJ CASE"]) == ("gefa<SUBJ,OBJ,OBJ-TH>", "hestur", "acc")
    assert f["OBJ ADJUNCT 0 TOPIC-REL"] == f["OBJ ADJUNCT 0 OBJ"]
    assert f.representation.morphology[4] == ("hestur", "NOUN", "N-A", "Case=Acc|Number=Sing")


def test_a_hyphen_is_no_lemma_where_other_words_have_none(penn):
    f = penn(
        "( (IP-MAT (NP-SBJ (PRO He)) (BED was) (ADJP (ADJ well-known) (CONJP (CONJ and) (ADJP"
        " (ADJ old)))) (. .)) (ID A,1))"
    )
    assert f.tree() == "(ROOT (IP (NP He) was (ADJP well-known and (ADJP old)) .))"
    assert f.form("XCOMP-PRED $ 0") == "well-known<SUBJ>"


def test_markup_is_no_word_of_a_penn_tree(penn):
    f = penn("( (S (CODE <p>) (NP-SBJ (PRP We)) (VP (VBD left))) (ID A,1))")
    assert f.representation.words == ("We", "left")


def test_unknown_tags_are_refused_by_name(tmp_path):
    (tmp_path / "a.ptb").write_text(GERMAN)
    (result,) = ptb.read(tmp_path / "a.ptb")
    assert not result.analyses
    assert "a.ptb:1: no table knows the tags ART, PPER, VVFIN" in result.error


def test_a_table_for_another_tag_set(penn, tables):
    tables(stts=STTS)
    f = penn(GERMAN)
    assert (f.form(), f.form("OBJ SPEC DET")) == ("sieht<SUBJ,OBJ>", "den")
    assert penn("(S (NP-SBJ (NNS cats)) (VP (VBD left)))").form() == "leave<SUBJ>"


def test_a_list_of_the_users_adds_to_the_shipped_one(convert, tables):
    text = "Kim/NNP/2/nsubj {}/VBD/0/root to/TO/4/mark go/VB/2/xcomp"
    assert convert(text.format("chance")).form() == "chance<SUBJ,XCOMP>"
    tables(words='predicates = { subject_raising = ["chance"] }')
    assert convert(text.format("chance")).form() == "chance<XCOMP>SUBJ"
    assert convert(text.format("seem")).form() == "seem<XCOMP>SUBJ"


def test_a_bag_keeps_the_tables_that_it_was_built_with(lfgdop, tables, tmp_path):
    tables(stts=STTS, ud='relations = { DET = "det:article" }')
    treebank, more, bag = (tmp_path / name for name in ("a.ptb", "b.ptb", "a.db"))
    treebank.write_text(GERMAN)
    more.write_text(GERMAN.replace("Hund", "Mann"))
    lfgdop("build", treebank, "-o", bag)
    use_tables(None)
    assert "added 1" in lfgdop("bag", "add", bag, more).output
    use_tables(None)
    assert "det:article" in lfgdop("parse", bag, "Er sieht den Mann", "--format", "conllu").output


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({}, "no folder with .toml tables"),
        ({"mine": "[tags]"}, "mine.toml: a new tag set needs extends"),
        ({"words": "[verbs]"}, "'verbs' is not one of auxiliaries"),
        ({"words": 'predicates = { tough = "easy" }'}, "'tough' has the wrong kind"),
        ({"ud": "[functions"}, "ud.toml.*line 1|ud.toml.*end of document"),
    ],
)
def test_a_faulty_table_is_named(tables, texts, cause):
    with pytest.raises(InputError, match=cause):
        tables(**texts)
