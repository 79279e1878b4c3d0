"""ParGram's conventions. `convert` also checks validity and the round trip."""

import pytest

from lfgdop import formats
from lfgdop.annotate import Token, from_dependencies


@pytest.mark.parametrize(
    ("sentence", "path", "kind"),
    [
        ("Kim/NNP/3/nsubj did=do/VBD/3/aux go/VB/0/root", "", "decl"),
        ("did=do/VBD/3/aux Kim/NNP/3/nsubj go/VB/0/root", "", "int"),
        ("Kim/NNP/2/nsubj went/VBD/0/root ?/./2/punct", "", "int"),
        ("who/WP/2/nsubj went/VBD/0/root", "", "int"),
        ("go/IMP/0/root", "", "imp"),
        ("how/WRB/3/advmod Kim/NNP/3/nsubj sang/VBD/0/root !/./3/punct", "", "decl"),
        ("ask/IMP/0/root if/IN/4/mark Kim/NNP/4/nsubj went/VBD/1/ccomp", "COMP ", "int"),
        ("say/IMP/0/root Kim/NNP/3/nsubj went/VBD/1/ccomp", "COMP ", "decl"),
        ("ask/IMP/0/root how/WRB/4/advmod to/TO/4/mark go/VB/1/ccomp", "COMP ", "int"),
    ],
)
def test_clause_types(convert, sentence, path, kind):
    assert convert(sentence)[f"{path}CLAUSE-TYPE"] == kind


def test_an_open_complement_has_no_clause_type(convert):
    f = convert("Kim/NNP/2/nsubj tried=try/VBD/0/root to/TO/4/mark go/VB/2/xcomp")
    assert "CLAUSE-TYPE" not in f.units[f["XCOMP"]]


def test_a_modal_is_a_raising_verb_and_has_the_negation(convert):
    f = convert("Kim/NNP/4/nsubj must/MD/4/aux not/NOT/4/advmod go/VB/0/root now/RB/4/advmod")
    assert (f.form(), f["VTYPE"], f.form("XCOMP")) == ("must<XCOMP>SUBJ", "modal", "go<SUBJ>")
    assert (f["XCOMP SUBJ"], f["ADJUNCT 0 ADJUNCT-TYPE"]) == (f["SUBJ"], "neg")
    assert f.tree() == "(ROOT (S (NP Kim) (VP[fin] must not (VP[base] go (ADVP now)))))"


@pytest.mark.parametrize(("modal", "tense"), [("can", "pres"), ("will", "fut")])
def test_a_modal_keeps_its_tense_without_its_verb(convert, modal, tense):
    assert convert(f"Kim/NNP/2/nsubj {modal}/MD/0/root")["TNS-ASP TENSE"] == tense


def test_need_is_a_modal_before_a_bare_infinitive(convert):
    f = convert("Kim/NNP/4/nsubj need/MD/4/aux not/NOT/4/advmod go/VB/0/root")
    assert (f.form(), f["ADJUNCT 0 ADJUNCT-TYPE"]) == ("need<XCOMP>SUBJ", "neg")


def test_a_modal_is_over_or_under_a_coordination(convert):
    f = convert("Kim/NNP/3/nsubj can/MD/3/aux sing/VB/0/root and/CC/5/cc hum/VB/3/conj")
    assert f["XCOMP $ 0 SUBJ"] == f["XCOMP $ 1 SUBJ"] == f["SUBJ"]
    f = convert("Kim/NNP/3/nsubj can/MD/3/aux sing/VB/0/root and/CC/5/cc hums/VBZ/3/conj")
    assert {f.form("$ 0"), f.form("$ 1")} == {"can<XCOMP>SUBJ", "hum<SUBJ>"}


def test_there_is_the_subject_of_a_modal(convert):
    f = convert("there/EX/3/expl must/MD/3/aux be/VB/0/root tea/NN/3/nsubj")
    assert (f["SUBJ PRON-FORM"], f.form("XCOMP")) == ("there", "be<PREDLINK>SUBJ")


def test_a_place_keeps_its_preposition_as_an_argument(convert):
    f = convert("put/IMP/0/root it/PRP/1/obj right/RB/5/advmod on/IN/5/case ice/NN/1/obl:arg")
    assert (f.form("OBL"), f.form("OBL ADJUNCT 0")) == ("on<OBJ>", "right")


def test_a_stranded_preposition_has_the_filler_as_its_object(convert):
    f = convert("what/WP/4/obl can/MD/4/aux Kim/NNP/4/nsubj sleep/VB/0/root in/IN/1/case")
    assert f["FOCUS-INT"] == f["XCOMP ADJUNCT 0 OBJ"]
    f = convert("bed/NN/0/root Kim/NNP/3/nsubj slept=sleep/VBD/1/acl:relcl in/IN/3/obl")
    assert f["ADJUNCT 0 TOPIC-REL"] == f["ADJUNCT 0 ADJUNCT 0 OBJ"]


def test_a_fronted_oblique_is_a_topic(convert):
    f = convert("on/IN/2/case Lee/NNP/4/obl Kim/NNP/4/nsubj relies=rely/VBZ/0/root")
    assert f["TOPIC"] == f["OBL"]


def test_the_prepositional_passive(convert):
    f = convert("it/PRP/3/nsubj:pass was=be/VBD/3/aux:pass slept=sleep/PASS/0/root in/IN/3/obl")
    assert (f.form(), f["OBL OBJ"]) == ("sleep<NULL,OBL>SUBJ", f["SUBJ"])


def test_a_subordinator_has_its_clause_as_object(convert):
    f = convert("go/IMP/0/root if/IN/4/mark Kim/NNP/4/nsubj sings/VBZ/1/advcl")
    assert (f.form("ADJUNCT 0"), f["ADJUNCT 0 OBJ CLAUSE-TYPE"]) == ("if<OBJ>", "decl")


@pytest.mark.parametrize(
    ("predicate", "form"),
    [
        ("ill/JJ/0/root", "ill<SUBJ>"),
        ("boss/NN/0/root", "boss<SUBJ>"),
        ("in/IN/4/case Oslo/NNP/0/root", "in<SUBJ,OBJ>"),
    ],
)
def test_a_predicate_shares_the_subject_of_its_copula(convert, predicate, form):
    head = 2 + len(predicate.split())
    f = convert(f"Kim/NNP/{head}/nsubj is=be/VBZ/{head}/cop {predicate}")
    assert (f.form(), f.form("XCOMP-PRED")) == ("be<XCOMP-PRED>SUBJ", form)
    assert f["XCOMP-PRED SUBJ"] == f["SUBJ"]


@pytest.mark.parametrize(
    ("verb", "form"),
    [("consider", "consider<SUBJ,XCOMP-PRED>OBJ"), ("hammer", "hammer<SUBJ,OBJ,XCOMP-PRED>")],
)
def test_a_predicate_of_the_object(convert, verb, form):
    f = convert(f"{verb}/IMP/0/root it/PRP/1/obj flat/JJ/1/xcomp")
    assert (f.form(), f["XCOMP-PRED SUBJ"], f["XCOMP-PRED ATYPE"]) == (
        form,
        f["OBJ"],
        "predicative",
    )


@pytest.mark.parametrize(("arcs", "controller"), [("2:obj", "SUBJ"), ("2:obj|4:nsubj", "OBJ")])
def test_a_depictive_has_a_subject(convert, arcs, controller):
    f = convert(f"Kim/NNP/2/nsubj ate/VBD/0/root it/PRP/2/obj/{arcs} cold/JJ/2/advcl")
    assert f["ADJUNCT 0 SUBJ"] == f[controller]


@pytest.mark.parametrize(("verb", "arcs"), [("appeal", "_"), ("radio", "2:obl|6:nsubj:xsubj")])
def test_an_oblique_controls_by_its_verb_or_an_enhanced_arc(convert, verb, arcs):
    f = convert(
        f"Kim/NNP/2/nsubj {verb}/VBD/0/root to/IN/4/case Lee/NNP/2/obl:arg/{arcs} "
        "to/TO/6/mark go/VB/2/xcomp"
    )
    assert f["XCOMP SUBJ"] == f["OBL"]


def test_pronouns(convert):
    f = convert(
        "I/ME/2/nsubj gave=give/VBD/0/root him/ACC/2/iobj her/PRP$/5/nmod:poss hat/NN/2/obj"
    )
    assert (f.form("SUBJ"), f["SUBJ PRON-FORM"], f["SUBJ NTYPE NSYN"]) == ("pro", "I", "pronoun")
    assert (f["OBJ PRON-FORM"], f["OBJ CASE"]) == ("he", "obl")
    assert (f["OBJ-TH SPEC POSS PRON-FORM"], f["OBJ-TH SPEC POSS PRON-TYPE"]) == ("she", "poss")


def test_determiners_and_quantifiers(convert):
    f = convert("every/DT/2/det man/NN/3/nsubj has/VBZ/0/root a/A/5/det hat/NN/3/obj")
    assert (f.form("SUBJ SPEC QUANT"), f["OBJ SPEC DET DET-TYPE"]) == ("every", "indef")
    f = convert("the/DT/3/det many/JJ/3/amod men/NNS/0/root")
    assert (f.form("SPEC QUANT"), f["SPEC DET DET-TYPE"]) == ("many", "def")


def test_the_last_part_of_a_name_is_its_head(convert):
    f = convert("Mary/NNP/4/nsubj Jo/NNP/1/flat Lee/NNP/1/flat left/VBD/0/root")
    assert [f.form(f"SUBJ{path}") for path in ("", " NAME-MOD 0")] == ["Lee", "Mary"]


def test_a_noun_has_a_complement(convert):
    f = convert("claim/NN/0/root that/IN/4/mark Kim/NNP/4/nsubj left/VBD/1/acl")
    assert (f.form(), f["COMP COMP-FORM"]) == ("claim<COMP>", "that")


def test_a_progressive_passive_in_the_perfect(convert):
    f = convert(
        "it/PRP/5/nsubj:pass has=have/VBZ/5/aux been=be/VBN/5/aux:pass being=be/VBG/5/aux:pass "
        "mended/PASS/0/root"
    )
    assert (f["TNS-ASP PERF"], f["TNS-ASP PROG"], f["PASSIVE"]) == ("+", "+", "+")


def test_comparative_deletion(convert):
    f = convert(
        "buy/IMP/0/root more/JJ/3/amod tea/NN/1/obj than/IN/6/mark Kim/NNP/6/nsubj sold/VBD/2/advcl"
    )
    assert f.form("OBJ ADJUNCT 0 ADJUNCT 0 OBJ") == "sell<SUBJ,OBJ>"


@pytest.mark.parametrize("paired", [False, True])
def test_a_gapped_conjunct_has_the_verb_of_the_first(convert, paired):
    tree = "(S (S (NNP Kim) (VP (VBD ate) (NN rice))) (CC and) (S (NNP Lee) (NN soup)))"
    f = convert(
        "Kim/NNP/2/nsubj ate=eat/VBD/0/root rice/NN/2/obj and/CC/5/cc Lee/NNP/2/conj "
        "soup/NN/5/orphan",
        tree * paired or None,
    )
    assert f["$ 0 PRED"] == f["$ 1 PRED"]
    assert (f.form("$ 1 SUBJ"), f.form("$ 1 OBJ")) == ("Lee", "soup")


def test_a_gapped_conjunct_has_its_modal_too(convert):
    f = convert(
        "Kim/NNP/3/nsubj can/MD/3/aux eat/VB/0/root rice/NN/3/obj and/CC/6/cc Lee/NNP/3/conj "
        "soup/NN/6/orphan"
    )
    assert {f.form(f"$ {n} XCOMP OBJ") for n in (0, 1)} == {"rice", "soup"}


@pytest.mark.parametrize(
    ("sentence", "tree"),
    [
        (
            "what/WP/5/obj has=have/VBZ/5/aux Kim/NNP/5/nsubj been=be/VBN/5/aux doing/VBG/0/root "
            "?/./5/punct",
            "(CPint (NPint what) (Sinv has (NP Kim) (VP[perf] been (VP[prog] doing)))) ?",
        ),
        (
            "tea/NN/0/root which/WDT/3/nsubj seems/VBZ/1/acl:relcl to/TO/5/mark help/VB/3/xcomp",
            "(NP tea (CPrel which (VP[fin] seems (VPinf to (VP[base] help)))))",
        ),
    ],
)
def test_english_phrases(convert, sentence, tree):
    assert convert(sentence).tree() == f"(ROOT {tree})"


def french(*words):
    tokens = [Token(form, form, upos, "_", "_", int(head), relation)
              for form, upos, head, relation in (word.split("/") for word in words)]  # fmt: skip
    return from_dependencies(tokens)


def test_clause_types_and_adpositions_in_another_language():
    units = french("Paul/PROPN/2/nsubj", "dort/VERB/0/root", "à/ADP/4/case", "Lyon/PROPN/2/obl")
    clause = units.fstructure[0]
    assert clause["CLAUSE-TYPE"] == "decl"
    assert str(units.fstructure[clause["ADJUNCT"][0]]["PRED"]) == "à<OBJ>"


@pytest.mark.parametrize(
    ("others", "daughters"), [("SVO", ["NOUN", "VP"]), ("VSO", ["NOUN", "VERB", "NOUN"])]
)
def test_a_corpus_has_verb_phrases_if_it_keeps_verbs_with_objects(others, daughters, tmp_path):
    def sentence(order):
        verb = order.index("V") + 1
        columns = {
            "S": ("NOUN", verb, "nsubj"),
            "V": ("VERB", 0, "root"),
            "O": ("NOUN", verb, "obj"),
        }
        rows = (
            "\t".join(map(str, [n, word, "_", upos, "_", "_", head, relation, "_", "_\n"]))
            for n, word in enumerate(order, 1)
            for upos, head, relation in [columns[word]]
        )
        return "".join(rows) + "\n"

    (tmp_path / "a.conllu").write_text(sentence("SVO") + sentence(others) * 5)
    (clause,) = formats.read_corpus(tmp_path / "a.conllu")[0].cstructure.children
    assert [node.cat for node in clause.children] == daughters


def test_there_is_raised_to_object(convert):
    f = convert(
        "we/PRP/2/nsubj want/VBP/0/root there/EX/2/expl to/TO/5/mark be/VB/2/xcomp tea/NN/5/nsubj"
    )
    assert (f.form(), f.form("XCOMP")) == ("want<SUBJ,XCOMP>OBJ", "be<PREDLINK>SUBJ")


def test_an_enhanced_arc_shares_a_topic_between_clauses(convert):
    f = convert(
        "tea/NN/3/obj/3:obj|6:obj Kim/NNP/3/nsubj likes/VBZ/0/root but/CC/6/cc Lee/NNP/6/nsubj "
        "hates/VBZ/3/conj"
    )
    assert f["$ 0 OBJ"] == f["$ 1 OBJ"] == f["$ 1 TOPIC"]


def test_the_object_of_a_later_conjunct_is_its_own(convert):
    f = convert("it/PRP/2/nsubj barked/VBD/0/root and/CC/4/cc bit/VBD/2/conj Kim/NNP/4/obj")
    assert (f.form("$ 0"), f.form("$ 1")) == ("bark<SUBJ>", "bite<SUBJ,OBJ>")


@pytest.mark.parametrize(
    ("words", "form"),
    [
        (
            "talk/IMP/0/root to/IN/3/case Lee/NNP/1/obl about/IN/5/case tea/NN/1/obl",
            "SUBJ,OBL,OBL2",
        ),
        ("insist/IMP/0/root on/IN/3/mark paying/VBG/1/advcl", "SUBJ,OBL"),
        ("put/IMP/0/root it/PRP/1/obj there/RB/1/advmod", "SUBJ,OBJ,OBL"),
        ("attempt/NN/0/root to/TO/3/mark go/VB/1/acl", "COMP"),
    ],
)
def test_arguments_that_ud_calls_modifiers(convert, words, form):
    assert convert(words).form().endswith(f"<{form}>")


def test_the_subject_of_a_predicate_noun_does_not_control_its_modifier(convert):
    f = convert("Kim/NNP/3/nsubj is=be/VBZ/3/cop one/NN/0/root singing/VBG/3/acl")
    assert f["XCOMP-PRED ADJUNCT 0 SUBJ PRON-TYPE"] == "null"


def test_a_fronted_verb_phrase_is_a_phrase(convert):
    f = convert("win/VB/0/root it/ACC/1/obj she/NOM/1/nsubj did=do/VBD/1/aux")
    assert f.tree() == "(ROOT (S (VP[base] win (NP it)) (NP she) did))"
    assert (f["CLAUSE-TYPE"], f["TNS-ASP TENSE"]) == ("decl", "past")


def test_the_verb_that_is_elided_after_to_is_a_pro(convert):
    f = convert("Kim/NNP/2/nsubj wants=want/VBZ/0/root to/TO/2/xcomp")
    assert (f.form("XCOMP"), f["XCOMP SUBJ"]) == ("pro<SUBJ>", f["SUBJ"])
