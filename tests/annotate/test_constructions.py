"""Each construction's f-structure. `convert` also checks validity and the way back."""

import pytest


def test_a_verb_demands_agreement_only_where_its_form_shows_it(convert):
    present = convert("Kim/NNP/2/nsubj walks=walk/VBZ/0/root")
    assert present.form() == "walk<SUBJ>"
    assert present.contributors("SUBJ", "NUM") == ["Kim", "walks"]
    past = convert("Kim/NNP/2/nsubj walked=walk/VBD/0/root")
    assert past.contributors("SUBJ", "NUM") == ["Kim"]
    assert past["TNS-ASP TENSE"] == "past"


def test_auxiliaries_are_features(convert):
    f = convert(
        "Kim/NNP/5/nsubj will/MD/5/aux have/VB/5/aux been=be/VBN/5/aux singing=sing/VBG/0/root"
    )
    assert f.units[f["TNS-ASP"]] == {"TENSE": "fut", "PERF": "+", "PROG": "+"}


def test_passive(convert):
    short = "Kim/NNP/3/nsubj:pass was=be/VBD/3/aux:pass seen=see/VBN/0/root"
    assert convert(short).form() == "see<NULL,SUBJ>"
    f = convert(short + " by/IN/5/case Lee/NNP/3/obl:agent")
    assert (f.form(), f["PASSIVE"], f["OBL-AG PCASE"]) == ("see<OBL-AG,SUBJ>", "+", "by")


def test_the_recipient_is_the_object(convert):
    f = convert("Kim/NNP/2/nsubj gave=give/VBD/0/root Lee/NNP/2/iobj tea/NN/2/obj")
    assert (f.form("OBJ"), f.form("OBJ-TH")) == ("Lee", "tea")


def test_a_selected_preposition_makes_an_argument(convert):
    text = "Kim/NNP/2/nsubj {}/VBD/0/root on/IN/4/case ice/NN/2/obl"
    assert convert(text.format("relied=rely")).form() == "rely<SUBJ,OBL>"
    assert convert(text.format("slept=sleep"))["ADJUNCT 0 PCASE"] == "on"


@pytest.mark.parametrize(
    ("verb", "relation", "form", "controller"),
    [
        ("persuade", "obj", "persuade<SUBJ,OBJ,XCOMP>", "OBJ"),
        ("promise", "iobj", "promise<SUBJ,OBJ,XCOMP>", "SUBJ"),
        ("expect", "obj", "expect<SUBJ,XCOMP>OBJ", "OBJ"),
    ],
)
def test_control_and_raising_with_an_object(convert, verb, relation, form, controller):
    f = convert(
        f"Kim/NNP/2/nsubj {verb}/VBD/0/root Lee/NNP/2/{relation} to/TO/5/mark go/VB/2/xcomp"
    )
    assert f.form() == form
    assert f["XCOMP SUBJ"] == f[controller]


def test_an_expletive_is_raised(convert):
    f = convert("it/PRP/2/expl seems=seem/VBZ/0/root to/TO/4/mark rain/VB/2/xcomp")
    assert (f.form(), f.form("XCOMP")) == ("seem<XCOMP>SUBJ", "rain<>SUBJ")
    assert f["XCOMP SUBJ PRON-FORM"] == "it"


def test_existential_and_extraposition(convert):
    assert convert("there/EX/2/expl is=be/VBZ/0/root tea/NN/2/nsubj").form() == "be<OBJ>SUBJ"
    f = convert("it/PRP/3/expl is=be/VBZ/3/cop odd/JJ/0/root Kim/NNP/5/nsubj left/VBD/3/csubj")
    assert f.form() == "be<PREDLINK,COMP-EX>SUBJ"


def test_a_copula_heads_its_clause_and_passes_control_on(convert):
    f = convert(
        "now/RB/5/advmod Kim/NNP/5/nsubj is=be/VBZ/5/cop very/RB/5/advmod keen/JJ/0/root "
        "to/TO/7/mark go/VB/5/xcomp",
        "(S (ADVP (RB now)) (NP-SBJ (NNP Kim)) (VP (VBZ is)"
        " (ADJP-PRD (RB very) (JJ keen) (S (VP (TO to) (VP (VB go)))))))",
    )
    assert (f.form(), f.form("ADJUNCT 0")) == ("be<SUBJ,PREDLINK>", "now")
    assert f.form("PREDLINK ADJUNCT 0") == "very"
    assert f["PREDLINK XCOMP SUBJ"] == f["SUBJ"]


def test_a_clause_as_predicate_keeps_its_own_subject(convert):
    f = convert("trouble/NN/4/nsubj:outer is=be/VBZ/4/cop Kim/NNP/4/nsubj left=leave/VBD/0/root")
    assert (f.form("SUBJ"), f.form("PREDLINK SUBJ")) == ("trouble", "Kim")


def test_a_missing_subject_is_a_pro_that_the_verb_anchors(convert):
    f = convert("sit/VB/0/root down/RP/1/compound:prt")
    assert (f.form("SUBJ"), f["SUBJ PRED"].word, f["PRT-FORM"]) == ("pro", 0, "down")


def test_relative_clauses(convert):
    f = convert(
        "tea/NN/0/root which/WDT/6/obj Kim/NNP/4/nsubj wants=want/VBZ/1/acl:relcl "
        "to/TO/6/mark buy/VB/4/xcomp"
    )
    assert f["ADJUNCT 0 TOPIC-REL"] == f["ADJUNCT 0 XCOMP OBJ"]
    f = convert("tea/NN/0/root/0:root|3:obj Kim/NNP/3/nsubj bought=buy/VBD/1/acl:relcl")
    assert f["ADJUNCT 0 TOPIC-REL"] == f["ADJUNCT 0 OBJ"]
    assert f.form("ADJUNCT 0 OBJ") == "pro"


def test_a_question_has_a_focus(convert):
    f = convert("what/WP/4/obj did=do/VBD/4/aux Kim/NNP/4/nsubj see/VB/0/root ?/./4/punct")
    assert f["FOCUS-INT"] == f["OBJ"]


def test_conjuncts_share_the_arguments_outside_them(convert):
    words = "Kim/NNP/2/nsubj buys/VBZ/0/root and/CC/4/cc sells/VBZ/2/conj tea/NN/2/obj"
    f = convert(words, "(S (NP (NNP Kim)) (VP (VBZ buys) (CC and) (VBZ sells) (NP (NN tea))))")
    assert f.units[0].keys() == {"$", "COORD-FORM"}
    assert (f["$ 0 SUBJ"], f["$ 0 OBJ"]) == (f["$ 1 SUBJ"], f["$ 1 OBJ"])
    assert f.representation.cstructure.children[1].f == 0


def test_a_copula_is_over_or_under_a_coordination(convert):
    start = "Kim/NNP/3/nsubj is=be/VBZ/3/cop tall/JJ/0/root and/CC/5/cc "
    assert convert(start + "thin/JJ/3/conj").form("PREDLINK $ 1") == "thin"
    f = convert(start + "sings=sing/VBZ/3/conj")
    assert f["$ 0 SUBJ"] == f["$ 1 SUBJ"]


def test_a_core_relation_twice(convert):
    f = convert("Kim/NNP/2/nsubj named=name/VBD/0/root cats/NNS/2/obj dogs/NNS/2/obj")
    assert (f.form(), f.form("OBJ"), f.form("OBJ2")) == ("name<SUBJ,OBJ,OBJ2>", "cats", "dogs")


def test_markers_of_several_words_and_possessors(convert):
    f = convert(
        "ran/VBD/0/root because/IN/6/case of/IN/2/fixed Kim/NNP/6/nmod:poss 's/POS/4/case "
        "dog/NN/1/obl from/IN/10/case under/IN/10/case the/DT/10/det bed/NN/6/nmod"
    )
    assert (f["ADJUNCT 0 PCASE"], f["ADJUNCT 0 MWE-FORM"]) == ("because", "of")
    assert f.form("ADJUNCT 0 SPEC POSS") == "Kim"
    assert f["ADJUNCT 0 ADJUNCT 0 PCASE2"] == "from"


def test_a_phrase_moves_in_the_tree_to_where_its_function_is(convert):
    f = convert(
        "saw/VBD/0/root Lee/NNP/1/obj in/IN/4/case May/NNP/1/obl",
        "(VP (VBD saw) (NP (NP (NP (NNP Lee))) (PP (IN in) (NP (NNP May)))))",
    )
    assert f.tree() == "(S (VP saw (NP Lee) (PP in (NP May))))"
    f = convert(
        "saw/VBD/0/root Lee/NNP/1/obj of/IN/4/case Oslo/NNP/2/nmod",
        "(S (VP (VBD saw) (NP (NNP Lee)) (PP (IN of) (NP (NNP Oslo)))))",
    )
    assert f.tree() == "(S (VP saw (NP (NP Lee) (PP of (NP Oslo)))))"


def test_crossing_arcs_change_the_projected_tree_but_no_function(convert):
    f = convert("news/NN/2/nsubj came/VBD/0/root of/IN/4/case rain/NN/1/nmod")
    (clause,) = f.representation.cstructure.children
    assert [clause.cat, *(node.cat for node in clause.children)] == ["S", "NOUN", "VERB", "PP"]
    assert clause.children[2].f == f["SUBJ ADJUNCT 0"]
