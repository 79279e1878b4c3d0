"""Each construction's f-structure. `convert` also checks validity and the round trip."""

import pytest


def test_a_verb_demands_agreement_only_where_its_form_shows_it(convert):
    present = convert("Kim/NNP/2/nsubj walks=walk/VBZ/0/root")
    assert present.form() == "walk<SUBJ>"
    assert present.contributors("SUBJ", "NUM") == ["Kim", "walks"]
    past = convert("Kim/NNP/2/nsubj walked=walk/VBD/0/root")
    assert past.contributors("SUBJ", "NUM") == ["Kim"]
    assert past["TNS-ASP TENSE"] == "past"


def test_agreement_and_case_are_credited_to_both_words(convert):
    f = convert("these/THESE/2/det dogs=dog/NNS/3/nsubj bite/VBP/0/root him/ACC/3/obj")
    assert f.contributors("SUBJ", "NUM") == ["these", "dogs"]
    assert (f["SUBJ CHECK AGR"], f.contributors("SUBJ CHECK", "AGR")) == ("non3sg", ["bite"])
    assert (f["OBJ CHECK AGR"], f.contributors("OBJ", "CASE")) == ("3sg", ["bite", "him"])
    f = convert("there/EX/2/expl is=be/VBZ/0/root tea/NN/2/nsubj")
    assert f.contributors("PREDLINK", "NUM") == ["is", "tea"]
    assert f.contributors("SUBJ", "PRON-FORM") == ["there", "is"]


def test_a_clash_in_the_treebank_is_marked_and_not_learned_as_freedom(convert):
    f = convert("he/NOM/2/nsubj bite/VBP/0/root")
    assert (f["SUBJ CHECK AGR"], f["CHECK CLASH"], f.contributors("CHECK", "CLASH")) == (
        "3sg",
        "agreement",
        ["bite"],
    )
    f = convert("crew/NN/2/nsubj bite/VBP/0/root")
    assert "CLASH" not in f.units[f["CHECK"]]


def test_a_coordination_resolves_number_and_person(convert):
    f = convert("Kim/NNP/4/nsubj and/CC/3/cc I/ME/1/conj sing/VBP/0/root")
    assert (f["SUBJ NUM"], f["SUBJ PERS"], f.contributors("SUBJ", "NUM")) == ("pl", "1", ["and"])


def test_an_auxiliary_selects_the_form_of_its_verb(convert):
    f = convert("Kim/NNP/3/nsubj did=do/VBD/3/aux go/VB/0/root")
    assert (f["CHECK VMORPH"], f.contributors("CHECK", "VMORPH")) == ("base", ["did", "go"])
    assert f.units[0].keys().isdisjoint(["VFORM", "VMORPH", "FINITE"])


def test_auxiliaries_are_features(convert):
    f = convert(
        "Kim/NNP/5/nsubj will/MD/5/aux have/VB/5/aux been=be/VBN/5/aux singing=sing/VBG/0/root"
    )
    assert f.units[f["TNS-ASP"]] == {"TENSE": "fut", "MOOD": "indicative", "PERF": "+", "PROG": "+"}
    assert f.contributors("CHECK", "VMORPH") == ["will", "have", "been", "singing"]
    assert f.contributors("CHECK", "PARTICIPLE") == ["been", "singing"]


def test_passive(convert):
    short = "Kim/NNP/3/nsubj:pass was=be/VBD/3/aux:pass seen=see/VBN/0/root"
    assert convert(short).form() == "see<NULL,SUBJ>"
    f = convert(short + " by/IN/5/case Lee/NNP/3/obl:agent")
    assert (f.form(), f["PASSIVE"], f["OBL-AG PFORM"]) == ("see<OBL-AG,SUBJ>", "+", "by")


def test_the_recipient_is_the_object(convert):
    f = convert("Kim/NNP/2/nsubj gave=give/VBD/0/root Lee/NNP/2/iobj tea/NN/2/obj")
    assert (f.form("OBJ"), f.form("OBJ-TH")) == ("Lee", "tea")


def test_a_selected_preposition_makes_an_argument(convert):
    text = "Kim/NNP/2/nsubj {}/VBD/0/root on/IN/4/case ice/NN/2/obl"
    f = convert(text.format("relied=rely"))
    assert (f.form(), f.form("OBL")) == ("rely<SUBJ,OBL>", "ice")
    assert (f["OBL PFORM"], f["OBL PTYPE"]) == ("on", "nosem")
    f = convert(text.format("slept=sleep"))
    assert (f.form("ADJUNCT 0"), f["ADJUNCT 0 PTYPE"]) == ("on<OBJ>", "sem")
    assert f.contributors("ADJUNCT 0 OBJ", "CASE") == ["on"]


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


def test_an_expletive_before_its_verb_is_the_subject_whatever_its_case(convert):
    assert convert("it/ACC/2/expl snows=snow/VBZ/0/root").form() == "snow<>SUBJ"


def test_existential_and_extraposition(convert):
    assert convert("there/EX/2/expl is=be/VBZ/0/root tea/NN/2/nsubj").form() == "be<PREDLINK>SUBJ"
    f = convert("it/PRP/3/expl is=be/VBZ/3/cop odd/JJ/0/root Kim/NNP/5/nsubj left/VBD/3/csubj")
    assert f.form() == "be<PREDLINK,COMP-EX>SUBJ"


def test_a_copula_heads_its_clause_and_passes_control_on(convert):
    f = convert(
        "now/RB/5/advmod Kim/NNP/5/nsubj is=be/VBZ/5/cop very/RB/5/advmod keen/JJ/0/root "
        "to/TO/7/mark go/VB/5/xcomp",
        "(S (ADVP (RB now)) (NP-SBJ (NNP Kim)) (VP (VBZ is)"
        " (ADJP-PRD (RB very) (JJ keen) (S (VP (TO to) (VP (VB go)))))))",
    )
    assert (f.form(), f.form("ADJUNCT 0")) == ("be<XCOMP-PRED>SUBJ", "now")
    assert f.form("XCOMP-PRED ADJUNCT 0") == "very"
    assert f["XCOMP-PRED XCOMP SUBJ"] == f["XCOMP-PRED SUBJ"] == f["SUBJ"]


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


@pytest.mark.parametrize(
    ("clause", "gap"),
    [
        ("Kim/NNP/3/nsubj poured/VBD/1/acl:relcl", "OBJ"),
        ("Kim/NNP/3/nsubj hoped/VBD/1/acl:relcl to/TO/5/mark pour/VB/3/xcomp", "XCOMP OBJ"),
        ("Kim/NNP/3/nsubj hoped/VBD/1/acl:relcl tasted/VBD/3/ccomp", "COMP SUBJ"),
        ("Kim/NNP/3/nsubj paid=pay/VBD/1/acl:relcl for/IN/3/obl", "OBL"),
        ("Kim/NNP/3/nsubj sent=send/VBD/1/acl:relcl him/ACC/3/iobj", "OBJ-TH"),
        ("it/PRP/3/nsubj became=become/VBD/1/acl:relcl", "PREDLINK"),
    ],
)
def test_the_gap_of_a_zero_relative_is_found(convert, clause, gap):
    f = convert(f"tea/NN/0/root {clause}")
    assert f["ADJUNCT 0 TOPIC-REL"] == f[f"ADJUNCT 0 {gap}"]
    assert f.form("ADJUNCT 0 TOPIC-REL") == "pro"


def test_a_gap_can_be_an_adjunct_or_in_every_conjunct(convert):
    f = convert("day/NN/0/root Kim/NNP/3/nsubj won/VBD/1/acl:relcl")
    assert f["ADJUNCT 0 TOPIC-REL"] == f["ADJUNCT 0 ADJUNCT 0"]
    f = convert("tea/NN/0/root Kim/NNP/3/nsubj made/VBD/1/acl:relcl and/CC/5/cc drank/VBD/3/conj")
    assert f["ADJUNCT 0 $ 0 OBJ"] == f["ADJUNCT 0 $ 1 OBJ"] == f["ADJUNCT 0 $ 1 TOPIC-REL"]


def test_a_filler_stands_where_its_discourse_function_is(convert):
    f = convert(
        "tea/NN/6/obl Kim/NNP/3/nsubj says/VBZ/0/root Lee/NNP/6/nsubj has=have/VBZ/6/aux "
        "paid=pay/VBN/3/ccomp for/IN/1/case"
    )
    assert f["TOPIC"] == f["COMP OBL"]
    assert f["TOPIC PFORM"] == "for"
    assert f.tree() == (
        "(ROOT (S (NP tea) (NP Kim) (VP[fin] says"
        " (CP (S (NP Lee) (VP[fin] has (VP[perf] paid (PP for))))))))"
    )


def test_a_free_relative_after_a_verb_of_asking_is_a_question(convert):
    text = "{}/VB/0/root what/WDT/1/obj Kim/NNP/4/nsubj poured/VBD/2/acl:relcl"
    f = convert(text.format("guess"))
    assert f["COMP FOCUS-INT"] == f["COMP OBJ"]
    f = convert(text.format("drink"))
    assert f["OBJ ADJUNCT 0 TOPIC-REL"] == f["OBJ ADJUNCT 0 OBJ"]


def test_a_tough_complement_has_a_gap_and_no_controller(convert):
    f = convert("tea/NN/3/nsubj is=be/VBZ/3/cop simple/JJ/0/root to/TO/5/mark brew/VB/3/xcomp")
    clause = f.units[f["XCOMP-PRED COMP"]]
    assert clause["TOPIC"] == clause["OBJ"] != clause["SUBJ"] != f["SUBJ"]


def test_the_subject_controls_an_adjunct(convert):
    f = convert("Kim/NNP/2/nsubj left/VBD/0/root humming=hum/VBG/2/advcl")
    assert f["ADJUNCT 0 SUBJ"] == f["SUBJ"]
    f = convert("Kim/NNP/2/nsubj kept/VBD/0/root it/PRP/2/obj from/IN/5/mark falling/VBG/2/advcl")
    assert f["ADJUNCT 0 OBJ SUBJ"] == f["OBJ"]


def test_there_is_raised_from_an_existential(convert):
    f = convert("there/EX/2/expl tends=tend/VBZ/0/root to/TO/4/mark be/VB/2/xcomp tea/NN/4/nsubj")
    assert (f.form(), f.form("XCOMP")) == ("tend<XCOMP>SUBJ", "be<PREDLINK>SUBJ")


def test_the_object_of_a_passive_is_the_theme(convert):
    f = convert("Kim/NNP/3/nsubj:pass was=be/VBD/3/aux:pass sent=send/PASS/0/root tea/NN/3/obj")
    assert f.form() == "send<NULL,SUBJ,OBJ-TH>"


def test_an_adjunct_keeps_a_relation_that_its_class_does_not_show(convert):
    f = convert("ran/VBD/0/root fast/JJ/1/obl home/RB/1/advmod")
    assert f["ADJUNCT 0 CHECK RELATION"] == "obl"
    assert "RELATION" not in f.units[f["ADJUNCT 1 CHECK"]]


def test_punctuation_comes_back_as_ud_attaches_it(convert):
    f = convert(
        "now/RB/7/advmod ,/./1/punct Kim/NNP/7/nsubj [/./5/punct Lee/NNP/3/appos ]/./5/punct "
        "sings/VBZ/0/root ,/./9/punct hums/VBZ/7/conj ././7/punct"
    )
    assert [head for head, relation in f.arcs() if relation == "punct"] == [1, 5, 5, 9, 7]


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
    assert convert(start + "thin/JJ/3/conj").form("XCOMP-PRED $ 1") == "thin<SUBJ>"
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
    assert (f.form("ADJUNCT 0"), f["ADJUNCT 0 MWE-FORM"]) == ("because<OBJ>", "of")
    assert f.form("ADJUNCT 0 OBJ SPEC POSS") == "Kim"
    place = "ADJUNCT 0 OBJ ADJUNCT 0"
    assert [f.form(place + " OBJ" * n) for n in range(3)] == ["from<OBJ>", "under<OBJ>", "bed"]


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
    assert f.tree() == "(ROOT (S (NP news) (VP[fin] came (PP of (NP rain)))))"
    assert f.form("SUBJ ADJUNCT 0") == "of<OBJ>"
