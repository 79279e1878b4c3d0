"""Productivity: each ordinary construction yields a sentence that is not in its corpus."""

import pytest
from dop.constructions import ADJUNCT, OBJ, clause, corpus_of, name, verb

from lfgdop.dop.exact import ExactModel
from lfgdop.dop.settings import Settings
from lfgdop.lfg import identity

SETTINGS = {
    "kaplan": Settings.of("kaplan"),
    "bod-kaplan": Settings.of("bod-kaplan"),
    "no control": Settings.of("kaplan", restrictions="lexical-predicates,sisters"),
    "no sisters": Settings.of("kaplan", restrictions="lexical-predicates,control"),
    "words": Settings.of("treebank", backoff="none"),
}
AND = "[CONJ and (^ COORD)=and]"
SANG, DANCED = verb("sang", "<SUBJ>"), verb("danced", "<SUBJ>")
ATE, SAW = verb("ate", "<SUBJ,OBJ>"), verb("saw", "<SUBJ,OBJ>")
SAID, KNEW = verb("said", "<SUBJ,COMP>"), verb("knew", "<SUBJ,COMP>")
TRIED = verb("tried", "<SUBJ,XCOMP>", "(^ XCOMP SUBJ)=(^ SUBJ)")
ATE_SOUP = f"{ATE} {name('soup', OBJ)}"
EATING_SOUP = verb("eating", "<SUBJ,OBJ>") + name("soup", OBJ)
COMP, CONJUNCT = "(^ COMP)=!", "! $ ^"


def conjoined(first, second):
    return f"[VP {CONJUNCT} {first}] {AND} [VP {CONJUNCT} {second}]"


def tried_to(first, second):
    return f"{TRIED} [VPinf (^ XCOMP)=! [TO to] [VP {conjoined(first, second)}]]"


def both_clauses(first, second):
    clauses = [clause(*parts, annotation=CONJUNCT) for parts in (first, second)]
    return f"[S {COMP} {clauses[0]} {AND} {clauses[1]}]"


def relative(noun, subject, action):
    pronoun = "[WH (^ TOPIC)=! (^ OBJ)=! that (^ PRED)='pro']"
    modifier = f"[CP {ADJUNCT} {pronoun} {clause(subject, action)}]"
    return f"[NP {OBJ} [N {noun} (^ PRED)='{noun}'] {modifier}]"


def question(word, *rest):
    return f"[CP [WH (^ FOCUS)=! (^ COMP OBJ)=! {word} (^ PRED)='{word}'] {clause(*rest)}]"


def meanwhile(action):
    return f"[VP {ADJUNCT} (! SUBJ)=(^ SUBJ) {action}]"


# The corpus, and then the analysis of a sentence that is not in it.
CONSTRUCTIONS = {
    "conjoined VPs share a subject": (
        clause("Kim", conjoined(SANG, DANCED)),
        clause("Lee", ATE_SOUP),
        clause("Lee", conjoined(DANCED, ATE_SOUP)),
    ),
    "coordinated open complements": (
        clause("Kim", tried_to(SANG, DANCED)),
        clause("Lee", ATE_SOUP),
        clause("Lee", tried_to(ATE_SOUP, SANG)),
    ),
    "coordinated closed complements": (
        clause("Kim", SAID, both_clauses(("Lee", SANG), ("Sam", DANCED))),
        clause("Lee", KNEW, clause("Kim", ATE_SOUP, annotation=COMP)),
        clause("Sam", KNEW, both_clauses(("Kim", ATE_SOUP), ("Lee", DANCED))),
    ),
    "relative clause": (
        clause("Kim", ATE, relative("soup", "Lee", SAW)),
        clause("Sam", SAW, f"[NP {OBJ} [N bread (^ PRED)='bread']]"),
        clause("Lee", SAW, relative("bread", "Sam", ATE)),
    ),
    "long-distance question": (
        question("what", "Kim", SAID, clause("Lee", ATE, annotation=COMP)),
        clause("Sam", KNEW, clause("Kim", SAW, name("Lee", OBJ), annotation=COMP)),
        question("what", "Lee", KNEW, clause("Sam", SAW, annotation=COMP)),
    ),
    "adjunct controlled by the subject": (
        clause("Kim", DANCED, meanwhile(verb("singing", "<SUBJ>"))),
        clause("Lee", TRIED, f"[VP (^ XCOMP)=! {EATING_SOUP}]"),
        clause("Lee", DANCED, meanwhile(EATING_SOUP)),
    ),
}


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("construction", CONSTRUCTIONS)
def test_a_new_sentence_gets_its_analysis(construction, settings):
    *corpus, new = corpus_of(*CONSTRUCTIONS[construction])
    result = ExactModel(corpus, SETTINGS[settings]).parse(new.words, None, exact=False)
    found = {identity(each.representation): each.derivations for each in result.readings}
    assert not found[identity(new)].relaxed()


def test_conjuncts_have_one_subject():
    corpus = corpus_of(*CONSTRUCTIONS["conjoined VPs share a subject"][:2])
    words = "Lee", "danced", "and", "ate", "soup"
    [analysis] = ExactModel(corpus, SETTINGS["kaplan"]).parse(words, None).readings
    units = analysis.representation.fstructure
    [subject] = {units[conjunct]["SUBJ"] for conjunct in units[0]["$"]}
    assert (len(units[0]["$"]), units[subject]["PRED"].lemma) == (2, "Lee")


def test_a_node_whose_members_would_be_doubled_is_no_cut_point():
    [source] = corpus_of(clause("Kim", conjoined(SANG, DANCED)))
    _, listed = ExactModel([source], SETTINGS["bod-kaplan"]).fragments(1000)
    trees = [use.fragment.cstructure for use in listed]
    assert all(len(tree.children) == 1 for tree in trees if tree.cat == "VP")
    assert all(tree.children[1].children for tree in trees if tree.cat == "S")
