import pytest


@pytest.mark.parametrize("trace", ["(NP (-NONE- *T*-1))", "(NP-1 (-NONE- *T*))"])
def test_a_trace_is_shared_structure_and_leaves_the_tree(penn, trace):
    f = penn(
        "( (NP (NP (NNS mice)) (SBAR (WHNP-1 (WDT which)) (S (NP-SBJ (PRP we)) (VP (VBD thought)"
        f" (SBAR (-NONE- 0) (S (NP-SBJ (NNS cats)) (VP (VBD ate) {trace}))))))) )"
    )
    assert f.form() == "mouse"
    assert f["ADJUNCT 0 TOPIC-REL"] == f["ADJUNCT 0 COMP OBJ"]
    assert f.form("ADJUNCT 0 COMP") == "eat<SUBJ,OBJ>"
    categories = {node.cat for node in f.representation.cstructure.walk()}
    assert {"ROOT", "WHNP"} <= categories and not any("-" in name for name in categories)


def test_a_null_operator_is_a_pro(penn):
    f = penn(
        "(NP (NP (NN tea)) (SBAR (WHNP-1 (-NONE- 0))"
        " (S (NP-SBJ (NNP Kim)) (VP (VBD made) (NP (-NONE- *T*-1))))))"
    )
    assert f["ADJUNCT 0 TOPIC-REL"] == f["ADJUNCT 0 OBJ"]
    assert f.form("ADJUNCT 0 OBJ") == "pro"


def test_passive_under_raising(penn):
    f = penn(
        "(S (NP-SBJ-1 (NN tea)) (VP (VBZ seems) (S (NP-SBJ-2 (-NONE- *-1)) (VP (TO to) (VP (VB be)"
        " (VP (VBN made) (NP (-NONE- *-2)) (PP (IN by) (NP-LGS (NNP Kim)))))))))"
    )
    assert (f.form(), f.form("XCOMP")) == ("seem<XCOMP>SUBJ", "make<OBL-AG,SUBJ>")
    assert f["XCOMP SUBJ"] == f["SUBJ"]


def test_the_index_chooses_the_controller_of_an_adjunct(penn):
    f = penn(
        "(S (NP-SBJ-1 (NNP Kim)) (VP (VBD left) (NP (NNP Oslo))"
        " (S-PRP (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB work))))))"
    )
    assert f["ADJUNCT 0 SUBJ"] == f["SUBJ"]
    assert f.arcs() == [(2, "nsubj"), (0, "root"), (2, "obj"), (5, "mark"), (2, "advcl")]


def test_the_subject_of_an_infinitive_is_raised_to_object(penn):
    f = penn(
        "(S (NP-SBJ (PRP We)) (VP (VBP expect) (S (NP-SBJ (PRP him)) (VP (TO to) (VP (VB go))))))"
    )
    assert f.form() == "expect<SUBJ,XCOMP>OBJ"
    assert (f["XCOMP SUBJ"], f["OBJ CASE"]) == (f["OBJ"], "obl")


def test_right_node_raising(penn):
    f = penn(
        "(S (NP-SBJ (NNP Kim)) (VP (VP (VBD made) (NP (-NONE- *RNR*-1))) (CC and)"
        " (VP (VBD drank) (NP (-NONE- *RNR*-1))) (NP-1 (NN tea))))"
    )
    assert (f["$ 0 SUBJ"], f["$ 0 OBJ"]) == (f["$ 1 SUBJ"], f["$ 1 OBJ"])


def test_extraposition(penn):
    f = penn(
        "(S (NP-SBJ (NP (PRP It)) (SBAR (-NONE- *EXP*-1))) (VP (VBZ is) (ADJP-PRD (JJ odd))"
        " (SBAR-1 (IN that) (S (NP-SBJ (NP (NN news)) (PP (-NONE- *ICH*-2)))"
        " (VP (VBD came) (PP-2 (IN of) (NP (NN rain))))))))"
    )
    assert f.form() == "be<PREDLINK,COMP-EX>SUBJ"
    assert f.form("COMP-EX SUBJ ADJUNCT 0 OBJ") == "rain"


def test_extraposition_without_a_trace(penn):
    f = penn(
        "(S (NP (PRP It)) (VP (VBZ is) (ADJP (JJ odd)) (SBAR (S (NP (PRP we)) (VP (VBD won))))))"
    )
    assert f.form() == "be<PREDLINK,COMP-EX>SUBJ"


def test_an_empty_subject_with_no_index_has_no_controller(penn):
    f = penn(
        "(S (NP-SBJ (NNP Kim)) (VP (VBD left)"
        " (S-PRP (NP-SBJ (-NONE- *)) (VP (TO to) (VP (VB go))))))"
    )
    assert f.form("ADJUNCT 0 SUBJ") == "pro"


def test_a_trace_inside_its_own_filler_makes_a_cycle(penn):
    f = penn(
        "(S-1 (NP-SBJ (NNP Kim)) (PRN (S (NP-SBJ (PRP I)) (VP (VBP think) (S (-NONE- *T*-1)))))"
        " (VP (VBD left)))"
    )
    assert f["PARENTHETICAL 0 COMP"] == 0


def test_a_tree_without_tags_or_traces(penn):
    f = penn(
        "(S (NP (NP (NNP Kim) (POS 's)) (NNS cats) (, ,) (NNS dogs) (CC and) (NNS mice))"
        " (VP (VBP are) (ADJP (JJ wet))) (. .))"
    )
    assert (f.form(), f.form("SUBJ SPEC POSS")) == ("be<XCOMP-PRED>SUBJ", "Kim")
    assert [f.form(f"SUBJ $ {n}") for n in range(3)] == ["cat", "dog", "mouse"]


def test_remnants_with_gapping_indices_take_the_verb_of_the_first_conjunct(penn):
    f = penn(
        "(S (S (NP-SBJ-1 (NNP Kim)) (VP (VBZ likes) (NP-2 (NN tea))))"
        " (CC and) (S (NP-SBJ=1 (NNP Lee)) (NP=2 (NN soup))))"
    )
    assert f.form("$ 0") == f.form("$ 1") == "like<SUBJ,OBJ>"
    assert (f.form("$ 1 SUBJ"), f.form("$ 1 OBJ")) == ("Lee", "soup")
    assert "(S (NP Lee) (NP soup))" in f.tree()
